"""The account of one iteration: a title, what is wrong if anything is, and what moved."""

from collections.abc import Iterator
from typing import Literal, TypedDict

import numpy as np

from em_core.algorithms.variational import COMPONENTS_FADED
from em_core.lab.explain import chain_story, collapse
from em_core.lab.explain.facts import COMPONENTS_IN_USE, SURE, Facts, coinciding
from em_core.lab.explain.flat_areas import flat_areas
from em_core.lab.explain.formatter import Sentence, sentence, together
from em_core.lab.explain.moves import moves
from em_core.lab.kit.fading import in_use
from em_core.lab.user_steps import STEPS_BY_USER
from em_core.messages import Message, Template
from em_core.results.notes import COMPONENT_COLLAPSED, COMPONENT_EMPTY, COMPONENT_HELD, is_held, notes_on
from em_core.results.summary import objective_name, unclaimed

MOST_HIGHLIGHTED = 600
ROUNDING = 1e-11
"""A change in the objective that is a smaller share of it than this means nothing."""
TOLD_IN_FULL = (COMPONENT_COLLAPSED, COMPONENT_HELD, COMPONENT_EMPTY, COMPONENTS_FADED)
"""The result's notes that the account replaces."""

Tone = Literal["good", "bad", ""]

TITLE_COLLAPSED = Template("Collapsed")
TITLE_EMPTY = Template("A {group} is empty")
TITLE_HELD = Template("Held up by the {remedy}")
TITLE_DEGENERATE = Template("Degenerate")
TITLE_RESEEDED = Template("Reseeded")
TITLE_COMING = Template("About to {thin:if collapse|lose a component}")
TITLE_TWINS = Template("Two components coincide")
TITLE_CONVERGED = Template("Converged")
TITLE_MAX_ITER = Template("Out of iterations")
TITLE_HALF = Template("After the {half}-step")
TITLE_RUNNING = Template("{rising:if Climbing|Under way}")
TITLE_START = Template("The start")
TITLE_RESUMED = Template("{edited:if The points changed|Carrying on}")
TITLE_EDITED = Template("The points, labels or pins changed")
GIVENS_CHANGED = Template(
    "The run carries on from where it stood. The {objective} was {before:objective} and is {now:objective}, but "
    "the two can be compared only if the points and their labels are the same."
)
POINTS_CHANGED = Template(
    "There are now {n:plural point}, and the run carries on from where it stood. The {objective} was "
    "{before:objective} and is {now:objective}, but sums over different points cannot be compared."
)
POINTS_CHANGED_BOUND = Template(
    "There are now {n:plural point}, and the run carries on from where it stood. "
    "The next iteration gives a new bound, which cannot be compared with that of other points."
)
BEGINNING_SCORE = Template(
    "{resumed:if The run is taken up from here|Nothing has been fitted yet}. "
    "Over the {n:plural point}{weighted}, the {objective} is {now:objective}; {rises:if higher|lower} is better."
)
TOTAL_WEIGHT = Template(", which count as {total:,.7g} in all")
ONLY_SCORED = Template("The limit on iterations is 0, so this start is only scored.")
LATENT_ASSIGNMENTS = Template(
    "What is hidden is which component each point came from{noise:if , or whether it is noise|}: those assignments are "
    "the latent variables."
)
LATENT_CELLS = Template("The missing cells are hidden too.")
LATENT_PARAMETERS = Template(
    "Variational Bayes takes the parameters to be uncertain too, and fits a distribution to them."
)
E_STEP_USER = Template("Your E-step has coloured the points.")
E_STEP_SOFT = Template(
    "The E-step shares each point among the components{noise:if  and the noise|} by Bayes' rule, and moves nothing."
)
E_STEP_HARD = Template(
    "The E-step gives each point wholly to its likeliest component{noise:if  or to the noise|}, and moves nothing."
)
E_STEP_VARIATIONAL = Template(
    "The E-step shares each point among the components, and moves nothing. "
    "It is Bayes' rule with a discount for components that rest on few points."
)
E_STEP_CELLS = Template("It also finds what each component expects of a missing cell, and how uncertain that is.")
E_STEP_KNOWN = Template("The {n:plural labelled point} {n:one stays|stay} wholly with {n:one its|their} own component.")
E_STEP_SKIPS = Template("A row with a gap is judged by the cells that it has.")
E_STEP_NEAREST = Template("The assignment step gives each point to its nearest {centre}.")
M_STEP_USER = Template("Your M-step comes next.")
M_STEP_MIXTURE = Template("The M-step then refits each component's {free:and} to the points so assigned.")
M_STEP_COUNTS = Template("For a level it counts the rows that have it, each by its responsibility.")
M_STEP_PINNED = Template(
    "The M-step then refits each component's {free:and} to the points so assigned, but for what is pinned."
)
M_STEP_CLIMBS = Template("The M-step then moves each component's {free:and} towards the points so assigned.")
M_STEP_VARIATIONAL = Template(
    "The M-step then updates the distribution of each {free:and}, from the prior and the points."
)
M_STEP_CENTRES = Template("The update then moves each centre to the mean of its points.")
M_STEP_MEDOIDS = Template(
    "The update then looks for the swap of a medoid for another point that shortens the total most."
)
OLD_COLOURS = Template("The colours are still those of the last E-step.")
LARGEST_SHARE = Template("The largest share, {share:.0%}, goes to {noise:if the noise|{group} {j:component}}.")
NO_POINT = Template("No point")
SOME_POINTS = Template("{n:plural point}{ringed:if  (ringed)|}")
SWITCHED_SOFT = Template("{who} {many:if have|has} a new likeliest component.")
SWITCHED_HARD = Template("{who} changed {group}.")
POINTS_SHARED = Template("{n:plural point} {n:one is|are} shared, with no component above {sure:.0%}.")
POINTS_OF_NOISE = Template("{n:plural point} {n:one is|are} likelier to be noise than to be from any one component.")
NO_NOISE = Template("No point is labelled as noise.")
SLIGHTEST_POINT = Template("Far points count for less: {rows:rows} counts least, as {influence:digits 2} of a point.")
JUST_FADED = Template("Component{n:one |s} {js:and component} faded, to less than half a point's worth{n:one | each}.")
FIRST_BOUND = Template(
    "The {objective} is {now:objective}. It also pays for what the parameters learn from the points, so it cannot be "
    "compared with a log-likelihood, such as the start's."
)
OBJECTIVE_STAYED = Template("The {objective} stayed at {now:objective}.")
OBJECTIVE_CHANGED = Template("The {objective} {rose:if rose|fell} by {change:digits 3} to {now:objective}.")
FELL_BY_USER = Template("An exact step of EM never does that, though a ridge, a prior or hard assignment can.")
FELL_BY_RESEED = Template("A reseed is not a step of EM, so it can lose ground.")
FELL_BY_RIDGE = Template(
    "The ridge is added after the M-step has found the best widths, so the step can lose ground. "
    "A floor or a prior is part of what is maximised, and cannot."
)
LIMIT_REACHED = Template(
    "The run reached its limit of {limit:plural iteration}. "
    "{tolerant:if It had not converged|A tolerance of 0 never stops early}."
)
SETTLED_MIXTURE = Template("The gains have died away, so the run has come to rest.")
SETTLED_CENTRES = Template("The centres have come to rest on the means of their points.")
SETTLED_MEDOIDS = Template("No swap that was tried shortens the total distance.")
MAY_BE_LOCAL = Template("That need not be the best fit: another start may end elsewhere.")


