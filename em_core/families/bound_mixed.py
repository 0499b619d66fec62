"""A family for each column, at work. Every method asks the parts, and puts their answers together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.data.dataset import Dataset, Scaling
from em_core.families import bind
from em_core.families.bound import BoundFamily, ModelSettings
from em_core.families.categorical import probabilities_of
from em_core.families.covariance import Variances
from em_core.families.degeneracy import twins
from em_core.families.identification import unidentified_classes
from em_core.families.moments import Moments, counts_of
from em_core.families.parts import Part, PartComponents
from em_core.families.structures import STRUCTURES
from em_core.messages import Message, Template, refusal

NOISE_WITH_SPIKE = Template("`noise` has no chance of a spike's value, so it cannot go with one. Leave `noise` out.")


class BoundMixed(BoundFamily[PartComponents]):
    def __init__(self, data: Dataset, model: Any) -> None:
        super().__init__(data, model)
        self.layout: list[Part] = model.family.parts
        key = ("parts", self.declared.column_families, data.gaps is None)
        tables = data.remember(key, lambda: [part.data_in(data) for part in self.layout])
        self._parts = [
            bind(table, replace(model, family=part.family, covariance=part.family.structure or model.covariance))
            for part, table in zip(self.layout, tables, strict=True)
        ]
        self._spikes = [part.spikes_in(data) for part in self.layout]

    def parts(self) -> list[BoundFamily[Any]]:
        return self._parts

    def log_density(self, x: Array, components: PartComponents) -> Array:
        each = zip(self._parts, self._cells(x), components.parts, strict=True)
        return np.asarray(sum(bound.log_density(cells, own) for bound, cells, own in each))

    def maximize(self, shares: Array, previous: PartComponents) -> PartComponents:
        return self._map(lambda bound, own: bound.maximize(shares, own), previous)

    def n_parameters(self, k: int) -> int:
        return sum(bound.n_parameters(k) for bound in self._parts)

    def sample(self, components: PartComponents, labels: Indices, rng: Random) -> Array:
        rows = np.empty((len(labels), self.data.d))
        for part, bound, own in self._each(components):
            drawn = bound.sample(own, labels, rng)
            if part.is_switch:
                drawn = np.where(drawn == 1, self._spikes[-1], rows[:, part.columns])
            rows[:, part.columns] = drawn
        return rows

    def impute(self, x: Array, components: PartComponents, responsibilities: Array) -> Array:
        expected = np.empty(x.shape)
        chances = self._spike_chances(components)
        for (part, bound, own), cells, spikes in zip(self._each(components), self._cells(x), self._spikes, strict=True):
            if part.is_switch:
                continue
            expected[part.columns] = bound.impute(cells, own, responsibilities)
            for place in np.flatnonzero(~np.isnan(spikes)).tolist():
                column = part.columns[place]
                on_spike = responsibilities * chances[:, column, None]
                rest = bound.impute(cells, own, responsibilities - on_spike)[place]
                expected[column] = spikes[place] * on_spike.sum(axis=0) + rest
        return expected

    def cell_distances(self, rows: Array, components: PartComponents, labels: Indices) -> Array:
        distances = np.empty(rows.shape)
        for (part, bound, own), cells in zip(self._each(components), self._cells(rows.T), strict=True):
            found = bound.cell_distances(cells.T, own, labels)
            distances[:, part.columns] = np.fmax(found, distances[:, part.columns]) if part.is_switch else found
        return distances

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        if self.model.noise and self.layout[-1].is_switch:
            raise refusal(NOISE_WITH_SPIKE)
        for part, bound in zip(self.layout, self._parts, strict=True):
            bound.check(part.cells(points.T, part.spikes).T, part.names_in(names))

    @staticmethod
    def scaling(model: ModelSettings) -> Scaling:
        """This is for the Gaussian block. The other columns are `unscaled`."""
        return "common" if STRUCTURES[model.covariance].depends_on_units and not model.standardize else "columns"

    # Places and starts

    def moments(self, components: PartComponents) -> Moments:
        chances = self._spike_chances(components)
        means = np.empty(chances.shape)
        variances = np.empty(chances.shape)
        for (part, bound, own), spikes in zip(self._each(components), self._spikes, strict=True):
            if not part.is_switch:
                found = bound.moments(own)
                chance = chances[..., part.columns]
                offsets = np.nan_to_num(spikes - found.means)
                means[..., part.columns] = found.means + chance * offsets
                variances[..., part.columns] = (1 - chance) * (found.covariances.variances + chance * offsets**2)
        return Moments(means, Variances(variances))

    def from_moments(self, moments: Moments) -> PartComponents:
        found = []
        for part, bound, spikes in zip(self.layout, self._parts, self._spikes, strict=True):
            data = bound.data
            means = moments.means[:, part.columns]
            variances = moments.covariances.variances[:, part.columns]
            if part.is_switch:
                means = 0.5 * data.mean + 0.5 * np.exp(-0.5 * (means - spikes) ** 2 / variances)
            else:  # The spike may lie far from the other values.
                means = np.where(np.isnan(spikes), means, np.clip(means, data.low, data.high))
                variances = np.where(np.isnan(spikes), variances, data.variance)
            found.append(bound.start(Moments(means, bound.structure.fit(Variances(variances), np.ones(len(means))))))
        return PartComponents(*found)

    def start_from_shares(self, shares: Array, start: PartComponents) -> PartComponents:
        """Take one M-step. Each component borrows a row that is spread like all the data, so that none is singular."""
        data = self.data
        wider = shares + data.row_weights * (data.one_row / data.total)

        def improved(bound: BoundFamily[Any], own: Any) -> Any:
            if bound.declared.categories:
                return bound.start_from_shares(shares, own)
            return _structured(bound, bound.maximize(wider, own), counts_of(wider))

        return self._map(improved, start)

    def within_limits(self, components: PartComponents) -> PartComponents:
        return self._map(lambda bound, own: _structured(bound, bound.within_limits(own), None), components)

    def rows_for_distances(self) -> Array:
        blocks = []
        for bound in self._parts:
            own = bound.rows_for_distances()
            blocks.append(bound.data.x / np.sqrt(bound.data.variance)[:, None] if own is None else own)
        return np.vstack(blocks)

    # What can go wrong

    def degenerate(self, components: PartComponents) -> Mask:
        return np.asarray(np.any([bound.degenerate(own) for _, bound, own in self._each(components)], axis=0))

    def doubtful(self, weights: Array, components: PartComponents, rows: Array) -> list[int]:
        found = (bound.doubtful(weights, own, rows) for _, bound, own in self._with_width(components))
        return sorted(set().union(*found))

    def twins(self, components: PartComponents) -> tuple[int, int] | None:
        pair = twins(self.moments(components))
        if pair is None or not all(bound.twins(own[list(pair)]) for _, bound, own in self._each(components)):
            return None
        return pair

    def notes(self, components: PartComponents) -> list[Message]:
        return [note for _, bound, own in self._each(components) for note in bound.notes(own)]

    def unidentified(self, k: int, weights: int) -> Message | None:
        """Only columns with few possible values can fall short in this way."""
        sizes = []
        for part in self.layout:
            if not (part.family.categories or part.family.largest == 1):
                return None
            sizes += [len(levels or ()) for levels in part.family.column_levels] or [2] * len(part.columns)
        return unidentified_classes(k, weights, sizes)

    def allow_unseen(self, components: PartComponents, rows: Array) -> PartComponents | None:
        found = [bound.allow_unseen(own, rows) for _, bound, own in self._each(components)]
        if not any(found):
            return None
        return PartComponents(*(new or old for new, old in zip(found, components.parts, strict=True)))

    def pressure(self, components: PartComponents, limit: Array) -> Array:
        each = [bound.pressure(own, limit[part.columns]) for part, bound, own in self._with_width(components)]
        return np.asarray(np.max(each, axis=0))

    def floored(self, components: PartComponents, limit: Array) -> tuple[PartComponents, Mask]:
        raise NotImplementedError("Each part has a remedy of its own: see `models/part_remedies.py`.")

    def widened(self, components: PartComponents, limit: Array) -> PartComponents:
        raise NotImplementedError("Each part has a remedy of its own: see `models/part_remedies.py`.")

    # The forms of the parameters

    def describe(self, components: PartComponents) -> dict[str, Array]:
        each = self._each(components)
        return {part.prefix + name: it for part, bound, own in each for name, it in bound.describe(own).items()}

    def read(self, parameters: Mapping[str, Array]) -> PartComponents:
        each = ({name: parameters[part.prefix + name] for name in part.family.parameters} for part in self.layout)
        return PartComponents(*(bound.read(own) for bound, own in zip(self._parts, each, strict=True)))

    def pack(self, components: PartComponents) -> tuple[Array, ...]:
        return tuple(array for _, bound, own in self._each(components) for array in bound.pack(own))

    def unpack(self, arrays: Sequence[Array]) -> PartComponents:
        rest = iter(arrays)
        return PartComponents(*(it.unpack(list(islice(rest, len(it.declared.parameters)))) for it in self._parts))

    def _cells(self, x: Array) -> Iterator[Array]:
        return (part.cells(x, spikes) for part, spikes in zip(self.layout, self._spikes, strict=True))

    def _each(self, components: PartComponents) -> Iterator[tuple[Part, BoundFamily[Any], Any]]:
        return zip(self.layout, self._parts, components.parts, strict=True)

    def _with_width(self, components: PartComponents) -> Iterator[tuple[Part, BoundFamily[Any], Any]]:
        return (entry for entry in self._each(components) if entry[0].family.width_name)

    def _map(self, function: Callable[[BoundFamily[Any], Any], Any], components: PartComponents) -> PartComponents:
        return PartComponents(*(function(bound, own) for _, bound, own in self._each(components)))

    def _spike_chances(self, components: PartComponents) -> Array:
        """Give each component's chance of each column's spike, as (..., K, d). It is 0 where there is no spike."""
        last = self.layout[-1]
        chances = np.zeros((*next(components.arrays()).shape[:-1], self.data.d))
        if last.is_switch:
            chances[..., last.columns] = probabilities_of(components.parts[-1])
        return chances


def _structured(bound: BoundFamily[Any], components: Any, counts: "Array | None") -> Any:
    """Give a Gaussian block's covariances their structure, which a start must have."""
    if not bound.declared.chooses_structure:
        return components
    counts = np.ones(len(components.means)) if counts is None else counts
    return components.but(covariances=bound.structure.fit(components.covariances, counts))
