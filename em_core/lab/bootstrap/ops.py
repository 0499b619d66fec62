"""How sure a fit is. The page keeps the refits, so any worker can do any range of resamples."""

from typing import NotRequired, TypedDict

import numpy as np

from em_core.lab.call import Call
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.protocol import FloatBuffer, Floats, Sliced, StateRequest
from em_core.studies.bootstrap import USUAL_LEVEL, Refits, Resampler

ROWS_LISTED = 10


class BootstrapRequest(StateRequest):
    resamples: int


class RefitRequest(BootstrapRequest):
    """`count` of the resamples, from the one numbered `first`."""

    first: int
    count: int


class RefitReply(Sliced):
    """The last reply has the fields of the library's `Refits`."""

    numbers: NotRequired[Floats]
    stayed: NotRequired[Floats]
    unfinished: NotRequired[int]


class SummaryRequest(BootstrapRequest):
    """The `numbers` of all the ranges in order, and the sums of their other fields."""

    numbers: FloatBuffer
    stayed: FloatBuffer
    unfinished: int


class IntervalLine(TypedDict):
    """One number of each component. `values` has each one's estimate, low and high, and `texts` the same in words."""

    title: str
    values: list[list[float]]
    texts: list[list[str]]


class UnstableRow(TypedDict):
    row: int
    label: int
    stability: float


class Sureness(TypedDict):
    """`refits` and `unstable` are sentences. `rows` are the least stable, the worst first."""

    refits: str
    lines: list[IntervalLine]
    unstable: str
    rows: list[UnstableRow]
    notes: list[str]


class BootstrapSummary(TypedDict):
    found: Sureness
    stability: Floats


def refit(call: Call[RefitRequest]) -> RefitReply:
    """Continue the refits of `state` to a range of resamples."""
    args = call.args
    numbers = range(args["first"], args["first"] + args["count"])
    work = call.work("bootstrap", (args["settings"], args["state"], numbers), lambda: _resampler(call).refit(numbers))
    if not work.done:
        return {"done": False, "progress": work.progress}
    refits: Refits = work.result
    return {**work.standing, "numbers": refits.numbers, "stayed": refits.stayed, "unfinished": refits.unfinished}


def summarize(call: Call[SummaryRequest]) -> BootstrapSummary:
    """Make the intervals from all the refits."""
    args, resampler = call.args, _resampler(call)
    numbers = np.frombuffer(args["numbers"]).reshape(-1, resampler.size)
    found = resampler.summarize(Refits(numbers, np.frombuffer(args["stayed"]), args["unfinished"]), USUAL_LEVEL)
    refits, unstable = found._heading()
    sureness: Sureness = {
        "refits": refits,
        "lines": [{"title": it.title, "values": it.values, "texts": it.texts()} for it in found._lines],
        "unstable": unstable,
        "rows": [
            {"row": row, "label": int(resampler.labels[row]), "stability": float(found.stability[row])}
            for row in found._least_stable(ROWS_LISTED)
        ],
        "notes": list(map(DialogFormatter().say, found._messages)),
    }
    return {"found": sureness, "stability": found.stability}


def _resampler(call: Call[BootstrapRequest]) -> Resampler:
    """Begin from the snapshot, and never from a state that only this worker has kept, so that all workers agree."""
    state, resamples = call.args["state"], call.args["resamples"]
    return call.cached(
        "resampler",
        (call.args["settings"], state, resamples),
        lambda: Resampler(call.algorithm, call.algorithm.resume(state), resamples, call.settings.seed),
    )
