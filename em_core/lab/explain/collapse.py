"""What has collapsed or is about to, onto which rows, and why."""

from collections.abc import Iterator, Sequence
from typing import Any

from em_core.algorithms.clustering import ROWS_WHILE_RUNNING
from em_core.families.degeneracy import Degeneracy
from em_core.lab.explain.chain_story import NEVER_VISITED, why_never_visited
from em_core.lab.explain.facts import Facts
from em_core.lab.explain.formatter import together
from em_core.messages import Message, Template
from em_core.models.remedies import MAX_RESEEDS
from em_core.results.notes import is_held
from em_core.settings.options import HOLDING_REMEDIES

MOST_TOLD = 3

ON_ONE_POINT = Template("one point, {rows:rows}")
ON_ONE_SPOT = Template("one spot shared by {more:if at least |}{n:plural point} ({rows:rows})")
ON_A_BAND = Template("a narrow band of {more:if at least |}{n:plural point} ({rows:rows})")
ON_A_FLAT = Template("a line{plane:if  or plane|} through {more:if at least |}{n:plural point} ({rows:rows})")
ON_A_CURVE = Template("a curve through {more:if at least |}{n:plural point} ({rows:rows})")
POINTS_WORTH = Template("{count:digits 2} points' worth")
NO_WORTH = Template("no points' worth")
EMPTY_COMPONENT = Template("Component {j:component} is empty: it holds {worth} of responsibility.")
EMPTY_CENTRE = Template(
    "Centre {j:component} is the nearest to no "
    "point.{running:if  The next iteration moves it to the point that is fitted worst.|}"
)
EMPTY_MEDOID = Template(
    "Cluster {j:component} is empty: under this distance its medoid ties with another, which takes all the points."
)
HELD_BY_REMEDY = Template("Component {j:component} sits on {place}. The {remedy} holds its {noun} at {width:digits 3}.")
THIN_COMPONENT = Template("Component {j:component} has only {place} to fit. Its {noun} is {width:digits 3}.")
JUST_COLLAPSED = Template(
    "Component {j:component} collapsed onto {place}. This M-step took its {noun} from {width:digits 3} to zero, within "
    "rounding, so the plot keeps the last finite parameters."
)
ALSO_DEGENERATE = Template("Also degenerate: {js:and component}.")
WHY_EMPTY = Template(
    "Every point is explained far better by another component{noise:if  or by the noise|}, so the M-step has nothing "
    "to refit this one to. The likelihood stays finite, but the mixture has fewer components than were asked for."
)
WHY_SOFT = Template(
    "The narrower a component, the less it claims of other points, and so the narrower the M-step makes it."
)
WHY_HARD = Template("Hard EM fits a component to its own points alone, and these have no spread in some direction.")
WHY_DIAGONAL = Template("Here its points share one value in some column.")
WHY_ANY_PART = Template("It is enough that its points have no spread in the columns of one family.")
WHY_FEW = Template("It takes {needed} points to give a covariance of {d} columns any volume.")
WHY_EXACT = Template("A regression passes exactly through any {d} points: it takes {needed} to leave a residual.")
WHY_OVERFIT = Template(
    "A curve here has {count} numbers to set, so it can bend through {n:plural point} exactly, noise and all. "
    "That is overfitting: use smaller components, or more points."
)
SINGULARITY = Template(
    "As the width goes to zero, the density there goes to infinity, and the likelihood with it. "
    "That is a singularity of the likelihood: not a local optimum, and not a good fit."
)
FINITE_BUT_DEGENERATE = Template(
    "That keeps the density finite, but the fit is still degenerate: the {remedy} sets this width, not the data, so "
    "the likelihood depends on the strength.{many:if  If the points are a real, tight cluster, lower it.|}"
)
RESEEDING_GAVE_UP = Template("Reseeding gave up after {tries} tries.")
IN_NEXT_ITERATION = Template("in the next iteration")
IN_LATER_ITERATION = Template("{n} iterations from now")
WILL_EMPTY = Template(
    "Component {j:component} holds {worth} of responsibility. "
    "{user:if Under plain EM it would|It will} be found empty {when}."
)
WILL_THIN = Template(
    "Component {j:component} holds {worth} of responsibility, and its {noun} is {width:digits 3}. "
    "{user:if Under plain EM it would|It will} {held:if rest on the {remedy}, over|collapse onto} {place}, {when}."
)
WAS_RESEEDED = Template("Component {j:component} {cause}, so it was reseeded: it begins again on a random point.")
HAD_FAILED = Template("had collapsed or emptied")
HAD_EMPTIED = Template("had no points left")
HAD_COLLAPSED = Template("had collapsed onto {place}")
WAS_RELOCATED = Template("Centre {j:component} had no points, so it was moved to the point that was fitted worst.")
START_WIDENED = Template("The start was thinner than the floor allows, so the floor widened {js:and component}.")


