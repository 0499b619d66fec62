"""A start that is given and not drawn: reading and checking it."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.data.checks import column_name
from em_core.families.covariant import written
from em_core.families.family import Family
from em_core.families.gaussian import Gaussian
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.parameters import Parameter, check_parameter, columns_in, read_entries
from em_core.families.structures import STRUCTURES
from em_core.messages import Template, refusal

MOMENTS = Gaussian().configured({}).parameters
"""Every family can start from means and covariances."""
CHAIN_KEYS = ("initial", "transitions")
"""What a chain has beside its components. A mixture's start may have them too, so that one start serves both."""
WEIGHT_SLACK = 0.02
"""How far from 1 the sum of rounded weights may be."""

WRONG_START_TYPE = Template(
    "start cannot be of type {kind}. "
    'Name a start, or give {{"means": [...]}}, an earlier result or a fitted GaussianMixture.'
)
UNKNOWN_START_KEY = Template("start has the unknown key {keys:and}. Its keys are {known:and}.")
START_UNFITTED = Template("start is a GaussianMixture that has not been fitted. Call its fit method first.")
START_INCOMPLETE = Template(
    'start has neither "means" nor "medoids". Give one of them, with an entry for each component.'
)
START_LACKS = Template('start has no "{name}". Give them, with an entry for each component.')
BAD_NOISE_WEIGHT = Template('start, "noise_weight": give one share from 0 to 1, which adds up to 1 with the "weights".')
BAD_START_WEIGHTS = Template(
    'start, "weights": give a flat list of shares, none negative, that add up to '
    '1{noise:if  with the "noise_weight", if you give that|}.'
)
OUT_OF_PROPORTION = Template(
    "{name:setting}: out of all proportion to the data, by over {limit:g} times. Check the units."
)
VARIANCES_TWICE = Template('start has both "variances" and "covariances". Give one of them.')
BAD_MEDOIDS = Template('start, "medoids": give a flat list of whole row numbers, counting from 0.')
MEDOID_TWICE = Template('start, "medoids": a row is listed twice. Give a different row for each cluster.')
OTHER_LEVELS = Template(
    "start was fitted to the levels {before:names}, and {column} has {now:names}. Its probabilities would go to the "
    "wrong ones. Spell the levels alike, or use another start."
)

WORDED_FOR_STARTS = (
    VARIANCES_TWICE,
    START_INCOMPLETE,
    START_LACKS,
    BAD_NOISE_WEIGHT,
    WRONG_START_TYPE,
    UNKNOWN_START_KEY,
    START_UNFITTED,
    BAD_START_WEIGHTS,
    BAD_MEDOIDS,
    MEDOID_TWICE,
)
"""The refusals that say "start" whatever was read, so that a typed mixture has to explain them."""


class Start(NamedTuple):
    """What was given, in the user's units."""

    parameters: Mapping[str, Array]
    """Means, or else medoids or the family's first parameter, are there. The weights and the rest may be missing."""
    medoids: tuple[int, ...] | None = None
    noise_weight: float | None = None
    columns: tuple[str, ...] | None = None
    """The names of the columns that it was fitted to."""
    chain: Mapping[str, Array] = {}
    """Any of the CHAIN_KEYS. With these, `parameters` may be empty."""


def startable(family: Family) -> dict[str, Parameter]:
    """The parameters that a start may give."""
    return {**MOMENTS, **family.parameters}


