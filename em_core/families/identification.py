"""When latent classes cannot be told from the frequencies of the possible rows, however many rows there are."""

import math
from collections.abc import Sequence

from em_core.families.binomial import NOT_IDENTIFIED
from em_core.messages import Message

DEFECTIVE = (((2, 2, 2, 2), 3), ((3, 3, 3), 4), ((3, 4, 4), 5))
"""The levels and k of models with cells enough, and a redundant parameter."""


def unidentified_classes(k: int, weights: int, sizes: Sequence[int]) -> Message | None:
    """Say so if columns with so many levels cannot determine k classes and so many free `weights`."""
    varying = tuple(sorted(size for size in sizes if size > 1))
    parameters = k * sum(size - 1 for size in varying) + weights
    cells = math.prod(varying) - 1
    # Two columns make a matrix, whose factors can be turned without changing their product.
    is_redundant = k > 1 and weights >= k - 1 and (len(varying) < 3 or (varying, k) in DEFECTIVE)
    if parameters > cells or is_redundant:
        return Message(NOT_IDENTIFIED, k=k, parameters=parameters, cells=cells, enough=parameters <= cells)
    return None
