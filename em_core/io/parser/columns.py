"""Rule: a column is fitted by default if it holds numbers that vary, unless they are dates, identifiers or results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from em_core.data.arrays import Array
from em_core.io.parser.scanning import Scan
from em_core.messages import Message, Template

Kind = Literal["number", "text", "id", "date", "constant", "empty", "result"]

SHORTEST_COUNTER = 8
ID_NAME = re.compile(
    r"(?:.* )?(?:id|uid|uuid|zip|zipcode|postcode|code|phone)|id .*|unnamed 0|rownames?|row (?:names?|number|no)"
)
SERIAL_NAME = re.compile(
    r"|index|idx|row|key|serial|rank|obs|observation|case|record|subject|patient|participant|sample"
    r"|(?:.* )?(?:no|nr|num|number)"
)
LABEL_NAME = re.compile(r"(?:true )?(?:labels?|class|cluster|component)(?: \d+)?|target|species|group|category")
DATE_NAME = re.compile(r"(?:.* )?(?:date|datum|datetime|timestamp|dob)|date .*|(?:created|updated)(?: at| on)?")
EVENT_NAME = re.compile(
    r"(?:.* )?(?:day|tag|jour|when|start|end|since|until|due|born|birthday|at|on"
    r"|joined|hired|created|updated|modified|opened|closed|started|ended|recorded|registered|visited|collected)"
)
# The columns that `labelled_csv` adds. `unique_names` numbers them in a file that is labelled twice.
CLUSTER_NAME = re.compile(r"cluster(?: \(\d+\))?")
RESULT_NAME = re.compile(
    r"(?:responsibility_(?:\d+|noise)|log_density|stability|(?P<source>.+)_(?:filled|is_imputed))(?: \(\d+\))?"
)
SERIAL_DAYS = 15_000, 55_000  # 1941 to 2050, as a spreadsheet counts days.
CALENDAR = {"year": (1800, 2200), "jahr": (1800, 2200), "month": (1, 12), "day": (1, 31)}

HAS_NO_VALUES = Template("it has no values")
HOLDS_DATES = Template("it holds dates or times")
HOLDS_TEXT = Template("it holds text")
HOLDS_MOSTLY_TEXT = Template("it holds more text, such as {cell:quoted}, than numbers")
LOOKS_LIKE_DATES = Template("its numbers look like dates")
MOSTLY_MISSING = Template("most of its values are missing")
IS_CONSTANT = Template("it has the same value in every row")
NAMED_AS_IDENTIFIER = Template("its name marks it as an identifier")
COUNTS_ROWS = Template("it counts the rows")
NUMBERS_ROWS = Template("it numbers the rows")
LOOKS_LIKE_LABELS = Template("it looks like class labels")
FROM_EARLIER_FIT = Template("it is a result of an earlier fit")
HOLDS_LONG_NUMBERS = Template("its numbers are too long to be measurements")
HOLDS_CODES = Template("it holds codes such as {cell:quoted}")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    reason: Message | None  # Why it is not used by default.
    missing: int
    problem: Message | None  # What selecting it would raise.
    notes: list[Message]  # On how its numbers were read.
    mark: str  # Their decimal mark, if they have one.
    position: int  # Among the cells of a record.
    scan: Scan
    levels: tuple[str, ...] | None = None  # If `scan` holds their codes.


def judge(name: str, scan: Scan) -> tuple[Kind, Message | None]:
    """A column's kind, and the reason to leave it out, if any. `name` is blank where the file gives none."""
    kinds = scan.kinds()
    if kinds.total() == kinds["missing"]:
        return "empty", Message(HAS_NO_VALUES)
    if not scan.is_numeric():
        if kinds["date"] > kinds["word"]:
            return "date", Message(HOLDS_DATES)
        example = scan.first(lambda spelling: spelling.kind == "word")
        if kinds["number"] and example:
            return "text", Message(HOLDS_MOSTLY_TEXT, cell=example[1])
        return "text", Message(HOLDS_TEXT)
    values = scan.values
    values = values[np.isfinite(values)]
    if not len(values):
        return "number", None
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    words = "index" if name in ("#", "№") else words or name
    whole = bool((values == np.round(values)).all())
    if _is_date(words, values, whole):
        return "date", Message(LOOKS_LIKE_DATES)
    if whole and np.abs(values).max() < 1e100 and (reason := _why_id(name, words, values, scan)):
        return "id", reason
    if 2 * kinds["missing"] > kinds.total():
        return "number", Message(MOSTLY_MISSING)
    flawless = len(values) + kinds["missing"] == kinds.total() and len(scan.units()) == 1
    if flawless and len(values) > 1 and values.min() == values.max():
        return "constant", Message(IS_CONSTANT)
    return "number", None


