"""The shapes of components that have a family for each column."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.families.bound import BoundFamily
from em_core.families.density import BoundDensity
from em_core.lab.bridge.curves import curve_of, knots_of, levels_of, masses_of
from em_core.lab.protocol import TracedDensities

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
LEAST_CHANCE = 1e-12


class Margin(NamedTuple):
    """One component's density in one column of numbers, apart from any spike."""

    mean: float
    knots: Array
    logs: Array
    is_discrete: bool

    def quantiles(self) -> list[float]:
        masses = masses_of(self.knots, self.logs, self.is_discrete)
        below = masses.cumsum() / masses.sum()
        if self.is_discrete:
            return [float(knot) for knot in self.knots[below.searchsorted(QUANTILES)]]
        return [float(value) for value in np.interp(QUANTILES, below - masses / masses.sum() / 2, self.knots)]


def column_densities(family: Any, components: Any, weights: list[float], columns: list[int]) -> TracedDensities:
    """Trace a family that is made for a table. A category has no curve, and zeros for its mean and quantiles."""
    k, d = len(weights), family.data.d
    margins: dict[int, list[Margin]] = {}
    spikes: dict[int, tuple[float, Array]] = {}
    has_numbers = None in family.declared.column_levels
    parts = zip(family.layout, family.parts(), components.parts, strict=True) if has_numbers else ()
    for part, bound, own in parts:
        if part.is_switch:
            chances = bound.describe(own)["probabilities"].T
            spikes = dict(zip(part.columns, zip(part.spikes.tolist(), chances, strict=True), strict=True))
        elif not part.family.categories:
            margins |= {column: list(_margins(bound, own, at)) for at, column in enumerate(part.columns)}
    means, quantiles = np.zeros((k, d)), np.zeros((k, d, len(QUANTILES)))
    for column, each in margins.items():
        means[:, column] = [margin.mean for margin in each]
        quantiles[:, column] = [margin.quantiles() for margin in each]
    reply = TracedDensities(columns=columns, weights=weights, means=means.tolist(), curves=[], levels=[])
    reply["quantiles"] = quantiles.tolist()
    for component in range(k) if margins.keys() >= set(columns) else ():
        shown = [margins[column][component] for column in columns]
        if len(shown) == 2:
            reply["levels"].append(levels_of([(it.knots, it.logs) for it in shown], [it.is_discrete for it in shown]))
        elif columns[0] in spikes:
            value, chances = spikes[columns[0]]
            shown = [_beside_spike(shown[0], value, chances[component])]
        reply["curves"].append([[it.knots.tolist(), it.logs.round(4).tolist()] for it in shown])
    return reply


def _margins(bound: BoundFamily[Any], components: Any, column: int) -> Iterator[Margin]:
    """Give each component's density in one of a part's columns, in the user's units."""
    if isinstance(bound, BoundDensity):
        moments = bound.moments(components)
        means, variances = np.nan_to_num(moments.means[:, column]), moments.covariances.variances[:, column]
        spike = getattr(bound.declared, "spike", np.nan)  # A hurdle's counts never take this value.
        for component, mean, variance in zip(components.unstack(), means, variances, strict=True):
            knots, logs = curve_of(bound, component, column, mean, variance)
            yield Margin(mean, knots, np.where(knots == spike, logs.min(), logs), bound.declared.discrete)
        return
    described = bound.describe(components)
    for mean, covariance in zip(described["means"][:, column], described["covariances"], strict=True):
        variance = max(covariance[column, column], (1e-12 * mean) ** 2, 1e-300)
        knots = knots_of(bound.declared, mean, variance)
        yield Margin(mean, knots, -((knots - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2, False)


def _beside_spike(margin: Margin, value: float, chance: float) -> Margin:
    """Scale a curve to the rows that are not at the spike. Among counts, the spike is one more probability."""
    logs = margin.logs + np.log(max(1 - chance, LEAST_CHANCE))
    if not margin.is_discrete:
        return margin._replace(logs=logs)
    # Its neighbours become knots too, or the page would spread its height over them.
    knots = np.concatenate([margin.knots, [value - 1, value, value + 1]])
    logs = np.concatenate([logs, np.interp(knots[-3:], margin.knots, logs, left=logs.min(), right=logs.min())])
    order = knots.argsort()
    logs = np.where(knots == value, np.log(max(chance, LEAST_CHANCE)), logs)
    return margin._replace(knots=knots[order], logs=logs[order])
