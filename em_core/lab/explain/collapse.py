"""What has collapsed or is about to, onto which rows, and why."""

from collections.abc import Iterator, Sequence
from typing import Any

from em_core.algorithms.clustering import ROWS_WHILE_RUNNING
from em_core.families.degeneracy import Degeneracy
from em_core.lab.explain.facts import Facts
from em_core.lab.explain.formatter import say, together
from em_core.messages import Message
from em_core.models.remedies import MAX_RESEEDS
from em_core.results.notes import is_held
from em_core.settings.options import HOLDING_REMEDIES

MOST_TOLD = 3


def present(facts: Facts) -> Iterator[Message]:
    """The faults of this iteration, and then their causes."""
    state, faults = facts.state, facts.state.degenerate
    for fault in faults[:MOST_TOLD]:
        yield _empty(facts, fault.component) if fault.kind == "empty" else _thin(facts, fault)
    if len(faults) > MOST_TOLD:
        yield say("also", js=[fault.component for fault in faults[MOST_TOLD:]])
    if not faults or not facts.traits.mixture:
        return
    thin = [fault for fault in faults if fault.kind != "empty"]
    if not thin:
        yield say("why_empty", noise=facts.settings.noise)
    elif is_held(facts.settings, state):
        many = any(len(fault.rows) > facts.data.d + 1 for fault in thin)
        yield say("still_degenerate", remedy=facts.settings.remedy, many=many)
    else:
        yield from (_cause(facts, thin), say("singularity"))
    if state.status == "collapsed" and state.reseeds >= MAX_RESEEDS:
        yield say("gave_up", tries=state.reseeds)


def upcoming(facts: Facts) -> Iterator[Message]:
    """The faults that the next few iterations bring."""
    remedy, when = facts.settings.remedy, say("next" if facts.steps_left == 1 else "later", n=facts.steps_left)
    for fault in facts.upcoming[:MOST_TOLD]:
        j = fault.component
        common = {"j": j, "worth": _worth(facts, j), "user": facts.by_user, "when": when}
        if fault.kind == "empty":
            yield say("will_empty", **common)
        else:
            place, held = _place(facts, fault), remedy in HOLDING_REMEDIES
            yield say("will_thin", place=place, held=held, remedy=remedy, **common, **_width(facts, j))


def repairs(facts: Facts) -> Iterator[Message]:
    """What the library did to a component besides refitting it."""
    causes = {
        fault.component: say("had_emptied")
        if fault.kind == "empty"
        else say("had_collapsed", place=_place(facts, fault))
        for fault in facts.reseeded
    }
    for j in facts.components_with("reseed")[:MOST_TOLD]:
        yield say("reseeded", j=j, cause=causes.get(j, say("had_failed")))
    if not facts.traits.mixture and not facts.traits.medoids:
        yield from (say("relocated", j=j) for j in facts.components_with("empty")[:MOST_TOLD])
    if not facts.previous and (raised := facts.components_with("floor")):
        yield say("widened", js=raised)


def _place(facts: Facts, fault: Degeneracy) -> Message:
    """What a thin component sits on."""
    n, d = len(fault.rows), facts.data.d
    name = ("one_point" if n == 1 else "one_spot") if fault.kind == "point" else "band" if d == 1 else "flat"
    more = n == ROWS_WHILE_RUNNING and facts.state.status == "running"
    return say(name, rows=fault.rows, n=n, more=more, plane=d > 2)


def _width(facts: Facts, j: int) -> dict[str, Any]:
    return {"noun": facts.settings.family.width_name, "width": facts.deviations[j]}


def _worth(facts: Facts, j: int) -> Message:
    return say("worth" if facts.counts[j] >= 1e-100 else "no_worth", count=facts.counts[j])


def _empty(facts: Facts, j: int) -> Message:
    if facts.traits.mixture:
        return say("empty_component", j=j, worth=_worth(facts, j))
    return say("empty_medoid" if facts.traits.medoids else "empty_centre", j=j, running=facts.state.status == "running")


def _thin(facts: Facts, fault: Degeneracy) -> Message:
    j, collapsed = fault.component, facts.state.status == "collapsed"
    name = "held" if is_held(facts.settings, facts.state) else "collapsed" if collapsed else "thin"
    return say(name, j=j, place=_place(facts, fault), remedy=facts.settings.remedy, **_width(facts, j))


def _cause(facts: Facts, thin: Sequence[Degeneracy]) -> Message:
    structure, d, flats = facts.settings.covariance, facts.data.d, [fault for fault in thin if fault.kind == "flat"]
    detail = None
    if flats and structure == "diag":
        detail = say("why_diagonal")
    elif flats and structure == "full" and all(len(fault.rows) <= d for fault in flats):
        detail = say("why_few" if not facts.settings.family.conditional else "why_exact", needed=d + 1, d=d)
    return together(say("why_soft" if facts.traits.soft else "why_hard"), detail)
