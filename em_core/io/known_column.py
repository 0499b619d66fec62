"""A partly filled column of a table, as the known labels of the rows that are picked from it."""

from dataclasses import replace

from em_core.data.arrays import Indices
from em_core.data.dataset import KnownLabels
from em_core.data.known import read_known
from em_core.io.tables import ColumnKey, Table


def known_in(table: Table, key: ColumnKey, rows: Indices) -> KnownLabels:
    """Read the labels of these rows. The whole column gives the names, so that dropping rows renumbers nothing."""
    at = table.index(key)
    column = table.columns[at]
    missing = column.scan.where(lambda spelling: spelling.kind == "missing").tolist()
    cells = (row[at] for row in table.text_rows())
    labels = read_known(list(map(_label, cells, column.scan.values.tolist(), missing)), column.name)
    return replace(labels, components=labels.components[rows])


def _label(cell: str, number: float, is_missing: bool) -> str | float | None:
    if is_missing and cell.strip().casefold() != "none":  # "None" is a fair name for a class.
        return None
    # The parser has read a number with the file's decimal mark.
    return number if number == number and "," in cell else cell
