"""Labelling the rows of a table with a saved model, for the command and the page."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.io.tables import ColumnKey, PickedRows, Table
from em_core.messages import Message, Template
from em_core.results.prediction import Forecast, Predictor
from em_core.runs.preparation import lack_of
from em_core.saved.columns import largest_count, pick_for_regression, pick_rows
from em_core.saved.model import Model, predictor_in

UNLABELLED = Template(
    "{count:plural row} {count:one lacks|lack} {lack}, and so {count:one has|have} no cluster: {lines:lines}."
)


class PredictedRow(TypedDict):
    """The response to be expected in a line of the table: the mixture's `mean`, and each component's value."""

    line: int
    mean: float
    components: list[float]


class Labelling(NamedTuple):
    """What a model says of the `rows`. Where one is not `labelled`, its label is -1 and its log density NaN."""

    rows: PickedRows
    labels: Indices
    labelled: Mask
    log_densities: "Array | None"
    forecast: Forecast | None
    notes: list[Message]

    def predicted_columns(self) -> dict[str, Array]:
        """Name the columns of the forecast, for a file."""
        if self.forecast is None:
            return {}
        response, lines = self.rows.columns[-1], enumerate(self.forecast.components.T, 1)
        return {f"{response}_predicted": self.forecast.mean} | {f"{response}_line_{j}": it for j, it in lines}

    def predicted_rows(self, most: int | None = None) -> tuple[int, list[PredictedRow]]:
        """Count the rows that have all the predictors and no response, and list the first of them."""
        if self.forecast is None:
            return 0, []
        mean, components = self.forecast
        rows = np.flatnonzero(np.isnan(self.rows.points[:, -1]) & ~np.isnan(mean))
        return len(rows), [
            {"line": int(self.rows.lines[row]), "mean": float(mean[row]), "components": components[row].tolist()}
            for row in rows[:most]
        ]


def keeps_by_default(model: Model) -> bool:
    """Whether rows with gaps are read unless the user says otherwise. A regression needs them, to predict."""
    settings = predictor_in(model).settings
    return settings.missing == "keep" or settings.family.is_regression or bool(settings.family.categories)


def rows_for(
    model: Model, table: Table, chosen: Sequence[ColumnKey | None] | None, missing: str, truth: str | None = None
) -> PickedRows:
    """Find the model's columns in the table. Unless `missing` is "drop", the rows may have gaps."""
    data, settings, _ = predictor_in(model)
    if settings.family.is_regression and missing == "keep":
        return pick_for_regression(table, model.columns, data.d, chosen, truth=truth)
    most = largest_count(settings)
    return pick_rows(
        table,
        model.columns,
        data.d,
        chosen,
        truth=truth,
        keep_gaps=missing != "drop",
        largest_count=most,
        levels=settings.family.column_levels,
    )


def label_rows(predictor: Predictor, rows: PickedRows) -> Labelling:
    settings, points = predictor.settings, rows.points
    labels, labelled = predictor.predict(points), ~predictor.left_out(points)
    densities = predictor.score_samples(points) if settings.is_mixture else None
    forecast = predictor.predict_response(points) if settings.family.is_regression else None
    notes = predictor.notes(points)
    lacks_whole_response = forecast is not None and np.isnan(points[:, -1]).all()  # The table's notes say so.
    if not labelled.all() and not lacks_whole_response and not settings.is_chain:
        lines = rows.lines[~labelled]
        notes.append(Message(UNLABELLED, count=len(lines), lack=lack_of(settings.family), lines=lines))
    return Labelling(rows, labels, labelled, densities, forecast, notes)
