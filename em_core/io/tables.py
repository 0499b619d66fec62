"""A table that was read from a file, and the rows and columns of it that are picked for a fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.data.coded import Coded
from em_core.families.family import Family
from em_core.io.parser.body import Body
from em_core.io.parser.columns import Column, hides_counts
from em_core.io.parser.header import Layout, tidy_name
from em_core.messages import Message, Template, refusal

MOST_NOTED_APART = 10  # More columns than this that are left out for one reason share a note.
ColumnKey = str | int  # A name; a number from 1 written as text; or an index into `Table.columns`.

BAD_CELL = Template("{name}, line {line}, column {column:quoted}: {fault}")
NEGATIVE_WEIGHT = Template("the weight {weight:g} is negative. Weights must be 0 or more.")
NOTE_ON_COLUMN = Template("Column {column:quoted} {note}")
COLUMN_LEFT_OUT = Template("Left out column {column:quoted}: {reason}.")
COLUMNS_LEFT_OUT = Template("Left out columns {columns:names}, each because {reason}.")
NO_SUCH_COLUMN = Template("{name} has no column {column:quoted}. Its columns are {columns:names 20}.")
AMBIGUOUS_COLUMN = Template("{name}: {column:quoted} matches {columns:names}. Spell it as the file does.")
NOTHING_PICKED = Template("{name}: pick at least one column.")
PICKED_TWICE = Template("{name}: column {column:quoted} is picked twice. Pick it once.")
NOTHING_TO_FIT = Template(
    "{name} has no column of numbers to fit{reasons:aside}. "
    "Pick columns yourself or, if the cells were split wrongly, set <separator>."
)
COLUMN_REASON = Template("{column:quoted}: {reason}")
NO_COMPLETE_ROW = Template("{name}: every row has a missing value in {columns:names}. Pick other columns.")
DROPPED_ROWS = Template("Dropped {count:,} of {total:,} rows for missing values in {columns:names}: {lines:lines}.")
BLANK_ROWS = Template("Dropped {count:plural row} with no value in any of the columns: {lines:lines}.")
TAKEN_AS_COUNTS = Template("Took {columns:names} as counts. Leave out any that holds labels or identifiers.")
MISSING_LABELS = Template("The true label is missing on {lines:lines}. Those rows are scored as a class of their own.")


@dataclass(frozen=True, eq=False)
class PickedRows:
    """The numbers to fit, and where each came from."""

    points: Array  # (N, d)
    columns: list[str]
    rows: Indices  # (N,) the table's rows that were kept, from 0
    lines: Indices  # (N,) their lines in the file, from 1
    notes: list[Message]  # The table's own notes, then all that was left out or dropped.
    weights: "Array | None"  # (N,)
    truth: "Indices | None"  # (N,) true labels as codes from 0, and -1 where the label is missing
    table: "Table" = field(repr=False)
    order: dict[str, Any] = field(default_factory=dict, kw_only=True)  # For a chain: `sequences` and `time`.

    @property
    def levels(self) -> list[tuple[str, ...] | None]:
        """For each column its levels, if its cells are their codes."""
        found = {column.name: column.levels for column in self.table.columns}
        return [found.get(name) for name in self.columns]

    def with_cluster(self, labelled: Mask, is_chain: bool) -> Mask:
        """Find the rows that a cluster's size counts. A chain gives a state to all, but an empty line is no row."""
        return self.rows >= 0 if is_chain else labelled

    def for_fit(self, family: Family) -> "Array | Coded":
        """Give the points as a fit of this family takes them."""
        return Coded(self.points, self.levels, self.columns) if family.made_for_table else self.points


