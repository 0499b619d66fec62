"""A run of a chain whose E-step and transitions are the user's. The library refits the states to their posteriors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch, ChainFit
from em_core.algorithms.em import EM
from em_core.algorithms.loop import State, Step
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families.moments import LEAST_WEIGHT, counts_of
from em_core.kernels.chain.kernel import ChainExpectation
from em_core.lab.code.chain_program import ChainProgram, as_density
from em_core.lab.code.driving import FALL, REMARK_ON_FALL
from em_core.lab.code.validation import SLACK
from em_core.messages import Message, Template
from em_core.models.chain import Chain
from em_core.models.mixture import Mixture
from em_core.settings.checked import Settings

POSTERIORS_NOT_ONE = Template("e_step returned posteriors that add up to {total:.7g} at step {step}, not to 1.")


@dataclass(eq=False, kw_only=True)
class UserChainFit(ChainFit):
    resp: Array
    """(T, K), from the user's E-step."""


class UserChain(BaumWelch):
    """The log-likelihood is the library's, so a wrong E-step cannot hide. `remarks` are as in `UserEM`."""

    def __init__(self, program: ChainProgram, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings)
        self.program, self.remarks = program, dict[str, Message]()

    def first_parameters(self, start: Mapping[str, Any] | None) -> Chain:
        """Read a whole start. The library draws those of a chain, so there is always one."""
        assert start
        return self.mixture_of(start)

    def e_step(self, mixture: Any) -> UserChainFit:
        timeline = self.kernel.timeline
        density = as_density(self.kernel.sequences.log_density(mixture))
        each = [
            self.program.smooth(sequence, mixture.initial, mixture.transitions)
            for sequence in np.split(density, timeline.starts[1:])
        ]
        resp = np.vstack([posteriors for posteriors, _ in each])
        totals = resp.sum(axis=1)
        for step in np.flatnonzero(np.abs(totals - 1) > SLACK)[:1].tolist():
            self.remarks.setdefault("shares", Message(POSTERIORS_NOT_ONE, total=totals[step], step=step + 1))
        weights = timeline.weights[timeline.starts]
        shares = timeline.at_rows(resp.T) * self.data.row_weights
        log_likelihood = float(self.kernel.sequences.smooth(mixture).log_predictive[0] @ timeline.weights)
        expectation = ChainExpectation(
            counts_of(shares),
            self.family.maximize(shares, mixture.components),
            log_likelihood,
            log_likelihood,
            beginnings=weights @ resp[timeline.starts],
            moves=np.tensordot(weights, np.array([moves for _, moves in each]), 1),
        )
        shown = np.maximum(expectation.counts / expectation.counts.sum(), LEAST_WEIGHT)
        chain = mixture.but(weights=shown)
        return UserChainFit(self.family, chain, log_likelihood, log_likelihood, expectation, resp=resp)

    def m_step(self, expectation: Any, previous: Any) -> Chain:
        mixture: Mixture = EM.m_step(self, expectation, previous)
        return Chain(
            mixture.weights, mixture.components, *self.program.links(expectation.beginnings, expectation.moves)
        )

    def restore(self, entry: Mapping[str, Any]) -> UserChainFit:
        return self.e_step(self.mixture_of(entry))

    def step(self, state: State[Any]) -> Step[Any]:
        step = super().step(state)
        if step.fit and (gain := step.fit.objective - state.objective) < -FALL * self.data.n:
            self.remarks.setdefault("fall", Message(REMARK_ON_FALL, loss=-gain, iteration=state.iteration + 1))
        return step
