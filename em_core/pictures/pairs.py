"""Measurements: a histogram for one column, a scatter plot for two, and every pair for a few."""

from abc import abstractmethod
from functools import cached_property
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from em_core.data.arrays import Array
from em_core.messages import plural
from em_core.models.mixture import log_noise
from em_core.pictures.drawing import Drawing, limits
from em_core.pictures.style import INK, PALE
from em_core.results.colours import colour


class Pairs(Drawing):
    """A value's position is the value itself or, on a logarithmic axis, its logarithm to base 10."""

    logarithmic: frozenset[int] = frozenset()
    """The columns that have such an axis."""

    @abstractmethod
    def _scatter(self, axes: Axes, x: int, y: int, scale: float) -> None:
        """Draw the rows and the components in two columns. `scale` shrinks the marks."""

    @abstractmethod
    def _outlines(self) -> str:
        """Say what the components' outlines in a scatter plot are, if they have any."""

    @abstractmethod
    def _densities(self, x: Array, column: int) -> Array:
        """(K, n): weight times density, at the positions `x` along one column."""

    @abstractmethod
    def _reach(self, column: int) -> tuple[Array, Array]:
        """Give the position of each component's middle, and its width there."""

    @property
    def _has_curves(self) -> bool:
        return self.run.settings.is_mixture

    def _positions(self, values: Array, column: int) -> Array:
        return np.log10(values) if column in self.logarithmic else values

    def _values(self, positions: Array, column: int) -> Array:
        return 10.0**positions if column in self.logarithmic else positions

    def _stretch(self, positions: Array, column: int) -> Array:
        """Give the factor that turns a density of values into one of positions."""
        return np.log(10) * 10.0**positions if column in self.logarithmic else np.ones(len(positions))

    def _limits(self, values: Array, column: int) -> tuple[float, float]:
        low, high = self._values(np.array(limits(self._positions(values, column))), column)
        return low, high

    def _set_scale(self, axes: Axes, direction: str, column: int) -> None:
        """A logarithmic axis gets plain labels: matplotlib's own are formulas, which the style leaves as text."""
        if column in self.logarithmic:
            axes.set(**{f"{direction}scale": "log"})
            axis = axes.xaxis if direction == "x" else axes.yaxis
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())

    @cached_property
    def places(self) -> Array:
        """The rows, with each missing cell at its expected value."""
        return self.points if self.run.data.gaps is None else self.result.impute()[self.kept]

    def size(self) -> tuple[float, float]:
        d = len(self.columns)
        return (10.0, 5.0 + (d == 2)) if d <= 2 else (2.0 * d + 2, 2.0 * d + 1.5)

    def legend(self) -> list[str]:
        if len(self.columns) == 1:
            return [plural(len(self.points), "row"), *["the dashed curve is the whole mixture"] * self._has_curves]
        facts = [self.rows_drawn()]
        if self.run.settings.is_mixture and self._outlines():
            facts.append(self._outlines())
        if self.run.data.gaps is not None:
            facts.append("a ring is the expected place of a row that lacks a value")
        return facts

    def draw(self, figure: Figure) -> Axes:
        if len(self.columns) > 2:
            return self._pairs(figure)
        self.panel(main := figure.add_subplot(self.beside_charts(figure)))
        return main

    def panel(self, axes: Axes) -> None:
        x, *others = self.columns
        if others:
            self._scatter(axes, x, others[0], 1.0)
        else:
            self._histogram(axes, x, numbered=True)
        height = "density per tenfold step" if x in self.logarithmic else "density"
        axes.set(xlabel=self.names[x], ylabel=self.names[others[0]] if others else height)

    def _pairs(self, figure: Figure) -> Axes:
        d = len(columns := self.columns)
        grid = figure.add_gridspec(d, d)
        cells = {(at, at): figure.add_subplot(grid[at, at]) for at in range(d)}
        for at in range(d):
            self._histogram(cells[at, at], columns[at], numbered=False)
            cells[at, at].set_yticks([])
            cells[at, at].spines["left"].set_visible(False)
        for x, y in combinations(range(d), 2):
            cells[x, y] = axes = figure.add_subplot(grid[y, x])
            self._scatter(axes, columns[x], columns[y], 0.45)
            axes.tick_params(labelleft=x == 0)
            axes.set_ylabel(self.names[columns[y]] if x == 0 else "")
        for (x, y), axes in cells.items():
            if columns[x] not in self.logarithmic:
                axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.tick_params(labelbottom=y == d - 1)
            axes.set_xlabel(self.names[columns[x]] if y == d - 1 else "")
        # Insets take no part in the layout, so their labels do not push the pairs apart.
        for row, draw in enumerate((self.history, self.weights)):
            corner = figure.add_subplot(grid[row, d - 1])
            corner.set_axis_off()
            inset = corner.inset_axes((0.2, 0.25, 0.8, 0.6))
            inset.set_in_layout(False)
            draw(inset)
        return cells[0, 1]

    def _curves(self, x: Array, column: int) -> Array:
        """Give the `_densities`, and after them that of any noise."""
        fit, curves = self.run.last.fit, self._densities(x, column)
        noise = log_noise(fit.family, fit.mixture, np.arange(len(self.names)) == column)
        if noise is None:
            return curves
        rows = self._positions(self.points[:, column], column)
        inside = (np.nanmin(rows) <= x) & (x <= np.nanmax(rows))
        return np.vstack([curves, np.exp(noise) * inside * self._stretch(x, column)])

    def _histogram(self, axes: Axes, column: int, numbered: bool) -> None:
        result, seen = self.result, ~np.isnan(self.points[:, column])
        positions = self._positions(self.points[seen, column], column)
        weights = np.ones(len(positions)) if self.row_weights is None else self.row_weights[seen]
        count = int(np.clip(3 * len(positions) ** 0.5, 10, 90 if numbered else 24))
        from_zero = self.run.settings.family.skewed and column not in self.logarithmic
        heights, edges = np.histogram(positions, _edges(positions, count, from_zero), weights=weights)
        unit, bins = heights.sum() * (edges[1] - edges[0]), self._values(edges, column)
        top, base = 1.25 * heights.max() / unit, np.zeros(len(heights))
        middles, widths = self._reach(column)
        if self._has_curves:
            axes.stairs(heights / unit, bins, fill=True, color=PALE)
            near = middles[:, None] + widths[:, None] * np.linspace(-4, 4, 1 + 2 * (400 // result.k))
            x = np.sort(np.concatenate([np.linspace(*limits(positions), 400), near.ravel()]))
            if from_zero:  # A curve begins there, and does not rise to it from the left.
                x = np.append(1e-9 * edges[-1], x[x > 1e-9 * edges[-1]])
            curves, values = self._curves(x, column), self._values(x, column)
            peaks = [np.interp(middle, x, curve) for middle, curve in zip(middles, curves, strict=False)]
            sound = np.delete(curves, list(self.faulty), axis=0).sum(axis=0)
            if from_zero:  # The density may be infinite there.
                sound = sound[x > (edges[1] - edges[0]) / 10]
            top = min(max(top, 1.15 * sound.max(initial=0)), 3 * top)
            curves = np.minimum(curves, 2 * top)
            for component, curve in enumerate(curves):
                visible = np.where(curve > 1e-3 * curve.max(), curve, np.nan)
                axes.plot(values, visible, color=self.palette[component], linewidth=1.8 if numbered else 1.2)
            axes.plot(values, curves.sum(axis=0), color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
        else:
            peaks = [top] * result.k
            for component in range(result.k):
                inside = (self.labels[seen] == component) * weights
                stacked = base + np.histogram(positions, edges, weights=inside)[0] / unit
                axes.stairs(stacked, bins, baseline=base, fill=True, color=colour(component), alpha=0.6)
                base = stacked
        self._set_scale(axes, "x", column)
        axes.set(xlim=self._limits(self.points[:, column], column), ylim=(-0.04 * top * numbered, top))
        if numbered:
            rug = self.points[self.shown[:2_000], column]
            axes.scatter(rug, np.full(len(rug), -0.02 * top), 40, self.colours[:2_000], marker="|", linewidths=0.8)
            for component, middle in enumerate(self._values(middles, column)):
                if not self._has_curves:
                    axes.axvline(middle, color=colour(component), linewidth=1)
                if component not in self.faded:
                    self.number(axes, component, middle, min(peaks[component] + 0.05 * top, 0.9 * top))


def _edges(values: Array, count: int, from_zero: bool) -> list[float]:
    """Bins that hold equally many possible values, since rounded data would otherwise show false peaks."""
    low, high = limits(values)
    width, gaps = (high - low) / count, np.diff(np.unique(values))
    if len(gaps) and width / 20 < (step := gaps.min()) < 2 * width:
        width = step * max(round(width / step), 1)
        low = values.min() - step / 2
    elif from_zero:
        low = max(low, 0.0)
    edges: list[float] = (low + width * np.arange(np.ceil((high - low) / width) + 1)).tolist()
    return edges
