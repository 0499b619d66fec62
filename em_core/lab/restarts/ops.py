"""A census of starts. The page keeps the trials, so a census can be stopped, extended, or taken up by a new worker."""

from typing import NotRequired, TypedDict

import numpy as np

from em_core.algorithms.em import EM
from em_core.lab.call import Call, start_of
from em_core.lab.kit.fading import in_use
from em_core.lab.protocol import SessionRequest, Sliced, Start
from em_core.results.notes import doubts
from em_core.studies.census import Optimum, Trial, run_census, wilson_interval
from em_core.studies.census import tally as tally_trials

KINDS = ("point", "flat", "empty")
"""A run with several faults is filed under the first of these that it has."""
DIGITS = bytes.maketrans(bytes([*range(36), 255]), b"0123456789abcdefghijklmnopqrstuvwxyz-")

Ending = tuple[int, str, float]
"""A trial's seed, outcome and objective."""


class CensusRequest(SessionRequest):
    """`count` starts from the settings' seed. With another `job`, work that was under way begins again."""

    count: int
    job: NotRequired[int]
    rows: NotRequired[list[int]]


class TrialParameters(TypedDict, total=False):
    """Where a trial began and ended, for its thumbnail. `faulty` are the degenerate components.

    `labels` has a base-36 digit for each of the request's `rows`, or "-" for noise. `used` counts the components that
    variational Bayes has not let fade.
    """

    start: Start
    end: Start
    faulty: list[int]
    reseeds: int
    used: int
    labels: str


class TrialReport(TrialParameters):
    """It has the details only if the request has `rows`."""

    seed: int
    outcome: str
    objective: float
    iterations: int


class CensusReply(Sliced):
    trials: list[TrialReport]


class TallyRequest(SessionRequest):
    censuses: list[list[Ending]]


class Rate(TypedDict):
    count: int
    interval: tuple[float, float]


class Rates(TypedDict):
    n: int
    collapsed: Rate
    missed: Rate


class Group(TypedDict):
    outcome: str
    seeds: list[int]
    objective: NotRequired[float]


class Tally(TypedDict):
    """The `rates` of each census, and the `groups` of the first."""

    rates: list[Rates]
    groups: list[Group]


def census(call: Call[CensusRequest]) -> CensusReply:
    """Continue the census, and report the trials that end."""
    args, settings = call.args, call.settings
    key = args["settings"], args["count"], args.get("job")
    work = call.work("census", key, lambda: run_census(call.data, settings, args["count"]))
    trials = [_report(call, it) for it in work.yielded if isinstance(it, Trial)]
    return {**work.standing, "trials": trials}


def tally(call: Call[TallyRequest]) -> Tally:
    """Sum up `censuses`, each a list of endings. They differ only in how their starts were drawn.

    The best optimum is the best sound one that any of them found. Held parameters come from the start, so with
    those each census has fitted a model of its own, and is compared only with itself.
    """
    censuses = call.args["censuses"]
    if call.settings.fix_covariances or call.settings.fix_weights:
        best = [_at_best(call, [endings])[0] for endings in censuses]
    else:
        best = _at_best(call, censuses)
    rates: list[Rates] = [
        {
            "n": len(endings),
            "collapsed": _rate(sum(outcome in KINDS for _, outcome, _ in endings), len(endings)),
            "missed": _rate(len(endings) - len(seeds), len(endings)),
        }
        for endings, seeds in zip(censuses, best, strict=True)
    ]
    return {"rates": rates, "groups": _groups(call, censuses[0], best[0])}


def _report(call: Call[CensusRequest], trial: Trial) -> TrialReport:
    algorithm = call.algorithm
    state, kinds = algorithm.resume(trial.final), {fault["kind"] for fault in trial.degenerate}
    if kinds:
        outcome = min(kinds, key=KINDS.index)
    elif trial.status != "converged":
        outcome = "unfinished"
    else:
        outcome = "doubtful" if isinstance(algorithm, EM) and doubts(algorithm, state.fit.mixture) else "optimum"
    report: TrialReport = {
        "seed": trial.seed,
        "outcome": outcome,
        "objective": trial.objective,
        "iterations": trial.iterations,
    }
    if "rows" not in call.args:
        return report
    rows = call.args["rows"]
    if call.settings.is_chain:  # A step's state depends on its neighbours, which are not among these rows.
        labels = algorithm.labels(state.fit)[rows]
    else:
        labels = algorithm.labels(state.fit, call.data.points[rows])
    return report | {
        "start": start_of(trial.start),
        "end": start_of(trial.final),
        "faulty": [fault["component"] for fault in trial.degenerate],
        "reseeds": state.reseeds,
        "used": len(in_use(algorithm, state)),
        "labels": bytes(labels.astype(np.uint8)).translate(DIGITS).decode(),
    }


def _optima(call: Call[TallyRequest], endings: list[Ending], outcome: str) -> list[Optimum]:
    trials = [Trial(seed, "converged", objective, 0, [], {}, {}) for seed, it, objective in endings if it == outcome]
    return tally_trials(trials, call.data, call.settings).optima


def _at_best(call: Call[TallyRequest], censuses: list[list[Ending]]) -> list[set[int]]:
    """For each census, the seeds that reached the best sound optimum of them all."""
    pooled = [(index, ending) for index, endings in enumerate(censuses) for ending in endings]
    found: list[set[int]] = [set() for _ in censuses]
    for optimum in _optima(call, [(place, it[1], it[2]) for place, (_, it) in enumerate(pooled)], "optimum")[:1]:
        for index, (seed, _, _) in (pooled[place] for place in optimum.seeds):
            found[index].add(seed)
    return found


def _groups(call: Call[TallyRequest], endings: list[Ending], best: set[int]) -> list[Group]:
    """The best optimum, each kind of collapse, the other optima from the best down, and what did not finish."""

    def optima(outcome: str, among: list[Ending]) -> list[Group]:
        found = _optima(call, among, outcome)
        return [{"outcome": outcome, "objective": it.objective, "seeds": sorted(it.seeds)} for it in found]

    def plain(outcome: str) -> Group:
        return {"outcome": outcome, "seeds": sorted(seed for seed, it, _ in endings if it == outcome)}

    top = optima("optimum", [ending for ending in endings if ending[0] in best])
    rest = [ending for ending in endings if ending[0] not in best]
    groups: list[Group] = [
        *(group | {"outcome": "best"} for group in top),
        *map(plain, KINDS),
        *optima("optimum", rest),
        *optima("doubtful", rest),
        plain("unfinished"),
    ]
    return [group for group in groups if group["seeds"]]


def _rate(hits: int, n: int) -> Rate:
    return {"count": hits, "interval": wilson_interval(hits, n)}
