"""How a family that is declared by its density is fitted. It works in the user's own units."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from random import Random
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.dataset import spaced_rows
from em_core.data.scores import normalize
from em_core.families.climbing import IMPOSSIBLE, Coordinates, climb, summit
from em_core.families.covariance import Variances
from em_core.families.declaration import BoundDeclaration
from em_core.families.density_notes import IMPOSSIBLE_ROWS, impossible_rows, total_notes
from em_core.families.family import Entries, Family
from em_core.families.guessing import guesses
from em_core.families.holding import HoldsParts
from em_core.families.integration import integrated_moments
from em_core.families.moments import Moments, weighted_moments
from em_core.families.parameters import NamedArrays
from em_core.messages import InputError, Message, Template, refusal

LEAST_COUNT_VARIANCE = 0.01
"""Whole numbers cannot be told apart more finely than this."""
START_ROWS, START_STEPS = 48, 6
"""A start is fitted to so many made-up rows, in so many steps."""
MOST_WIDENINGS = 12

DEPENDENT_COLUMNS = Template(
    'The family "{family}" cannot keep a row with a missing cell: its density is not the product of one for each '
    'column. Set `missing` to "drop".'
)
WRONG_DENSITY_SHAPE = Template(
    'log_density of the family "{family}" returned the shape {found} for x of the shape {given}. '
    "Return one number for each row: add .sum(axis=1) if it has one for each cell."
)
WRONG_SAMPLE_SHAPE = Template('sample of the family "{family}" returned the shape {found}. Return the shape {shape}.')


class BoundDensity(BoundDeclaration, HoldsParts[NamedArrays]):
    """A missing cell of `x` is NaN. Where the family's columns are independent, it is simply left out of the sums."""

    def log_density(self, x: Array, components: NamedArrays) -> Array:
        rows = x.T
        with np.errstate(all="ignore"):
            if not np.isnan(rows).any():
                return np.array([self.evaluate(rows, it.as_dict()) for it in components.unstack()])
            scores = np.zeros((len(components.unstack()), len(rows)))
            for column, seen, cells in _columns(rows):
                scores[:, seen] += [self.evaluate(cells, _of_column(it, column)) for it in components.unstack()]
        return scores

    def evaluate(self, rows: Array, entries: Entries) -> Array:
        """One component's log density at rows (n, d). Where that is no number, the row is impossible."""
        values = np.asarray(self._ask("log_density", rows, **entries), dtype=np.float64)
        if values.shape != (len(rows),):
            raise refusal(WRONG_DENSITY_SHAPE, family=self.declared.name, given=rows.shape, found=values.shape)
        return np.where(np.isfinite(values), np.maximum(values, IMPOSSIBLE), IMPOSSIBLE)

    def maximize(self, shares: Array, previous: NamedArrays) -> NamedArrays:
        if (wider := self._reaching(shares, previous)) is not None:
            return wider
        found = previous.map(np.copy)
        limit = self.model.strength * self.spread() if self.model.remedy == "floor" else np.zeros(self.data.d)
        parts = list(self._parts())
        for component, own_shares in zip(found.unstack(), shares, strict=True):
            if len(parts) > 1 and self._refit_whole_rows(component.as_dict(), own_shares, limit):
                continue
            for column, seen, cells in parts:
                weights = own_shares[seen] + self._prior_shares(seen)
                if weights.sum() > 0:
                    entries = _of_column(component, column)
                    _overwrite(entries, self._refit(cells, weights, entries, limit[column]))
        return found

    def _refit_whole_rows(self, entries: Entries, shares: Array, limit: Array) -> bool:
        """Refit all the columns by one call of the family's own M-step, in place. Tells whether that was possible."""
        weights = shares + self._prior_shares(slice(None))
        if self.data.gaps is not None or type(self.declared).maximize is Family.maximize or not weights.sum() > 0:
            return False
        found = self._refit(self.data.observed.T, weights, entries, limit, may_climb=False)
        _overwrite(entries, found)
        return found is not entries

    def needs_rows_to_hold(self, held: Mapping[str, Mask]) -> bool:
        return bool(held)

    def maximize_given(self, shares: Array, previous: NamedArrays, held: Mapping[str, Mask]) -> NamedArrays:
        """The family's own M-step knows nothing of pins, so the free parameters beside them are found numerically."""
        partly = np.asarray(np.array([*held.values()]).any(axis=0))
        found = previous.where(partly, self.maximize(shares, previous)).map(np.copy)
        for at in np.flatnonzero(partly).tolist():
            free = [name for name in self.declared.parameters if name not in held or not held[name][at]]
            for column, seen, cells in self._parts():
                weights = shares[at, seen] + self._prior_shares(seen)
                if weights.sum() > 0:
                    self._refit_some(cells, weights / weights.sum(), _of_column(found[at, ...], column), free)
        return found

    def _refit_some(self, rows: Array, weights: Array, entries: Entries, free: list[str]) -> None:
        """Change the `free` ones of one component's entries, in place."""
        with np.errstate(all="ignore"):
            best = summit(
                lambda trial: self.evaluate(rows, {**entries, **trial}),
                lambda trial: self._coordinates({**entries, **trial}, free),
                {name: entries[name] for name in free},
                weights,
            )
        _overwrite(entries, best)

    def _reaching(self, shares: Array, components: NamedArrays) -> NamedArrays | None:
        """Components so much wider that no row is impossible, if some were. A density of 0 has no slope to climb."""
        if self.declared.bound or not self.declared.width_name:
            return None
        x = self.data.observed[:, shares.any(axis=0)]
        for widenings in range(MOST_WIDENINGS):
            possible = self.log_density(x, components) > IMPOSSIBLE
            if possible.all() if self.prior_rows else possible.any(axis=0).all():
                return components if widenings else None
            components = NamedArrays.stack([self._doubled(it.as_dict()) for it in components.unstack()])
        return None

    def _doubled(self, entries: Entries) -> NamedArrays:
        width: Any = self._width(entries)
        return NamedArrays(**self._with_width(2 * width, entries))

    def _parts(self) -> Iterable[tuple[slice, Any, Array]]:
        """The columns that are fitted together, the rows that have them, and their cells."""
        rows = self.data.observed.T
        if self.data.gaps is not None or (self.data.d > 1 and self.has_independent_columns):
            return _columns(rows)
        return [(slice(None), slice(None), rows)]

    def _refit(self, rows: Array, weights: Array, entries: Entries, limit: Array, may_climb: bool = True) -> Entries:
        """One component's M-step. It must gain even once the remedy has raised its outcome to the floor `limit`."""
        width, weights = self._width(entries), weights / weights.sum()
        # The search lets a component sink through the floor, to see whether it collapses.
        floor = np.sqrt(limit) * (1 - 1e-9) if width is not None and (width**2 >= limit * (1 - 1e-6)).all() else None

        def is_below(trial: Entries) -> bool:
            return floor is not None and bool((self._width(trial) < floor).any())  # type: ignore[operator]

        def log_density(trial: Entries) -> Array:
            return self.evaluate(rows, self._at_least(trial, limit) if is_below(trial) else trial)

        with np.errstate(all="ignore"):
            own = self.own_maximum(rows, weights, entries)
            if own is not None and not (is_below(own) and (log_density(own) - log_density(entries)) @ weights < 0):
                return own
            return climb(log_density, self._coordinates(entries), weights) if may_climb else entries

    def own_maximum(self, rows: Array, weights: Array, entries: Entries) -> Entries | None:
        """What the family's own M-step gives, if it has one."""
        answer = self._ask("maximize", rows, weights, **entries)
        return None if answer is None else self._entries("maximize", answer, entries)

    def climbed(self, rows: Array, weights: Array, entries: Entries) -> Entries:
        """One numerical step, with no floor."""
        return climb(lambda trial: self.evaluate(rows, trial), self._coordinates(entries), weights)

    def _coordinates(self, entries: Entries, free: Sequence[str] | None = None) -> Coordinates:
        width = None if self.declared.relative_width else self._width(entries)
        moving = entries if free is None else {name: entries[name] for name in free}
        unit = float(np.mean(self.data.spread if width is None else width))
        return Coordinates(self.declared.parameters, moving, unit)

    @property
    def prior_rows(self) -> float:
        """The prior gives each component so many more rows, which are spread like all the data."""
        return self.model.strength * self.data.one_row if self.model.remedy == "prior" else 0.0

    def log_prior(self, components: NamedArrays) -> Any:
        flat, shape = self._flat(components)
        each = np.zeros(shape).ravel()
        with np.errstate(all="ignore"):
            for column, seen, cells in self._parts():
                shares = self._prior_shares(seen)
                each += [self.evaluate(cells, _of_column(it, column)) @ shares for it in flat.unstack()]
        return each.reshape(shape).sum(axis=-1)

    def _prior_shares(self, seen: Any) -> Array:
        """The prior's rows, shared among the rows that have a column."""
        weights: Array = self.data.row_weights[seen]
        return weights * (self.prior_rows / (weights.sum() or 1.0))

    def notes(self, components: NamedArrays) -> list[Message]:
        data, declared, notes = self.data, self.declared, []
        if declared.bound:
            return []
        if not self.model.noise and (rows := impossible_rows(self.log_density(data.observed, components))):
            notes.append(Message(IMPOSSIBLE_ROWS, rows=data.row_numbers(np.array(rows)).tolist()))
        if declared.checks_total and not declared.discrete and data.d > 1 and not self.has_independent_columns:
            with suppress(InputError):  # It was written only for rows like the data's.
                notes += total_notes(data, partial(self.log_density, components=components))
        return notes

    def n_parameters(self, k: int) -> int:
        return k * sum(int(np.prod(it.shape(self.data.d))) for it in self.declared.parameters.values())

    def sample(self, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        rows = np.empty((len(labels), self.data.d))
        for component in np.flatnonzero(np.bincount(labels)).tolist():
            members = np.flatnonzero(labels == component)
            drawn = np.asarray(self._ask("sample", rng, len(members), **components[component].as_dict()))
            if drawn.shape != (shape := (len(members), self.data.d)):
                raise refusal(WRONG_SAMPLE_SHAPE, family=self.declared.name, shape=shape, found=drawn.shape)
            rows[members] = drawn
        return rows

    # Places and starts

    def moments(self, components: NamedArrays) -> Moments:
        found = self._for_each(components, lambda entries: self._ask("moments", **entries))
        means, variances = self._moments_of_rows(components) if found is None else found
        least = LEAST_COUNT_VARIANCE if self.declared.discrete else self._least
        if self.declared.relative_width:
            least = least * np.maximum(means, self.data.low) ** 2 + 1e-300
        return Moments(means, Variances(np.maximum(variances, least)))

    def _moments_of_rows(self, components: NamedArrays) -> tuple[Array, Array]:
        """Those of the rows that each component explains better than the others of its mixture."""
        flat, shape = self._flat(components)
        x = spaced_rows(self.data.x)
        shares = self.log_density(x, flat)
        normalize(shares.reshape(*shape, -1))
        found = weighted_moments(x, (shares + 1e-100) * spaced_rows(self.data.row_weights[None]), diagonal=True)
        return found.means.reshape(*shape, -1), found.covariances.values.reshape(*shape, -1)

    def impute(self, x: Array, components: NamedArrays, responsibilities: Array) -> Array:
        if (found := self._integrated(components)) is None:
            return super().impute(x, components, responsibilities)
        return found[0].T @ responsibilities

    def moments_given(self, rows: Array, components: NamedArrays, labels: Indices) -> tuple[Array, Array]:
        if (found := self._integrated(components)) is None:
            return super().moments_given(rows, components, labels)
        return found[0][labels], np.maximum(found[1][labels], 1e-300)

    def _integrated(self, components: NamedArrays) -> tuple[Array, Array] | None:
        """Means and variances (K, d) for a family with no formulas. They need no rows, which a saved model lacks."""
        data, each = self.data, components.unstack()
        if type(self.declared).moments is not Family.moments or not self.has_independent_columns:
            return None
        found, sizes = np.empty((2, len(each), data.d)), np.maximum(np.abs(data.mean), data.spread)
        with np.errstate(all="ignore"):
            for component, column in np.ndindex(found.shape[1:]):
                density = partial(self.evaluate, entries=_of_column(each[component], slice(column, column + 1)))
                centre, size = float(data.mean[column]), float(sizes[column])
                try:
                    found[:, component, column] = integrated_moments(self.declared, density, centre, size)
                except InputError:  # It was not written for values far beyond the data.
                    return None
        return None if np.isnan(found).any() else (found[0], found[1])

    def from_moments(self, moments: Moments) -> NamedArrays:
        pairs = zip(moments.means, moments.covariances.variances, strict=True)
        return NamedArrays.stack([NamedArrays(**self._resembling(mean, variance)) for mean, variance in pairs])

    def start(self, moments: Moments) -> NamedArrays:
        """A family for positive values or counts may have no component with a mean outside the data, or at 0.

        So each mean is moved a little towards that of the data: by at most a deviation, or it would lose its rows.
        """
        if self.declared.support == "real":
            return self.from_moments(moments)
        means = np.clip(moments.means, self.data.low, self.data.high)
        if not self.declared.discrete:
            return self.from_moments(Moments(np.maximum(means, 1e-3 * moments.deviations), moments.covariances))
        own = self.moments(self.from_moments(Moments(means, moments.covariances)))
        most = np.maximum(own.deviations, 1.0)
        nudged = means + np.clip(0.1 * (self.data.mean - means), -most, most)
        return self.from_moments(Moments(nudged, moments.covariances))

    def _resembling(self, mean: Array, variance: Array) -> Entries:
        """One component with about these moments. The roles suggest a few, and the best is fitted to made-up rows."""
        suggested = list(guesses(self.declared.parameters, mean, variance))
        with np.errstate(all="ignore"):
            if (own := self._own_start(mean, variance, suggested[0])) is not None:
                return own
            offsets = sampling.normal(sampling.stream(0), START_ROWS // 2, self.data.d)
            offsets = np.vstack([offsets, -offsets]) * np.sqrt(variance / (offsets**2).mean(axis=0))
            rows = mean + offsets
            if self.declared.support != "real":
                rows = np.clip(rows.round() if self.declared.discrete else rows, self.data.low, self.data.high)
            best = max(suggested, key=lambda entries: self.evaluate(rows, entries).sum())
        is_literal = best is suggested[0] and self.declared.named("location")
        for _ in range(0 if is_literal else START_STEPS):
            best = self._refit(rows, np.ones(len(rows)), best, np.zeros(self.data.d))
        return best

    @cached_property
    def has_independent_columns(self) -> bool:
        """Whether a row's density is the product of what the family gives for each of its cells alone."""
        if any(tuple(parameter.axes) != ("d",) for parameter in self.declared.parameters.values()):
            return False
        return self.data.remember(("independent columns", self.declared.name), self._multiplies)

    def _multiplies(self) -> bool:
        data, rows = self.data, self.data.x[:, :START_ROWS].T
        guess = NamedArrays(**next(guesses(self.declared.parameters, data.mean, data.variance)))
        with np.errstate(all="ignore"):
            whole = self.evaluate(rows, guess.as_dict())
            try:
                parts = sum(self.evaluate(cells, _of_column(guess, column)) for column, _, cells in _columns(rows))
            except InputError:  # It was written for whole rows.
                return False
        return bool(np.allclose(np.maximum(parts, IMPOSSIBLE), whole, rtol=1e-9, atol=1e-9))

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        super().check(points, names)
        if self.data.d > 1 and np.isnan(points).any() and not self.has_independent_columns:
            raise refusal(DEPENDENT_COLUMNS, family=self.declared.name)


def _columns(rows: Array) -> Iterator[tuple[slice, Mask, Array]]:
    """For each column of (n, d): its place, the rows that have it, and their cells as (m, 1)."""
    for column, seen in enumerate(~np.isnan(rows.T)):
        yield slice(column, column + 1), seen, rows[seen, column : column + 1]


def _overwrite(entries: Entries, found: Entries) -> None:
    for name, value in found.items():
        entries[name][...] = value


def _of_column(component: NamedArrays, column: slice) -> dict[str, Array]:
    """Views of one component's parameters, for some of the columns or for all."""
    return {name: values[..., column] if values.ndim else values for name, values in component.as_dict().items()}
