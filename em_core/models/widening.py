"""Whether a prior, and not the rows, has decided how wide a component is."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.families.bound import BoundFamily
from em_core.families.moments import Moments
from em_core.messages import Message, Template

MUCH_WIDER = 1.5
"""The ratio of deviations above which a user is told."""
FEWEST_ROWS = 10
ROWS_A_COLUMN = 5
"""With fewer rows a component has no reliable width of its own, and the prior is there to give it one."""
COUNT_SLACK = 0.25
"""Added to both variances of a count. To give an unseen value a small chance is what its prior is for."""

WIDENED_BY_PRIOR = Template(
    "The prior has made {count:one component|components} {components:and component} up to {times:,.1f} times as wide "
    "as {count:one its|their} rows are. {cure}"
)


def widening_notes(
    family: BoundFamily[Any], components: Moments, own: Moments, counts: Array, cure: Message
) -> Iterator[Message]:
    """Name the components that are much wider, in some direction, than their `counts` rows, whose moments are `own`."""
    needed = max(FEWEST_ROWS, ROWS_A_COLUMN * own.means.shape[-1]) * family.data.one_row
    judged = np.flatnonzero((counts >= needed) & ~family.degenerate(own))
    if not len(judged):
        return
    ratios = np.sqrt([components.covariances[it].ratios(own.covariances[it]).max() for it in judged])
    yield from _much_wider(judged, ratios, cure)


def notes_on_added_rows(
    unpenalised: BoundFamily[Any], components: Any, shares: Array, cure: Message
) -> Iterator[Message]:
    """The same for a family without covariances. It is set against a step without the prior, from `shares` (K, N)."""
    data, every = unpenalised.data, np.arange(len(shares))
    own = unpenalised.maximize(shares, components)
    judged = np.flatnonzero((shares.sum(axis=1) >= FEWEST_ROWS * data.one_row) & ~unpenalised.degenerate(own))
    with_prior, without = (
        unpenalised.moments_given(np.tile(data.mean, (len(every), 1)), it, every)[1][judged] for it in (components, own)
    )
    slack = COUNT_SLACK * unpenalised.declared.whole_numbers
    with_prior[:, unpenalised.declared.categories] = 0.0  # Levels have no width.
    yield from _much_wider(judged, np.sqrt((with_prior + slack) / (without + slack)).max(axis=1), cure)


def _much_wider(judged: Indices, ratios: Array, cure: Message) -> Iterator[Message]:
    if widened := judged[ratios > MUCH_WIDER].tolist():
        yield Message(WIDENED_BY_PRIOR, components=widened, count=len(widened), times=float(ratios.max()), cure=cure)
