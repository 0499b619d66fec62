"""Check, for a chain: each of the user's functions against the textbook's recursions, with the usual mistakes named."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.code.chain_program import ChainProgram
from em_core.lab.code.checks import Finding, trial
from em_core.lab.code.program import NO_FUNCTION, Fault, silenced
from em_core.lab.code.validation import SLACK
from em_core.messages import Message, Template
from em_core.models import chain

EXERCISE = "forward"

AGREES_ON_SEQUENCES = Template("Agrees with em_core on {count} sequences, of 1 to {longest:,} steps.")
DIFFERS_AT_STEP = Template(
    "differs from em_core on a sequence of {length:plural step}. At step {step} it gives {found}, where {wanted} is "
    "right. {cause}"
)
MOVES_DIFFER = Template(
    "differs from em_core on a sequence of {length:plural step}. From state 1 it expects the moves {found}, where "
    "{wanted} is right. {cause}"
)
LINKS_DIFFER = Template("gives the {what} {found}, where {wanted} is right. Each is a count over the sum of its row.")
UNDERFLOWS = Template(
    "underflows on a sequence of {length:,} steps: by step {step} its product is too small for a float. "
    "Divide each step's numbers by their sum before you go on."
)
NOT_SCALED = Template("is right but for a factor: step {step} adds up to {total:.3g}. Divide each step by its own sum.")
NO_CAUSE = Template("Work that step by hand.")
TRANSPOSED_FORWARD = Template(
    "The transitions are transposed. A row is the state that is left, so it is alpha @ transitions."
)
TRANSPOSED_BACKWARD = Template("The transitions are transposed. Going backward, it is transitions @ the later terms.")
NO_INITIAL = Template("It leaves out the initial probabilities, which are the past of the first step.")
EARLY_MOVE = Template("It makes a transition before the first step. There the past is the initial probabilities.")
NO_PAST = Template("It judges each step alone, as a mixture does. The past has to come from the step before.")
NO_TRANSITIONS = Template("It never changes state. Carry each step over to the next by the transitions.")
NO_PRESENT = Template("That is the past alone. Multiply it by this step's density.")
BEST_NOT_SUM = Template("It takes the best way into each state, as Viterbi does. Add up all the ways.")
OWN_DENSITY = Template("It uses this step's density. The future begins with the next step's.")
ONLY_FORWARD = Template("That is the forward pass alone. Multiply it by the backward one.")
PRESENT_TWICE = Template("It counts the present twice: the forward pass already has this step's density.")
MOVES_TRANSPOSED = Template("The moves are transposed: a row is the state that is left.")
INDEPENDENT_PAIRS = Template(
    "It multiplies the posteriors of two steps, but they are not independent. Use forward, transition, next density "
    "and next backward."
)


class Sequence(NamedTuple):
    density: Array
    initial: Array
    transitions: Array

    @property
    def logs(self) -> Array:
        return np.log(self.density.T)


def sequences() -> list[Sequence]:
    """Make the cases, the simplest first. No matrix is symmetric, so a transposed one shows."""
    rng = np.random.default_rng(0)
    cases = []
    for length, k in ((4, 2), (9, 3), (1, 2), (12, 3), (1500, 3)):
        transitions = rng.dirichlet(np.ones(k), k)
        if length == 12:
            transitions = np.triu(transitions) / np.triu(transitions).sum(axis=1, keepdims=True)
        density = rng.random((length, k)) ** 4 + 1e-3
        cases.append(Sequence(density / density.max(axis=1, keepdims=True), rng.dirichlet(np.ones(k)), transitions))
    return cases


def check_chain(program: ChainProgram, exercise: str | None) -> list[Finding]:
    """Stop at the first function that fails, since the later ones are built on it."""
    if exercise == EXERCISE and not program.defines("forward"):
        raise Fault(Message(NO_FUNCTION, function="forward", arguments="density, initial, transitions"))
    comparisons = {"forward": _forward, "backward": _backward, "e_step": _e_step, "m_step": _m_step}
    findings: list[Finding] = []
    for name in filter(program.defines, comparisons):
        findings.append(trial(name, partial(_on_all, comparisons[name], program)))
        if findings[-1]["verdict"] == "fail":
            break
    return findings


def _on_all(compare: Callable[[ChainProgram, Sequence], None], program: ChainProgram) -> Message:
    first, *others = cases = sequences()
    compare(program, first)
    with silenced():
        for case in others:
            compare(program, case)
    return Message(AGREES_ON_SEQUENCES, count=len(cases), longest=len(cases[-1].density))


def _shares(values: Array) -> Array:
    with np.errstate(all="ignore"):
        shares: Array = values / values.sum(axis=-1, keepdims=True)
    return shares


def _from_logs(logs: Array) -> Array:
    return _shares(np.exp(logs - logs.max(axis=0)).T)


def _filtered(case: Sequence, **changes: Array) -> Array:
    case = case._replace(**changes)
    return _from_logs(chain.forward(case.logs, case.initial, case.transitions))


def _future(case: Sequence, **changes: Array) -> Array:
    case = case._replace(**changes)
    return _from_logs(chain.backward(case.logs, case.transitions))


def _forward_mistakes(case: Sequence) -> Iterator[tuple[Template, Array]]:
    density, initial, transitions = case
    yield TRANSPOSED_FORWARD, _filtered(case, transitions=transitions.T)
    yield NO_INITIAL, _filtered(case, initial=np.ones(len(initial)))
    yield EARLY_MOVE, _filtered(case, initial=initial @ transitions)
    yield NO_PAST, density
    yield NO_PAST, initial * density
    yield NO_TRANSITIONS, _filtered(case, transitions=np.eye(len(initial)))
    yield NO_PRESENT, _filtered(case) / density
    yield NO_PRESENT, _filtered(case, density=np.ones(density.shape))
    best = [initial * density[0]]
    for present in density[1:]:
        best.append(_shares((best[-1][:, None] * transitions).max(axis=0) * present))
    yield BEST_NOT_SUM, np.array(best)


def _backward_mistakes(case: Sequence) -> Iterator[tuple[Template, Array]]:
    yield TRANSPOSED_BACKWARD, _future(case, transitions=case.transitions.T)
    yield OWN_DENSITY, _future(case, density=np.roll(case.density, 1, axis=0))


def _forward(program: ChainProgram, case: Sequence) -> None:
    found = program.one_pass("forward", *case)
    _compare_steps(program, "forward", found, _filtered(case), _forward_mistakes(case))
    _require_shares(program, "forward", found)


def _backward(program: ChainProgram, case: Sequence) -> None:
    found = program.one_pass("backward", case.density, case.transitions)
    _compare_steps(program, "backward", found, _future(case), _backward_mistakes(case))


def _e_step(program: ChainProgram, case: Sequence) -> None:
    resp, moves = program.smooth(*case)
    posteriors, wanted, _ = chain.e_step(case.logs, case.initial, case.transitions)
    mistakes = [(ONLY_FORWARD, _filtered(case)), (PRESENT_TWICE, posteriors.T * case.density)]
    _compare_steps(program, "e_step", resp, posteriors.T, iter(mistakes))
    _require_shares(program, "e_step", resp)
    if not np.allclose(moves, wanted, atol=SLACK):
        guesses = ((MOVES_TRANSPOSED, wanted.T), (INDEPENDENT_PAIRS, resp[:-1].T @ resp[1:]))
        cause = next((template for template, guess in guesses if np.allclose(moves, guess, atol=SLACK)), NO_CAUSE)
        facts = {"found": _listed(moves[0]), "wanted": _listed(wanted[0]), "length": len(resp)}
        raise program.fault("e_step", Message(MOVES_DIFFER, cause=Message(cause), **facts))


def _m_step(program: ChainProgram, case: Sequence) -> None:
    counts = 3 * case.initial, case.transitions * np.arange(2, 2 + len(case.initial))[:, None]
    names = "initial probabilities", "transitions"
    for what, found, wanted in zip(names, program.links(*counts), case[1:], strict=True):
        if not np.allclose(found, wanted, atol=SLACK):
            raise program.fault(
                "m_step", Message(LINKS_DIFFER, what=what, found=_listed(found), wanted=_listed(wanted))
            )


def _compare_steps(
    program: ChainProgram, name: str, found: Array, wanted: Array, mistakes: Iterator[tuple[Template, Array]]
) -> None:
    """Compare them as shares, since a factor in a step cancels."""
    wrong = np.flatnonzero(~(np.abs(_shares(found) - wanted) <= SLACK).all(axis=1))
    if not len(wrong):
        return
    step = int(wrong[-1] if name == "backward" else wrong[0])
    if np.abs(found[step]).max() < 1e-300 and len(found) > 100:
        raise program.fault(name, Message(UNDERFLOWS, length=len(found), step=step + 1))
    cause = next((it for it, guess in mistakes if np.allclose(_shares(found), _shares(guess), atol=SLACK)), NO_CAUSE)
    facts = {"length": len(found), "step": step + 1, "found": _listed(found[step]), "wanted": _listed(wanted[step])}
    raise program.fault(name, Message(DIFFERS_AT_STEP, cause=Message(cause), **facts))


def _require_shares(program: ChainProgram, name: str, found: Array) -> None:
    totals = found.sum(axis=1)
    for step in np.flatnonzero(np.abs(totals - 1) > SLACK).tolist():
        raise program.fault(name, Message(NOT_SCALED, step=step + 1, total=totals[step]))


def _listed(values: Array) -> str:
    return str(values.round(4).tolist())
