"""k-medoids by PAM: BUILD, then the best swap until none helps (Kaufman and Rousseeuw, 1990).

All k swaps for a candidate are priced in one pass, as in FastPAM1 (Schubert and Rousseeuw, 2019), which picks the
same swap as PAM. On large data, swaps are priced on a sample, and made only if they lower the cost of all the rows.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State, Step
from em_core.data import sampling
from em_core.data.arrays import CHUNK_CELLS, Array, Indices, accumulate, chunks
from em_core.data.dataset import Dataset
from em_core.families.degeneracy import empty
from em_core.kernels.base import Blocks
from em_core.kernels.distances import Space, metric_key, space_of
from em_core.kernels.nearest import squared_distances
from em_core.messages import Message, Template
from em_core.settings.checked import Settings

EXACT_ROWS = 3_000
"""Up to this many rows, all distances are kept and the algorithm is exactly PAM."""
SAMPLE_ROWS = 1_500
SHORTLIST = 8
TIE = 1e-12

SAMPLED_MEDOIDS = Template(
    "With over {most:,} rows, medoids were sought in a sample of {sample:,}. "
    "The cost and the labels are those of all the rows."
)


class Pool(NamedTuple):
    """The rows that may become medoids, with their weights and the distances among them."""

    rows: Indices
    weights: Array
    distances: Array


def space_for(data: Dataset, settings: Settings) -> Space:
    """The data under the settings' metric."""
    return space_of(data, settings.metric, settings.standardize)


def pool_of(data: Dataset, settings: Settings) -> Pool:
    """All the rows, or the seed's sample of them. Only the latest is kept."""
    key = metric_key(settings.metric), settings.standardize, settings.seed if data.n > EXACT_ROWS else None
    if data.memo.get("pool key") != key:
        data.memo.pop("pool", None)
        data.memo["pool key"] = key

    def make() -> Pool:
        rows = np.arange(data.n)
        weights = data.row_weights
        if data.n > EXACT_ROWS:
            rows, weights = sampling.sample(sampling.stream(settings.seed, 1), data.n, data.weights, SAMPLE_ROWS)
        return Pool(rows, weights, space_for(data, settings).matrix(rows))

    return data.remember("pool", make)


