"""A family for each column of a file, and whether the dialog begins with those families or with Gaussians."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from em_core.data.levels import ALL_DIFFERENT, MOST_LEVELS, Category, category_of, distinct_cells, why_no_category
from em_core.families.by_column import CATEGORICAL, read_column_family
from em_core.io.kinds import ProposedColumn, propose_columns
from em_core.io.parser.columns import IS_CONSTANT
from em_core.io.tables import Table
from em_core.lab.kit.column_choices import choices_for
from em_core.messages import Message, Template

SAMPLED_ROWS = 5_000
"""Text is judged by so many rows. All of it is read only when a column is ticked."""
FAR_FROM_ZERO = 3
"""So many deviations above zero, a Gaussian has next to no weight on negative amounts."""
FEW_VALUES = 10
"""A Gaussian is apt to collapse onto one of so few values."""

MANY_VALUES = Template("it has more than {limit} different values, as names and identifiers do")


class Proposal(NamedTuple):
    family: str
    choices: list[str]
    reason: Message | None
    """Why the column is left out unless it is asked for."""


def proposals_for(table: Table) -> list[Proposal]:
    texts = [at for at, column in enumerate(table.columns) if column.kind == "text"]
    sample = [[row[at] for at in texts] for row in islice(table.text_rows(), SAMPLED_ROWS)] if texts else []
    found = {}
    for at, cells in zip(texts, np.array(sample, dtype=object).T, strict=True):
        reason = _why_left_out(category_of(distinct_cells(cells)), len(table))
        found[at] = Proposal(CATEGORICAL, [CATEGORICAL], reason)
    others = [at for at in range(len(table.columns)) if at not in found]
    proposed = propose_columns(replace(table, columns=[table.columns[at] for at in others]))
    for at, column in zip(others, proposed, strict=True):
        choices = [CATEGORICAL] if column.levels else choices_for(column.values)
        if column.problem and CATEGORICAL not in choices:
            choices.append(CATEGORICAL)
        found[at] = Proposal(_family_for(column), choices, column.reason)
    return [found[at] for at in range(len(table.columns))]


def _why_left_out(category: Category, rows: int) -> Message | None:
    """Judge text more strictly than the library does, which has been asked to fit categories."""
    count = len(category.levels)
    if count > MOST_LEVELS and rows > SAMPLED_ROWS:
        return Message(MANY_VALUES, limit=MOST_LEVELS)
    if count == 1 and rows <= SAMPLED_ROWS:
        return Message(IS_CONSTANT)
    if count > 1 and count == np.isfinite(category.codes).sum():
        return Message(ALL_DIFFERENT)
    return why_no_category(category)


def _family_for(column: ProposedColumn) -> str:
    """Prefer the Gaussian where it would do, since only Gaussian columns can be correlated within a cluster."""
    if column.levels or read_column_family(column.family).spike is not None:
        return column.family
    values = column.values[np.isfinite(column.values)]
    if column.reason or not len(values):
        return "gaussian"
    has_many_values = len(distinct_cells(values[:SAMPLED_ROWS]).values) > FEW_VALUES
    if has_many_values and values.mean() > FAR_FROM_ZERO * values.std():
        return "gaussian"
    return column.family


def is_mixed(proposals: list[Proposal]) -> bool:
    """Tell whether Gaussians on the numbers would be a poor first fit. A lone column of text is often the groups."""
    families = [proposal.family for proposal in proposals if not proposal.reason]
    categories = families.count(CATEGORICAL)
    has_spike = any(read_column_family(family).spike is not None for family in families)
    return has_spike or categories >= min(2, max(1, len(families)))
