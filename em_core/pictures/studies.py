"""The pictures of many fits: criteria against k, and the outcomes of a census."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.messages import plural, refusal
from em_core.pictures.style import ALARM, GREY, Picture, ink, shortened
from em_core.results.colours import colour
from em_core.settings.checked import NOT_A_CHOICE

MOST_OPTIMA = 12
MARKERS = "osD^vP"
MOST_COLOURED = 5
"""With more models than markers, only so many of the best have a colour and a name. The others are grey."""
FAR = 5
"""How many times the best model's own range another may lie above it, and still shape the axis."""
LEGEND_COLUMNS = 4
# By criterion: the figure that is drawn, and the panel's title.
PANELS = {
    "bic": ("bic", "BIC (lower is better)"),
    "aic": ("aic", "AIC (lower is better)"),
    "icl": ("icl", "ICL (lower is better)"),
    "sabic": ("sabic", "Sample-size-adjusted BIC (lower is better)"),
    "entropy": ("entropy", "Entropy (higher is clearer)"),
    "evidence": ("evidence", "Evidence lower bound (higher is better)"),
    "elbow": ("variance_explained", "Variance explained (look for the elbow)"),
    "silhouette": ("silhouette", "Silhouette (higher is better)"),
    "ari": ("ari", "Adjusted Rand index (higher is better)"),
}


class Selection(Protocol):
    """What is drawn of a comparison. A row has `k`, `model`, `collapsed` and the figures in PANELS."""

    @property
    def rows(self) -> Sequence[Any]: ...
    @property
    def best(self) -> Mapping[str, Any]: ...
    def _model_name(self, row: Any) -> str: ...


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
            columns = len(legend) if across == 3 and len(legend) <= 6 else LEGEND_COLUMNS
            figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=columns)
        return figure.axes[criteria.index(main)]

    def panel(axes: Axes) -> None:
        _panel(axes, comparison, main)
        if axes.get_legend_handles_labels()[1]:
            axes.legend()

    return Picture("choosing k", (max(3.7 * across, 6), 3.1 * down + 0.8), draw, panel)


def _lowest(rows: Sequence[Any], field: str) -> float:
    return min((getattr(row, field) for row in rows if not row.collapsed), default=np.inf)


def _lines_of(comparison: Selection) -> tuple[list[list[Any]], list[list[Any]]]:
    """Split the rows into one line a model. Returns the lines that get a colour, and the others."""
    models = dict.fromkeys(row.model for row in comparison.rows)
    lines = [[row for row in comparison.rows if row.model == model] for model in models]
    if len(lines) <= len(MARKERS):
        return lines, []
    if "bic" in comparison.best:
        lines.sort(key=lambda rows: _lowest(rows, "bic"))
    return lines[:MOST_COLOURED], lines[MOST_COLOURED:]


def _cut_off_far_models(axes: Axes, lines: Sequence[Sequence[Any]], rows: Sequence[Any], field: str) -> None:
    """Fit the axis to the `lines` that compete with the best. Arrows at the top edge stand for any `rows` above it."""
    values = [[getattr(row, field) for row in line if not row.collapsed] for line in lines]
    best = min(filter(None, values), key=min, default=[0.0])
    least, reach = min(best), FAR * (max(best) - min(best))
    top = max((max(it) for it in values if it and min(it) <= least + reach), default=least)
    margin = 0.1 * (top - least)
    above = {row.k for row in rows if not row.collapsed and getattr(row, field) > top + margin}
    if reach and above:
        axes.set_ylim(least - margin, top + margin)
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
        axes.plot(
            sorted(above), [1] * len(above), linestyle="", marker=10, ms=4, color=GREY, label="far worse", **place
        )


def _panel(axes: Axes, comparison: Selection, criterion: str) -> None:
    field, title = PANELS[criterion]

    def draw_line(rows: Sequence[Any], **style: Any) -> None:
        values = np.array([None if row.collapsed else getattr(row, field) for row in rows], float)
        axes.plot([row.k for row in rows], values, **style)

    coloured, others = _lines_of(comparison)
    for index, rows in enumerate(coloured):
        name = comparison._model_name(rows[0])
        label = f"{name} covariance" if name == rows[0].covariance else shortened(name)
        draw_line(rows, color=colour(index), marker=MARKERS[index], ms=4, zorder=2 - index / 10, label=label)
    for rows in others:
        label = f"{len(others)} other models" if rows is others[0] else ""
        draw_line(rows, color=GREY, alpha=0.45, linewidth=0.7, marker=".", ms=2, zorder=1, label=label)
    # A collapsed fit's criteria mean nothing and would set the scale, so it is marked on the axis.
    if collapsed := [row.k for row in comparison.rows if row.collapsed]:
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 4}
        axes.plot(collapsed, [0] * len(collapsed), "x", color=ALARM, mew=1.8, label="a fit collapsed", **place)
    winner = comparison.best.get(criterion)
    if winner:
        axes.plot(winner.k, getattr(winner, field), "o", ms=13, mfc="none", mec=ink(axes), mew=1.2, label="best")
    verdict = f"k = {winner.k}" if winner else "no choice"
    if winner and len(coloured) > 1:
        verdict += f", {shortened(comparison._model_name(winner))}"
    ks = [row.k for row in comparison.rows]
    axes.set(title=f"{title}\n{verdict}", xlabel="k", xlim=(min(ks) - 0.5, max(ks) + 0.5))
    axes.margins(y=0.1)
    if winner and criterion in ("bic", "aic", "icl", "sabic"):
        lines = [*coloured, *(rows for rows in others if rows[0].model == winner.model)]
        _cut_off_far_models(axes, lines, comparison.rows, field)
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
