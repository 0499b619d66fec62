"""Binomial counts whose trials differ by row: each row's share of successes against its trials."""

import numpy as np
from matplotlib.axes import Axes

from em_core.pictures.counts import Counts
from em_core.results.colours import colour


class RowTrials(Counts):
    """Several columns of counts are drawn as profiles."""

    @property
    def counted(self) -> list[int]:
        """The columns to draw, without that of the trials."""
        return [column for column in self.columns if column < len(self.names) - 1] or [0]

    def legend(self) -> list[str]:
        if len(self.counted) > 1:
            return super().legend()
        return [self.rows_drawn(), "bands at 2 standard deviations"]

    def panel(self, axes: Axes) -> None:
        self.columns = self.counted
        if len(self.columns) > 1:
            super().panel(axes)
        else:
            self._funnels(axes, self.columns[0])

    def _funnels(self, axes: Axes, column: int) -> None:
        trials = self.points[:, -1]
        self.dots(axes, np.column_stack([trials, self.points[:, column] / np.where(trials > 0, trials, np.nan)]))
        n = np.linspace(max(trials.min(), 1), max(trials.max(), 1), 200)
        for component, p in enumerate(self.result.probabilities[:, column]):
            reach = 2 * np.sqrt(p * (1 - p) / n)
            band = np.clip([p - reach, p + reach], 0, 1)
            axes.fill_between(n, *band, color=colour(component), alpha=0.13, linewidth=0, zorder=0)
            axes.axhline(p, color=colour(component), linewidth=1.6)
            self.number(axes, component, n[-1], p)
        axes.set(xlabel=self.names[-1], ylabel=f"{self.names[column]} / {self.names[-1]}", ylim=(-0.04, 1.04))
