"""What one cell holds: a number and how it is spelled, a date, a missing value, or a word.

Cells are judged by their shape, in which digits are masked, so a column of a million numbers costs a few
regular-expression matches and not a million.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from em_core.data.dates import WHEN

LONGEST_NUMBER = 100


class Spelling(NamedTuple):
    kind: Literal["number", "date", "missing", "word"]
    mark: str = ""  # The decimal mark that the cell implies: ".", "," or none.
    ambiguous: bool = False  # As in 1.234, where `mark` could also separate thousands.
    unit: str = ""
    padded: bool = False  # As in 007.
    accounting: bool = False  # A negative number as (12) or 12-.


WORD = Spelling("word")
DATE = Spelling("date")
MISSING = Spelling("missing")
Parse = Callable[[str], float]

_MISSING_WORDS = (
    "na n/a n.a. n.a nan -nan +nan <na> nat null none nil \\n ? . .. ... - -- --- #n/a #na #nv #div/0! #value! "
    "#ref! #num! #name? #null! #wert! #zahl! #bezug! #nul! #valeur! #nombre! #nom? #n/d #n/b #¡valor! #¡div/0!"
)
_UNITS = (
    "$ € £ ¥ % ‰ ° °c °f ℃ nm µm μm um mm cm m km in ft yd mi mg µg μg g kg t lb lbs oz ml cl dl l ns µs μs ms s "
    "sec secs min mins h hr hrs d yr yrs hz khz mhz ghz v mv kv ma w kw mw kwh j kj kcal pa hpa kpa bar psi mmhg db "
    "bpm rpm ppm ppb mol mmol px kb mb gb mph m/s km/s km/h mg/l mg/dl g/l mmol/l m² m³ cm² cm³ km² usd eur "
    "gbp chf jpy kr zł deg rad k seconds minutes hours days weeks months years percent count units degc degf mag jy"
)
MISSING_WORDS = frozenset(["", *_MISSING_WORDS.split()])
UNITS = frozenset(_UNITS.split())

LOOKALIKES = str.maketrans(
    {chr(0xFF10 + digit): str(digit) for digit in range(10)}
    | dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\uff0d", "-")
    | dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u202a\u202c\x1a", "")
    | {"\uff0e": ".", "\uff0c": ",", "\uff0b": "+", "\uff05": "%", "\u2019": "'"}
)
MASK = str.maketrans("0123456789", "9999999999")
LEADING_ZERO = re.compile(r"0(?<![0-9.,' ]0)|0(?<=(?<![0-9]) 0)")
ZERO = "\x01"  # Stands for a leading zero in a shape: 0.123 cannot mean thousands, and 007 is a code.

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|(?:USD|EUR|GBP|CHF) )"
NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY}?) *(?P<late_sign>[-+]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>(?:[eE][-+]?|[dD][-+])[0-9]+)?(?P<minus>-?)"
    r"(?P<gap> *)(?P<unit>[$€£¥₹₩₽%‰°℃]?(?:[^\W0-9_]|/(?=[^\W0-9])){0,10})"
)
GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<group>[.,' ])(?:[0-9]{3}(?P=group))*[0-9]{3}|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})"
    r"(?:(?P<mark>[.,])[0-9]+)?"
)
UNGROUPED = re.compile(r"[0-9]*(?P<mark>[.,]?)[0-9]*")
PLAIN = re.compile(r" *[-+]?[0-9]*[.,]?[0-9]*(?:[eE][-+]?[0-9]+)? *")
ACCOUNTING_ZERO = re.compile(rf"{CURRENCY} *-|- +{CURRENCY}")
BRACKETED = re.compile(rf"({CURRENCY}?) *\((.*)\)")
INFINITE = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)


def shapes_of(cells: Sequence[str]) -> list[str]:
    """The cells with their digits masked. Cells of one shape have one spelling."""
    return LEADING_ZERO.sub(ZERO, "\0".join(cells)).translate(MASK).split("\0")


def spelling_of(cell: str) -> Spelling:
    return interpret(shapes_of([cell])[0])[0]


def is_number(cell: str) -> bool:
    return spelling_of(cell).kind == "number"


def is_value(cell: str) -> bool:
    return spelling_of(cell).kind in ("number", "date")


def interpret(shape: str) -> tuple[Spelling, Parse]:
    """A shape's spelling, and the function that reads cells of that shape. An ambiguous mark is read as decimal."""
    if len(shape) > LONGEST_NUMBER:
        shape = shape.strip()
    if len(shape) > LONGEST_NUMBER:
        return WORD, _no_number
    return _interpret(shape)


@lru_cache(maxsize=4096)
def _interpret(shape: str) -> tuple[Spelling, Parse]:
    sample = shape.replace(ZERO, "0")
    text = _tidy(sample)
    if text.lower() in MISSING_WORDS and text != "Na":  # Sodium heads many a column.
        return MISSING, _no_number
    if INFINITE.fullmatch(text):
        return Spelling("number"), lambda _: math.inf
    if ACCOUNTING_ZERO.fullmatch(text):  # Excel's accounting format writes a dash for 0.
        return Spelling("number", unit=text.strip("- ")), lambda _: 0.0
    if WHEN.fullmatch(text):
        return DATE, _no_number
    spelling = _number_spelling(text)
    if spelling is None:
        return WORD, _no_number
    if PLAIN.fullmatch(sample):
        return spelling, _read_with_comma if "," in sample else float
    return spelling, lambda cell: _read_dressed(cell, spelling)


def _tidy(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(LOOKALIKES)).strip()


def _unbracket(text: str) -> str:
    match = BRACKETED.fullmatch(text)
    return match[1] + match[2].strip() if match else text


def _number_spelling(text: str) -> Spelling | None:
    inner = _unbracket(text)
    parts = NUMBER.fullmatch(inner)
    if parts is None:
        return None
    accounting = inner != text or bool(parts["minus"])
    if len(parts["sign"] + parts["late_sign"] + parts["minus"]) + (inner != text) > 1:
        return None
    unit = parts["unit"]
    # Letters that touch a number make a code ("12b", "2nd") unless they are a known unit.
    if unit[:1].isalpha() and not parts["gap"] and unit.lower() not in UNITS:
        return None
    digits = parts["digits"]
    grouped = GROUPED.fullmatch(digits)
    ungrouped = UNGROUPED.fullmatch(digits)
    if ungrouped:
        mark = ungrouped["mark"]
    elif grouped:
        group = grouped["group"] or ","
        if grouped["mark"] == group:
            return None
        mark = grouped["mark"] or {".": ",", ",": "."}.get(group, "")
    else:
        return None
    return Spelling(
        "number",
        mark=mark,
        ambiguous=bool(grouped and ungrouped and not parts["exponent"]),
        unit=f"{parts['currency'].strip()} {unit}".strip(),
        padded=digits.isdigit() and len(digits) > 1 and digits.startswith("0"),
        accounting=accounting,
    )


def _no_number(_: str) -> float:
    return math.nan


def _read_with_comma(cell: str) -> float:
    return float(cell.replace(",", "."))


def _read_dressed(cell: str, spelling: Spelling) -> float:
    """Read a number that has a unit, groups of thousands or an unusual sign."""
    parts = NUMBER.fullmatch(_unbracket(_tidy(cell)))
    assert parts is not None  # Its shape matched.
    digits = re.sub(f"[^0-9{spelling.mark}]", "", parts["digits"]).replace(",", ".")
    size = float(f"{digits}e{(parts['exponent'] or 'e0')[1:]}")
    return -size if spelling.accounting or "-" in parts["sign"] + parts["late_sign"] else size
