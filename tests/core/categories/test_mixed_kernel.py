"""The fast kernel for mixed columns, held to the textbook's steps."""

import numpy as np
import pytest

import em_core
from em_core.kernels.base import Kernel
from em_core.kernels.mixed import MixedKernel
from em_core.models.mixture import Mixture
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for

FAMILY = {"income": "log-normal", "visits": "poisson", "debt": "0 or gamma"}
GROUP = np.arange(90) % 3
CASES = {
    "plain": {},
    "tied, hard": {"covariance": "EEV", "algorithm": "hard-em"},
    "diagonal, prior, weights": {"covariance": "diag", "remedy": "prior", "sample_weight": 1.0 + GROUP},
    "gaps": {"missing": "keep"},
    "known": {"known": [0, 1, 2, 1] + [None] * 86},
}


def table(gaps=False, far=0.0):
    rng = np.random.default_rng(1)
    columns = [
        rng.normal(160 + (20 + far) * GROUP, 5),
        np.where(rng.random(90) < 0.7, GROUP, 0),
        rng.lognormal(GROUP, 0.5),
        rng.poisson(2 + 3 * GROUP),
        rng.gamma(3, 1 + GROUP) * (rng.random(90) < 0.6),
        rng.normal(60 + 9 * GROUP, 5),
    ]
    points = np.column_stack(columns)
    if gaps:
        points[[3, 4, 5, 6], [1, 2, 3, 4]] = np.nan
    names = ["height", "pet", "income", "visits", "debt", "weight"]
    return em_core.Coded(points, [None, ["cat", "dog", "fish"], None, None, None, None], names)


def kernel_and_mixtures(points, **settings):
    run = run_of(em_core.fit(points, 3, family=FAMILY, start="kmeans", max_iter=2, tol=0, **settings))
    return algorithm_for(run.data, run.settings).kernel, [run.first.fit.mixture, run.last.fit.mixture]


def assert_same(found, expected):
    assert (found.log_likelihood, found.objective) == pytest.approx((expected.log_likelihood, expected.objective))
    assert found.counts == pytest.approx(expected.counts)
    for own, plain in zip(found.components.arrays(), expected.components.arrays(), strict=True):
        assert own == pytest.approx(plain, rel=1e-7, abs=1e-12)


@pytest.mark.parametrize("case", CASES)
def test_one_mixture_or_a_batch_gets_the_textbooks_sums(case):
    kernel, mixtures = kernel_and_mixtures(table(gaps=case == "gaps"), **CASES[case])
    assert isinstance(getattr(kernel, "plain", kernel), MixedKernel)
    textbook, batch = Kernel(kernel.family, kernel.hard), kernel.expect_many(Mixture.stack(mixtures))
    assert not batch.exact.any()
    for place, mixture in enumerate(mixtures):
        assert_same(kernel.expect(mixture), textbook.expect(mixture))
        assert_same(batch[place], textbook.expect(mixture))
        [(_, shares)], [(_, plain)] = kernel.responsibilities(mixture), textbook.responsibilities(mixture)
        assert shares == pytest.approx(plain)


def test_clusters_that_are_narrow_for_their_distance_keep_their_digits():
    kernel, (_, mixture) = kernel_and_mixtures(table(far=1e8))
    assert_same(kernel.expect(mixture), Kernel(kernel.family, False).expect(mixture))
