"""The memory that Python shares with simd.c."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Numbers: TypeAlias = "NDArray[np.float64]"

# These three are as in simd.c.
ROWS = 64
GROUP = 6
POWERS = 256
POWERS_OF_TWO = np.exp2(np.arange(POWERS) / POWERS)


class Rows(Protocol):
    """What simd.c reads of a data set."""

    @property
    def x(self) -> Numbers: ...
    @property
    def weights(self) -> "Numbers | None": ...


class Workspace:
    """The memory of simd.c's `Job`, for one shape of problem.

    Finding an array's address takes as long as a pass over hundreds of rows. So the small arguments and results stay
    in place here, and are copied in and out.
    """

    def __init__(self, k: int, d: int, products: str, hard: bool) -> None:
        kind = ("none", "squares", "all").index(products)
        m = 1 + d + (0, d, d * (d + 1) // 2)[kind]
        padded = m + -m % GROUP
        features, scores, lines = (np.zeros((height, ROWS)) for height in (padded, k, 3))
        features[0] = 1.0
        self.terms = np.zeros((k, m))
        self.sums = np.zeros((k, m))
        self.totals = np.zeros(2)
        given = np.zeros(k * (1 + d + d * d))
        found = np.zeros(k * (1 + d + d * d))
        self.bounds = np.zeros(3 + d)
        self.given, self.found = (
            (it[:k], it[k : k + k * d].reshape(k, d), it[k + k * d :].reshape(k, d, d)) for it in (given, found)
        )
        self._arrays = (
            *(POWERS_OF_TWO, features, scores, lines, np.zeros((k, padded, 2))),
            *(self.terms, self.sums, self.totals, given, found, self.bounds, np.zeros((2, d, d))),
        )
        shape = k, d, m, kind, hard
        self._job = np.array([*[0] * 6, *shape, *map(address, self._arrays)], dtype=np.uintp)
        self._address = address(self._job)
        self._data: Callable[[], Rows | None] = lambda: None

    def run(self, function: Callable[..., int], data: Rows, *arguments: int) -> int:
        """Call a function of simd.c on the rows of `data`."""
        if self._data() is not data:
            x = data.x
            weights = data.weights
            self._data = weakref.ref(data)
            weighing = (0, 0) if weights is None else (address(weights), weights.strides[0] // 8)
            place = address(x), x.strides[0] // 8, x.strides[1] // 8
            self._job[:6] = np.array([*place, *weighing, x.shape[1]], np.int64)
        return function(self._address, *arguments)


def address(array: "NDArray[Any]") -> int:
    return int(array.__array_interface__["data"][0])
