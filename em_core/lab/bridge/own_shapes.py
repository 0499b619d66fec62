"""The shapes and handles of a family of the user's own. Nothing is assumed of it: it may be a ring, or wrap around."""

from functools import partial
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families import is_built_in
from em_core.families.bound import BoundFamily
from em_core.families.climbing import IMPOSSIBLE
from em_core.families.density import BoundDensity
from em_core.families.parameters import NamedArrays
from em_core.lab.bridge.outlines import Grid, find_mass

CURVE_KNOTS, GRID_KNOTS = 401, 101
FAINTEST = 40.0
"""How far below its peak a log density counts as none."""
LEAST_TOTAL = 0.9
"""A grid that holds less mass than this is of a density that has no total of 1 to measure its contours by."""


def has_own_shapes(family: BoundFamily[Any]) -> bool:
    """Whether it can be traced here. Counts have stems, and a wider table shows only two of its columns."""
    return not is_built_in(family.declared) and not family.declared.discrete and family.data.d <= 2


def place_name(family: BoundFamily[Any]) -> str | None:
    """Name the parameter by which a user's own family is dragged: its first location with a number for each column."""
    declared = family.declared
    if is_built_in(declared) or declared.support != "real" or declared.conditional:
        return None
    return next((name for name in declared.named("location") if tuple(declared.parameters[name].axes) == ("d",)), None)


def handles_of(family: BoundDensity, components: NamedArrays, name: str) -> Array:
    """Give the locations (K, d). In one column, one that has left the support, as an angle may, shows at the peak."""
    places = np.array(getattr(components, name))
    for at, component in enumerate(components.unstack() if family.data.d == 1 else []):
        with np.errstate(all="ignore"):
            is_outside = family.evaluate(places[at][None], component.as_dict())[0] <= IMPOSSIBLE
        if is_outside:
            knots, logs = curve_of(family, component)
            places[at] = knots[int(np.argmax(logs))]
    return places


def curve_of(family: BoundDensity, component: NamedArrays) -> list[list[float]]:
    """Give rising values of the one column, and the log density at them."""
    grid = _grid(family, component, CURVE_KNOTS)
    logs = np.fmax(grid.logs, max(grid.logs.max(), -700) - FAINTEST)
    return [np.linspace(grid.box[0, 0], grid.box[0, 1], CURVE_KNOTS).tolist(), logs.round(4).tolist()]


def surface_of(
    family: BoundDensity, component: NamedArrays, masses: Array, knots: int = GRID_KNOTS
) -> tuple[list[list[float]], list[float]]:
    """Give a box with heights on a square grid in it, row by row, and the heights above which lie these `masses`."""
    grid = _grid(family, component, knots)
    total = 1.0 if family.declared.conditional or not LEAST_TOTAL < grid.mass < 1 else grid.mass
    # Whole hundredths make short JSON.
    heights = np.rint(-100 * grid.depth(grid.logs.T)).astype(int)
    levels = [float(-100 * grid.depth(grid.level(mass, total))) for mass in masses]
    return [grid.box.ravel().tolist(), heights.ravel().tolist()], levels


def _grid(family: BoundDensity, component: NamedArrays, knots: int) -> Grid:
    data, declared = family.data, family.declared
    margin = 0.25 * np.maximum(data.high - data.low, data.spread)
    box = np.column_stack([data.low - margin, data.high + margin])
    evaluate = partial(family.evaluate, entries=component.as_dict())

    def log_density(rows: Array) -> Array:
        if declared.support == "real":
            return evaluate(rows)
        # The family is never asked about values that it does not support.
        outside = np.zeros(rows.shape, bool)
        outside[:, declared.modelled] = rows[:, declared.modelled] <= 0
        return np.where(outside.any(axis=1), IMPOSSIBLE, evaluate(np.where(outside, data.high, rows)))

    with np.errstate(all="ignore"):
        # The density of a response never dies away along its predictor.
        return find_mass(log_density, box, knots, widens=not declared.conditional)
