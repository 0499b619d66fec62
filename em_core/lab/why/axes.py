"""The single parameters that a slice or a map can run along. Their values are in the user's units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.why.surface import MixtureSurface, Surface
from em_core.models.mixture import Mixture

PLACES = ("means", "slopes", "rates", "probabilities")
"""The fields that say where a component is."""
MOST_COLUMNS = 8
NARROWEST, WIDEST = -11.0, 1.5
"""The range of a log-variance, from that of the data."""
Kind = Literal["place", "along", "width", "weight", "tails"]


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
    return Mixture(batch.weights, batch.components.but(**fields))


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
            fields[name][:, self.component] += steps * way
        return _changed(batch, **fields)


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


def axes_of(surface: Surface, mixture: Mixture, plotted: Sequence[int]) -> dict[str, Axis]:
    """By id. Of many columns, only the `plotted` ones and the most varied have axes."""
    varied = np.argsort(-surface.data.variance.round(9), kind="stable")[:MOST_COLUMNS].tolist()
    columns = sorted({*varied, *(column for column in plotted if column < surface.data.d)})
    found = [*_along(surface, mixture)]
    for component in range(surface.settings.k):
        found += [*_places(surface, mixture, component, columns), *_others(surface, mixture, component, columns)]
    return {axis.id: axis for axis in found}


def _suffix(surface: Surface, column: int, among: int) -> str:
    names = surface.data.names
    return f", {names[column] if names else column + 1}" if among > 1 else ""


def _places(surface: Surface, mixture: Mixture, component: int, columns: list[int]) -> Iterator[Axis]:
    data, fields, number = surface.data, mixture.components.as_dict(), component + 1

    def entry(name: str, noun: str, column: int, index: int, among: int, /, **own: Any) -> Entry:
        label = f"{noun} {number}{_suffix(surface, column, among)}"
        id = f"{name}.{component}.{index}"
        return Entry(id=id, label=label, kind="place", component=component, name=name, index=(index,), **own)

    def mean(noun: str, column: int, index: int, among: int) -> Entry:
        origin, scale = float(data.origin[column]), float(data.scale[column])
        low, high = (origin + scale * float(it[column]) for it in (data.low, data.high))
        margin = (high - low) / 20 or scale
        span = low - margin, high + margin
        return entry("means", noun, column, index, among, span=span, origin=origin, scale=scale, column=column)

    if "slopes" in fields:
        yield mean("height of line", data.d - 1, 0, 1)
    for column in columns:
        if "probabilities" in fields:
            yield entry("probabilities", "probability", column, column, data.d, span=(0, 1), limits=(0.002, 0.998))
        elif "rates" in fields:
            top = 1.05 * max(float(data.high[column]), 1.0)
            yield entry("rates", "rate", column, column, data.d, span=(0, top), limits=(top / 1000, math.inf))
        elif "slopes" not in fields:
            yield mean(surface.settings.traits.centre, column, column, data.d)
        elif column < data.d - 1:
            scale = float(data.scale[-1] / data.scale[column])
            yield entry("slopes", "slope", column, column, data.d - 1, span=(-2 * scale, 2 * scale), scale=scale)


def _others(surface: Surface, mixture: Mixture, component: int, columns: list[int]) -> Iterator[Axis]:
    if not isinstance(surface, MixtureSurface):
        return
    data, settings, family, number = surface.data, surface.settings, surface.family, component + 1
    tied, round_ = settings.covariance == "tied", settings.covariance == "spherical"
    if settings.family.has_covariances and not (tied and component):
        modelled = range(data.d)[settings.family.modelled]
        for column in [modelled[0]] if round_ or len(modelled) == 1 else columns:
            index, origin = modelled.index(column), 2 * math.log(data.scale[column])
            whole = origin + math.log(data.variance[column])
            suffix = _suffix(surface, column, 1 if round_ else len(modelled))
            yield LogVariance(
                id=f"covariances.{component}.{index}",
                label=f"log-variance{'' if tied else f' {number}'}{suffix}",
                kind="width",
                component=component,
                column=column,
                span=(whole + NARROWEST, whole + WIDEST),
                held_by="fix_covariances",
                components=slice(None) if tied else slice(component, number),
                columns=slice(None) if round_ else slice(index, index + 1),
                origin=origin,
            )
    common: dict[str, Any] = {"component": component}
    if settings.k + settings.noise > 1:
        common |= {"id": f"weights.{component}", "span": (0, 1), "limits": (0.002, 0.998), "held_by": "fix_weights"}
        yield Weight(label=f"weight {number}", kind="weight", noise=settings.noise, **common)
    if "dof" in settings.family.parameters and not settings.family.fixed():
        common |= {"id": f"dof.{component}", "span": (0, 30), "limits": family.limits("dof"), "held_by": None}
        yield Entry(label=f"degrees of freedom {number}", kind="tails", name="dof", index=(), **common)


def _along(surface: Surface, mixture: Mixture) -> Iterator[Axis]:
    """Where a place takes several numbers, components 1 and 2 can swap places only along the line through both."""
    places = {name: values for name, values in mixture.components.as_dict().items() if name in PLACES}
    if surface.settings.k < 2 or sum(values[0].size for values in places.values()) < 2:
        return
    origin, direction = ({name: it[0] for name, it in places.items()}, {n: it[1] - it[0] for n, it in places.items()})
    if sum(way @ way for way in direction.values()) < 1e-4:
        return
    # Past the two places a rate or a probability would soon leave its range.
    limits = -math.inf, math.inf
    if isinstance(surface, MixtureSurface) and surface.settings.family.discrete:
        ((name, way),) = direction.items()
        moving = np.abs(way) > 1e-12
        ends = np.array([(limit - origin[name][moving]) / way[moving] for limit in surface.family.limits(name)])
        limits = float(ends.min(axis=0).max()) + 1e-4, float(ends.max(axis=0).min()) - 1e-4
    noun = "line" if "slopes" in places else "component" if limits[0] > -math.inf else surface.settings.traits.centre
    for component in (0, 1):
        yield Along(
            id=f"along.{component}",
            label=f"{noun} {component + 1}, on the way from 1 to 2",
            kind="along",
            component=component,
            span=(-0.6, 1.6),
            limits=limits,
            origin=origin,
            direction=direction,
        )
