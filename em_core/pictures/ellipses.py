"""Components that have a centre: a histogram for one column, a scatter plot for two, and every pair for a few."""

from functools import cached_property
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.data.arrays import Array
from em_core.data.special import log_gamma
from em_core.messages import plural
from em_core.models.mixture import log_noise
from em_core.pictures.drawing import Drawing, limits
from em_core.pictures.style import INK, PALE, colour


class Ellipses(Drawing):
    @cached_property
    def places(self) -> Array:
        """The rows, with each missing cell at its expected value."""
        return self.points if self.run.data.gaps is None else self.result.impute()

    def size(self) -> tuple[float, float]:
        d = len(self.columns)
        return (10.0, 5.0 + (d == 2)) if d <= 2 else (2.0 * d + 2, 2.0 * d + 1.5)

    def legend(self) -> list[str]:
        n, d, is_mixture = len(self.points), len(self.columns), self.run.settings.is_mixture
        if d == 1:
            return [plural(n, "row"), *["the dashed curve is the whole mixture"] * is_mixture]
        unit = "standard deviations" if self.result.dof is None else "times the scale"
        facts = [self.rows_drawn(), *[f"ellipses at 1 and 2 {unit}"] * is_mixture]
        return facts + ["a ring is the expected place of a row that lacks a value"] * (self.run.data.gaps is not None)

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
        axes.set(xlabel=self.names[x], ylabel=self.names[others[0]] if others else "density")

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

    def _scatter(self, axes: Axes, x: int, y: int, scale: float) -> None:
        self.dots(axes, self.places[:, [x, y]], scale, np.isnan(self.points[:, [x, y]]).any(axis=1))
        self._components(axes, self.result.means[:, [x, y]], self.result.covariances[:, [[x], [y]], [x, y]], scale)

    def _components(self, axes: Axes, means: Array, covariances: Array, scale: float) -> None:
        """`means` (K, 2) and `covariances` (K, 2, 2) are in the units of the axes."""
        angles = np.linspace(0, 2 * np.pi, 181)
        for component, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            if self.run.settings.is_mixture:
                deviations = np.sqrt(covariance.diagonal())
                phase = np.arccos(np.clip(covariance[0, 1] / (deviations.prod() or 1.0), -1, 1))
                outline = deviations * np.cos(np.column_stack([angles, angles + phase]))
                if component in self.faded:
                    axes.plot(*(mean + outline).T, color=PALE, linewidth=1, linestyle=(0, (3, 2)), zorder=0)
                    continue
                for reach, width in ((1, 1.6), (2, 0.9)):
                    line = colour(component) if self.is_sparse else INK
                    axes.plot(*(mean + reach * outline).T, color=line, linewidth=width * scale**0.5)
            self.number(axes, component, mean[0], mean[1], 9 * scale**0.3)

    def _densities(self, x: Array, column: int) -> Array:
        """Weight times density along one column, for each component and then any noise."""
        result, fit = self.result, self.run.last.fit
        deviations = np.sqrt(result.covariances[:, column, column, None])
        squares = ((x - result.means[:, column, None]) / deviations) ** 2
        if result.dof is None:
            logs = -(squares + np.log(2 * np.pi)) / 2
        else:
            dof = result.dof[:, None]
            logs = log_gamma((dof + 1) / 2) - log_gamma(dof / 2) - np.log(np.pi * dof) / 2
            logs = logs - (dof + 1) / 2 * np.log1p(squares / dof)
        curves: Array = result.weights[:, None] / deviations * np.exp(logs)
        noise = log_noise(fit.family, fit.mixture, np.arange(len(self.names)) == column)
        if noise is None:
            return curves
        values = self.points[:, column]
        return np.vstack([curves, np.exp(noise) * ((np.nanmin(values) <= x) & (x <= np.nanmax(values)))])

    def _histogram(self, axes: Axes, column: int, numbered: bool) -> None:
        result, seen = self.result, ~np.isnan(self.points[:, column])
        values, weights = self.points[seen, column], self.row_weights
        count = int(np.clip(3 * len(values) ** 0.5, 10, 90 if numbered else 24))
        heights, edges = np.histogram(values, _edges(values, count), weights=None if weights is None else weights[seen])
        unit = heights.sum() * (edges[1] - edges[0])
        top, base = 1.25 * heights.max() / unit, np.zeros(len(heights))
        means, deviations = result.means[:, column], np.sqrt(result.covariances[:, column, column])
        if self.run.settings.is_mixture:
            axes.stairs(heights / unit, edges, fill=True, color=PALE)
            near = means[:, None] + deviations[:, None] * np.linspace(-4, 4, 1 + 2 * (400 // result.k))
            x = np.sort(np.concatenate([np.linspace(*limits(values), 400), near.ravel()]))
            curves = self._densities(x, column)
            peaks = curves.max(axis=1)
            sound = np.delete(curves, list(self.faulty), axis=0).sum(axis=0)
            top = min(max(top, 1.15 * sound.max()), 3 * top)
            curves = np.minimum(curves, 2 * top)
            for component, curve in enumerate(curves):
                visible = np.where(curve > 1e-3 * curve.max(), curve, np.nan)
                axes.plot(x, visible, color=self.palette[component], linewidth=1.8 if numbered else 1.2)
            axes.plot(x, curves.sum(axis=0), color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
        else:
            peaks = np.full(result.k, top)
            for component in range(result.k):
                inside = (self.labels == component) * (1.0 if weights is None else weights)
                stacked = base + np.histogram(values, edges, weights=inside)[0] / unit
                axes.stairs(stacked, edges, baseline=base, fill=True, color=colour(component), alpha=0.6)
                base = stacked
        axes.set(xlim=limits(values), ylim=(-0.04 * top * numbered, top))
        if numbered:
            rug = self.points[self.shown[:2_000], column]
            axes.scatter(rug, np.full(len(rug), -0.02 * top), 40, self.colours[:2_000], marker="|", linewidths=0.8)
            for component, mean in enumerate(means):
                if not self.run.settings.is_mixture:
                    axes.axvline(mean, color=colour(component), linewidth=1)
                if component not in self.faded:
                    self.number(axes, component, mean, min(peaks[component] + 0.05 * top, 0.9 * top))


def _edges(values: Array, count: int) -> list[float]:
    """Bins that hold equally many possible values, since rounded data would otherwise show false peaks."""
    low, high = limits(values)
    width, gaps = (high - low) / count, np.diff(np.unique(values))
    if len(gaps) and width / 20 < (step := gaps.min()) < 2 * width:
        width = step * max(round(width / step), 1)
        low = values.min() - step / 2
    edges: list[float] = (low + width * np.arange(np.ceil((high - low) / width) + 1)).tolist()
    return edges
