"""The arithmetic of one step of a chain: past x present x future."""

from typing import Any

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch
from em_core.algorithms.loop import State
from em_core.data.arrays import Array
from em_core.lab.explain.bayes import Working, finite
from em_core.lab.explain.formatter import sentence, together
from em_core.lab.user_steps import ReportedFit
from em_core.messages import Message, Template

MOST_TERMS = 3

PAST_AT_FIRST = Template("A sequence begins here, so the past is the initial probability.")
PAST_IN_WORDS = Template("The past is the forward pass at the step before, carried over by the transitions.")
PAST_IN_NUMBERS = Template(
    "The past is the forward pass at the step before, times the transitions: for {j:component}, {terms}."
)
TERM = Template("{before:digits 3} × {transition:digits 3}")
TERMS = Template("{first} + {rest}")
PRESENT_OBSERVED = Template("The present is this step's {discrete:if probability|density} in each state.")
PRESENT_UNOBSERVED = Template("Nothing was observed here, so the present favours no state.")
PRESENT_KNOWN = Template("This step is known to be in {j:component}, so the present rules out the others.")
FUTURE_AT_LAST = Template("No step follows, so the future favours no state.")
FUTURE_IN_WORDS = Template("The future is how well each state explains the later steps, scaled to add up to 1.")
OVERRULED = Template("Alone, this step would favour {alone:component}; its neighbours give it to {j:component}.")
ON_THE_PATH = Template("Viterbi training gives it to {j:component}, its state on the likeliest whole path.")
BY_USER = Template("The last column is from your E-step. It should be each product divided by the sum.")
TOO_SMALL = Template("A 0 here may be a number too small to hold. The posterior is worked out in logarithms.")


def work_through_step(algorithm: BaumWelch, state: State[Any], step: int) -> Working:
    sequences, fit = algorithm.kernel.sequences, state.fit
    found = sequences.messages(fit.mixture)
    present = sequences.log_density(fit.mixture)[:, step]
    [(_, shares)] = algorithm.responsibilities(fit)
    with np.errstate(divide="ignore", invalid="ignore"):
        past, future = np.log(found.past[:, step]), np.log(found.future[:, step])
        products = past + present + future
        logs = np.log(shares[:, step])
    best, alone = int(shares[:, step].argmax()), int(present.argmax())
    outcome: Message | None
    if isinstance(fit, ReportedFit):
        outcome = Message(BY_USER)
    elif not algorithm.settings.traits.soft:
        outcome = Message(ON_THE_PATH, j=best)
    else:
        outcome = Message(OVERRULED, alone=alone, j=best) if present[alone] > present[best] else None
    is_first, is_last = np.append(sequences.timeline.firsts, True)[step : step + 2]
    remark = together(
        outcome,
        Message(PAST_AT_FIRST) if is_first else _past(found.filtered[:, step - 1], fit.mixture.transitions, best),
        _present(algorithm, step),
        Message(FUTURE_AT_LAST if is_last else FUTURE_IN_WORDS),
        Message(TOO_SMALL) if not np.isfinite(products[found.posteriors[:, step].argmax()]) else None,
    )
    return {
        "cells": [finite(each) for each in np.column_stack([past, present, future, products])],
        "shares": finite(logs),
        "total": finite(np.logaddexp.reduce(products, keepdims=True))[0],
        "remark": sentence(remark),
    }


def _past(before: Array, transitions: Array, j: int) -> Message:
    if len(before) > MOST_TERMS:
        return Message(PAST_IN_WORDS)
    *others, terms = (Message(TERM, before=share, transition=transitions[i, j]) for i, share in enumerate(before))
    for term in reversed(others):
        terms = Message(TERMS, first=term, rest=terms)
    return Message(PAST_IN_NUMBERS, j=j, terms=terms)


def _present(algorithm: BaumWelch, step: int) -> Message:
    timeline = algorithm.kernel.timeline
    if timeline.known is not None and timeline.known[step] >= 0:
        return Message(PRESENT_KNOWN, j=timeline.known[step])
    if step not in timeline.places:
        return Message(PRESENT_UNOBSERVED)
    return Message(PRESENT_OBSERVED, discrete=algorithm.settings.family.discrete)
