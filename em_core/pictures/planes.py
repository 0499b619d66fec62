"""Many columns, seen on their principal and discriminant axes, with the columns that separate the clusters best."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from em_core.pictures.ellipses import Ellipses
from em_core.pictures.style import GREY, shortened
from em_core.results.axes import Plane, Separation, principal_axes

MOST_RANKED = 15


class Principal(Ellipses):
    @cached_property
    def separation(self) -> Separation:
        return Separation(self.run.predictor)

    def _project(self, axes: Axes, plane: Plane, scale: float) -> None:
        self.dots(axes, plane.place(self.places), scale, np.isnan(self.points).any(axis=1))
        self._components(axes, plane.place(self.result.means), plane.shape(self.result.covariances), scale)
        axes.set(xlabel=plane.names[0], ylabel=plane.names[1])

    def size(self) -> tuple[float, float]:
        return 10.0, 6.0

    def draw(self, figure: Figure) -> Axes:
        self.panel(main := figure.add_subplot(self.beside_charts(figure)))
        return main

    def panel(self, axes: Axes) -> None:
        self._project(axes, principal_axes(self.run.data), 1.0)


class Discriminant(Principal):
    def panel(self, axes: Axes) -> None:
        self._project(axes, self.separation.axes(), 1.0)


class Overview(Principal):
    def size(self) -> tuple[float, float]:
        return 12.5, 9.0

    def draw(self, figure: Figure) -> Axes:
        grid = figure.add_gridspec(2, 3, width_ratios=(1, 1, 0.5), wspace=0.04, hspace=0.05)
        principal, discriminant, pair = (figure.add_subplot(grid[at]) for at in ((0, 0), (0, 1), (1, 0)))
        self._project(principal, principal_axes(self.run.data), 0.7)
        principal.set_title(f"where the {len(self.names)} standardised columns vary most")
        self._project(discriminant, self.separation.axes(), 0.7)
        discriminant.set_title("where this fit's clusters differ most")
        x, y = self.separation.best_pair()
        self._scatter(pair, x, y, 0.7)
        pair.set(title="the pair of columns that separates best", xlabel=self.names[x], ylabel=self.names[y])
        self._ranking(figure.add_subplot(grid[1, 1]))
        self.history(figure.add_subplot(grid[0, 2]))
        self.weights(figure.add_subplot(grid[1, 2]))
        return principal

    def _ranking(self, axes: Axes) -> None:
        """The names stand in the plot, where they do not push the panels apart."""
        columns, d = self.separation.ranking[:MOST_RANKED], len(self.names)
        shares = self.separation.shares[columns]
        axes.barh(range(len(columns)), shares, 0.8, color=GREY, alpha=0.22)
        for at, (column, share) in enumerate(zip(columns, shares, strict=True)):
            axes.text(0.015, at, shortened(self.names[column]), va="center", size=9)
            axes.text(1.0, at, f"{share:.0%}", va="center", ha="right", size=9)
        title = (
            "the columns, by how well they separate" if d <= MOST_RANKED else f"the {MOST_RANKED} best of {d} columns"
        )
        axes.set(title=title, xlabel="share of the variance between clusters", yticks=[])
        axes.set(xlim=(0, 1), ylim=(len(columns) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
