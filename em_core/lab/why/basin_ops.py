"""The basins on the map. The page keeps each grid and what came of its pieces, so any worker can take any piece."""

from collections.abc import Generator
from typing import NotRequired, TypedDict

import numpy as np

from em_core.lab.call import Call
from em_core.lab.protocol import Sliced
from em_core.lab.why import basins
from em_core.lab.why.plane_request import PlaneRequest, plane_of
from em_core.lab.why.requests import resume


class End(TypedDict):
    status: str
    x: float
    y: float
    objective: float


class SortedStarts(TypedDict):
    """`labels` has an index of `ends` for each start."""

    ends: list[End]
    labels: list[int]
    work: int


class Basins(SortedStarts):
    """The starts are those of a square grid, the bottom row first. One that is yet to be run has the label -1."""

    runs: int


class Stage(TypedDict):
    """A grid with starts to run, in so many `pieces`. `share` is about how much of all the work came before it."""

    grid: Basins
    pieces: int
    share: float


class PlanRequest(PlaneRequest):
    """Without a `grid` it asks for the first. With one, it brings what came of each of its `pieces`."""

    grid: NotRequired[Basins]
    pieces: NotRequired[list[SortedStarts]]


class Plan(TypedDict):
    basins: Basins | None
    next: Stage | None


def plan(call: Call[PlanRequest]) -> Plan:
    """Complete a grid, and give the next."""
    args = call.args
    plane = plane_of(call, args["anchor"])[0]
    if "grid" not in args:
        return {"basins": None, "next": _stage(basins.first_grid())}
    pieces = [basins.Sorted(_ends(it), it["labels"], it["work"]) for it in args["pieces"]]
    done = basins.filled(plane, _grid(args["grid"]), pieces)
    finer = basins.next_grid(done)
    return {"basins": _written(done), "next": _stage(finer) if finer else None}


class SortRequest(PlaneRequest):
    held: bool
    grid: Basins
    piece: int


class SortReply(Sliced):
    sorted: SortedStarts | None


def sort(call: Call[SortRequest]) -> SortReply:
    """Continue to run the starts of one piece."""
    args = call.args

    def work() -> Generator[None, None, basins.Sorted]:
        return basins.sort_piece(plane_of(call, args["anchor"])[0], args["held"], _grid(args["grid"]), args["piece"])

    progress = resume(call, "why basins", work)
    if not progress.done:
        return {**progress.standing, "sorted": None}
    ends, labels, spent = progress.result
    return {**progress.standing, "sorted": {"ends": _written_ends(ends), "labels": labels, "work": spent}}


def _ends(given: SortedStarts) -> list[basins.End]:
    return [basins.End(**it) for it in given["ends"]]


def _written_ends(ends: list[basins.End]) -> list[End]:
    return [End(status=it.status, x=it.x, y=it.y, objective=it.objective) for it in ends]


def _grid(given: Basins) -> basins.Grid:
    labels = np.array(given["labels"], dtype=np.intp)
    return basins.Grid(_ends(given), labels.reshape(round(len(labels) ** 0.5), -1), given["runs"], given["work"])


def _written(grid: basins.Grid) -> Basins:
    ends = _written_ends(grid.ends)
    return {"ends": ends, "labels": grid.labels.ravel().tolist(), "runs": grid.runs, "work": grid.work}


def _stage(grid: basins.Grid) -> Stage:
    return {"grid": _written(grid), "pieces": grid.pieces, "share": basins.share_before(grid)}
