"""Finds a model's columns among those of a table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from em_core.data.coded import Levels
from em_core.families.family import LARGEST_COUNT
from em_core.io.kinds import with_levels
from em_core.io.parser.columns import unique_names
from em_core.io.tables import NO_COMPLETE_ROW, ColumnKey, PickedRows, Table
from em_core.messages import InputError, Message, Template, message_of, refusal
from em_core.settings.checked import Settings

COLUMNS_ABSENT = Template(
    "{source} lacks the model's column{count:one |s} {columns:names 20}. Its columns are {names:names 20}. {way_out}"
)
NAME_THE_COLUMNS = Template("If they have other names there, give all of them with <columns>, in the model's order.")
COLUMN_AMBIGUOUS = Template(
    "{source}: the model's column {column:quoted} could be any of the columns {numbers:and} (counting from 1). "
    "Rename those that are not meant."
)
UNNAMED_WIDTH = Template(
    "The model has {d:plural column} without names, and {source} has {count} to use: {columns:names}. "
    "Give the model's with <columns>, in its order."
)
NO_ROW_FOR_MODEL = Template(
    "{name}: every row lacks a value in {columns:names}, which the model needs. "
    'Fill them in{kept:if |, or for a mixture set <missing> to "keep"}.'
)
WRONG_COUNT_CHOSEN = Template(
    "<columns> names {count:plural column}, and the model has {d}. Give one for each, in its order."
)
WRONG_ORDER_CHOSEN = Template(
    "<columns> has {column:quoted} in another place than the model. Its order is {names:names 20}."
)
TAKEN_BY_POSITION = Template(
    "There are no names to go by, so the model's columns were taken by position: {columns:names 20}."
)
TAKEN_FOR_OTHERS = Template("Columns were taken for those of the model: {pairs:and}.")
RESPONSE_ABSENT = Template(
    "{source} has no values of the response {column:quoted}, so it is predicted, and no row has a cluster."
)
NAME_FOR_NAME = Template("{name:quoted} for {other:quoted}")


def plain(name: str) -> str:
    """The same for "Petal.Length", "petal length" and "PETAL_LENGTH". Other signs count: "x+" is not "x-"."""
    return " ".join(re.split(r"[\s._]+", unicodedata.normalize("NFC", name).casefold())).strip() or name


def find_columns(wanted: Sequence[str], names: Sequence[str], source: str, way_out: Message) -> list[int]:
    """Where each of `wanted` is among `names`. The exact spelling wins, and otherwise only one may be like it."""
    exact, alike = defaultdict(list), defaultdict(list)
    claimed, rivals = set(wanted), Counter(map(plain, set(wanted) - set(names)))
    for at, name in enumerate(names):
        exact[name].append(at)
        if name not in claimed:
            alike[plain(name)].append(at)
    found = [exact[name] or alike[plain(name)] * (rivals[plain(name)] == 1) for name in wanted]
    if absent := [name for name, places in zip(wanted, found, strict=True) if not places]:
        raise refusal(COLUMNS_ABSENT, source=source, columns=absent, count=len(absent), names=names, way_out=way_out)
    for name, places in zip(wanted, found, strict=True):
        if len(places) > 1:
            raise refusal(COLUMN_AMBIGUOUS, source=source, column=name, numbers=[at + 1 for at in places])
    return [places[0] for places in found]


def largest_count(settings: Settings) -> int | None:
    """None if the model is not for counts."""
    if not settings.family.discrete or settings.family.made_for_table:
        return None
    return int(min(LARGEST_COUNT, settings.family.largest))


def pick_rows(
    table: Table,
    wanted: Sequence[str] | None,
    d: int,
    chosen: Sequence[ColumnKey | None] | None = None,
    *,
    truth: str | None = None,
    keep_gaps: bool = False,
    largest_count: float | None = None,
    levels: Sequence[Levels | None] = (),
) -> PickedRows:
    """The rows of a table for a model of `d` columns with the names `wanted`, in the model's order.

    `chosen` names the table's columns that stand for the model's; a None among them is found as usual. The rest is as
    for `Table.select`, but for the `levels` of each of the model's columns, by which they are coded.
    """
    places: list[int] | None = None
    if chosen is not None:
        places = _chosen(table, wanted, d, chosen)
    elif wanted is not None:
        places = _by_name(table, wanted, range(d))
    if any(levels):
        places = _by_position(table, d, truth) if places is None else places
        table = with_levels(table, {at: known for at, known in zip(places, levels, strict=True) if known})
    try:
        rows = table.select(places, truth=truth, keep_gaps=keep_gaps, largest_count=largest_count)
    except InputError as error:
        if (cause := message_of(error)).template != NO_COMPLETE_ROW:
            raise
        raise refusal(NO_ROW_FOR_MODEL, **cause.parameters, kept=keep_gaps) from None
    if len(rows.columns) != d:
        raise refusal(UNNAMED_WIDTH, source=table.name, columns=rows.columns, count=len(rows.columns), d=d)
    if chosen is None and (wanted is None or not any(table.written_names)):
        return replace(rows, notes=[*rows.notes, Message(TAKEN_BY_POSITION, columns=rows.columns)])
    if wanted is not None and (pairs := _renamed(rows.columns, wanted)):
        return replace(rows, notes=[*rows.notes, Message(TAKEN_FOR_OTHERS, pairs=pairs)])
    return rows


def _by_position(table: Table, d: int, truth: str | None) -> list[int]:
    """Take all the columns for those of a model without names. Text does not show which could be left out."""
    places = [at for at in range(len(table.columns)) if truth is None or at != table.index(truth)]
    if len(places) != d:
        names = [table.columns[at].name for at in places]
        raise refusal(UNNAMED_WIDTH, source=table.name, columns=names, count=len(names), d=d)
    return places


def pick_for_regression(
    table: Table,
    wanted: Sequence[str] | None,
    d: int,
    chosen: Sequence[ColumnKey | None] | None = None,
    *,
    truth: str | None = None,
) -> PickedRows:
    """Like `pick_rows` with `keep_gaps`, but the table may lack the last column, the response. It is then all NaN."""
    if _has_response(table, wanted, d, chosen):
        return pick_rows(table, wanted, d, chosen, truth=truth, keep_gaps=True)
    rows = pick_rows(table, wanted and wanted[:-1], d - 1, chosen and chosen[: d - 1], truth=truth, keep_gaps=True)
    name = wanted[-1] if wanted else "response"
    points = np.column_stack([rows.points, np.full(len(rows.points), np.nan)])
    note = Message(RESPONSE_ABSENT, source=table.name, column=name)
    return replace(rows, points=points, columns=[*rows.columns, name], notes=[*rows.notes, note])


def _has_response(
    table: Table, wanted: Sequence[str] | None, d: int, chosen: Sequence[ColumnKey | None] | None
) -> bool:
    """Where the columns suit neither case, it says yes, and `pick_rows` gives the error."""
    if chosen is not None and len(chosen) != d:
        return len(chosen) != d - 1
    if chosen is not None and chosen[-1] is not None:
        candidates = [table.columns[table.index(chosen[-1])]]
    elif wanted is not None:
        candidates = [column for column in table.columns if plain(column.name) == plain(wanted[-1])]
    else:
        return chosen is None and sum(not column.reason for column in table.columns) != d - 1
    return any(column.missing < len(table) for column in candidates)


def _by_name(table: Table, wanted: Sequence[str], some: Sequence[int]) -> list[int]:
    return find_columns([wanted[at] for at in some], _names(table, wanted), table.name, Message(NAME_THE_COLUMNS))


def _renamed(names: Sequence[str], wanted: Sequence[str]) -> list[Message]:
    pairs = zip(names, wanted, strict=True)
    return [Message(NAME_FOR_NAME, name=name, other=other) for name, other in pairs if plain(name) != plain(other)]


def _names(table: Table, wanted: Sequence[str]) -> list[str]:
    """The parser calls a second "x" "x (2)". That tells the two apart only for a model that has both."""
    written, claimed = table.written_names, set(wanted)
    unique = unique_names(written)
    doubtful = {name for name, own in zip(written, unique, strict=True) if name and own not in claimed}
    return [name if name in doubtful else own for name, own in zip(written, unique, strict=True)]


def _chosen(table: Table, wanted: Sequence[str] | None, d: int, chosen: Sequence[ColumnKey | None]) -> list[int]:
    given = {at: table.index(key) for at, key in enumerate(chosen) if key is not None}
    if len(chosen) != d:
        raise refusal(WRONG_COUNT_CHOSEN, count=len(chosen), d=d)
    rest = [at for at in range(d) if at not in given]
    if wanted is None and rest:
        raise refusal(WRONG_COUNT_CHOSEN, count=len(given), d=d)
    found = [] if wanted is None else _by_name(table, wanted, rest)
    places = [place for _, place in sorted((given | dict(zip(rest, found, strict=True))).items())]
    if wanted is not None and any(table.written_names):
        plainly = [plain(name) for name in wanted]
        for at, own in zip(places, plainly, strict=True):
            if (name := plain(table.columns[at].name)) != own and name in plainly:
                raise refusal(WRONG_ORDER_CHOSEN, column=table.columns[at].name, names=wanted)
    return places
