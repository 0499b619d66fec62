"""Which cells of an array are numbers. NumPy alone converts more than a person would."""

import re
from typing import Any

import numpy as np

from em_core.data.arrays import Array

NOT_IN_A_NUMBER = re.compile("_|(?![0-9\uff10-\uff19])\\d")
"""What Python's `float` takes and the parser of tables does not: underscores, and the digits of other scripts."""


def converted(array: "np.ndarray[Any, Any]") -> "Array | None":
    """Convert `array` to float64, or return None if any cell is not a real number."""
    if array.dtype.names and len(array.dtype.names) == 1:
        return converted(array[array.dtype.names[0]])
    if array.size and array.dtype.kind in "cmM":
        return None
    if array.dtype.kind in "OSTU" and _only_passes_for_numbers(array.reshape(-1).tolist()):
        return None
    try:
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        return None


def _only_passes_for_numbers(cells: list[Any]) -> bool:
    """Tell whether any cell is one that NumPy would convert, though it is no number: "1_2" would become 12."""
    kinds = set(map(type, cells))
    if any(issubclass(kind, np.datetime64 | np.timedelta64 | np.complexfloating) for kind in kinds):
        return True
    if not any(issubclass(kind, str | bytes | bytearray) for kind in kinds):
        return False
    texts = (cell.decode("latin-1") if isinstance(cell, bytes | bytearray) else cell for cell in cells)
    return any(isinstance(text, str) and NOT_IN_A_NUMBER.search(text) for text in texts)
