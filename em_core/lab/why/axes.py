"""The single parameters that a slice or a map can run along. Their values are in the user's units."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from em_core.data.arrays import Array
from em_core.models.mixture import Mixture

Kind = Literal["place", "along", "width", "weight", "shape"]


@dataclass(kw_only=True)
class Axis:
    id: str
    label: str
    kind: Kind
    component: int
    span: tuple[float, float]
    """The range that is worth showing."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    held_by: str | None = None
    """The setting that keeps the M-step from changing it."""
    column: int = -1
    is_on_rows: bool = False
    """Whether its values are values of the `column`, so that the rows can be drawn along it."""

    def read(self, batch: Mixture) -> Array:
        raise NotImplementedError

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        raise NotImplementedError

    def move(self, batch: Mixture, values: Array) -> Mixture:
        """The batch with these values of the parameter."""
        return self._write(batch, np.clip(values, *self.limits))

    def clashes(self, other: "Axis") -> bool:
        """Whether to move one is to move the other."""
        kinds = {self.kind, other.kind}
        same = self.component == other.component
        return self.id == other.id or kinds == {"weight"} or (same and kinds == {"place", "along"})

    def span_with(self, *mixtures: Mixture) -> tuple[float, float]:
        """The span, widened to hold these mixtures unless they are far outside it."""
        (low, high), values = self.span, self.read(Mixture.stack(mixtures))
        size = high - low
        low = max(min(low, values.min() - size / 25), low - size, self.limits[0])
        return float(low), float(min(max(high, values.max() + size / 25), high + size, self.limits[1]))


def _changed(batch: Mixture, **fields: Array) -> Mixture:
    return batch.but(components=batch.components.but(**fields))


@dataclass(kw_only=True)
class Entry(Axis):
    """One number of the field `name`. In the user's units it is `origin + scale * entry`."""

    name: str
    index: tuple[int, ...]
    origin: float = 0.0
    scale: float = 1.0

    def read(self, batch: Mixture) -> Array:
        values: Array = getattr(batch.components, self.name)[:, self.component, *self.index]
        return self.origin + self.scale * values

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        entries = getattr(batch.components, self.name).copy()
        entries[:, self.component, *self.index] = (values - self.origin) / self.scale
        return _changed(batch, **{self.name: entries})


@dataclass(kw_only=True)
class LogEntry(Entry):
    """The logarithm of one number of the field `name`."""

    def read(self, batch: Mixture) -> Array:
        return np.log(np.maximum(super().read(batch), 1e-300))

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        return super()._write(batch, np.exp(values))


@dataclass(kw_only=True)
class Level(Entry):
    """The probability of one level. The column's other `levels` keep their proportions."""

    levels: slice

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        entries = getattr(batch.components, self.name).copy()
        own = entries[:, self.component]
        own[:, self.levels] = np.maximum(own[:, self.levels], 1e-300)
        own[:, *self.index] = 0
        own[:, self.levels] *= ((1 - values) / own[:, self.levels].sum(axis=1))[:, None]
        own[:, *self.index] = values
        return _changed(batch, **{self.name: entries})

    def clashes(self, other: Axis) -> bool:
        same_column = (self.component, self.column) == (other.component, other.column)
        return super().clashes(other) or (same_column and isinstance(other, Level))


@dataclass(kw_only=True)
class InPart(Axis):
    """An axis of one part, where the columns have several families. `field` names that part of the components."""

    field: str
    own: Axis

    def read(self, batch: Mixture) -> Array:
        return self.own.read(self._part(batch))

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        return _changed(batch, **{self.field: self.own.move(self._part(batch), values).components})

    def clashes(self, other: Axis) -> bool:
        return isinstance(other, InPart) and other.field == self.field and self.own.clashes(other.own)

    def _part(self, batch: Mixture) -> Mixture:
        return Mixture(batch.weights, getattr(batch.components, self.field))


@dataclass(kw_only=True)
class Along(Axis):
    """A component's place on the line through two places: 0 at `origin`, and 1 at `origin + direction`."""

    origin: dict[str, Array]
    direction: dict[str, Array]

    def read(self, batch: Mixture) -> Array:
        offsets = {name: getattr(batch.components, name)[:, self.component] - it for name, it in self.origin.items()}
        length = sum(way @ way for way in self.direction.values())
        return np.sum([offsets[name] @ way for name, way in self.direction.items()], axis=0) / length  # type: ignore[no-any-return]

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        steps, fields = (values - self.read(batch))[:, None], dict[str, Array]()
        for name, way in self.direction.items():
            fields[name] = getattr(batch.components, name).copy()
            fields[name][:, self.component] = self._shifted(fields[name][:, self.component], steps * way)
        return _changed(batch, **fields)

    def _shifted(self, places: Array, shifts: Array) -> Array:
        return places + shifts


@dataclass(kw_only=True)
class LogAlong(Along):
    """The same among the logarithms of places that must stay positive."""

    def read(self, batch: Mixture) -> Array:
        return super().read(_changed(batch, **{it: np.log(getattr(batch.components, it)) for it in self.origin}))

    def _shifted(self, places: Array, shifts: Array) -> Array:
        moved: Array = places * np.exp(shifts)
        return moved


@dataclass(kw_only=True)
class LogVariance(Axis):
    """It stretches the `columns` of the `components`, and keeps their correlations."""

    components: slice
    columns: slice
    origin: float

    def read(self, batch: Mixture) -> Array:
        first = self.columns.start or 0
        variances: Array = batch.components.covariances.variances[:, self.component, first]
        return np.log(np.maximum(variances, 1e-300)) + self.origin

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        factors = np.ones(batch.components.means.shape)
        factors[:, self.components, self.columns] = np.exp((values - self.read(batch)) / 2)[:, None, None]
        return _changed(batch, covariances=batch.components.covariances.scaled(factors))


@dataclass(kw_only=True)
class LogVolume(LogVariance):
    """The mean of the log-variances along a component's own axes. To move it keeps every shape and orientation."""

    def read(self, batch: Mixture) -> Array:
        own = batch.components.covariances[:, self.component]
        volumes: Array = own.log_determinants / own.values.shape[-1] + self.origin
        return volumes


@dataclass(kw_only=True)
class Weight(Axis):
    """The other weights, and any noise, keep their proportions."""

    noise: bool

    def read(self, batch: Mixture) -> Array:
        return batch.weights[:, self.component]

    def _write(self, batch: Mixture, values: Array) -> Mixture:
        others = np.delete(batch.weights, self.component, axis=1).sum(axis=1) + self.noise * batch.noise_weight
        weights = batch.weights / np.maximum(others, 1e-300)[:, None] * (1 - values)[:, None]
        weights[:, self.component] = values
        return Mixture(weights, batch.components)
