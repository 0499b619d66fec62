"""The sums of k-means on many rows, by following only the rows that change their cluster.

A pass in single precision, which is several times as quick, finds the rows that certainly stay. The others are
assigned in full precision, so the clusters are those of a plain pass.
"""

from typing import NamedTuple

import numpy as np

from em_core.data.arrays import HAS_BLAS, Array, Indices, accumulate, chunks, combine, first_largest
from em_core.data.dataset import Dataset

LEAST_ROWS = 10_000
ROUNDING = float(np.finfo(np.float32).eps)


class Membership(NamedTuple):
    labels: "np.ndarray[tuple[int], np.dtype[np.uint8]]"
    """Each row's cluster."""
    sums: Array
    """(K, d + 1): each cluster's sum of rows, and then their number."""


def suits(data: Dataset, k: int) -> bool:
    """Weighted rows are left out, as a heavy row that leaves a cluster would take the digits of its sums along."""
    return HAS_BLAS and data.n >= LEAST_ROWS and k < 255 and data.weights is None


def follow(data: Dataset, terms: Array, before: Membership | None) -> Membership:
    """Give each row to the cluster whose `terms` (K, d + 1), times the row and a 1, are highest."""
    k = len(terms)
    labels = np.full(data.n, k, np.uint8) if before is None else before.labels.copy()
    sums = np.zeros(terms.shape) if before is None else before.sums.copy()
    clusters = np.arange(k, dtype=np.uint8)
    unsure = None if before is None else _unsure(data, terms, labels)
    for part in chunks(data.n if unsure is None else len(unsure), k + data.d):
        rows = part if unsure is None else unsure[part]
        x = data.x[:, part] if unsure is None else data.x.take(unsure[part], axis=1)
        scores = combine(terms[:, :-1], x)
        scores += terms[:, -1:]
        old = labels[rows]
        new = first_largest(scores).astype(np.uint8)
        np.copyto(scores, (new == clusters[:, None]).view(np.int8) - (old == clusters[:, None]).view(np.int8))
        sums[:, :-1] += accumulate(scores, x)
        sums[:, -1] += scores.sum(axis=1)
        labels[rows] = new
    sums[sums[:, -1] == 0] = 0.0
    return Membership(labels, sums)


def _unsure(data: Dataset, terms: Array, labels: "np.ndarray[tuple[int], np.dtype[np.uint8]]") -> Indices:
    """The rows whose own cluster is not the only one within rounding of the highest score."""
    rough = data.remember("single precision", lambda: np.vstack([data.x, np.ones(data.n)], dtype=np.float32))
    reach = np.append(np.maximum(-data.low, data.high), 1.0)
    clusters = np.arange(len(terms), dtype=np.uint8)[:, None]
    unsure = np.empty(data.n, dtype=bool)
    with np.errstate(all="ignore"):
        error = np.float32((data.d + 4) * ROUNDING * (np.abs(terms) @ reach).max())
        single = terms.astype(np.float32)
        for rows in chunks(data.n, len(terms)):
            scores = single @ rough[:, rows]
            near = scores >= scores.max(axis=0) - error
            near ^= labels[rows] == clusters
            near.any(axis=0, out=unsure[rows])
    return np.flatnonzero(unsure)