class Story(TypedDict):
    """`highlighted` are the rows that the `lines` mention. `notes` are the result's other notes."""

    title: str
    tone: Tone
    lines: list[Sentence]
    highlighted: list[int]
    notes: list[str]


def tell(facts: Facts, rings: bool = True, of_pixels: bool = False) -> Story:
    """`rings` says whether the plot has points that it can ring, and `of_pixels` whether they are a picture's."""
    state, previous = facts.state, facts.previous
    rows = [row for fault in state.degenerate or facts.reseeded or facts.upcoming for row in fault.rows]
    if facts.traits.medoids:
        rows = rows or list(state.fit.swap or ())
    lines = [*collapse.present(facts), *collapse.repairs(facts), *collapse.upcoming(facts)]
    if of_pixels:
        lines[1:1] = flat_areas(facts)
    if state.status != "collapsed":
        new_colours = previous is not None and facts.half != "M"
        ringed = rings and new_colours and not rows and len(facts.switched) <= MOST_HIGHLIGHTED
        rows = facts.switched.tolist() if ringed else rows
        if facts.half == "E":
            lines += [_e_step(facts), _colours(facts, ringed), _m_step(facts)]
        elif previous is None:
            lines += _beginning(facts)
        else:
            lines += [*_ending(facts), _gain(facts), together(*moves(facts, previous)), together(*_fading(facts))]
            lines += [_colours(facts, ringed)] if new_colours else [Message(OLD_COLOURS)] * (state.status == "running")
    title, tone = _title(facts)
    return {
        "title": str(title),
        "tone": tone,
        "lines": [parts for parts in map(sentence, lines) if parts],
        "highlighted": rows[:MOST_HIGHLIGHTED],
        "notes": [str(note) for note in _notes(facts) if note.template not in TOLD_IN_FULL],
    }


