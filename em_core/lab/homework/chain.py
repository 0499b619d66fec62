"""A chain's E-step as the textbook's tables, and the M-step of its transitions. No message is rescaled here."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, TypedDict, cast

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch
from em_core.data.arrays import Array
from em_core.lab.homework.arithmetic import Equation, equation, known, stated, total
from em_core.lab.homework.columns import RowColumn, column_of, given_columns
from em_core.lab.homework.m_step import AFTER_RESEEDING, CLOSE, words
from em_core.lab.homework.rows import Rows, subscript
from em_core.messages import Template
from em_core.models.chain import LOG_ZERO, Chain, backward, forward, logarithm

ALPHA, BETA, XI = "\N{GREEK SMALL LETTER ALPHA}", "β", "ξ"

FORWARD_HEADING = Template("The forward pass")
BACKWARD_HEADING = Template("The backward pass")
VITERBI_HEADING = Template("Viterbi's pass")
MOVES_HEADING = Template("The {soft:if expected |}transitions")
EMISSION_HEADING = Template("{discrete:if probability|density} b")
MOVES_FROM = Template("{symbol} from {i:component} to")
MEANING_OF_FORWARD = Template(
    "α is the {discrete:if probability|density} of the steps so far together with this state. A sequence begins with "
    "π × b, and its last sum is its likelihood L."
)
MEANING_OF_BACKWARD = Template(
    "β is the {discrete:if probability|density} of the later steps, given this state. "
    "At a sequence's last step it is 1. At every step, α × β adds up to L."
)
MEANING_OF_BEST = Template(
    "δ scores the best path that ends in this state: the largest of the earlier δ × a, times b. The path ends in the "
    "largest last δ, and is traced back from there."
)
MEANING_OF_MOVES = Template(
    "ξ is the probability of this move between a step and the next. Each column adds up to an expected count, M."
)
MEANING_OF_COUNTS = Template("Each move of the path counts once. Each column adds up to a count, M.")
UNOBSERVED_STEPS = Template("A step with no value has b = 1 in every state.")
KNOWN_STEPS = Template("A step with a known state has b = 0 in every other.")
WEIGHTED_SEQUENCES = Template("Each move counts as often as its sequence does.")
POSTERIORS = Template("Each posterior r is α × β / L. From here on, a state is refitted as a mixture's component is.")
ON_THE_PATH = Template("Each step goes wholly to its state on the best path.")
MEANING_OF_LINKS = Template(
    "π is the chance of beginning in a state, S counts the sequences, and B those that begin there. "
    "a is a transition, from its first number to its second."
)
NEVER_LEFT_HERE = Template("as it was, since no move leaves this state")


class PassTable(TypedDict):
    """A table of steps, which count from 0, with one of its cells worked out as an `example`."""

    heading: str
    rows: list[int]
    columns: list[RowColumn]
    example: list[Equation]
    notes: list[str]


class ChainSheet:
    """All arrays of (K, T) are logarithms."""

    def __init__(self, rows: Rows) -> None:
        kernel = cast(BaumWelch, rows.algorithm).kernel
        self.rows, self.timeline = rows, kernel.timeline
        self.chain: Chain = rows.state.fit.mixture
        self.k, self.soft, self.discrete = kernel.k, not kernel.hard, rows.settings.family.discrete
        self.density = np.maximum(kernel.sequences.log_density(self.chain), LOG_ZERO)
        sequences = np.split(self.density, self.timeline.starts[1:], axis=1)
        first_pass = forward if self.soft else _best
        self.past = np.hstack([first_pass(it, self.chain.initial, self.chain.transitions) for it in sequences])
        self.future = np.hstack([backward(it, self.chain.transitions) for it in sequences])
        self.likelihood = np.logaddexp.reduce(self.past + self.future, axis=0)
        self.moving = np.flatnonzero(~self.timeline.firsts[1:])
        """The steps that have a next one."""
        [(_, self.shares)] = rows.algorithm.responsibilities(rows.state.fit)
        self.pairs = self._pairs() * self.timeline.weights[self.moving]

    def passes(self) -> list[PassTable]:
        return [self._forward(), self._backward()] if self.soft else [self._forward()]

    def moves(self) -> PassTable:
        symbol = XI if self.soft else "move"
        columns = [
            column_of(words(MOVES_FROM, symbol=symbol, i=i), "share", self.pairs[i, j], j, summed=True)
            for i, j in product(range(self.k), repeat=2)
        ]
        notes = [words(MEANING_OF_MOVES if self.soft else MEANING_OF_COUNTS)]
        if self.rows.data.weights is not None:
            notes.append(words(WEIGHTED_SEQUENCES))
        example = []
        for t in self._examples()[:1]:
            j = min(1, self.k - 1)
            term = self._cell(ALPHA, self.past, t, 0) * self._link(0, j) * self._cell("b", self.density, t + 1, j)
            term = term * self._cell(BETA, self.future, t + 1, j) / known("L", np.exp(self.likelihood[t]))
            example.append(equation(f"{XI}{subscript(t)}(1, {j + 1})", term))
        heading = words(MOVES_HEADING, soft=self.soft)
        return {
            "heading": heading,
            "rows": self.moving.tolist(),
            "columns": columns,
            "example": example,
            "notes": notes,
        }

    def rule(self) -> str:
        return words(POSTERIORS if self.soft else ON_THE_PATH)

    def links(self, i: int, after: Mapping[str, Any] | None) -> Iterator[Equation]:
        """Work out the chance of beginning in state `i`, and the transitions out of it."""
        starts, weights = self.timeline.starts, self.timeline.weights
        begun = known("B", self.shares[i, starts] @ weights[starts]) / known("S", weights[starts].sum())
        counts = [known(f"M{subscript(i, j)}", self.pairs[i, j].sum()) for j in range(self.k)]
        lines = [equation("π", begun)]
        for j, count in enumerate(counts):
            symbol = f"a{subscript(i, j)}"
            if total(counts).value > 1e-290:
                lines.append(equation(symbol, count / total(counts)))
            else:
                lines.append(stated(symbol, self.chain.transitions[i, j], words(NEVER_LEFT_HERE)))
        is_reseeded = after is not None and any(event["kind"] == "reseed" for event in after["events"])
        for at, line in enumerate(lines):
            yield line
            if (
                after
                and is_reseeded
                and abs((taken := [after["initial"][i], *after["transitions"][i]][at]) - line["value"]) > CLOSE
            ):
                yield stated(line["symbol"], taken, words(AFTER_RESEEDING))

    def _pairs(self) -> Array:
        """Find the probability of each move after each of the `moving` steps, as (K, K, steps)."""
        now, then = self.moving, self.moving + 1
        if not self.soft:
            return np.asarray(self.shares[:, None, now] * self.shares[None, :, then])
        logs = self.past[:, None, now] + logarithm(self.chain.transitions)[:, :, None]
        pairs: Array = np.exp(logs + (self.density + self.future)[None, :, then] - self.likelihood[now])
        return pairs

    def _forward(self) -> PassTable:
        columns = [
            *given_columns(self.rows, self.rows.data.points),
            *self._each(words(EMISSION_HEADING, discrete=self.discrete), self.density),
            *self._each(ALPHA if self.soft else "δ", self.past),
        ]
        if self.soft:
            columns.append(column_of("sum", "log", _without_zeros(np.logaddexp.reduce(self.past, axis=0))))
        notes = [words(MEANING_OF_FORWARD if self.soft else MEANING_OF_BEST, discrete=self.discrete)]
        if len(self.timeline.places) < len(self.timeline):
            notes.append(words(UNOBSERVED_STEPS))
        if self.timeline.known is not None:
            notes.append(words(KNOWN_STEPS))
        example = []
        for t in self._examples()[:1]:
            ways = total(self._cell(ALPHA, self.past, t, i) * self._link(i, 0) for i in range(self.k))
            example.append(equation(f"{ALPHA}{subscript(t + 1)}(1)", ways * self._cell("b", self.density, t + 1, 0)))
        return self._table(FORWARD_HEADING if self.soft else VITERBI_HEADING, columns, example, notes)

    def _backward(self) -> PassTable:
        columns = [
            *self._each(BETA, self.future),
            *self._each(f"{ALPHA} × {BETA}", self.past + self.future),
            column_of("sum L", "log", _without_zeros(self.likelihood)),
        ]
        example = []
        for t in self._examples()[-1:]:
            ways = (
                self._link(0, j) * self._cell("b", self.density, t + 1, j) * self._cell(BETA, self.future, t + 1, j)
                for j in range(self.k)
            )
            example.append(equation(f"{BETA}{subscript(t)}(1)", total(ways)))
        return self._table(BACKWARD_HEADING, columns, example, [words(MEANING_OF_BACKWARD, discrete=self.discrete)])

    def _table(
        self, heading: Template, columns: list[RowColumn], example: list[Equation], notes: list[str]
    ) -> PassTable:
        steps = list(range(len(self.timeline)))
        return {"heading": words(heading), "rows": steps, "columns": columns, "example": example, "notes": notes}

    def _examples(self) -> list[int]:
        """List the steps whose working can be shown: none, if a float cannot hold its numbers."""
        logs = _without_zeros(np.hstack([self.past, self.future, self.density]))
        is_held = np.abs(logs[np.isfinite(logs)]).max() < 230 and self.likelihood.min() > -230
        return self.moving.tolist() if self.soft and is_held else []

    def _each(self, title: str, logs: Array) -> list[RowColumn]:
        return [column_of(title, "log", it, j) for j, it in enumerate(_without_zeros(logs))]

    def _cell(self, symbol: str, logs: Array, t: int, j: int) -> Any:
        return known(f"{symbol}{subscript(t)}({j + 1})", np.exp(logs[j, t]))

    def _link(self, i: int, j: int) -> Any:
        return known(f"a{subscript(i, j)}", self.chain.transitions[i, j])


def _best(log_density: Array, initial: Array, transitions: Array) -> Array:
    """Take the forward pass with the largest term in the place of each sum."""
    best = np.empty(log_density.shape)
    best[:, 0] = logarithm(initial) + log_density[:, 0]
    for t in range(1, log_density.shape[1]):
        best[:, t] = (best[:, t - 1, None] + logarithm(transitions)).max(axis=0) + log_density[:, t]
    return best


def _without_zeros(logs: Array) -> Array:
    """Turn what stands for the logarithm of 0 into minus infinity."""
    return np.where(logs > LOG_ZERO / 1e10, logs, -np.inf)
