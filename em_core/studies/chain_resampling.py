"""Resamples that keep the order of a chain's rows. To draw single rows would destroy what the transitions describe."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State
from em_core.data import sampling
from em_core.data.arrays import Array, Indices
from em_core.data.assignment import best_matching
from em_core.data.dataset import Dataset
from em_core.data.timeline import make_timeline
from em_core.messages import Message, Template, refusal
from em_core.models.chain import Chain, walk
from em_core.results.summary import softened

ENOUGH_SEQUENCES = 20
"""With fewer, to draw whole sequences gives too few different resamples."""

SEQUENCES_DRAWN = Template("Each resample draws whole sequences, of which there are {count:,.0f}.")
PATHS_DRAWN = Template(
    "There are too few sequences to draw whole ones. So each resample draws a path from the fitted chain, and for each "
    "step one of that state's rows. This trusts the chain, and gives no interval for the initial "
    "probabilities."
)
FEW_WEIGHTED_SEQUENCES = Template(
    "With weights, a bootstrap draws whole sequences and needs at least {least}. Leave the weights out."
)


class ChainResampling:
    def __init__(self, algorithm: Clustering[Any], state: State[Any]) -> None:
        self.algorithm = algorithm
        self.data = algorithm.data
        assert self.data.timeline is not None
        self.timeline = self.data.timeline
        self.chain: Chain = state.fit.mixture
        self.posteriors = self._posteriors(state.fit)
        self.weights = self.timeline.weights[self.timeline.starts]
        self.are_counts = not algorithm.settings.relative_weights and not (self.weights % 1).any()
        self.count = float(self.weights.sum() if self.are_counts else np.count_nonzero(self.weights))
        self.draws_sequences = self.count >= ENOUGH_SEQUENCES
        if not self.draws_sequences and self.are_counts and self.weights.max() > 1:
            raise refusal(FEW_WEIGHTED_SEQUENCES, least=ENOUGH_SEQUENCES)

    @property
    def note(self) -> Message:
        return Message(SEQUENCES_DRAWN, count=self.count) if self.draws_sequences else Message(PATHS_DRAWN)

    def parameters(self, chain: Chain, order: list[int] | None = None) -> dict[str, Array]:
        """Give those of the chain's own parameters that get an interval, with the states in this `order`."""
        chain = chain.reordered(order) if order else chain
        return {"transitions": chain.transitions, **({"initial": chain.initial} if self.draws_sequences else {})}

    def resample(self, rng: Random) -> Dataset:
        return self._of_sequences(rng) if self.draws_sequences else self._along_a_path(rng)

    def matched(self, refit: Any) -> tuple[list[int], Indices]:
        """Find the refit's state for each of the fit's, and its path through the real rows in the fit's numbering."""
        overlaps = self.posteriors @ self._posteriors(refit).T + 1e-3 * np.eye(len(self.posteriors))
        order = [state or 0 for state in best_matching(overlaps)]
        return order, np.argsort(order)[self.algorithm.labels(refit)]

    def _posteriors(self, fit: Any) -> Array:
        return np.concatenate([block for _, block in softened(self.algorithm).responsibilities(fit)], axis=1)

    def _of_sequences(self, rng: Random) -> Dataset:
        timeline = self.timeline
        chances = self.weights if self.are_counts else np.sign(self.weights)
        count = int(min(self.count, max(len(chances), 20_000)))
        draws = np.bincount(sampling.pick(rng, chances, count), minlength=len(chances)) * (self.count / count)
        # Fewer draws vary more, by the square root of the ratio.
        draws = chances + np.sqrt(count / self.count) * (draws - chances)
        of_rows = np.repeat(draws if self.are_counts else draws * self.weights, timeline.lengths)[timeline.places]
        rows = np.flatnonzero(of_rows > 0)
        sample = replace(self.data, timeline=None).take(rows, of_rows[rows])
        weights = np.zeros(len(timeline))
        weights[timeline.places[rows]] = sample.row_weights
        return replace(sample, timeline=make_timeline(timeline.firsts, weights, timeline.known))

    def _along_a_path(self, rng: Random) -> Dataset:
        """Draw rows by their posteriors, and not from the family. That needs no sampler, and keeps heavy tails."""
        data = self.data
        timeline = self.timeline
        path = walk(self.chain.initial, self.chain.transitions, timeline.firsts, rng)
        states = path[timeline.places]
        rows = np.empty(data.n, dtype=np.intp)
        for state, chances in enumerate(timeline.at_rows(self.posteriors)):
            members = states == state
            rows[members] = sampling.pick(rng, chances * data.row_weights, int(members.sum()))
        sample = replace(data, timeline=None).take(rows, data.row_weights)
        if timeline.known is None:
            return replace(sample, timeline=timeline)
        known = np.where(timeline.known >= 0, path, -1)
        return replace(sample, timeline=replace(timeline, known=known), known=known[timeline.places])
