"""Checked settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from em_core.data.arrays import Array
from em_core.data.checks import as_numbers, names_of
from em_core.data.dataset import KnownLabels
from em_core.families import FAMILIES, family_named, is_built_in
from em_core.families.covariance import factorize
from em_core.families.family import Family
from em_core.families.option import Option
from em_core.families.structures import STRUCTURES, Structure
from em_core.families.units import with_true_units
from em_core.messages import Message, Template, listed, refusal
from em_core.settings.applicability import applicable, describe_options, is_for_table, obstacle
from em_core.settings.explicit_start import Start, read_start
from em_core.settings.held import Held, held_of
from em_core.settings.options import OPTIONS, TABLE_FAMILIES
from em_core.settings.traits import TRAITS, Traits

if TYPE_CHECKING:
    from em_core.data.order import RowValues

if TYPE_CHECKING:
    from em_core.settings.pins import Pins

__all__ = ["OPTIONS", "Metric", "Settings", "applicable", "describe_options", "make_settings"]

Metric: TypeAlias = "str | Callable[[Array, Array], float] | Array"
FAMILY_OPTIONS = {option.name for family in FAMILIES.values() for option in family.options}

NAME_TAKEN = Template('The name "{family}" is that of a built-in family. Give your family another name.')
UNKNOWN_SETTING = Template("There is no setting {name!r}. The settings are {names}.")
IGNORED_WITH_CHOICE = Template('The setting {name:setting} was ignored: it has no effect with {other} "{value}".')
IGNORED_WITH_START = Template("The setting {name:setting} was ignored: it has no effect with an explicit start.")
IGNORED_WITHOUT = Template("The setting {name:setting} was ignored: it has no effect without {other:setting}.")
SETTINGS_CONFLICT = Template(
    '{name:setting}{value} does not go with the {other} "{found}". '
    "Use the {other} {allowed:or}, or leave {name:setting} out."
)
TRANSITIONS_IGNORED = Template('A mixture has no use for the start\'s transitions. For a chain, set `model` to "hmm".')
ONLY_TRANSITIONS = Template('start has only what a chain needs. Set `model` to "hmm", or give the components too.')
NOT_A_CHOICE = Template("{name:setting}: {shown} is not a choice. Use {choices:or}.")
NOT_A_BOOLEAN = Template("{name:setting}: {shown} is neither true nor false. Give True or False.")
BAD_INTEGER = Template("{name:setting} cannot be {shown}. Give a whole number from {low:,} to {high:,}.")
BAD_NUMBER = Template("{name:setting} cannot be {shown}. Give a number from {low:g} to {high:g}.")
BAD_STRENGTH = Template('strength of the {remedy} cannot be {value:g}. Give 1e-15 to 1e6, or use the remedy "none".')
BAD_BOUNDS = Template("bounds must be [[low, high], ...]: a finite pair for each column, the low one first.")
PRIOR_NOT_SQUARE = Template(
    "`covariance_prior` must be a square matrix of finite numbers. This one has the shape {shape}."
)
PRIOR_NOT_DEFINITE = Template(
    "`covariance_prior` is not symmetric and positive definite. Give a covariance, or one variance."
)
WEIGHTS_NOT_FLAT = Template("`sample_weight` has the shape {shape}. Give a flat list, one number for each row.")
NOT_A_WEIGHT = Template("`sample_weight`, {rows:rows}: {value:g} is not a weight. Give 0 to 1e30.")
NO_WEIGHT = Template("`sample_weight` leaves no row with any weight. Give some rows a positive one.")
METRIC_FOR_MEANS = Template(
    'metric: "{algorithm}" works with means, which go with Euclidean distance only. '
    'Use the algorithm "kmedoids", or leave metric out.'
)
METRIC_STANDARDISED = Template("standardize cannot change distances of your own. Standardise before computing them.")
MATRIX_NOT_SQUARE = Template("metric: a matrix of distances must be square, and this has the shape {shape}.")
BAD_MATRIX_VALUES = Template("metric: the matrix holds a negative or non-finite number. Give distances, from 0 up.")
BAD_MATRIX_DIAGONAL = Template("metric: the matrix's diagonal is not 0. Give distances, not similarities.")
MATRIX_ASYMMETRIC = Template("metric: the matrix is not symmetric. Average it with its transpose.")
BAD_FUNCTION_VALUES = Template(
    "metric: the function must take two rows and return one finite number that is not negative."
)
BAD_FUNCTION_DIAGONAL = Template(
    "metric: the function is not 0 between a row and itself. Give a distance, not a similarity."
)
FUNCTION_ASYMMETRIC = Template(
    "metric: the function is not symmetric: from a to b is not as far as from b to a. Return their average."
)
NOT_ONE_A_ROW = Template(
    "{name:setting} has the shape {shape}. Give one number, a flat list with one for each row, or a column's name."
)


@dataclass(frozen=True, eq=False)
class Settings:
    """Everything that decides a run, in the user's units. Make one with `make_settings`; `OPTIONS` explains each."""

    k: int
    algorithm: str
    model: str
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
    sequences: "RowValues | None"
    time: "RowValues | None"
    pins: "Pins | None"
    known: KnownLabels | str | None
    """The labels, or the name of the column that has them. A prepared data set has them as `labelling`."""
    sample_weight: "Array | None"
    relative_weights: bool
    chosen: frozenset[str]
    """The settings that were given, and not left to their defaults."""
    notes: tuple[Message, ...] = ()
    row_values: Mapping[str, Array] = field(default_factory=dict)
    """Each setting that was given as a number for each row. The family has the name of the column that they become."""

    @property
    def traits(self) -> Traits:
        return TRAITS[self.algorithm]

    @property
    def is_mixture(self) -> bool:
        return self.traits.mixture

    @property
    def is_chain(self) -> bool:
        """Whether the order of the rows counts. A chain `is_mixture` too: it has components and a likelihood."""
        return self.model == "hmm"

    @property
    def structure(self) -> Structure:
        """That of the whole rows. Where a Gaussian block is only a part of them, `covariance` is that block's."""
        return STRUCTURES[self.family.structure or self.covariance]

    @cached_property
    def held(self) -> Held:
        pinned = self.pins.values if self.pins else {}
        return held_of(self.k, self.family, pinned, self.fix_weights, self.fix_covariances)

    @property
    def least_k(self) -> int:
        """The fewest components that leave one for each known label and each pin."""
        least = max(it.least_k if it and not isinstance(it, str) else 1 for it in (self.known, self.pins))
        return least + 1 if self.pins and not self.noise and self.pins.leaves_weight_over(least) else least

    def values(self) -> dict[str, Any]:
        """The value of every setting, as `make_settings` takes it."""
        given = vars(self) | self.family.option_values() | dict(self.row_values)
        values = {name: given.get(name, option.default) for name, option in OPTIONS.items()}
        return values | {"family": self.family.name if self.family.name in FAMILIES else self.family}

    @property
    def has_default_family(self) -> bool:
        """Whether titles and results can leave the family unsaid."""
        return bool(self.family.name == OPTIONS["family"].default)

    @property
    def is_cosine(self) -> bool:
        return isinstance(self.metric, str) and self.metric == "cosine"


