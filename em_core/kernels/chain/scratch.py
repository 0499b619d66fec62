"""Working arrays that outlive an iteration. To get fresh ones from the system takes a fifth of its time."""

import numpy as np

from em_core.data.arrays import Array


class Scratch:
    """One array for each purpose. Asking again overwrites it, so nothing that is kept may be a view of one."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}

    def empty(self, purpose: str, *shape: int) -> Array:
        if purpose not in self._arrays or self._arrays[purpose].shape != shape:
            self._arrays[purpose] = np.empty(shape)
        return self._arrays[purpose]
