"""A chain, with time along the axis: the rows with each state's level, and under them the posteriors and the path."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.data.arrays import Array, Indices
from em_core.messages import plural
from em_core.pictures.drawing import Drawing, limits
from em_core.pictures.style import ALARM, ink, pale, shortened
from em_core.results.colours import colour

MOST_COLUMNS = 4
MOST_BINS = 2_000
MOST_BREAKS = 60
MOST_WRITTEN_STATES = 6
MOST_NAMED_LEVELS = 12


class Sequences(Drawing):
    @property
    def drawn(self) -> list[int]:
        """The columns to draw. Those that the family is given have no level."""
        modelled = range(len(self.names))[self.run.settings.family.modelled]
        return [column for column in self.columns if column in modelled] or list(modelled)

    def size(self) -> tuple[float, float]:
        return 11.0, 4.4 + 1.1 * len(self.drawn[:MOST_COLUMNS])

    def legend(self) -> list[str]:
        facts = ["hidden Markov model", self.rows_drawn()]
        if len(self.starts) > 1:
            facts.append(plural(len(self.starts), "sequence"))
        if any(map(self._has_level, self.drawn[:MOST_COLUMNS])):
            facts.append("levels along the Viterbi path, with bands at 2 standard deviations")
        if len(self.drawn) > MOST_COLUMNS:
            facts.append(f"the first {MOST_COLUMNS} of {len(self.drawn)} columns")
        return facts

    @property
    def starts(self) -> Array:
        timeline = self.run.data.timeline
        assert timeline is not None
        return timeline.starts.astype(np.float64)

    def draw(self, figure: Figure) -> Axes:
        columns = self.drawn[:MOST_COLUMNS]
        halves = figure.add_gridspec(1, 2, width_ratios=(2.5, 1), wspace=0.04)
        heights = [*[4 / len(columns) ** 0.5] * len(columns), 1, 0.3]
        panels: Any = halves[0].subgridspec(len(heights), 1, height_ratios=heights).subplots(sharex=True)
        *series, ribbon, path = panels
        for axes, column in zip(series, columns, strict=True):
            self._series(axes, column)
        self._ribbon(ribbon)
        self._path(path)
        side = halves[1].subgridspec(2, 1, hspace=0.08)
        self.history(figure.add_subplot(side[0]))
        self._transitions(figure.add_subplot(side[1]))
        main: Axes = series[0]
        return main

    def panel(self, axes: Axes) -> None:
        self._series(axes, self.drawn[0])
        axes.set(xlabel="step")

    def _has_level(self, column: int) -> bool:
        family = self.run.settings.family
        return not family.conditional and column not in family.categories

    def _series(self, axes: Axes, column: int) -> None:
        values = self.points[:, column]
        if self.is_sparse and self._has_level(column):
            # The line breaks at a step with no value, and between sequences.
            line = np.full(len(self.result.labels), np.nan)
            line[self.kept] = values
            breaks = self.starts.astype(np.intp)
            steps = np.insert(np.arange(1.0, len(line) + 1), breaks, np.nan)
            axes.plot(steps, np.insert(line, breaks, np.nan), color=ink(axes, 0.25), linewidth=0.6, zorder=0.5)
        self.dots(axes, np.column_stack([self.kept + 1, values]), 0.7)
        if self._has_level(column):
            self._levels(axes, column)
        elif column in self.run.settings.family.categories:
            levels = self.run.settings.family.column_levels[column] or ()
            if len(levels) <= MOST_NAMED_LEVELS:
                axes.set_yticks(range(len(levels)), [shortened(level, 14) for level in levels])
        if len(self.starts) <= MOST_BREAKS:
            for start in self.starts[1:]:
                axes.axvline(start + 0.5, color=ink(axes, 0.4), linewidth=0.7, linestyle=":")
        margin = 0.5 + 0.005 * len(self.result.labels)
        axes.set(ylabel=self.names[column], xlim=(1 - margin, len(self.result.labels) + margin), ylim=limits(values))

    def _levels(self, axes: Axes, column: int) -> None:
        moments = self.run.last.fit.moments.outward(self.run.data)
        edges, path = self._binned_path()
        for state in np.flatnonzero(np.bincount(path)).tolist():
            mean = moments.means[state, column]
            reach = 2 * moments.deviations[state, column]
            changes = np.diff(path == state, prepend=False, append=False)
            begins, ends = edges[changes].reshape(-1, 2).T
            spans = list(zip(begins, ends - begins, strict=True))
            axes.broken_barh(spans, (mean - reach, 2 * reach), color=colour(state), alpha=0.14, linewidth=0, zorder=0)
            axes.hlines(
                [mean] * len(begins), begins, ends, colour(state) if self.is_sparse else ink(axes), linewidth=1.8
            )
            longest = (ends - begins).argmax()
            self.number(axes, state, (begins[longest] + ends[longest]) / 2, mean, 8)

    def _bins(self) -> Array:
        """Cut the steps into as many bins as a picture can show. Returns their edges, counting from 0."""
        count = len(self.result.labels)
        return np.linspace(0, count, min(count, MOST_BINS) + 1).round()

    def _binned_path(self) -> tuple[Array, Indices]:
        edges = self._bins()
        return edges + 0.5, self.result.labels[((edges[:-1] + edges[1:]) // 2).astype(np.intp)]

    def _ribbon(self, axes: Axes) -> None:
        edges = self._bins()
        shares = np.add.reduceat(self.result.predict_proba(), edges[:-1].astype(np.intp)) / np.diff(edges)[:, None]
        tops = shares.cumsum(axis=1).T
        for state, top in enumerate(tops):
            axes.stairs(top, edges + 0.5, baseline=top - shares[:, state], fill=True, color=colour(state), linewidth=0)
        axes.set(ylabel="posterior", ylim=(0, 1), yticks=(0, 1))

    def _path(self, axes: Axes) -> None:
        edges, path = self._binned_path()
        strip = to_rgba_array(self.palette)[path][None]
        limits_of_time = axes.get_xlim()
        axes.imshow(strip, aspect="auto", interpolation="nearest", extent=(edges[0], edges[-1], 0, 1))
        axes.set(xlabel="step", xlim=limits_of_time)
        axes.set_yticks([0.5], ["path"])
        axes.tick_params(axis="y", length=0)

    def _transitions(self, axes: Axes) -> None:
        transitions = self.result.transitions
        k = self.result.k
        shades = to_rgba_array(self.palette)[None].repeat(k, axis=0)
        shades[..., 3] = 0.04 + 0.6 * transitions
        axes.imshow(shades, aspect="auto", extent=(0.5, k + 0.5, k + 0.5, 0.5))
        if k <= MOST_WRITTEN_STATES:
            for (row, column), chance in np.ndenumerate(transitions):
                shade = ALARM if row in self.faulty else ink(axes)
                text = f"{chance:.{3 if k <= 4 else 2}f}"
                axes.text(column + 1, row + 1, text, ha="center", va="center", size=8, color=shade)
        axes.set(title="transitions", xlabel="to state", ylabel="from state")
        axes.spines[:].set_color(pale(axes))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