def make_settings(k: Any, **raw: Any) -> Settings:
    """Check settings and fill in defaults; None means the default. One that has no effect is reset, with a note."""
    unknown = [name for name in raw if name not in OPTIONS]
    if unknown:
        raise refusal(UNKNOWN_SETTING, name=unknown[0], names=listed(OPTIONS, most=99))
    if raw.get("covariance") is None:
        raw["covariance"] = getattr(raw.get("start"), "covariance_type", None)
    values: dict[str, Any] = {"k": check_value(OPTIONS["k"], k)}
    for name, option in OPTIONS.items():
        value = raw.get(name)
        if name == "family":
            values[name] = check_family(option.default if value is None else value)
        elif name == "start" and not isinstance(value, str | None):
            values[name] = value  # It is read below, since the family's options can change its shapes.
        elif name == "pins":
            values[name] = value  # It is read below too.
        elif name == "metric" and value is not None:
            values[name] = check_metric(value)
        elif name != "k":
            values[name] = option.default if value is None else check_value(option, value)
    if not isinstance(values["start"], str) and values["family"].needs_table:
        values["start"] = Start({})  # Its shapes are not known yet.
    elif not isinstance(values["start"], str):
        options = {name: name if isinstance(values[name], np.ndarray) else values[name] for name in FAMILY_OPTIONS}
        family = values["family"].configured(options)
        values["start"] = read_start(values["start"], values["k"], family, values["noise"])

    _check_together(values)
    notes = _start_notes(values)
    for name, option in OPTIONS.items():
        value = values[name]
        is_default = isinstance(value, str | int | None) and value == option.default
        found = None if is_default else obstacle(name, values)
        if not found:
            continue
        other = found.other
        value, its = (it.name if isinstance(it, Family) else it for it in (value, values[other]))
        if found.strict:
            shown = f' "{value}"' if isinstance(value, str) else ""
            allowed = [f'"{it}"' for it in found.allowed]
            raise refusal(SETTINGS_CONFLICT, name=name, value=shown, other=other, found=its, allowed=allowed)
        if isinstance(its, str):
            template = IGNORED_WITH_CHOICE
        else:
            template = IGNORED_WITHOUT if its is False else IGNORED_WITH_START
        notes.append(Message(template, name=name, other=other, value=its))
        values[name] = option.default
    own = {name: values.pop(name) for name in FAMILY_OPTIONS}
    values["row_values"] = {name: value for name, value in own.items() if isinstance(value, np.ndarray)}
    columns = {name: (names_of(raw[name]) or [name])[0] for name in values["row_values"]}  # A series has a name.
    values["family"] = values["family"].configured(own | columns)
    if not values["family"].takes_covariance:
        values["covariance"] = values["family"].structure
    values["pins"] = _pins(values["pins"], values["family"], values["start"])
    values["strength"] = _strength(values["remedy"], values["strength"])
    return Settings(**values, chosen=frozenset(name for name in raw if raw[name] is not None), notes=tuple(notes))


