"""What the caller's table had beside its numbers: its kind, its index and its column labels."""

import re
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.checks import names_of


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True, eq=False)
class Source:
    """A table and all edits of it share one. It says what each of their row ids stands for."""

    size: int
    """How many rows the caller gave."""
    frame: Any = None
    """A pandas or polars frame like the caller's, with no rows. None for an array."""
    index: Any = None
    """The index of a pandas frame."""
    first_row: int = 0
    """The position of the row with id 0. From `size` on, positions are of rows that the caller did not give."""
    groups: tuple[Any, ...] = ()
    """The true groups as the caller gave them, by label. The page knows only their names."""
    id: str = field(default_factory=new_id)

    def for_other_rows(self, id: str) -> "Source":
        """Make the source of a table that was opened in the page. None of its rows is the caller's."""
        return replace(self, first_row=self.size, id=id)

    def index_at(self, positions: Indices) -> Any:
        """Return the index of these rows, if the caller gave a pandas frame."""
        return None if self.index is None else _index_at(self.index, positions)

    def as_given(self, points: Array, columns: tuple[str, ...] | None, positions: Indices) -> Any:
        """Return the points as the kind of table that the caller gave. They are objects if some cells are text."""
        if self.frame is None:
            return points
        kind = type(self.frame)
        if self.index is None:
            rows = points.tolist() if points.dtype == object else points.copy()
            return kind(rows, schema=columns and list(columns), orient="row", infer_schema_length=None)
        labels = self.frame.columns if columns == names_of(self.frame) else columns
        return kind(points.copy(), columns=labels, index=_index_at(self.index, positions)).infer_objects()


def source_of(given: Any, size: int) -> Source:
    if hasattr(given, "columns") and hasattr(given, "iloc"):
        return Source(size, given.iloc[:0].copy(), given.index.copy())
    if hasattr(given, "get_columns"):
        return Source(size, given.clear())
    return Source(size)


def _index_at(index: Any, positions: Indices) -> Any:
    """Return the labels at these positions. Those past the end, which come last, get labels of their own."""
    if np.array_equal(positions, np.arange(len(index))):
        return index.copy()
    is_given = positions < len(index)
    kept = index.take(positions[is_given])
    if is_given.all():
        return kept
    return _with_new_labels(kept, index, positions[~is_given] - len(index) + 1)


def _with_new_labels(kept: Any, index: Any, numbers: Indices) -> Any:
    """Append a label that `index` lacks for each of `numbers`, which count from 1."""
    import pandas as pd

    if pd.api.types.is_integer_dtype(index.dtype):
        # Numbers above the highest could be those of other rows, in a frame that this one was taken from.
        lowest = min([0, *index.dropna().sort_values()[:1].tolist()])
        return pd.Index([*kept, *(lowest - number for number in numbers.tolist())], name=index.name)
    # The caller may have given back a frame that already has such labels.
    matches = (re.fullmatch(r"new (\d+)", label) for label in index.unique(level=0) if isinstance(label, str))
    highest = max((int(match[1]) for match in matches if match), default=0)
    labels = [f"new {highest + number}" for number in numbers.tolist()]
    if isinstance(index, pd.MultiIndex):
        return pd.MultiIndex.from_tuples([*kept, *((label,) * index.nlevels for label in labels)], names=index.names)
    return pd.Index([*kept, *labels], name=index.name, tupleize_cols=False)
