"""The map of the tab "Why it works". Ask again while a reply is not `done`: each may bring a finer picture."""

from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.loop import iterate
from em_core.data import sampling
from em_core.lab.call import Call, snapshot_of, start_of
from em_core.lab.protocol import SessionRequest, Sliced, Snapshot, Start, Timed
from em_core.lab.why import basins as sorting
from em_core.lab.why.axes import Axis
from em_core.lab.why.choices import axes_of
from em_core.lab.why.landscape import ridges, survey
from em_core.lab.why.plane import Held, Plane
from em_core.lab.why.requests import AxisName, latest, names_of, resume
from em_core.lab.why.surface import Surface, surface_of
from em_core.messages import Template, refusal
from em_core.runs.beginning import algorithm_for

MOST_ROWS, MOST_MEDOID_ROWS = 1_000, 400
"""With more rows, a sample stands for them."""
MOST_AHEAD, AHEAD_COST = 100, 20_000_000
"""How far a run is followed to find the parameters to slice through."""
MOST_HELD_STEPS = 300

ONLY_ONE_PARAMETER = Template("A map needs two parameters, and this model has only one. Raise k.")
MAP_WITH_PINS = Template("A map starts runs from anywhere on it, which pins do not allow. Lift the pins to see it.")
MAP_OF_CHAIN = Template(
    "A chain has no map. A map scores thousands of parameters on a sample of the rows, and a sample would break up "
    "their order. Bound shows a slice along any one parameter, and Restarts shows the optima."
)


class PlaneRequest(SessionRequest, Timed):
    """A plane through `anchor`, for a run that began at `first`. With no anchor it is where that run is heading.

    `x` and `y` are ids of axes. One that is not known gets a default: two places or, with `ridges`, a mean and width.
    """

    first: Snapshot
    anchor: Snapshot | None
    x: str
    y: str
    ridges: bool
    plotted: list[int]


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
    _refuse_chain(call)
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
    plane, axes = _plane(call, anchor, thin)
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


def _sampled(call: Call[PlaneRequest]) -> Surface:
    if call.settings.pins is not None:
        raise refusal(MAP_WITH_PINS)
    data, most = call.data, MOST_MEDOID_ROWS if call.settings.traits.medoids else MOST_ROWS
    if data.n > most:
        whole = data
        data = whole.remember(
            ("map sample", most),
            lambda: whole.sampled(*sampling.sample(sampling.stream(0), whole.n, whole.weights, most)),
        )
    return surface_of(algorithm_for(data, call.settings))


def _refuse_chain(call: Call[PlaneRequest]) -> None:
    if call.settings.is_chain:
        raise refusal(MAP_OF_CHAIN)


def _plane(call: Call[PlaneRequest], anchor: Snapshot | None, thin: int | None = None) -> tuple[Plane, list[Axis]]:
    """Also returns all the axes to choose from. `thin` is a component that is about to collapse."""
    _refuse_chain(call)
    args, surface = call.args, _sampled(call)
    first, through = (surface.place(call.algorithm.restore(it)) for it in (args["first"], anchor or args["first"]))
    axes = axes_of(surface, through, args["plotted"])
    everything = list(axes.values())

    def pairs() -> Iterator[tuple[Axis, Axis]]:
        """The best first."""
        if args["x"] in axes:
            others = sorted(everything, key=lambda it: (it.id != args["y"], it.kind != axes[args["x"]].kind))
            yield from ((axes[args["x"]], it) for it in others)
        if args["ridges"] or thin is not None:
            widths = sorted((it for it in everything if it.kind == "width"), key=lambda it: it.component != thin)
            for width in widths:
                own = (it for it in everything if (it.component, it.column) == (width.component, width.column))
                yield from ((it, width) for it in own if it.kind == "place")
        x = everything[0]
        yield from ((x, it) for it in sorted(everything, key=lambda it: it.kind != x.kind))

    x, y = next((pair for pair in pairs() if not pair[0].clashes(pair[1])), (None, None))
    if not x or not y:
        raise refusal(ONLY_ONE_PARAMETER)
    return Plane(surface, through, x, y, (x.span_with(first, through), y.span_with(first, through))), everything


class BasinsRequest(PlaneRequest):
    held: bool


class End(TypedDict):
    status: str
    x: float
    y: float
    objective: float


class Basins(TypedDict):
    """`labels` has an index of `ends` for each start of a square grid, the bottom row first."""

    ends: list[End]
    labels: list[int]
    runs: int


class BasinsReply(Sliced):
    basins: Basins | None


def basins(call: Call[BasinsRequest]) -> BasinsReply:
    def work() -> Generator[Any, None, None]:
        return sorting.basins(_plane(call, call.args["anchor"])[0], call.args["held"])

    progress = resume(call, "why basins", work)
    if not (found := latest(progress)):
        return {**progress.standing, "basins": None}
    ends, labels = [it._asdict() for it in found.ends], found.labels.ravel().tolist()
    return {**progress.standing, "basins": {"ends": ends, "labels": labels, "runs": found.runs}}


class PathRequest(PlaneRequest):
    states: list[Snapshot]


class Path(TypedDict):
    places: list[list[float]]


def path(call: Call[PathRequest]) -> Path:
    """Where these states lie on the map."""
    plane = _plane(call, call.args["anchor"])[0]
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
        plane = _plane(call, call.args["anchor"])[0]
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
    plane = _plane(call, call.args["anchor"])[0]
    return {"start": start_of(plane.surface.describe(plane.at(*np.array(call.args["place"])[:, None])[0]))}
