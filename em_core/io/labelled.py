"""Writes rows with their clusters as CSV, in pieces, so that a large file never stands in memory twice."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from em_core.data.arrays import Array, Mask
from em_core.data.order import RowValues
from em_core.io.parser.cells import spelling_of
from em_core.io.parser.columns import unique_names
from em_core.io.tables import PickedRows

# An (N, K) array, or a function that gives the rows of one for a block of points, such as `Result.predict_proba`.
Responsibilities: TypeAlias = "Array | Callable[[Array], Array] | None"

BLOCK_ROWS = 5_000
BYTE_ORDER_MARK = "\ufeff"  # Without one, Excel reads UTF-8 as its local code page.
FORMULA = re.compile(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
# Any character that some spreadsheet takes for a separator could otherwise start a new cell, and a formula in it.
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# By separator: cells that are surely written as they are.
HARMLESS = {
    separator: re.compile(rf"(?:-?[0-9]+(?:[{marks}][0-9]+)?(?:[eE][-+][0-9]+)?|\w[\w .:/-]*|)")
    for separator, marks in ((",", "."), (";", ".,"))
}


def labelled_csv(
    picked: PickedRows,
    labels: ArrayLike,
    responsibilities: Responsibilities = None,
    *,
    noise: bool = False,
    imputed: "Array | None" = None,
    dropped: "Mask | None" = None,
    log_densities: "Array | None" = None,
    stability: "Array | None" = None,
    predicted: "Mapping[str, Array] | None" = None,
    cluster_names: Sequence[str] | None = None,
) -> Iterator[str]:
    """Every row of the table, then its cluster (from 1) and responsibilities; blank where dropped.

    `labels` count from 0, as a result's do, and noise stays -1. With `noise`, the last responsibility is that of the
    noise. `imputed` is the points with their gaps filled, and `dropped` marks those that the fit left out.
    `predicted` has more columns, by name.
    A table with decimal commas keeps them, between semicolons. `Table.encode` turns each piece into the file's bytes.
    """
    table = picked.table
    spelled = {column.name: name for column, name in zip(table.columns, table.spelled_names, strict=True)}
    separator = ";" if table.decimal == "," else ","
    names, added = _added_cells(picked.points, labels, responsibilities, noise, dropped)
    names, added = _with_scores(names, added, log_density=log_densities, stability=stability, **(predicted or {}))
    columns = [spelled.get(it, it) for it in picked.columns]  # The table may lack a response.
    if separator == ";":
        added = (text.replace(",", ";").replace(".", ",") for text in added)
    if imputed is not None:
        names, added = _with_imputed(names, added, picked.points, columns, imputed, picked.levels, separator)
    names, added = _with_names(names, added, labels, cluster_names, separator)
    kept = np.zeros(len(table), bool)
    is_of_table = picked.rows >= 0  # A chain also has a step for each empty row.
    kept[picked.rows[is_of_table]] = True
    added = compress(added, is_of_table)
    blank = separator * (len(names) - 1)
    empty_row = f"{separator * len(table.columns)}{blank}\n"
    empty_above = np.diff(np.searchsorted(table.empty_lines, table.lines), prepend=0)
    lines = (
        f"{empty_row * count}{_joined(cells, separator)}{separator}{next(added) if keep else blank}"
        for cells, keep, count in zip(table.text_rows(), kept, map(int, empty_above), strict=True)
    )
    return _pieces([*spelled.values(), *names], lines, separator, table.needs_byte_order_mark)


def points_csv(
    points: Array,
    columns: Sequence[str],
    labels: ArrayLike | None = None,
    responsibilities: Responsibilities = None,
    weights: "Array | None" = None,
    *,
    noise: bool = False,
    imputed: "Array | None" = None,
    dropped: "Mask | None" = None,
    log_densities: "Array | None" = None,
    stability: "Array | None" = None,
    cluster_names: Sequence[str] | None = None,
    levels: Sequence[Sequence[str] | None] | None = None,
    sequences: RowValues | None = None,
) -> Iterator[str]:
    """The same for (N, d) points that came from no file.

    With no `labels`, it has only the points, and any `weights` and numbers of `sequences`.
    """
    levels = levels or [None] * len(columns)
    lines = _point_lines(points, levels)
    names: list[str] = []
    if weights is not None:
        names = ["weight"]
        lines = (f"{line},{float(weight)!r}" for line, weight in zip(lines, weights, strict=True))
    if sequences is not None:
        names.append(str(sequences.name))
        lines = (f"{line},{number:d}" for line, number in zip(lines, sequences.values, strict=True))
    if labels is not None:
        more, added = _added_cells(points, labels, responsibilities, noise, dropped)
        more, added = _with_scores(more, added, log_density=log_densities, stability=stability)
        if imputed is not None:
            more, added = _with_imputed(more, added, points, columns, imputed, levels)
        more, added = _with_names(more, added, labels, cluster_names, ",")
        names += more
        lines = map(",".join, zip(lines, added, strict=True))
    texts = [*columns, *names, *(level for own in levels for level in own or ())]
    return _pieces([*columns, *names], lines, ",", not all(map(str.isascii, texts)))


def _point_lines(points: Array, levels: Sequence[Sequence[str] | None]) -> Iterable[str]:
    """Write each point, with a category's level in place of its code. A gap is left blank."""
    if not any(levels):
        return (",".join(map(repr, row)).replace("nan", "") for row in _rows(points))
    written = [[spreadsheet_cell(level) for level in own or ()] for own in levels]

    def cell(value: float, own: list[str]) -> str:
        return "" if math.isnan(value) else own[int(value)] if own else repr(value)

    return (",".join(map(cell, row, written)) for row in _rows(points))


