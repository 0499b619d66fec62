"""The shapes of components, for a family that the page has no drawing of."""

from typing import TYPE_CHECKING, Any, TypedDict, cast

import numpy as np

from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Variances
from em_core.families.density import BoundDensity
from em_core.families.moments import Moments
from em_core.families.network_declaration import NetworkDeclaration
from em_core.families.parameters import NamedArrays
from em_core.lab.bridge import own_shapes
from em_core.lab.bridge.curves import CONTOUR_MASSES, GREATEST_VARIANCE, curve_of, levels_of
from em_core.lab.call import Call
from em_core.lab.protocol import SessionRequest, Start, TracedDensities

if TYPE_CHECKING:
    from em_core.families.regression import BoundRegression


class TraceRequest(SessionRequest):
    """`columns` are the one or two on the plot."""

    state: Start
    columns: list[int]


def trace(call: Call[TraceRequest]) -> TracedDensities:
    return densities_of(bind(call.data, call.settings), call.args["state"], call.args["columns"])


def densities_of(family: BoundFamily[Any], state: Any, columns: list[int]) -> TracedDensities:
    components = family.read({name: it.as_array(state[name]) for name, it in family.declared.parameters.items()})
    if family.declared.made_for_table:
        from em_core.lab.bridge.column_densities import column_densities

        return column_densities(family, components, state["weights"], columns)
    moments = family.moments(components)
    means = np.nan_to_num(moments.means)
    variances = np.fmin(moments.covariances.variances, GREATEST_VARIANCE)
    reply = TracedDensities(columns=columns, weights=state["weights"], means=means.tolist(), curves=[], levels=[])
    if isinstance(family.declared, NetworkDeclaration) and family.data.d - 1 in columns:
        from em_core.lab.bridge.responses import responses_of

        along, heights = responses_of(cast("BoundRegression", family), components, min(columns))
        return {**reply, "along": along.tolist(), "heights": heights.tolist(), "offsets": state["offsets"]}
    if isinstance(family, BoundDensity) and (place := own_shapes.place_name(family)):
        reply["means"] = own_shapes.handles_of(family, components, place).tolist()
    if isinstance(family, BoundDensity) and own_shapes.has_own_shapes(family) and len(columns) == family.data.d:
        return _with_own_shapes(reply, family, components.unstack())
    if not isinstance(family, BoundDensity) or family.declared.conditional:
        return reply
    if family.data.d > 1 and not family.has_independent_columns:
        return reply
    for component, mean, variance in zip(components.unstack(), means, variances, strict=True):
        curves = [curve_of(family, component, it, mean[it], variance[it]) for it in columns]
        reply["curves"].append([[knots.tolist(), logs.round(4).tolist()] for knots, logs in curves])
        if len(curves) == 2:
            reply["levels"].append(levels_of(curves, [family.declared.discrete] * 2))
    return reply


def _with_own_shapes(reply: TracedDensities, family: BoundDensity, components: list[NamedArrays]) -> TracedDensities:
    if family.data.d == 1:
        return {**reply, "curves": [[own_shapes.curve_of(family, it)] for it in components]}
    surfaces, levels = zip(*(own_shapes.surface_of(family, it, CONTOUR_MASSES) for it in components), strict=True)
    return {**reply, "surfaces": list(surfaces), "levels": list(levels)}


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
    if declared.made_for_table or "means" not in start or not start.keys() >= declared.parameters.keys():
        return {"start": start}
    components = family.read({name: np.array(start[name], float) for name in declared.parameters})
    if isinstance(family, BoundDensity) and (name := own_shapes.place_name(family)):
        shifts = np.array(start.pop("means"), float) - own_shapes.handles_of(family, components, name)
        return {"start": start | {name: (getattr(components, name) + shifts).tolist()}}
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
