"""How a declared family that `predicts` the last column is fitted. Its density is given the other columns."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices
from em_core.data.dataset import spaced_rows
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Variances
from em_core.families.degeneracy import SAME, least_variance
from em_core.families.density import BoundDensity
from em_core.families.density_notes import IMPOSSIBLE_ROWS, impossible_rows
from em_core.families.family import Entries
from em_core.families.guessing import guesses
from em_core.families.moments import Moments
from em_core.families.parameters import NamedArrays
from em_core.messages import Message, Template, refusal

MOST_NUMBERS = 1_000
"""In one component. A step solves a system of that many equations."""

NO_PREDICTOR = Template(
    'The family "{family}" predicts the last column from the others, and there is only one. '
    'Add a column, or use the family "gaussian".'
)
COMPONENT_TOO_LARGE = Template(
    'With {d} columns, a component of the family "{family}" has {count:,} numbers, and the limit is {limit:,}. '
    "Use fewer columns, or smaller components."
)
WRONG_RESPONSE_SHAPE = Template(
    '{method} of the family "{family}" must return {wanted} for each row of the predictors.'
)


class BoundRegression(BoundDensity):
    has_independent_columns = False

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        name, d = self.declared.name, points.shape[1]
        if d < 2:
            raise refusal(NO_PREDICTOR, family=name)
        if (count := self.n_parameters(1)) > MOST_NUMBERS:
            raise refusal(COMPONENT_TOO_LARGE, family=name, d=d, count=count, limit=MOST_NUMBERS)
        self.declared.check(points, names)

    def log_density(self, x: Array, components: NamedArrays) -> Array:
        """A fit leaves out the rows with gaps. Among new rows, such a one says nothing of its component."""
        whole = ~np.isnan(x).any(axis=0)
        if whole.all():
            return super().log_density(x, components)
        scores = np.zeros((len(components.unstack()), x.shape[1]))
        if whole.any():
            scores[:, whole] = super().log_density(x[:, whole], components)
        return scores

    # Given the predictors

    def moments_given(self, rows: Array, components: NamedArrays, labels: Indices) -> tuple[Array, Array]:
        found = np.empty((2, len(rows), 1))
        for component in np.flatnonzero(np.bincount(labels)).tolist():
            members = labels == component
            found[:, members, 0] = self._response(rows[members], components[component].as_dict())
        return found[0], found[1]

    def _response(self, rows: Array, entries: Entries) -> Array:
        """Give one component's means and variances (2, n) of the response."""
        with np.errstate(all="ignore"):
            answer = self._ask("moments_given", rows[:, :-1], **entries)
        try:
            mean, variance = answer
            return np.array([np.broadcast_to(it, len(rows)) for it in (mean, variance)], dtype=np.float64)
        except (TypeError, ValueError):
            facts = {"method": "moments_given", "wanted": "a mean and a variance"}
            raise refusal(WRONG_RESPONSE_SHAPE, family=self.declared.name, **facts) from None

    def impute(self, x: Array, components: NamedArrays, responsibilities: Array) -> Array:
        return BoundFamily.impute(self, x, components, responsibilities)

    def sample(self, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        """The predictors are those of random rows of the data."""
        rows = self.data.x[:, sampling.pick(rng, self.data.row_weights, len(labels))].T
        return self.sample_given(rows, components, labels, rng)

    def sample_given(self, rows: Array, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        for component in np.flatnonzero(np.bincount(labels)).tolist():
            members = np.flatnonzero(labels == component)
            drawn = np.asarray(self._ask("sample_given", rng, rows[members, :-1], **components[component].as_dict()))
            if drawn.shape != members.shape:
                raise refusal(WRONG_RESPONSE_SHAPE, family=self.declared.name, method="sample_given", wanted="a number")
            rows[members, -1] = drawn
        return rows

    # Places and starts

    def curves(self, components: NamedArrays) -> Array:
        """Give the means and variances (..., K, 2, n) of the response, at rows that stand for all the data."""
        rows = spaced_rows(self.data.x).T
        return (self._for_each(components, lambda entries: [self._response(rows, entries)]) or ())[0]

    def moments(self, components: NamedArrays) -> Moments:
        """Give those that a component would have if its predictors were those of all the data."""
        curves = self.curves(components)
        shape = (*curves.shape[:-2], 1)
        means, variances = np.tile(self.data.mean, shape), np.tile(self.data.variance, shape)
        means[..., -1] = curves[..., 0, :].mean(axis=-1)
        variances[..., -1] = np.fmax(curves[..., 0, :].var(axis=-1) + curves[..., 1, :].mean(axis=-1), self._least)
        return Moments(means, Variances(variances))

    def start(self, moments: Moments) -> NamedArrays:
        return self.from_moments(moments)

    def _suggested(self, mean: Array, variance: Array) -> Entries:
        """Take the roles at their word, in the units of the response."""
        return next(guesses(self.declared.parameters, np.full_like(mean, mean[-1]), np.full_like(mean, variance[-1])))

    def _resembling(self, mean: Array, variance: Array) -> Entries:
        suggested = self._suggested(mean, variance)
        with np.errstate(all="ignore"):
            own = self._own_start(mean, variance, suggested)
            if own is not None:
                return own
            # The roles alone may give all the components the same start, so each is fitted to the rows near its mean.
            rows = spaced_rows(self.data.x).T
            distances = ((rows - mean) ** 2 / variance).sum(axis=1)
            weights = np.exp((distances.min() - distances) / 2) + 1e-3
        return self._refit(rows, weights, suggested, np.zeros(1))

    def twins(self, components: NamedArrays) -> tuple[int, int] | None:
        """Compare the curves, since very different parameters can give the same one."""
        means, variances = self.curves(components).swapaxes(0, 1)
        for a, b in combinations(range(len(means)), 2):
            is_near = (means[a] - means[b]) ** 2 < SAME**2 * variances[a]
            if is_near.all() and (np.abs(variances[a] - variances[b]) < SAME * variances[a]).all():
                return a, b
        return None

    # Collapse

    def spread(self) -> Array:
        return super().spread()[-1:]

    def doubtful(self, weights: Array, components: NamedArrays, rows: Array) -> list[int]:
        """Find the components that have no more rows than numbers. Such a curve can pass through all its rows."""
        found: list[int] = np.flatnonzero(rows <= self.n_parameters(1)).tolist()
        return found

    def notes(self, components: NamedArrays) -> list[Message]:
        """Leave out the check of the total, which takes a density to be that of whole rows."""
        rows = [] if self.model.noise else impossible_rows(self.log_density(self.data.x, components))
        return [Message(IMPOSSIBLE_ROWS, rows=self.data.row_numbers(np.array(rows)).tolist())] if rows else []

    @property
    def _least(self) -> Array:
        if self.declared.relative_width:
            return super()._least[-1:]
        # The response is not centred, so its residuals have the rounding of its own size.
        return np.asarray(least_variance(self.data)[-1:] + (1e-15 * self.data.mean[-1]) ** 2)
