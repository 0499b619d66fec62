"""The way into simd.c. Only the page's Python has its compiled module, and only a browser with SIMD can load that."""

import ctypes
import os
from functools import cache

from em_core.simd.check import agrees_with_numpy

MODULE = os.path.join(os.path.dirname(__file__), "simd.wasm")  # The first load has no pathlib.


@cache
def library() -> ctypes.CDLL | None:
    """Load the module. None where NumPy has to do the work: it does not load, or its numbers are wrong."""
    try:
        loaded = ctypes.CDLL(str(MODULE))
    except OSError:
        return None
    return loaded if agrees_with_numpy(loaded) else None
