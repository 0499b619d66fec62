"""Negative binomial components: Poisson counts whose rate varies from row to row, as a gamma does.

The variance is rate + dispersion x rate^2, so a dispersion of 0 is a Poisson. One over the dispersion is the `size`.
"""

import math
from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.special import log_minus_digamma, ratio_excess, stirling_error
from em_core.families.counts import LEAST
from em_core.families.family import LARGEST_COUNT, Entries, Family
from em_core.families.parameters import Parameter

MOST_DISPERSION = 1e6
LEAST_EXCESS = 1e-6
"""A variance that exceeds the mean by a smaller share than this is a Poisson's."""
MOST_STEPS = 60
NUDGE = 1e-4
"""The step of a finite difference, as a share of the value."""


class NegativeBinomial(Family):
    name, label = "negative-binomial", "Negative binomial"
    help = "Each column counts events, which vary more than a Poisson's. Each component has a rate and a dispersion."
    parameters = {
        "rates": Parameter("positive", "d", "rate", "λ", 0, LARGEST_COUNT),
        "dispersions": Parameter("positive", "d", "dispersion", "φ", 0, MOST_DISPERSION),
    }
    support, skewed = "counts", True

    def log_density(self, x: Array, rates: Array, dispersions: Array) -> Array:
        """Where the counts are small, each is worked out once and then looked up."""
        rates, sizes = np.maximum(rates, LEAST), 1 / np.maximum(dispersions, LEAST)
        if (largest := x.max(initial=0)) >= len(x):
            return np.asarray(_log_probabilities(x, rates, sizes).sum(axis=1))
        table = _log_probabilities(np.arange(largest + 1)[:, None], rates, sizes)
        return np.asarray(table[x.astype(np.intp), np.arange(len(rates))].sum(axis=1))

    def maximize(self, x: Array, weights: Array, rates: Array, dispersions: Array) -> Entries:
        """The likeliest rate is the mean, whatever the dispersion is."""
        means = np.average(x, axis=0, weights=weights)
        found = [_likeliest_dispersion(counts, weights, mean) for counts, mean in zip(x.T, means.tolist(), strict=True)]
        return {"rates": np.clip(means, LEAST, LARGEST_COUNT), "dispersions": np.array(found)}

    def moments(self, rates: Array, dispersions: Array) -> tuple[Array, Array]:
        return rates, rates + dispersions * rates**2

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        rates = np.clip(mean, LEAST, LARGEST_COUNT)
        return {"rates": rates, "dispersions": np.clip((variance - rates) / rates**2, 0, MOST_DISPERSION)}

    def sample(self, rng: Random, n: int, rates: Array, dispersions: Array) -> Array:
        sizes = 1 / np.maximum(dispersions, LEAST)
        own_rates = sampling.gamma(rng, sizes, n) * rates / sizes
        return np.reshape([float(sampling.poisson(rng, rate)) for rate in own_rates.ravel().tolist()], own_rates.shape)


def _log_probabilities(x: Array, rates: Array, sizes: Array) -> Array:
    """For each cell, in Loader's saddle-point form. Its terms are small, however large the counts and the size are."""
    counts = np.maximum(x, 1)
    totals, expected = sizes + counts, sizes + rates
    errors = stirling_error(totals) - stirling_error(sizes) - stirling_error(counts)
    deviances = sizes * ratio_excess(totals, expected) + counts * ratio_excess(rates * totals, counts * expected)
    positive = errors - deviances - 0.5 * np.log(2 * np.pi * counts * totals / sizes)
    return np.where(x > 0, positive, -sizes * np.log1p(rates / sizes))


def _likeliest_dispersion(counts: Array, weights: Array, mean: float) -> float:
    """Find the likelihood's one peak. It is at 0 unless the variance exceeds the mean.

    Newton's method runs on t = ln(variance / mean), in which the equation is almost straight, inside a bracket.
    """
    if counts.max() < len(counts):
        values, places = np.arange(counts.max() + 1), counts.astype(np.intp)
    else:
        values, places = np.unique(counts, return_inverse=True)
    shares = np.bincount(places, weights) / weights.sum()
    variance = float((values - mean) ** 2 @ shares)
    if mean <= LEAST or variance <= mean * (1 + LEAST_EXCESS):
        return 0.0
    low, high = 0.0, math.log1p(mean * MOST_DISPERSION)
    t = min(math.log(variance / mean), high)
    for _ in range(MOST_STEPS):
        here, beside = _overshoot(mean / np.expm1([t, t * (1 + NUDGE)]), values, shares, mean).tolist()
        low, high = (low, t) if here > 0 else (t, high)
        step = NUDGE * t * here / (here - beside) if beside > here else math.inf
        if not low <= t + step <= high:
            step = (low + high) / 2 - t
        t += step
        if abs(step) < NUDGE * t:  # The next would be about its square.
            break
    return min(math.expm1(t) / mean, MOST_DISPERSION)


def _overshoot(sizes: Array, values: Array, shares: Array, mean: float) -> Array:
    """For each size: the log ratio of the two parts of the slope. It is positive if the size is too small."""
    totals = sizes[:, None] + np.append(0.0, values)
    remainders = log_minus_digamma(totals)
    rising = (remainders[:, :1] - remainders[:, 1:]) @ shares
    falling = ratio_excess(totals[:, 1:], sizes[:, None] + mean) @ shares
    ratios: Array = np.log(rising / falling)
    return ratios
