"""Where the algorithm ends from each start in a plane.

The starts lie on finer and finer grids. A grid's new starts are cut into pieces, which know only the ends that coarser
grids found. So the pieces can be run in any order, on any workers.
"""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.loop import State, advance_many
from em_core.data.arrays import Array, Indices
from em_core.lab.why.plane import Held, Plane

SIDES = (9, 17, 33, 65)
MOST_WORK = 130_000_000
"""After this much, in the units of `Surface.cost`, no finer grid is begun."""
MOST_AT_ONCE = 24
STARTS_A_PIECE = 128
SAME_PLACE, SAME_HEIGHT = 0.02, 2e-4
"""Two runs have the same end if they are this near, as a share of the map and for each row."""


class End(NamedTuple):
    status: str
    """"converged", "max_iter", or "collapsed", which is also a fit that has an empty or held-up component."""
    x: float
    y: float
    objective: float


class Grid(NamedTuple):
    ends: list[End]
    labels: Indices
    """(side, side): an index of `ends` for each start, the bottom row first. It is -1 if the start is yet to be run."""
    runs: int = 0
    work: int = 0

    @property
    def pieces(self) -> int:
        return -(-int(np.count_nonzero(self.labels < 0)) // STARTS_A_PIECE)


class Sorted(NamedTuple):
    """What came of one piece. Its `labels` are indices of its own `ends`, which begin with the grid's."""

    ends: list[End]
    labels: list[int]
    work: int


class Sorter:
    """Runs starts, and tells their ends apart. Mirror images have one objective, but lie apart on the map."""

    def __init__(self, plane: Plane, held: bool, ends: Sequence[End]) -> None:
        self.plane, self.held = plane, Held(plane) if held else None
        self.ends = list(ends)
        self.work = 0
        surface = plane.surface
        self.tolerance = SAME_HEIGHT * (surface.data.total if surface.settings.is_mixture else 0)

    def sort(self, xs: Array, ys: Array) -> Generator[None, None, list[int]]:
        plane, held = self.plane, self.held
        algorithm: Any = held or plane.surface.algorithm
        size = (
            1
            if plane.surface.settings.traits.medoids
            else min(MOST_AT_ONCE, -(-plane.batch_size // (4 if held else 1)))
        )
        labels, running, begun = [0] * len(xs), dict[int, State[Any]](), 0
        while running or begun < len(xs):
            if begun < len(xs) and len(running) <= size // 2:
                fresh = slice(begun, begun + size - len(running))
                for mixture in plane.at(xs[fresh], ys[fresh]).unstack():
                    running[begun] = (held or plane.surface).begin(mixture)
                    begun += 1
                yield None
            states = advance_many([algorithm] * len(running), list(running.values()))
            self.work += len(states) * int(plane.surface.cost)
            places = plane.coordinates([it.fit.mixture if held else plane.surface.place(it.fit) for it in states])
            for index, state, place in zip(list(running), states, places.tolist(), strict=True):
                running[index] = state
                if (label := self._label(state, *place)) is not None:
                    labels[index] = label
                    del running[index]
            yield None
        return labels

    def _label(self, state: State[Any], x: float, y: float) -> int | None:
        """A run that comes right up to a known end need not go on."""
        if state.status == "running":
            return self._known(End("converged", x, y, state.objective), near=0.25)
        return self.label_of(End("collapsed" if state.degenerate else state.status, x, y, state.objective))

    def label_of(self, end: End) -> int:
        """Find the known end that this one is, or else add it."""
        if (label := self._known(end, near=1.0)) is not None:
            return label
        self.ends.append(end)
        return len(self.ends) - 1

    def _known(self, new: End, near: float) -> int | None:
        width, height = self.plane.sizes.tolist()
        for label, end in enumerate(self.ends):
            if end.status == new.status and (
                new.status != "converged"
                or (
                    max(abs(new.x - end.x) / width, abs(new.y - end.y) / height) < near * SAME_PLACE
                    and abs(new.objective - end.objective) <= near * (self.tolerance or SAME_HEIGHT * end.objective)
                )
            ):
                return label
        return None


def first_grid() -> Grid:
    return Grid([], np.full((SIDES[0], SIDES[0]), -1, dtype=np.intp))


def sort_piece(plane: Plane, held: bool, grid: Grid, piece: int) -> Generator[None, None, Sorted]:
    rows, columns = (it[piece * STARTS_A_PIECE :][:STARTS_A_PIECE] for it in np.nonzero(grid.labels < 0))
    xs, ys = (np.linspace(low, high, len(grid.labels)) for low, high in plane.box)
    sorter = Sorter(plane, held, grid.ends)
    # Two components that start exactly alike never part, which no click would bring about.
    labels = yield from sorter.sort(xs[columns], ys[rows] + 1e-3 * plane.sizes[1])
    return Sorted(sorter.ends, labels, sorter.work)


def filled(plane: Plane, grid: Grid, pieces: Sequence[Sorted]) -> Grid:
    """Label the grid's new starts by what came of all its pieces. An end that several have found counts once."""
    sorter = Sorter(plane, False, grid.ends)
    found: list[int] = []
    for piece in pieces:
        numbers = [*range(len(grid.ends)), *map(sorter.label_of, piece.ends[len(grid.ends) :])]
        found += [numbers[label] for label in piece.labels]
    labels = grid.labels.copy()
    labels[labels < 0] = found
    return Grid(sorter.ends, labels, grid.runs + len(found), grid.work + sum(piece.work for piece in pieces))


def next_grid(grid: Grid) -> Grid | None:
    """Make the finer grid, if any. A new start is run only if its neighbours in this grid end differently."""
    is_last = len(grid.labels) >= SIDES[-1] or grid.work > MOST_WORK
    return None if is_last else grid._replace(labels=_refined(grid.labels))


def share_before(grid: Grid) -> float:
    """Guess how much of the work is done before this grid. Each follows the borders, and so doubles the work."""
    return 0.0 if len(grid.labels) == SIDES[0] else len(grid.labels) / SIDES[-1] / 2


def _refined(labels: Indices) -> Indices:
    """A grid twice as fine, with -1 in every cell whose corners differ."""
    finer = np.repeat(np.repeat(labels, 2, axis=0), 2, axis=1)[:-1, :-1]
    corner = labels[:-1, :-1]
    mixed = (corner != labels[1:, :-1]) | (corner != labels[:-1, 1:]) | (corner != labels[1:, 1:])
    for row, column in zip(*np.nonzero(mixed), strict=True):
        finer[2 * row : 2 * row + 3, 2 * column : 2 * column + 3] = -1
    finer[::2, ::2] = labels
    return finer
