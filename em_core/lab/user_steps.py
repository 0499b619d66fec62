"""The library's view of a run that the user's code takes. That code is in another worker, so its results are sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from em_core.algorithms.em import EM, MixtureFit
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.kernels.base import Blocks, Bytes, as_bytes
from em_core.messages import Template
from em_core.settings.checked import Settings

STEPS_BY_USER = Template("These steps were taken by your code, not by the library.")


@dataclass(eq=False, kw_only=True)
class ReportedFit(MixtureFit):
    responsibilities: Array
    """(K, N), as the user's E-step gave them."""


class ReportedEM(EM):
    """Labels, summaries and exports all ask for `responsibilities`, so all of them follow the user's E-step."""

    def __init__(self, data: Dataset, settings: Settings, by_iteration: Mapping[int, Array]) -> None:
        super().__init__(data, settings)
        self._by_iteration = by_iteration

    def restore(self, entry: Mapping[str, Any]) -> ReportedFit:
        return ReportedFit(**vars(super().restore(entry)), responsibilities=self._by_iteration[entry["iteration"]])

    def responsibilities(self, fit: MixtureFit, points: "Array | None" = None) -> Blocks:
        assert isinstance(fit, ReportedFit) and points is None, "Only the figure's own rows were reported."
        yield slice(None), fit.responsibilities

    def responsibility_bytes(self, fit: MixtureFit) -> Bytes:
        return as_bytes(self.responsibilities(fit), self.settings.k, len(self.data.points))


def reported_for(data: Dataset, settings: Settings, by_iteration: Mapping[int, Array]) -> ReportedEM:
    if not settings.is_chain:
        return ReportedEM(data, settings, by_iteration)
    from em_core.lab.kit.reported_chain import ReportedChain

    return ReportedChain(data, settings, by_iteration)
