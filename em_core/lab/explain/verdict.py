"""Whether a run is sound. It is not enough that it has not collapsed."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State
from em_core.algorithms.variational import Variational
from em_core.families.degeneracy import doubtful
from em_core.families.structures import STRUCTURES
from em_core.lab.explain.facts import COMPONENTS_IN_USE, coinciding
from em_core.lab.explain.formatter import Sentence, sentence, together
from em_core.lab.kit.fading import in_use
from em_core.messages import Message, Template
from em_core.results.notes import is_held

Tone = Literal["good", "partial", "bad"]

FLAW_EMPTY = Template("{j:component} is empty: it has no points left")
FLAW_HELD = Template("{j:component} sits on {place}, held up by the {remedy}")
FLAW_COLLAPSED = Template("{j:component} collapsed onto {place}")
FLAW_FEW = Template("{j:component} holds only {count:.1f} points' worth")
FLAW_POINT = Template("one point")
FLAW_FLAT = Template("a line{plane:if  or plane|}{running:if | through {n:plural point}}")
TWO_FLAWS = Template("{first}, and {second}")
MORE_FLAWS = Template("{first}; {n} more at fault")
NOT_CURED = Template("Not cured.")
WHY_NOT_CURED = Template("After {iterations:plural iteration}, {flaws}.")
STILL_DEGENERATE = Template("Still degenerate.")
WHY_DEGENERATE = Template("The likelihood stays finite, but {flaws}.")
UNFINISHED = Template("No collapse so far.")
WHY_UNFINISHED = Template("The run had not converged after {iterations:plural iteration}.")
NO_COLLAPSE = Template("No collapse,")
BUT_TWINS = Template("but {twins:and component} have become one.")
BUT_DOUBTFUL = Template("but {flaws}: hardly a cluster. A lower k may suit better.")
CURED = Template("Cured.")
WHY_CURED = Template("It converged in {iterations:plural iteration}, and no component is degenerate.")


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
        lead, why = NOT_CURED, WHY_NOT_CURED
        tone = "bad"
    elif state.degenerate:
        lead, why = STILL_DEGENERATE, WHY_DEGENERATE
    elif state.status != "converged":
        lead, why = UNFINISHED, WHY_UNFINISHED
    elif pair:
        lead, why = NO_COLLAPSE, BUT_TWINS
    elif flaws:
        lead, why = NO_COLLAPSE, BUT_DOUBTFUL
    else:
        lead, why = CURED, WHY_CURED
        tone = "good"
    two = first = flaws[0] if flaws else None
    if len(flaws) > 1:
        two, first = (
            Message(TWO_FLAWS, first=first, second=flaws[1]),
            Message(MORE_FLAWS, first=first, n=len(flaws) - 1),
        )
    rest = Message(why, iterations=iteration, flaws=two, twins=pair)
    if (used := len(in_use(algorithm, state))) < algorithm.settings.k:
        rest = together(rest, Message(COMPONENTS_IN_USE, used=used, k=algorithm.settings.k))
    return {"tone": tone, "lead": str(Message(lead)), "rest": sentence(rest), "flaw": sentence(first) if first else []}


def _flaws(algorithm: Clustering[Any], state: State[Any]) -> Iterator[Message]:
    data, settings, running = algorithm.data, algorithm.settings, state.status == "running"
    for j, kind, rows in state.degenerate:
        if kind == "empty":
            yield Message(FLAW_EMPTY, j=j)
        else:
            shape = FLAW_POINT if kind == "point" else FLAW_FLAT
            place = Message(shape, plane=data.d != 2, running=running, n=len(rows))
            template = FLAW_HELD if is_held(settings, state) else FLAW_COLLAPSED
            yield Message(template, j=j, place=place, remedy=settings.remedy)
    if settings.is_mixture and settings.family.width_name and not running and not state.degenerate:
        # A prior or a tied covariance keeps a component of one point wide, but does not make it a cluster.
        structure = settings.structure
        if structure.shared:
            structure = STRUCTURES["diag" if structure.diagonal else "full"]
        fit, used = state.fit, in_use(algorithm, state)
        counts = algorithm.rows_of(fit.mixture) if isinstance(algorithm, Variational) else fit.weights * data.total
        counts = counts / data.one_row
        for j in used[doubtful(fit.weights[used], fit.moments[used], counts[used], structure)].tolist():
            yield Message(FLAW_FEW, j=j, count=counts[j])
