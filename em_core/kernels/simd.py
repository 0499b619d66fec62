"""The way into simd.c. Only the page's Python has its compiled module, and only a browser with SIMD can load that."""

import ctypes
import os
from functools import cache, lru_cache

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.kernels.base import Bytes
from em_core.kernels.features import Products
from em_core.kernels.simd_check import agrees_with_numpy
from em_core.kernels.simd_job import Workspace, address

MODULE = os.path.join(os.path.dirname(__file__), "simd.wasm")  # The first load has no pathlib.

workspace = lru_cache(maxsize=8)(Workspace)


@cache
def library() -> ctypes.CDLL | None:
    """Load the module. None where NumPy has to do the work: it does not load, or its numbers are wrong."""
    try:
        loaded = ctypes.CDLL(str(MODULE))
    except OSError:
        return None
    return loaded if agrees_with_numpy(loaded) else None


def run(space: Workspace, function: str, data: Dataset, *arguments: int) -> int:
    """Call the function of simd.c that has this name."""
    return space.run(getattr(library(), function), data, *arguments)


def feature_sums(data: Dataset, terms: Array, products: Products, hard: bool) -> tuple[Array, Array, Array]:
    """As in features.py."""
    space = workspace(terms.shape[-2], data.d, products, hard)
    batch = terms.reshape(-1, *terms.shape[-2:])
    sums = np.empty(batch.shape)
    totals = np.empty((len(batch), 2))
    for index, one in enumerate(batch):
        space.terms[...] = one
        run(space, "feature_sums", data, 0)
        sums[index] = space.sums
        totals[index] = space.totals
    log_likelihood, objective = totals.T.reshape(2, *terms.shape[:-2])
    return sums.reshape(terms.shape), log_likelihood, objective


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
