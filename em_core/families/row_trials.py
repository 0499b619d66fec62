"""Binomial components whose trials differ from row to row. The last column has the trials, and is not modelled."""

from random import Random
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices
from em_core.data.special import log_gamma
from em_core.families.counts import LEAST
from em_core.families.covariance import Variances
from em_core.families.density import LEAST_COUNT_VARIANCE
from em_core.families.family import Family
from em_core.families.moments import Moments
from em_core.families.parameters import NamedArrays
from em_core.families.statistics import UNSEEN, BoundStatistics
from em_core.messages import Message


class BoundRowTrials(BoundStatistics):
    """Its features are each column's successes, and then its failures. Both are 0 in a gap."""

    def features(self, x: Array, gaps: bool) -> Array:
        failures = x[-1] - x[:-1]
        seen = ~np.isnan(failures)
        # The page's field of colours also asks about places that have more successes than trials.
        return np.vstack([np.where(seen, x[:-1], 0.0), np.where(seen, np.maximum(failures, 0.0), 0.0)])

    def natural(self, components: NamedArrays, gaps: bool) -> tuple[Array, Array]:
        p = _probabilities(components)
        return np.zeros(p.shape[:-1]), np.concatenate([np.log(p), np.log1p(-p)], axis=-1)

    def log_base(self, x: Array) -> Array:
        """The binomial coefficients."""
        successes, failures = np.split(self.features(x, gaps=True), 2)
        ways = log_gamma(successes + failures + 1) - log_gamma(successes + 1) - log_gamma(failures + 1)
        return np.asarray(ways.sum(axis=0))

    def from_sums(self, counts: Array, sums: Array, previous: NamedArrays) -> NamedArrays:
        """The expected successes over the expected trials. The prior adds half a success and half a failure."""
        successes, failures = np.split(sums + self.prior_rows / 2, 2, axis=-1)
        trials = successes + failures
        # A component whose rows have no trials in a column learns nothing of it.
        return _components(np.divide(successes, trials, out=_probabilities(previous), where=trials > 0))

    def log_prior(self, components: NamedArrays) -> Any:
        return self.prior_rows / 2 * self.natural(components, gaps=False)[1].sum(axis=(-2, -1))

    def unidentified(self, k: int, weights: int) -> Message | None:
        """The rows with the most trials can tell all that those with fewer can."""
        varying = int((self.data.high > self.data.low)[:-1].sum())
        return self._out_of(self.data.high[-1]).unidentified(k, weights, varying)

    def allow_unseen(self, components: NamedArrays, rows: Array) -> NamedArrays | None:
        p, trials = _probabilities(components), rows[:, None] * self._usual_trials
        unseen, half_count = np.minimum(p, 1 - p) * trials < UNSEEN, 0.5 / (trials + 1)
        return _components(np.where(unseen, np.clip(p, half_count, 1 - half_count), p)) if unseen.any() else None

    # Places and starts

    def moments(self, components: NamedArrays) -> Moments:
        """Those of a row with the mean number of trials."""
        p, trials = _probabilities(components), self._usual_trials
        last = np.ones((*p.shape[:-1], 1))
        means = np.concatenate([p, last], axis=-1) * trials
        variances = np.concatenate([trials * p * (1 - p), last * self.data.variance[-1]], axis=-1)
        return Moments(means, Variances(np.maximum(variances, LEAST_COUNT_VARIANCE)))

    def from_moments(self, moments: Moments) -> NamedArrays:
        """A random mean may have more successes than trials. The two then change places, to give a probability."""
        successes, trials = np.abs(moments.means[..., :-1]), np.abs(moments.means[..., -1:])
        return _components(np.minimum(successes, trials) / np.maximum(np.maximum(successes, trials), LEAST))

    def start(self, moments: Moments) -> NamedArrays:
        """EM never leaves 0 or 1. So each probability moves towards that of all the data, by at most a deviation."""
        p, trials = _probabilities(self.from_moments(moments)), self._usual_trials
        most = np.maximum(np.sqrt(trials * p * (1 - p)), 1.0) / trials
        return _components(p + np.clip(0.1 * (self.data.mean[:-1] / trials - p), -most, most))

    # Given a row's trials

    def moments_given(self, rows: Array, components: NamedArrays, labels: Indices) -> tuple[Array, Array]:
        p = _probabilities(components)[labels]
        means = rows[:, -1:] * p
        return means, np.maximum(means * (1 - p), LEAST_COUNT_VARIANCE)

    def sample(self, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        """The trials are those of random rows of the data."""
        rows = self.data.x[:, sampling.pick(rng, self.data.row_weights, len(labels))].T
        return self.sample_given(rows, components, labels, rng)

    def sample_given(self, rows: Array, components: NamedArrays, labels: Indices, rng: Random) -> Array:
        """Trials that were themselves drawn are first made whole numbers."""
        rows[:, -1] = np.where(rows[:, -1] % 1 == 0, rows[:, -1], np.maximum(rows[:, -1].round(), 1.0))
        order = np.lexsort((rows[:, -1], labels))
        changes = (np.diff(rows[order, -1]) != 0) | (np.diff(labels[order]) != 0)
        for alike in np.split(order, np.flatnonzero(changes) + 1):
            family, p = self._out_of(rows[alike[0], -1]), _probabilities(components)[labels[alike[0]]]
            rows[alike, :-1] = family.sample(rng, len(alike), probabilities=p)
        return rows

    @property
    def _usual_trials(self) -> float:
        return max(float(self.data.mean[-1]), LEAST)

    def _out_of(self, trials: float) -> Family:
        """The family, for rows that all have so many trials."""
        return self.declared.configured({"trials": int(trials)})


def _probabilities(components: NamedArrays) -> Array:
    probabilities: Array = np.clip(components.as_dict()["probabilities"], LEAST, 1 - LEAST)
    return probabilities


def _components(probabilities: Array) -> NamedArrays:
    return NamedArrays(probabilities=np.clip(probabilities, LEAST, 1 - LEAST))
