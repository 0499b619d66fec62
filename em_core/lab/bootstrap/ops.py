"""How sure a fit is."""

from typing import NotRequired, TypedDict

from em_core.lab.call import Call
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.protocol import Floats, Sliced, StateRequest
from em_core.studies.bootstrap import USUAL_LEVEL, run_bootstrap

ROWS_LISTED = 10


class BootstrapRequest(StateRequest):
    resamples: int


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


class BootstrapReply(Sliced):
    found: NotRequired[Sureness]
    stability: NotRequired[Floats]


def run(call: Call[BootstrapRequest]) -> BootstrapReply:
    """Continue the bootstrap of `state`. The last reply has what was `found`."""
    state, resamples, seed = call.args["state"], call.args["resamples"], call.settings.seed
    key = call.args["settings"], state, resamples
    work = call.work(
        "bootstrap", key, lambda: run_bootstrap(call.algorithm, call.state(state), resamples, USUAL_LEVEL, seed)
    )
    if not work.done:
        return {"done": False, "progress": work.progress}
    found, labels = work.result, call.algorithm.labels(call.state(state).fit)
    refits, unstable = found._heading()
    sureness: Sureness = {
        "refits": refits,
        "lines": [{"title": it.title, "values": it.values, "texts": it.texts()} for it in found._lines],
        "unstable": unstable,
        "rows": [
            {"row": row, "label": int(labels[row]), "stability": float(found.stability[row])}
            for row in found._least_stable(ROWS_LISTED)
        ],
        "notes": list(map(DialogFormatter().say, found._messages)),
    }
    return {**work.standing, "found": sureness, "stability": found.stability}
