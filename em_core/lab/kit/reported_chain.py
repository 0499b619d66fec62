"""The library's view of a chain whose steps the user's code takes."""

from typing import Any

from em_core.algorithms.baum_welch import BaumWelch, ChainFit
from em_core.data.dataset import Dataset
from em_core.lab.user_steps import ReportedEM, ReportedFit


class ReportedChainFit(ReportedFit):
    def describe(self, data: Dataset) -> dict[str, Any]:
        return ChainFit(self.family, self.mixture, self.objective, self.log_likelihood).describe(data)  # type: ignore[arg-type]


class ReportedChain(ReportedEM, BaumWelch):
    """The posteriors are the user's. The Viterbi path is the library's, for the user's parameters."""

    def restore(self, entry: Any) -> ReportedFit:
        return ReportedChainFit(**vars(super().restore(entry)))
