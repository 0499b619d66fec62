"""From the command line to the rows to fit."""

import csv
import os
import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.cli.progress import showing
from em_core.io.kinds import for_family
from em_core.io.known_column import known_in
from em_core.io.ordering import in_order
from em_core.io.parser.text import MAX_BYTES, check_size
from em_core.io.reading import read_table
from em_core.io.tables import BAD_CELL, DROPPED_ROWS, NO_COMPLETE_ROW, NOTHING_TO_FIT, PickedRows, Table
from em_core.messages import InputError, Message, Template, message_of, refusal
from em_core.saved.columns import largest_count
from em_core.settings.applicability import can_keep_gaps
from em_core.settings.checked import Settings

NOTHING_PIPED = Template("Nothing is piped to standard input. Name a file, or pipe a table in.")
COULD_KEEP_ROWS = Template("{note} To fit them too, add --missing keep.")
COULD_BE_CATEGORY = Template("{cause} If the column is a category, give --family {pair:quoted}.")
COULD_FIT_TEXT = Template("{cause} To fit text as categories, add --family auto.")
VALUE_MISSING = Template(
    "{name}, line {line}, column {column:quoted}: the value is missing. "
    "Fill it in, or give --missing drop{keep:if  or --missing keep|}."
)


def read(arguments: Namespace) -> Table:
    name = "standard input" if arguments.file == "-" else arguments.file
    content = _read(arguments.file, name)
    with showing("Reading", arguments.quiet) as progress:
        return read_table(
            content,
            name,
            separator=arguments.separator,
            decimal=arguments.decimal,
            header=arguments.header and arguments.header == "yes",
            header_line=arguments.header_line,
            missing_values=arguments.missing_values or (),
            encoding=arguments.encoding,
            progress=progress,
        )


def column_names(arguments: Namespace, table: Table) -> list[str] | None:
    """What `--columns` names."""
    return None if not arguments.columns else [name for text in arguments.columns for name in _names(text, table)]


def load(arguments: Namespace, settings: Settings) -> PickedRows:
    table, can_keep = read(arguments), _can_keep(settings)
    given = settings.family.given_column
    beside = [name for name in (arguments.known, arguments.sequences, arguments.time) if name is not None]
    if settings.family.needs_table:
        table = for_family(table, settings.family, (arguments.sample_weight, arguments.truth, *beside))
    try:
        rows = table.select(
            column_names(arguments, table),
            weights=arguments.sample_weight,
            truth=arguments.truth,
            given=given and given.name,
            beside=beside,
            keep_gaps=arguments.missing in ("keep", "refuse"),
            largest_count=largest_count(settings),
        )
    except InputError as error:
        cause = message_of(error)
        is_mended = cause.template == NO_COMPLETE_ROW and len(cause.parameters["columns"]) > 1
        if is_mended and can_keep and arguments.missing is None:
            raise refusal(COULD_KEEP_ROWS, note=cause) from None
        if cause.template == BAD_CELL and settings.family.needs_table:
            raise refusal(COULD_BE_CATEGORY, cause=cause, pair=f"{cause.parameters['column']}=categorical") from None
        if _is_about_text(cause, table, settings):
            raise refusal(COULD_FIT_TEXT, cause=cause) from None
        raise
    if arguments.missing == "refuse":
        refuse_gaps(rows, arguments.sample_weight, settings)
    if not arguments.missing:
        rows = pointing_to_keep(rows, settings, COULD_KEEP_ROWS)
    return as_steps(rows, arguments.sequences, arguments.time, arguments.missing) if settings.is_chain else rows


def as_steps(rows: PickedRows, sequences: str | None, time: str | None, missing: str | None) -> PickedRows:
    """Give a chain every row of the file, so that one that is dropped or empty still parts its neighbours."""
    steps = in_order(rows, sequences, time)
    if missing == "refuse" and (steps.rows < 0).any():
        place = {"name": rows.table.name, "line": steps.lines[steps.rows.argmin()], "column": rows.columns[0]}
        raise refusal(VALUE_MISSING, **place, keep=True)
    return steps


def settings_from(rows: PickedRows, arguments: Namespace) -> dict[str, Any]:
    """Give the settings whose values are columns of the table."""
    known = None if arguments.known is None else known_in(rows.table, arguments.known, rows.rows)
    if known is not None:
        known.components[rows.rows < 0] = -1
    settings = {"sample_weight": rows.weights, "known": known, **rows.order}
    has_dropped_steps = arguments.missing is None and np.isnan(rows.points).any()
    return settings | {"missing": "drop"} if has_dropped_steps else settings


def _is_about_text(cause: Message, table: Table, settings: Settings) -> bool:
    """Tell whether a refusal is due to a column that could be fitted as a category."""
    texts = [column for column in table.columns if column.kind == "text" and column.levels is None]
    if not texts or not settings.is_mixture or settings.family.is_regression:
        return False
    faulty = cause.parameters.get("column") if cause.template == BAD_CELL else None
    return cause.template == NOTHING_TO_FIT or any(column.name == faulty for column in texts)


def pointing_to_keep(rows: PickedRows, settings: Settings, way_out: Template) -> PickedRows:
    """Add `way_out` to the note on dropped rows, if the model could use them."""
    if not _can_keep(settings) or len(rows.columns[settings.family.modelled]) < 2:
        return rows
    return replace(rows, notes=[_with_way_out(note, rows, way_out) for note in rows.notes])


def _can_keep(settings: Settings) -> bool:
    """Whether a row with a gap can be of use. To a regression it is of none."""
    return can_keep_gaps(settings.values()) and not settings.family.is_regression


def refuse_gaps(rows: PickedRows, weights: str | None, settings: Settings) -> None:
    incomplete = np.ones(len(rows.table), bool)
    incomplete[rows.rows] = np.isnan(rows.points).any(axis=1)
    if incomplete.any():
        row = int(incomplete.argmax())
        picked = (column for column in rows.table.columns if column.name in rows.columns)
        column = next((it.name for it in picked if np.isnan(it.scan.values[row])), weights)
        place = {"name": rows.table.name, "line": rows.table.lines[row], "column": column}
        raise refusal(VALUE_MISSING, **place, keep=_can_keep(settings))


def _with_way_out(note: Message, rows: PickedRows, way_out: Template) -> Message:
    helps = note.template == DROPPED_ROWS and set(note.parameters["columns"]) <= set(rows.columns)
    return Message(way_out, note=note) if helps else note


def _read(path: str, name: str) -> bytes:
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise refusal(NOTHING_PIPED)
    if path != "-" and os.path.isfile(path):
        check_size(os.path.getsize(path), name)
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)  # One byte more shows that a pipe is past the limit.


def _names(text: str, table: Table) -> list[str]:
    """A list between commas, unless the whole is one column's name."""
    if any(column.name.casefold() == text.strip().casefold() for column in table.columns):
        return [text]
    return [name for name in next(csv.reader([" ".join(text.split())], skipinitialspace=True), []) if name.strip()]
