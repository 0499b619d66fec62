"""The kernel of a chain. The family gives the densities and takes its own M-step, as it does in a mixture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from em_core.data.arrays import HAS_BLAS, Array, Indices, Mask, accumulate, chunks, combine
from em_core.data.scores import keep_to_known
from em_core.data.timeline import Timeline
from em_core.families.bound import BoundFamily
from em_core.families.moments import LEAST_WEIGHT, counts_of
from em_core.kernels import kernel_for
from em_core.kernels.base import MOST_CANCELLATION, Blocks, Expectation, Kernel, in_two_ways
from em_core.kernels.chain.forward_backward import Messages, Smoothed, messages, smooth, smooth_cells
from em_core.kernels.chain.lanes import Lanes
from em_core.kernels.chain.linear import linear_form
from em_core.kernels.chain.scratch import Scratch
from em_core.kernels.chain.viterbi import likeliest_path
from em_core.kernels.features import features
from em_core.models.chain import LOG_ZERO, Chain, logarithm

CALLS_COST = 50_000
"""What the sweeps cost however few the rows. A batch shares it."""


@dataclass(eq=False)
class ChainExpectation(Expectation):
    beginnings: Any = None
    """(K,): how many sequences are expected to begin in each state."""
    moves: Any = None
    """(K, K): how many moves are expected from the row's state to the column's."""


class Sequences:
    """What any chain says of the rows `x` (d, N), which lie along a timeline. All answers are for its T steps."""

    def __init__(self, family: BoundFamily[Any], x: Array, timeline: Timeline, lanes: Lanes) -> None:
        self.family = family
        self.x = x
        self.timeline = timeline
        self.lanes = lanes

    def log_density(self, chain: Chain) -> Array:
        """Score each step under each state, as (K, T). A step with no observation favours none, unless it is known."""
        k = len(chain.initial)
        scores = np.empty((k, self.x.shape[1]))
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            for rows in chunks(scores.shape[1], 2 * len(self.x)):
                scores[:, rows] = self.family.log_density(self.x[:, rows], chain.components)
        return keep_to_known(self.timeline.at_steps(scores), self.timeline.known)

    def smooth(self, chain: Chain) -> Smoothed:
        """Run forward-backward. The answer is that for a batch of one."""
        return smooth(self.lanes, self.log_density(chain)[None], chain.initial[None], chain.transitions[None])

    def path(self, chain: Chain) -> Indices:
        return likeliest_path(self.lanes, self.log_density(chain), chain.initial, chain.transitions)

    def messages(self, chain: Chain) -> Messages:
        return messages(self.lanes, self.log_density(chain), chain.initial, chain.transitions)

    def scores(self, chain: Chain) -> Array:
        """Give ln(posterior x density given the earlier steps), which `normalize` takes apart again."""
        found = self.smooth(chain)
        scores: Array = np.log(np.maximum(found.posteriors[0], LEAST_WEIGHT))
        scores += np.where(found.log_predictive[0] > LOG_ZERO / 1e10, found.log_predictive[0], 0.0)
        return scores

    def memberships(self, chain: Chain, hard: bool) -> Array:
        """Give the posteriors (K, T) or, if `hard`, ones along the Viterbi path."""
        return _one_hot(self.path(chain), len(chain.initial)) if hard else self.smooth(chain).posteriors[0]


class ChainKernel(Kernel):
    """`log_joint` knows nothing of the order: it scores any point as the mixture of the states would."""

    def __init__(self, family: BoundFamily[Any], k: int, hard: bool) -> None:
        super().__init__(family, hard)
        assert self.data.timeline is not None
        self.timeline = self.data.timeline
        self.k = k
        self.scratch = Scratch()
        self.form = None if hard else linear_form(family, len(self.timeline))

    @cached_property
    def sequences(self) -> Sequences:
        """The data set's own."""
        lanes = self.data.remember(("lanes", self.k), lambda: Lanes(self.timeline, self.k))
        return Sequences(self.family, self.data.observed, self.timeline, lanes)

    def expect_exactly(self, mixture: Any) -> Expectation:
        return self._expectations([mixture])[0]

    def expect(self, mixture: Any) -> Expectation:
        return self._by_features(mixture, MOST_CANCELLATION) or self.expect_exactly(mixture)

    def expect_many(self, batch: Any, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        def exactly(chains: Any) -> Expectation:
            return Expectation.stack(self._expectations([chains[index] for index in range(len(chains.weights))]))

        if self.form is None:
            return exactly(batch)
        suits = self.form.suits(batch, most_cancellation)
        return in_two_ways(batch, suits, lambda it: self._by_features(it, most_cancellation) or exactly(it), exactly)

    def lost_digits(self, expectation: Expectation, components: Any, most: float = MOST_CANCELLATION) -> Mask:
        if self.form is None:
            return super().lost_digits(expectation, components, most)
        return self.form.lost_digits(expectation, components, most)

    def own_scores(self, mixture: Any) -> Blocks:
        yield slice(0, self.data.n), self.timeline.at_rows(self.sequences.scores(mixture))

    def responsibilities(self, mixture: Any) -> Blocks:
        yield slice(0, self.data.n), self.timeline.at_rows(self.sequences.memberships(mixture, self.hard))

    def cost(self, k: int) -> float:
        return self.form.cost(k) + self._sweeps_cost(k) if self.form else self.exact_cost(k) - CALLS_COST

    def exact_cost(self, k: int) -> float:
        of_family = kernel_for(self.family, k, self.hard).exact_cost(k)
        return of_family + (self._sweeps_cost(k) + CALLS_COST) * (3 if self.hard else 1)

    def _sweeps_cost(self, k: int) -> float:
        return 3_000 + len(self.timeline) * k * (1.5 + k / 10)

    def _by_features(self, chain: Chain, most: float) -> Expectation | None:
        """Take the pass for one chain or a batch, if the family has a linear form and that keeps its digits."""
        form = self.form
        if form is None or not form.suits(chain, most).all():
            return None
        k = self.k
        lanes = self.sequences.lanes
        key = ("features in lanes", k, form.products, self.family.declared.name)
        table = self.data.remember(
            key, lambda: lanes.laid_out(self.timeline.at_steps(features(form.table.x, form.products)))
        )
        terms = form.terms(chain).reshape(-1, k, len(table))

        def score(chains: slice) -> Array:
            flat = terms[chains].reshape(-1, len(table))
            if HAS_BLAS:
                scores = np.matmul(flat, table, out=self.scratch.empty("scores", len(flat), table.shape[1]))
            else:
                scores = combine(flat, table)
            return keep_to_known(scores.reshape(-1, k, table.shape[1]), lanes.known)

        posteriors, moves, log_predictive = smooth_cells(
            lanes, score, chain.initial.reshape(-1, k), chain.transitions.reshape(-1, k, k), self.scratch
        )
        if lanes.least_weight < 1:
            posteriors *= lanes.weights
        shape = chain.initial.shape
        heaviest = self.timeline.heaviest
        sums = heaviest * accumulate(posteriors.reshape(-1, table.shape[1]), table).reshape(*shape, -1)
        if (refitted := form.refitted(sums, chain.components, most)) is None:
            return None
        beginnings = heaviest * (posteriors[..., lanes.firsts] @ np.sign(lanes.weights[lanes.firsts])).reshape(shape)
        totals = np.maximum(heaviest * (log_predictive @ lanes.weights) + form.base, LOG_ZERO).reshape(shape[:-1])
        exact = np.zeros(shape[:-1], dtype=bool)
        return ChainExpectation(*refitted, totals, totals, exact, beginnings, heaviest * moves.reshape(*shape, k))

    def _expectations(self, chains: list[Chain]) -> list[Expectation]:
        timeline = self.timeline
        lanes = self.sequences.lanes
        scores = [self.sequences.log_density(chain) for chain in chains]
        initial = np.array([chain.initial for chain in chains])
        transitions = np.array([chain.transitions for chain in chains])
        found = smooth(lanes, scores[0][None] if len(scores) == 1 else np.array(scores), initial, transitions)
        log_likelihoods = np.maximum(found.log_predictive @ timeline.weights, LOG_ZERO)
        expectations: list[Expectation] = []
        for chain, log_density, posteriors, moves, log_likelihood in zip(
            chains, scores, found.posteriors, found.moves * timeline.heaviest, log_likelihoods, strict=True
        ):
            objective = log_likelihood
            if self.hard:
                path = likeliest_path(lanes, log_density, chain.initial, chain.transitions)
                posteriors = _one_hot(path, self.k)
                moves, objective = self.along(path, log_density, chain)
            beginnings = posteriors[:, timeline.starts] @ timeline.weights[timeline.starts]
            shares = timeline.at_rows(posteriors)
            if self.data.weights is not None:
                shares *= self.data.weights
            components = self.family.maximize(shares, chain.components)
            scored = (float(log_likelihood), float(objective))
            expectations.append(ChainExpectation(counts_of(shares), components, *scored, True, beginnings, moves))
        return expectations

    def along(self, path: Indices, log_density: Array, chain: Chain) -> tuple[Array, float]:
        """Count the moves of a path, and find the log-likelihood of the rows together with it."""
        timeline = self.timeline
        k = self.k
        counted = (timeline.weights * ~timeline.firsts)[1:]
        moves = np.bincount(path[:-1] * k + path[1:], counted, k * k).reshape(k, k).astype(np.float64)
        terms = np.maximum(log_density[path, np.arange(len(path))], LOG_ZERO)
        terms[timeline.starts] += logarithm(chain.initial)[path[timeline.starts]]
        return moves, max(float(terms @ timeline.weights + (moves * logarithm(chain.transitions)).sum()), LOG_ZERO)


def _one_hot(path: Indices, k: int) -> Array:
    return np.asarray(path == np.arange(k)[:, None], dtype=np.float64)
