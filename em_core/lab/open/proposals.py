"""A family for each column of a file, and whether the dialog begins with those families or with Gaussians."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from em_core.data.levels import ALL_DIFFERENT, MOST_LEVELS, category_of, distinct_cells, why_no_category
from em_core.families.by_column import CATEGORICAL, read_column_family
from em_core.io.kinds import propose_columns
from em_core.io.tables import Table
from em_core.lab.kit.column_choices import choices_for
from em_core.messages import Message, Template

SAMPLED_ROWS = 5_000
"""Text is judged by so many rows. All of it is read only when a column is ticked."""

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
        category = category_of(distinct_cells(cells))
        reason = why_no_category(category)
        if reason and len(table) > SAMPLED_ROWS and len(category.levels) > MOST_LEVELS:
            reason = Message(MANY_VALUES, limit=MOST_LEVELS)
        elif not reason and len(category.levels) == np.isfinite(category.codes).sum():
            # The library lets so short a column pass, but it was asked for categories and the dialog was not.
            reason = Message(ALL_DIFFERENT)
        found[at] = Proposal(CATEGORICAL, [CATEGORICAL], reason)
    others = [at for at in range(len(table.columns)) if at not in found]
    proposed = propose_columns(replace(table, columns=[table.columns[at] for at in others]))
    for at, column in zip(others, proposed, strict=True):
        choices = [CATEGORICAL] if column.levels else choices_for(column.values)
        if column.problem and CATEGORICAL not in choices:
            choices.append(CATEGORICAL)
        found[at] = Proposal(column.family, choices, column.reason)
    return [found[at] for at in range(len(table.columns))]


def is_mixed(proposals: list[Proposal]) -> bool:
    """Tell whether Gaussians on the numbers would be a poor first fit. A lone column of text is often the groups."""
    families = [proposal.family for proposal in proposals if not proposal.reason]
    categories = families.count(CATEGORICAL)
    has_spike = any(read_column_family(family).spike is not None for family in families)
    return has_spike or categories >= min(2, max(1, len(families)))