def present(facts: Facts) -> Iterator[Message]:
    """The faults of this iteration, and then their causes."""
    state, faults = facts.state, facts.state.degenerate
    for fault in faults[:MOST_TOLD]:
        yield _empty(facts, fault.component) if fault.kind == "empty" else _thin(facts, fault)
    if len(faults) > MOST_TOLD:
        yield Message(ALSO_DEGENERATE, js=[fault.component for fault in faults[MOST_TOLD:]])
    if not faults or not facts.traits.mixture:
        return
    thin = [fault for fault in faults if fault.kind != "empty"]
    if not thin and facts.settings.is_chain:
        yield why_never_visited(facts, faults[0].component)
    elif not thin:
        yield Message(WHY_EMPTY, noise=facts.settings.noise)
    elif is_held(facts.settings, state):
        many = any(len(fault.rows) > facts.data.d + 1 for fault in thin)
        overfit = _overfitting(facts, thin)
        yield together(Message(FINITE_BUT_DEGENERATE, remedy=facts.settings.remedy, many=many and not overfit), overfit)
    else:
        yield from (_cause(facts, thin), Message(SINGULARITY))
    if state.status == "collapsed" and state.reseeds >= MAX_RESEEDS:
        yield Message(RESEEDING_GAVE_UP, tries=state.reseeds)


def upcoming(facts: Facts) -> Iterator[Message]:
    """The faults that the next few iterations bring."""
    remedy, when = (
        facts.settings.remedy,
        Message(IN_NEXT_ITERATION if facts.steps_left == 1 else IN_LATER_ITERATION, n=facts.steps_left),
    )
    for fault in facts.upcoming[:MOST_TOLD]:
        j = fault.component
        common = {"j": j, "worth": _worth(facts, j), "user": facts.by_user, "when": when}
        if fault.kind == "empty":
            yield Message(WILL_EMPTY, **common)
        else:
            place, held = _place(facts, fault), remedy in HOLDING_REMEDIES
            yield Message(WILL_THIN, place=place, held=held, remedy=remedy, **common, **_width(facts, j))


def repairs(facts: Facts) -> Iterator[Message]:
    """What the library did to a component besides refitting it."""
    causes = {
        fault.component: Message(HAD_EMPTIED)
        if fault.kind == "empty"
        else Message(HAD_COLLAPSED, place=_place(facts, fault))
        for fault in facts.reseeded
    }
    for j in facts.components_with("reseed")[:MOST_TOLD]:
        yield Message(WAS_RESEEDED, j=j, cause=causes.get(j, Message(HAD_FAILED)))
    if not facts.traits.mixture and not facts.traits.medoids:
        yield from (Message(WAS_RELOCATED, j=j) for j in facts.components_with("empty")[:MOST_TOLD])
    if not facts.previous and (raised := facts.components_with("floor")):
        yield Message(START_WIDENED, js=raised)


def _place(facts: Facts, fault: Degeneracy) -> Message:
    """What a thin component sits on."""
    n, d = len(fault.rows), facts.data.d
    if fault.kind == "point":
        template = ON_ONE_POINT if n == 1 else ON_ONE_SPOT
    else:
        template = ON_A_CURVE if facts.settings.family.has_curves else ON_A_BAND if d == 1 else ON_A_FLAT
    more = n == ROWS_WHILE_RUNNING and facts.state.status == "running"
    return Message(template, rows=fault.rows, n=n, more=more, plane=d > 2)


def _width(facts: Facts, j: int) -> dict[str, Any]:
    return {"noun": facts.settings.family.width_name, "width": facts.deviations[j]}


def _worth(facts: Facts, j: int) -> Message:
    return Message(POINTS_WORTH if facts.counts[j] >= 1e-100 else NO_WORTH, count=facts.counts[j])


def _empty(facts: Facts, j: int) -> Message:
    if facts.traits.mixture:
        return Message(NEVER_VISITED if facts.settings.is_chain else EMPTY_COMPONENT, j=j, worth=_worth(facts, j))
    return Message(EMPTY_MEDOID if facts.traits.medoids else EMPTY_CENTRE, j=j, running=facts.state.status == "running")


def _thin(facts: Facts, fault: Degeneracy) -> Message:
    j, collapsed = fault.component, facts.state.status == "collapsed"
    template = (
        HELD_BY_REMEDY if is_held(facts.settings, facts.state) else JUST_COLLAPSED if collapsed else THIN_COMPONENT
    )
    return Message(template, j=j, place=_place(facts, fault), remedy=facts.settings.remedy, **_width(facts, j))


def _overfitting(facts: Facts, thin: Sequence[Degeneracy]) -> Message | None:
    """Say so if a curve has no more points than numbers to fit them with."""
    if not facts.settings.family.has_curves:
        return None
    count = facts.state.fit.family.n_parameters(1) - 1  # One number is its width.
    few = [len(fault.rows) for fault in thin if 1 < len(fault.rows) <= count]
    return Message(WHY_OVERFIT, count=count, n=few[0]) if few else None


def _cause(facts: Facts, thin: Sequence[Degeneracy]) -> Message:
    structure, d, flats = facts.settings.structure, facts.data.d, [fault for fault in thin if fault.kind == "flat"]
    detail = None
    if facts.settings.family.has_curves:
        detail = _overfitting(facts, flats)
    elif facts.settings.family.made_for_table:
        detail = Message(WHY_ANY_PART)
    elif flats and structure.diagonal and not structure.round:
        detail = Message(WHY_DIAGONAL)
    elif flats and structure.free_tilt and all(len(fault.rows) <= d for fault in flats):
        detail = Message(WHY_FEW if not facts.settings.family.conditional else WHY_EXACT, needed=d + 1, d=d)
    return together(Message(WHY_SOFT if facts.traits.soft else WHY_HARD), detail)
