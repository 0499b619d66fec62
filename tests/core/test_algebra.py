"""Matrix products and inverses. In the page's Python, where tests/bundle runs this file, they are those of simd.c."""

import numpy as np
from numpy.testing import assert_allclose

from em_core.data.arrays import accumulate, combine
from em_core.families.covariance import factorize


def test_products_and_inverses_are_those_of_numpy_in_any_shape_and_layout():
    rng = np.random.default_rng(5)
    for k, m, n in [(1, 40, 1001), (7, 5, 1003), (20, 31, 64), (90, 90, 5)]:
        left, right, shares = rng.normal(size=(k, m)), rng.normal(size=(m, n + 3))[:, 3:], rng.normal(size=(k, n))
        for block in (right, np.asfortranarray(right), right[::-1]):
            assert_allclose(combine(left, block), left @ block, atol=1e-11)
            assert_allclose(accumulate(shares, block), shares @ block.T, atol=1e-11)
        pairs = np.array([shares, 2 * shares]), np.array([right, -right])
        assert_allclose(accumulate(*pairs), pairs[0] @ pairs[1].swapaxes(1, 2), atol=1e-11)
    for d in (1, 3, 40):
        roots = rng.normal(size=(2, 3, d, 2 * d))
        matrices = roots @ roots.swapaxes(-1, -2)
        factors = factorize(matrices)
        assert_allclose(factors.whiteners, np.linalg.inv(np.linalg.cholesky(matrices)), atol=1e-11)
        assert_allclose(factors.precisions, np.linalg.inv(matrices), atol=1e-11)
        assert_allclose(factors.log_determinants, np.linalg.slogdet(matrices)[1], atol=1e-10)
        assert not np.isfinite(factorize(np.array([-matrices[0, 0], 0 * matrices[0, 0]])).log_determinants).any()
