"""Codes that stand for missing values, such as -999.9: those that the user declares, and those that look like one."""

import re
from collections.abc import Iterable

import numpy as np

from em_core.data.arrays import Array
from em_core.io.parser.cells import interpret, shapes_of

BETWEEN_CODES = re.compile(r";|,(?!\d)|(?<!\d),")  # A comma between digits is a decimal comma.
NINES = re.compile(r"(?:-|9)9\.?9[9.]*|-99")
CUSTOMARY = re.compile(
    r"-[1-9]|[7-9]|-?(?:9+[4-9]|66+|77+|88+|9{2,}\.9+)"
)  # As surveys number their kinds of no answer.
MOST_CODES = 12


class Code:
    """A declared code: "-999" or "absent" for every column, or "glucose=0" for one."""

    def __init__(self, declaration: str) -> None:
        self.declaration = declaration
        self.is_found = False
        column, _, text = declaration.rpartition("=")
        self.column = column.strip().casefold()
        self.text = text.strip()
        self.value = interpret(shapes_of([self.text])[0])[1](self.text)  # NaN for a word.


def declared_codes(lists: Iterable[str]) -> list[Code]:
    return [Code(it.strip()) for text in lists for it in BETWEEN_CODES.split(text) if it.strip()]


def suspected_codes(values: Array) -> list[float]:
    """Find the values at either end of a column that look like codes, from the lowest up."""
    values = values[np.isfinite(values)]
    codes = _negative_codes(values)
    for sign, end in ((1, values.min(initial=np.inf)), (-1, values.max(initial=-np.inf))):
        if _stands_out(end, values) or _is_customary(end):
            codes += _codes_beyond_a_gap(np.unique(values)[::sign].tolist(), values)
    return sorted(set(codes))


def _codes_beyond_a_gap(inward: list[float], values: Array) -> list[float]:
    """Rule: a wide gap parts the codes from the rest of the distinct values, `inward`, which begin at one end.

    A gap is wide if it is more than the range of the nearest quarter of the rest, and of three steps between them.
    One or two codes must each be repeated or all nines. Several may also be customary ones, as -7, -8 and -9 are.
    Any other values beyond a gap are more likely a cluster.
    """
    for count in range(MOST_CODES, 0, -1):
        codes = inward[:count]
        rest = inward[count : count + 1 + max(3, (len(inward) - count) // 4)]
        steps = len(rest) - 1
        if steps < 1 or abs(rest[0] - codes[-1]) <= abs(rest[-1] - rest[0]) * max(1, 3 / steps):
            continue
        if count > 1 and all(map(_is_customary, codes)):
            return codes
        if count <= 2 and all(_stands_out(code, values) for code in codes):
            return codes
    return []


def _negative_codes(values: Array) -> list[float]:
    """Rule: customary codes such as -9 need no wide gap if nothing else is negative, as in a column of incomes.

    Measurements that run on below 0 would also have values from -6 to -3.
    """
    negative = values[values < 0]
    if len(negative) < 2 or negative.min() > -7 or ((negative >= -6) & (negative <= -3)).any():
        return []
    codes: list[float] = np.unique(negative).tolist()
    is_repeated = len(codes) < len(negative) < len(values)
    return codes if is_repeated and all(map(_is_customary, codes)) else []


def _stands_out(value: float, values: Array) -> bool:
    return bool(np.count_nonzero(values == value) > 1 or NINES.fullmatch(f"{value:.10g}"))


def _is_customary(value: float) -> bool:
    return bool(CUSTOMARY.fullmatch(f"{value:.10g}"))
