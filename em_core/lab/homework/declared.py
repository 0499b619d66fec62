"""The working of an M-step for a family without covariances, as far as its declaration gives one."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array
from em_core.families.statistics import BoundStatistics, ExponentialFamily
from em_core.lab.homework.arithmetic import Term, equation, stated
from em_core.lab.homework.m_step import BAR, MStep, words
from em_core.lab.homework.rows import subscript
from em_core.messages import Template

TAKEN_FROM_RUN = Template("from the run")
NO_WORKING = Template(
    "The family {family:quoted} has no sums from which its parameters follow, so only their new values are given. "
    "They raise the sum over the rows of r × ln {discrete:if probability|density}{prior:if , plus the log prior|}."
)
LEFT_UNLISTED = Template("Each {nouns:and} is left out here. The log's downloads have them all.")
LIKELIEST_FOR_MEANS = Template("the likeliest for these means")
GAPS_LEFT_OUT = Template("A column's sums leave out the rows that lack it.")
PRIOR_ROWS = Template("The prior gives each component ν more rows, which add ν × m to each sum.")
PRIOR_COUNTS = Template("The prior gives each component h more successes and h more failures.")
OWN_STATISTICS = Template("t stands for the family's sufficient statistics.")


class UnworkedStep(MStep):
    """For a family that has only a density, or an M-step of its own."""

    def _components(self) -> None:
        d = self.data.d
        for name, parameter in self.settings.family.parameters.items():
            for j, *index in np.ndindex(self.settings.k, *parameter.shape(d)) if parameter.listed else ():
                mark = subscript(*index) if np.prod(parameter.shape(d)) > 1 else ""
                self._taken(j, parameter.symbol + mark, (name, j, *index), TAKEN_FROM_RUN)

    def notes(self) -> Iterator[str]:
        family = self.settings.family
        if self.after:
            yield words(
                NO_WORKING, family=family.label, discrete=family.discrete, prior=self.settings.remedy == "prior"
            )
        if self.after and (nouns := [it.noun for it in family.parameters.values() if not it.listed]):
            yield words(LEFT_UNLISTED, nouns=nouns)


class StatisticsStep(MStep):
    """For an exponential family: the sums of its statistics, their means, and the parameters that those give."""

    def _components(self) -> None:
        self.family = cast(BoundStatistics, cast(EM, self.rows.algorithm).family)
        self.declared: ExponentialFamily = self.family.declared
        points = self.rows.points
        statistics = self.declared.statistics(points)
        self.names = self.declared.statistic_names or _plain_names(statistics, points)
        for a in range(self.data.d):
            cells, totals = self._sums_of(a, [it[:, a] for it in statistics])
            for j in self.components:
                self._parameters(j, a, cells[j], [it[j] for it in totals])

    def notes(self) -> Iterator[str]:
        cases = {
            OWN_STATISTICS: not self.declared.statistic_names and list(self.names) != ["X"],
            GAPS_LEFT_OUT: self.data.gaps is not None,
            PRIOR_ROWS: self.family.prior_rows > 0,
        }
        yield from (words(template) for template, applies in cases.items() if applies)

    def _sums_of(self, a: int, statistics: list[Array]) -> tuple[list[Term], list[list[Term]]]:
        """Each component's cells in a column, and for each statistic its sums. Both include any prior."""
        mark, x, seen = self.rows.mark(a), self.rows.symbol(a), ~np.isnan(self.rows.points[:, a])
        cells = self.counts
        if not seen.all():
            cells = self._sum(f"N{mark}", f"{self.r}, where {x} is known", self.shares * seen)
        totals = [
            self._sum(letter + mark, f"{self.r} {formula.format(x=x)}", self.shares * np.where(seen, values, 0.0))
            for (letter, formula), values in zip(self.names.items(), statistics, strict=True)
        ]
        if not self.family.prior_rows:
            return cells, totals
        rows, means = self.family.prior()
        extra = self._constant("\N{GREEK SMALL LETTER NU}", rows)
        for place, letter in enumerate(self.names):
            symbol = f"m({letter}{mark})" if len(self.names) > 1 else f"m{mark}"
            mean = self._constant(symbol, np.broadcast_to(means[place], self.data.d)[a])
            totals[place] = [it + extra * mean for it in totals[place]]
        return [it + extra for it in cells], totals

    def _parameters(self, j: int, a: int, cells: Term, totals: list[Term]) -> None:
        """One component's parameters in one column."""
        declared, mark = self.declared, self.rows.mark(a)
        if not (cells.value > 0 and (self.alive[j] or self.family.prior_rows)):
            for name, parameter in declared.parameters.items():
                self._result(j, parameter.symbol + mark, None, (name, j, a), 0)
            return
        sums = dict(zip(self.names, totals, strict=True))
        if any(declared.formulas.get(name) not in sums for name in declared.parameters):
            for letter, total in sums.items():
                self.equations[j].append(equation(letter.lower() + BAR + mark, total / cells))
        with np.errstate(all="ignore"):
            found = declared.from_statistics(*(np.array(it.value / cells.value) for it in totals))
        for name, parameter in declared.parameters.items():
            symbol, place, formula = parameter.symbol + mark, (name, j, a), declared.formulas.get(name, "")
            size = float(declared.discrete or parameter.role == "real")
            if formula not in sums:
                self.equations[j].append(stated(symbol, float(found[name]), formula or words(LIKELIEST_FOR_MEANS)))
                self._hold_against_run(j, symbol, float(found[name]), place, size)
            elif parameter.role == "probability":
                trials = self._constant("trials", declared.largest)
                self._result(j, symbol, sums[formula] / (trials * cells), place, size)
            else:
                self._result(j, symbol, sums[formula] / cells, place, size)


class RowTrialsStep(MStep):
    """For binomial counts whose last column has each row's trials: the expected successes over the expected trials."""

    def _components(self) -> None:
        points, rows = self.rows.points, self.rows
        prior_rows = cast(BoundStatistics, cast(EM, rows.algorithm).family).prior_rows
        for a in range(self.data.d - 1):
            mark, x, seen = rows.mark(a), rows.symbol(a), ~np.isnan(points[:, a])
            known = "" if seen.all() else f", where {x} is known"
            successes = self._sum(f"X{mark}", f"{self.r} {x}", self.shares * np.nan_to_num(points[:, a]))
            trials = self._sum(
                f"M{mark}", f"{self.r} {rows.symbol(self.data.d - 1)}{known}", self.shares * seen * points[:, -1]
            )
            if prior_rows:
                half = self._constant("h", prior_rows / 2)
                successes, trials = [it + half for it in successes], [it + half + half for it in trials]
            for j in self.components:
                share = successes[j] / trials[j] if trials[j].value > 0 else None
                self._result(j, f"p{mark}", share, ("probabilities", j, a), 1)

    def notes(self) -> Iterator[str]:
        if self.settings.remedy == "prior":
            yield words(PRIOR_COUNTS)


def _plain_names(statistics: Sequence[Array], points: Array) -> dict[str, str]:
    """For a family that has not named its statistics."""
    names = {}
    for place, values in enumerate(statistics):
        if values is points:
            names["X"] = "{x}"
        else:
            names[chr(ord("A") + place)] = f"t{subscript(place)}({{x}})"
    return names
