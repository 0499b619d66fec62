"""The list of the least likely rows."""

from em_core.data.arrays import Array
from em_core.io.tables import PickedRows
from em_core.results.prediction import Predictor
from em_core.results.printing import table_lines
from em_core.saved.unlikely import UnlikelyRow, least_likely


def _cell(entry: UnlikelyRow) -> str:
    return entry.get("level", f"{entry['value']:.10g}")


def listing(predictor: Predictor, rows: PickedRows, densities: Array, count: int) -> tuple[str, list[UnlikelyRow]]:
    """As a table, and as JSON."""
    entries = least_likely(predictor, rows.points, rows.columns, rows.lines, densities, count)
    table = [
        ["line", *(str(it["line"]) for it in entries)],
        ["cluster", *("noise" if it["label"] < 0 else str(it["label"] + 1) for it in entries)],
        ["log-density", *(f"{it['log_density']:.{'2f' if it['log_density'] > -1e9 else '3e'}}" for it in entries)],
    ]
    cells = ["farthest cell", *(f"{it['column']} = {_cell(it)}" for it in entries)]
    lines = (f"{line}  {cell}" for line, cell in zip(table_lines(table), cells, strict=True))
    return "\n".join(["The least likely rows:", *lines]) if entries else "", entries
