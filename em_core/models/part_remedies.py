"""The remedy for a family of several parts. Each part gets what it would get as a family by itself."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.families.parts import PartComponents
from em_core.models.remedies import Remedy, remedy_for
from em_core.settings.checked import Settings


class PartRemedies(Remedy):
    def __init__(self, family: Any, settings: Settings) -> None:
        super().__init__(family, settings)
        self.remedies = [remedy_for(part, part.model) for part in family.parts()]
        self.keeps_empty = all(remedy.keeps_empty for remedy in self.remedies)
        self.reseeds = max(remedy.reseeds for remedy in self.remedies)
        self.adjusts = any(remedy.adjusts for remedy in self.remedies)
        for part, remedy in zip(family.layout, self.remedies, strict=True):
            self.limit[part.columns] += remedy.limit

    def adjust(self, components: PartComponents, counts: Array, previous: PartComponents) -> PartComponents:
        each = zip(self.remedies, components.parts, previous.parts, strict=True)
        return PartComponents(*(remedy.adjust(own, counts, before) for remedy, own, before in each))

    def enforce(self, components: PartComponents) -> tuple[PartComponents, Mask, Mask]:
        parts, moved, collapsed = zip(*(remedy.enforce(own) for remedy, own in self._each(components)), strict=True)
        return PartComponents(*parts), np.logical_or.reduce(moved), np.logical_or.reduce(collapsed)

    def holds(self, components: PartComponents) -> Mask:
        return np.asarray(np.any([remedy.holds(own) for remedy, own in self._each(components)], axis=0))

    def log_prior(self, components: PartComponents) -> Any:
        return sum(remedy.log_prior(own) for remedy, own in self._each(components))

    def near_limit(self, components: PartComponents) -> Any:
        near = False
        for remedy, own in self._each(components):
            near = near | remedy.near_limit(own)
        return near

    def pressure(self, components: PartComponents) -> Array:
        each = [remedy.pressure(own) for remedy, own in self._each(components) if remedy.settings.family.width_name]
        return np.asarray(np.max(each, axis=0))

    def _each(self, components: PartComponents) -> list[tuple[Remedy, Any]]:
        return list(zip(self.remedies, components.parts, strict=True))