def _notes(facts: Facts) -> Iterator[Message]:
    if facts.by_user:
        yield Message(STEPS_BY_USER)
    yield from notes_on(facts.algorithm, facts.state)
    if facts.traits.mixture and not facts.traits.variational:
        k = facts.settings.k
        yield from unclaimed(facts.state, np.bincount(facts.labels, minlength=k)[:k].astype(np.float64))


def _title(facts: Facts) -> tuple[Message, Tone]:
    state = facts.state
    if any(fault.kind != "empty" for fault in state.degenerate):
        if state.status == "collapsed":
            return Message(TITLE_COLLAPSED), "bad"
        if is_held(facts.settings, state):
            return Message(TITLE_HELD, remedy=facts.settings.remedy), "bad"
        return Message(TITLE_DEGENERATE), "bad"
    if state.degenerate:
        return Message(TITLE_EMPTY, group=facts.traits.group), "bad"
    if facts.components_with("reseed"):
        return Message(TITLE_RESEEDED), ""
    if facts.upcoming and not facts.by_user:
        return Message(TITLE_COMING, thin=any(fault.rows for fault in facts.upcoming)), "bad"
    if state.status == "converged" and coinciding(facts.algorithm, state):
        return Message(TITLE_TWINS), "bad"
    if state.status == "converged":
        return Message(TITLE_CONVERGED), "good"
    if state.status != "running":
        return Message(TITLE_COLLAPSED if state.status == "collapsed" else TITLE_MAX_ITER), ""
    if facts.half == "E" or (facts.half and facts.previous):
        return Message(TITLE_HALF, half=facts.half), ""
    if facts.previous:
        return Message(
            TITLE_RUNNING, rising=facts.traits.mixture and not _first_bound(facts) and _change(facts) > 0
        ), ""
    if facts.before is not None and _has_givens(facts):
        return Message(TITLE_EDITED), ""
    return Message(TITLE_RESUMED if facts.iteration else TITLE_START, edited=facts.before is not None), ""


def _beginning(facts: Facts) -> Iterator[Message]:
    settings, variational = facts.settings, facts.traits.variational
    objective = "log-likelihood" if variational and not facts.state.iteration else objective_name(settings)
    score = {"objective": objective, "now": facts.state.objective, "n": facts.data.n}
    weighted = Message(TOTAL_WEIGHT, total=facts.data.total) if facts.data.total != facts.data.n else ""
    if facts.before is not None and variational:
        yield Message(POINTS_CHANGED_BOUND, n=facts.data.n)
    elif facts.before is not None:
        yield Message(GIVENS_CHANGED if _has_givens(facts) else POINTS_CHANGED, before=facts.before, **score)
    else:
        yield Message(BEGINNING_SCORE, weighted=weighted, resumed=facts.iteration, rises=facts.traits.mixture, **score)
    if facts.state.status != "running":
        yield Message(ONLY_SCORED)
    elif not facts.by_user and not facts.upcoming:
        if settings.is_chain and not facts.iteration:
            yield chain_story.latent(facts)
        elif facts.traits.mixture and not facts.iteration:
            yield together(
                Message(LATENT_ASSIGNMENTS, noise=settings.noise),
                Message(LATENT_CELLS) if _fills_gaps(facts) else None,
                Message(LATENT_PARAMETERS) if variational else None,
            )
        yield together(_e_step(facts), _m_step(facts))


def _e_step(facts: Facts) -> Message:
    """What an E-step does. The sentence is true before the step and after it."""
    traits = facts.traits
    if facts.settings.is_chain and not facts.by_user:
        return chain_story.e_step(facts)
    if traits.variational and facts.state.iteration:
        template = E_STEP_VARIATIONAL
    elif facts.by_user:
        template = E_STEP_USER
    elif traits.soft:
        template = E_STEP_SOFT
    else:
        template = E_STEP_HARD if traits.mixture else E_STEP_NEAREST
    return together(
        Message(template, centre=traits.centre, noise=facts.settings.noise),
        None if facts.data.known is None else Message(E_STEP_KNOWN, n=int((facts.data.known >= 0).sum())),
        Message(E_STEP_CELLS if _fills_gaps(facts) else E_STEP_SKIPS) if facts.data.gaps is not None else None,
    )


def _has_givens(facts: Facts) -> bool:
    return facts.data.known is not None or facts.settings.pins is not None


def _fills_gaps(facts: Facts) -> bool:
    return facts.data.gaps is not None and facts.settings.family.fills_gaps


