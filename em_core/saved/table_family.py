"""What a model file says of a family that was made for a table: each column's family, and its levels."""

from typing import Any

from em_core.data.checks import MAX_COLUMNS
from em_core.data.levels import LEVEL_LIMIT, key_of
from em_core.families.by_column import AUTO, CATEGORICAL, family_of_columns, read_column_family
from em_core.families.family import Family
from em_core.messages import Template, refusal

BAD_TABLE = Template(
    '"table" must list "families" and "levels", with an entry for each column. '
    "A categorical column has a list of different levels, and any other has null."
)


def written_table(family: Family) -> dict[str, Any]:
    return {"families": family.column_families, "levels": family.column_levels}


def read_table_family(section: Any, name: str, d: int) -> Family:
    """Make the family again, for a model of d columns."""
    lists = [section.get(key) for key in ("families", "levels")] if isinstance(section, dict) else [None]
    if not (0 < d <= MAX_COLUMNS and all(isinstance(it, list | tuple) and len(it) == d for it in lists)):
        raise refusal(BAD_TABLE)
    families = [read_column_family(spelling) for spelling in section["families"]]
    for family, levels in zip(families, section["levels"], strict=True):
        if family.name == AUTO or not (_are_levels(levels) if family.name == CATEGORICAL else levels is None):
            raise refusal(BAD_TABLE)
    return family_of_columns(families, [levels and tuple(levels) for levels in section["levels"]], name)


def _are_levels(levels: Any) -> bool:
    if not (isinstance(levels, list | tuple) and all(isinstance(level, str) for level in levels)):
        return False
    return 0 < len(levels) == len({key_of(level) for level in levels} - {""}) <= LEVEL_LIMIT
