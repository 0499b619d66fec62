"""The kernel for a few Gaussians in two columns, which is what the page runs most.

On a thousand rows, the general kernel spends most of its time in NumPy calls on a dozen numbers each. Here the algebra
of the 2 x 2 matrices is written out.
"""

from math import inf, log
from typing import Any

import numpy as np

from em_core.data.arrays import Array, accumulate, combine
from em_core.data.dataset import Dataset
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Matrices
from em_core.families.degeneracy import FLATNESS, NEAR_LIMIT, STARVED, least_variance
from em_core.families.gaussian import LOG_TWO_PI
from em_core.families.moments import LEAST_WEIGHT, Moments
from em_core.kernels.base import MOST_CANCELLATION, Expectation
from em_core.kernels.features import feature_blocks, feature_sums
from em_core.kernels.moments import MomentKernel
from em_core.models.mixture import Mixture

MOST_COMPONENTS = 24
LARGEST_EXPONENT = 690.0
MOST_FACTORS = 8
NO_LIMIT = np.zeros(2)

Terms = tuple[float, float, float, float, float, float]
"""What to multiply 1, x, y, xx, xy and yy by to get ln(weight x density)."""


class TwoColumnKernel(MomentKernel):
    """For full covariances and soft assignment, without noise."""

    least_batch = 8

    def __init__(self, family: BoundFamily[Any], hard: bool) -> None:
        super().__init__(family, hard)
        self._least = least_variance(self.data).tolist()

    def expect(self, mixture: Mixture) -> Expectation:
        return self.expect_if_healthy(mixture, NO_LIMIT) or super().expect(mixture)

    def expect_if_healthy(self, mixture: Mixture, limit: Array) -> Expectation | None:
        data = self.data
        least_x, least_y = self._least
        limit_x, limit_y = limit.tolist()
        starved = STARVED * data.one_row / data.total
        highest = -inf
        terms: list[Terms] = []
        means = mixture.components.means.tolist()
        covariances = mixture.components.covariances.values.tolist()
        for weight, (x, y), ((xx, xy), (_, yy)) in zip(mixture.weights.tolist(), means, covariances, strict=True):
            determinant = xx * yy - xy * xy
            if not (weight > starved and xx > 0 and determinant > 0):
                return None
            a, b, c = yy / determinant, -xy / determinant, xx / determinant
            if not (
                a * (FLATNESS * xx + least_x) < 1
                and c * (FLATNESS * yy + least_y) < 1
                and a * limit_x + c * limit_y < NEAR_LIMIT
                and a * (x * x + xx) + c * (y * y + yy) < MOST_CANCELLATION
            ):
                return None
            along_x, along_y = a * x + b * y, b * x + c * y
            peak = log(weight) - 0.5 * log(determinant) - LOG_TWO_PI
            highest = max(highest, peak)
            terms.append((peak - 0.5 * (along_x * x + along_y * y), along_x, along_y, -0.5 * a, -b, -0.5 * c))

        sums, log_likelihood = _sums_of_ratios(data, terms, highest) or _sums(data, terms)
        log_likelihood -= data.total * data.log_volume
        numbers = []
        for count, x, y, xx, xy, yy in sums:
            count = max(count, LEAST_WEIGHT)
            x, y = x / count, y / count
            xy = xy / count - x * y
            numbers.append((count, x, y, xx / count - x * x, xy, xy, yy / count - y * y))
        table = np.array(numbers)
        components = Moments(table[:, 1:3], Matrices(table[:, 3:].reshape(-1, 2, 2)))
        return Expectation(table[:, 0], components, log_likelihood, log_likelihood, False)


def _sums(data: Dataset, terms: list[Terms]) -> tuple[list[list[float]], float]:
    sums, log_likelihood, _ = feature_sums(data, np.array(terms), products="all", hard=False)
    return sums.tolist(), float(log_likelihood)


def _sums_of_ratios(data: Dataset, terms: list[Terms], highest: float) -> tuple[list[list[float]], float] | None:
    """`_sums` with one exponential fewer a row and few logarithms, which in WebAssembly are most of the work.

    Each density is divided by that of one component. The totals are then at least 1, so several can be multiplied
    before their logarithm is taken. Returns None if a ratio could overflow. No log density exceeds `highest`.
    """
    if len(terms) == 1 or data.weights is not None:
        return None
    (n, sx, sy, sxx, sxy, syy), corners = data.remember("outline", lambda: _outline(data))
    fits = [one * n + x * sx + y * sy + xx * sxx + xy * sxy + yy * syy for one, x, y, xx, xy, yy in terms]
    log_likelihood = max(fits)
    base = fits.index(log_likelihood)
    one, x, y, xx, xy, yy = terms[base]
    # A log density is concave, so within the data's box it is lowest at a corner.
    reach = highest + log(len(terms)) - min([one + u * (x + xx * u + xy * v) + v * (y + yy * v) for u, v in corners])
    if not reach < LARGEST_EXPONENT:
        return None
    factors = min(MOST_FACTORS, int(LARGEST_EXPONENT / reach))
    ratios = np.subtract(terms[:base] + terms[base + 1 :], terms[base])

    sums = np.zeros((len(terms), 6))
    with np.errstate(under="ignore"):
        for _, block in feature_blocks(data, len(terms), products="all"):
            width = block.shape[1]
            shares = np.empty((len(terms), width))
            padded = np.ones(width + -width % factors)
            others = np.exp(combine(ratios, block), out=shares[1:])
            totals = np.add.reduce(others, axis=0, initial=1.0, out=padded[:width])
            others *= np.divide(1.0, totals, out=shares[0])
            sums += accumulate(shares, block)
            log_likelihood += np.add.reduce(np.log(np.multiply.reduce(padded.reshape(factors, -1))))
    rows: list[list[float]] = sums.tolist()
    rows.insert(base, rows.pop(0))
    return rows, float(log_likelihood)


def _outline(data: Dataset) -> tuple[list[float], list[tuple[float, float]]]:
    """The sum of each feature over all rows, and the corners of the box around them."""
    totals = np.sum([block.sum(axis=1) for _, block in feature_blocks(data, 1, products="all")], axis=0)
    (left, bottom), (right, top) = data.low.tolist(), data.high.tolist()
    return totals.tolist(), [(left, bottom), (left, top), (right, bottom), (right, top)]
