"""One row's density as a product, where the columns have families of their own: a factor for each answer or part."""

import math
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from em_core.data.arrays import Array
from em_core.families.bound import BoundFamily
from em_core.families.categorical import BoundCategorical, probabilities_of
from em_core.families.counts import LEAST
from em_core.families.parts import Part, parts_of
from em_core.models.mixture import Mixture


class Factor(TypedDict):
    """The natural logarithm, for each component, of the chance or density of what `title` says. None is that of 0."""

    title: str
    logs: list[float | None]


def factors_of(family: BoundFamily[Any], mixture: Mixture, point: Array) -> list[Factor]:
    """Factor the density of a `point` (d,), in the order of the columns. A missing cell has no factor."""
    if not family.declared.made_for_table:
        return []
    found = []
    for part, bound, own in parts_of(family, mixture.components):
        cells = part.cells(point[:, None], part.spikes)[:, 0]
        names = part.names_in(family.data.names)
        if isinstance(bound, BoundCategorical):
            each = _answers(bound, probabilities_of(own), cells, names)
        elif part.is_switch:
            each = _spikes(part, probabilities_of(own), cells, names)
        else:
            each = _together(bound, own, cells, names)
        found += [((part.columns[place], not part.is_switch), title, logs) for place, title, logs in each]
    return [
        {"title": title, "logs": [log if math.isfinite(log) else None for log in logs.tolist()]}
        for _, title, logs in sorted(found, key=lambda it: it[0])
    ]


Factors = Iterator[tuple[int, str, Array]]
"""Each has its first column among the part's, its title and its logarithms."""


def _answers(bound: BoundCategorical, probabilities: Array, cells: Array, names: list[str]) -> Factors:
    tables = bound.tables(np.log(np.maximum(probabilities, LEAST)))
    for place in _observed(cells):
        code, levels = int(cells[place]), bound.declared.column_levels[place] or ()
        yield place, f"{names[place]} = {levels[code]}", tables[place][:, code]


def _spikes(part: Part, chances: Array, cells: Array, names: list[str]) -> Factors:
    for place in _observed(cells):
        sign, chance = ("=", chances[:, place]) if cells[place] else ("≠", 1 - chances[:, place])
        yield place, f"{names[place]} {sign} {part.spikes[place]:.10g}", np.log(np.maximum(chance, LEAST))


def _together(bound: BoundFamily[Any], own: object, cells: Array, names: list[str]) -> Factors:
    if places := _observed(cells):
        logs = bound.log_density(bound.data.coordinates_of(cells[None]), own)[:, 0]
        yield places[0], ", ".join(f"{names[place]} = {cells[place]:.6g}" for place in places), logs


def _observed(cells: Array) -> list[int]:
    return np.flatnonzero(~np.isnan(cells)).tolist()
