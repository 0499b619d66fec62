"""The map of the tab "Why it works". Ask again while a reply is not `done`: each may bring a finer picture."""

from collections.abc import Generator
from itertools import islice
from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.loop import iterate
from em_core.lab.call import Call, snapshot_of, start_of
from em_core.lab.protocol import Sliced, Snapshot, Start
from em_core.lab.why.landscape import ridges, survey
from em_core.lab.why.plane import Held
from em_core.lab.why.plane_request import PlaneRequest, plane_of, refuse_chain
from em_core.lab.why.requests import AxisName, latest, names_of, resume
from em_core.lab.why.surface import surface_of

MOST_AHEAD, AHEAD_COST = 100, 20_000_000
"""How far a run is followed to find the parameters to slice through."""
MOST_HELD_STEPS = 300


class Landmark(TypedDict):
    kind: str
    x: float
    y: float
    objective: float


class Relief(TypedDict):
    """`heights` and `levels` are the objective with the sign that makes higher better, the bottom row first.

    `holding` names the settings that leave only `x` and `y` to be fitted, if any do. `fixed` are those of the two that
    the settings hold now. `rug` has the rows' values on the axis `rug_axis`, if the map is a mean against its width.
    """

    anchor: Snapshot
    axes: list[AxisName]
    x: AxisName
    y: AxisName
    xs: list[float]
    ys: list[float]
    heights: list[float]
    levels: list[float]
    landmarks: list[Landmark]
    rug: list[float]
    rug_axis: int
    holding: list[str] | None
    fixed: list[str]
    sample: int | None


class ReliefReply(Sliced):
    relief: Relief | None


def relief(call: Call[PlaneRequest]) -> ReliefReply:
    progress = resume(call, "why relief", lambda: _reliefs(call))
    return {**progress.standing, "relief": latest(progress)}


def _reliefs(call: Call[PlaneRequest]) -> Generator[Relief | None, None, None]:
    refuse_chain(call)
    anchor, thin = call.args["anchor"], None
    if not anchor:
        most = max(1, min(MOST_AHEAD, AHEAD_COST // surface_of(call.algorithm).cost))
        states = []
        for state in islice(iterate(call.algorithm, call.algorithm.resume(call.args["first"])), most + 1):
            states.append(state)
            yield None
        thin = next((it.component for it in state.degenerate if it.kind != "empty"), None)
        # The last states of a collapse are too thin to show anything but themselves.
        anchor = snapshot_of(call.data, states[(len(states) - 1) // 2 if state.status == "collapsed" else -1])
    plane, axes = plane_of(call, anchor, thin)
    (x, y), rug, rows = names_of([plane.x, plane.y]), ridges(plane), plane.surface.data.n
    for grid in survey(plane):
        yield grid and {
            "anchor": anchor,
            "axes": names_of(axes),
            "x": x,
            "y": y,
            "xs": grid.xs.tolist(),
            "ys": grid.ys.tolist(),
            "heights": grid.heights.ravel().tolist(),
            "levels": grid.levels,
            "landmarks": [
                {"kind": it.kind, "x": it.x, "y": it.y, "objective": plane.surface.sign * it.height}
                for it in grid.landmarks
            ],
            "rug": rug[1].tolist() if rug else [],
            "rug_axis": rug[0] if rug else 0,
            "holding": plane.holding_settings(),
            "fixed": [it.label for it in (plane.x, plane.y) if not plane.is_free(it)],
            "sample": rows if rows < call.data.n else None,
        }


class PathRequest(PlaneRequest):
    states: list[Snapshot]


class Path(TypedDict):
    places: list[list[float]]


def path(call: Call[PathRequest]) -> Path:
    """Where these states lie on the map."""
    plane = plane_of(call, call.args["anchor"])[0]
    mixtures = [plane.surface.place(call.algorithm.restore(it)) for it in call.args["states"]]
    return {"places": plane.coordinates(mixtures).tolist()}


class PlaceRequest(PlaneRequest):
    place: list[float]


class HeldPath(Path):
    status: str


class HeldReply(Sliced):
    path: HeldPath | None


def held(call: Call[PlaceRequest]) -> HeldReply:
    """The places so far of a run from `place`, with all other parameters held."""

    def work() -> Generator[Any, None, None]:
        plane = plane_of(call, call.args["anchor"])[0]
        algorithm = Held(plane)
        start = algorithm.begin(plane.at(*np.array(call.args["place"])[:, None])[0])
        places = []
        for state in islice(iterate(algorithm, start), MOST_HELD_STEPS + 1):
            places += plane.coordinates([state.fit.mixture]).tolist()
            yield {"places": places, "status": state.status}

    progress = resume(call, "why held", work)
    return {**progress.standing, "path": latest(progress)}


class PlacedStart(TypedDict):
    start: Start


def start(call: Call[PlaceRequest]) -> PlacedStart:
    """The start that lies at `place` on the map."""
    plane = plane_of(call, call.args["anchor"])[0]
    return {"start": start_of(plane.surface.describe(plane.at(*np.array(call.args["place"])[:, None])[0]))}
