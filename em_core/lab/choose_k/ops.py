"""Choosing k. The page asks for one fit at a time and keeps the rows, so a wider range costs only the new fits."""

from dataclasses import fields
from typing import NotRequired, TypedDict, cast, get_type_hints

import numpy as np

from em_core.lab.call import Call, snapshot_of, start_of
from em_core.lab.kit.fading import in_use
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.kit.hurdles import HurdleCure, hurdle_cures
from em_core.lab.own_families import is_own
from em_core.lab.protocol import IntegerBuffer, SessionRequest, Sliced, Start
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for
from em_core.studies.agreement import adjusted_rand_index, fitted_weights
from em_core.studies.selection import ONE_COLUMN_RULES, compare, model_doubt, smaller_fit
from em_core.studies.selection_result import Candidate, by_default, conclude

CRITERIA = {name: kind for name, kind in get_type_hints(Candidate).items() if name != "fit"}
"""The fields of a Candidate that travel. A criterion that the library gains reaches the page's types by itself."""
Criteria = TypedDict("Criteria", CRITERIA)  # type: ignore[misc]


class CandidateRow(Criteria):
    """`start` replays the fit, with `strength` if the search had to lower the floor. `fit` is where it ends.

    `used` counts the components that variational Bayes has not let fade. `ruled` is any warning about units.
    `doubt` is any reason to distrust this k and all larger ones, and `cures` are changes that may remove it.
    """

    status: str
    objective: float
    iterations: int
    used: int
    start: Start
    fit: Start
    strength: NotRequired[float]
    ruled: str
    doubt: str
    cures: list[HurdleCure]


class Earlier(TypedDict):
    """The rows of the same model with a smaller k, in order, and the `fit` of the last."""

    rows: list[Criteria]
    fit: Start


class FitRequest(SessionRequest):
    """`origins` has each row's true group, or -1."""

    earlier: NotRequired[Earlier]
    origins: NotRequired[IntegerBuffer]


class FitReply(Sliced):
    row: NotRequired[CandidateRow]


def fit(call: Call[FitRequest]) -> FitReply:
    """Continue the fit for the settings' k, family and covariance. The last reply has the `row`."""
    settings, slot = call.settings, call.slot
    earlier = call.args.get("earlier")
    smaller = smaller_fit(_candidates(earlier["rows"]), settings.k, earlier["fit"]) if earlier else None
    work = call.work(
        "selection",
        (call.args["settings"], smaller),
        lambda: compare(slot.points, [settings], [settings.k], columns=slot.columns, smaller=smaller),
    )
    if not work.done:
        return {"done": False, "progress": work.progress}
    (candidate,) = work.result.rows
    run = run_of(candidate.fit)
    criteria = {name: getattr(candidate, name) for name in CRITERIA}
    if is_own(asked := call.args["settings"].get("family")):
        criteria["family"] = asked
    if "origins" in call.args:
        origins = np.frombuffer(call.args["origins"], dtype=np.int32)
        weights = fitted_weights(run.data)
        known = (origins >= 0) & (weights > 0)
        if known.any() and np.ptp(origins[known]):
            criteria["ari"] = adjusted_rand_index(
                origins[known], candidate.fit.labels[known], sample_weight=weights[known]
            )
    row: CandidateRow = {
        **cast(Criteria, criteria),
        "strength": run.settings.strength,
        "ruled": " ".join(
            DialogFormatter().say(note) for note in work.result._messages if note.template == ONE_COLUMN_RULES
        ),
        "doubt": DialogFormatter().say(doubt) if (doubt := model_doubt(candidate.fit)) else "",
        "cures": hurdle_cures(run.data, run.settings, run.last.degenerate, slot.columns),
        "status": candidate.fit.status,
        "objective": candidate.fit.objective,
        "iterations": candidate.fit.iterations,
        "used": len(in_use(algorithm_for(run.data, run.settings), run.last)),
        "start": start_of(snapshot_of(run.data, run.first)),
        "fit": start_of(snapshot_of(run.data, run.last)),
    }
    if row["strength"] == settings.strength:
        del row["strength"]
    return {**work.standing, "row": row}


class WinnersRequest(SessionRequest):
    rows: list[Criteria]


class Winners(TypedDict):
    """For each criterion that has a winner, the index of its row. `by_default` says if the winner had no rival."""

    best: dict[str, int]
    by_default: str


def winners(call: Call[WinnersRequest]) -> Winners:
    candidates = _candidates(call.args["rows"])
    best = {name: candidates.index(row) for name, row in conclude(candidates).best.items()}
    return {"best": best, "by_default": str(by_default(candidates) or "")}


def _candidates(rows: list[Criteria]) -> list[Candidate]:
    return [Candidate(*(row.get(field.name) for field in fields(Candidate))) for row in rows]  # type: ignore[arg-type]
