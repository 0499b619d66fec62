"""Matrix products and inverses by simd.c. NumPy for WebAssembly has no BLAS, and is several times as slow at them."""

import ctypes

import numpy as np

from em_core.simd.job import Numbers, address


def combine(library: ctypes.CDLL, coefficients: Numbers, block: Numbers) -> Numbers:
    """Multiply (K, m) by (m, n)."""
    coefficients = np.ascontiguousarray(coefficients, dtype=np.float64)
    block = _with_whole_rows(block)
    out = np.empty((len(coefficients), block.shape[1]))
    library.combine(address(coefficients), address(block), block.strides[0] // 8, address(out), len(out), *block.shape)
    return out


def accumulate(library: ctypes.CDLL, weights: Numbers, block: Numbers) -> Numbers:
    """Multiply (K, n) by the transpose of (m, n), or each of (B, K, n) by that of its own (B, m, n)."""
    weights = _with_whole_rows(weights)
    block = _with_whole_rows(block)
    out = np.empty((*weights.shape[:-1], block.shape[-2]))
    count = len(out) if out.ndim == 3 else 1
    operands = (number for it in (weights, block) for number in (address(it), it.strides[0] // 8, it.strides[-2] // 8))
    library.accumulate(*operands, address(out), count, *out.shape[-2:], block.shape[-1])
    return out


def invert(library: ctypes.CDLL, matrices: Numbers) -> tuple[Numbers, Numbers]:
    """Find the inverses of the Cholesky factors of (..., d, d), and the inverses of the matrices themselves."""
    matrices = np.ascontiguousarray(matrices, dtype=np.float64)
    d = matrices.shape[-1]
    out = np.zeros((2, *matrices.shape))
    library.invert_all(address(matrices), matrices.size // (d * d), d, address(out))
    return out[0], out[1]


def _with_whole_rows(array: Numbers) -> Numbers:
    """Copy the array only if the numbers of a row do not lie side by side."""
    is_ready = array.dtype == np.float64 and array.strides[-1] == 8 and array.flags.aligned
    return array if is_ready else np.array(array, dtype=np.float64, order="C")
