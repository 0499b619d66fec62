"""The account of one iteration: a title, what is wrong if anything is, and what moved."""

from collections.abc import Iterator
from typing import Literal, TypedDict

import numpy as np

from em_core.lab.explain import collapse
from em_core.lab.explain.facts import SURE, Facts, coinciding, in_use
from em_core.lab.explain.formatter import Sentence, say, sentence, together
from em_core.lab.explain.moves import moves
from em_core.messages import Message
from em_core.results.notes import is_held, notes_on
from em_core.results.summary import objective_name, unclaimed

MOST_HIGHLIGHTED = 600
ROUNDING = 1e-11
"""A change in the objective that is a smaller share of it than this means nothing."""
TOLD_IN_FULL = ("fit.collapsed", "fit.held", "fit.empty", "fit.faded")
"""The result's notes that the account replaces."""

Tone = Literal["good", "bad", ""]


class Story(TypedDict):
    """`highlighted` are the rows that the `lines` mention. `notes` are the result's other notes."""

    title: str
    tone: Tone
    lines: list[Sentence]
    highlighted: list[int]
    notes: list[str]


def tell(facts: Facts, rings: bool = True) -> Story:
    """`rings` says whether the plot has points that it can ring."""
    state, previous = facts.state, facts.previous
    rows = [row for fault in state.degenerate or facts.reseeded or facts.upcoming for row in fault.rows]
    if facts.traits.medoids:
        rows = rows or list(state.fit.swap or ())
    lines = [*collapse.present(facts), *collapse.repairs(facts), *collapse.upcoming(facts)]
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
            lines += [_colours(facts, ringed)] if new_colours else [say("old_colours")] * (state.status == "running")
    title, tone = _title(facts)
    return {
        "title": str(title),
        "tone": tone,
        "lines": [parts for parts in map(sentence, lines) if parts],
        "highlighted": rows[:MOST_HIGHLIGHTED],
        "notes": [str(note) for note in _notes(facts) if note.code not in TOLD_IN_FULL],
    }


def _notes(facts: Facts) -> Iterator[Message]:
    if facts.by_user:
        yield Message("lab.user_steps")
    yield from notes_on(facts.algorithm, facts.state)
    if facts.traits.mixture and not facts.traits.variational:
        k = facts.settings.k
        yield from unclaimed(facts.state, np.bincount(facts.labels, minlength=k)[:k].astype(np.float64))


def _title(facts: Facts) -> tuple[Message, Tone]:
    state = facts.state
    if any(fault.kind != "empty" for fault in state.degenerate):
        name = (
            "collapsed" if state.status == "collapsed" else "held" if is_held(facts.settings, state) else "degenerate"
        )
        return say(f"title_{name}", remedy=facts.settings.remedy), "bad"
    if state.degenerate:
        return say("title_empty", group=facts.traits.group), "bad"
    if facts.components_with("reseed"):
        return say("title_reseeded"), ""
    if facts.upcoming and not facts.by_user:
        return say("title_coming", thin=any(fault.rows for fault in facts.upcoming)), "bad"
    if state.status == "converged" and coinciding(facts.algorithm, state):
        return say("title_twins"), "bad"
    if state.status != "running":
        return say(f"title_{state.status}"), "good" if state.status == "converged" else ""
    if facts.half == "E" or (facts.half and facts.previous):
        return say("title_half", half=facts.half), ""
    if facts.previous:
        return say("title_running", rising=facts.traits.mixture and not _first_bound(facts) and _change(facts) > 0), ""
    return say("title_resumed" if facts.iteration else "title_start", edited=facts.before is not None), ""


