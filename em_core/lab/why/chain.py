"""The surface of Baum-Welch. What is hidden is the whole path, so the bound has terms for its beginning and moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch
from em_core.data.arrays import Array
from em_core.data.scores import keep_to_known
from em_core.data.work import Work
from em_core.kernels.chain.forward_backward import smooth
from em_core.kernels.chain.viterbi import likeliest_path
from em_core.lab.why.axes import Axis
from em_core.lab.why.surface import SLICE_COST, Heights, MixtureSurface
from em_core.models.chain import Chain, as_probabilities, logarithm
from em_core.models.mixture import Mixture

CHANCES = 0.002, 0.998


class Paths(NamedTuple):
    """What the E-steps of B chains expect of the hidden paths."""

    shares: Array
    """(B, K, n), times the rows' weights."""
    beginnings: Array
    moves: Array
    objectives: Array


class ChainSurface(MixtureSurface):
    """Its `scores` are log densities alone, since a chain's weights have no part in its likelihood."""

    algorithm: BaumWelch

    def measure(self, batch: Mixture, befores: Sequence[Mixture]) -> Work[tuple[Array, Array]]:
        """Do what `step.measure` does. A sequence cannot be cut into pieces, so the batch is."""
        size, count = len(batch.weights), max(1, SLICE_COST // self.cost)
        heights, bounds = np.empty(size), np.empty((len(befores), size))
        bound = self.bound(Chain.stack(befores))  # type: ignore[arg-type]
        for part in (slice(low, low + count) for low in range(0, size, count)):
            yield None
            heights[part] = self.heights(batch[part])
            copies = batch[part].map(lambda values: np.concatenate([values] * len(befores)))
            bounds[:, part] = bound(copies).reshape(len(befores), -1)
        return heights, bounds

    def e_step(self, batch: Mixture) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            paths = self._paths(batch)
            return paths.shares, paths.objectives + self.penalty(batch)

    def relinked(self, chain: Any) -> Mixture:
        """Take the M-step for the initial probabilities and the transitions alone."""
        paths = self._paths(chain[None])
        moved: Mixture = chain.but(
            initial=as_probabilities(paths.beginnings[0], chain.initial),
            transitions=as_probabilities(paths.moves[0], chain.transitions),
        )
        return moved

    def _weights(self, batch: Mixture) -> Array:
        return np.ones(batch.weights.shape)

    def _expectation(self, shares: Array, before: Mixture) -> Heights:
        of_rows, paths = super()._expectation(shares, before), self._paths(before)
        size, k = before.weights.shape

        def expected(batch: Any) -> Array:
            initial = logarithm(batch.initial).reshape(size, -1, k)
            transitions = logarithm(batch.transitions).reshape(size, -1, k, k)
            total: Array = of_rows(batch) + (paths.beginnings[:, None] * initial).sum(axis=-1)
            total += (paths.moves[:, None] * transitions).sum(axis=(-2, -1))
            return total

        return expected

    def _paths(self, batch: Any) -> Paths:
        kernel = self.algorithm.kernel
        timeline, lanes = kernel.timeline, kernel.sequences.lanes
        # A collapsed component has no density. Its height is NaN by the penalty, so any number will do here.
        scores = np.nan_to_num(self.scores(batch), posinf=0.0, neginf=-np.inf)
        scores = keep_to_known(timeline.at_steps(scores), timeline.known)
        if kernel.hard:
            paths = [
                likeliest_path(lanes, *each) for each in zip(scores, batch.initial, batch.transitions, strict=True)
            ]
            along = [kernel.along(path, scores[at], batch[at]) for at, path in enumerate(paths)]
            moves, objectives = (np.array(each) for each in zip(*along, strict=True))
            posteriors = np.eye(kernel.k)[paths].swapaxes(1, 2)
        else:
            posteriors, moves, log_predictive = smooth(lanes, scores, batch.initial, batch.transitions)
            moves, objectives = moves * timeline.heaviest, log_predictive @ timeline.weights
        beginnings = posteriors[..., timeline.starts] @ timeline.weights[timeline.starts]
        return Paths(timeline.at_rows(posteriors) * self.data.row_weights, beginnings, moves, objectives)


@dataclass(kw_only=True)
class Stay(Axis):
    """The chance of staying in a state. The ways out of it keep their proportions."""

    def read(self, batch: Any) -> Array:
        chances: Array = batch.transitions[:, self.component, self.component]
        return chances

    def _write(self, batch: Any, values: Array) -> Mixture:
        transitions = batch.transitions.copy()
        row = transitions[:, self.component]
        row[:, self.component] = 0
        row *= ((1 - values) / row.sum(axis=1))[:, None]
        row[:, self.component] = values
        moved: Mixture = batch.but(transitions=transitions)
        return moved


def stay_axes(chain: Any) -> Iterator[Axis]:
    """Make an axis for each state whose chance of staying is not held at 0 or 1."""
    for j, row in enumerate(chain.transitions):
        if row[j] and np.count_nonzero(row) > 1:
            label = f"chance of staying in {j + 1}"
            yield Stay(id=f"transitions.{j}", label=label, kind="weight", component=j, span=(0, 1), limits=CHANCES)
