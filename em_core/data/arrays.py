"""Array types, chunking, and the two matrix products that all heavy work goes through."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from em_core import simd
from em_core.simd import algebra

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[np.float64]"
Indices: TypeAlias = "NDArray[np.intp]"
Mask: TypeAlias = "NDArray[np.bool_]"

# NumPy for WebAssembly has no BLAS. There simd.c multiplies large matrices, and einsum's loops beat matmul's.
HAS_BLAS = sys.platform != "emscripten"
LEAST_PRODUCTS = 30_000
"""The multiplications that repay a call of simd.c."""
CHUNK_CELLS = 1 << 16
"""Numbers in one working block: few enough to stay in the processor's cache."""
MOST_CELLS = 1 << 21
"""A block has at least 256 rows, so that NumPy's loops are long, unless it would then hold more numbers than this."""
LEAST_EXPONENT = -700.0


class Record:
    """Base of the dataclasses whose fields are arrays or other records, and share their first axis.

    That axis runs over the components of one mixture, or over the mixtures of a batch. `record[which]` picks along it.
    """

    __match_args__: ClassVar[tuple[str, ...]]

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__match_args__}

    def arrays(self) -> Iterator[Array]:
        """Every array, also those of the records within."""
        for value in self.as_dict().values():
            yield from value.arrays() if isinstance(value, Record) else (value,)

    def but(self, **changes: Any) -> Self:
        """A record with some other fields."""
        return type(self)(**self.as_dict() | changes)

    def map(self, function: Callable[..., Any], *others: Self) -> Self:
        """A record of `function` applied to each array, and to the same array of the `others`."""
        fields = ([getattr(record, name) for record in (self, *others)] for name in self.__match_args__)
        return type(self)(*(a.map(function, *bs) if isinstance(a, Record) else function(a, *bs) for a, *bs in fields))

    def __getitem__(self, which: Any) -> Self:
        picked = object.__new__(type(self))
        # This picks from the cached properties too, so that they need not be computed again.
        vars(picked).update({name: value[which] for name, value in vars(self).items()})
        return picked

    @classmethod
    def stack(cls, records: Sequence[Self]) -> Self:
        """Records as a batch."""
        fields = ([getattr(record, name) for record in records] for name in records[0].__match_args__)
        return type(records[0])(*(it[0].stack(it) if isinstance(it[0], Record) else np.array(it) for it in fields))

    def unstack(self) -> list[Self]:
        """The inverse of `stack`."""
        fields = (getattr(self, name) for name in self.__match_args__)
        return list(map(type(self), *(it.unstack() if isinstance(it, Record) else it for it in fields)))

    def where(self, which: Mask, other: Self) -> Self:
        """This record's entries where `which` is true, and the other's elsewhere."""
        if which.all():
            return self
        pairs = ((getattr(self, name), getattr(other, name)) for name in self.__match_args__)
        return type(self)(
            *(a.where(which, b) if isinstance(a, Record) else np.where(along(which, a), a, b) for a, b in pairs)
        )


def along(values: "Array | Mask", like: Array) -> "Array | Mask":
    """`values` with axes added at the end, so that it broadcasts against `like`."""
    return values.reshape(*values.shape, *[1] * (like.ndim - values.ndim))


def chunks(n: int, height: int) -> Iterator[slice]:
    """Cut `n` rows into slices, for blocks that hold `height` numbers a row."""
    width = max(CHUNK_CELLS // height, min(256, MOST_CELLS // height), 1)
    return (slice(low, min(low + width, n)) for low in range(0, n, width))


def column_blocks(x: Array) -> Iterator[slice]:
    """Cut the columns of the rows `x` (d, n) into slices, so that work on one slice needs little memory."""
    size = max(1, MOST_CELLS // 8 // x.shape[1])
    return (slice(low, low + size) for low in range(0, len(x), size))


def combine(coefficients: Array, block: Array) -> Array:
    """(K, m) times (m, n), for a long n."""
    if HAS_BLAS:
        return coefficients @ block
    if len(coefficients) * block.size >= LEAST_PRODUCTS and (library := simd.library()):
        return algebra.combine(library, coefficients, block)
    result: Array = np.einsum("km,mn->kn", coefficients, block)
    return result


def accumulate(weights: Array, block: Array) -> Array:
    """(..., K, n) times the transpose of (..., m, n), for a long n."""
    if HAS_BLAS:
        return weights @ block.swapaxes(-1, -2)
    are_paired = weights.ndim <= 3 and weights.shape[:-2] == block.shape[:-2]
    if are_paired and weights.size * block.shape[-2] >= LEAST_PRODUCTS and (library := simd.library()):
        return algebra.accumulate(library, weights, block)
    result: Array = np.einsum("...kn,...mn->...km", weights, block)
    return result


def exponentiate(values: Array) -> None:
    """In place. NumPy takes ten times as long over a result that underflows, so those are set to 0 another way."""
    if values.size and values.min() < LEAST_EXPONENT:
        np.exp(np.maximum(values, LEAST_EXPONENT, out=values), out=values)
        values -= np.exp(np.full(1, LEAST_EXPONENT))
    else:
        np.exp(values, out=values)


def first_largest(block: Array) -> Indices:
    """`argmax` down the K rows of (K, n). NumPy's own walks the short axis, and takes four times as long."""
    k = len(block)
    ranks = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None]
    best = ((block == block.max(axis=0)) * ranks).max(axis=0)
    return np.where(best, k - best, 0).astype(np.intp)


def weighted_sum(values: Array, weights: "Array | None") -> Array:
    """The sum along the last axis."""
    result: Array = values.sum(axis=-1) if weights is None else values @ weights
    return result


def diagonals(matrices: Array) -> Array:
    """The diagonals of (..., d, d), as a read-only (..., d)."""
    return matrices.diagonal(0, -2, -1)


def middle(values: Array) -> Array:
    """The upper median along the last axis. `np.median` would import all of `numpy.ma`."""
    half = values.shape[-1] // 2
    return np.partition(values, half, axis=-1)[..., half]
