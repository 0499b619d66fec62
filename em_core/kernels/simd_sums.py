"""The sums of features and of k-means, by simd.c."""

from functools import lru_cache

import numpy as np

from em_core import simd
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.kernels.base import Bytes
from em_core.kernels.features import Products
from em_core.simd.job import Workspace, address

workspace = lru_cache(maxsize=8)(Workspace)


def run(space: Workspace, function: str, data: Dataset, *arguments: int) -> int:
    """Call the function of simd.c that has this name."""
    return space.run(getattr(simd.library(), function), data, *arguments)


def feature_sums(data: Dataset, terms: Array, products: Products, hard: bool) -> tuple[Array, Array, Array]:
    """As in features.py."""
    space = workspace(terms.shape[-2], data.d, products, hard)
    terms = np.ascontiguousarray(terms)
    sums = np.empty(terms.shape)
    totals = np.empty((*terms.shape[:-2], 2))
    run(space, "many_feature_sums", data, totals.size // 2, address(terms), address(sums), address(totals))
    return sums, totals[..., 0], totals[..., 1]


def nearest_sums(data: Dataset, means: Array) -> tuple[Array, Array, float]:
    """Give each row to its nearest mean. Returns the clusters' weights, their sums of rows and the sum of squares."""
    space = _holding(means)
    run(space, "nearest_sums", data)
    return space.sums[:, 0].copy(), space.sums[:, 1:].copy(), space.totals.item(0)


def nearest_bytes(data: Dataset, means: Array) -> Bytes:
    """(K, N): 255 for each row's nearest mean, and 0 for the others."""
    out = np.zeros((len(means), data.n), dtype=np.uint8)
    run(_holding(means), "nearest_bytes", data, address(out))
    return out


def _holding(means: Array) -> Workspace:
    space = workspace(*means.shape, "none", True)
    space.given[1][...] = means
    return space