def _m_step(facts: Facts) -> Message:
    settings = facts.settings
    free = [it.noun for it in settings.family.parameters.values() if not (it.held_by and settings.values()[it.held_by])]
    if settings.family.has_curves:
        free = ["curve", *filter(None, [settings.family.width_name])]
    if settings.family.made_for_table:
        each = settings.family.parameters.values()
        free = list(dict.fromkeys("probability of each level" if it.levels else it.noun for it in each))
    if settings.is_chain and not facts.by_user:
        return chain_story.m_step(facts, free)
    if not settings.fix_weights:
        free = ["weight", *free]
    if settings.family.climbs and not facts.by_user:
        return Message(M_STEP_CLIMBS, free=free)
    if facts.by_user:
        return Message(M_STEP_USER)
    if facts.traits.mixture and settings.pins is not None:
        return Message(M_STEP_PINNED, free=free)
    if settings.family.categories:
        return together(Message(M_STEP_MIXTURE, free=free), Message(M_STEP_COUNTS))
    if facts.traits.mixture:
        return Message(M_STEP_VARIATIONAL if facts.traits.variational else M_STEP_MIXTURE, free=free)
    return Message(M_STEP_MEDOIDS if facts.traits.medoids else M_STEP_CENTRES)


def _colours(facts: Facts, ringed: bool) -> Message:
    if facts.settings.is_chain:
        return chain_story.path(facts, ringed)
    traits, n = facts.traits, len(facts.switched)
    if facts.previous is None:
        j = int(facts.counts.argmax())
        change = Message(
            LARGEST_SHARE,
            share=facts.counts[j] / facts.data.total,
            group=traits.group,
            j=j,
            noise=j == facts.settings.k,
        )
    else:
        who = Message(SOME_POINTS if n else NO_POINT, n=n, ringed=ringed)
        change = Message(SWITCHED_SOFT if traits.soft else SWITCHED_HARD, who=who, many=n > 1, group=traits.group)
    noisy = int((facts.labels == facts.settings.k).sum())
    return together(
        change,
        Message(POINTS_SHARED, n=facts.unsure, sure=SURE) if facts.unsure else None,
        Message(POINTS_OF_NOISE if noisy else NO_NOISE, n=noisy) if facts.settings.noise else None,
        Message(SLIGHTEST_POINT, influence=facts.slightest[0], rows=facts.slightest[1:]) if facts.slightest else None,
    )


def _fading(facts: Facts) -> Iterator[Message]:
    assert facts.previous
    now, earlier = (in_use(facts.algorithm, state).tolist() for state in (facts.state, facts.previous))
    if faded := [j for j in earlier if j not in now]:
        yield Message(JUST_FADED, js=faded, n=len(faded))
    if len(now) < facts.settings.k:
        yield Message(COMPONENTS_IN_USE, used=len(now), k=facts.settings.k)


def _first_bound(facts: Facts) -> bool:
    """Whether the objective has just turned from a start's log-likelihood into a bound on the evidence."""
    return facts.traits.variational and facts.state.iteration == 1


def _change(facts: Facts) -> float:
    """Of the objective, or 0 if that is within rounding."""
    change = facts.state.objective - (facts.previous or facts.state).objective
    size = max(abs(facts.state.objective), facts.data.total * facts.traits.mixture)
    return change if abs(change) > ROUNDING * size else 0.0


def _gain(facts: Facts) -> Message:
    change, score = _change(facts), {"objective": objective_name(facts.settings), "now": facts.state.objective}
    if _first_bound(facts):
        return Message(FIRST_BOUND, **score)
    if not change:
        return Message(OBJECTIVE_STAYED, **score)
    reasons = {
        FELL_BY_USER: facts.by_user,
        FELL_BY_RESEED: facts.components_with("reseed"),
        FELL_BY_RIDGE: facts.settings.remedy == "ridge",
    }
    worse = (change > 0) != facts.traits.mixture
    reason = next((Message(template) for template, applies in reasons.items() if worse and applies), None)
    return together(Message(OBJECTIVE_CHANGED, rose=change > 0, change=abs(change), **score), reason)


def _ending(facts: Facts) -> Iterator[Message]:
    settings, state = facts.settings, facts.state
    if state.status == "max_iter":
        yield Message(LIMIT_REACHED, limit=settings.max_iter, tolerant=settings.tol > 0)
    if state.status == "converged" and not state.degenerate:
        if facts.traits.mixture:
            settled = SETTLED_MIXTURE
        else:
            settled = SETTLED_MEDOIDS if facts.traits.medoids else SETTLED_CENTRES
        yield together(Message(settled), Message(MAY_BE_LOCAL) if settings.k > 1 else None)
        if settings.is_chain:
            yield from chain_story.stays(facts)
