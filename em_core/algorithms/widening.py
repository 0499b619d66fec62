"""Whether a prior, and not the rows, has decided how wide a component is."""

from collections.abc import Iterator

import numpy as np

from em_core.algorithms.em import EM
from em_core.families.moments import Moments
from em_core.kernels.base import Expectation
from em_core.messages import Message

MUCH_WIDER = 1.5
"""The ratio of deviations above which a user is told."""
FEWEST_ROWS = 10
ROWS_A_COLUMN = 5
"""With fewer rows a component has no reliable width of its own, and the prior is there to give it one."""


def widening_notes(em: EM, components: Moments, expectation: Expectation, cure: Message) -> Iterator[Message]:
    """Name the components that are much wider, in some direction, than the rows that they are responsible for."""
    own = expectation.components
    needed = max(FEWEST_ROWS, ROWS_A_COLUMN * own.means.shape[-1]) * em.data.one_row
    judged = np.flatnonzero((expectation.counts >= needed) & ~em.family.degenerate(own))
    if not len(judged):
        return
    ratios = np.sqrt([components.covariances[it].ratios(own.covariances[it]).max() for it in judged])
    if widened := judged[ratios > MUCH_WIDER].tolist():
        yield Message("fit.widened", components=widened, count=len(widened), times=float(ratios.max()), cure=cure)
