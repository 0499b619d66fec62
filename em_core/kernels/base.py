"""The interface of a kernel. Its own methods are the textbook's, so a family with no kernel is slower, never wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from em_core.data.arrays import Array, Mask, Record, chunks
from em_core.data.scores import harden, keep_to_known, normalize
from em_core.families.bound import BoundFamily
from em_core.families.moments import counts_of
from em_core.models.mixture import Mixture, e_step, log_joint

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_CANCELLATION = 1e5
"""How many times larger than their sum the terms of a fast sum may be. This leaves eleven digits."""

Blocks = Iterator[tuple[slice, Array]]
"""A (K, N) array in pieces, so that memory does not grow with K x N."""
Bytes: TypeAlias = "NDArray[np.uint8]"


def as_bytes(blocks: Blocks, k: int, n: int) -> Bytes:
    """Responsibilities (k, n) from 0 to 255, which is enough to colour the rows."""
    out = np.empty((k, n), dtype=np.uint8)
    for rows, block in blocks:
        out[:, rows] = block * 255 + 0.5
    return out


@dataclass(eq=False)
class Expectation(Record):
    """What one pass over the data finds: a mixture's scores, and all that the next M-step needs."""

    counts: Array
    """Each component's share of the rows."""
    components: Any
    """What `BoundFamily.maximize` gives for those shares."""
    log_likelihood: Any
    objective: Any
    exact: Any = True
    """False if the sums were taken in a way that loses digits when a component shrinks."""


Way = Callable[[Any], Expectation]


def in_two_ways(batch: Mixture, suits: Mask, quickly: Way, exactly: Way) -> Expectation:
    """Take the mixtures of a batch `quickly` where that `suits` them, and the others `exactly`."""
    if suits.all() or not suits.any():
        return quickly(batch) if suits.all() else exactly(batch)
    joined = exactly(batch[~suits]).map(lambda *parts: np.concatenate(parts), quickly(batch[suits]))
    return joined[suits.argsort(kind="stable").argsort()]


class Kernel:
    """Computes expectations for one family on one data set. `hard` gives each row wholly to one component."""

    least_batch: float = 2
    """The fewest mixtures for which a batch is quicker than `expect_if_healthy` on one after another."""
    colouring = False
    """A hint that `responsibility_bytes` will be asked of the next mixture to be scored."""

    def __init__(self, family: BoundFamily[Any], hard: bool) -> None:
        self.family = family
        self.data = family.data
        self.hard = hard

    def expect_exactly(self, mixture: Mixture) -> Expectation:
        shares, log_likelihood, objective = e_step(self.family, mixture, hard=self.hard)
        components = self.family.maximize(shares, mixture.components)
        return Expectation(counts_of(shares), components, log_likelihood, objective)

    def expect(self, mixture: Mixture) -> Expectation:
        """By the quickest way that is accurate for this mixture."""
        return self.expect_exactly(mixture)

    def expect_if_healthy(self, mixture: Mixture, limit: Array) -> Expectation | None:
        """The same, but only if the kernel can tell at no cost that the usual checks of a step would find nothing.

        Every component then has weight, is far from collapse and from the variances `limit`, and has lost no digits.
        """
        return None

    def expect_many(self, batch: Mixture, most_cancellation: float = MOST_CANCELLATION) -> Expectation:
        """`expect` for a batch of mixtures."""
        return Expectation.stack([self.expect(batch[index]) for index in range(len(batch.weights))])

    def lost_digits(self, expectation: Expectation, components: Any, most: float = MOST_CANCELLATION) -> Mask:
        """Whether the `components` that came from an expectation are too narrow for the digits of its sums."""
        return np.zeros(expectation.counts.shape[:-1], dtype=bool)

    def cost(self, k: int) -> float:
        """The work of one mixture in a batch. The unit is one row and Gaussian in two columns, by features."""
        return 2 * self.exact_cost(k)

    def exact_cost(self, k: int) -> float:
        d = self.data.d
        tilted = not self.family.structure.diagonal
        return 10_000 + k * (5_000 + self.data.n * (1 + d + tilted * d * d / 50) + d * (6 + tilted * d * (6 + d / 8)))

    def log_joint(self, x: Array, mixture: Mixture) -> Blocks:
        for rows in chunks(x.shape[1], len(mixture.weights) + 2 * len(x)):
            yield rows, log_joint(self.family, x[:, rows], mixture)

    def own_scores(self, mixture: Mixture) -> Blocks:
        """Give `log_joint` of the data set's own rows. One with a known label has a score for its component alone."""
        for rows, block in self.log_joint(self.data.observed, mixture):
            yield rows, keep_to_known(block, self.data.known, rows)

    def responsibilities(self, mixture: Mixture) -> Blocks:
        """For the data set's own rows."""
        for rows, block in self.own_scores(mixture):
            (harden if self.hard else normalize)(block)
            yield rows, block

    def impute(self, x: Array, mixture: Mixture, responsibilities: Array) -> Array:
        """(d, n): the expected value of each missing cell of `x`."""
        return self.family.impute(x, mixture.components, responsibilities)

    def responsibility_bytes(self, mixture: Mixture) -> Bytes:
        return as_bytes(self.responsibilities(mixture), len(mixture.weights) + self.family.model.noise, self.data.n)
