"""What is awkward about a data set, before any model is fitted to it."""

from collections.abc import Sequence

import numpy as np

from em_core.data.arrays import Array, Indices, accumulate, chunks, column_blocks, middle
from em_core.data.dataset import Dataset, spaced_rows

EXACTLY_DEPENDENT = 1e-12
NEARLY_DEPENDENT = 1e-6
FAR = 25.0
"""Typical deviations from the median beyond which a row is a far outlier."""
SPARSE_COLUMNS = 10
FEW_COUNTS = 5
COUNT_GAP = 3.0
"""At most FEW_COUNTS counts are outliers, when their square roots lie so far (six deviations) from the others."""
COMMON = 0.15
COMMON_ROWS = 10
"""A value is common in a column if more than the share COMMON of the rows have it, and at least so many."""


def count_distinct(x: Array, enough: int) -> int:
    """The number of distinct rows in (d, N), or `enough` if there are that many."""
    seen: set[tuple[float, ...]] = set()
    while x.shape[1]:
        fresh = set(map(tuple, x[:, : 2 * enough + 16].T.tolist()))
        seen |= fresh
        if len(seen) >= enough:
            return enough
        for row in fresh:
            x = x[:, (x != np.array(row)[:, None]).any(axis=0)]
    return len(seen)


def constant_columns(data: Dataset) -> list[int]:
    """Columns with one value."""
    return np.flatnonzero(data.high == data.low).tolist()


def never_together(data: Dataset) -> list[int]:
    """Two columns that no row has both of, if there are any."""
    if data.gaps is None:
        return []
    together = np.zeros((data.d, data.d))
    for rows in chunks(data.n, data.d):
        seen = (~data.gaps[:, rows]).astype(np.float64)
        together += accumulate(seen, seen)
    apart = np.flatnonzero(np.triu(together == 0, 1))
    return list(divmod(int(apart[0]), data.d)) if len(apart) else []


def dependent_column(data: Dataset) -> tuple[int, list[int], bool] | None:
    """A column that earlier ones determine: its index, theirs, and whether it is exact to rounding."""
    varying = np.flatnonzero(data.high > data.low)
    if _best_explained(data.covariance[varying][:, varying]) is None:
        return None
    # One far outlier, or two far clusters, also line the columns up. Steps from row to row span the same space as
    # the rows do, and can be shortened without turning them.
    scatter = np.zeros((data.d, data.d))
    for rows in chunks(data.n - 1, data.d):
        steps = (data.x[:, rows.start + 1 : rows.stop + 1] - data.x[:, rows]) / data.spread[:, None]
        steps /= np.maximum(np.abs(steps).max(axis=0), 1.0)
        scatter += accumulate(steps, steps)
    found = _best_explained(scatter[varying][:, varying])
    if found is None:
        return None
    column, sources, left = found
    return int(varying[column]), varying[sources].tolist(), left < EXACTLY_DEPENDENT


def _best_explained(scatter: Array) -> tuple[int, Indices, float] | None:
    """Regress each column on those before it, and return the one with the least share of its variance left."""
    size = np.sqrt(scatter.diagonal())
    d = len(size)
    work = np.hstack([scatter / np.outer(size, size), np.eye(d)])
    found = None
    least = NEARLY_DEPENDENT
    for column in range(d):
        left = float(work[column, column])
        if left < least:
            found = (column, np.flatnonzero(np.abs(work[column, d : d + column]) > 1e-4), left)
            least = left
        if left < EXACTLY_DEPENDENT:
            break
        work[column + 1 :] -= work[column + 1 :, column, None] / left * work[column]
    return found


