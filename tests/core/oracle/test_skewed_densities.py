"""The densities and M-steps of the skewed families, held to SciPy and to exact arithmetic."""

import math
from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import em_core


def negative_binomial(rate, dispersion):
    return stats.nbinom(1 / dispersion, 1 / (1 + rate * dispersion))


def scores(values, family, **parameters):
    start = {name: [value] for name, value in parameters.items()}
    return em_core.fit(values, 1, family=family, start=start, max_iter=0, remedy="none").score_samples()


CASES = [
    ("exponential", {"scales": 40}, stats.expon(scale=40)),
    *(("gamma", {"shapes": it, "scales": 3}, stats.gamma(it, scale=3)) for it in (0.05, 1, 11.5, 400, 1e5)),
    *(
        ("log-normal", {"log_means": 9, "log_deviations": it}, stats.lognorm(it, scale=math.exp(9)))
        for it in (1e-4, 0.5, 6)
    ),
    *(
        ("negative-binomial", {"rates": rate, "dispersions": it}, negative_binomial(rate, it))
        for rate, it in ((0.4, 8), (12, 0.3), (12, 1e-3), (3e6, 0.5))
    ),
]


@pytest.mark.parametrize(("family", "parameters", "known"), CASES)
def test_the_density_is_that_of_scipy(family, parameters, known):
    values = known.ppf(np.linspace(0.001, 0.999, 200))
    wanted = known.logpmf(values) if family == "negative-binomial" else known.logpdf(values)
    assert_allclose(scores(values, family, **parameters), wanted, rtol=1e-9, atol=1e-8)


@pytest.mark.parametrize(("family", "parameters", "known"), CASES)
def test_the_sampler_draws_from_it(family, parameters, known):
    drawn = em_core.generate({name: [value] for name, value in parameters.items()}, 4_000, family=family)[0]
    quantiles = known.ppf(np.linspace(0.02, 0.98, 25))
    assert_allclose((drawn <= quantiles).mean(axis=0), known.cdf(quantiles), atol=0.03)


def test_a_huge_count_keeps_the_digits_of_its_probability():
    rate, size, count = 9 * 10**8, 64, 987_654_321
    with localcontext(prec=60):
        chance = Decimal(size) / (size + rate)
        exact = Decimal(math.comb(count + size - 1, size - 1)).ln() + size * chance.ln() + count * (1 - chance).ln()
    found = scores([count], "negative-binomial", rates=rate, dispersions=1 / size)
    assert found[0] == pytest.approx(float(exact), abs=1e-12)


@pytest.mark.parametrize("shape", [0.03, 0.7, 5, 2_000])
def test_the_gamma_shape_is_the_likeliest(shape):
    values = np.random.default_rng(0).gamma(shape, 2, 300)
    result = em_core.fit(values, 1, family="gamma", start="kmeans", max_iter=1)
    assert result.shapes[0, 0] == pytest.approx(stats.gamma.fit(values, floc=0)[0], rel=1e-8)


@pytest.mark.parametrize(("rate", "dispersion"), [(0.5, 20), (6, 0.1), (80, 2), (1e6, 0.01)])
def test_the_dispersion_is_the_likeliest(rate, dispersion):
    counts = negative_binomial(rate, dispersion).rvs(500, random_state=0)

    def slope(size):
        return (special.digamma(counts + size) - special.digamma(size)).mean() - np.log1p(counts.mean() / size)

    result = em_core.fit(counts, 1, family="negative-binomial", start="kmeans", max_iter=1)
    assert result.dispersions[0, 0] == pytest.approx(1 / optimize.brentq(slope, 1e-4, 1e4), rel=1e-6)
