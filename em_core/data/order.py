"""What says how rows are ordered: `sequences` has an id for each row, and `time` a time that is only checked."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.data.checks import is_frame, names_of
from em_core.data.coded import Coded
from em_core.data.conversion import converted
from em_core.data.frames import columns_of
from em_core.data.levels import key_of
from em_core.data.row_values import place_of
from em_core.messages import InputError, Message, Template, message_of, refusal

DATE_FORMS = (
    *("%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y", ""),
)
CLOCK_FORMS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
"""Beside ISO 8601. A column is read in each form that suits its first cell, so 01/02/2020 may be either day."""
LONG_PAUSE = 10
"""How many usual steps make a pause that is worth a note. A weekend between trading days is not one."""
LONG_SEQUENCE = 10
"""Among sequences of so many rows on average, one of a single row is worth a note."""

NOT_FLAT = Template("{setting:setting} has the shape {shape}. Give a flat list, one for each row, or a column's name.")
WRONG_LENGTH = Template("{setting:setting} has {count:plural value} for {n:plural row}. Give one a row.")
NO_ORDER_COLUMN = Template(
    "{setting:setting} is {column:quoted}, and {points} has no column of that name. "
    "Name one of its columns, or give a value for each row."
)
LACKS_ID = Template("`sequences`, {rows:rows}: the id is missing. Give every row the id of its sequence.")
ID_RETURNS = Template(
    "The id {id:quoted} of `sequences` comes again after other ids, at {rows:rows}, and begins a new sequence there. "
    "That makes {count:,} sequences of {ids:,} ids. If the rows of an id are one sequence, sort them by id and time."
)
IDS_ALIKE = Template(
    "The ids {ids:names} of `sequences` are spelled almost alike, and make separate sequences. The second begins "
    "at {rows:rows}. If they are one id, give it one spelling."
)
LONE_ID = Template(
    "The id {id:quoted} of `sequences` has only {rows:rows}, which makes a sequence by itself. Check it for a typo."
)
NOT_A_TIME = Template(
    "`time`, {rows:rows}: {cell:quoted} is not a time like the first one. Give numbers, or dates such as 2024-03-31."
)
TIME_OUT_OF_ORDER = Template(
    "`time`, {rows:rows}: {cell:quoted} is not later than {before:quoted}, which comes before it. "
    "{backwards:if The newest rows come first: reverse them|Sort the rows by time}, "
    "or give `sequences` if there are several."
)
SEEMS_OUT_OF_ORDER = Template(
    "{name:quoted} looks like a time, and goes back from {before:quoted} to {cell:quoted} at {rows:rows}. A chain "
    "takes the rows in the order given. {backwards:if The newest come first: reverse them|Sort them by time}, "
    "or give `sequences` if there are several."
)
TIME_PAUSES = Template(
    "`time` jumps by up to {steps:,.0f} of its usual steps, before {rows:rows}. A chain takes each row for one step. "
    "Add an empty row for each step that is lacking, or begin a new sequence there."
)
TIME_SKIPS = Template(
    "`time` skips {count:plural step}, before {rows:rows}. A chain takes each row for one step, so it joins the rows "
    "on both sides. If those steps were only not observed, add an empty row for each."
)


class RowValues(NamedTuple):
    """A setting with a value for each row. Until the data are at hand, it may have only the `name` of a column."""

    name: str | None
    values: Any = None


def as_row_values(setting: str, given: Any) -> RowValues:
    if isinstance(given, RowValues):
        return given
    if isinstance(given, str):
        return RowValues(given)
    values = np.array(given, dtype=object if isinstance(given, list | tuple) else None)
    if values.ndim != 1:
        raise refusal(NOT_FLAT, setting=setting, shape=values.shape)
    return RowValues((names_of(given) or [None])[0], values)


def taken_from(points: Any, names: Sequence[str] | None, setting: str, given: RowValues) -> tuple[Any, Any, RowValues]:
    """Take a setting's column out of a table. Returns the rest of the table, its names, and the setting with values."""
    at = place_of(given.name, names) if given.name else None
    if names is None or at is None:
        if given.values is None:
            raise refusal(NO_ORDER_COLUMN, setting=setting, column=given.name)
        return points, names, given
    others = [place for place in range(len(names)) if place != at]
    if is_frame(points) and len(points.shape) == 2:
        column = columns_of(points)[at]
        rest = points.iloc[:, others] if hasattr(points, "iloc") else points[:, others]
    elif isinstance(points, Coded) and len(points.levels) == len(names):
        column = np.asarray(points)[:, at]
        levels = [points.levels[place] for place in others]
        rest = replace(points, points=np.asarray(points)[:, others], levels=levels, columns=[names[i] for i in others])
    else:
        cells = np.asarray(points, dtype=object if isinstance(points, list | tuple) else None)
        if cells.ndim != 2 or cells.shape[1] != len(names):
            return points, names, taken_from(points, None, setting, given)[2]
        column = cells[:, at]
        rest = cells[:, others]
    values = np.asarray(column)
    if given.values is not None and values.astype(str).tolist() != given.values.astype(str).tolist():
        return points, names, given  # The column only shares its name, and is data.
    return rest, [names[place] for place in others], RowValues(names[at], values)


