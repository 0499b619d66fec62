"""The working of an M-step for k-means, and for components that have covariances: ellipses and lines."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.moments import LEAST_WEIGHT
from em_core.lab.homework.arithmetic import MINUS, Term, equation, known, stated, total
from em_core.lab.homework.m_step import BAR, MStep, words
from em_core.messages import Template
from em_core.models.remedies import Prior, Ridge

POOLED_SUM = Template("{formula}, of all components")
FOUND_NUMERICALLY = Template("found numerically, as its equation has no closed form")
BY_LEAST_SQUARES = Template("by weighted least squares, whose working is left out")
ABOUT_NEW_MEAN = Template("S is taken about the new mean.")
RESULT_IS_SCALE = Template("The result is the Student-t's scale, which is smaller than its covariance.")
MATRIX_IS_SYMMETRIC = Template("The matrix Σ is symmetric.")
TIED_SUMS_POOLED = Template("Tied components pool their sums, and share the result.")
OFF_DIAGONAL_IS_ZERO = Template("The entries of Σ off its diagonal are 0.")
ONE_VARIANCE = Template("A spherical component has one variance for all d columns.")
ROUND_WHEN_STANDARDISED = Template(
    "It is round in the standardised columns, and v is the variance of a column over all rows."
)
RIDGE_ADDED = Template("The ridge is added to each variance.")
PRIOR_ADDED = Template("The prior adds the scatter Λ, and counts for ν rows.")
RESULTS_OF_POSTERIOR = Template(
    "The results are those of the posterior. Its prior adds the scatter Λ, and counts for ν rows."
)
MEANS_PULLED_IN = Template("It pulls each mean towards the data's mean m, with the weight of κ rows.")
GAPS_FILLED = Template(
    "In a gap, x is the value that the component expects from the row's other cells, and c is the covariance that is "
    "left. The regression that gives those two is left out."
)
FITTED_TO_STRUCTURE = Template("fitted to the structure")
FREE_THEN_TIED = Template(
    "F is the covariance that a component would have by itself. "
    "The structure {code} then ties them together, and that working is left out."
)


class CovariantStep(MStep):
    def _components(self) -> None:
        if self.rows.is_regression:
            self._lines()
        else:
            self._ellipses()

    def notes(self) -> Iterator[str]:
        settings, structure = self.settings, self.settings.structure
        if not settings.is_mixture:
            return
        shaped = settings.family.chooses_structure and not settings.fix_covariances
        several = shaped and self.data.d > 1
        cases = {
            ABOUT_NEW_MEAN: shaped and "κ" not in self.constants,
            RESULT_IS_SCALE: self.rows.influence is not None,
            MATRIX_IS_SYMMETRIC: several and not structure.diagonal,
            TIED_SUMS_POOLED: shaped and structure.shared,
            FREE_THEN_TIED: shaped and not structure.linear,
            OFF_DIAGONAL_IS_ZERO: several and structure.diagonal and not structure.round,
            ONE_VARIANCE: several and structure.round,
            ROUND_WHEN_STANDARDISED: "v₁" in self.constants,
            RIDGE_ADDED: isinstance(self.remedy, Ridge) and not settings.fix_covariances,
            PRIOR_ADDED: isinstance(self.remedy, Prior) and not settings.fix_covariances,
            RESULTS_OF_POSTERIOR: self.variational,
            MEANS_PULLED_IN: "κ" in self.constants,
            GAPS_FILLED: self.data.gaps is not None,
        }
        yield from (words(template, code=structure.code) for template, applies in cases.items() if applies)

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
        family = self.settings.family
        for name in family.parameters:
            if name not in (*family.named("location"), *family.named("covariance"), *family.fixed()):
                for j in self.components:
                    self._taken(j, name, (name, j), FOUND_NUMERICALLY)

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
        d, structure, lines = self.data.d, self.settings.structure, self.rows.is_regression
        prior, extra = self._prior() if scatters else (None, None)
        round_ = structure.round and d > 1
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

        def pooled(j: int, part: Callable[[int], Term]) -> Term:
            if not structure.shared or self.settings.k == 1:
                return part(j)
            return total(map(part, self.components)).called(words(POOLED_SUM, formula=part(j).formula))

        def trace(j: int) -> Term:
            return total(top(j, c, c) / unit(c) if scaled else top(j, c, c) for c in range(d))

        def width(j: int, a: int, b: int) -> Term:
            if not round_:
                return pooled(j, lambda i: top(i, a, b)) / pooled(j, bottom)
            scatter = unit(a) * pooled(j, trace) if scaled else pooled(j, trace)
            return scatter / (self._constant("d", d) * pooled(j, bottom))

        for j in self.components:
            tied_later = []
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
                if structure.linear:
                    self._result(j, symbol, term, place, 1e-6 * self.deviations[a] * self.deviations[b])
                    continue
                if term:
                    self.equations[j].append(equation(f"F{self.rows.mark(a, b)}", term))
                tied_later.append((symbol, place))
            for symbol, place in tied_later:
                self._taken(j, symbol, place, FITTED_TO_STRUCTURE)

    def _prior(self) -> "tuple[Array | None, Term | None]":
        """The scatter (d, d) that a prior adds to each component's, and the rows that it counts for."""
        nu = "\N{GREEK SMALL LETTER NU}"
        if self.variational:
            return self.variational.scatter * self.data.area, self._constant(nu, self.data.d)
        if isinstance(self.remedy, Prior):
            return self.remedy.size * self.data.covariance * self.data.area, self._constant(nu, self.remedy.rows)
        return None, None

    # Sums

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