def _beginning(facts: Facts) -> Iterator[Message]:
    settings, variational = facts.settings, facts.traits.variational
    objective = "log-likelihood" if variational and not facts.state.iteration else objective_name(settings)
    score = {"objective": objective, "now": facts.state.objective, "n": facts.data.n}
    weighted = say("total_weight", total=facts.data.total) if facts.data.total != facts.data.n else ""
    if facts.before is not None and variational:
        yield say("points_changed_bound", n=facts.data.n)
    elif facts.before is not None:
        yield say("points_changed", before=facts.before, **score)
    else:
        yield say("beginning", weighted=weighted, resumed=facts.iteration, rises=facts.traits.mixture, **score)
    if facts.state.status != "running":
        yield say("only_scored")
    elif not facts.by_user and not facts.upcoming:
        if facts.traits.mixture and not facts.iteration:
            yield together(
                say("latent", noise=settings.noise),
                say("latent_cells") if facts.data.gaps is not None else None,
                say("latent_parameters") if variational else None,
            )
        yield together(_e_step(facts), _m_step(facts))


def _e_step(facts: Facts) -> Message:
    """What an E-step does. The sentence is true before the step and after it."""
    traits = facts.traits
    kind = "user" if facts.by_user else "soft" if traits.soft else "hard" if traits.mixture else "nearest"
    if traits.variational and facts.state.iteration:
        kind = "variational"
    return together(
        say(f"e_step_{kind}", centre=traits.centre, noise=facts.settings.noise),
        say("e_step_cells") if facts.data.gaps is not None else None,
    )


def _model(facts: Facts) -> str:
    return "mixture" if facts.traits.mixture else "medoids" if facts.traits.medoids else "centres"


def _m_step(facts: Facts) -> Message:
    settings = facts.settings
    free = [it.noun for it in settings.family.parameters.values() if not (it.held_by and settings.values()[it.held_by])]
    kind = "user" if facts.by_user else "variational" if facts.traits.variational else _model(facts)
    return say(f"m_step_{kind}", free=["weight"] * (not settings.fix_weights) + free)


def _colours(facts: Facts, ringed: bool) -> Message:
    traits, n = facts.traits, len(facts.switched)
    if facts.previous is None:
        j = int(facts.counts.argmax())
        change = say(
            "largest_share",
            share=facts.counts[j] / facts.data.total,
            group=traits.group,
            j=j,
            noise=j == facts.settings.k,
        )
    else:
        who = say("some_points" if n else "no_point", n=n, ringed=ringed)
        change = say("switched_soft" if traits.soft else "switched_hard", who=who, many=n > 1, group=traits.group)
    noisy = int((facts.labels == facts.settings.k).sum())
    return together(
        change,
        say("shared", n=facts.unsure, sure=SURE) if facts.unsure else None,
        say("noise" if noisy else "no_noise", n=noisy) if facts.settings.noise else None,
        say("slightest", influence=facts.slightest[0], rows=facts.slightest[1:]) if facts.slightest else None,
    )


def _fading(facts: Facts) -> Iterator[Message]:
    assert facts.previous
    now, earlier = (in_use(facts.algorithm, state).tolist() for state in (facts.state, facts.previous))
    if faded := [j for j in earlier if j not in now]:
        yield say("faded", js=faded, n=len(faded))
    if len(now) < facts.settings.k:
        yield say("in_use", used=len(now), k=facts.settings.k)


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
        return say("first_bound", **score)
    if not change:
        return say("objective_stayed", **score)
    reasons = {
        "fell_user": facts.by_user,
        "fell_reseed": facts.components_with("reseed"),
        "fell_ridge": facts.settings.remedy == "ridge",
    }
    worse = (change > 0) != facts.traits.mixture
    reason = next((say(name) for name, applies in reasons.items() if worse and applies), None)
    return together(say("objective_changed", rose=change > 0, change=abs(change), **score), reason)


def _ending(facts: Facts) -> Iterator[Message]:
    settings, state = facts.settings, facts.state
    if state.status == "max_iter":
        yield say("limit", limit=settings.max_iter, tolerant=settings.tol > 0)
    if state.status == "converged" and not state.degenerate:
        yield together(say(f"settled_{_model(facts)}"), say("local") if settings.k > 1 else None)
