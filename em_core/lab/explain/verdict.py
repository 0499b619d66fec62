"""Whether a run is sound. It is not enough that it has not collapsed."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State
from em_core.algorithms.variational import Variational
from em_core.families.degeneracy import doubtful
from em_core.families.structures import STRUCTURES
from em_core.lab.explain.facts import coinciding, in_use
from em_core.lab.explain.formatter import Sentence, say, sentence, together
from em_core.messages import Message
from em_core.results.notes import is_held

Tone = Literal["good", "partial", "bad"]


class Verdict(TypedDict):
    """`lead` and `rest` judge the run as a cure. `flaw` names the first thing that is wrong with it, if any is."""

    tone: Tone
    lead: str
    rest: Sentence
    flaw: Sentence


def judge(algorithm: Clustering[Any], state: State[Any], iteration: int) -> Verdict:
    """`iteration` is the state's number on the page."""
    flaws = list(_flaws(algorithm, state))
    pair = coinciding(algorithm, state)
    tone: Tone = "partial"
    if state.status == "collapsed" or any(fault.kind == "empty" for fault in state.degenerate):
        name, tone = "failed", "bad"
    elif state.degenerate:
        name = "degenerate"
    elif state.status != "converged":
        name = "unfinished"
    elif pair or flaws:
        name = "twins" if pair else "doubtful"
    else:
        name, tone = "cured", "good"
    two = first = flaws[0] if flaws else None
    if len(flaws) > 1:
        two, first = say("two_flaws", first=first, second=flaws[1]), say("more_flaws", first=first, n=len(flaws) - 1)
    rest = say(f"{name}_why", iterations=iteration, flaws=two, twins=pair)
    if (used := len(in_use(algorithm, state))) < algorithm.settings.k:
        rest = together(rest, say("in_use", used=used, k=algorithm.settings.k))
    return {"tone": tone, "lead": str(say(name)), "rest": sentence(rest), "flaw": sentence(first) if first else []}


def _flaws(algorithm: Clustering[Any], state: State[Any]) -> Iterator[Message]:
    data, settings, running = algorithm.data, algorithm.settings, state.status == "running"
    for j, kind, rows in state.degenerate:
        if kind == "empty":
            yield say("flaw_empty", j=j)
        else:
            place = say(f"flaw_{kind}", plane=data.d != 2, running=running, n=len(rows))
            name = "flaw_held" if is_held(settings, state) else "flaw_collapsed"
            yield say(name, j=j, place=place, remedy=settings.remedy)
    if settings.is_mixture and settings.family.width_name and not running and not state.degenerate:
        # A prior or a tied covariance keeps a component of one point wide, but does not make it a cluster.
        structure = STRUCTURES["full"] if settings.covariance == "tied" else settings.structure
        fit, used = state.fit, in_use(algorithm, state)
        counts = algorithm.rows_of(fit.mixture) if isinstance(algorithm, Variational) else fit.weights * data.total
        counts = counts / data.one_row
        for j in used[doubtful(fit.weights[used], fit.moments[used], counts[used], structure)].tolist():
            yield say("flaw_few", j=j, count=counts[j])
