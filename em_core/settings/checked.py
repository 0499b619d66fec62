"""Checked settings."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from em_core.data.arrays import Array
from em_core.data.checks import as_numbers
from em_core.families import FAMILIES, is_built_in
from em_core.families.covariance import factorize
from em_core.families.family import Family
from em_core.families.option import Option
from em_core.families.structures import STRUCTURES, Structure
from em_core.messages import Message, listed, refusal
from em_core.settings.applicability import applicable, describe_options, obstacle
from em_core.settings.explicit_start import Start, read_start
from em_core.settings.options import OPTIONS
from em_core.settings.traits import TRAITS, Traits

__all__ = ["OPTIONS", "Metric", "Settings", "applicable", "describe_options", "make_settings"]

Metric: TypeAlias = "str | Callable[[Array, Array], float] | Array"
FAMILY_OPTIONS = {option.name for family in FAMILIES.values() for option in family.options}


@dataclass(frozen=True, eq=False)
class Settings:
    """Everything that decides a run, in the user's units. Make one with `make_settings`; `OPTIONS` explains each."""

    k: int
    algorithm: str
    family: Family
    """It holds the values of its own settings, such as `trials`."""
    noise: bool
    noise_density: float | None
    noise_box: str
    missing: str
    concentration: float | None
    mean_precision_prior: float | None
    covariance_prior: "str | float | Array"
    covariance: str
    start: str | Start
    remedy: str
    strength: float
    metric: Metric
    start_spread: float | None
    bounds: "Array | None"
    restarts: int | None
    seed: int
    max_iter: int
    tol: float
    standardize: bool
    fix_weights: bool
    fix_covariances: bool
    sample_weight: "Array | None"
    relative_weights: bool
    chosen: frozenset[str]
    """The settings that were given, and not left to their defaults."""
    notes: tuple[Message, ...] = ()

    @property
    def traits(self) -> Traits:
        return TRAITS[self.algorithm]

    @property
    def is_mixture(self) -> bool:
        return self.traits.mixture

    @property
    def structure(self) -> Structure:
        return STRUCTURES[self.covariance]

    def values(self) -> dict[str, Any]:
        """The value of every setting, as `make_settings` takes it."""
        given = vars(self) | self.family.option_values()
        values = {name: given.get(name, option.default) for name, option in OPTIONS.items()}
        return values | {"family": self.family.name if is_built_in(self.family) else self.family}

    @property
    def is_cosine(self) -> bool:
        return isinstance(self.metric, str) and self.metric == "cosine"


def make_settings(k: Any, **raw: Any) -> Settings:
    """Check settings and fill in defaults; None means the default. One that has no effect is reset, with a note."""
    for name in raw.keys() - OPTIONS.keys():
        raise refusal("settings.unknown", name=name, names=listed(OPTIONS, most=99))
    if raw.get("covariance") is None:
        raw["covariance"] = getattr(raw.get("start"), "covariance_type", None)
    values: dict[str, Any] = {"k": check_value(OPTIONS["k"], k)}
    for name, option in OPTIONS.items():
        value = raw.get(name)
        if name == "family":
            values[name] = check_family(option.default if value is None else value)
        elif name == "start" and not isinstance(value, str | None):
            values[name] = read_start(value, values["k"], values["family"], values["noise"])
        elif name == "metric" and value is not None:
            values[name] = check_metric(value)
        elif name != "k":
            values[name] = option.default if value is None else check_value(option, value)

    _check_together(values)
    notes = []
    for name, option in OPTIONS.items():
        value, found = values[name], obstacle(name, values)
        if not found or (isinstance(value, str | int | None) and value == option.default):
            continue
        other = found.other
        value, its = (it.name if isinstance(it, Family) else it for it in (value, values[other]))
        if found.strict:
            shown, allowed = f' "{value}"' * isinstance(value, str), [f'"{it}"' for it in found.allowed]
            raise refusal("settings.conflict", name=name, value=shown, other=other, found=its, allowed=allowed)
        code = "ignored" if isinstance(its, str) else "ignored_without" if its is False else "ignored_with_start"
        notes.append(Message(f"settings.{code}", name=name, other=other, value=its))
        values[name] = option.default
    values["family"] = values["family"].configured({name: values.pop(name) for name in FAMILY_OPTIONS})
    values["covariance"] = values["family"].structure or values["covariance"]
    values["strength"] = _strength(values["remedy"], values["strength"])
    return Settings(**values, chosen=frozenset(name for name in raw if raw[name] is not None), notes=tuple(notes))


