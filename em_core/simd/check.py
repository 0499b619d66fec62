"""Compare simd.c with NumPy on a few rows. Safari has shipped SIMD that compiles and then gives wrong numbers."""

import ctypes
from collections.abc import Iterator

import numpy as np

from em_core.simd import algebra
from em_core.simd.job import ROWS, Numbers, Workspace, address

K = 3
N = ROWS + 7
"""A whole block and an odd rest, which take different paths through the C."""
TOLERANCE = 1e-10

Comparison = tuple[Numbers, Numbers]
"""What the C found, and what NumPy finds."""


class _Table:
    def __init__(self, d: int, weights: "Numbers | None") -> None:
        self.d = d
        self.x = _scattered(d, N)
        self.weights = weights
        self.row_weights = np.ones(N) if weights is None else weights


def agrees_with_numpy(library: ctypes.CDLL) -> bool:
    """Check each loop of the module. A NaN counts as a difference."""
    with np.errstate(all="ignore"):
        return all(np.abs(found - expected).max() < TOLERANCE for found, expected in _comparisons(library))


def _comparisons(library: ctypes.CDLL) -> Iterator[Comparison]:
    """Two columns, row weights and hard assignments each have code of their own in the C."""
    plane = _Table(2, None)
    weighted = _Table(3, 1.5 + _scattered(N))
    yield from _gaussian_pass(library, plane, hard=False)
    yield from _gaussian_pass(library, weighted, hard=True)
    yield from _kmeans_pass(library, weighted)
    yield from _products(library, weighted.x)


def _products(library: ctypes.CDLL, x: Numbers) -> Iterator[Comparison]:
    yield algebra.combine(library, x[:, : len(x)], x), np.einsum("km,mn->kn", x[:, : len(x)], x)
    yield algebra.accumulate(library, x, x), np.einsum("kn,mn->km", x, x)


def _scattered(*shape: int) -> Numbers:
    """Make numbers between -1 and 1 with no pattern. The first load has no numpy.random."""
    return np.sin(np.arange(1.0, np.prod(shape) + 1) ** 2).reshape(shape)


def _gaussian_pass(library: ctypes.CDLL, data: _Table, hard: bool) -> Iterator[Comparison]:
    """Each covariance is I + vv', whose inverse and determinant need no np.linalg, which the first load lacks."""
    weights = np.array([0.5, 0.3, 0.2])
    means, axes = 2 * _scattered(2, K, data.d)
    stretch = 1 + (axes**2).sum(axis=1, keepdims=True)
    offsets = data.x - means[:, :, None]
    distances = (offsets**2).sum(axis=1) - np.einsum("kd,kdn->kn", axes, offsets) ** 2 / stretch
    joint = weights[:, None] * np.exp(-distances / 2) / np.sqrt((2 * np.pi) ** data.d * stretch)
    density = joint.sum(axis=0)
    best = joint.max(axis=0)
    responsibilities = (joint == best) * 1.0 if hard else joint / density

    space = Workspace(K, data.d, "all", hard)
    covariances = np.eye(data.d) + axes[:, :, None] * axes[:, None, :]
    for place, value in zip(space.given, (weights, means, covariances), strict=True):
        place[...] = value
    space.run(library.gaussian_pass, data, 0)
    yield from zip(space.found, _m_step(data, responsibilities), strict=True)
    yield space.totals, (np.log([density, best if hard else density]) * data.row_weights).sum(axis=1)

    shares = np.zeros((K, N))
    space.run(library.responsibilities, data, 0, N, address(shares))
    yield shares, responsibilities
    colours = np.zeros((K, N), dtype=np.uint8)
    space.run(library.responsibility_bytes, data, address(colours))
    yield colours.astype(float), np.rint(255 * responsibilities)


def _m_step(data: _Table, responsibilities: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Find the components' counts, means and covariances."""
    shares = responsibilities * data.row_weights
    counts = shares.sum(axis=1)
    means = np.einsum("kn,dn->kd", shares, data.x) / counts[:, None]
    offsets = data.x - means[:, :, None]
    return counts, means, np.einsum("kn,kin,kjn->kij", shares, offsets, offsets) / counts[:, None, None]


def _kmeans_pass(library: ctypes.CDLL, data: _Table) -> Iterator[Comparison]:
    means = _scattered(K, data.d) / 2
    distances = ((data.x - means[:, :, None]) ** 2).sum(axis=1)
    least = distances.min(axis=0)
    members = (distances == least) * 1.0
    counts, centres, _ = _m_step(data, members)

    space = Workspace(K, data.d, "none", True)
    space.given[1][...] = means
    space.run(library.nearest_sums, data)
    yield space.sums[:, 0], counts
    yield space.sums[:, 1:], counts[:, None] * centres
    yield space.totals[0], (least * data.row_weights).sum()
    colours = np.zeros((K, N), dtype=np.uint8)
    space.run(library.nearest_bytes, data, address(colours))
    yield colours.astype(float), 255 * members
