"""The textbook's steps, for a family whose M-step beside a pinned parameter needs the rows themselves."""

from collections.abc import Mapping
from typing import Any

from em_core.data.arrays import Mask
from em_core.families.holding import HoldsParts
from em_core.families.moments import counts_of
from em_core.kernels.base import Expectation, Kernel
from em_core.models.mixture import Mixture, e_step


class HoldingKernel(Kernel):
    family: HoldsParts[Any]

    def __init__(self, plain: Kernel, held: Mapping[str, Mask]) -> None:
        super().__init__(plain.family, plain.hard)
        self.plain = plain
        self.held = held

    def expect_exactly(self, mixture: Mixture) -> Expectation:
        shares, log_likelihood, objective = e_step(self.family, mixture, hard=self.hard)
        components = self.family.maximize_given(shares, mixture.components, self.held)
        return Expectation(counts_of(shares), components, log_likelihood, objective)

    def exact_cost(self, k: int) -> float:
        return 2 * self.plain.exact_cost(k)
