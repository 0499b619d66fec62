"""Opening a table: its bytes come in pieces, it is read in slices, and columns are tried before they are taken.

Each op names the file by the page's number for it, `file`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from em_core.data.coded import Coded
from em_core.data.inspection import count_distinct
from em_core.families.by_column import CATEGORICAL, ByColumn
from em_core.io.kinds import for_family
from em_core.io.parser.columns import Column
from em_core.io.tables import PickedRows, Table
from em_core.lab.call import Call
from em_core.lab.kit import held_file
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.open.known import known_of
from em_core.lab.open.order import Order, OrderColumns, steps_of
from em_core.lab.open.proposals import Proposal, is_mixed, proposals_for
from em_core.lab.protocol import ByteBuffer, Choices, Floats, Integers, Nothing, Sliced
from em_core.lab.sessions import Missing
from em_core.messages import InputError, Message, Template, message_of, refusal
from em_core.runs.preparation import prepare
from em_core.settings.for_table import settle_columns

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 60
PREVIEW_CHARACTERS = 60
MOST_GROUPS = 1_000

FEW_DISTINCT_ROWS = Template(
    "These columns have only {count:plural distinct row}, too few for {k} clusters. Pick more columns, or add rows."
)
HOLDS_TEXT = Template("it holds text")
GROUP_COUNT = Template("Column {column:quoted} has {count:plural true group}.")
MISSING_GROUPS = Template("The true group is missing in {count:plural row}, which will be fitted but not scored.")
TOO_MANY_GROUPS = Template(
    "Column {column:quoted} has {count:,} different values, and the page takes at most {most:,} true groups. "
    "Pick another column for them, or none."
)


class FileRequest(TypedDict):
    file: int


class PieceRequest(FileRequest):
    bytes: ByteBuffer
    at: int
    size: int


class ReadRequest(FileRequest):
    name: str
    options: dict[str, Any]
    most_rows: int


class ColumnReport(TypedDict):
    """`family` is the one that the dialog begins with: the one `proposed`, or in a plain table the Gaussian."""

    name: str
    kind: str
    used: bool
    reason: str | None
    missing: int
    problem: str | None
    family: str
    proposed: str
    choices: list[str]


class TableReport(TypedDict):
    """`file_options` are those that the notes suggest setting."""

    rows: int
    columns: list[ColumnReport]
    notes: list[str]
    file_options: list[str]
    preview: list[list[str]]
    lines: list[int]


class ReadReply(Sliced, total=False):
    table: TableReport


class ColumnsRequest(FileRequest):
    columns: list[int]
    categories: NotRequired[list[int]]
    truth: int | None
    known: NotRequired[int | None]
    order: NotRequired[OrderColumns | None]
    weights: int | None
    settings: Choices
    take: bool


class ColumnCheck(TypedDict):
    """`gaps` counts the rows that are taken only if the setting `missing` is "keep"."""

    n: int
    gaps: int
    notes: list[str]
    file_options: list[str]
    problem: str | None
    diagonal: bool
    levels: NotRequired[list[list[str] | None]]
    order: NotRequired[Order]
    points: NotRequired[Floats]
    lines: NotRequired[Integers]
    origins: NotRequired[Integers]
    group_names: NotRequired[list[str]]
    weights: NotRequired[Floats]
    known: NotRequired[Integers]
    known_names: NotRequired[list[str]]


def receive(call: Call[PieceRequest]) -> Nothing:
    """Take `bytes` as the piece that begins `at` so many bytes into a file of `size`."""
    args = call.args
    if args["at"] == 0:
        held_file.hold(args["file"], args["size"])
    held_file.find(args["file"]).stream.write(args["bytes"])
    return {}


def read(call: Call[ReadRequest]) -> ReadReply:
    """Go on reading with the parser's `options`. The last reply has the `table`."""
    args, held = call.args, held_file.find(call.args["file"])
    if held.stream.tell() < held.size:
        raise Missing
    if held.options != args["options"] or (held.reading is None and held.table is None):
        held.begin_reading(args["name"], args["options"], args["most_rows"])
    while reading := held.reading:
        # Work that raises is over, and the next request must begin it again.
        held.reading = None
        try:
            share = next(reading)
        except StopIteration as end:
            held.table = end.value
        else:
            held.reading = reading
            if not call.has_time:
                # The work that follows the last row reports no share of its own.
                return {"done": False, "progress": 1.0 if share is None else share}
    return {"done": True, "progress": 1.0, "table": _describe(held_file.table_of(args["file"]))}