def check_value(option: Option, value: Any) -> Any:
    """`value` as the option's type, if it is legal."""
    name = option.name
    shown = repr(value)[:60]
    if option.by_row and hasattr(value, "__len__") and getattr(value, "ndim", None) != 0:
        return value if isinstance(value, str) else _row_values(name, value)
    if option.type == "column":
        from em_core.data.order import as_row_values

        return as_row_values(name, value)
    if option.type == "labels":
        return _known(value)
    if option.type == "covariance":
        return _covariance(option, value)
    if option.type == "choice":
        choices = [choice.value for choice in option.choices]
        named = {alias: choice.value for choice in option.choices for alias in (choice.value, *choice.aliases)}
        if not isinstance(value, str) or value not in named:
            raise refusal(NOT_A_CHOICE, name=name, shown=shown, choices=choices)
        return named[value]
    if option.type == "boolean":
        if not isinstance(value, bool | np.bool_):
            raise refusal(NOT_A_BOOLEAN, name=name, shown=shown)
        return bool(value)
    if option.range is None:
        return _bounds(value) if option.type == "bounds" else _sample_weight(value)
    low, high = option.range
    whole = option.type == "integer"
    number: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= number <= high or (whole and number % 1):
        raise refusal(BAD_INTEGER if whole else BAD_NUMBER, name=name, shown=shown, low=low, high=high)
    return int(number) if whole else float(number)


def check_family(value: Any) -> Family:
    """The family that a name chooses, or the user's own, given as an instance or as its class."""
    if isinstance(value, type) and issubclass(value, Family):
        value = value()
    if is_for_table(value):
        from em_core.families.by_column import ByColumn

        return ByColumn(value)
    if not isinstance(value, Family):
        if not (isinstance(value, str) and value in FAMILIES):
            raise refusal(NOT_A_CHOICE, name="family", shown=repr(value)[:60], choices=[*FAMILIES, *TABLE_FAMILIES])
        return family_named(value)
    family = value.configured({})
    if is_built_in(family):
        return family
    if family.name in FAMILIES:
        raise refusal(NAME_TAKEN, family=family.name)
    return with_true_units(family)


def check_metric(value: Any) -> Metric:
    """A metric's name, a function of two rows, or a matrix of distances."""
    if isinstance(value, str):
        return str(check_value(OPTIONS["metric"], value))
    if callable(value):
        function: Callable[[Array, Array], float] = value
        return function
    matrix = as_numbers(value, "metric")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise refusal(MATRIX_NOT_SQUARE, shape=matrix.shape)
    return checked_distances(matrix)


