"""One component's density along one column, as a curve through knots."""

from typing import cast

import numpy as np

from em_core.data.arrays import Array
from em_core.families.density import BoundDensity
from em_core.families.family import Family
from em_core.families.parameters import NamedArrays

KNOTS = 80
"""Every curve has so many, so that the page can glide from one curve to the next, knot by knot."""
CONTOUR_MASSES = -np.expm1([-0.5, -2.0])
"""What a Gaussian in two columns has within one and two deviations."""
FAINTEST = -40.0
"""The logarithm of a density, times the deviation, that counts as none."""
GREATEST_VARIANCE = 1e200


def curve_of(
    family: BoundDensity, component: NamedArrays, column: int, mean: float, variance: float
) -> tuple[Array, Array]:
    """Give knots along one column, and one component's log density at them."""
    alone = component.map(lambda values: values[None, column : column + 1] if family.data.d > 1 else values[None])
    variance = float(np.fmin(variance, GREATEST_VARIANCE))
    with np.errstate(all="ignore"):
        knots = knots_of(family.declared, mean, variance)
        logs = family.log_density(knots[None], alone)[0]
    return knots, np.fmax(logs, FAINTEST - np.log(variance) / 2)


def knots_of(family: Family, mean: float, variance: float) -> Array:
    """Choose values that lie closest together around the mean. Values above 0 are spaced by their logarithms."""
    if family.support == "real":
        return np.asarray(mean + np.sqrt(variance) * np.sinh(np.linspace(-3.7, 3.7, KNOTS)))
    steps = 2.5 * np.sinh(np.linspace(-2.6, 1.65, KNOTS))
    shift = 1.0 if family.discrete else 0.0
    centre = np.float64(max(mean + shift, 1e-150))
    width = np.sqrt(np.log1p(min((variance + shift) / centre**2, 1e30)))
    knots = np.clip(centre * np.exp(width * steps) - shift, 0, min(family.largest, 1e150))
    return np.asarray(knots.round() if family.discrete else knots)


def levels_of(curves: list[tuple[Array, Array]], discrete: list[bool]) -> list[float]:
    """Find the log densities above which two independent columns have each of CONTOUR_MASSES."""
    masses = [masses_of(*curve, is_discrete) for curve, is_discrete in zip(curves, discrete, strict=True)]
    heights = np.add.outer(curves[0][1], curves[1][1]).ravel()
    order = np.argsort(-heights)
    within = np.outer(*masses).ravel()[order].cumsum()
    return cast(list[float], heights[order[within.searchsorted(CONTOUR_MASSES * within[-1])]].tolist())


def masses_of(knots: Array, logs: Array, discrete: bool) -> Array:
    """Give the probability around each knot, times a common factor."""
    middles = (knots[1:] + knots[:-1]) / 2
    edges = np.concatenate([knots[:1] - discrete / 2, middles, knots[-1:] + discrete / 2])
    return np.asarray((edges[1:] - edges[:-1]) * np.exp(logs - logs.max()))
