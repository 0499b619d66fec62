"""The M-step as sums over the rows and a few lines of arithmetic, in the user's units.

The library takes quicker ways to the same numbers. Every result here is held against the step that it really takes,
and where the two differ, a further line gives the run's own value.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array
from em_core.families.degeneracy import DEAD
from em_core.families.moments import LEAST_WEIGHT
from em_core.lab.homework.arithmetic import MINUS, Equation, Term, equation, known, stated, total
from em_core.lab.homework.rows import Rows
from em_core.messages import Message, Template
from em_core.models.remedies import Prior, Ridge

CLOSE = 1e-7
"""A result that is this near to the library's, as a share of its size and of the data's, differs only by rounding."""
BAR = "\N{COMBINING MACRON}"

POOLED_SUM = Template("{formula}, of all components")
HELD_AT_START = Template("held at the start's value")
FOUND_NUMERICALLY = Template("found numerically, as its equation has no closed form")
BY_LEAST_SQUARES = Template("by weighted least squares, whose working is left out")
RAISED_BY_FLOOR = Template("in the run, raised by the floor")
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
    """`before` and `after` are snapshots. `after` is None if the library's step collapses."""

    def __init__(self, rows: Rows, before: Mapping[str, Any], after: Mapping[str, Any] | None) -> None:
        self.rows, self.before, self.after = rows, before, after
        self.data, self.settings, self.components = rows.data, rows.settings, range(rows.settings.k)
        self.sums: list[Sum] = []
        self.equations: list[list[Equation]] = [[] for _ in rows.responsibilities]
        self.constants: dict[str, float] = {}
        self.variational = rows.algorithm if isinstance(rows.algorithm, Variational) else None
        remedy = getattr(rows.algorithm, "remedy", None)
        self.remedy = getattr(remedy, "chosen", remedy)
        self.deviations = np.sqrt(self.data.variance) * self.data.scale

        self.r = "r" if self.data.weights is None else "w r"
        shares = rows.responsibilities * self.data.row_weights
        self.counts = self._sum("N", self.r, shares)
        self.shares = shares[: self.settings.k]
        self.alive = [count.value >= DEAD * self.data.one_row for count in self.counts]
        if self.settings.is_mixture:
            self._weights()
        if self.settings.traits.medoids:
            return
        if self.settings.family.discrete:
            self._rates()
        elif rows.is_regression:
            self._lines()
        else:
            self._ellipses()

    # The parameters of each family

    def _weights(self) -> None:
        for j, count in enumerate(self.counts):
            place = ("weights", j) if j < self.settings.k else ("noise_weight",)
            n = self._constant("n", self.data.total)
            if self.settings.fix_weights:
                self._held(j, "π", place)
            elif self.variational:
                alpha = self._constant("\N{GREEK SMALL LETTER ALPHA}", self.variational.concentration)
                self._result(j, "π", (alpha + count) / (self._constant("k", self.settings.k) * alpha + n), place, 1)
            else:
                self._result(j, "π", count / n, place, 1)

    def _rates(self) -> None:
        [name] = self.settings.family.parameters
        trials = [self._constant("trials", self.settings.values()["trials"])] if name == "probabilities" else []
        for a in range(self.data.d):
            symbol, sums = ("p" if trials else "λ") + self.rows.mark(a), self._column_sum(a, self.r, self.shares)
            for j in self.components:
                count = trials[0] * self.counts[j] if trials else self.counts[j]
                self._result(j, symbol, sums[j] / count if self.alive[j] else None, (name, j, a), 1)

    def _ellipses(self) -> None:
        d, mark, r, shares, divisors = self.data.d, self.rows.mark, self.r, self.shares, self.counts
        if (u := self.rows.influence) is not None:
            r, shares = f"{r} u", shares * u
            divisors = self._sum("U", r, shares)
        shrinkage = self.remedy.shrinkage if isinstance(self.remedy, Prior) else 0.0
        if self.variational:
            shrinkage = self.variational.mean_precision
        names = [f"{self.rows.symbol(a).replace('x', 'x' + BAR)}" if shrinkage else f"μ{mark(a)}" for a in range(d)]
        centres = [self._centre(a, names[a], r, shares, divisors, final=not shrinkage) for a in range(d)]
        if shrinkage:
            kappa, middle = self._constant("κ", shrinkage), self.data.outward(self.data.mean)
            means = [self._constant(f"m{mark(a)}", middle[a]) for a in range(d)]
            for j, a in np.ndindex(self.settings.k, d):
                mean = (self.counts[j] * centres[a][j] + kappa * means[a]) / (self.counts[j] + kappa)
                self._result(j, f"μ{mark(a)}", mean, ("means", j, a), float(self.deviations[a]))
        if not self.settings.is_mixture:
            return

        def pull(j: int, a: int, b: int) -> list[Term]:
            if not shrinkage:
                return []
            trust = kappa * self.counts[j] / (kappa + self.counts[j])
            return [trust * (centres[a][j] - means[a]) * (centres[b][j] - means[b])]

        diagonal = self.settings.structure.diagonal
        pairs = [(a, b) for a, b in combinations_with_replacement(range(d), 2) if a == b or not diagonal]
        held = self.settings.fix_covariances
        self._widths(pairs, {} if held else {it: self._scatter(*it, centres, r, shares) for it in pairs}, pull)
        if "dof" in self.settings.family.parameters and not self.settings.family.fixed() and self.after:
            for j in self.components:
                self.equations[j].append(stated("dof", self.after["dof"][j], words(FOUND_NUMERICALLY)))

    def _lines(self) -> None:
        d, symbol, mark = self.data.d, self.rows.symbol, self.rows.mark
        bars = [symbol(a)[0] + BAR + symbol(a)[1:] for a in range(d)]
        centres = [self._centre(a, bars[a], self.r, self.shares, self.counts, final=False) for a in range(d)]
        products = [self._scatter(0, b, centres, self.r, self.shares, f"Sx{'xy'[b]}") for b in (0, 1) if d == 2]
        residuals = np.zeros(self.shares.shape)
        for j in self.components:
            slopes = []
            for a in range(d - 1):
                place, size = ("slopes", j, a), self.deviations[-1] / self.deviations[a]
                if products and self.alive[j] and products[0][j].value:
                    slopes.append(self._result(j, "b", products[1][j] / products[0][j], place, size))
                else:
                    slopes.append(known(f"b{mark(a)}", self._least_squares(j)[a]))
                    self.equations[j].append(stated(slopes[a].formula, slopes[a].value, words(BY_LEAST_SQUARES)))
            height = centres[-1][j] - total(slope * centre[j] for slope, centre in zip(slopes, centres, strict=False))
            self._result(j, "a", height if self.alive[j] else None, ("intercepts", j), self.deviations[-1])
            line = self.rows.points[:, :-1] @ [slope.value for slope in slopes] + height.value
            residuals[j] = self.rows.points[:, -1] - line
        terms = "".join(f" {MINUS} b{mark(a)} {symbol(a)}" for a in range(d - 1))
        scatters = {}
        if not self.settings.fix_covariances:
            scatters[d - 1, d - 1] = self._sum("S", f"{self.r} (y {MINUS} a{terms})²", self.shares * residuals**2)
        self._widths([(d - 1, d - 1)], scatters, lambda *_: [])

    def _least_squares(self, j: int) -> Array:
        family: Any = self.rows.algorithm.family  # type: ignore[attr-defined]
        fitted = family.maximize(self.shares, self.rows.state.fit.mixture.components)
        return np.asarray(family.describe(fitted)["slopes"][j] if self.alive[j] else self.before["slopes"][j])

    def _widths(
        self,
        pairs: Sequence[tuple[int, int]],
        scatters: Mapping[tuple[int, int], list[Term]],
        pull: Callable[[int, int, int], list[Term]],
    ) -> None:
        """Each is a scatter over a count. A prior adds to both, and the structure says which of them are pooled."""
        d, structure, lines = self.data.d, self.settings.covariance, self.rows.is_regression
        prior, extra = self._prior() if scatters else (None, None)
        round_ = structure == "spherical" and d > 1 and not lines
        # Standardised, a round component is as wide in each column as the data are.
        scaled = round_ and self.settings.standardize

        def top(j: int, a: int, b: int) -> Term:
            mark = "" if lines else self.rows.mark(a, b)
            start = [] if prior is None else [self._constant(f"Λ{mark}", prior[a, b])]
            return total([*start, scatters[a, b][j], *pull(j, a, b)])

        def bottom(j: int) -> Term:
            return self.counts[j] if extra is None else self.counts[j] + extra

        def unit(a: int) -> Term:
            return self._constant(f"v{self.rows.mark(a)}", self.data.scale[a] ** 2)

        def width(j: int, a: int, b: int) -> Term:
            if structure == "tied" and not lines and self.settings.k > 1:
                tops, bottoms = [top(i, a, b) for i in self.components], list(map(bottom, self.components))
                pooled = (words(POOLED_SUM, formula=it[0].formula) for it in (tops, bottoms))
                return total(tops).called(next(pooled)) / total(bottoms).called(next(pooled))
            if not round_:
                return top(j, a, b) / bottom(j)
            trace = total(top(j, c, c) / unit(c) if scaled else top(j, c, c) for c in range(d))
            return (unit(a) * trace if scaled else trace) / (self._constant("d", d) * bottom(j))

        for j in self.components:
            for a, b in pairs[: 1 if round_ and not scaled else None]:
                single = d == 1 or lines or (round_ and not scaled)
                symbol = "\N{GREEK SMALL LETTER SIGMA}²" if single else f"Σ{self.rows.mark(a, b)}"
                place = ("variances", j) if lines else ("covariances", j, a, b)
                if not scatters:
                    self._held(j, symbol, place)
                    continue
                term = width(j, a, b) if self.alive[j] or extra is not None else None
                if term and a == b and isinstance(self.remedy, Ridge):
                    ridge = self.remedy.limit[0 if lines else a] * self.data.scale[a] ** 2
                    term += self._constant(f"ridge{self.rows.mark(a) if scaled else ''}", ridge)
                self._result(j, symbol, term, place, 1e-6 * self.deviations[a] * self.deviations[b])

    def _prior(self) -> "tuple[Array | None, Term | None]":
        """The scatter (d, d) that a prior adds to each component's, and the rows that it counts for."""
        nu = "\N{GREEK SMALL LETTER NU}"
        if self.variational:
            return self.variational.scatter * self.data.area, self._constant(nu, self.data.d)
        if isinstance(self.remedy, Prior):
            return self.remedy.size * self.data.covariance * self.data.area, self._constant(nu, self.remedy.rows)
        return None, None

    # Sums

    def _sum(self, symbol: str, formula: str, terms: Array) -> list[Term]:
        totals = terms.sum(axis=1).tolist()
        self.sums.append({"symbol": symbol, "formula": f"∑ {formula}", "totals": totals, "terms": terms.tolist()})
        return [known(symbol, it) for it in totals]

    def _column_sum(self, a: int, r: str, shares: Array) -> list[Term]:
        symbol = self.rows.symbol(a)
        return self._sum(symbol.upper(), f"{r} {symbol}", shares * self.rows.expected.means[..., a])

    def _centre(self, a: int, symbol: str, r: str, shares: Array, divisors: list[Term], final: bool) -> list[Term]:
        """Each component's weighted mean of a column. Unless `final`, it is only a step on the way to a parameter."""
        sums, centres = self._column_sum(a, r, shares), []
        for j in self.components:
            term = sums[j] / divisors[j] if divisors[j].value > LEAST_WEIGHT else None
            if final:
                self._result(j, symbol, term if self.alive[j] else None, ("means", j, a), self.deviations[a])
            elif term:
                self.equations[j].append(equation(symbol, term))
            centres.append(known(symbol, term.value if term else 0))
        return centres

    def _scatter(
        self, a: int, b: int, centres: list[list[Term]], r: str, shares: Array, symbol: str = ""
    ) -> list[Term]:
        expected, mark = self.rows.expected, self.rows.mark(a, b)
        first, second = (expected.means[..., c] - [[it.value] for it in centres[c]] for c in (a, b))
        factors = [f"({self.rows.symbol(c)} {MINUS} {centres[c][0].formula})" for c in (a, b)]
        product = f"{factors[0]}²" if a == b else "".join(factors)
        formula = f"{r} {product}" if self.data.gaps is None else f"{r} [{product} + c{mark}]"
        return self._sum(
            symbol or f"S{mark}", formula, shares * (first * second + expected.covariances.values[..., a, b])
        )

    # Lines of the working

    def _constant(self, symbol: str, value: float) -> Term:
        self.constants[symbol] = float(value)
        return known(symbol, value)

    def _held(self, j: int, symbol: str, place: tuple[Any, ...]) -> None:
        self.equations[j].append(stated(symbol, _at(self.before, place), words(HELD_AT_START)))

    def _result(self, j: int, symbol: str, term: Term | None, place: tuple[Any, ...], size: float) -> Term:
        """Write down a new parameter. `term` is None if there are no rows to work it out from."""
        if term:
            self.equations[j].append(equation(symbol, term))
        if self.after:
            taken = _at(self.after, place)
            if not term or abs(term.value - taken) > CLOSE * (abs(taken) + size):
                self.equations[j].append(stated(symbol, taken, words(self._cause(j, place[0], term))))
        return known(symbol, term.value if term else 0)

    def _cause(self, j: int, name: str, term: Term | None) -> Template:
        assert self.after
        events = {(it["kind"], it["component"]) for it in self.after["events"]}
        if any(kind == "reseed" for kind, _ in events):
            return AFTER_RESEEDING
        if not term:
            return HAS_NO_ROWS if self.settings.is_mixture else MOVED_TO_WORST_ROW
        return RAISED_BY_FLOOR if ("floor", j) in events and name in ("covariances", "variances") else DIFFERS_IN_RUN


def _at(snapshot: Mapping[str, Any], place: tuple[Any, ...]) -> float:
    return float(np.asarray(snapshot[place[0]])[place[1:]])
