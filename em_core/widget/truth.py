"""The true groups of a lab's rows, in the caller's own terms."""

from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.checks import is_frame, names_of
from em_core.messages import Template, refusal
from em_core.studies.agreement import WRONG_LABEL_COUNT, true_groups
from em_core.widget.source import new_id
from em_core.widget.table import Table

NO_TRUTH_COLUMN = Template(
    "truth is {column:quoted}, and points has no column of that name. Give a group for each row."
)
OTHER_INDEX = Template("truth has another index than the points. Give it in their order, or as a plain list.")


def split_truth(points: Any, truth: Any) -> tuple[Any, Any]:
    """If `truth` names a column of a data frame, take it out of the points."""
    if not isinstance(truth, str):
        return points, truth
    if not is_frame(points) or len(points.shape) != 2 or truth not in (names_of(points) or ()):
        raise refusal(NO_TRUTH_COLUMN, column=truth)
    key = next(column for column in points.columns if str(column) == truth)
    return (points.drop(columns=key) if hasattr(points, "iloc") else points.drop(key)), points[key]


def with_truth(table: Table, truth: Any) -> Table:
    """Give each row its group, or take the groups away if `truth` is None. None or NaN is an unknown group."""
    about = {key: value for key, value in table.about.items() if key != "truth"}
    if truth is None:
        return table if table.labels is None else replace(table, labels=None, about=about, id=new_id())
    index = table.source.index_at(table.positions)
    if hasattr(truth, "iloc") and is_frame(truth) and len(truth.shape) == 1:
        if index is not None and len(index) == len(truth) and not index.equals(truth.index):
            raise refusal(OTHER_INDEX)
        truth = truth.astype(object).where(truth.notna(), None)
    values = truth.to_list() if hasattr(truth, "to_list") else truth.tolist() if hasattr(truth, "tolist") else truth
    codes = true_groups(values)
    if len(codes) != len(table.points):
        raise refusal(WRONG_LABEL_COUNT, count=len(codes), n=len(table.points))
    groups = {code: value for code, value in zip(codes.tolist(), values, strict=True) if code >= 0}
    labels = np.where(codes < 0, -1, np.searchsorted(list(groups), codes)).astype(np.int32)
    about["truth"] = {"names": [str(value) for value in groups.values()]}
    source = replace(table.source, groups=tuple(groups.values()))
    return replace(table, labels=labels, about=about, source=source, id=new_id())


def truth_of(table: Table) -> Any:
    """Give each row's group as the caller gave it, or else by its name or number in the page. None if it is unknown."""
    if table.labels is None:
        return None
    names = list(table.about.get("truth", {}).get("names", ()))
    given = table.source.groups
    groups = given if [str(value) for value in given] == names else names
    values = np.full(len(table.labels), None, dtype=object)
    for row, label in enumerate(table.labels.tolist()):
        if label >= 0:
            values[row] = groups[label] if label < len(groups) else label
    index = table.source.index_at(table.positions)
    if index is None:
        return values
    import pandas as pd

    return pd.Series(values, index=index, name="truth", dtype=object)
