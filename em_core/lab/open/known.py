"""A partly filled column of the table, as known labels."""

import numpy as np

from em_core.data.dataset import KnownLabels
from em_core.io.known_column import known_in
from em_core.io.tables import PickedRows
from em_core.messages import Message, Template, refusal

MOST_LABELS = 20
"""The page has no more components."""

TOO_MANY_KNOWN = Template(
    "Column {column:quoted} has {count:,} different labels, and the page fits at most {most} components. "
    "Pick another column for the known labels, or none."
)
KNOWN_COUNT = Template("Column {column:quoted} labels {known:,} of {n:plural row}, as {names:names}.")
NO_LABEL = Template("Column {column:quoted} has no label in these rows.")


def known_of(picked: PickedRows, column: int) -> tuple[KnownLabels, list[Message]]:
    """Read the labels of the picked rows, and say what was found."""
    labels = known_in(picked.table, column, picked.rows)
    if len(labels.names) > MOST_LABELS:
        raise refusal(TOO_MANY_KNOWN, column=labels.column, count=len(labels.names), most=MOST_LABELS)
    known = int(np.count_nonzero(labels.components >= 0))
    facts = {"column": labels.column, "known": known, "n": len(picked.rows), "names": labels.names}
    return labels, [Message(KNOWN_COUNT if known else NO_LABEL, **facts), *labels.notes]
