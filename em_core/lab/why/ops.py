"""The bound, the gap and the speed of the tab "Why it works". Ask again while a reply is not `done`."""

from collections.abc import Generator, Iterator
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

from em_core.algorithms import loop
from em_core.data.work import Work
from em_core.lab.call import Call
from em_core.lab.protocol import Sliced, Snapshot, StateRequest, Timed
from em_core.lab.why import step as steps
from em_core.lab.why.chain import ChainSurface, stay_axes
from em_core.lab.why.choices import axes_of
from em_core.lab.why.requests import AxisName, names_of, resume
from em_core.lab.why.speed import approach, overlap
from em_core.lab.why.surface import MixtureSurface, surface_of


class StepRequest(StateRequest, Timed):
    """The step from `state` to `after`, which is taken here if it is not given. An `axis` of "" is that step."""

    earlier: Snapshot | None
    after: Snapshot | None
    axis: str
    plotted: list[int]


class StepPicture(TypedDict):
    """In the objective's own sign. `bounds` are from the E-step before, this one, and the next; null is no value.

    `split` has the bound and the objective before the E-step, after it, and after the M-step. `hidden` names what
    the E-step estimates besides the labels. If the M-step only climbs, `summit` is the height of this E-step's bound
    after `repeats` of them.
    """

    axes: list[AxisName]
    axis: str
    positions: list[float]
    objective: list[float | None]
    bounds: list[list[float | None]]
    old: int
    new: int
    split: list[list[float | None]]
    outcome: Literal["moves", "stays", "collapses", "reseeds"]
    hidden: list[Literal["scales", "cells"]]
    summit: float | None
    repeats: int


class StepReply(Sliced):
    picture: NotRequired[StepPicture]


def step(call: Call[StepRequest]) -> StepReply:
    progress = resume(call, "why step", lambda: _picture(call))
    return (
        {**progress.standing, "picture": progress.result}
        if progress.done
        else {"done": False, "progress": progress.progress}
    )


def _picture(call: Call[StepRequest]) -> Work[StepPicture]:
    args, algorithm = call.args, call.algorithm
    surface = ChainSurface(algorithm) if call.settings.is_chain else surface_of(algorithm)
    state = algorithm.resume(args["state"])
    after = algorithm.resume(args["after"]) if args["after"] else loop.advance(algorithm, state)
    old, new = surface.place(state.fit), surface.place(after.fit)
    earlier = surface.place(algorithm.restore(args["earlier"])) if args["earlier"] else old
    yield None

    split = yield from steps.split(surface, earlier, old, new)
    outcome: Any = "reseeds" if after.reseeds > state.reseeds else "moves"
    if not abs(split[2, 1] - split[1, 1]) > 100 * loop.ROUNDING * max(call.data.total, abs(split[1, 1])):
        outcome = "collapses" if after.status == "collapsed" else "stays"
    axes = axes_of(surface, old, args["plotted"])
    if call.settings.is_chain:  # Its weights are no parameters.
        axes = {it.id: it for it in (*(it for it in axes.values() if it.kind != "weight"), *stay_axes(old))}
    axis = axes.get(args["axis"])
    if not axis and outcome in ("collapses", "stays"):  # There is no step to slice along.
        thin = [it.component for it in after.degenerate if it.kind != "empty"]
        own = [it for it in axes.values() if it.component in thin and it.kind != "along"]
        widths = [it for it in own if it.kind == "width"]
        narrowest = min(widths, key=lambda it: float(it.read(old[None])[0]) - it.span[0], default=None)
        axis = narrowest or next(it for it in [*own, *axes.values()] if it.kind == "place")
    work = steps.along_axis(surface, earlier, old, axis) if axis else steps.along_step(surface, earlier, old, new)
    found = yield from work
    summit, repeats = None, 0
    if call.settings.family.climbs and outcome == "moves" and isinstance(surface, MixtureSurface):
        summit, repeats = yield from steps.summit(surface, old)

    def numbers(heights: Any) -> Any:
        values = (surface.sign * heights).astype(object)
        values[~(np.abs(heights) < 1e200)] = None
        return values.tolist()

    return {
        "axes": names_of(it for it in axes.values() if it.kind != "along"),
        "axis": axis.id if axis else "",
        "positions": found.positions.tolist(),
        "objective": numbers(found.heights),
        "bounds": numbers(found.bounds),
        "old": found.old,
        "new": found.new,
        "split": numbers(split),
        "outcome": outcome,
        "hidden": list(_hidden(call)),
        "summit": summit,
        "repeats": repeats,
    }


def _hidden(call: Call[StepRequest]) -> Iterator[Literal["scales", "cells"]]:
    family = call.settings.family
    if family.robust:
        yield "scales"
    if family.fills_gaps and call.data.gaps is not None:
        yield "cells"


class SpeedRequest(StateRequest, Timed):
    pass


class Speed(TypedDict):
    """The whole run from `state`. `overlap` is the share of the rows that their likeliest components lack."""

    distances: list[float | None]
    limit: float
    rate: float | None
    overlap: float
    status: str


class SpeedReply(Sliced):
    speed: NotRequired[Speed]


def speed(call: Call[SpeedRequest]) -> SpeedReply:
    def measure() -> Generator[Any, None, Speed]:
        distances, limit, rate, end = yield from approach(call.algorithm, call.algorithm.resume(call.args["state"]))
        if call.args["state"].get("unscored"):
            distances[0] = None
        shared = yield from overlap(call.algorithm, end)
        return {"distances": distances, "limit": limit, "rate": rate, "overlap": shared, "status": end.status}

    progress = resume(call, "why speed", measure)
    return (
        {**progress.standing, "speed": progress.result}
        if progress.done
        else {"done": False, "progress": progress.progress}
    )
