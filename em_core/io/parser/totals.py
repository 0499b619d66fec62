"""Rule: the last rows are not data if they are labelled as totals, or equal a statistic of the rows above them.

Spreadsheets put such rows under the data, and each would be a far outlier.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from math import inf

import numpy as np

from em_core.data.arrays import Array
from em_core.io.parser.cells import spelling_of
from em_core.io.parser.records import Record

Columns = Mapping[int, Callable[[], Array]]  # By position, what gives the values of each numeric column.
Statistic = Callable[[Array], float]

MOST_TOTALS = 10
FEWEST_ROWS = 4  # Among fewer rows, one is too often the sum of the others by chance.
TOTAL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt\w*|insgesamt|итого|合計|合计)"
    r"(?: ?\(.*\))?:?",
    re.IGNORECASE,
)
SUBTOTAL = re.compile(rf"(?:.+ )?(?:{TOTAL.pattern}|ergebnis|zwischensumme|sous-total)|total .+", re.IGNORECASE)
STATISTICS: dict[str, Statistic] = {
    "mean|average|avg|mittelwert|durchschnitt|moyenne|media": np.mean,
    "median": lambda values: np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].mean(),
    "min|minimum": np.min,
    "max|maximum": np.max,
    r"sd|std|stdev|std\.? ?dev|standard deviation": lambda values: values.std(ddof=min(1, len(values) - 1)),
    "n|count|anzahl": len,
    "all|overall": np.sum,
}


def label_of(cells: Iterable[str]) -> str:
    """The first filled cell of a row, if it is a word."""
    first = next((cell.strip() for cell in cells if cell.strip()), "")
    return first if spelling_of(first).kind == "word" else ""


def labelled_as_totals(block: list[Record], column: int) -> list[int]:
    """The lines whose label stands in `column` and names a total or a subtotal."""
    found = ((line, cells) for line, cells in block if SUBTOTAL.fullmatch("".join(cells[column : column + 1]).strip()))
    return [line for line, cells in found if label_of(cells) == cells[column].strip()]


def count_totals(tail: Sequence[Record], rows: int, columns: Columns, total_lines: Sequence[int]) -> int:
    """How many of the last of the `rows`, `tail`, sum up the rest. `total_lines` are all that are labelled so."""
    gaps = [below[0] - above[0] for above, below in pairwise(tail)]

    def sums_up(back: int, count: int) -> bool:
        cells = tail[-back][1]
        above = rows - count
        is_first = back == count
        label = label_of(cells)
        if TOTAL.fullmatch(label):
            # Where "Total" also stands higher up it is a category or a subtotal, and its last row is no different.
            return min(total_lines, default=inf) >= tail[-count][0] or label.lower().startswith("grand")
        allowed = [it for names, it in STATISTICS.items() if re.fullmatch(f"(?:{names})[.:]?", label, re.IGNORECASE)]
        if allowed or above < FEWEST_ROWS:
            return any(_agrees(cells, back, above, columns, it) for it in allowed)
        if not label and len(gaps) > count and gaps[-count] > gaps[-count - 1]:  # Formulas under an empty row.
            allowed = [np.mean, np.sum] if is_first else list(STATISTICS.values())
        candidates = [*allowed, None] if is_first else allowed
        return any(_agrees(cells, back, above, columns, it) for it in candidates)

    counts = range(min(len(tail), rows - 1) if columns else 0, 0, -1)
    return next((count for count in counts if all(sums_up(back, count) for back in range(count, 0, -1))), 0)


def _agrees(cells: list[str], back: int, rows: int, columns: Columns, statistic: Statistic | None) -> bool:
    """Whether the row `back` from the end is that statistic of the first `rows`, to the digits that it shows.

    With no statistic to go by, the row must be a sum that stands well clear of its terms.
    """
    agreed = False
    for at, unpack in columns.items():
        values = unpack()
        value = values[-back]
        if np.isfinite(value):
            above = values[:rows][np.isfinite(values[:rows])]
            places = re.search(r"[.,](\d+)\D*$", cells[at])
            allowance = 0.5 * 10.0 ** -len(places[1] if places else "") + 1e-9 * abs(value)
            with np.errstate(over="ignore", invalid="ignore"):
                if not len(above) or not abs(value - (statistic or np.sum)(above)) <= allowance:
                    return False
            agreed |= bool(statistic or abs(value) / 2 > np.abs(above).max())
    return agreed
