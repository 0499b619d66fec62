"""Sums of shares by a code for each row."""

import numpy as np

from em_core.data.arrays import Array, Indices


def add_by_code(sums: Array, codes: Indices, shares: Array) -> None:
    """Add each component's `shares` (K, n) to its `sums` (K, codes), by the rows' codes."""
    height, width = sums.shape
    if len(codes) > 200 * height:
        for own, weights in zip(sums, shares, strict=True):
            own += np.bincount(codes, weights, width)
    else:  # In a batch on few rows, a call for each component would take longer than the counting.
        places = codes + width * np.arange(height)[:, None]
        sums += np.bincount(places.ravel(), shares.ravel(), sums.size).reshape(sums.shape)
