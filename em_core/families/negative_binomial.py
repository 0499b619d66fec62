"""Negative binomial components: Poisson counts whose rate varies from row to row, as a gamma does.

The variance is rate + dispersion x rate^2, so a dispersion of 0 is a Poisson. One over the dispersion is the `size`.
"""

from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices
from em_core.data.special import log_minus_digamma, ratio_excess, stirling_error
from em_core.families.counts import LEAST
from em_core.families.family import LARGEST_COUNT, Entries, Family
from em_core.families.parameters import Parameter

MOST_DISPERSION = 1e6
LEAST_EXCESS = 1e-6
"""A variance that exceeds the mean by a smaller share than this is a Poisson's."""
FEW_VALUES = 200
"""Below this, to list every count is quicker than to find the distinct ones."""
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
        if (largest := x.max(initial=0)) >= len(x):
            return np.asarray(log_probabilities(x, rates, dispersions).sum(axis=1))
        table = log_probabilities(np.arange(largest + 1)[:, None], rates, dispersions)
        return np.asarray(table[x.astype(np.intp), np.arange(len(rates))].sum(axis=1))

    def maximize(self, x: Array, weights: Array, rates: Array, dispersions: Array) -> Entries:
        values, places = tally(x.T)
        sums = np.array([np.bincount(own, weights, values.shape[1]) for own in places])
        return likeliest(values, sums / weights.sum())

    def moments(self, rates: Array, dispersions: Array) -> tuple[Array, Array]:
        return rates, rates + dispersions * rates**2

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        rates = np.clip(mean, LEAST, LARGEST_COUNT)
        return {"rates": rates, "dispersions": np.clip((variance - rates) / rates**2, 0, MOST_DISPERSION)}

    def sample(self, rng: Random, n: int, rates: Array, dispersions: Array) -> Array:
        sizes = 1 / np.maximum(dispersions, LEAST)
        own_rates = sampling.gamma(rng, sizes, n) * rates / sizes
        return np.reshape([float(sampling.poisson(rng, rate)) for rate in own_rates.ravel().tolist()], own_rates.shape)


def log_probabilities(x: Array, rates: Array, dispersions: Array) -> Array:
    """For each cell, in Loader's saddle-point form. Its terms are small, however large the counts and the size are."""
    rates, sizes = np.maximum(rates, LEAST), 1 / np.maximum(dispersions, LEAST)
    counts = np.maximum(x, 1)
    totals, expected = sizes + counts, sizes + rates
    errors = stirling_error(totals) - stirling_error(sizes) - stirling_error(counts)
    deviances = sizes * ratio_excess(totals, expected) + counts * ratio_excess(rates * totals, counts * expected)
    positive = errors - deviances - 0.5 * np.log(2 * np.pi * counts * totals / sizes)
    return np.where(x > 0, positive, -sizes * np.log1p(rates / sizes))


def tally(x: Array) -> tuple[Array, Indices]:
    """List counts (d, V) that include those in each column of `x` (d, n), and find each cell's place among them."""
    d, n = x.shape
    if x.max() < min(n, FEW_VALUES):
        return np.tile(np.arange(x.max() + 1), (d, 1)), x.astype(np.intp)
    distinct, places = zip(*(np.unique(counts, return_inverse=True) for counts in x), strict=True)
    values = np.zeros((d, max(map(len, distinct))))
    for row, own in zip(values, distinct, strict=True):
        row[: len(own)] = own
    return values, np.array(places)


def likeliest(values: Array, shares: Array) -> dict[str, Array]:
    """Find the parameters (..., d) for columns in which the counts `values` (d, V) have these `shares` (..., d, V).

    The likeliest rate is the mean, whatever the dispersion is. That is 0 unless the variance exceeds the mean.
    """
    means = (shares * values).sum(axis=-1)
    variances = (shares * (values - means[..., None]) ** 2).sum(axis=-1)
    over = (means > LEAST) & (variances > means * (1 + LEAST_EXCESS))
    dispersions = np.zeros(means.shape)
    dispersions[over] = _likeliest_dispersions(values[over.nonzero()[-1]], shares[over], means[over], variances[over])
    return {"rates": np.clip(means, LEAST, LARGEST_COUNT), "dispersions": dispersions}


def _likeliest_dispersions(values: Array, shares: Array, means: Array, variances: Array) -> Array:
    """Find the one peak of the likelihood for each row of `values` and `shares`.

    Newton's method runs on t = ln(variance / mean), in which the equation is almost straight, inside a bracket.
    """
    low, high = np.zeros(len(means)), np.log1p(means * MOST_DISPERSION)
    found = np.minimum(np.log(variances / means), high)
    going = np.arange(len(means))
    for _ in range(MOST_STEPS):
        if not len(going):
            break
        t, mean = found[going], means[going]
        here, beside = _overshoot(mean / np.expm1([t, t * (1 + NUDGE)]), values[going], shares[going], mean)
        low, high = np.where(here > 0, low, t), np.where(here > 0, t, high)
        step = np.divide(NUDGE * t * here, here - beside, out=np.full(len(t), np.inf), where=beside > here)
        step = np.where((low <= t + step) & (t + step <= high), step, (low + high) / 2 - t)
        found[going] = t + step
        far = np.abs(step) >= NUDGE * (t + step)  # The next would be about its square.
        going, low, high = going[far], low[far], high[far]
    return np.minimum(np.expm1(found) / means, MOST_DISPERSION)


def _overshoot(sizes: Array, values: Array, shares: Array, means: Array) -> Array:
    """For each size: the log ratio of the two parts of the slope. It is positive if the size is too small."""
    totals = sizes[..., None] + np.hstack([np.zeros((len(values), 1)), values])
    remainders = log_minus_digamma(totals)
    rising = ((remainders[..., :1] - remainders[..., 1:]) * shares).sum(axis=-1)
    falling = (ratio_excess(totals[..., 1:], (sizes + means)[..., None]) * shares).sum(axis=-1)
    ratios: Array = np.log(rising / falling)
    return ratios
