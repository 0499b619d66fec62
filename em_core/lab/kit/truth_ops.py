"""A fit scored against what generated the points."""

from typing import NotRequired, TypedDict

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.lab.call import Call
from em_core.lab.protocol import IntegerBuffer, Start, StateRequest
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.preparation import prepare
from em_core.settings.checked import make_settings
from em_core.studies.agreement import adjusted_rand_index, contingency, fitted_weights


class TruthRequest(StateRequest):
    """`origins` has each row's true group, or -1."""

    origins: IntegerBuffer


class ScoreRequest(TruthRequest):
    """`mixture` is the distribution that generated the points."""

    mixture: NotRequired[Start | None]


class Score(TypedDict):
    """The adjusted Rand index of `state`, and the log-likelihood of `mixture`."""

    agreement: float | None
    log_likelihood: NotRequired[float]


def score(call: Call[ScoreRequest]) -> Score:
    reply: Score = {"agreement": _agreement(*_labellings(call))}
    if mixture := call.args.get("mixture"):
        weighted = {name: getattr(call.settings, name) for name in ("sample_weight", "relative_weights", "missing")}
        settings = make_settings(
            len(mixture["weights"]), start=mixture, remedy="none", fix_covariances=True, **weighted
        )
        reply["log_likelihood"] = call.cached(
            "truth",
            mixture,
            lambda: first_state(algorithm_for(prepare(call.slot.points, settings), settings)).objective,
        )
    return reply


class Contingency(TypedDict):
    """For each of `groups`, the weight of its rows in each cluster, and then in the noise if the model has any."""

    groups: list[int]
    counts: list[list[float]]
    agreement: float | None


def table(call: Call[TruthRequest]) -> Contingency:
    origins, found, weights = _labellings(call)
    groups, counts = contingency(origins, found, weights, call.settings.k, call.settings.noise)
    return {"groups": groups, "counts": counts, "agreement": _agreement(origins, found, weights)}


def _labellings(call: Call[TruthRequest]) -> tuple[Indices, Indices, Array]:
    """Give the true group, the cluster and the weight of each row."""
    origins = np.frombuffer(call.args["origins"], dtype=np.int32).astype(np.intp)
    return origins, call.algorithm.labels(call.state(call.args["state"]).fit), fitted_weights(call.data)


def _agreement(origins: Indices, found: Indices, weights: Array) -> float | None:
    known = (origins >= 0) & (weights > 0)
    return adjusted_rand_index(origins[known], found[known], sample_weight=weights[known]) if known.sum() > 1 else None
