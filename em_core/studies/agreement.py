"""How good a partition is: by its own distances, or against known labels."""

import math
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import CHUNK_CELLS, Array, Indices
from em_core.data.checks import as_points
from em_core.data.dataset import Dataset, make_dataset
from em_core.data.work import Progress, Work, drain
from em_core.kernels.distances import Space, space_of
from em_core.messages import Template, refusal
from em_core.runs.preparation import WRONG_MATRIX_SIZE, WRONG_WEIGHT_COUNT
from em_core.settings.checked import check_metric, make_settings

MAX_SILHOUETTE_ROWS = 200_000
MOST_TABLED = 50
"""A table of more true groups than this could not be read."""

LABELS_NOT_FLAT = Template("{name} must be a flat list with a number or a word for each row.")
WRONG_LABEL_COUNT = Template("labels has {count:plural label} for {n:plural row}. Give one a row.")
LABELLINGS_DIFFER = Template("The labellings have {first:,} and {second:plural row}. Give both a label for each row.")
ONE_CLUSTER = Template("labels has only one cluster, and a silhouette compares clusters. Give at least two.")
TOO_MANY_FOR_SILHOUETTE = Template(
    "points has {count:,} rows, and a silhouette compares every pair of at most {limit:,}. "
    "Give a random sample of the rows."
)
TOO_MANY_GROUPS = Template(
    "There are {count:,} true groups. A table of them against the clusters shows at most {most}."
)


def encode(labels: Any, name: str = "labels") -> Indices:
    """Labels of any kind as 0, 1, 2 and so on, in the order in which they first appear."""
    codes: dict[Any, int] = {}
    try:
        values = labels.tolist() if hasattr(labels, "tolist") else labels
        if isinstance(values, str):
            raise TypeError
        # NaN differs from itself, and would make a class of each row.
        return np.array([codes.setdefault(it if it == it else None, len(codes)) for it in values], dtype=np.intp)
    except TypeError:
        raise refusal(LABELS_NOT_FLAT, name=name) from None


def adjusted_rand_index(first: Any, second: Any, *, sample_weight: Any = None) -> float:
    """How far two labellings agree: 1 for the same partition, about 0 for chance (Hubert and Arabie, 1985).

    `sample_weight` says how many times each row counts.
    """
    a, b = encode(first), encode(second)
    if len(a) != len(b) or not len(a):
        raise refusal(LABELLINGS_DIFFER, first=len(a), second=len(b))
    weights = _checked_weights(sample_weight, len(a))
    if weights is None:
        weights = np.ones(len(a))
    else:
        a, b, weights = encode(a[weights > 0]), encode(b[weights > 0]), weights[weights > 0]
    if np.array_equal(a, b):
        return 1.0
    # Weights that are shares are scaled to add up to the number of rows.
    weights = weights / min(1.0, weights.mean())
    total = weights.sum()
    # A row of weight w stands for w copies, and no copy makes a pair with itself.
    own_pairs = (weights / total) @ (np.minimum(weights, 1.0) / total)

    def pairs(codes: Indices) -> float:
        """Count the pairs of rows that have the same code, as a share of the squared total."""
        return math.fsum((np.bincount(codes, weights) / total) ** 2) - float(own_pairs)

    cells = encode(a.astype(np.int64) * (int(b.max()) + 1) + b)
    both, in_a, in_b, every = pairs(cells), pairs(a), pairs(b), pairs(np.zeros_like(a))
    room = in_a * (every - in_b) + in_b * (every - in_a)
    return 2 * (every * both - in_a * in_b) / room if room else 1.0


def true_groups(labels: Any) -> Indices:
    """Encode labels, with -1 for one that is None or NaN."""
    codes = encode(labels)
    values = labels.tolist() if hasattr(labels, "tolist") else labels
    return np.where([value is None or value != value for value in values], -1, codes)


def agreement_with_truth(truth: Indices, labels: Indices, weights: "Array | None" = None) -> float | None:
    """The adjusted Rand index over the rows whose true group is known, which is not -1. None if there are none."""
    counted = (truth >= 0) * (1.0 if weights is None else weights)
    return adjusted_rand_index(truth, labels, sample_weight=counted) if counted.any() else None


