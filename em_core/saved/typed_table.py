"""The family of a typed mixture of categories or mixed columns. There is no table, so the mixture must describe one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from em_core.data.coded import Levels
from em_core.data.levels import LEVEL_LIMIT, key_of
from em_core.families import FAMILIES
from em_core.families.by_column import AUTO, CATEGORICAL, ByColumn, ColumnFamily, family_of_columns, read_column_family
from em_core.families.family import Family
from em_core.messages import Template, refusal

NO_COLUMNS = Template(
    'With no table, "auto" cannot tell what the columns are. Give `family` for each, as in '
    '{{"age": "gaussian", "region": "categorical"}}.'
)
WRONG_TABLE_COUNT = Template(
    'mixture, "probabilities": give a table, with a row for each component, for each category.'
)
BAD_LEVELS = Template(
    'mixture, "levels": give an entry for each of the {d} columns. That of a category lists a different name for each '
    "of its probabilities, and any other is None."
)


def family_of_mixture(asked: Family, mixture: Mapping[str, Any]) -> Family:
    """Make the family that `asked` stands for. Without `levels` in the mixture, they are 0, 1, 2 and so on."""
    assert isinstance(asked, ByColumn)
    sizes = _sizes(mixture.get("probabilities"))
    families = _families(asked, mixture, len(sizes))
    categories = [at for at, family in enumerate(families) if family.name == CATEGORICAL]
    if not families or (categories and len(sizes) != len(categories)):
        raise refusal(WRONG_TABLE_COUNT)
    counts = dict(zip(categories, sizes, strict=False))
    levels = mixture.get("levels")
    if levels is None:
        levels = [range(counts[at]) if at in counts else None for at in range(len(families))]
    if not (isinstance(levels, Sequence) and len(levels) == len(families)):
        raise refusal(BAD_LEVELS, d=len(families))
    named = [_levels(own, counts.get(at), len(families)) for at, own in enumerate(levels)]
    return family_of_columns(families, named, asked.name)


def _families(asked: ByColumn, mixture: Mapping[str, Any], tables: int) -> list[ColumnFamily]:
    if mixture.get("column_families"):  # As a result has them.
        families = list(map(read_column_family, mixture["column_families"]))
    elif asked.named_columns:
        families = list(asked.named_columns.values())
    elif asked.others.name in FAMILIES:  # A hurdle for every column.
        chances = mixture.get("spike_probabilities", [])
        families = [asked.others] * (np.size(chances[0]) if np.ndim(chances) and len(chances) else 1)
    else:
        families = [asked.others] * (tables if asked.others.name == CATEGORICAL else 1)
    if any(family.name == AUTO for family in families):
        raise refusal(NO_COLUMNS)
    return families


def _sizes(tables: Any) -> list[int]:
    """Count the levels of each table. There are none unless all are tables."""
    try:
        sizes = [len(table[0]) for table in tables]
    except (TypeError, LookupError):
        return []
    return sizes if all(0 < size <= LEVEL_LIMIT for size in sizes) else []


def _levels(given: Any, count: int | None, d: int) -> Levels | None:
    if given is None and count is None:
        return None
    names = tuple(map(str, given)) if isinstance(given, Sequence) and not isinstance(given, str) else ()
    if not len(names) == len(set(map(key_of, names)) - {""}) == count:
        raise refusal(BAD_LEVELS, d=d)
    return names
