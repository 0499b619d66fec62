"""The steps of a timeline, cut into lanes that lie side by side."""

import math
from typing import Any, TypeAlias

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.timeline import Timeline

MOST_LINKED_STATES = 24
"""To link lanes takes K times the work of a sweep. With more states, a loop along whole sequences is quicker."""
SHORTEST_LANE = 8
LANE_CELLS = 1 << 15
"""The numbers in one matrix for each lane: few enough to stay in the processor's cache."""

Breaks: TypeAlias = "list[Indices | None]"


class Lanes:
    """A grid of `length` steps by `width` lanes. Spare cells are sequences of weight 0, with nothing observed.

    If the lanes are `linked`, each goes on where the one before it ends. Otherwise each holds whole sequences.
    """

    def __init__(self, timeline: Timeline, k: int) -> None:
        steps = len(timeline)
        longest = int(timeline.lengths.max())
        width = 2 ** int(math.log2(max(1, min(steps / SHORTEST_LANE, LANE_CELLS / k**2))))
        length = -(-steps // width)
        self.linked = k <= MOST_LINKED_STATES and longest > 2 * length + SHORTEST_LANE
        if self.linked:
            lanes, positions = np.divmod(np.arange(steps), length)
        else:
            lanes, positions = _whole_sequences(timeline, max(longest, length))
            width = int(lanes[-1]) + 1
            length = int(positions.max()) + 1
        self.length = length
        self.width = width
        self.cells: Indices = positions * width + lanes
        """(T,): where each step lies in the flattened grid."""
        self.starts = timeline.starts
        self.firsts = self.cells[timeline.starts]
        """The steps at which sequences begin, and their cells."""
        self._steps = np.full(length * width, steps)
        self._steps[self.cells] = np.arange(steps)
        self._spare = np.flatnonzero(self._steps == steps)

        begins = np.zeros(length * width, dtype=bool)
        begins[self.firsts] = True
        ends = np.flatnonzero(np.diff(lanes, append=width))
        begins[self.cells[ends[positions[ends] < length - 1]] + width] = True
        if self.linked and steps < length * width:
            begins[steps % length * width + steps // length] = True
        self.begins = begins
        """The cells that do not follow from the step before."""
        self.breaks: Breaks = [None] * length
        """For each step, the lanes that have such a cell."""
        grid = begins.reshape(length, width)
        for step in np.flatnonzero(grid.any(axis=1)).tolist():
            self.breaks[step] = np.flatnonzero(grid[step])
        weights = timeline.weights / (timeline.weights.max() or 1.0)
        self.weights = self.laid_out(weights)
        self.move_weights = self.laid_out(weights * ~timeline.firsts)
        """How much each cell counts, and how much the move into it does. The heaviest sequence counts as 1."""
        self.known = None if timeline.known is None else self.laid_out(timeline.known + 1) - 1
        self.least_weight = float(weights.min(initial=1.0, where=weights > 0))

    def laid_out(self, values: Any) -> Any:
        """Put `values` (..., T) into the flattened grid, with 0 in the spare cells."""
        grid = values.take(self._steps, axis=-1, mode="clip")
        grid[..., self._spare] = 0
        return grid

    def in_order(self, grid: Array) -> Array:
        """Undo `laid_out`."""
        return grid.take(self.cells, axis=-1, mode="clip")


def _whole_sequences(timeline: Timeline, room: int) -> tuple[Indices, Indices]:
    """Give each step a lane and a position. A lane takes the sequences that begin within `room` steps."""
    lanes = np.repeat(timeline.starts // room, timeline.lengths)
    return lanes, np.arange(len(lanes)) - lanes.searchsorted(lanes)
