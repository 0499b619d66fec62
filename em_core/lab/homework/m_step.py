"""The M-step as sums over the rows and a few lines of arithmetic, in the user's units.

The library takes quicker ways to the same numbers. Every result here is held against the step that it really takes,
and where the two differ, a further line gives the run's own value.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.em import EM
from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array
from em_core.families.degeneracy import DEAD
from em_core.lab.homework.arithmetic import Equation, Term, equation, known, stated
from em_core.lab.homework.rows import Rows
from em_core.messages import Message, Template
from em_core.models.remedies import Ridge, Wrapper

CLOSE = 1e-7
"""A result that is this near to the library's, as a share of its size and of the data's, differs only by rounding."""
BAR = "\N{COMBINING MACRON}"

HELD_AT_START = Template("held at the start's value")
RAISED_BY_FLOOR = Template("in the run, raised by the floor")
MOVED_BY_FLOOR = Template("in the run, where the floor widens the component")
MOVED_BY_RIDGE = Template("in the run, where the ridge widens the component")
AFTER_RESEEDING = Template("in the run, after reseeding")
HAS_NO_ROWS = Template("as it has no rows")
MOVED_TO_WORST_ROW = Template("as it has no rows, and moves to the row that is fitted worst")
DIFFERS_IN_RUN = Template("in the run, which has to handle a component that is empty or flat")


class Sum(TypedDict):
    """For each component, the sum over the rows of `formula`, and its terms. The first sum has those of any noise."""

    symbol: str
    formula: str
    totals: list[float]
    terms: list[list[float]]


def words(template: Template, /, **facts: Any) -> str:
    return str(Message(template, **facts))


class MStep:
    """The weights, which every mixture has. `before` and `after` are snapshots.

    `after` is None if the library's step collapses.
    """

    def __init__(self, rows: Rows, before: Mapping[str, Any], after: Mapping[str, Any] | None) -> None:
        self.rows, self.before, self.after = rows, before, after
        self.data, self.settings, self.components = rows.data, rows.settings, range(rows.settings.k)
        self.sums: list[Sum] = []
        self.equations: list[list[Equation]] = [[] for _ in rows.responsibilities]
        self.constants: dict[str, float] = {}
        self.variational = rows.algorithm if isinstance(rows.algorithm, Variational) else None
        remedy = rows.algorithm.remedy if isinstance(rows.algorithm, EM) else None
        self.remedy = remedy.chosen if isinstance(remedy, Wrapper) else remedy
        self.deviations = np.sqrt(self.data.variance) * self.data.scale

        self.r = "r" if self.data.weights is None else "w r"
        shares = rows.responsibilities * self.data.row_weights
        self.counts = self._sum("N", self.r, shares)
        self.shares = shares[: self.settings.k]
        self.alive = [count.value >= DEAD * self.data.one_row for count in self.counts]
        if self.settings.is_mixture and not self.settings.is_chain:
            self._weights()
        self._components()

    def _components(self) -> None:
        """Write down the components' own parameters. Medoids have none to work out."""

    def notes(self) -> Iterator[str]:
        """What a reader needs to follow the working."""
        return iter(())

    def _weights(self) -> None:
        held = [*self.settings.held.weights.tolist(), self.settings.held.noise_weight]
        for j, count in enumerate(self.counts):
            place = ("weights", j) if j < self.settings.k else ("noise_weight",)
            n = self._constant("n", self.data.total)
            if held[j]:
                self._held(j, "π", place)
            elif any(held):
                left = self._constant("free weight", 1 - np.dot(self.before["weights"], held[:-1]))
                rows = self._constant(
                    "free N", sum(it.value for it, out in zip(self.counts, held, strict=False) if not out)
                )
                self._result(j, "π", left * count / rows, place, 1)
            elif self.variational:
                alpha = self._constant("\N{GREEK SMALL LETTER ALPHA}", self.variational.concentration)
                self._result(j, "π", (alpha + count) / (self._constant("k", self.settings.k) * alpha + n), place, 1)
            else:
                self._result(j, "π", count / n, place, 1)

    def _sum(self, symbol: str, formula: str, terms: Array) -> list[Term]:
        totals = terms.sum(axis=1).tolist()
        self.sums.append({"symbol": symbol, "formula": f"∑ {formula}", "totals": totals, "terms": terms.tolist()})
        return [known(symbol, it) for it in totals]

    def _constant(self, symbol: str, value: float) -> Term:
        self.constants[symbol] = float(value)
        return known(symbol, value)

    def _held(self, j: int, symbol: str, place: tuple[Any, ...]) -> None:
        self.equations[j].append(stated(symbol, _at(self.before, place), words(HELD_AT_START)))

    def _result(self, j: int, symbol: str, term: Term | None, place: tuple[Any, ...], size: float) -> Term:
        """Write down a new parameter. `term` is None if there are no rows to work it out from."""
        if term:
            self.equations[j].append(equation(symbol, term))
        self._hold_against_run(j, symbol, term.value if term else None, place, size)
        return known(symbol, term.value if term else 0)

    def _hold_against_run(self, j: int, symbol: str, value: float | None, place: tuple[Any, ...], size: float) -> None:
        """Give the run's own value too, if the working has another or none."""
        if self.after:
            taken = _at(self.after, place)
            if value is None or abs(value - taken) > CLOSE * (abs(taken) + size):
                self.equations[j].append(stated(symbol, taken, words(self._cause(j, place[0], value))))

    def _taken(self, j: int, symbol: str, place: tuple[Any, ...], remark: Template) -> None:
        """Give the run's value of a parameter that has no working."""
        if self.after:
            is_reseeded = any(event["kind"] == "reseed" for event in self.after["events"])
            reason = words(AFTER_RESEEDING if is_reseeded else remark)
            self.equations[j].append(stated(symbol, _at(self.after, place), reason))

    def _cause(self, j: int, name: str, value: float | None) -> Template:
        assert self.after
        events = {(it["kind"], it["component"]) for it in self.after["events"]}
        if any(kind == "reseed" for kind, _ in events):
            return AFTER_RESEEDING
        if value is None:
            return HAS_NO_ROWS if self.settings.is_mixture else MOVED_TO_WORST_ROW
        family = self.settings.family
        if name not in (family.held_by("fix_covariances") or family.parameters):
            return DIFFERS_IN_RUN
        if ("floor", j) in events:
            return RAISED_BY_FLOOR if family.has_covariances else MOVED_BY_FLOOR
        return MOVED_BY_RIDGE if isinstance(self.remedy, Ridge) and not family.has_covariances else DIFFERS_IN_RUN


def _at(snapshot: Mapping[str, Any], place: tuple[Any, ...]) -> float:
    return float(reduce(getitem, place[1:], snapshot[place[0]]))