def far_outliers(data: Dataset) -> Indices:
    """The few rows, if there are few, that lie very far from all the rest in some column."""
    far = np.zeros(data.n, dtype=bool)
    for columns in column_blocks(spaced_rows(data.x)):
        x = data.x[columns]
        centre = middle(spaced_rows(x))
        sample = np.sort(np.abs(spaced_rows(x) - centre[:, None]), axis=1)
        size = sample.shape[1]
        typical = np.maximum(1.4826 * sample[:, size // 2], sample[:, int(0.9 * (size - 1))] / 1.645)
        limit = np.where(typical > 0, FAR * typical, np.inf)
        reach = np.maximum(data.high[columns] - centre, centre - data.low[columns])
        for column in np.flatnonzero(reach > limit).tolist():
            far |= np.abs(x[column] - centre[column]) > limit[column]
    return data.row_numbers(np.flatnonzero(far))


def is_sparse(data: Dataset) -> bool:
    """Whether many columns have one value in most rows, as the pixels of small pictures or the counts of words do."""
    sample = spaced_rows(data.x)
    shares = [(sample[columns] == middle(sample[columns])[:, None]).mean(axis=1) for columns in column_blocks(sample)]
    return int((np.concatenate(shares) > 0.5).sum()) >= SPARSE_COLUMNS


def far_counts(data: Dataset) -> Indices:
    """Find the few rows whose count, in some column, lies beyond a wide gap from all the others.

    A count's deviation follows from its size. On the scale of square roots it is at most a half.
    """
    far = np.zeros(data.n, dtype=bool)
    few = min(FEW_COUNTS, data.total / data.one_row / 20)
    for column in np.flatnonzero(np.sqrt(data.high) - np.sqrt(data.low) > COUNT_GAP).tolist():
        roots = np.sqrt(data.x[column])
        for values in (roots, -roots):
            last = min(FEW_COUNTS, data.n - 1)
            top = np.argpartition(-values, range(last + 1))[: last + 1]
            gaps = values[top[:-1]] - values[top[1:]]
            rest = values[top[1:]] - values.min()
            is_few = data.row_weights[top[:-1]].cumsum() / data.one_row <= max(few, 1)
            for place in np.flatnonzero(is_few & (gaps > np.maximum(COUNT_GAP, rest / 2))).tolist():
                far[top[: place + 1]] = True
    return data.row_numbers(np.flatnonzero(far)) if far.sum() < data.n / 2 else np.zeros(0, dtype=np.intp)


def beyond_the_tail(data: Dataset, rows: Indices) -> Indices:
    """Keep those far `rows` of the table that a long tail of positive values does not explain.

    In logarithms such a tail is short. So they must lie beyond a gap as long as that from the median to the other rows.
    """
    if not len(rows):
        return rows
    far = np.zeros(data.n, dtype=bool)
    for values in data.x:
        if len(logs := np.sort(np.log(values[values > 0]))) < 2:
            continue
        upper = logs[(len(logs) - 1) // 2 :]
        gaps = np.diff(upper)
        is_wide = (gaps > upper[:-1] - upper[0]) & (np.arange(len(gaps)) >= 0.8 * (len(gaps) - 1))
        if is_wide.any():
            place = int(is_wide.argmax())
            far |= values > np.exp(upper[place] + gaps[place] / 2)
    is_far = np.zeros(len(data.points), dtype=bool)
    is_far[data.row_numbers(np.flatnonzero(far))] = True
    return rows[is_far[rows]]


def common_value(data: Dataset, rows: Sequence[int], columns: Sequence[int]) -> tuple[int, float, float] | None:
    """Find among `columns` one in which these `rows` have a value that is common: its index, the value, its share."""
    found = None
    most = COMMON
    members = np.array(rows, dtype=np.intp)
    for column in (it for it in columns if data.high[it] > data.low[it]):
        own = data.points[members, column]
        own = np.sort(own[~np.isnan(own)])
        if not len(own):
            continue
        value = float(own[len(own) // 2])
        if (own == value).mean() < 0.9:
            continue
        values = data.points[slice(None) if data.kept is None else data.kept, column]
        weight = float(data.row_weights @ (values == value))
        share = weight / float(data.row_weights @ ~np.isnan(values))
        if share > most and weight >= COMMON_ROWS * data.one_row:
            found = (column, value, share)
            most = share
    return found


def most_repeated(data: Dataset) -> Indices:
    """The copies of the row that occurs most often, if it stands out; else nothing."""
    sample = spaced_rows(data.x)
    keys = np.sqrt(np.arange(2.0, data.d + 2) + np.pi) @ (sample / data.spread[:, None])
    order = keys.argsort()
    starts = np.flatnonzero(np.concatenate([[True], keys[order[1:]] != keys[order[:-1]], [True]]))
    runs = starts[1:] - starts[:-1]
    if runs.max() < max(3, 0.01 * len(keys)):
        return np.zeros(0, dtype=np.intp)
    row = sample[:, order[starts[runs.argmax()]], None]
    copies = np.flatnonzero((data.x == row).all(axis=0))
    return data.row_numbers(copies if len(copies) >= 3 else copies[:0])
