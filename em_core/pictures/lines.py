"""Regression lines or curves with their bands, in a panel for each predictor."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from em_core.data.arrays import Array
from em_core.pictures.drawing import Drawing
from em_core.pictures.style import ink
from em_core.results.colours import colour
from em_core.results.fitted import run_of

MOST_PREDICTORS = 4


class Lines(Drawing):
    @property
    def predictors(self) -> list[int]:
        """Those to draw. The response is always drawn."""
        return [column for column in self.columns if column < len(self.names) - 1] or [0]

    def legend(self) -> list[str]:
        count, has_others = len(self.predictors), len(self.names) > 2
        facts = [self.rows_drawn(), "bands at 2 standard deviations"]
        facts += [f"the first {MOST_PREDICTORS} of {count} predictors"] * (count > MOST_PREDICTORS)
        return facts + ["each row is moved along its own component to the mean of the other predictors"] * has_others

    def draw(self, figure: Figure) -> Axes:
        count = len(columns := self.predictors[:MOST_PREDICTORS])
        across = min(count, 2)
        grid = self.beside_charts(figure).subgridspec(-(-count // across), across)
        panels = [figure.add_subplot(grid[divmod(at, across)]) for at in range(count)]
        for at, (axes, column) in enumerate(zip(panels, columns, strict=True)):
            self._panel(axes, column, 1.0 if count == 1 else 0.6)
            axes.set(xlabel=self.names[column], ylabel="" if at % across else self.names[-1])
        return panels[0]

    def panel(self, axes: Axes) -> None:
        self._panel(axes, self.predictors[0], 1.0)
        axes.set(xlabel=self.names[self.predictors[0]], ylabel=self.names[-1])

    def _responses(self, predictors: Array) -> tuple[Array, Array]:
        """Give each component's mean and deviation (K, n) of the response, in the user's units."""
        run = run_of(self.result)
        data, fit = run.data, run.last.fit
        rows = data.inward(np.column_stack([predictors, np.zeros(len(predictors))]))
        each = (np.full(len(rows), component) for component in range(self.result.k))
        found = np.array([fit.family.moments_given(rows, fit.mixture.components, labels) for labels in each])[..., 0]
        return found[:, 0] * data.scale[-1] + data.origin[-1], np.sqrt(found[:, 1]) * data.scale[-1]

    def _panel(self, axes: Axes, column: int, scale: float) -> None:
        predictors, response = self.points[:, :-1], self.points[:, -1]
        centre = np.average(predictors, axis=0, weights=self.row_weights)
        is_shown = np.arange(len(centre)) == column
        shifts = self._responses(predictors)[0] - self._responses(np.where(is_shown, predictors, centre))[0]
        moved = shifts[self.labels, np.arange(len(response))] * (self.labels >= 0)
        self.dots(axes, np.column_stack([predictors[:, column], response - moved]), scale)
        x = np.linspace(*axes.get_xlim(), 101)
        heights, deviations = self._responses(np.where(is_shown, x[:, None], centre))
        for component, (y, deviation) in enumerate(zip(heights, deviations, strict=True)):
            band = y - 2 * deviation, y + 2 * deviation
            axes.fill_between(x, *band, color=colour(component), alpha=0.13, linewidth=0, zorder=0)
            axes.plot(x, y, color=colour(component) if self.is_sparse else ink(axes), linewidth=1.6)
            low, high = np.percentile(axes.get_ylim(), [4, 96])
            for at in np.flatnonzero((low < y[:-3]) & (y[:-3] < high))[-1:]:
                self.number(axes, component, x[at], y[at], 9 * scale**0.3)
