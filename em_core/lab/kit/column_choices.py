"""The families that a column of numbers can be given, for the menus of the Open dialog and the Model panel."""

from collections.abc import Iterator

import numpy as np

from em_core.data.arrays import Array
from em_core.data.inspection import COMMON, COMMON_ROWS
from em_core.data.levels import MOST_LEVELS, distinct_cells
from em_core.families import FAMILIES
from em_core.families.by_column import CATEGORICAL, PART_NAMES, ColumnFamily

SAMPLED_ROWS = 20_000
"""Enough to find a common value, and to tell a few levels from many."""


def choices_for(column: Array) -> list[str]:
    """List the spellings whose families have a density for all of a column's values."""
    values = column[np.isfinite(column)]
    if not len(values):
        return ["gaussian"]
    cells = distinct_cells(values[:: len(values) // SAMPLED_ROWS + 1])
    choices = list(_families_for(values))
    if len(cells.values) <= MOST_LEVELS:
        choices.append(CATEGORICAL)
    counts = cells.counts
    spikes = [0.0] if values.min() == 0 else []
    if counts.max() >= max(COMMON_ROWS, COMMON * counts.sum()):
        spikes.append(cells.values[int(counts.argmax())] + 0.0)
    for spike in dict.fromkeys(spikes) if len(cells.values) > 2 else ():
        for name in _families_for(values[values != spike]):
            if not FAMILIES[name].discrete or (spike >= 0 and spike.is_integer()):
                choices.append(str(ColumnFamily(name, spike)))
    return choices


def _families_for(values: Array) -> Iterator[str]:
    least = values.min()
    are_counts = least >= 0 and not (values % 1).any()
    has_support = {"real": True, "non-negative": least >= 0, "positive": least > 0, "counts": are_counts}
    for name in PART_NAMES:
        if has_support[FAMILIES[name].support] and values.max() <= FAMILIES[name].largest:
            yield name
