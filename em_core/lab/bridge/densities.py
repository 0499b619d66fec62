"""The shapes of components, for a family that the page has no drawing of."""

from typing import Any, TypedDict, cast

import numpy as np

from em_core.data.arrays import Array
from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Variances
from em_core.families.density import BoundDensity
from em_core.families.family import Family
from em_core.families.moments import Moments
from em_core.families.parameters import NamedArrays
from em_core.lab.call import Call
from em_core.lab.protocol import SessionRequest, Start

KNOTS = 80
"""Every curve has so many, so that the page can glide from one curve to the next, knot by knot."""
CONTOUR_MASSES = -np.expm1([-0.5, -2.0])
"""What a Gaussian in two columns has within one and two deviations."""
FAINTEST = -40.0
"""The logarithm of a density, times the deviation, that counts as none."""
GREATEST_VARIANCE = 1e200


class TraceRequest(SessionRequest):
    """`columns` are the one or two on the plot."""

    state: Start
    columns: list[int]


class TracedDensities(TypedDict):
    """`curves` has, for each component and each of `columns`, some rising values and the log density at them.

    With two columns, `levels` has the sums of those logarithms at which each component's contours lie.
    A family whose columns depend on each other has neither.
    """

    columns: list[int]
    weights: list[float]
    means: list[list[float]]
    curves: list[list[list[list[float]]]]
    levels: list[list[float]]


def trace(call: Call[TraceRequest]) -> TracedDensities:
    return densities_of(bind(call.data, call.settings), call.args["state"], call.args["columns"])


def densities_of(family: BoundFamily[Any], state: Any, columns: list[int]) -> TracedDensities:
    components = family.read({name: np.array(state[name], float) for name in family.declared.parameters})
    moments = family.moments(components)
    means = np.nan_to_num(moments.means)
    variances = np.fmin(moments.covariances.variances, GREATEST_VARIANCE)
    reply = TracedDensities(columns=columns, weights=state["weights"], means=means.tolist(), curves=[], levels=[])
    if not isinstance(family, BoundDensity) or family.declared.conditional:
        return reply
    if family.data.d > 1 and not family.has_independent_columns:
        return reply
    for component, mean, variance in zip(components.unstack(), means, variances, strict=True):
        curves = [_curve(family, component, it, mean[it], variance[it]) for it in columns]
        reply["curves"].append([[knots.tolist(), logs.round(4).tolist()] for knots, logs in curves])
        if len(curves) == 2:
            reply["levels"].append(_levels(curves, family.declared.discrete))
    return reply


def _curve(
    family: BoundDensity, component: NamedArrays, column: int, mean: float, variance: float
) -> tuple[Array, Array]:
    """Give knots along one column, and one component's log density at them."""
    alone = component.map(lambda values: values[None, column : column + 1] if family.data.d > 1 else values[None])
    with np.errstate(all="ignore"):
        knots = _knots(family.declared, mean, variance)
        logs = family.log_density(knots[None], alone)[0]
    return knots, np.fmax(logs, FAINTEST - np.log(variance) / 2)


def _knots(family: Family, mean: float, variance: float) -> Array:
    """Choose values that lie closest together around the mean. Values above 0 are spaced by their logarithms."""
    if family.support == "real":
        return np.asarray(mean + np.sqrt(variance) * np.sinh(np.linspace(-3.7, 3.7, KNOTS)))
    steps = 2.5 * np.sinh(np.linspace(-2.6, 1.65, KNOTS))
    shift = 1.0 if family.discrete else 0.0
    centre = np.float64(max(mean + shift, 1e-150))
    width = np.sqrt(np.log1p(min((variance + shift) / centre**2, 1e30)))
    knots = np.clip(centre * np.exp(width * steps) - shift, 0, min(family.largest, 1e150))
    return np.asarray(knots.round() if family.discrete else knots)


def _levels(curves: list[tuple[Array, Array]], discrete: bool) -> list[float]:
    """Find the log densities above which two independent columns have each of CONTOUR_MASSES."""
    masses = []
    for knots, logs in curves:
        middles = (knots[1:] + knots[:-1]) / 2
        edges = np.concatenate([knots[:1] - discrete / 2, middles, knots[-1:] + discrete / 2])
        masses.append((edges[1:] - edges[:-1]) * np.exp(logs - logs.max()))
    heights = np.add.outer(curves[0][1], curves[1][1]).ravel()
    order = np.argsort(-heights)
    within = np.outer(*masses).ravel()[order].cumsum()
    return cast(list[float], heights[order[within.searchsorted(CONTOUR_MASSES * within[-1])]].tolist())


class MoveRequest(SessionRequest):
    """`start` has the family's own parameters, and the `means` at which the user has put its components."""

    start: Start


class MovedStart(TypedDict):
    start: Start


def place(call: Call[MoveRequest]) -> MovedStart:
    """Move the components of a start. Each keeps its shape, and one that was not moved keeps its very numbers."""
    start: Any = dict(call.args["start"])
    family = bind(call.data, call.settings)
    declared = family.declared
    if "means" not in start or not start.keys() >= declared.parameters.keys():
        return {"start": start}
    components = family.read({name: np.array(start[name], float) for name in declared.parameters})
    before, means = family.moments(components), np.array(start.pop("means"), float)
    moved = ~np.isclose(means, before.means, rtol=1e-9, atol=0).all(axis=1)
    variances = before.covariances.variances
    if declared.support != "real":
        # A width grows with the mean. Counts have at least a variance of their mean, and only the rest grows so.
        means = np.clip(means, 1e-3 * family.data.spread, declared.largest)
        ratios = means / np.maximum(before.means, 1e-150)
        linear = np.minimum(variances, before.means) if declared.discrete else 0.0
        variances = np.fmin(linear * ratios + (variances - linear) * ratios**2, GREATEST_VARIANCE)
    placed = family.from_moments(Moments(means, Variances(variances))).where(moved, components)
    return {"start": start | {name: values.tolist() for name, values in family.describe(placed).items()}}
