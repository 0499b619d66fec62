"""EM for a hidden Markov model: Baum-Welch or, if it is hard, Viterbi training.

It is EM with another E-step, and with an M-step for the chain beside that of the family.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.dataset import Dataset
from em_core.families.degeneracy import STARVED
from em_core.families.moments import LEAST_WEIGHT
from em_core.kernels.base import Blocks, Bytes, Expectation, as_bytes
from em_core.kernels.chain.kernel import ChainKernel
from em_core.messages import Message, Template
from em_core.models.chain import LOG_ZERO, Chain, as_probabilities, expected_stays, logarithm, stationary
from em_core.models.mixture import Mixture
from em_core.settings.explicit_start import Start

FIRST_STAY = 0.5
"""At a start that was drawn, the chance that a state stays without drawing the next one."""
OPENNESS = 0.02
"""The part of each row of transitions that is spread over all the states, so that a search can try any move."""

NEVER_LEFT = Template(
    "State {state:component} is never left: a sequence that reaches it stays there. That suits a lasting change, or "
    "sequences of different kinds. It says nothing of how long such a state lasts."
)
NO_MOVES = Template(
    "Every sequence has only one row, so nothing shows the transitions. Check `sequences`, or fit a mixture."
)
NO_PATH = Template(
    "No path of states can give these rows: the probabilities that are held at 0 rule them all out. "
    "Check those against the `known` states, and the start against the data."
)


@dataclass(eq=False)
class ChainFit(MixtureFit):
    mixture: Chain

    def describe(self, data: Dataset) -> dict[str, Any]:
        chain = self.mixture
        return super().describe(data) | {"initial": chain.initial.tolist(), "transitions": chain.transitions.tolist()}


class BaumWelch(EM):
    kernel: ChainKernel
    fit_class = ChainFit

    def make_kernel(self) -> ChainKernel:
        return ChainKernel(self.family, self.settings.k, hard=not self.settings.traits.soft)

    def m_step(self, expectation: Any, previous: Any) -> Chain:
        mixture = super().m_step(expectation, previous)
        initial = as_probabilities(expectation.beginnings, previous.initial)
        transitions = as_probabilities(expectation.moves, previous.transitions)
        return Chain(mixture.weights, mixture.components, initial, transitions)

    def from_start(self, mixture: Mixture) -> Chain:
        """Link the components as the start says. A mixture that is given becomes the chain with its likelihood."""
        start = self.settings.start
        if not isinstance(start, Start):
            return with_stays(mixture, FIRST_STAY)
        chain = with_stays(mixture, 0.0)
        return chain.but(**start.chain)

    def from_sharing(self, mixture: Mixture, shares: "Array | None" = None) -> Chain:
        """Link the components as they follow each other in `shares` (K, N), or else as they were, but more openly."""
        k = len(mixture.weights)
        if shares is not None:
            timeline = self.kernel.timeline
            each = timeline.at_steps(shares / np.maximum(shares.sum(axis=0), LEAST_WEIGHT))
            moves = (each[:, :-1] * (timeline.weights * ~timeline.firsts)[1:]) @ each[:, 1:].T
            transitions = as_probabilities(moves, np.full((k, k), 1 / k))
        else:
            transitions = (mixture if isinstance(mixture, Chain) else with_stays(mixture, FIRST_STAY)).transitions
        return Chain(
            mixture.weights, mixture.components, np.full(k, 1 / k), (1 - OPENNESS) * transitions + OPENNESS / k
        )

    def reseeded(self, mixture: Any, lost: Mask, iteration: int) -> Chain:
        """Open the moves into and out of the lost states too, but for those that are held at 0."""
        found = super().reseeded(mixture, lost, iteration)
        share = 1 / len(lost)
        initial = as_probabilities((mixture.initial + share * lost) * (mixture.initial > 0), mixture.initial)
        opened = np.where(lost[:, None], share, mixture.transitions + share * lost) * (mixture.transitions > 0)
        return Chain(found.weights, found.components, initial, as_probabilities(opened, mixture.transitions))

    def n_parameters(self, fit: Any) -> int:
        return self.family.n_parameters(self.settings.k) + int(fit.mixture.n_free)

    def unidentified(self) -> None:
        """The order can tell states apart where single rows cannot, so the family's rule for mixtures does not hold."""

    def model_figures(self, fit: Any) -> dict[str, Any]:
        chain: Chain = fit.mixture
        stays = expected_stays(chain.transitions)
        return {
            "model": self.settings.model,
            "initial": chain.initial.tolist(),
            "transitions": chain.transitions.tolist(),
            "stationary": stationary(chain.initial, chain.transitions).tolist(),
            "expected_stays": [stay if np.isfinite(stay) else None for stay in stays.tolist()],
        }

    def notes(self, state: State[Any]) -> Iterator[Message]:
        if state.fit.log_likelihood <= LOG_ZERO / 1e5:
            yield Message(NO_PATH)
        elif self.kernel.timeline.firsts.all():
            yield Message(NO_MOVES)
        elif state.status in ("converged", "max_iter") and state.iteration:
            yield from (Message(NEVER_LEFT, state=it) for it in self._never_left(state))

    def scores(self, fit: Any, points: "Array | None" = None) -> Blocks:
        """Other `points` have no order, and are scored as the mixture of the states would score them."""
        if points is not None:
            return super().scores(fit, points)
        return self._whole(self.kernel.sequences.scores(fit.mixture))

    def responsibilities(self, fit: Any, points: "Array | None" = None) -> Blocks:
        if points is not None:
            return super().responsibilities(fit, points)
        return self._whole(self.kernel.sequences.memberships(fit.mixture, self.kernel.hard))

    def responsibility_bytes(self, fit: Any) -> Bytes:
        return as_bytes(self.responsibilities(fit), self.settings.k, len(self.kernel.timeline))

    def labels(self, fit: Any, points: "Array | None" = None) -> Indices:
        """Give the Viterbi path. A row that was not observed has a state too."""
        return self.kernel.sequences.path(fit.mixture) if points is None else super().labels(fit, points)

    def own_bound(self, before: Any, at: Any) -> float:
        """Add to the log-likelihood of `before` what its paths gain, on average, under the parameters `at`."""
        sequences = self.kernel.sequences
        timeline = self.kernel.timeline
        posteriors, moves, log_predictive = (it[0] for it in sequences.smooth(before))
        new, old = (np.maximum(sequences.log_density(it), LOG_ZERO) for it in (at, before))
        gains = new - old
        gains[:, timeline.starts] += (logarithm(at.initial) - logarithm(before.initial))[:, None]
        of_moves = timeline.heaviest * (moves * (logarithm(at.transitions) - logarithm(before.transitions))).sum()
        return float((log_predictive + (posteriors * gains).sum(axis=0)) @ timeline.weights + of_moves)

    def joint_labels(self, fit: Any) -> tuple[Indices, float]:
        path = self.labels(fit)
        with_path = self.kernel.along(path, self.kernel.sequences.log_density(fit.mixture), fit.mixture)[1]
        return path, min(with_path - fit.log_likelihood, 0.0)

    def mixture_of(self, parameters: Mapping[str, Any]) -> Chain:
        mixture = super().mixture_of(parameters)
        initial, transitions = (np.array(parameters[name], dtype=np.float64) for name in ("initial", "transitions"))
        return Chain(mixture.weights, mixture.components, initial, transitions)

    def pack(self, fit: Any) -> Any:
        return fit.mixture.initial, fit.mixture.transitions, *super().pack(fit)

    def unpack(self, packed: Any) -> ChainFit:
        initial, transitions, *rest = packed
        fit = super().unpack(rest)
        chain = Chain(fit.weights, fit.mixture.components, initial, transitions)
        return ChainFit(self.family, chain, fit.objective, fit.log_likelihood)

    def make_fit(self, mixture: Mixture, objective: float, log_likelihood: float, found: Expectation) -> MixtureFit:
        """Give the chain the weights that its own E-step has found."""
        weights = np.maximum(found.counts / self.data.total, LEAST_WEIGHT)
        return super().make_fit(mixture.but(weights=weights), objective, log_likelihood, found)

    def _whole(self, values: Array) -> Blocks:
        yield slice(0, values.shape[1]), values

    def _never_left(self, state: State[Any]) -> list[int]:
        """Find the states that are visited, could be left, and are not."""
        transitions = state.fit.mixture.transitions
        ways_out = transitions * (1 - np.eye(len(transitions)))
        expectation: Any = self._expectation(state.fit)
        departures = (expectation.moves * (ways_out > 0)).sum(axis=1)
        stuck = ways_out.any(axis=1) & (departures < STARVED * self.data.one_row) & ~self._starved(state.fit)
        return [int(it) for it in np.flatnonzero(stuck)]


def with_stays(mixture: Mixture, stay: float) -> Chain:
    """Make the chain that keeps its state with the chance `stay`, and otherwise draws one as the mixture does."""
    weights = mixture.weights
    return Chain(weights, mixture.components, weights, stay * np.eye(len(weights)) + (1 - stay) * weights)
