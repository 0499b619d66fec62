"""A lab's points: as the caller gave them, and as the buffers that travel to the page and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from em_core.data.arrays import Array, Indices
from em_core.data.checks import WRONG_COLUMN_NAMES, as_points, names_of
from em_core.data.coded import Coded, Levels
from em_core.messages import Template, refusal
from em_core.widget.source import Source, new_id, source_of

LIMITS = {"rows": 1_000_000, "columns": 64, "cells": 5_000_000, "k": 20, "iterations": 100_000}
"""Those of web/state/limits.js. They are checked here too, so that the cell fails and not the picture."""

TABLE_TOO_LARGE = Template("There are {count:,} {noun}, and the lab takes at most {limit:,}. em_core.fit takes more.")
WEIGHTLESS_ROWS = Template(
    "`sample_weight`, {rows:rows}: the lab needs a weight above 0 for each row. Remove such rows."
)


def check_limit(name: str, count: int, noun: str) -> None:
    if count > LIMITS[name]:
        raise refusal(TABLE_TOO_LARGE, count=count, noun=noun, limit=LIMITS[name])


def lies_on_canvas(points: Array) -> bool:
    return points.shape[1] == 2 and bool((np.abs(points - 0.5) < 0.8).all())


def plain_names(d: int) -> tuple[str, ...]:
    return ("x", "y")[:d] if d <= 2 else tuple(f"x{column + 1}" for column in range(d))


@dataclass(frozen=True, eq=False)
class Table:
    """It never changes. Other points or weights make a table with another `id`."""

    points: Array
    source: Source
    row_ids: NDArray[np.int32]
    """Each row keeps its id through every edit. They rise, since painted rows go last."""
    columns: tuple[str, ...] | None = None
    weights: "Array | None" = None
    labels: NDArray[np.int32] | None = None
    """Each row's true group."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """What only the page reads, such as the kind of axes."""
    coding: Coded | None = None
    """With a family for each column: the levels, and the notes on reading them. It has no points of its own."""
    id: str = field(default_factory=new_id)

    def __post_init__(self) -> None:
        # The page would not hear of a change made in place.
        self.points.flags.writeable = False

    @property
    def levels(self) -> tuple[Levels | None, ...]:
        """For each column its levels, or None if it holds plain numbers."""
        found = [None] * self.points.shape[1] if self.coding is None else self.coding.levels
        return tuple(None if own is None else tuple(own) for own in found)

    @property
    def for_fit(self) -> "Array | Coded":
        return self.points if self.coding is None else replace(self.coding, points=self.points, columns=self.columns)

    @property
    def positions(self) -> Indices:
        """Where each row was in the caller's table. Other rows count on from its end."""
        return self.row_ids.astype(np.intp) + self.source.first_row

    def weighted(self, weights: "Array | None") -> "Table":
        if weights is self.weights or np.array_equal(weights, self.weights):  # type: ignore[arg-type]
            return self
        if weights is not None:
            for row in np.flatnonzero(weights == 0)[:1].tolist():
                raise refusal(WEIGHTLESS_ROWS, rows=[row])
            weights.flags.writeable = False
        return replace(self, weights=weights, id=new_id())

    def for_page(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return what web/notebook/table.js reads: a description, and the arrays."""
        columns = list(self.columns or plain_names(self.points.shape[1]))
        arrays: dict[str, Any] = {
            "points": self.points,
            "row_ids": self.row_ids,
            "weights": self.weights,
            "labels": self.labels,
        }
        description = {**self.about, "id": self.id, "source": self.source.id, "columns": columns}
        if any(self.levels):
            description["levels"] = [own and list(own) for own in self.levels]
        return description, {name: array for name, array in arrays.items() if array is not None}

    def edited(self, description: Mapping[str, Any], buffers: Mapping[str, Any], source: Source) -> "Table":
        """Make the table that the page has put in this one's place. It is the opposite of `for_page`."""
        about = {key: value for key, value in description.items() if key not in ("id", "source", "columns", "levels")}
        names = tuple(description["columns"])
        is_named = names in (self.columns, names_of(source.frame)) or names != plain_names(len(names))
        levels = description.get("levels")
        return Table(
            points=np.frombuffer(buffers["points"]).reshape(-1, len(names)),
            source=source,
            row_ids=np.frombuffer(buffers["row_ids"], np.int32),
            columns=names if is_named or levels else None,
            weights=np.frombuffer(buffers["weights"]) if "weights" in buffers else None,
            labels=np.frombuffer(buffers["labels"], np.int32) if "labels" in buffers else None,
            about=about,
            coding=Coded((), levels) if levels else None,
            id=description["id"],
        )


def table_of(given: Any, columns: Sequence[str] | None = None) -> Table:
    """Check and copy the caller's points. None, or a table with no rows, is a blank canvas."""
    names = names_of(given) if columns is None else tuple(map(str, columns))
    if given is None or getattr(given, "shape", None) == (0, 2) or (isinstance(given, list) and not given):
        points = np.empty((0, 2))
    else:
        points = as_points(given, names, gaps=True)
    n, d = points.shape
    if isinstance(columns, str) or (names and len(names) != d):
        raise refusal(WRONG_COLUMN_NAMES, count=d)
    check_limit("rows", n, "rows")
    check_limit("columns", d, "columns")
    check_limit("cells", n * d, "numbers")
    about = {"axes": "equal" if not names and lies_on_canvas(points) else "free"}
    return Table(np.array(points, order="C"), source_of(given, n), np.arange(n, dtype=np.int32), names, about=about)