def select(call: Call[ColumnsRequest]) -> ColumnCheck:
    """Try `columns`, with the columns of `weights` and of true groups, against `settings`. `take` sends the numbers.

    What the model refuses comes back as `problem`; `diagonal` says whether diagonal covariances would get round it.
    With an `order`, the rows are steps, and one that cannot be used stays as a step with no value.
    """
    args = call.args
    table = _with_categories(call, args.get("categories", []))
    picked = held_file.rows_of(table, args["columns"], args["weights"], call.settings.missing == "keep")
    say = DialogFormatter(picked.lines).say
    reply: ColumnCheck = {
        "n": len(picked.rows),
        "gaps": _count_gaps(picked.table, args["columns"], args["weights"]),
        "notes": list(map(say, picked.notes)),
        "file_options": held_file.file_options(picked.notes),
        "problem": None,
        "diagonal": False,
    }
    order = args.get("order")
    steps = steps_of(picked, order) if order else None
    if isinstance(steps, str):
        return reply | {"problem": steps, "notes": list(map(say, table.notes))}
    if steps:
        reply["n"], reply["notes"] = len(steps.rows.points), steps.notes
    by_row = {"sequences": steps.sequences} if steps else {}
    try:
        reply["notes"] += map(say, _model_notes(call, picked, **by_row))
    except InputError as error:
        return reply | {"problem": say(message_of(error)), "diagonal": _suits_diagonal(call, picked, **by_row)}
    if args["take"]:
        taken = steps.rows if steps else picked
        reply["points"], reply["lines"] = taken.points, taken.lines.astype(np.int32)
        if steps:
            reply["order"] = steps.describe()
        if any(picked.levels):
            reply["levels"] = [None if own is None else list(own) for own in picked.levels]
        if taken.weights is not None:
            reply["weights"] = taken.weights
    if (column := args.get("known")) is not None:
        labels, notes = known_of(picked, column)
        reply["notes"] += map(say, notes)
        if args["take"] and (labels.components >= 0).any():
            known = labels.components.astype(np.int32)
            reply["known"], reply["known_names"] = steps.spread(known) if steps else known, list(labels.names)
    if args["truth"] is not None:
        origins = _groups(args["file"], args["truth"])[picked.rows]
        reply["notes"] += map(say, _group_notes(origins, picked.table.columns[args["truth"]].name))
        if args["take"]:
            codes = origins.astype(np.intp)
            names = picked.table.label_names(args["truth"], codes, picked.rows) if codes.max() < MOST_GROUPS else {}
            reply["origins"] = steps.spread(origins) if steps else origins
            reply["group_names"] = [names.get(code, "") for code in range(max(names, default=-1) + 1)]
    return reply


def release(call: Call[FileRequest]) -> Nothing:
    held_file.release(call.args["file"])
    return {}


def _describe(table: Table) -> TableReport:
    def shortened(cell: str) -> str:
        return cell if len(cell) <= PREVIEW_CHARACTERS else f"{cell[:PREVIEW_CHARACTERS]}…"

    proposals = proposals_for(table)
    mixed = is_mixed(proposals)
    return {
        "rows": len(table),
        "columns": [_column_report(*both, mixed) for both in zip(table.columns, proposals, strict=True)],
        "notes": [str(note) for note in table.notes],
        "file_options": held_file.file_options(table.notes),
        "preview": [[shortened(cell) for cell in row[:PREVIEW_COLUMNS]] for row in table.preview(PREVIEW_ROWS)],
        "lines": table.lines[:PREVIEW_ROWS].tolist(),
    }


def _column_report(column: Column, proposal: Proposal, mixed: bool) -> ColumnReport:
    is_category = proposal.family == CATEGORICAL
    reason = proposal.reason or (None if mixed or not is_category else column.reason or Message(HOLDS_TEXT))
    return {
        "name": column.name,
        "kind": column.kind,
        "used": not reason,
        "reason": str(reason) if reason else None,
        "missing": column.missing,
        "problem": str(column.problem) if column.problem else None,
        "family": proposal.family if mixed or is_category else "gaussian",
        "proposed": proposal.family,
        "choices": proposal.choices,
    }


def _with_categories(call: Call[ColumnsRequest], places: list[int]) -> Table:
    """Give the held table, with these columns as codes."""
    table = held_file.table_of(call.args["file"])
    if not places:
        return table
    family = ByColumn(dict.fromkeys(places, CATEGORICAL))
    others = [at for at in range(len(table.columns)) if at not in places]
    return held_file.FileCall(call.args).cached("categories", places, lambda: for_family(table, family, others))


def _count_gaps(table: Table, columns: list[int], weights: int | None) -> int:
    if not any(table.columns[at].missing for at in columns):
        return 0
    lacking = sum((np.isnan(table.columns[at].scan.values) for at in columns), np.zeros(len(table), np.int16))
    counted = True if weights is None else table.columns[weights].scan.values > 0
    return int(np.count_nonzero((lacking > 0) & (lacking < len(columns)) & counted))


def _model_notes(call: Call[ColumnsRequest], picked: PickedRows, **changes: Any) -> Iterable[Message]:
    points: Any = picked.points
    if call.settings.family.needs_table:
        coded = Coded(picked.points, picked.levels, picked.columns)
        points, changes["family"] = settle_columns(coded, picked.columns, call.settings.family)
    settings = call.settings_with(sample_weight=picked.weights, **changes)
    # The library's own refusal says to lower k, for which the dialog has no control.
    if (distinct := count_distinct(picked.points.T, settings.k)) < settings.k:
        raise refusal(FEW_DISTINCT_ROWS, count=distinct, k=settings.k)
    return prepare(points, settings, picked.columns).notes


def _suits_diagonal(call: Call[ColumnsRequest], picked: PickedRows, **changes: Any) -> bool:
    try:
        _model_notes(call, picked, covariance="diag", **changes)
    except InputError:
        return False
    return True


def _groups(number: int, column: int) -> NDArray[np.int32]:
    held, table = held_file.find(number), held_file.table_of(number)
    if column not in held.groups:
        held.groups = {column: table.labels(column).astype(np.int32)}
    if (count := int(held.groups[column].max()) + 1) > MOST_GROUPS:
        raise refusal(TOO_MANY_GROUPS, column=table.columns[column].name, count=count, most=MOST_GROUPS)
    return held.groups[column]


def _group_notes(origins: NDArray[np.int32], name: str) -> Iterator[Message]:
    yield Message(GROUP_COUNT, column=name, count=np.count_nonzero(np.bincount(origins[origins >= 0])))
    if unknown := int((origins < 0).sum()):
        yield Message(MISSING_GROUPS, count=unknown)