def _bands(pool: Pool) -> Iterator[Array]:
    height = max(1, CHUNK_CELLS // len(pool.rows))
    return (pool.distances[low : low + height] for low in range(0, len(pool.rows), height))


def build(data: Dataset, settings: Settings) -> Iterator[tuple[int, ...]]:
    """BUILD: add the row that lowers the cost most, k times. Yields the medoids so far."""
    pool = pool_of(data, settings)
    nearest = np.full(len(pool.rows), np.inf)
    chosen: list[int] = []
    for _ in range(min(settings.k, len(pool.rows))):
        costs = np.concatenate([accumulate(np.minimum(band, nearest), pool.weights[None]) for band in _bands(pool)])
        costs[chosen] = np.inf
        # The last of equals, as R's pam takes.
        chosen.append(int(np.flatnonzero(costs <= costs.min() * (1 + TIE))[-1]))
        nearest = np.minimum(nearest, pool.distances[chosen[-1]])
        medoids = tuple(pool.rows[chosen].tolist())
        yield medoids
    if data.n > EXACT_ROWS:  # A sample may hold fewer than k distinct rows.
        yield nearest_rows(data, data.x[:, np.resize(medoids, settings.k)].T)


def nearest_rows(data: Dataset, means: Array) -> tuple[int, ...]:
    """For each mean in turn, the nearest row that differs from those already taken."""
    taken = np.zeros(data.n, dtype=bool)
    chosen = []
    for mean in means:
        chosen.append(int(np.where(taken, np.inf, squared_distances(mean[:, None], data.x)[0]).argmin()))
        taken |= (data.x == data.x[:, chosen[-1], None]).all(axis=0)
    return tuple(chosen)


def swap_costs(pool: Pool, to_medoids: Array) -> Array:
    """(n, K): the pool's cost if its row i took the place of medoid j. `to_medoids` is (K, n)."""
    k, n = to_medoids.shape
    labels = to_medoids.argmin(axis=0)
    nearest, second = np.partition(np.vstack([to_medoids, np.full(n, np.inf)]), 1, axis=0)[:2]
    members = (labels == np.arange(k)[:, None]) * pool.weights
    costs = []
    for band in _bands(pool):
        # A row pays min(candidate, its medoid); if its medoid is the one that goes, min(candidate, the next one).
        staying = np.minimum(band, nearest)
        extra = np.minimum(band, second)
        extra -= staying
        costs.append(accumulate(extra, members) + accumulate(staying, pool.weights[None]))
    return np.concatenate(costs)


class MedoidsFit(NamedTuple):
    objective: float
    weights: Array
    means: Array
    medoids: tuple[int, ...]
    """Columns of `Dataset.x`, as is `swap`."""
    swap: tuple[int, int] | None = None
    """The medoid that went in the last step, and the row that took its place."""

    def describe(self, data: Dataset) -> dict[str, Any]:
        rows = data.row_numbers(np.array(self.medoids))
        swap = self.swap and data.row_numbers(np.array(self.swap)).tolist()
        return {"means": data.points[rows].tolist(), "medoids": rows.tolist(), "swap": swap}


class KMedoids(Clustering[MedoidsFit]):
    rises = False

    def start(self, parameters: tuple[int, ...]) -> Step[MedoidsFit]:
        data = self.data
        space = space_for(self.data, self.settings)
        chosen = np.array(parameters, dtype=np.intp)
        counts = np.zeros(len(chosen))
        cost = 0.0
        for rows in chunks(data.n, 2 * len(chosen)):
            block = space.between(chosen, rows)
            cost += float(block.min(axis=0) @ data.row_weights[rows])
            counts += np.bincount(block.argmin(axis=0), data.row_weights[rows], len(chosen))
        means = np.ascontiguousarray(data.x[:, chosen].T)
        return Step(MedoidsFit(cost, counts / data.total, means, parameters), empty(counts == 0))

    def step(self, state: State[MedoidsFit]) -> Step[MedoidsFit]:
        """Make the swap that lowers the cost most, if any does."""
        data = self.data
        medoids = state.fit.medoids
        pool = pool_of(self.data, self.settings)
        costs = swap_costs(pool, space_for(data, self.settings).between(np.array(medoids, dtype=np.intp), pool.rows))
        costs[(pool.rows[:, None] == np.array(medoids)).any(axis=1)] = np.inf
        for _ in range(SHORTLIST if data.n > EXACT_ROWS else 1):
            if not np.isfinite(costs.min()):
                break
            candidate, cluster = divmod(int((costs <= costs.min() * (1 + TIE)).argmax()), len(medoids))
            costs[candidate, cluster] = np.inf
            row = int(pool.rows[candidate])
            fit, degenerate, *_ = self.start((*medoids[:cluster], row, *medoids[cluster + 1 :]))
            if fit and fit.objective < state.objective * (1 - TIE):
                return Step(fit._replace(swap=(medoids[cluster], row)), degenerate)
        return Step(state.fit._replace(swap=None), state.degenerate)

    def has_settled(self, before: State[MedoidsFit], after: State[MedoidsFit]) -> bool:
        return after.fit.swap is None

    def scores(self, fit: MedoidsFit, points: "Array | None" = None) -> Blocks:
        """Minus the distances from the medoids."""
        data = self.data
        space = space_for(self.data, self.settings)
        medoids = np.array(fit.medoids, dtype=np.intp)
        table = data.points if points is None else points
        for rows in chunks(len(table), 2 * len(medoids)):
            if points is None and isinstance(space.metric, np.ndarray):
                yield rows, -space.metric[data.row_numbers(medoids), rows]
            elif points is None and data.kept is None:
                yield rows, -space.between(medoids, rows)
            else:
                yield rows, -space.measure(space.x[:, medoids], space.embed(table[rows]))

    def restore(self, entry: Mapping[str, Any]) -> MedoidsFit:
        def columns(rows: list[int] | None) -> Any:
            return rows and tuple(rows if self.data.kept is None else self.data.kept.searchsorted(rows).tolist())

        weights, means = (np.array(entry[name], dtype=np.float64) for name in ("weights", "means"))
        medoids = columns(entry["medoids"])
        swap = columns(entry.get("swap"))
        return MedoidsFit(entry["objective"], weights, self.data.inward(means), medoids, swap)

    def notes(self, state: State[MedoidsFit]) -> Iterator[Message]:
        if self.data.n > EXACT_ROWS:
            yield Message(SAMPLED_MEDOIDS, most=EXACT_ROWS, sample=SAMPLE_ROWS)
