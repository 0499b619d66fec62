"""The working of an M-step where the columns have families of their own. That of a category is a weighted count."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from em_core.algorithms.em import EM
from em_core.families.categorical import BoundCategorical
from em_core.families.parts import Part, parts_of
from em_core.lab.homework.arithmetic import Term
from em_core.lab.homework.declared import GAPS_LEFT_OUT, TAKEN_FROM_RUN
from em_core.lab.homework.m_step import MStep, words
from em_core.lab.homework.rows import subscript
from em_core.messages import Template

COUNTED_LEVELS = Template(
    "A level's new probability is a weighted count: the responsibilities of the rows that have it, over those of all."
)
COUNTED_SPIKES = Template("The chance of a spike is the share of the component's rows that lie on it.")
PRIOR_LEVELS = Template("The prior gives each component h more rows of each level.")
PRIOR_SPIKES = Template("The prior gives each component h more rows on a spike, and h more off it.")
OWN_FAMILIES = Template(
    "The columns of numbers take their own family's M-step, with the same r. To see its working, fit them alone."
)


class ByColumnStep(MStep):
    def _components(self) -> None:
        em = cast(EM, self.rows.algorithm)
        self.parts = parts_of(em.family, self.rows.state.fit.mixture.components)
        for part, bound, _ in self.parts:
            if isinstance(bound, BoundCategorical):
                self._levels(part, bound)
            elif part.is_switch:
                self._spikes(part, getattr(bound, "prior_rows", 0) / 2)
            else:
                self._unworked(part)

    def notes(self) -> Iterator[str]:
        has_levels, has_spikes = bool(self.settings.family.categories), self.parts[-1][0].is_switch
        prior = self.settings.remedy == "prior"
        cases = {
            COUNTED_LEVELS: has_levels,
            COUNTED_SPIKES: has_spikes,
            GAPS_LEFT_OUT: self.data.gaps is not None,
            PRIOR_LEVELS: prior and has_levels,
            PRIOR_SPIKES: prior and has_spikes,
            OWN_FAMILIES: len(self.parts) > has_levels + has_spikes,
        }
        yield from (words(template) for template, applies in cases.items() if applies)

    def _levels(self, part: Part, bound: BoundCategorical) -> None:
        for table, column in enumerate(part.columns):
            levels = bound.declared.column_levels[table] or ()
            cells = self._cells(column, len(levels), bound.prior_count)
            for code, level in enumerate(levels):
                counts = self._count(column, code, level, bound.prior_count)
                for j in self.components:
                    share = counts[j] / cells[j] if cells[j].value > 0 else None
                    place = part.prefix + "probabilities", table, j, code
                    self._result(j, f"p{self.rows.mark(column)}({level})", share, place, 1)

    def _spikes(self, part: Part, prior: float) -> None:
        for at, (column, spike) in enumerate(zip(part.columns, part.spikes.tolist(), strict=True)):
            cells = self._cells(column, 2, prior)
            counts = self._count(column, spike, f"{spike:.10g}", prior)
            for j in self.components:
                share = counts[j] / cells[j] if cells[j].value > 0 else None
                place = part.prefix + "probabilities", j, at
                self._result(j, f"p{self.rows.mark(column)}({spike:.10g})", share, place, 1)

    def _cells(self, column: int, choices: int, prior: float) -> list[Term]:
        """Sum each component's share of the rows that have this column, and add any prior."""
        cells, seen = self.counts, ~np.isnan(self.rows.points[:, column])
        if not seen.all():
            formula = f"{self.r}, where {self.rows.symbol(column)} is known"
            cells = self._sum(f"N{self.rows.mark(column)}", formula, self.shares * seen)
        if not prior:
            return cells
        extra = Term(choices, str(choices), [choices]) * self._constant("h", prior)
        return [it + extra for it in cells]

    def _count(self, column: int, value: float, name: str, prior: float) -> list[Term]:
        """Do the same for the rows that have one value there."""
        formula = f"{self.r}, where {self.rows.symbol(column)} is {name}"
        has_it = self.rows.points[:, column] == value
        counts = self._sum(f"N{self.rows.mark(column)}({name})", formula, self.shares * has_it)
        return [it + self._constant("h", prior) for it in counts] if prior else counts

    def _unworked(self, part: Part) -> None:
        for name, parameter in part.family.parameters.items():
            for j, *index in np.ndindex(self.settings.k, *parameter.shape(len(part.columns))):
                if index == sorted(index):  # A covariance is symmetric.
                    mark = subscript(*(part.columns[at] for at in index)) if self.data.d > 1 else ""
                    self._taken(j, parameter.symbol + mark, (part.prefix + name, j, *index), TAKEN_FROM_RUN)
