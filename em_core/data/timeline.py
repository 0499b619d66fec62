"""The order of a data set's rows: where each sequence begins, and which steps have no observation."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.messages import Template, refusal

STRETCH = 60
"""A sample is made of stretches of at most so many rows, so that it still shows which state follows which."""
KNOWN_SHARE = 0.3

UNEVEN_WEIGHTS = Template(
    "`sample_weight`, {rows:rows}: {value:g} is not the weight of the other rows of its sequence. A chain counts whole "
    "sequences, so give all the rows of one the same weight, or 0 for a row that was not observed."
)


@dataclass(frozen=True, eq=False)
class Timeline:
    """T steps in order. The N rows of a data set are the steps that were observed; time passes in the others too."""

    firsts: Mask
    """(T,): the steps at which a sequence begins."""
    places: Indices
    """(N,): the step of each row."""
    weights: Array
    """(T,): how many times each step's sequence counts."""
    known: "Indices | None" = None
    """(T,): the state that each step is known to have, or -1."""

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def starts(self) -> Indices:
        """The first step of each sequence."""
        return np.flatnonzero(self.firsts)

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.starts, append=len(self))

    @cached_property
    def heaviest(self) -> float:
        return float(self.weights.max())

    def at_steps(self, values: Array) -> Array:
        """Spread the rows' `values` (..., N) over the steps, with 0 where nothing was observed."""
        if len(self.places) == len(self):
            return values
        spread = np.zeros((*values.shape[:-1], len(self)))
        spread[..., self.places] = values
        return spread

    def at_rows(self, values: Array) -> Array:
        """Keep the `values` (..., T) of the steps that were observed."""
        return values if len(self.places) == len(self) else values.take(self.places, axis=-1)

    def stages(self, k: int) -> Array:
        """Share the rows (K, N) by cutting each sequence into k equal parts, as suits a left-to-right chain."""
        sequences = self.firsts.cumsum()[self.places] - 1
        progress = (self.places - self.starts[sequences] + 0.5) / self.lengths[sequences]
        return np.asarray((k * progress).astype(np.intp) == np.arange(k)[:, None], dtype=np.float64)

    def taken(self, rows: Indices, weights: Array) -> "Timeline":
        """Make the timeline of some rows. A new sequence begins wherever rows were left out, or the weight changes."""
        places = self.places[rows]
        sequences = self.firsts.cumsum()[places]
        follows = (np.diff(rows) == 1) & (np.diff(sequences) == 0) & np.isclose(weights[1:], weights[:-1], atol=0)
        strides = np.where(follows, np.diff(places), 1)
        steps = np.append(0, strides.cumsum())
        firsts = np.zeros(steps[-1] + 1, dtype=bool)
        firsts[steps[np.append(True, ~follows)]] = True
        spans = np.append(strides, 1)
        former_steps = np.repeat(places - steps, spans) + np.arange(len(firsts))
        known = None if self.known is None else self.known[former_steps]
        return Timeline(firsts, steps, np.repeat(weights, spans), known)

    def sample(self, rng: Random, chances: Array, count: int) -> tuple[Indices, Array]:
        """Draw about `count` rows in whole stretches, each as likely as the sum of its rows' `chances` (N,).

        Returns the rows in order, with the weights under which they stand for all.
        """
        sequences = self.firsts.cumsum()[self.places]
        positions = np.arange(len(sequences)) - sequences.searchsorted(sequences)
        stretches = (positions % STRETCH == 0).cumsum() - 1
        totals = np.bincount(stretches, chances).astype(np.float64)
        if self.known is not None:  # A few known states must be in the sample, since they say which state is which.
            labelled = np.bincount(stretches, self.known[self.places] >= 0) > 0
            totals += KNOWN_SHARE * totals.sum() * labelled / max(1, labelled.sum())
        picks = sampling.pick(rng, totals, max(1, count * len(totals) // len(stretches)))
        draws = np.bincount(picks, minlength=len(totals))
        rows = np.flatnonzero(draws[stretches])
        return rows, draws[stretches[rows]] / totals[stretches[rows]] * self.weights[self.places[rows]]


def make_timeline(firsts: Mask, weights: "Array | None", known: "Indices | None" = None) -> Timeline:
    """Make the timeline of a table's rows. A row of weight 0 is a step with no observation."""
    if weights is None:
        return Timeline(firsts, np.arange(len(firsts)), np.ones(len(firsts)), known)
    places = np.flatnonzero(weights)
    of_sequence = np.maximum.reduceat(weights, np.flatnonzero(firsts))[firsts.cumsum() - 1]
    uneven = places[weights[places] < (1 - 1e-9) * of_sequence[places]]
    if len(uneven):
        raise refusal(UNEVEN_WEIGHTS, rows=[int(uneven[0])], value=float(weights[uneven[0]]))
    return Timeline(firsts, places, of_sequence, known)