def read_order(n: int, sequences: RowValues | None, time: RowValues | None) -> tuple[Mask, list[Message]]:
    """Find which of n rows begin a sequence, and say what is doubtful. Refuses times that do not rise within one."""
    for setting, given in {"sequences": sequences, "time": time}.items():
        if given and given.values is None:
            raise refusal(NO_ORDER_COLUMN, setting=setting, column=given.name)
        if given and len(given.values) != n:
            raise refusal(WRONG_LENGTH, setting=setting, count=len(given.values), n=n)
    firsts = np.arange(n) == 0
    notes = []
    if sequences:
        ids = sequences.values
        if (lacking := _lacking(ids)).any():
            raise refusal(LACKS_ID, rows=np.flatnonzero(lacking).tolist())
        firsts[1:] = ids[1:] != ids[:-1]
        notes += [*_alike_ids(ids, firsts), *_returning_ids(ids, firsts)] or _lone_ids(ids, firsts)
    if time:
        notes += check_times(time.values, firsts)
    return firsts, notes


def doubts_on_order(name: str, cells: Any, firsts: Mask) -> list[Message]:
    """Say so if what looks like a time goes backwards. It was not named as one, so this refuses nothing."""
    try:
        check_times(cells, firsts, may_tie=True)
    except InputError as error:
        cause = message_of(error)
        if cause.template == TIME_OUT_OF_ORDER:
            return [Message(SEEMS_OUT_OF_ORDER, name=name, **cause.parameters)]
    return []


def check_times(cells: Any, firsts: Mask, may_tie: bool = False) -> list[Message]:
    """Refuse times that do not rise within each sequence, and name the steps that they skip. Some may be missing."""
    rows = np.flatnonzero(~_lacking(cells))
    if len(rows) < 2:
        return []
    follows = np.diff(firsts.cumsum()[rows]) == 0
    # Of the ways to read the dates, the one that puts the fewest out of order.
    steps = min((np.diff(it)[follows] for it in _readings(cells[rows], rows)), key=lambda it: int((it <= 0).sum()))
    later = rows[1:][follows]
    earlier = rows[:-1][follows]
    faulty = steps < 0 if may_tie else steps <= 0
    if faulty.any():
        at = int(faulty.argmax())
        shown = {"cell": _shown(cells[later[at]]), "before": _shown(cells[earlier[at]])}
        raise refusal(
            TIME_OUT_OF_ORDER, rows=[int(later[at])], **shown, backwards=bool((steps <= 0).all() and steps.any())
        )
    if may_tie or not len(steps):
        return []
    steps = steps / (later - earlier)
    steps /= np.sort(steps)[(len(steps) - 1) // 2]
    skips = steps > 1.5
    if steps.max() > LONG_PAUSE:
        return [Message(TIME_PAUSES, steps=float(steps.max()), rows=later[steps > LONG_PAUSE].tolist())]
    if 0 < skips.mean() < 0.1:  # More are a rhythm, as weekends are.
        return [Message(TIME_SKIPS, count=int((steps[skips].round() - 1).sum()), rows=later[skips].tolist())]
    return []


def _lacking(cells: Any) -> Mask:
    if cells.dtype.kind in "fmM":
        return np.asarray(np.isnan(cells))
    if cells.dtype.kind in "biu":
        return np.zeros(len(cells), dtype=bool)
    return np.fromiter(map(_is_missing, cells.tolist()), bool, len(cells))


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _alike_ids(ids: Any, firsts: Mask) -> list[Message]:
    """Name the first id that respells an earlier one. Ids are not merged as levels are: some do depend on case."""
    spellings: dict[str | float, str] = {}
    for row in np.flatnonzero(firsts).tolist() if ids.dtype.kind in "OU" else ():
        text = str(ids[row])
        earlier = spellings.setdefault(key_of(text), text)
        if earlier != text:
            return [Message(IDS_ALIKE, ids=[earlier, text], rows=[row])]
    return []


def _lone_ids(ids: Any, firsts: Mask) -> list[Message]:
    starts = np.flatnonzero(firsts)
    lone = starts[np.diff(starts, append=len(ids)) == 1].tolist()
    if not lone or len(ids) < LONG_SEQUENCE * len(starts):
        return []
    return [Message(LONE_ID, id=_shown(ids[lone[0]]), rows=lone[:1])]


def _returning_ids(ids: Any, firsts: Mask) -> list[Message]:
    first_rows: dict[Any, int] = {}
    starts = np.flatnonzero(firsts).tolist()
    again = [row for row, id in zip(starts, ids[firsts].tolist(), strict=True) if first_rows.setdefault(id, row) != row]
    if not again:
        return []
    return [Message(ID_RETURNS, id=_shown(ids[again[0]]), rows=again[:1], count=len(starts), ids=len(first_rows))]


def _readings(cells: Any, rows: Any) -> list[Array]:
    """List the ways to read all the cells as times."""
    if cells.dtype.kind in "mM":
        return [(cells - cells[0]).astype(np.float64)]
    if cells.dtype.kind in "iu":  # Nanoseconds since 1970 have more digits than a float.
        return [(cells.astype(np.int64) - int(cells[0])).astype(np.float64)]
    if (numbers := converted(cells)) is not None:
        return [numbers]
    forms = [None, *((day + clock).strip() for day in DATE_FORMS for clock in CLOCK_FORMS if day or clock)]
    suited = [form for form in forms if not np.isnan(_seconds(cells[0], form))] or [None]
    readings = [np.array([_seconds(cell, form) for cell in cells.tolist()]) for form in suited]
    if whole := [it for it in readings if not np.isnan(it).any()]:
        return whole
    at = max(int(np.isnan(it).argmax()) for it in readings)
    raise refusal(NOT_A_TIME, rows=[int(rows[at])], cell=_shown(cells[at]))


def _seconds(cell: Any, form: str | None) -> float:
    """Read a date in a form of `strptime`, or else in ISO 8601. NaN if it is not in that form."""
    try:
        text = cell.isoformat() if isinstance(cell, date) else str(cell).strip()
        moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _shown(cell: Any) -> str:
    if isinstance(cell, np.datetime64):
        return str(np.datetime_as_string(cell, unit="auto"))
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
