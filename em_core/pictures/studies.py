"""The pictures of many fits: criteria against k, and the outcomes of a census."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.messages import plural, refusal
from em_core.pictures.style import ALARM, GREY, Picture, colour, ink
from em_core.settings.checked import NOT_A_CHOICE

MOST_OPTIMA = 12
MARKERS = "osD^"
# By criterion: the figure that is drawn, and the panel's title.
PANELS = {
    "bic": ("bic", "BIC (lower is better)"),
    "aic": ("aic", "AIC (lower is better)"),
    "icl": ("icl", "ICL (lower is better)"),
    "evidence": ("evidence", "Evidence lower bound (higher is better)"),
    "elbow": ("variance_explained", "Variance explained (look for the elbow)"),
    "silhouette": ("silhouette", "Silhouette (higher is better)"),
    "ari": ("ari", "Adjusted Rand index (higher is better)"),
}


class Selection(Protocol):
    """What is drawn of a comparison. A row has `k`, `covariance`, `collapsed` and the figures in PANELS."""

    @property
    def rows(self) -> Sequence[Any]: ...
    @property
    def best(self) -> Mapping[str, Any]: ...


class Census(Protocol):
    """What is drawn of a census. An optimum has `objective`, `runs` and `seeds`."""

    @property
    def trials(self) -> Sequence[object]: ...
    @property
    def optima(self) -> Sequence[Any]: ...
    @property
    def collapsed(self) -> int: ...
    @property
    def unfinished(self) -> int: ...
    @property
    def collapse_rate(self) -> float: ...
    @property
    def interval(self) -> tuple[float, float]: ...
    @property
    def _objective(self) -> str: ...


def selection_picture(comparison: Selection, by: str | None = None) -> Picture:
    rows = comparison.rows
    criteria = [it for it, (field, _) in PANELS.items() if any(getattr(row, field) is not None for row in rows)]
    if by is not None and by not in criteria:
        raise refusal(NOT_A_CHOICE, name="by", shown=repr(by), choices=criteria)
    main = by or next((it for it in ("bic", "evidence", "silhouette") if it in criteria), "elbow")
    criteria = [by] if by else criteria
    across = 2 if len(criteria) == 4 else min(len(criteria), 3)
    down = -(-len(criteria) // across)

    def draw(figure: Figure) -> Axes:
        legend: dict[str, Any] = {}
        for place, criterion in enumerate(criteria, 1):
            axes = figure.add_subplot(down, across, place)
            _panel(axes, comparison, criterion)
            handles, labels = axes.get_legend_handles_labels()
            legend |= dict(zip(labels, handles, strict=True))
        if legend:
            figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=len(legend))
        return figure.axes[criteria.index(main)]

    def panel(axes: Axes) -> None:
        _panel(axes, comparison, main)
        if axes.get_legend_handles_labels()[1]:
            axes.legend()

    return Picture("choosing k", (max(3.7 * across, 6), 3.1 * down + 0.8), draw, panel)


def _panel(axes: Axes, comparison: Selection, criterion: str) -> None:
    field, title = PANELS[criterion]
    for index, structure in enumerate(dict.fromkeys(row.covariance for row in comparison.rows)):
        rows = [row for row in comparison.rows if row.covariance == structure]
        values = np.array([None if row.collapsed else getattr(row, field) for row in rows], float)
        label = structure and f"{structure} covariance"
        axes.plot(
            [row.k for row in rows],
            values,
            color=colour(index),
            marker=MARKERS[index % len(MARKERS)],
            ms=4,
            label=label,
        )
    # A collapsed fit's criteria mean nothing and would set the scale, so it is marked on the axis.
    if collapsed := [row.k for row in comparison.rows if row.collapsed]:
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 4}
        axes.plot(collapsed, [0] * len(collapsed), "x", color=ALARM, mew=1.8, label="a fit collapsed", **place)
    winner = comparison.best.get(criterion)
    if winner:
        axes.plot(winner.k, getattr(winner, field), "o", ms=13, mfc="none", mec=ink(axes), mew=1.2, label="best")
    several = len({row.covariance for row in comparison.rows}) > 1
    verdict = f"k = {winner.k}{f', {winner.covariance}' * several}" if winner else "no choice"
    ks = [row.k for row in comparison.rows]
    axes.set(title=f"{title}\n{verdict}", xlabel="k", xlim=(min(ks) - 0.5, max(ks) + 0.5))
    axes.margins(y=0.1)
    if criterion == "elbow":
        axes.set_ylim(-0.05, 1.05)
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))


def census_picture(census: Census) -> Picture:
    optima, rest = census.optima[:MOST_OPTIMA], census.optima[MOST_OPTIMA:]
    bars = [(f"{it.objective:,.7g} (seed {it.seeds[0]})", it.runs, colour(0)) for it in optima]
    bars += [(f"{len(rest):,} more", sum(it.runs for it in rest), colour(5))] * bool(rest)
    bars += [("not converged", census.unfinished, GREY)] * bool(census.unfinished)
    labels, counts, colours = zip(*bars, ("collapsed", census.collapsed, ALARM), strict=True)

    def draw(figure: Figure) -> Axes:
        panel(axes := figure.add_subplot())
        return axes

    def panel(axes: Axes) -> None:
        axes.bar_label(axes.barh(range(len(counts)), counts, 0.7, color=colours, tick_label=labels), padding=3)
        axes.invert_yaxis()
        axes.set(xlabel="starts", ylabel=f"{census._objective}, the best first", title="Where the starts ended")
        axes.margins(x=0.1)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    low, high = census.interval
    title = (
        f"{census.collapsed:,} of {plural(len(census.trials), 'start')} collapsed, "
        f"{census.collapse_rate:.0%} (95% interval {low:.0%} to {high:.0%})"
    )
    return Picture(title, (8.5, 1.8 + 0.35 * len(counts)), draw, panel)
