"""The kernel for tilted components in many columns, where the features x x' are too many to make.

With z = (1, x), the features are the upper triangle of z z'. So a score is a quadratic form in z, and the sums of a
component are one matrix product.
"""

from math import inf

import numpy as np

from em_core.data.arrays import Array, accumulate, chunks, combine
from em_core.data.dataset import Dataset
from em_core.data.scores import share_out
from em_core.kernels.base import MOST_CANCELLATION, Expectation
from em_core.kernels.features import Products, layout
from em_core.kernels.moments import MomentKernel
from em_core.models.mixture import Mixture


def form_sums(data: Dataset, terms: Array, products: Products, hard: bool) -> tuple[Array, Array, Array]:
    """As `feature_sums`, for all the products."""
    size = data.d + 1
    left, right, _ = layout(size, products)
    forms = np.zeros((terms[..., 0].size, size, size))
    forms[:, left, right] = terms.reshape(len(forms), -1)
    sums = np.zeros(forms.shape)
    totals = np.zeros((2, *terms.shape[:-2]))
    for rows in chunks(data.n, 2 * size):
        z = np.vstack([np.ones(rows.stop - rows.start), data.x[:, rows]])
        weights = None if data.weights is None else data.weights[rows]
        scores = np.array([np.einsum("in,in->n", combine(form, z), z) for form in forms])
        totals += share_out(scores.reshape(*terms.shape[:-1], -1), weights, hard)
        scaled = np.empty(z.shape)
        for own, roots in zip(sums, np.sqrt(scores), strict=True):
            np.multiply(z, roots, out=scaled)
            own += accumulate(scaled, scaled)  # A matrix times its own transpose takes half the work.
    return sums[:, left, right].reshape(terms.shape), totals[0], totals[1]


class FormKernel(MomentKernel):
    feature_sums = staticmethod(form_sums)
    most_columns = inf

    def expect(self, mixture: Mixture) -> Expectation:
        is_accurate = self.is_accurate(mixture.components, MOST_CANCELLATION)
        return self.by_features(mixture) if is_accurate else self.expect_exactly(mixture)
