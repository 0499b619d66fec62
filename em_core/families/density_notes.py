"""What can be wrong with a user's density at the fitted parameters, though it passed the check before the fit."""

from collections.abc import Callable, Iterator

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families.climbing import IMPOSSIBLE
from em_core.messages import Message, Template

PROBES, FEWEST_PROBES = 2_000, 50
"""Random places in the data's box, and how many of them measure a part of it well enough."""
LARGEST_TOTAL = 2.0

IMPOSSIBLE_ROWS = Template(
    "Every component has a density of 0, or NaN, at {rows:rows}. So the likelihood is 0, and this fit means nothing. "
    "Leave out what the family cannot give, or give a `start` that covers it."
)
IMPOSSIBLE_NEW_ROWS = Template(
    "Every component has a density of 0, or NaN, at {rows:rows}. Such a row's label and probabilities mean nothing."
)
TOTAL_ABOVE_ONE = Template(
    "The density of {count:one component|components} {components:and component} adds up to far more than 1, so the "
    "likelihood and BIC mean nothing. Check that the constants of log_density are right for any parameters."
)


def impossible_rows(log_densities: Array) -> list[int]:
    """The rows that none of the components (K, n) can give."""
    rows: list[int] = np.flatnonzero((log_densities <= IMPOSSIBLE).all(axis=0)).tolist()
    return rows


def total_notes(data: Dataset, log_density: Callable[[Array], Array]) -> Iterator[Message]:
    """A density that is at least f on a part of the data's box adds up to at least f times that part's volume."""
    sides = data.high - data.low
    places = data.low + sides * sampling.uniform(sampling.stream(0), PROBES, data.d)
    highest_first = -np.sort(-log_density(places.T), axis=1)
    with np.errstate(divide="ignore"):
        log_volumes = np.log(np.arange(1, PROBES + 1) / PROBES) + np.log(sides).sum()
    least_totals = (highest_first + log_volumes)[:, FEWEST_PROBES:].max(axis=1)
    if components := np.flatnonzero(least_totals > np.log(LARGEST_TOTAL)).tolist():
        yield Message(TOTAL_ABOVE_ONE, components=components, count=len(components))