def checked_distances(matrix: Array, *, from_function: bool = False) -> Array:
    """A square matrix of distances, without the small negative numbers that rounding leaves in one."""
    slack = 1e-6 * matrix.max()
    if not -slack <= matrix.min() <= matrix.max() < 1e200:
        raise refusal(BAD_FUNCTION_VALUES if from_function else BAD_MATRIX_VALUES)
    if matrix.diagonal().max() > slack:
        raise refusal(BAD_FUNCTION_DIAGONAL if from_function else BAD_MATRIX_DIAGONAL)
    if any(np.abs(matrix[row] - matrix[:, row]).max() > slack for row in range(len(matrix))):
        raise refusal(FUNCTION_ASYMMETRIC if from_function else MATRIX_ASYMMETRIC)
    return np.maximum(matrix, 0.0) if matrix.min() < 0 else matrix


def _check_together(values: dict[str, Any]) -> None:
    metric = values["metric"]
    algorithm = values["algorithm"]
    if not TRAITS[algorithm].medoids and not (isinstance(metric, str) and metric == "euclidean"):
        raise refusal(METRIC_FOR_MEANS, algorithm=algorithm)
    if values["standardize"] and not isinstance(metric, str):
        raise refusal(METRIC_STANDARDISED)


def _start_notes(values: dict[str, Any]) -> list[Message]:
    """A chain's result is a fair start for a mixture. Transitions without weights were meant for a chain."""
    start = values["start"]
    if values["model"] == "hmm" or not isinstance(start, Start) or not start.chain:
        return []
    if not (start.parameters or start.medoids):
        raise refusal(ONLY_TRANSITIONS)
    return [] if "weights" in start.parameters else [Message(TRANSITIONS_IGNORED)]


def _strength(remedy: str, value: float | None) -> float:
    strength = next(choice.strength for choice in OPTIONS["remedy"].choices if choice.value == remedy)
    if strength is None or value is None:
        return strength.default if strength else 0.0
    if remedy != "ridge" and not 1e-15 <= value <= 1e6:
        raise refusal(BAD_STRENGTH, remedy=remedy, value=value)
    return value


def _covariance(option: Option, value: Any) -> Any:
    if isinstance(value, str | Real):
        return check_value(option._replace(type="choice" if isinstance(value, str) else "number"), value)
    matrix = np.atleast_2d(as_numbers(value, option.name))
    if matrix.shape != (len(matrix), len(matrix)) or not matrix.size or not (np.abs(matrix) <= 1e200).all():
        raise refusal(PRIOR_NOT_SQUARE, shape=matrix.shape)
    sizes = np.sqrt(np.abs(matrix.diagonal()))
    is_symmetric = (np.abs(matrix - matrix.T) <= 1e-8 * np.outer(sizes, sizes)).all()
    if not (is_symmetric and np.isfinite(factorize(matrix).precisions).all()):
        raise refusal(PRIOR_NOT_DEFINITE)
    return (matrix + matrix.T) / 2


def _known(value: Any) -> KnownLabels | str:
    if isinstance(value, KnownLabels | str):
        return value
    from em_core.data.known import read_known

    return read_known(value)


def _pins(value: Any, family: Family, start: str | Start) -> "Pins | None":
    if value is None or family.needs_table:  # Such a family has no parameters yet.
        return None
    from em_core.settings.pins import read_pins

    return read_pins(value, family, start)


def _bounds(value: Any) -> Array:
    bounds = np.atleast_2d(as_numbers(value, "bounds")).copy()
    if bounds.shape[1:] != (2,) or not (np.abs(bounds) <= 1e100).all() or (bounds[:, 0] > bounds[:, 1]).any():
        raise refusal(BAD_BOUNDS)
    return bounds


def _row_values(name: str, value: Any) -> Array:
    """The family checks the numbers, with the rest of each row."""
    values = as_numbers(value, name, (), gaps=True).copy()
    if values.ndim != 1:
        raise refusal(NOT_ONE_A_ROW, name=name, shape=values.shape)
    return values


def _sample_weight(value: Any) -> Array:
    weights = as_numbers(value, "sample_weight", ()).copy()
    if weights.ndim != 1:
        raise refusal(WEIGHTS_NOT_FLAT, shape=weights.shape)
    legal = (weights == 0) | ((weights >= 1e-300) & (weights <= 1e30))
    if not legal.all():
        row = int(legal.argmin())
        raise refusal(NOT_A_WEIGHT, rows=[row], value=weights[row])
    if weights.sum() < 1e-30:
        raise refusal(NO_WEIGHT)
    return weights
