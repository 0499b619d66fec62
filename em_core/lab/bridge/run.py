"""Beginning a run, stepping it, and colouring any of its iterations."""

from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from em_core.algorithms import loop
from em_core.algorithms.loop import State
from em_core.lab.bridge import frames
from em_core.lab.bridge.compact_history import compact
from em_core.lab.call import Call, snapshot_of, start_of
from em_core.lab.protocol import Colours, Floats, SessionRequest, Snapshot, Start, Timed, Viewport
from em_core.lab.user_steps import STEPS_BY_USER, ReportedEM
from em_core.messages import Message
from em_core.results.summary import summarize
from em_core.runs.beginning import algorithm_for, first_state
from em_core.settings.explicit_start import CHAIN_KEYS

QUICK_SUMMARY_ROWS = 20_000
"""With more rows than this, the summary of a run that is under way leaves out what costs a pass over them."""


class FrameWanted(TypedDict):
    """The last iteration of a reply is coloured if it is the last one asked for, or `always`."""

    viewport: Viewport | None
    always: bool


class AdvanceRequest(SessionRequest, Timed):
    """Take up to `steps` steps, from `resume` or else from `start`. With neither, a start is drawn first."""

    steps: int
    resume: NotRequired[Snapshot]
    start: NotRequired[Start | None]
    compact: NotRequired[bool]
    frame: NotRequired[FrameWanted | None]


class Frame(Colours):
    """`summary` is the library's result, without `history` and `labels`."""

    summary: NotRequired[dict[str, Any]]


class Advance(Frame):
    """A new run has its `start` and iteration 0, `begun`. If `compact`, some `states` are in `numbers` instead.

    A search for the start reports its progress as `searching`, and as `strength` any lower floor that it needed.
    """

    states: list[Snapshot | None]
    numbers: NotRequired[Floats]
    start: NotRequired[Start]
    begun: NotRequired[Snapshot]
    searching: NotRequired[float]
    strength: NotRequired[float]


def advance(call: Call[AdvanceRequest]) -> Advance:
    args, data, settings = call.args, call.data, call.settings
    reply: Advance = {"states": []}
    if "resume" in args:
        latest, state = args["resume"], call.state(args["resume"])
    else:
        start = args.get("start")
        if start is None and (settings.start == "auto" or settings.restarts):
            return _search(call)
        whole = {"weights", *settings.family.parameters, *["noise_weight"] * settings.noise}
        if settings.is_chain:
            whole |= {*CHAIN_KEYS}
        if start is None or (settings.is_mixture and not whole <= start.keys()):
            drawn = settings if start is None else call.settings_with(start=start)
            start = start_of(snapshot_of(data, first_state(algorithm_for(data, drawn))))
        # Every run begins from plain numbers in the user's units, so that a saved scene replays it to the last bit.
        state = first_state(algorithm_for(data, call.settings_with(start=start)))
        reply["begun"] = latest = snapshot_of(data, state)
        reply["start"] = start
        if settings.traits.variational:
            latest["unscored"] = True

    states: list[State[Any]] = []
    wanted = args.get("frame")
    while len(states) < args["steps"] and state.status == "running" and (not states or call.has_time):
        if wanted and len(states) + 1 == args["steps"]:
            call.algorithm.will_colour()
        states.append(state := loop.advance(call.algorithm, state))
    if args.get("compact"):
        reply["states"], reply["numbers"] = compact(data, states)
    else:
        reply["states"] = [snapshot_of(data, it) for it in states]
    call.remember((states and reply["states"][-1]) or latest, state)

    if not wanted or not (wanted["always"] or len(states) == args["steps"] or state.status != "running"):
        return reply
    return {**reply, **frames.frame(call.algorithm, state, True, wanted["viewport"]), "summary": _summary(call, state)}


class FrameRequest(SessionRequest, total=False):
    """Summarise one iteration, and colour by the same or another: the points if `of_points`, and a `viewport`."""

    summarize: Snapshot
    colour: Snapshot
    of_points: bool
    viewport: Viewport | None


def frame(call: Call[FrameRequest]) -> Frame:
    args = call.args
    colours: Colours = {}
    if "colour" in args:
        state, of_points = call.state(args["colour"]), args.get("of_points", False)
        colours = frames.frame(call.algorithm, state, of_points, args.get("viewport"))
    if "summarize" not in args:
        return cast(Frame, colours)
    return {**colours, "summary": _summary(call, call.state(args["summarize"]))}


def _search(call: Call[AdvanceRequest]) -> Advance:
    """Continue the search for the best start. When it ends, advance from that start."""
    from em_core.results.fitted import run_of
    from em_core.search.search import search

    work = call.work("search", call.args["settings"], lambda: search(call.data, call.settings))
    if not work.done:
        return {"states": [], "searching": max((share for share in work.yielded if share is not None), default=0)}
    found = run_of(work.result)
    strength = found.settings.strength
    request: AdvanceRequest = {**call.args, "start": start_of(snapshot_of(call.data, found.first))}
    request.pop("points", None)
    if strength == call.settings.strength:
        return advance(Call(request))
    request["settings"] = request["settings"] | {"strength": strength}
    return {**advance(Call(request)), "strength": strength}


def _summary(call: Call[SessionRequest], state: State[Any]) -> dict[str, Any]:
    quick = call.data.n > QUICK_SUMMARY_ROWS and state.status == "running"
    with np.errstate(divide="ignore", invalid="ignore"):
        summary = summarize(call.algorithm, state, quick=quick)
    if isinstance(call.algorithm, ReportedEM):
        summary["notes"].insert(0, Message(STEPS_BY_USER))
        # A wrong E-step can give a row no positive responsibility, whose logarithm the ICL needs.
        if not np.isfinite(summary["icl"] or 0):
            summary["icl"] = None
    return summary | {"notes": [str(note) for note in summary["notes"]]}