def _checked_weights(sample_weight: Any, n: int) -> "Array | None":
    weights = make_settings(1, sample_weight=sample_weight).sample_weight
    if weights is not None and len(weights) != n:
        raise refusal(WRONG_WEIGHT_COUNT, count=len(weights), n=n)
    return weights


def fitted_weights(data: Dataset) -> Array:
    """Give each of the table's rows the weight that it has in the fit, which is 0 if it was left out."""
    weights = np.zeros(len(data.points))
    weights[slice(None) if data.kept is None else data.kept] = data.row_weights
    return weights


def contingency(
    groups: Indices, labels: Indices, weights: Array, k: int, noise: bool
) -> tuple[list[int], list[list[float]]]:
    """List the true groups that have weight, and how much of it is in each cluster. The code -1 comes last."""
    found = np.flatnonzero(np.bincount(groups + 1, weights)[1:]).tolist()
    if len(found) > MOST_TABLED:
        raise refusal(TOO_MANY_GROUPS, count=len(found), most=MOST_TABLED)
    if weights[groups < 0].any():
        found.append(-1)
    table = []
    for group in found:
        members = groups == group
        counts = np.bincount(labels[members] % (k + 1), weights[members], minlength=k + 1)[: k + noise]
        table.append([int(count) if count.is_integer() else count for count in counts.tolist()])
    return found, table


def mean_silhouette(space: Space, labels: Indices, most: int | None = None, seed: int = 0) -> Work[float | None]:
    """The silhouette of the data set's rows, or of a sample of `most`; None if there is only one cluster."""
    data = space.data
    rows, weights = np.arange(data.n), data.row_weights / data.one_row
    if most is not None and data.n > most:
        rows, weights = sampling.sample(sampling.stream(seed, 2), data.n, data.weights, most)
    order = labels[rows].argsort(kind="stable")
    rows, weights = rows[order], weights[order]
    edges = np.concatenate([[True], labels[rows[1:]] != labels[rows[:-1]]])
    starts, clusters = np.flatnonzero(edges), edges.cumsum() - 1
    if len(starts) < 2:
        return None
    sizes, space = np.add.reduceat(weights, starts), space._replace(x=space.x.take(rows, axis=1))
    total, height = 0.0, max(1, CHUNK_CELLS // len(rows))
    for low in range(0, len(rows), height):
        band = np.arange(low, min(low + height, len(rows)))
        sums = np.add.reduceat(space.between(band, slice(None)) * weights, starts, axis=1)
        own = np.arange(len(band)), clusters[band]
        # A row of weight w stands for w copies, and is not compared with itself.
        others = sizes[own[1]] - np.minimum(weights[band], 1.0)
        inside = sums[own] / np.where(others > 1e-9, others, 1.0)
        sums[own] = np.inf
        outside = (sums / sizes).min(axis=1)
        larger = np.maximum(inside, outside)
        total += float(((outside - inside) / np.where(larger > 0, larger, 1.0) * (others > 1e-9)) @ weights[band])
        yield low / len(rows)
    return total / float(weights.sum())


def silhouette(
    points: Any, labels: Any, metric: Any = "euclidean", *, sample_weight: Any = None, progress: Progress = None
) -> float:
    """The mean silhouette of all the rows, from -1 to 1 (Rousseeuw, 1987). Time grows with the square of the rows."""
    table, codes, metric = as_points(points), encode(labels), check_metric(metric)
    if len(codes) != len(table):
        raise refusal(WRONG_LABEL_COUNT, count=len(codes), n=len(table))
    if isinstance(metric, np.ndarray) and len(metric) != len(table):
        raise refusal(WRONG_MATRIX_SIZE, count=len(metric), n=len(table))
    if len(table) > MAX_SILHOUETTE_ROWS:
        raise refusal(TOO_MANY_FOR_SILHOUETTE, count=len(table), limit=MAX_SILHOUETTE_ROWS)
    data = make_dataset(table, _checked_weights(sample_weight, len(table)), "common", None)
    members = codes if data.kept is None else codes[data.kept]
    value = drain(mean_silhouette(space_of(data, metric, standardize=False), members), progress)
    if value is None:
        raise refusal(ONE_CLUSTER)
    return value
