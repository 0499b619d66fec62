"""Profiles as rows and cells, ready to show. The text, the HTML and the lab's dialog all draw these."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from em_core.data.arrays import Array
from em_core.studies.profiles.formats import number_format, percent
from em_core.studies.profiles.measures import Measures
from em_core.studies.profiles.traits import Trait, named_traits

LEVELS_A_CLUSTER = 3
MOST_LEVELS_IN_FULL = 6
REACH = 1.5
"""A bar's scale ends so many times the span of the quartiles beyond them, so that one outlier cannot flatten it."""


class ProfileCell(TypedDict):
    """`bar` is a share, or five quantiles on a scale from 0 to 1, or empty. `marked` sets the cluster apart."""

    text: str
    detail: str
    bar: list[float]
    marked: bool


class ProfileLine(TypedDict):
    """`title` is a level if `is_level`. There is a cell for each cluster, and a last one for all the rows."""

    title: str
    is_level: bool
    cells: list[ProfileCell]


class ProfileBlock(TypedDict):
    """The lines of one column of the table."""

    column: str
    fitted: bool
    lines: list[ProfileLine]


def blocks_of(columns: Sequence[Measures], traits: Sequence[Trait], sizes: Array) -> list[ProfileBlock]:
    """Lay out the columns, those that most set clusters apart first. `sizes` ends with that of all the rows."""
    by_column: dict[str, list[Trait]] = {column.name: [] for column in columns}
    for trait in traits:
        by_column[trait.column].append(trait)
    ranked = sorted(columns, key=lambda it: -sum(trait.strength * sizes[trait.cluster] for trait in by_column[it.name]))
    named = [trait for cluster in range(len(sizes)) for trait in named_traits(cluster, traits)]
    marks = {it.name: [trait for trait in named if trait.column == it.name] for it in columns}
    return [{"column": it.name, "fitted": it.fitted, "lines": list(_lines(it, marks[it.name], sizes))} for it in ranked]


def _lines(column: Measures, traits: Sequence[Trait], sizes: Array) -> Iterator[ProfileLine]:
    of_values = [trait for trait in traits if not trait.is_of_gaps]
    if column.quantiles is not None and column.missing[-1] < sizes[-1]:
        cells = _range_cells(column.quantiles, {trait.cluster for trait in of_values})
        yield {"title": "median", "is_level": False, "cells": cells}
    if column.counts is not None:
        yield from _level_lines(column.levels, column.counts, of_values)
    if column.missing[-1]:
        cells = _share_cells(column.missing, sizes, {trait.cluster for trait in traits if trait.is_of_gaps})
        yield {"title": "missing", "is_level": False, "cells": cells}


def _level_lines(levels: Sequence[str], counts: Array, traits: Sequence[Trait]) -> Iterator[ProfileLine]:
    """Show each cluster's commonest levels and those that set it apart, and then the rest as one."""
    shown = np.full(len(levels), len(levels) <= MOST_LEVELS_IN_FULL)
    for own in counts:
        commonest = (-own).argsort(kind="stable")[:LEVELS_A_CLUSTER]
        shown[commonest] |= own[commonest] > 0
    shown[[levels.index(trait.level) for trait in traits]] = True
    if np.count_nonzero(~shown) == 1:
        shown[:] = True
    present = counts.sum(axis=1)
    for at in np.flatnonzero(shown).tolist():
        marked = {trait.cluster for trait in traits if trait.level == levels[at]}
        yield {"title": levels[at], "is_level": True, "cells": _share_cells(counts[:, at], present, marked)}
    if not shown.all():
        cells = _share_cells(counts[:, ~shown].sum(axis=1), present, set())
        yield {"title": f"{np.count_nonzero(~shown)} other levels", "is_level": False, "cells": cells}


def _share_cells(counts: Array, sizes: Array, marked: set[int]) -> list[ProfileCell]:
    cells: list[ProfileCell] = []
    for cluster, (count, size) in enumerate(zip(counts.tolist(), sizes.tolist(), strict=True)):
        if size:
            share = count / size
            cells.append({"text": percent(share), "detail": "", "bar": [round(share, 4)], "marked": cluster in marked})
        else:
            cells.append(_blank())
    return cells


def _range_cells(quantiles: Array, marked: set[int]) -> list[ProfileCell]:
    write = number_format(quantiles)
    first, third = np.nanmin(quantiles[:, 1]), np.nanmax(quantiles[:, 3])
    reach = REACH * (third - first) or np.inf
    low, high = max(quantiles[-1, 0], first - reach), min(quantiles[-1, 4], third + reach)
    places = np.clip((quantiles - low) / (high - low), 0, 1) if high > low else np.full(quantiles.shape, 0.5)
    cells: list[ProfileCell] = []
    for cluster, (_, q1, median, q3, _) in enumerate(quantiles.tolist()):
        if np.isnan(median):
            cells.append(_blank())
        else:
            detail, bar = f"{write(q1)} to {write(q3)}", places[cluster].round(4).tolist()
            cells.append({"text": write(median), "detail": detail, "bar": bar, "marked": cluster in marked})
    return cells


def _blank() -> ProfileCell:
    return {"text": "", "detail": "", "bar": [], "marked": False}
