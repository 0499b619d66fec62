"""What the pictures of all families share: the title, the rows' colours, the history and the weights."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array
from em_core.messages import Template, listed, plural, refusal
from em_core.pictures.style import ALARM, GREY, shortened
from em_core.results.colours import NOISE, colour
from em_core.results.fitted import Fitted, run_of

MOST_POINTS = 20_000
MOST_RINGED = 12
HALO = "#f6cfd1"
"""Lies under the rows of a collapse that are too many to ring. It is opaque, so that it stays pale where rows crowd."""
FAULTS = {"point": "collapsed onto a point", "flat": "collapsed flat", "empty": "is empty"}

UNKNOWN_COLUMNS = Template("columns must list some of {names:names 20}, by name or by number from 0.")


class Drawing(ABC):
    def __init__(self, result: Fitted, columns: Sequence[str | int] | None) -> None:
        self.result, self.run = result, run_of(result)
        data, weights = self.run.data, self.run.settings.sample_weight
        names = data.names or [f"x{column + 1}" for column in range(data.d)]
        self.names = [shortened(name) for name in names]
        self.columns = list(range(data.d)) if columns is None else _places(columns, names)
        """Those to draw."""
        self.kept = np.arange(len(data.points)) if data.dropped is None else np.flatnonzero(~data.dropped)
        # Unless rows were left out, `data.points` is the caller's own array, which may have changed since.
        self.points = data.outward(data.observed.T) if data.kept is None else data.points[self.kept]
        self.labels = result.labels[self.kept]
        self.row_weights = None if weights is None else weights[self.kept] * (result.n / weights[self.kept].sum())
        self.faulty = {fault.component for fault in result.degenerate}
        self.faded: set[int] = set()
        if self.run.settings.traits.variational and result.iterations:
            alive = Variational(self.run.data, self.run.settings).alive(self.run.last.fit)
            self.faded = set(np.flatnonzero(~alive).tolist())
        self.palette = [*map(colour, range(result.k)), *[NOISE] * self.run.settings.noise]
        # Shuffled, so that no cluster hides another by coming later in the file.
        self.shown = np.random.default_rng(0).permutation(len(self.points))[:MOST_POINTS]
        self.is_sparse = len(self.shown) <= 2_000
        self.colours = np.clip(self.shares_shown() @ to_rgba_array(self.palette), 0, 1)

    def shares_shown(self) -> Array:
        """Give the responsibilities (n, K) of the rows that are drawn."""
        if self.run.settings.is_chain:
            return self.result.predict_proba()[self.kept[self.shown]]
        if self.run.settings.is_mixture:
            return self.run.predictor.predict_proba(self.points[self.shown])
        return np.eye(self.result.k)[self.labels[self.shown]]

    @abstractmethod
    def draw(self, figure: Figure) -> Axes:
        """The whole picture. Returns its main axes."""

    @abstractmethod
    def panel(self, axes: Axes) -> None:
        """As much as one pair of axes can show."""

    @abstractmethod
    def legend(self) -> list[str]:
        """What the marks mean, in a few words each."""

    def size(self) -> tuple[float, float]:
        """In inches."""
        return 10.0, 5.5

    def title(self) -> str:
        result, settings = self.result, self.run.settings
        model = [
            settings.traits.label,
            *[settings.family.label] * (not settings.has_default_family),
            f"k = {result.k}",
        ]
        model += [f"{result.covariance} covariance"] * bool(result.covariance)
        facts = self.legend() + ["grey is noise"] * settings.noise
        facts += [f"{plural(len(self.faded), 'component')} faded"] * bool(self.faded)
        if faults := [f"{fault.component + 1} {FAULTS[fault.kind]}" for fault in result.degenerate]:
            facts.append(f"component {listed(faults, most=3)}")
        return f"{', '.join(model)}\n{textwrap.fill('; '.join(facts), int(11 * self.size()[0]))}"

    def rows_drawn(self) -> str:
        n = len(self.points)
        return plural(n, "row") if n <= MOST_POINTS else f"{MOST_POINTS:,} of {n:,} rows drawn"

    def beside_charts(self, figure: Figure) -> SubplotSpec:
        """Draw the history and the weights on the right, and return the room that is left."""
        grid = figure.add_gridspec(2, 2, width_ratios=(2.5, 1), wspace=0.06, hspace=0.08)
        self.history(figure.add_subplot(grid[0, 1]))
        self.weights(figure.add_subplot(grid[1, 1]))
        return grid[:, 0]

    def dots(self, axes: Axes, xy: Array, scale: float = 1.0, hollow: Any = False) -> None:
        """The rows at the places `xy` (N, 2). Those that are `hollow` (N,) stand where they are expected."""
        area, few = scale * np.clip(12_000 / len(self.shown), 3, 26), self.is_sparse
        rings = np.broadcast_to(hollow, len(xy))[self.shown]
        style: dict[str, Any] = {"alpha": 0.85, "rasterized": not few}
        (x, y), solid, open_ = xy.T, self.shown[~rings], self.shown[rings]
        axes.scatter(x[solid], y[solid], area, self.colours[~rings], edgecolors="white", linewidths=0.4 * few, **style)
        if rings.any():
            axes.scatter(x[open_], y[open_], area, "none", edgecolors=self.colours[rings], **style)
        for fault in self.result.degenerate:
            under = self.kept.searchsorted(fault.rows[:MOST_POINTS])
            if len(under) <= MOST_RINGED:
                axes.scatter(x[under], y[under], 2.5 * area, "none", edgecolors=ALARM, zorder=4)
            else:
                axes.scatter(x[under], y[under], 60 + area, HALO, linewidths=0, zorder=0.9, rasterized=True)
        axes.set(xlim=limits(x), ylim=limits(y))

    def number(self, axes: Axes, component: int, x: float, y: float, size: float = 9) -> None:
        rim = ALARM if component in self.faulty else colour(component)
        badge = {"boxstyle": "circle,pad=0.22", "facecolor": "white", "edgecolor": rim, "linewidth": 1.4}
        # A collapsed component's number stands aside, so as not to hide the rows that it sits on.
        aside = component in self.faulty
        axes.annotate(
            str(component + 1),
            (x, y),
            (18 * aside, 18 * aside),
            textcoords="offset points",
            arrowprops={"arrowstyle": "-", "color": ALARM, "shrinkB": 4} if aside else None,
            ha="center",
            va="center",
            size=size,
            weight="bold",
            bbox=badge,
            zorder=5,
        ).set_in_layout(False)

    def history(self, axes: Axes) -> None:
        objectives = [entry["objective"] for entry in self.result.history]
        first = int(self.run.settings.traits.variational and len(objectives) > 1)  # A start has no evidence bound.
        axes.plot(
            range(first, len(objectives)),
            objectives[first:],
            color=GREY,
            linewidth=1.4,
            marker="o",
            markersize=4,
            markevery=[-1],
        )
        ending = {"max_iter": "stopped"}.get(self.result.status, self.result.status)
        name = self.result.objective_name.replace("within-cluster ", "").replace(" to the medoids", "")
        axes.set(title=f"{name}\n{self.result.objective:,.7g}, {ending}", xlabel="iteration")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(4))

    def weights(self, axes: Axes) -> None:
        result, places = self.result, range(1, len(self.palette) + 1)
        heights = [*result.weights, *[result.noise_weight] * self.run.settings.noise]
        bars = axes.bar(places, heights, 0.7, color=self.palette)
        if len(places) <= 5:
            axes.bar_label(bars, fmt="%.2f", size=8, padding=2)
        noun = "component" if self.run.settings.is_mixture else "cluster"
        axes.set(title="weight", xlabel=noun, xlim=(0.4, len(places) + 0.6))
        axes.margins(y=0.15)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(lambda place, _: "noise" if place > result.k else f"{place:.0f}")
        axes.yaxis.set_major_locator(MaxNLocator(4))


def _places(columns: Sequence[str | int], names: Sequence[str]) -> list[int]:
    """Columns by name, or by number from 0."""
    known: dict[Any, int] = {key: at for at, name in enumerate(names) for key in (at, name)}
    wanted = [columns] if isinstance(columns, str | int) else list(columns)
    if not wanted or any(column not in known for column in wanted):
        raise refusal(UNKNOWN_COLUMNS, names=names)
    return list(dict.fromkeys(known[column] for column in wanted))


def limits(values: Array) -> tuple[float, float]:
    """The range of the values, with a margin."""
    low, high = np.nanmin(values), np.nanmax(values)
    margin = 0.08 * (high - low) or 0.1 * abs(low) or 1.0
    return low - margin, high + margin
