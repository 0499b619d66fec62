"""The box around the data without the few values that lie far beyond the rest."""

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.dataset import Dataset

FEW_VALUES = 5
"""How many different values can be far at each end of a column, or one in a hundred if that is more."""
MOST_WEIGHT = 0.1
"""Far values that hold more than this share of the rows are a group of their own."""


def bulk_of(data: Dataset) -> Array:
    """(2, d): each column's low and high, up to the first gap that is wider than all the values before it."""
    bounds = [(-_top(-column, data.row_weights), _top(column, data.row_weights)) for column in data.x]
    return np.array(bounds).T


def rows_beyond(data: Dataset, columns: slice) -> Indices:
    """The rows that lie outside the data's bulk in one of these columns."""
    if data.bulk is None:
        return np.zeros(0, dtype=np.intp)
    low, high = data.bulk[:, columns, None]
    return data.row_numbers(np.flatnonzero(((data.x[columns] < low) | (data.x[columns] > high)).any(axis=0)))


def _top(column: Array, weights: Array) -> float:
    ordered = np.sort(column)
    values = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    few = max(min(FEW_VALUES, len(values) // FEW_VALUES), len(values) // 100)
    outer = values[len(values) - few - 1 :]
    for last in outer[:-1][outer[1:] - outer[:-1] > outer[:-1] - values[few]].tolist():
        if weights[column > last].sum() <= MOST_WEIGHT * weights.sum():
            return float(last)
    return float(values[-1])
