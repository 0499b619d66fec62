"""Sums over the features 1, x and x x' of the rows, a cache-sized block at a time.

An exponential family's log density is linear in these features, and so are the sums that the M-step needs. That makes
a pass over the data two matrix products and an exponential.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Indices, accumulate, chunks, combine, exponentiate, weighted_sum
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.data.scores import harden, normalize
from em_core.families.covariance import Matrices, Variances
from em_core.families.moments import LEAST_WEIGHT, Moments

KEPT_FEATURES = 1 << 21
"""Features are kept between passes while there are at most this many numbers in them."""
LEAST_DENSITY = 1e-100

Products = Literal["all", "squares", "none"]
"""Which products of two columns are among the features."""


class Layout(NamedTuple):
    """The features are 1, then x, then x[left] * x[right]."""

    left: Indices
    right: Indices
    factor: Array
    """What a precision's entry is multiplied by to be its product's coefficient."""


@cache
def layout(d: int, products: Products) -> Layout:
    if products == "all":
        left, right = np.nonzero(np.tri(d).T)
    else:
        left = right = np.arange(d if products == "squares" else 0)
    return Layout(left, right, np.where(left == right, -0.5, -1.0))


def features(x: Array, products: Products, spare: "Array | None" = None) -> Array:
    """(m, n) for rows `x` as (d, n). They are written over a `spare` block, if that has their shape."""
    d, n = x.shape
    shape = (1 + d + len(layout(d, products).left), n)
    block = spare if spare is not None and spare.shape == shape else np.empty(shape)
    block[0] = 1.0
    block[1 : d + 1] = x
    if products == "squares":
        np.square(block[1 : d + 1], out=block[d + 1 :])
    if products != "all":
        return block
    row = d + 1
    for column in range(d):
        np.multiply(block[1 + column], block[1 + column : 1 + d], out=block[row : row + d - column])
        row += d - column
    return block


def kept_features(data: Dataset, products: Products) -> "Array | None":
    """Give the features of all the rows, unless they are too many to keep."""
    if (1 + data.d + len(layout(data.d, products).left)) * data.n > KEPT_FEATURES:
        return None
    return data.remember(("features", products), lambda: features(data.x, products))


def feature_blocks(data: Dataset, height: int, products: Products) -> Iterator[tuple[slice, Array]]:
    """The data's features, in blocks that suit `height` scores a row. A block holds only until the next is made."""
    m = 1 + data.d + len(layout(data.d, products).left)
    if (kept := kept_features(data, products)) is not None:
        yield from ((rows, kept[:, rows]) for rows in chunks(data.n, height + m))
        return
    block = None
    for rows in chunks(data.n, height + m):
        block = features(data.x[:, rows], products, block)
        yield rows, block


def densities(terms: Array, block: Array) -> tuple[Array, Array, "Array | None"]:
    """Unnormalised responsibilities (..., K, n), their totals (..., n), and the logarithm of any scaling.

    Subtracting each row's maximum takes two more passes, so that is done only for rows that turn out to need it.
    """
    flat = terms.reshape(-1, terms.shape[-1])
    shape = (*terms.shape[:-1], -1)
    values = combine(flat, block).reshape(shape)
    if len(block) > WIDE:  # With so many features nearly every row needs it, and two passes count for little.
        shifts = normalize(values)
        return values, np.ones(shifts.shape), shifts
    exponentiate(values)
    totals = values.sum(axis=-2)
    if totals.min() > LEAST_DENSITY and totals.max() < 1 / LEAST_DENSITY:
        return values, totals, None
    fine = (totals > LEAST_DENSITY) & (totals < 1 / LEAST_DENSITY)
    far = np.flatnonzero(~fine.reshape(-1, block.shape[1]).all(axis=0))
    redone = combine(flat, block.take(far, axis=1)).reshape(shape)
    shifts = np.zeros(totals.shape)
    shifts[..., far] = normalize(redone)
    values[..., far] = redone
    totals[..., far] = 1.0
    return values, totals, shifts


def feature_sums(data: Dataset, terms: Array, products: Products, hard: bool) -> tuple[Array, Array, Array]:
    """Each component's weighted sums of the features (..., K, m), the log-likelihood and the objective."""
    flat = terms.reshape(-1, terms.shape[-1])
    sums = np.zeros(flat.shape)
    log_likelihood: Any = 0.0
    objective: Any = 0.0
    with np.errstate(over="ignore", under="ignore"):
        for rows, block in feature_blocks(data, len(flat), products):
            weights = None if data.weights is None else data.weights[rows]
            values, totals, shifts = densities(terms, block)
            evidence = np.log(totals)
            if shifts is not None:
                evidence += shifts
            log_likelihood = log_likelihood + weighted_sum(evidence, weights)
            if hard:
                values = combine(flat, block).reshape(values.shape)
                objective = objective + weighted_sum(harden(values), weights)
                if weights is not None:
                    values *= weights
            else:
                values *= np.divide(1.0 if weights is None else weights, totals, out=totals)[..., None, :]
            sums += accumulate(values.reshape(len(flat), -1), block)
    return sums.reshape(terms.shape), log_likelihood, objective if hard else log_likelihood


def coefficients(
    constant: Array, linear: Array, precisions: "Array | None", products: Products, noise: "Array | None" = None
) -> Array:
    """(..., K, m): what to multiply the features by to get a + b'x - x'Px / 2. `noise` is the a of one more row.

    With only the squares among the features, `precisions` are the diagonals of P.
    """
    left, right, factor = layout(linear.shape[-1], products)
    quadratic = []
    if precisions is not None:
        quadratic = [(precisions if products == "squares" else precisions[..., left, right]) * factor]
    terms = np.concatenate([constant[..., None], linear, *quadratic], axis=-1)
    if noise is not None:
        terms = np.concatenate([terms, np.zeros_like(terms[..., :1, :])], axis=-2)
        terms[..., -1, 0] = noise
    return terms


def moments_of(sums: Array, d: int, products: Products) -> tuple[Array, Moments]:
    """The counts and moments that sums of the features (..., K, m) amount to."""
    left, right, _ = layout(d, products)
    counts = np.maximum(sums[..., 0], LEAST_WEIGHT)
    averages = sums[..., 1:] / counts[..., None]
    means = averages[..., :d].copy()
    if products == "squares":
        return counts, Moments(means, Variances(averages[..., d:] - means * means))
    covariances = np.zeros((*counts.shape, d, d))
    entries = averages[..., d:] - means[..., left] * means[..., right]
    covariances[..., left, right] = covariances[..., right, left] = entries
    return counts, Moments(means, Matrices(covariances))