def spreadsheet_cell(cell: str, separator: str = ",") -> str:
    """A cell as CSV. An apostrophe keeps text from running as a formula; negative numbers need none."""
    if not NEEDS_QUOTES.search(cell) and not FORMULA.match(cell):
        return cell
    is_number = spelling_of(cell).kind == "number" and not any(map(str.isalpha, cell.replace("e", "").replace("E", "")))
    if is_number and separator not in cell:
        return cell.strip()
    if FORMULA.match(cell) and not is_number and cell.strip() != "-":
        cell = f"'{cell}"
    return '"{}"'.format(cell.replace('"', '""')) if NEEDS_QUOTES.search(cell) else cell


def _joined(cells: list[str], separator: str) -> str:
    if all(map(HARMLESS[separator].fullmatch, cells)):
        return separator.join(cells)
    return separator.join([spreadsheet_cell(cell, separator) for cell in cells])


def _blocks(array: Array) -> Iterator[Array]:
    return (array[start : start + BLOCK_ROWS] for start in range(0, len(array), BLOCK_ROWS))


def _rows(array: Array) -> Iterator[list[float]]:
    return (row for block in _blocks(array) for row in block.tolist())


def _added_cells(
    points: Array, labels: ArrayLike, responsibilities: Responsibilities, noise: bool, dropped: "Mask | None"
) -> tuple[list[str], Iterator[str]]:
    """The names of the added columns, and their cells for each point, between commas."""
    clusters = np.asarray(labels)
    if len(clusters) != len(points):
        raise ValueError(f"There are {len(clusters)} labels for {len(points)} points.")
    clusters = clusters + (clusters >= 0)
    left_out = np.broadcast_to(False if dropped is None else dropped, len(points))
    if responsibilities is None:
        return ["cluster"], ("" if out else str(label) for label, out in zip(clusters, left_out, strict=True))
    if callable(responsibilities):
        k = responsibilities(points[:1]).shape[1]
        blocks = map(responsibilities, _blocks(points))
    else:
        k = responsibilities.shape[1]
        blocks = map(np.asarray, _blocks(responsibilities))
    template = ",".join(["%d", *["%.10g"] * k])
    shares = (row for block in blocks for row in block.tolist())
    names = ["cluster", *(f"responsibility_{number}" for number in range(1, k + 1))]
    if noise:
        names[-1] = "responsibility_noise"
    rows = zip(clusters, shares, left_out, strict=True)
    return names, ("," * k if out else template % (label, *row) for label, row, out in rows)


def _with_names(
    names: list[str], added: Iterator[str], labels: ArrayLike, clusters: Sequence[str] | None, separator: str
) -> tuple[list[str], Iterator[str]]:
    """Put each cluster's name beside its number, which is the first added cell."""
    if not clusters:
        return names, added
    cells = [*(spreadsheet_cell(name, separator) for name in clusters), ""]
    rows = zip((text.partition(separator) for text in added), np.asarray(labels).tolist(), strict=True)
    named = (f"{number}{separator}{cells[label]}{between}{rest}" for (number, between, rest), label in rows)
    return [names[0], "cluster_name", *names[1:]], named


def _with_scores(names: list[str], added: Iterator[str], **scores: "Array | None") -> tuple[list[str], Iterator[str]]:
    """A column for each of `scores` that is given. NaN is left blank."""
    given = {name: values for name, values in scores.items() if values is not None}
    for values in given.values():
        added = (f"{text},{value:.10g}".removesuffix("nan") for text, value in zip(added, values, strict=True))
    return [*names, *given], added


def _with_imputed(
    names: list[str],
    added: Iterator[str],
    points: Array,
    columns: Sequence[str],
    imputed: Array,
    levels: Sequence[Sequence[str] | None],
    separator: str = ",",
) -> tuple[list[str], Iterator[str]]:
    """A column that has gaps keeps them. It gets a filled copy, and a column with 1 where the value is an estimate."""
    gaps = np.isnan(points)
    lacking = np.flatnonzero(gaps.any(axis=0)).tolist()
    values, marks = (_rows(table[:, lacking]) for table in (imputed, gaps))
    written = [[spreadsheet_cell(level, separator) for level in levels[at] or ()] for at in lacking]
    cells = (
        text
        + "".join(_filled_cell(value, is_gap, own, separator) for value, is_gap, own in zip(*row, written, strict=True))
        for text, *row in zip(added, values, marks, strict=True)
    )
    return names + [f"{columns[at]}_{ending}" for at in lacking for ending in ("filled", "is_imputed")], cells


def _filled_cell(value: float, is_gap: bool, levels: Sequence[str], separator: str) -> str:
    if np.isnan(value):  # A model expects nothing of a column that it is given.
        return f"{separator}{separator}0"
    if levels:
        cell = levels[int(value)]
    else:
        cell = (f"{value:.10g}" if is_gap else repr(value)).replace(".", "," if separator == ";" else ".")
    return f"{separator}{cell}{separator}{is_gap:d}"


def _pieces(names: list[str], lines: Iterable[str], separator: str, with_mark: bool) -> Iterator[str]:
    header = separator.join(spreadsheet_cell(name, separator) for name in unique_names(names))
    yield f"{BYTE_ORDER_MARK if with_mark else ''}{header}\n"
    rest = iter(lines)
    while block := list(islice(rest, BLOCK_ROWS)):
        yield "\n".join(block) + "\n"
