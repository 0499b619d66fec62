"""Any family of measurements, drawn from its density: curves in one column, and contours in two."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from em_core.data.arrays import Array
from em_core.pictures.drawing import limits
from em_core.pictures.pairs import Pairs
from em_core.pictures.style import INK
from em_core.results.colours import colour

WIDE_RANGE = 100
"""A positive column has a logarithmic axis if its top hundredth begins at so many times its first quartile."""
CONTOURS = ((0.39, 1.6), (0.86, 0.9))
"""The share of a component's rows that each contour encloses, as a Gaussian's ellipses do, and its line's width."""
GRID = 120


class Densities(Pairs):
    """Where the columns depend on each other, the density of only some of them is not known, and is not drawn."""

    @cached_property
    def logarithmic(self) -> frozenset[int]:  # type: ignore[override]
        if not self.run.settings.family.skewed:
            return frozenset()
        least, quartile, high = np.nanquantile(self.points, [0, 0.25, 0.99], axis=0)
        return frozenset(np.flatnonzero((least > 0) & (high > WIDE_RANGE * quartile)).tolist())

    @property
    def _has_curves(self) -> bool:
        return self._knows_density(1)

    def _knows_density(self, columns: int) -> bool:
        return columns == len(self.names) or bool(self.run.last.fit.family.has_independent_columns)

    def _outlines(self) -> str:
        return "contours of each density, around 39% and 86% of its rows" if self._knows_density(2) else ""

    @cached_property
    def _shares(self) -> Array:
        """(K, n): how much each of the rows that are shown counts for each component. No row counts for nothing."""
        shares = self.result.predict_proba(self.points[self.shown]).T[: self.result.k]
        weighted: Array = shares * (1.0 if self.row_weights is None else self.row_weights[self.shown]) + 1e-300
        return weighted

    def _quantiles(self, column: int, levels: list[float]) -> Array:
        """(levels, K): the positions below which these shares of each component's rows lie."""
        positions = self._positions(self.places[self.shown, column], column)
        return np.array([_weighted_quantiles(positions, shares, levels) for shares in self._shares]).T

    def _reach(self, column: int) -> tuple[Array, Array]:
        low, middle, high = self._quantiles(column, [0.16, 0.5, 0.84])
        return middle, np.maximum((high - low) / 2, 1e-6 * np.abs(middle))

    def _log_densities(self, positions: dict[int, Array], component: slice = slice(None)) -> Array:
        """(K, n): the log density of the positions in some columns, whatever the others hold."""
        fit, count = self.run.last.fit, len(next(iter(positions.values())))
        rows, stretch = np.full((count, len(self.names)), np.nan), np.zeros(count)
        for column, along in positions.items():
            rows[:, column] = self._values(along, column)
            stretch += np.log(self._stretch(along, column))
        logs: Array = fit.family.log_density(self.run.data.coordinates_of(rows), fit.mixture.components[component])
        return logs + stretch

    def _densities(self, x: Array, column: int) -> Array:
        curves: Array = self.result.weights[:, None] * np.exp(self._log_densities({column: x}))
        return curves

    def _scatter(self, axes: Axes, x: int, y: int, scale: float) -> None:
        for component in range(self.result.k):
            if self._knows_density(2) and component not in self.faulty:
                self._contours(axes, component, x, y, scale)
        self.dots(axes, self.places[:, [x, y]], scale, np.isnan(self.points[:, [x, y]]).any(axis=1))
        axes.set(xlim=self._limits(self.places[:, x], x), ylim=self._limits(self.places[:, y], y))
        self._set_scale(axes, "x", x)
        self._set_scale(axes, "y", y)
        across, up = (self._values(self._reach(column)[0], column) for column in (x, y))
        for component in range(self.result.k):
            self.number(axes, component, across[component], up[component], 9 * scale**0.3)

    def _contours(self, axes: Axes, component: int, x: int, y: int, scale: float) -> None:
        own = slice(component, component + 1)
        rows = {column: self._positions(self.places[self.shown, column], column) for column in (x, y)}
        at_rows = self._log_densities(rows, own)[0]
        across, up = np.meshgrid(self._grid(component, x), self._grid(component, y))
        logs = self._log_densities({x: across.ravel(), y: up.ravel()}, own).reshape(across.shape)
        for share, width in CONTOURS:
            level = _weighted_quantiles(at_rows, self._shares[component], [1 - share])[0]
            if logs.min() < level < logs.max():
                line = colour(component) if self.is_sparse else INK
                style = {"colors": [line], "linewidths": width * scale**0.5, "linestyles": "solid"}
                axes.contour(self._values(across, x), self._values(up, y), logs - level, [0.0], **style)

    def _grid(self, component: int, column: int) -> Array:
        """Give positions across the whole axis, with as many again where the component is."""
        first, last = self._quantiles(column, [0.02, 0.98])[:, component]
        margin = (last - first) / 2
        low, high = limits(self._positions(self.places[:, column], column))
        grid = np.append(np.linspace(low, high, GRID), np.linspace(first - margin, last + margin, GRID))
        if self.run.settings.family.skewed and column not in self.logarithmic:
            grid = np.maximum(grid, 1e-9 * high)
        return np.unique(grid)


def _weighted_quantiles(values: Array, weights: Array, levels: list[float]) -> Array:
    order = values.argsort()
    totals = weights[order].cumsum()
    found: Array = values[order[totals.searchsorted(np.multiply(levels, totals[-1]))]]
    return found