def check_value(option: Option, value: Any) -> Any:
    """`value` as the option's type, if it is legal."""
    name, shown = option.name, repr(value)[:60]
    if option.type == "covariance":
        return _covariance(option, value)
    if option.type == "choice":
        choices = [choice.value for choice in option.choices]
        named = {alias: choice.value for choice in option.choices for alias in (choice.value, *choice.aliases)}
        if not isinstance(value, str) or value not in named:
            raise refusal("settings.choice", name=name, shown=shown, choices=choices)
        return named[value]
    if option.type == "boolean":
        if not isinstance(value, bool | np.bool_):
            raise refusal("settings.boolean", name=name, shown=shown)
        return bool(value)
    if option.range is None:
        return _bounds(value) if option.type == "bounds" else _sample_weight(value)
    (low, high), whole = option.range, option.type == "integer"
    number: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= number <= high or (whole and number % 1):
        raise refusal(f"settings.{option.type}", name=name, shown=shown, low=low, high=high)
    return int(number) if whole else float(number)


def check_family(value: Any) -> Family:
    """The family that a name chooses, or the user's own, given as an instance or as its class."""
    if isinstance(value, type) and issubclass(value, Family):
        value = value()
    if not isinstance(value, Family):
        return FAMILIES[check_value(OPTIONS["family"], value)]
    family = value.configured({})
    if family.name in FAMILIES and not is_built_in(family):
        raise refusal("family.name_taken", family=family.name)
    return family


def check_metric(value: Any) -> Metric:
    """A metric's name, a function of two rows, or a matrix of distances."""
    if isinstance(value, str):
        return str(check_value(OPTIONS["metric"], value))
    if callable(value):
        function: Callable[[Array, Array], float] = value
        return function
    matrix = as_numbers(value, "metric")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise refusal("settings.matrix_shape", shape=matrix.shape)
    return checked_distances(matrix, "matrix")


def checked_distances(matrix: Array, source: str) -> Array:
    """A square matrix of distances, without the small negative numbers that rounding leaves in one."""
    slack = 1e-6 * matrix.max()
    if not -slack <= matrix.min() <= matrix.max() < 1e200:
        raise refusal(f"settings.{source}_values")
    if matrix.diagonal().max() > slack:
        raise refusal(f"settings.{source}_diagonal")
    if any(np.abs(matrix[row] - matrix[:, row]).max() > slack for row in range(len(matrix))):
        raise refusal(f"settings.{source}_asymmetric")
    return np.maximum(matrix, 0.0) if matrix.min() < 0 else matrix


def _check_together(values: dict[str, Any]) -> None:
    metric, algorithm = values["metric"], values["algorithm"]
    if not TRAITS[algorithm].medoids and not (isinstance(metric, str) and metric == "euclidean"):
        raise refusal("settings.metric_for_means", algorithm=algorithm)
    if values["standardize"] and not isinstance(metric, str):
        raise refusal("settings.metric_standardised")


def _strength(remedy: str, value: float | None) -> float:
    strength = next(choice.strength for choice in OPTIONS["remedy"].choices if choice.value == remedy)
    if strength is None or value is None:
        return strength.default if strength else 0.0
    if remedy != "ridge" and not 1e-15 <= value <= 1e6:
        raise refusal("settings.strength", remedy=remedy, value=value)
    return value


def _covariance(option: Option, value: Any) -> Any:
    if isinstance(value, str | Real):
        return check_value(option._replace(type="choice" if isinstance(value, str) else "number"), value)
    matrix = np.atleast_2d(as_numbers(value, option.name))
    if matrix.shape != (len(matrix), len(matrix)) or not matrix.size or not (np.abs(matrix) <= 1e200).all():
        raise refusal("settings.prior_shape", shape=matrix.shape)
    sizes = np.sqrt(np.abs(matrix.diagonal()))
    is_symmetric = (np.abs(matrix - matrix.T) <= 1e-8 * np.outer(sizes, sizes)).all()
    if not (is_symmetric and np.isfinite(factorize(matrix).precisions).all()):
        raise refusal("settings.prior_definite")
    return (matrix + matrix.T) / 2


def _bounds(value: Any) -> Array:
    bounds = np.atleast_2d(as_numbers(value, "bounds")).copy()
    if bounds.shape[1:] != (2,) or not (np.abs(bounds) <= 1e100).all() or (bounds[:, 0] > bounds[:, 1]).any():
        raise refusal("settings.bounds")
    return bounds


def _sample_weight(value: Any) -> Array:
    weights = as_numbers(value, "sample_weight", ()).copy()
    if weights.ndim != 1:
        raise refusal("settings.weight_shape", shape=weights.shape)
    for row in np.flatnonzero(~((weights == 0) | ((weights >= 1e-300) & (weights <= 1e30))))[:1].tolist():
        raise refusal("settings.weight", rows=[row], value=weights[row])
    if weights.sum() < 1e-30:
        raise refusal("settings.no_weight")
    return weights