def _is_date(words: str, values: Array, whole: bool) -> bool:
    low, high = values.min(), values.max()
    if DATE_NAME.fullmatch(words):
        return bool(low >= 1800)
    if words in ("time", "epoch", "ts", "day") and any(1e9 * unit <= low <= high < 3e9 * unit for unit in (1, 1e3)):
        return True
    if whole and words in CALENDAR and CALENDAR[words][0] <= low <= high <= CALENDAR[words][1]:
        return True
    if EVENT_NAME.fullmatch(words) and SERIAL_DAYS[0] <= low <= high <= SERIAL_DAYS[1]:
        return True
    if whole and 19000101 <= low <= high <= 21001231:
        months, days = values // 100 % 100, values % 100
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
    return False


def _why_id(name: str, words: str, values: Array, scan: Scan) -> Message | None:
    if ID_NAME.fullmatch(words):
        return Message(NAMED_AS_IDENTIFIER)
    steps = np.diff(values)
    if name not in ("x", "y", "z") and len(values) >= SHORTEST_COUNTER and (steps == 1).all():
        return Message(COUNTS_ROWS)
    if SERIAL_NAME.fullmatch(words) and values.min() >= 0 and len(values) > 1:
        distinct = np.diff(np.sort(values)).all()
        if (steps == 1).all() or (distinct and name and words in ("index", "idx", "row", "key", "serial")):
            return Message(NUMBERS_ROWS)
        if name and ((steps > 0).all() or (words.endswith((" no", " nr")) and values.min() >= 1000)):
            return Message(NUMBERS_ROWS)
    if LABEL_NAME.fullmatch(words) and values.max() - values.min() < min(100, len(values)):
        return Message(LOOKS_LIKE_LABELS)
    if values.min() >= 1e15 and not scan.first(lambda spelling: spelling.mark):
        return Message(HOLDS_LONG_NUMBERS)
    example = scan.first(lambda spelling: spelling.padded)
    if example and len(example[1].strip()) > 2 and values.min() >= 0:
        return Message(HOLDS_CODES, cell=example[1])
    return None


def hides_counts(column: Column, largest: float, is_weighted: bool) -> bool:
    """Whether a column that is no measurement may be counts, which can be constant, or only 0 and 1 like labels.

    Beside weights they can also run 0, 1, 2 and so on, as in a table of frequencies.
    """
    if not column.reason or column.kind not in ("constant", "id") or column.problem:
        return False
    values = column.scan.values
    values = values[~np.isnan(values)]
    is_tally = is_weighted and column.reason.template in (COUNTS_ROWS, NUMBERS_ROWS)
    most = largest if column.kind == "constant" or is_tally else 1
    return bool(values.min() >= 0 and values.max() <= most and not (values % 1).any())


def without_results(columns: list[Column]) -> list[Column]:
    """Leave out what an earlier fit added to the rows: its clusters, and the results that directly follow them.

    Elsewhere in a table, a name such as "stability" may well be that of a measurement.
    """
    names = [column.name for column in columns]
    results: set[int] = set()
    for at, name in enumerate(names[1:], 1):
        match = RESULT_NAME.fullmatch(name)
        is_result = match and (not match["source"] or match["source"] in names)
        if is_result and (at - 1 in results or CLUSTER_NAME.fullmatch(names[at - 1])):
            results |= {at - 1, at}
    reason = Message(FROM_EARLIER_FIT)
    return [replace(it, kind="result", reason=reason) if at in results else it for at, it in enumerate(columns)]


def with_something_used(columns: list[Column]) -> list[Column]:
    """Where every column of numbers was left out on a suspicion, they are the data after all."""
    if not all(column.reason for column in columns):
        return columns
    for kind in ("number", "constant", "id"):
        if any(column.kind == kind for column in columns) and (kind != "id" or len(columns) == 1):
            return [replace(column, reason=None) if column.kind == kind else column for column in columns]
    return columns


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank names become "column 3", and repeated ones "x (2)"."""
    taken: dict[str, None] = {}
    given = set(names)
    repeats: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        stem = unique = name or f"column {position}"
        while unique in taken or (unique != name and unique in given):
            repeats[stem] = repeats.get(stem, 1) + 1
            unique = f"{stem} ({repeats[stem]})"
        taken[unique] = None
    return list(taken)
