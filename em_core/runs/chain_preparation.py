"""What a chain adds to the preparation of the data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.data.checks import check_same_rows, names_of
from em_core.data.dataset import Dataset
from em_core.data.order import as_row_values, doubts_on_order, read_order, taken_from
from em_core.data.timeline import make_timeline
from em_core.messages import Message, Template
from em_core.settings.checked import Settings
from em_core.settings.options import ORDER_SETTINGS

UNOBSERVED_ROWS = Template(
    "{count:plural row} {count:one is|are} missing, dropped or of weight 0: {rows:rows}. Time passes there with "
    "nothing observed, so the rows on both sides are not joined. Such a row's state is inferred from its neighbours."
)


def without_order(points: Any, columns: Any, raw: Mapping[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """Move the columns that say the order from the table into the `raw` settings. Returns the names that are left."""
    found = dict(raw)
    if isinstance(columns, str):  # It is refused with the rest of the table.
        return points, columns, found
    names = names_of(points) if columns is None else [str(name) for name in columns]
    for setting in ORDER_SETTINGS:
        if raw.get(setting) is not None:
            check_same_rows(points, setting, raw[setting])
            points, names, found[setting] = taken_from(points, names, setting, as_row_values(setting, raw[setting]))
    return points, names, found


def with_timeline(data: Dataset, settings: Settings, weights: "Array | None", index: Any) -> Dataset:
    """Give the data set its order, and the notes on that. `weights` and a frame's `index` are for all the rows."""
    firsts, notes = read_order(len(data.points), settings.sequences, settings.time)
    if settings.time is None and str(getattr(index, "dtype", "")).startswith("datetime"):
        notes += doubts_on_order(str(index.name or "index"), index.to_numpy("datetime64[us]"), firsts)
    if weights is not None and not weights.all():
        rows = np.flatnonzero(weights == 0).tolist()
        notes.append(Message(UNOBSERVED_ROWS, count=len(rows), rows=rows))
    return replace(data, timeline=make_timeline(firsts, weights, data.given_known), notes=(*data.notes, *notes))
