"""Results in words for a terminal, or as JSON."""

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from em_core.cli.formatter import TerminalFormatter
from em_core.data.arrays import Indices
from em_core.families.lines import NO_PREDICTOR
from em_core.io.tables import COLUMN_LEFT_OUT, PickedRows
from em_core.messages import FileFormatter, InputError, Message, Template, listed, message_of, plural, refusal
from em_core.settings.checked import Settings

SEVERAL_MESSAGES = Template("{messages:sentences}")
ROWS_KEPT = Template("Labels and row numbers count only the {count:plural row} that were kept.")
ROWS_LEFT = Template("Missing values left {count:,} of the file's {total:,} rows.")


@contextmanager
def errors_for_terminal(rows: PickedRows | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = message_of(error)
        formatter = TerminalFormatter(rows.lines, rows.table.name) if rows else TerminalFormatter()
        messages: list[Message | str] = [formatter.say(message)]
        if rows and message.template == NO_PREDICTOR:
            messages += [note for note in rows.notes if note.template == COLUMN_LEFT_OUT]
        if rows and len(rows.rows) < len(rows.table):
            messages.append(Message(ROWS_LEFT, count=len(rows.rows), total=len(rows.table)))
        raise refusal(SEVERAL_MESSAGES, messages=messages) from None


def wrapped(text: str, indent: int = 2) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 120)
    return textwrap.fill(text, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False)


def heading(rows: PickedRows, settings: Settings) -> str:
    """What was read, so that a wrong guess about the file shows at once."""
    size = f"{plural(len(rows.points), 'row')}, {plural(len(rows.columns), 'column')}"
    role = f"; the response is {rows.columns[-1]}" if settings.family.is_regression else ""
    if given := settings.family.given_column:
        role = f"; {rows.columns[-1]} has each row's {given.setting}"
    return wrapped(f"{rows.table.name}: {size} ({listed(rows.columns, most=12)}){role}")


def sizes(labels: Indices, settings: Settings, names: Sequence[str] | None = None) -> str:
    noise, *counts = np.bincount(labels + 1, minlength=settings.k + 1).tolist()
    if names:
        shown = [f'"{name}"' if name[-1:].isdigit() else name for name in names]  # Or it would run into its count.
        counts = [f"{name} {count}" for name, count in zip(shown, counts, strict=True)]
    return f"Rows in each cluster: {', '.join(map(str, counts))}{f'; noise: {noise}' * settings.noise}"


def agreement(ari: float | None) -> list[str]:
    return [] if ari is None else [f"Adjusted Rand index: {ari:.3f} (1 is the true partition, 0 is chance)"]


def notes_text(rows: PickedRows, notes: Sequence[Message]) -> str:
    """The notes on the file, then `notes`, which are the library's."""
    return "\n".join(wrapped(f"Note: {TerminalFormatter(rows.lines).say(note)}", 6) for note in (*rows.notes, *notes))


def json_notes(rows: PickedRows, notes: Sequence[Message]) -> list[str]:
    return list(map(FileFormatter(rows.lines).say, notes))


def json_text(rows: PickedRows, entries: dict[str, Any], notes: Sequence[Message]) -> str:
    """`entries`, with the notes on the file and then `notes`."""
    is_whole = len(rows.rows) == len(rows.table) + len(rows.table.empty_lines)
    notes = [*rows.notes, *([] if is_whole else [Message(ROWS_KEPT, count=len(rows.rows))]), *notes]
    return json.dumps({**entries, "notes": json_notes(rows, notes)} if notes else entries, allow_nan=False)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
