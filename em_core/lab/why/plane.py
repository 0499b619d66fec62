"""A plane through the parameters, and EM that is confined to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.loop import Algorithm, State, Step, begin
from em_core.data.arrays import Array
from em_core.families import bind
from em_core.lab.why.axes import Axis
from em_core.lab.why.surface import SLICE_COST, MixtureSurface, Surface, repeated
from em_core.models.mixture import Mixture

ROUNDS = 12
FRACTIONS = np.array([0, 1, 0.4, 0.1, 0.01])
"""The parts of a Newton step that are tried."""
VANISHED = 12.0
"""A log-variance that is this far below the map has collapsed."""


@dataclass
class Plane:
    """All parameters but `x` and `y` are those of `anchor`. `box` has the range of each."""

    surface: Surface
    anchor: Mixture
    x: Axis
    y: Axis
    box: tuple[tuple[float, float], tuple[float, float]]

    def at(self, xs: Array, ys: Array) -> Mixture:
        return self.surface.legal(self.y.move(self.x.move(repeated(self.anchor[None], len(xs)), xs), ys))

    def coordinates(self, mixtures: Sequence[Mixture]) -> Array:
        """(B, 2)"""
        batch = Mixture.stack(mixtures)
        return np.stack([self.x.read(batch), self.y.read(batch)], axis=1)

    @property
    def sizes(self) -> Array:
        return np.array([high - low for low, high in self.box])

    @property
    def batch_size(self) -> int:
        return max(1, SLICE_COST // self.surface.cost)

    def is_free(self, axis: Axis) -> bool:
        return not (axis.held_by and self.surface.settings.values()[axis.held_by])

    def holding_settings(self) -> list[str] | None:
        """The settings that leave the algorithm only these two parameters to fit, if there are such."""
        surface, kinds = self.surface, {self.x.kind, self.y.kind}
        settings = surface.settings
        if not isinstance(surface, MixtureSurface):
            return [] if settings.k * surface.data.d == 2 else None
        weights = settings.k + settings.noise - 1
        if settings.traits.variational:
            return None
        places = bind(surface.data, replace(settings, fix_covariances=True))
        if kinds == {"place"} and not settings.family.made_for_table and places.n_parameters(settings.k) == 2:
            needed = {"fix_weights": weights > 0, "fix_covariances": settings.family.has_covariances}
            return [name for name, is_needed in needed.items() if is_needed]
        free = surface.algorithm.family.n_parameters(settings.k) + weights * (not settings.fix_weights)
        return [] if free == self.is_free(self.x) + self.is_free(self.y) else None


class HeldFit(NamedTuple):
    objective: float
    mixture: Mixture


class Held(Algorithm[HeldFit]):
    """EM whose M-step finds the top of the bound within a plane. It does so by Newton's method, one axis at a time."""

    def __init__(self, plane: Plane) -> None:
        super().__init__(plane.surface.data, plane.surface.settings)
        self.plane, self.surface, self.rises = plane, plane.surface, plane.surface.algorithm.rises

    def begin(self, mixture: Mixture) -> State[HeldFit]:
        return begin(self, Step(HeldFit(self.surface.sign * float(self.surface.heights(mixture[None])[0]), mixture)))

    def step(self, state: State[HeldFit]) -> Step[HeldFit]:
        return self.step_many([state])[0]  # type: ignore[return-value]

    def step_many(self, states: Sequence[State[HeldFit]]) -> list[Step[HeldFit] | None]:
        plane, batch = self.plane, self._climb(Mixture.stack([state.fit.mixture for state in states]))
        objectives = self.surface.sign * self.surface.heights(batch)
        for axis, (low, _) in zip((plane.x, plane.y), plane.box, strict=True):
            if axis.kind == "width":
                objectives[axis.read(batch) < low - VANISHED] = np.nan
        fits = map(HeldFit, objectives.tolist(), batch.unstack())
        return [Step(fit if np.isfinite(fit.objective) else None) for fit in fits]

    def _climb(self, batch: Mixture) -> Mixture:
        plane, bound, rows = self.plane, self.surface.bound(batch), np.arange(len(batch.weights))

        def tried(axis: Axis, values: Array) -> tuple[Mixture, Any]:
            moved = self.surface.legal(axis.move(repeated(batch, values.shape[1]), values.ravel()))
            return moved, np.nan_to_num(bound(moved), nan=-1e300, neginf=-1e300).reshape(values.shape)

        free = [it for it in zip((plane.x, plane.y), plane.sizes.tolist(), strict=True) if plane.is_free(it[0])]
        for _ in range(ROUNDS):
            farthest = 0.0
            for axis, size in free:
                here, h = axis.read(batch), 1e-4 * size
                centre = np.clip(here, axis.limits[0] + h, axis.limits[1] - h)
                _, heights = tried(axis, centre[:, None] + np.array([-h, 0, h]))
                rise, bend = (heights[:, 2] - heights[:, 0]) / 2, heights @ np.array([-1, 2, -1])
                step = h * rise / np.maximum(bend, np.abs(rise) * h / (size / 2) + 1e-300)
                moved, heights = tried(axis, here[:, None] + step[:, None] * FRACTIONS)
                batch = moved[rows * len(FRACTIONS) + heights.argmax(axis=1)]
                farthest = max(farthest, float(np.abs(axis.read(batch) - here).max()) / size)
            if farthest < 1e-6:
                break
        return batch
