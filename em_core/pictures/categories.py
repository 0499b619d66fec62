"""Families that are made for a table: each component's levels as stacked bars, and its numbers as a mean and spread."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from em_core.data.arrays import Array
from em_core.messages import plural
from em_core.pictures.drawing import Drawing
from em_core.pictures.style import shortened
from em_core.results.colours import colour

MOST_COLUMNS = 24
CHARACTERS_ACROSS = 105
"""How many letters of a level's name fit across all the components' bars."""


class Categories(Drawing):
    def legend(self) -> list[str]:
        facts = [plural(round(self.result.n), "row")]
        if self._categories:
            facts.append("bars are each component's chances of a column's levels")
        if len(self._categories) < len(self._drawn):
            facts.append("dots are means, with a deviation on each side, over the column's range")
        if len(self.columns) > MOST_COLUMNS:
            facts.append(f"the first {MOST_COLUMNS} of {len(self.columns):,} columns")
        return facts

    def size(self) -> tuple[float, float]:
        return 11.5, max(5.5, 1.8 + 0.36 * len(self._drawn))

    def draw(self, figure: Figure) -> Axes:
        axes = figure.add_subplot(self.beside_charts(figure))
        self.panel(axes)
        return axes

    def panel(self, axes: Axes) -> None:
        """Give each component a strip, one unit wide, and each column a row."""
        result = self.result
        with_levels = self.run.settings.family.categories
        for row, column in enumerate(self._drawn):
            if column in with_levels:
                self._bars(axes, row, column, result.probabilities[with_levels.index(column)])
            else:
                self._spreads(axes, row, column)
        for component in range(result.k):
            self.number(axes, component, 1.06 * component + 0.5, -0.85)
        axes.set_yticks(range(len(self._drawn)), [self.names[column] for column in self._drawn], parse_math=False)
        axes.set(xticks=[], xlim=(-0.02, 1.06 * result.k - 0.04), ylim=(len(self._drawn) - 0.4, -1.2))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    @property
    def _drawn(self) -> list[int]:
        return self.columns[:MOST_COLUMNS]

    @property
    def _categories(self) -> list[int]:
        return [column for column in self._drawn if column in self.run.settings.family.categories]

    def _bars(self, axes: Axes, row: int, column: int, table: Array) -> None:
        levels = self.run.settings.family.column_levels[column] or ()
        depths = np.linspace(0.15, 0.85, len(levels))
        style: dict[str, Any] = {"color": colormaps["Greys"](depths), "edgecolor": "white", "linewidth": 0.6}
        for component, chances in enumerate(table):
            lefts = 1.06 * component + chances.cumsum() - chances
            axes.barh(row, chances, 0.7, lefts, **style)
            axes.plot(1.06 * component + np.array([0, 1]), [row + 0.38] * 2, color=colour(component), linewidth=2)
            for level, chance, left, depth in zip(levels, chances, lefts, depths, strict=True):
                room = int(chance * CHARACTERS_ACROSS / len(table))
                if room >= min(len(level), 5):
                    ink = "white" if depth > 0.55 else "black"
                    words = shortened(level, room)
                    axes.text(left + chance / 2, row, words, ha="center", va="center", size=7, c=ink, parse_math=False)

    def _spreads(self, axes: Axes, row: int, column: int) -> None:
        data = self.run.data
        moments = self.run.last.fit.moments
        width = (data.high[column] - data.low[column]) or 1.0
        for component, (mean, deviation) in enumerate(zip(moments.means, moments.deviations, strict=True)):
            places = (mean[column] + deviation[column] * np.array([-1, 0, 1]) - data.low[column]) / width
            x = 1.06 * component + np.clip(places, 0, 1)
            axes.plot(1.06 * component + np.array([0, 1]), [row] * 2, color="0.8", linewidth=0.8)
            axes.plot(x, [row] * 3, color=colour(component), linewidth=2.5, marker="o", markevery=[1])
            value = f"{data.outward(mean)[column]:.4g}"
            axes.annotate(value, (x[1], row), (0, 5), textcoords="offset points", ha="center", size=7)
