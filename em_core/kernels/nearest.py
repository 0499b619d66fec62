"""Distances to centres, and the sums of a step of k-means."""

import numpy as np

from em_core import simd
from em_core.data.arrays import CHUNK_CELLS, Array, Indices, accumulate, chunks, combine
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.data.scores import harden
from em_core.kernels import membership, simd_sums
from em_core.kernels.base import MOST_CANCELLATION, Blocks
from em_core.kernels.membership import Membership

ROUNDING = 2.0**-52


def squared_distances(a: Array, b: Array) -> Array:
    """(m, n) between (d, m) and (d, n). From differences, as |a|^2 - 2ab + |b|^2 cancels for near rows.

    With very many columns that formula is far quicker, so differences are taken only where it has cancelled.
    """
    if len(a) <= WIDE:
        return summed_differences(a, b, np.square)
    sizes = np.einsum("dm,dm->m", a, a)[:, None] + np.einsum("dn,dn->n", b, b)
    squares: Array = sizes - 2 * combine(a.T, b)
    for first, is_near in enumerate(squares * MOST_CANCELLATION < sizes):
        near = np.flatnonzero(is_near)
        for part in chunks(len(near), len(a)):
            offsets = b[:, near[part]] - a[:, first, None]
            squares[first, near[part]] = np.einsum("dn,dn->n", offsets, offsets)
    return squares


def summed_differences(a: Array, b: Array, size: np.ufunc) -> Array:
    """(m, n): the sum over the columns of the `size` of each difference."""
    if len(a) > 2 and a.size * b.shape[1] <= CHUNK_CELLS:  # On few rows, the number of calls is what counts.
        differences = np.subtract(a[:, :, None], b[:, None], order="C")
        return np.asarray(np.add.reduce(size(differences, out=differences)))
    total: Array = a[0, :, None] - b[0]
    size(total, out=total)
    work = np.empty(total.shape)
    for left, right in zip(a[1:], b[1:], strict=True):
        total += size(np.subtract(left[:, None], right, out=work), out=work)
    return total


def scores(x: Array, means: Array) -> Blocks:
    """Minus the squared distances (K, n) of rows `x` (d, n) from the means."""
    for rows in chunks(x.shape[1], 2 * len(means)):
        yield rows, np.negative(squared_distances(means.T, x[:, rows]))


def gaps_to(x: Array, means: Array) -> Array:
    """Each row's squared distance from its nearest mean."""
    return np.concatenate([-block.max(axis=0) for _, block in scores(x, means)])


def labels(data: Dataset, means: Array) -> Indices:
    """Find each row's nearest mean by products, and by differences where rounding could decide."""
    terms = _terms(means)
    reach = np.maximum(np.maximum(-data.low, data.high), np.abs(means).max(axis=0))
    error = 8 * (data.d + 4) * ROUNDING * float(reach @ reach)
    found = np.empty(data.n, dtype=np.intp)
    numbers = np.arange(len(means), dtype=np.min_scalar_type(len(means)))[:, None]
    for rows in chunks(data.n, len(means)):
        block = combine(terms[:, :-1], data.x[:, rows])
        block += terms[:, -1:]
        near = block >= block.max(axis=0) - error
        found[rows] = (near * numbers).max(axis=0)
        unsure = rows.start + np.flatnonzero(near.sum(axis=0, dtype=numbers.dtype) != 1)
        if len(unsure):
            found[unsure] = squared_distances(means.T, data.x[:, unsure]).argmin(axis=0)
    return found


def assign_exactly(data: Dataset, means: Array) -> tuple[Array, Array, float]:
    """Give each row to its nearest mean. Returns the clusters' weights, their own means and the sum of squares."""
    counts = np.zeros(len(means))
    moves = np.zeros(means.shape)
    within = 0.0
    anchors = np.clip(means, data.low, data.high)
    for rows, block in scores(data.x, means):
        labels = block.argmax(axis=0)
        weights = data.row_weights[rows]
        within -= float(block.max(axis=0) @ weights)
        counts += np.bincount(labels, weights, len(means))
        for column, values in enumerate(data.x[:, rows]):
            moves[:, column] += np.bincount(labels, weights * (values - anchors[labels, column]), len(means))
    return counts, anchors + moves / np.where(counts > 0, counts, 1.0)[:, None], within


def assign(data: Dataset, means: Array) -> tuple[Array, Array, float]:
    """`assign_exactly` by quicker sums, unless the clusters are so tight that those would lose digits."""
    return _checked(data, means, *(simd_sums.nearest_sums if simd.library() else _sums_by_products)(data, means))


def reassign(data: Dataset, means: Array, before: Membership | None) -> tuple[Array, Array, float, Membership | None]:
    """`assign` within a run. On many rows it also returns their clusters, which make the next call quicker."""
    if not membership.suits(data, len(means)):
        return *assign(data, means), None
    terms = _terms(means)
    after = membership.follow(data, terms, before)
    within = _squares(data) - 2 * float(np.einsum("kd,kd->", terms, after.sums))
    return *_checked(data, means, after.sums[:, -1], after.sums[:, :-1], within), after


def _checked(data: Dataset, means: Array, counts: Array, sums: Array, within: float) -> tuple[Array, Array, float]:
    if not within * MOST_CANCELLATION > _squares(data):
        return assign_exactly(data, means)
    return counts, sums / np.where(counts > 0, counts, 1.0)[:, None], within


def _terms(means: Array) -> Array:
    """What to multiply a row and a 1 by, to get a score that is highest for the nearest mean."""
    return np.hstack([means, -0.5 * np.einsum("kd,kd->k", means, means)[:, None]])


def _squares(data: Dataset) -> float:
    return data.remember("squares", lambda: float(np.einsum("dn,dn->n", data.x, data.x) @ data.row_weights))


def _lifted_blocks(data: Dataset, k: int) -> Blocks:
    """The rows with a 1 added to each. Those of a wide table are not kept, as that would double its memory."""
    pieces = chunks(data.n, k + 3 * data.d)
    if data.d > WIDE:
        return ((rows, np.vstack([data.x[:, rows], np.ones(rows.stop - rows.start)])) for rows in pieces)
    lifted = data.remember("lifted", lambda: np.vstack([data.x, np.ones(data.n)]))
    return ((rows, lifted[:, rows]) for rows in pieces)


def _sums_by_products(data: Dataset, means: Array) -> tuple[Array, Array, float]:
    """The clusters' weights, their weighted sums of rows, and the sum of squares."""
    terms = _terms(means)
    sums = np.zeros(terms.shape)
    closeness = 0.0
    for rows, lifted in _lifted_blocks(data, len(means)):
        block = combine(terms, lifted)
        best = harden(block)
        if data.weights is not None:
            block *= data.weights[rows]
            best *= data.weights[rows]
        closeness += float(best.sum())
        sums += accumulate(block, lifted)
    return sums[:, -1], sums[:, :-1], _squares(data) - 2 * closeness
