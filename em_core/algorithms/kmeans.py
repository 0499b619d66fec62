"""Lloyd's algorithm, and the k-means++ seeding that several starts use."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

import numpy as np

from em_core import simd
from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import Event, State, Step, iterate
from em_core.data import sampling
from em_core.data.arrays import Array, Indices
from em_core.data.dataset import Dataset
from em_core.families.degeneracy import empty
from em_core.kernels import nearest, simd_sums
from em_core.kernels.base import Blocks, Bytes
from em_core.kernels.membership import Membership
from em_core.kernels.nearest import squared_distances
from em_core.settings.checked import Settings


class KMeansFit(NamedTuple):
    objective: float
    weights: Array
    means: Array
    next_means: "Array | None" = None
    """Where the next step will put them. The pass that scored these means found it out."""
    members: Membership | None = None

    def describe(self, data: Dataset) -> dict[str, Any]:
        return {"means": data.outward(self.means).tolist()}


class KMeans(Clustering[KMeansFit]):
    rises = False

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings)
        self._unit = 1.0 if settings.standardize else float(data.scale[0]) ** 2
        """What a squared distance is multiplied by to report it. Standardised distances stay so."""

    def start(self, parameters: Array, members: Membership | None = None) -> Step[KMeansFit]:
        counts, moved, within, members = nearest.reassign(self.data, parameters, members)
        faults = () if counts.all() else empty(counts == 0)
        if faults:
            moved = self._relocate(moved, [fault.component for fault in faults])
        return Step(KMeansFit(within * self._unit, counts / self.data.total, parameters, moved, members), faults)

    def step(self, state: State[KMeansFit]) -> Step[KMeansFit]:
        """Move each centre to the mean of its rows, and one that has no rows to the row that is fitted worst."""
        fit = state.fit if state.fit.next_means is not None else self.start(state.fit.means).fit
        assert fit and fit.next_means is not None
        events = tuple(Event("empty", fault.component) for fault in state.degenerate)
        return Step(*self.start(fit.next_means, fit.members)[:2], events, len(events))

    def has_settled(self, before: State[KMeansFit], after: State[KMeansFit]) -> bool:
        small = abs(after.gain or 0.0) <= min(self.settings.tol, 1.0) * after.objective / self.data.n
        return not after.degenerate and (small or not (after.fit.means != after.fit.next_means).any())

    def scores(self, fit: KMeansFit, points: "Array | None" = None) -> Blocks:
        """Minus the squared distances."""
        for rows, block in nearest.scores(self.data.coordinates_of(points), fit.means):
            block *= self._unit
            yield rows, block

    def labels(self, fit: KMeansFit, points: "Array | None" = None) -> Indices:
        own_rows = points is None and self.data.kept is None
        return nearest.labels(self.data, fit.means) if own_rows else super().labels(fit, points)

    def responsibility_bytes(self, fit: KMeansFit) -> Bytes:
        quick = self.data.kept is None and simd.library()
        return simd_sums.nearest_bytes(self.data, fit.means) if quick else super().responsibility_bytes(fit)

    def pack(self, fit: KMeansFit) -> KMeansFit:
        return fit._replace(members=None)

    def restore(self, entry: Mapping[str, Any]) -> KMeansFit:
        means = self.data.inward(np.array(entry["means"], dtype=np.float64))
        return KMeansFit(entry["objective"], np.array(entry["weights"], dtype=np.float64), means)

    def _relocate(self, means: Array, clusters: list[int]) -> Array:
        """Put the centres of these clusters on the rows that are farthest from all the other centres."""
        x = self.data.x
        gaps = nearest.gaps_to(x, np.delete(means, clusters, axis=0))
        for cluster in clusters:
            means[cluster] = x[:, gaps.argmax()]
            gaps = np.minimum(gaps, squared_distances(means[cluster, :, None], x)[0])
        return means


def plus_plus(data: Dataset, k: int, rng: Random, trials: int = 1) -> Array:
    """k-means++: each centre is a row, drawn by its squared distance from those before; the best of `trials`."""
    chosen = [int(sampling.pick(rng, data.row_weights, 1)[0])]
    gaps = squared_distances(data.x[:, chosen], data.x)[0]
    for _ in range(k - 1):
        candidates = sampling.pick(rng, gaps * data.row_weights, trials)
        outcomes = np.minimum(gaps, squared_distances(data.x[:, candidates], data.x))
        costs = outcomes @ data.row_weights
        best = int((costs <= costs.min() * (1 + 1e-9)).argmax())
        chosen.append(int(candidates[best]))
        gaps = outcomes[best]
    return np.ascontiguousarray(data.x[:, chosen].T)


def lloyd(data: Dataset, settings: Settings, means: Array, iterations: int) -> Array:
    """The centres after so many iterations, or when no row changes its cluster any more."""
    algorithm = KMeans(data, replace(settings, max_iter=iterations - 1, tol=1e-300))
    centres = deque(iterate(algorithm, algorithm.begin(means)), maxlen=1)[0].fit.next_means
    assert centres is not None
    return centres