def read_start(value: Any, k: int, family: Family, noise: bool, source: str = "start") -> Start:
    """Check a mapping, an earlier result or a fitted scikit-learn model, as far as is possible without the data."""
    declared = startable(family)
    if family.chooses_structure and isinstance(value, Mapping) and "status" not in value and "variances" in value:
        if "covariances" in value:
            raise refusal(VARIANCES_TWICE)
        value = {"covariances" if name == "variances" else name: item for name, item in value.items()}
    keys = ("weights", *declared, "medoids")
    if noise:
        keys += ("noise_weight",)
    given = _as_mapping(value, keys)
    _check_levels(value, family)
    chain = {}
    if any(given.get(name) is not None for name in CHAIN_KEYS):
        from em_core.settings.chain_start import read_chain

        chain = read_chain(given, k, source)
    found = {
        name: read_entries(source, name, given[name], k, declared.get(name))
        for name in ("weights", *declared, "medoids")
        if given.get(name) is not None
    }
    first = next(iter(family.parameters))
    if not found.keys() & {"means", "medoids", first} and (found or not chain):
        raise refusal(START_INCOMPLETE if first == "means" else START_LACKS, name=first)
    left = given.get("noise_weight")
    if left is not None and not (isinstance(left, Real) and 0 <= float(left) < 1):
        raise refusal(BAD_NOISE_WEIGHT)
    left = None if left is None else float(left)
    medoids = _medoids(found.pop("medoids")) if "medoids" in found else None
    if "weights" in found:
        found["weights"] = _weights(found["weights"], left or 0.0, noise)
    names = getattr(value, "feature_names_in_", getattr(value, "columns", None))
    parameters = fitting_columns(found, family, columns_in(declared, found) or 1, source)
    columns = None if names is None else tuple(map(str, names))
    return Start(parameters, medoids, left if noise else None, columns, chain)


def fitting_columns(given: Mapping[str, Array], family: Family, d: int, source: str = "start") -> dict[str, Array]:
    """A start's parameters in their declared shapes, if they are legal for d columns."""
    declared = startable(family)
    return {
        name: check_parameter(source, name, declared[name], values, d) if name in declared else values
        for name, values in given.items()
    }


def _check_levels(value: Any, family: Family) -> None:
    """Refuse an earlier fit whose categories had other levels, since its probabilities are matched by position."""
    levels = value.get("levels") if isinstance(value, Mapping) else getattr(value, "levels", None)
    if not (family.categories and isinstance(levels, list | tuple) and len(levels) == len(family.column_levels)):
        return
    from em_core.data.levels import key_of

    for at, (before, now) in enumerate(zip(levels, family.column_levels, strict=True)):
        if now and isinstance(before, list | tuple) and [key_of(str(it)) for it in before] != list(map(key_of, now)):
            raise refusal(OTHER_LEVELS, before=list(map(str, before)), column=column_name(at), now=now)


def _as_mapping(value: Any, keys: tuple[str, ...]) -> Mapping[str, Any]:
    if hasattr(value, "covariance_type"):
        return _from_scikit(value)
    if not isinstance(value, Mapping):
        if not hasattr(value, "means"):
            raise refusal(WRONG_START_TYPE, kind=type(value).__name__)
        value = (
            value._as_start() if hasattr(value, "_as_start") else {name: getattr(value, name, None) for name in keys}
        )
    unknown = [repr(key) for key in value if key not in (*keys, *CHAIN_KEYS)]
    if unknown and "status" not in value:  # A whole result or snapshot is a start too.
        raise refusal(UNKNOWN_START_KEY, keys=unknown, known=keys)
    if "status" in value and value.get("log_likelihood") is None:
        # The covariances of hard clusters describe them and may be singular.
        return {"means": value.get("means"), "medoids": value.get("medoids")}
    if "covariance" in value and value["covariance"] is None:  # So do those of a family that has none of its own.
        return {**value, "covariances": None}
    return dict(value)


def _from_scikit(model: Any) -> Mapping[str, Any]:
    if not hasattr(model, "means_"):
        raise refusal(START_UNFITTED)
    covariances = STRUCTURES[model.covariance_type].unpack(np.asarray(model.covariances_), *model.means_.shape)
    return {"weights": model.weights_, "means": model.means_, "covariances": written(covariances)}


def _weights(weights: Array, left: float, noise: bool) -> Array:
    """They add up to 1 with the share `left` for noise. That share is dropped if the fit has no `noise`."""
    if weights.ndim != 1 or weights.min() < 0 or abs(weights.sum() + left - 1) > WEIGHT_SLACK or not weights.any():
        raise refusal(BAD_START_WEIGHTS, noise=noise)
    total = weights.sum() / (1 - left) if noise else weights.sum()
    return np.maximum(weights if abs(total - 1) < 1e-14 else weights / total, LEAST_WEIGHT)


def _medoids(medoids: Array) -> tuple[int, ...]:
    if medoids.ndim != 1 or (medoids != np.floor(medoids)).any() or medoids.min() < 0:
        raise refusal(BAD_MEDOIDS)
    rows = tuple(int(row) for row in medoids)
    if len(set(rows)) < len(rows):
        raise refusal(MEDOID_TWICE)
    return rows