@dataclass(frozen=True, eq=False)
class Table:
    """A file's rows and columns. It keeps the text and the numbers, never a string for each cell."""

    name: str
    columns: list[Column]
    notes: list[Message]
    lines: Indices = field(repr=False)  # The line of each row.
    empty_lines: Indices = field(repr=False)  # Of the empty rows among them.
    _layout: Layout = field(repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def decimal(self) -> str:
        """The decimal mark of the table's numbers: "," only if every column that has one agrees."""
        return "," if {column.mark for column in self.columns} - {""} == {","} else "."

    @property
    def written_names(self) -> list[str]:
        """The columns' names as the file has them: they may be blank, or repeated."""
        return [self._layout.names[column.position] for column in self.columns]

    @property
    def spelled_names(self) -> list[str]:
        """The columns' names for writing back. In an assumed encoding, what looks like a space may be a letter."""
        if not self._layout.source.text.is_assumed:
            return [column.name for column in self.columns]
        _, header = next(self._layout.source.records())
        spellings = {tidy_name(cell): cell.strip(" \t") for cell in header}
        return [spellings.get(column.name, column.name) for column in self.columns]

    @property
    def needs_byte_order_mark(self) -> bool:
        """Whether the table goes back as UTF-8 that is more than ASCII."""
        text = self._layout.source.text
        return not text.is_assumed and not text.is_ascii

    def encode(self, piece: str) -> bytes:
        """Turn text that is made of this table's cells into UTF-8, or into the encoding that was assumed for them.

        If that assumption was wrong, only the same encoding gives back the bytes that came.
        """
        text = self._layout.source.text
        return piece.encode(text.encoding if text.is_assumed else "utf-8", errors="replace")

    def text_rows(self) -> Iterator[list[str]]:
        """Every row as text, read afresh from the file."""
        records = (cells for block in Body(self._layout).blocks() for _, cells in block)
        padded = (cells + [""] * (len(self._layout.names) - len(cells)) for cells in islice(records, len(self)))
        return ([cells[column.position] for column in self.columns] for cells in padded)

    def preview(self, n: int = 10) -> list[list[str]]:
        """The first `n` rows as text."""
        return [[cell.strip() for cell in row] for row in islice(self.text_rows(), n)]

    def index(self, column: ColumnKey) -> int:
        """Find a column by its name, in any letter case where that is unambiguous, or by its number."""
        names = [column.name for column in self.columns]
        if isinstance(column, int):
            return column
        wanted = tidy_name(column)
        if wanted in names:
            return names.index(wanted)
        # A header that is written as a comment loses its "#".
        spellings = wanted.casefold(), wanted.casefold().lstrip("# ")
        alike = [at for at, name in enumerate(names) if name.casefold() in spellings]
        if len(alike) > 1:
            raise refusal(AMBIGUOUS_COLUMN, name=self.name, column=column, columns=[names[at] for at in alike])
        if alike:
            return alike[0]
        if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        raise refusal(NO_SUCH_COLUMN, name=self.name, column=column, columns=names)

    def labels(self, column: ColumnKey) -> Indices:
        """A column as classes, one for each row of the table: codes from 0 as they first appear, -1 if missing."""
        at = self.index(column)
        scan = self.columns[at].scan
        codes: dict[str | float, int] = {}

        def code(cell: str, value: float, is_missing: bool) -> int:
            if is_missing and cell != "none":  # "None" is a fair name for a class, though not for a number.
                return -1
            return codes.setdefault(value if value == value else cell, len(codes))  # 1 and 1.0 are one class.

        cells = (row[at].strip().casefold() for row in self.text_rows())
        return np.fromiter(map(code, cells, scan.values, scan.where(lambda it: it.kind == "missing")), np.intp)

    def label_names(self, column: ColumnKey, codes: Indices, rows: Indices) -> dict[int, str]:
        """How the file first spells each class among `codes`, which are those that `labels` gives `rows`."""
        firsts = {code: int((codes == code).argmax()) for code in np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()}
        wanted = {int(rows[row]): code for code, row in firsts.items()}
        at = self.index(column)
        cells = enumerate(islice(self.text_rows(), max(wanted, default=-1) + 1))
        return {wanted[row]: " ".join(cell[at].split()) for row, cell in cells if row in wanted}

    def select(
        self,
        columns: Sequence[ColumnKey] | None = None,
        *,
        weights: ColumnKey | None = None,
        truth: ColumnKey | None = None,
        given: ColumnKey | None = None,
        beside: Sequence[ColumnKey] = (),
        keep_gaps: bool = False,
        largest_count: float | None = None,
        known: "Array | None" = None,
    ) -> PickedRows:
        """The rows that are complete in `columns` (by default, those marked as used) and in the column `weights`.

        The columns of `weights` and of true labels, `truth`, are not among the default ones. With `keep_gaps`, a row
        needs only one of the `columns`, and has NaN in the others. `largest_count` says that the model is for counts.
        A column that is `given`, such as each row's trials, comes last whether or not it is among the `columns`.
        The columns `beside` have another use, and are never fitted.
        If the points are the same as `known`, that array stands for them, which saves a copy.
        """
        weighting, grouping = (None if key is None else self.columns[self.index(key)] for key in (weights, truth))
        notes = list(self.notes)
        last = [] if given is None else [self.columns[self.index(given)]]
        others = [self.columns[self.index(key)] for key in beside]
        free = [column for column in self.columns if column not in (weighting, grouping, *last, *others)]
        doubted = [it for it in free if largest_count and hides_counts(it, largest_count, weighting is not None)]
        chosen = self._suggested(free, doubted, notes) if columns is None else self._named(columns)
        chosen = [column for column in chosen if column not in (*last, *others)] + last
        needed = [*chosen, weighting] if weighting else chosen
        for column in needed:
            if column.problem:
                raise refusal(column.problem.template, **column.problem.parameters)
            notes += [Message(NOTE_ON_COLUMN, column=column.name, note=note) for note in column.notes]
        rows = self._complete_rows(needed[len(chosen) :] if keep_gaps else needed, notes)
        if keep_gaps:
            rows = self._without_blanks(rows, chosen, notes)
        lines = self.lines[rows]
        classes = None if truth is None else self.labels(truth)[rows]
        if classes is not None and (classes < 0).any():
            notes.append(Message(MISSING_LABELS, lines=lines[classes < 0]))
        counts = weighting.scan.values[rows] if weighting else None
        if weighting and counts is not None and (counts < 0).any():
            row = int((counts < 0).argmax())
            fault = Message(NEGATIVE_WEIGHT, weight=counts[row])
            raise refusal(BAD_CELL, name=self.name, line=lines[row], column=weighting.name, fault=fault)
        points = _points(chosen, rows, known)
        return PickedRows(points, [column.name for column in chosen], rows, lines, notes, counts, classes, self)

    def _suggested(self, free: list[Column], counts: list[Column], notes: list[Message]) -> list[Column]:
        left_out = [{"column": it.name, "reason": it.reason} for it in free if it.reason and it not in counts]
        if suspects := [column.name for column in counts if column.kind == "id"]:
            notes.append(Message(TAKEN_AS_COUNTS, columns=suspects))
        if len(left_out) == len(free):
            reasons = [Message(COLUMN_REASON, **it) for it in left_out[:5]]
            raise refusal(NOTHING_TO_FIT, name=self.name, reasons=reasons)
        for _, group in groupby(left_out, lambda it: repr(it["reason"])):
            run = list(group)
            if len(run) > MOST_NOTED_APART:
                notes.append(Message(COLUMNS_LEFT_OUT, columns=[it["column"] for it in run], **run[0]))
            else:
                notes += [Message(COLUMN_LEFT_OUT, **it) for it in run]
        return [column for column in free if not column.reason or column in counts]

    def _named(self, keys: Sequence[ColumnKey]) -> list[Column]:
        if not keys:
            raise refusal(NOTHING_PICKED, name=self.name)
        places = list(map(self.index, keys))
        if twice := [at for at, count in Counter(places).items() if count > 1]:
            raise refusal(PICKED_TWICE, name=self.name, column=self.columns[twice[0]].name)
        return [self.columns[at] for at in places]

    def _complete_rows(self, needed: list[Column], notes: list[Message]) -> Indices:
        incomplete = np.zeros(len(self), bool)
        for column in needed:
            incomplete |= column.scan.where(lambda spelling: spelling.kind != "number")
        names = [column.name for column in needed if column.missing]
        lines = self.lines[incomplete]
        if len(lines) == len(self):
            raise refusal(NO_COMPLETE_ROW, name=self.name, columns=names)
        if len(lines):
            notes.append(Message(DROPPED_ROWS, count=len(lines), total=len(self), columns=names, lines=lines))
        return np.flatnonzero(~incomplete)

    def _without_blanks(self, rows: Indices, chosen: list[Column], notes: list[Message]) -> Indices:
        blank = np.ones(len(rows), bool)
        for column in chosen:
            blank &= np.isnan(column.scan.values[rows])
        if blank.all():
            raise refusal(NO_COMPLETE_ROW, name=self.name, columns=[column.name for column in chosen])
        if blank.any():
            notes.append(Message(BLANK_ROWS, count=int(blank.sum()), lines=self.lines[rows][blank]))
        return rows[~blank]


def _points(columns: list[Column], rows: Indices, known: "Array | None") -> Array:
    shape = len(rows), len(columns)
    if known is not None and known.shape == shape:
        pairs = zip(columns, known.T, strict=True)
        if all(np.array_equal(column.scan.values[rows], held, equal_nan=True) for column, held in pairs):
            return known
    points = np.empty(shape)
    for place, column in enumerate(columns):
        points[:, place] = column.scan.values[rows]
    return points
