"""A family for each column in a lab. As in the page, `family` is then "categorical" or names every column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from em_core.data.coded import Coded
from em_core.families.family import Family
from em_core.settings.checked import check_family
from em_core.settings.for_table import settle_columns
from em_core.widget.source import new_id, source_of
from em_core.widget.table import Table, plain_names, table_of


def table_for(given: Any, columns: Sequence[str] | None, asked: Any) -> tuple[Table, Any]:
    """Check and copy the caller's points, which may hold text if the family `asked` takes it. Gives that family too."""
    if asked is None and isinstance(given, Coded):
        asked = "auto"
    if given is None or asked is None or not (family := check_family(asked)).needs_table:
        return table_of(given, columns), asked
    coded, made = settle_columns(given, columns, family)
    names = coded.columns or plain_names(len(coded.levels))
    table = table_of(coded.points, names)
    return replace(table, source=source_of(given, len(coded)), coding=replace(coded, points=())), _spelled(made, names)


def settled(table: Table, asked: Any) -> tuple[Table, Any]:
    """Give the table and the spelling of a family for it. Numbers may become levels, and levels numbers."""
    if asked is None and any(table.levels):
        asked = "auto"
    if asked is None or not len(table.points) or not (family := check_family(asked)).needs_table:
        return table, asked
    names = table.columns or plain_names(table.points.shape[1])
    coded, made = settle_columns(Coded(table.points, table.levels, names), names, family)
    if tuple(coded.levels) != table.levels or names != table.columns:
        about = {**table.about, "axes": "free"}
        table = replace(
            table, points=coded.points, columns=names, coding=replace(coded, points=()), about=about, id=new_id()
        )
    return table, _spelled(made, names)


def carried_over(family: Any, names: Sequence[str] | None) -> Any:
    """Keep what a family says of columns that another table has too."""
    return {name: it for name, it in family.items() if name in (names or ())} if isinstance(family, Mapping) else family


def _spelled(family: Family, names: Sequence[str]) -> str | dict[str, str]:
    if not family.made_for_table or set(family.column_families) == {"categorical"}:
        return family.name
    return dict(zip(names, family.column_families, strict=True))
