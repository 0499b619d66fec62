"""The axes that a model has. They follow from the roles of its family's parameters, and from its structure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from itertools import product
from typing import Any, cast

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Variances
from em_core.families.family import Family
from em_core.families.moments import Moments
from em_core.families.parameters import Parameter
from em_core.families.parts import PartComponents, parts_of
from em_core.lab.why.axes import (
    Along,
    Axis,
    Entry,
    InPart,
    Kind,
    Level,
    LogAlong,
    LogEntry,
    LogVariance,
    LogVolume,
    Weight,
)
from em_core.lab.why.surface import MixtureSurface, Surface
from em_core.models.mixture import Mixture
from em_core.settings.checked import Settings

MOST_COLUMNS = 8
MOST_ENTRIES = 4
"""Along an axis of a parameter that does not run over the columns."""
NARROWEST, WIDEST = -11.0, 1.5
"""The range of a log-variance, from that of the data."""
REACH = 3.0
"""How far an axis runs on either side of the value that suits all the data, if the data give it no other range."""
CHANCES = 0.002, 0.998
"""The limits of a weight or a probability."""


def axes_of(surface: Surface, mixture: Mixture, plotted: Sequence[int]) -> dict[str, Axis]:
    """By id. Of many columns, only the `plotted` ones and the most varied have axes."""
    if isinstance(mixture.components, PartComponents):
        return {axis.id: axis for axis in _axes_of_parts(cast(MixtureSurface, surface), mixture, plotted)}
    varied = np.argsort(-surface.data.variance.round(9), kind="stable")[:MOST_COLUMNS].tolist()
    columns = sorted({*varied, *(column for column in plotted if column < surface.data.d)})
    family = surface.algorithm.family if isinstance(surface, MixtureSurface) else None
    maker = _AxisMaker(surface.data, surface.settings, family, columns, mixture)
    found = [*maker.along(mixture)]
    for component in range(surface.settings.k):
        found += maker.places(component)
        if isinstance(surface, MixtureSurface):
            found += [*maker.variances(component), *maker.weight(component), *maker.others(component)]
    return {axis.id: axis for axis in found}


def _axes_of_parts(surface: MixtureSurface, mixture: Mixture, plotted: Sequence[int]) -> Iterator[Axis]:
    """Give each part the axes that it would have alone, for its first columns and the plotted ones."""
    makers = []
    each = parts_of(surface.algorithm.family, mixture.components)
    for field, (part, bound, own) in zip(mixture.components.as_dict(), each, strict=True):
        columns = [at for at, column in enumerate(part.columns) if at < MOST_COLUMNS or column in plotted]
        maker = _AxisMaker(bound.data, cast(Settings, bound.model), bound, columns, Mixture(mixture.weights, own))
        maker.names_columns = surface.data.d > 1
        makers.append((field, part, maker))
    for component in range(surface.settings.k):
        for field, part, maker in makers:
            for axis in (*maker.places(component), *maker.variances(component), *maker.others(component)):
                shared = {it.name: getattr(axis, it.name) for it in fields(Axis)}
                shared |= {"id": f"{field}.{axis.id}", "column": part.columns[axis.column]}
                shared["label"] = f"spike {axis.label}" if part.is_switch else axis.label
                yield InPart(field=field, own=axis, **shared)
        yield from maker.weight(component)


def _places_of(family: Family) -> list[str]:
    """The fields of its components that say where they are. Without a location, one other parameter stands in."""
    if _has_lines(family):
        return ["means", "slopes"]
    return family.named("location") or [*family.named("real"), *family.named("scale"), *family.parameters][:1]


def _has_lines(family: Family) -> bool:
    return family.is_regression and not family.has_curves


def _runs_on_logs(parameter: Parameter) -> bool:
    return parameter.role in ("scale", "positive") and parameter.low > 0


class _AxisMaker:
    def __init__(
        self, data: Dataset, settings: Settings, family: BoundFamily[Any] | None, columns: list[int], mixture: Mixture
    ) -> None:
        """`family` is None where the clusters are no mixture."""
        self.family, self.columns = family, columns
        self.mixture = mixture
        self.data, self.settings, self.declared = data, settings, settings.family
        self.names_columns = data.d > 1
        self.place_names = _places_of(self.declared)

    def places(self, component: int) -> Iterator[Axis]:
        if _has_lines(self.declared):
            yield from self._line(component)
            return
        for name in self.place_names:
            yield from self._entries(name, component, "place")

    def others(self, component: int) -> Iterator[Axis]:
        """The parameters that are neither places nor covariances."""
        declared = self.declared
        if _has_lines(declared):
            return
        taken = {*self.place_names, *declared.held_by("fix_covariances"), *declared.fixed()}
        for name, parameter in declared.parameters.items():
            if name not in taken and parameter.listed:
                yield from self._entries(name, component, "width" if parameter.noun == declared.width_name else "shape")

    def weight(self, component: int) -> Iterator[Axis]:
        if self.settings.k + self.settings.noise > 1:
            yield Weight(
                id=f"weights.{component}",
                label=f"weight {component + 1}",
                kind="weight",
                component=component,
                span=(0, 1),
                limits=CHANCES,
                held_by="fix_weights",
                noise=self.settings.noise,
            )

    def variances(self, component: int) -> Iterator[Axis]:
        """Only moves that the structure allows: where volumes are equal, all the components grow together."""
        data, structure = self.data, self.settings.structure
        together = structure.volume == "E"
        if not self.declared.has_covariances or (together and component):
            return
        modelled = range(data.d)[self.declared.modelled]
        number = "" if together else f" {component + 1}"
        # To stretch one column changes shapes, and turns tilted components by different angles.
        by_column = not structure.depends_on_units and (together or structure.shape == "V") and len(modelled) > 1
        is_volume = not (by_column or structure.round or len(modelled) == 1)
        for column in self.columns if by_column else modelled[:1]:
            index = modelled.index(column)
            measured = slice(None) if is_volume else slice(column, column + 1)
            origin = 2 * float(np.log(data.scale[measured]).mean())
            whole = origin + float(np.log(data.variance[measured]).mean())
            suffix = self._suffix(column) if by_column or (data.d == 1 and self.names_columns) else ""
            yield (LogVolume if is_volume else LogVariance)(
                id=f"covariances.{component}.{index}",
                label=f"log-{'volume' if is_volume else 'variance'}{number}{suffix}",
                kind="width",
                component=component,
                column=column,
                span=(whole + NARROWEST, whole + WIDEST),
                held_by="fix_covariances",
                components=slice(None) if together else slice(component, component + 1),
                columns=slice(index, index + 1) if by_column else slice(None),
                origin=origin,
            )

    def along(self, mixture: Mixture) -> Iterator[Axis]:
        """Where a place takes several numbers, components 1 and 2 can swap places only on the line through both."""
        places = {name: getattr(mixture.components, name) for name in self.place_names}
        places = {name: values for name, values in places.items() if values.ndim == 2}
        if self.settings.k < 2 or self.declared.has_curves or sum(values[0].size for values in places.values()) < 2:
            return
        is_log = not self.declared.is_regression and all(_runs_on_logs(self.declared.parameters[it]) for it in places)
        if is_log:
            places = {name: np.log(values) for name, values in places.items()}
        origin = {name: values[0] for name, values in places.items()}
        direction = {name: values[1] - values[0] for name, values in places.items()}
        if sum(way @ way for way in direction.values()) < 1e-4:
            return
        limits = -math.inf, math.inf
        if self.declared.is_regression:
            noun = "line"
        elif self.declared.chooses_structure:
            noun = self.settings.traits.centre
        else:
            noun, limits = "component", self._legal_part(origin, direction, is_log)
        for component in (0, 1):
            yield (LogAlong if is_log else Along)(
                id=f"along.{component}",
                label=f"{noun} {component + 1}, on the way from 1 to 2",
                kind="along",
                component=component,
                span=(-0.6, 1.6),
                limits=limits,
                origin=origin,
                direction=direction,
            )

    def _legal_part(self, origin: dict[str, Array], direction: dict[str, Array], is_log: bool) -> tuple[float, float]:
        """Past the two places, a rate or a probability soon leaves its range."""
        first, last = -math.inf, math.inf
        for name, way in direction.items():
            moving = np.abs(way) > 1e-12
            limits = [math.log(it) if is_log else it for it in self._limits(name)]
            ends = np.array([(limit - origin[name][moving]) / way[moving] for limit in limits])
            first, last = ends.min(axis=0).max(initial=first), ends.max(axis=0).min(initial=last)
        return float(first) + 1e-4, float(last) - 1e-4

    def _line(self, component: int) -> Iterator[Axis]:
        """A line is held as its height where the predictors are at their origin, and its slopes."""
        data, number = self.data, component + 1
        common: dict[str, Any] = {"kind": "place", "component": component}
        yield Entry(
            id=f"means.{component}.0",
            label=f"height of line {number}",
            name="means",
            index=(0,),
            column=data.d - 1,
            **common,
            **self._within_column(data.d - 1),
        )
        for column in (it for it in self.columns if it < data.d - 1):
            scale = float(data.scale[-1] / data.scale[column])
            yield Entry(
                id=f"slopes.{component}.{column}",
                label=f"slope {number}{self._suffix(column) if data.d > 2 else ''}",
                name="slopes",
                index=(column,),
                span=(-2 * scale, 2 * scale),
                scale=scale,
                **common,
            )

    def _entries(self, name: str, component: int, kind: Kind) -> Iterator[Axis]:
        """An axis for each number that a component has of a declared parameter."""
        parameter = self.declared.parameters[name]
        if parameter.levels:
            yield from self._levels(name, component)
            return
        noun = parameter.noun if self.settings.is_mixture else self.settings.traits.centre
        is_by_column = tuple(parameter.axes) in (("d",), ("p",))
        places = [
            range(min(size, MOST_ENTRIES)) if isinstance(axis, int) else [it for it in self.columns if it < size]
            for axis, size in zip(parameter.axes, parameter.shape(self.data.d), strict=True)
        ]
        for index in product(*places):
            suffixes = (
                f", {place + 1}" if isinstance(axis, int) else self._suffix(place)
                for axis, place in zip(parameter.axes, index, strict=True)
            )
            label = f"{noun} {component + 1}{''.join(suffixes)}"
            common: dict[str, Any] = {"name": name, "index": index, "kind": kind, "component": component}
            common["id"] = ".".join(map(str, (name, component, *index)))
            common["column"] = index[0] if is_by_column else 0
            if parameter.role == "location" and is_by_column:
                yield Entry(label=label, is_on_rows=True, **common, **self._within_column(index[0]))
            elif parameter.role == "location" and self.declared.has_curves:
                # The other parameters can make up for any level, so only the present one says where the rows are.
                here = float(getattr(self.mixture.components, name)[component, *index])
                reach = float(self.data.high[-1] - self.data.low[-1]) / 2
                yield Entry(label=label, span=(here - reach, here + reach), **common)
            elif parameter.role == "probability":
                low, high = self._limits(name)
                yield Entry(label=label, span=(0, 1), limits=(max(low, CHANCES[0]), min(high, CHANCES[1])), **common)
            elif _runs_on_logs(parameter):
                yield LogEntry(label=f"ln({label})", **common, **self._log_range(name, index, kind))
            else:
                yield Entry(label=label, **common, **self._plain_range(name, index, kind))

    def _levels(self, name: str, component: int) -> Iterator[Axis]:
        parameter = self.declared.parameters[name]
        titles = parameter.titles(self.data.names or [str(column + 1) for column in range(self.data.d)])
        ends = np.cumsum([0, *map(len, parameter.levels)]).tolist()
        for column in self.columns:
            first, end = ends[column : column + 2]
            for place in range(first, end)[:MOST_COLUMNS] if end - first > 1 else ():
                yield Level(
                    id=f"{name}.{component}.{place}",
                    label=f"probability {component + 1}, {titles[place]}",
                    kind="place",
                    component=component,
                    column=column,
                    span=(0, 1),
                    limits=CHANCES,
                    name=name,
                    index=(place,),
                    levels=slice(first, end),
                )

    def _within_column(self, column: int) -> dict[str, Any]:
        data = self.data
        origin, scale = float(data.origin[column]), float(data.scale[column])
        low, high = (origin + scale * float(it[column]) for it in (data.low, data.high))
        margin = (high - low) / 20 or scale
        return {"span": (low - margin, high + margin), "origin": origin, "scale": scale}

    def _log_range(self, name: str, index: tuple[int, ...], kind: Kind) -> dict[str, Any]:
        # The limits lie just inside the range, or rounding could take a value out of it.
        low, high = (math.log(limit) for limit in self._limits(name))
        low, high = low + 1e-12, high - 1e-12
        whole = math.log(self._examples[name][1, *index])
        below, above = (NARROWEST / 2, WIDEST / 2) if kind == "width" else (-REACH, REACH)
        return {"span": (max(whole + below, low), min(whole + above, high)), "limits": (low, high)}

    def _plain_range(self, name: str, index: tuple[int, ...], kind: Kind) -> dict[str, Any]:
        low, high = self._limits(name)
        values = [float(entry[index]) for entry in self._examples[name]]
        if low == 0:
            top = (1.05 * max(values) if kind == "place" else 2 * values[1]) or 1.0
            return {"span": (0, top), "limits": (top / 1000 if kind == "place" else 0, high)}
        if kind == "place" and (size := max(values) - min(values)):
            return {"span": (min(values) - size / 20, max(values) + size / 20), "limits": (low, high)}
        return {"span": (values[1] - REACH, values[1] + REACH), "limits": (low, high)}

    @cached_property
    def _examples(self) -> dict[str, Array]:
        """The parameters of three components: at the data's low end, like all the data, and at their high end."""
        data, family = self.data, self.family
        assert family
        means, variances = np.array([data.low, data.mean, data.high]), np.tile(data.variance, (3, 1))
        if self.declared.discrete:
            means[2] = np.maximum(means[2], 1.0)
        elif self.declared.support != "real":  # A smaller amount varies less.
            means = np.maximum(means, 1e-3 * data.mean)
            variances *= (means / means[1]) ** 2
        moments = Moments(means, Variances(variances))
        found = data.remember(("examples", self.declared.name), lambda: family.from_moments(moments))
        return dict(found.as_dict())

    def _limits(self, name: str) -> tuple[float, float]:
        assert self.family
        return self.family.limits(name)

    def _suffix(self, column: int) -> str:
        names = self.data.names
        return f", {names[column] if names else column + 1}" if self.names_columns else ""
