"""One part of a family for mixed columns: which columns it has, and the data set that it sees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from em_core.data.arrays import Array, Record, middle
from em_core.data.dataset import Dataset, make_dataset
from em_core.families.bound import BoundFamily
from em_core.families.family import Family


class Part(NamedTuple):
    family: Family
    columns: list[int]
    spikes: Array
    """For each of its columns, the value that is set apart from the family. NaN if there is none."""
    is_switch: bool = False
    """Whether it models only if a cell is the spike: 1 if so, and 0 if not. For any other part, that cell is a gap."""
    prefix: str = ""
    """What goes before the names of its parameters, where another part has the same."""

    def cells(self, x: Array, spikes: Array) -> Array:
        """Give its own rows (m, n) of the table's (d, n). `spikes` are in the same units."""
        own = x[self.columns]
        if np.isnan(spikes).all():
            return own
        on_spike = own == spikes[:, None]
        return np.where(np.isnan(own), np.nan, on_spike) if self.is_switch else np.where(on_spike, np.nan, own)

    def spikes_in(self, data: Dataset) -> Array:
        """Put its spikes into the data set's coordinates. The same arithmetic as for the rows keeps them equal."""
        return (self.spikes - data.origin[self.columns]) / data.scale[self.columns]

    def names_in(self, names: Sequence[str] | None) -> list[str]:
        return [names[column] if names else str(column + 1) for column in self.columns]

    def data_in(self, data: Dataset) -> Dataset:
        """Make the data set of its columns. It has the same rows and coordinates as the whole."""
        x = self.cells(data.observed, self.spikes_in(data))
        gaps = np.isnan(x)
        for cells, lacking in zip(x, gaps, strict=True):
            cells[lacking] = 1.0 if lacking.all() else middle(cells[~lacking])
        own = make_dataset(x.T, data.weights, "none", self.names_in(data.names))
        if not self.is_switch:
            own = replace(own, origin=data.origin[self.columns], scale=data.scale[self.columns])
        may_lack = data.gaps is not None or not (self.is_switch or np.isnan(self.spikes).all())
        points = self.cells(data.points.T, self.spikes).T
        return replace(own, points=points, kept=data.kept, copies=data.copies, gaps=gaps if may_lack else None)


class PartComponents(Record):
    """Each part's own record of the same K components."""

    def __init__(self, *parts: Record) -> None:
        vars(self).update({f"part_{place}": part for place, part in enumerate(parts)})

    @property
    def __match_args__(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(vars(self))

    def but(self, **changes: Any) -> Self:
        return type(self)(*(vars(self) | changes).values())

    @property
    def parts(self) -> list[Any]:
        return list(vars(self).values())


def parts_of(family: BoundFamily[Any], components: Any) -> list[tuple[Part, BoundFamily[Any], Any]]:
    """List each part with its bound family and its components. A family that has no parts is its own only one."""
    if isinstance(components, PartComponents):
        return list(zip(cast(Any, family).layout, family.parts(), components.parts, strict=True))
    d = family.data.d
    return [(Part(family.declared, list(range(d)), np.full(d, np.nan)), family, components)]
