"""The part of an iteration's account that only a chain has: its two passes, its transitions and its path."""

from collections.abc import Generator, Iterator
from typing import Any, cast

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch
from em_core.algorithms.loop import State
from em_core.lab.explain.facts import LOOKAHEAD_CELLS, SURE, Facts
from em_core.lab.explain.formatter import together
from em_core.messages import Message, Template
from em_core.models.chain import expected_stays

MOST_STAYS = 4
SHORT_STAY = 1.5
"""A state whose visits last fewer steps than this is one that the chain only passes through."""

LATENT_PATH = Template("What is hidden is the state at each step: that path is the latent variable.")
HELD_AT_ZERO = Template("{n:plural transition} {n:one is|are} 0 at the start, and EM can never raise a 0.")
E_STEP_PASSES = Template(
    "The E-step makes two passes, and moves nothing. The forward pass finds each state's probability from the steps so "
    "far. The backward pass brings in the later steps. Their product is the posterior."
)
E_STEP_VITERBI = Template(
    "The E-step finds the one likeliest path of states, by Viterbi's algorithm, and moves nothing."
)
E_STEP_UNOBSERVED = Template("A step with no value gets its state from its neighbours.")
E_STEP_KNOWN_STATES = Template("A step with a known state keeps it, and tells its neighbours.")
M_STEP_CHAIN = Template(
    "The M-step then sets each transition to its share of the {soft:if expected |}moves out of its state, and refits "
    "each state's {free:and} as in a mixture."
)
TRANSITION_CHANGED = Template(
    "The chance {stays:if of staying in {i:component}|of going from {i:component} to {j:component}} went from "
    "{old:digits {digits}} to {new:digits {digits}}."
)
PATH_SWITCHES = Template("The likeliest path changes state {n:one once|{n:,} times}.")
PATH_STAYS = Template("The likeliest path never changes state.")
PATH_MOVED = Template("{n:plural step}{ringed:if  (ringed)|} {n:one has|have} a new state on it.")
PATH_AS_BEFORE = Template("It is the same path as before.")
STEPS_IN_DOUBT = Template("{n:plural step} {n:one has|have} no state above {sure:.0%}.")
STAY = Template("{steps:digits 3} in {j:component}")
STAYS = Template("On average, the number of steps in a visit is {stays:and}.")
PASSED_THROUGH = Template("So the chain rarely stays in {js:and component}.")
NO_WAY_OUT = Template("State {j:component} is never left, since every transition out of it is held at 0.")
NEVER_VISITED = Template("State {j:component} is never visited: it holds {worth} of the posterior.")
WHY_NEVER_VISITED = Template(
    "{cut_off:if No path leads to it, since the transitions into it are held at 0|Other states explain every step far "
    "better, so the transitions into it shrink towards 0}. The M-step has nothing to refit it to."
)


class ChainFacts(Facts):
    """Here `labels` are the Viterbi path."""

    switches: int = 0
    """How often that path changes state within a sequence."""

    def measure(self) -> Generator[None, None, Facts]:
        algorithm = cast(BaumWelch, self.algorithm)
        timeline, fit, k = algorithm.kernel.timeline, self.state.fit, self.settings.k
        [(_, shares)] = algorithm.responsibilities(fit)
        self.counts = timeline.at_rows(shares) @ self.data.row_weights
        self.unsure = int((shares.max(axis=0) < SURE).sum())
        yield
        if k > 1:
            soft = shares if self.traits.soft else algorithm.kernel.sequences.memberships(fit.mixture, hard=False)
            second, first = np.partition(soft, -2, axis=0)[-2:]
            self.contested = int((first - second).argmin())
        self.labels = algorithm.labels(fit)
        self.switches = int(((np.diff(self.labels) != 0) & ~timeline.firsts[1:]).sum())
        yield
        self.switched = np.flatnonzero(
            self.labels != (algorithm.labels(self.previous.fit) if self.previous else self.labels)
        )
        if len(timeline) * k * self.data.d <= LOOKAHEAD_CELLS:
            yield from self._try_steps()
        return self


def latent(facts: Facts) -> Message:
    zeros = int((facts.state.fit.mixture.transitions == 0).sum())
    return together(Message(LATENT_PATH), Message(HELD_AT_ZERO, n=zeros) if zeros else None)


def e_step(facts: Facts) -> Message:
    data = facts.data
    return together(
        Message(E_STEP_PASSES if facts.traits.soft else E_STEP_VITERBI),
        Message(E_STEP_UNOBSERVED) if data.n < len(data.points) else None,
        None if data.given_known is None else Message(E_STEP_KNOWN_STATES),
    )


def m_step(facts: Facts, free: list[str]) -> Message:
    return Message(M_STEP_CHAIN, soft=facts.traits.soft, free=free)


def largest_change(facts: Facts, previous: State[Any]) -> Iterator[Message]:
    """Tell of the transition that changed most, if that shows in four digits."""
    old, new = (state.fit.mixture.transitions for state in (previous, facts.state))
    changes = np.abs(new - old)
    if len(new) == 2:  # Both numbers of a row change alike, and rounding should not choose between them.
        changes *= np.eye(2)
    i, j = divmod(int(changes.argmax()), len(new))
    for digits in (2, 3, 4):
        if f"{old[i, j]:.{digits}g}" != f"{new[i, j]:.{digits}g}":
            yield Message(TRANSITION_CHANGED, stays=i == j, i=i, j=j, old=old[i, j], new=new[i, j], digits=digits)
            return


def path(facts: Facts, ringed: bool) -> Message:
    assert isinstance(facts, ChainFacts)
    moved = len(facts.switched)
    return together(
        Message(PATH_SWITCHES if facts.switches else PATH_STAYS, n=facts.switches),
        Message(PATH_MOVED if moved else PATH_AS_BEFORE, n=moved, ringed=ringed) if facts.previous else None,
        Message(STEPS_IN_DOUBT, n=facts.unsure, sure=SURE) if facts.unsure else None,
    )


def stays(facts: Facts) -> Iterator[Message]:
    """Say how long visits last. A state that is hardly ever left has the library's note instead."""
    transitions = facts.state.fit.mixture.transitions
    steps = expected_stays(transitions)
    for j, row in enumerate(transitions):
        if len(row) > 1 and not np.delete(row, j).any():
            yield Message(NO_WAY_OUT, j=j)
    told = np.flatnonzero(steps < len(facts.labels)).tolist()
    if told and len(steps) <= MOST_STAYS:
        short = [j for j in told if steps[j] < SHORT_STAY]
        yield together(
            Message(STAYS, stays=[Message(STAY, steps=steps[j], j=j) for j in told]),
            Message(PASSED_THROUGH, js=short) if short else None,
        )


def why_never_visited(facts: Facts, j: int) -> Message:
    chain = facts.state.fit.mixture
    ways_in = np.delete(chain.transitions[:, j], j)
    return Message(WHY_NEVER_VISITED, cut_off=not chain.initial[j] and not ways_in.any())
