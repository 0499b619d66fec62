"""Saving a fit as a model, labelling a held file with one, and listing the rows that a mixture explains worst."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.row_values import place_of
from em_core.io.labelled import labelled_csv
from em_core.io.ordering import in_order
from em_core.io.tables import PickedRows, Table
from em_core.lab.call import Call
from em_core.lab.kit import held_file
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.kit.held_file import FileCall
from em_core.lab.kit.text_slices import Job, TextSlice, next_slice
from em_core.lab.protocol import ByteBuffer, Bytes, StateRequest
from em_core.lab.user_steps import ReportedFit
from em_core.messages import InputError, Message, Template, message_of
from em_core.result import make_result
from em_core.results.prediction import Predictor, predictor_for
from em_core.runs.history import History
from em_core.saved.columns import NAME_THE_COLUMNS
from em_core.saved.file import model_text, read_model
from em_core.saved.labelling import PredictedRow, keeps_by_default, label_rows, rows_for
from em_core.saved.model import Model, described, keeping_gaps, predictor_in, usual_density
from em_core.saved.unlikely import UnlikelyRow, least_likely
from em_core.settings.applicability import can_keep_gaps
from em_core.settings.options import ORDER_SETTINGS

LISTED = 10
OWN_STEPS_NOTE = "Edited code fitted these parameters. The model labels rows with the library's E-step, not that code."

CHOOSE_THE_COLUMNS = Template("If the table has another name for a column, choose it under <columns>.")


class SaveRequest(StateRequest):
    """`own_steps` says that the user's code took the steps."""

    own_steps: NotRequired[bool]


class ModelFile(TypedDict):
    model: Bytes


def save(call: Call[SaveRequest]) -> ModelFile:
    history = History(call.algorithm, call.state(call.args["state"]))
    note = OWN_STEPS_NOTE if call.args.get("own_steps") else ""
    text = model_text(make_result(call.data, call.settings, history, [], 1), note)
    return {"model": np.frombuffer(text.encode(), np.uint8)}


class ModelRequest(TypedDict):
    """The contents of a model file, and its name."""

    model: ByteBuffer
    name: str


class ModelReport(TypedDict):
    """`keeps_gaps` says whether rows with empty cells are kept by default. It is null if they cannot be."""

    about: str
    columns: list[str] | None
    d: int
    keeps_gaps: bool | None
    has_response: bool
    is_chain: bool
    soft: bool


def read(call: Call[ModelRequest]) -> ModelReport:
    model = _model(call.args)
    data, settings, _ = predictor_in(model)
    return {
        "about": described(model),
        "columns": None if model.columns is None else list(model.columns),
        "d": data.d,
        "keeps_gaps": keeps_by_default(model) if can_keep_gaps(settings.values()) else None,
        "has_response": settings.family.is_regression,
        "is_chain": settings.is_chain,
        "soft": settings.traits.soft,
    }


class Densities(TypedDict):
    """The median log-density of the rows, and those with the lowest."""

    median: float
    rows: list[UnlikelyRow]


def unlikely(call: Call[StateRequest]) -> Densities:
    predictor = predictor_for(call.data, call.settings, call.state(call.args["state"]).fit)
    densities = _densities(predictor, call.slot.points, call.slot.columns, predictor.score_samples(None), None)
    if isinstance(predictor.fit, ReportedFit):
        labels = call.algorithm.labels(predictor.fit)
        for listed in densities["rows"]:
            listed["label"] = int(labels[listed["row"]])
    return densities


class LabelRequest(ModelRequest):
    """`columns` of the held `file` stand for the model's. One that is null is found by name."""

    file: int
    columns: list[int | None]
    keep_gaps: bool


class Predictions(TypedDict):
    """How many rows lack the `response` and have it predicted, the first of them, and the components' `weights`."""

    response: str
    count: int
    rows: list[PredictedRow]
    weights: list[float]


class LabelReport(TypedDict):
    """`counts` has the rows in each cluster. `mean` is their mean log-density, and `usual` that of the fitted rows."""

    n: int
    counts: list[int]
    noise: int | None
    notes: list[str]
    file_options: list[str]
    mean: float | None
    usual: float | None
    densities: Densities | None
    predictions: Predictions | None


class LabelReply(TypedDict, total=False):
    """A `report`, or else the `problem` with the options that it asks for."""

    report: LabelReport
    problem: str
    file_options: list[str]


class LabelFormatter(DialogFormatter):
    def say(self, message: Message) -> str:
        return super().say(Message(CHOOSE_THE_COLUMNS) if message.template == NAME_THE_COLUMNS else message)

    def file_option(self, name: str) -> str:
        return {"columns": '"Columns"', "missing": '"Empty cells"'}.get(name) or super().file_option(name)


def label(call: Call[LabelRequest]) -> LabelReply:
    formatter = LabelFormatter()
    try:
        model, rows = _picked(call.args)
        formatter = LabelFormatter(rows.lines, rows.table.name)
        found = label_rows(predictor := _predictor(model, rows), rows)
    except InputError as error:
        return {"problem": formatter.say(cause := message_of(error)), "file_options": cause.file_options}
    # In a chain, a row with no value has a state too. An empty line is a step, but no row of the table.
    labels = found.labels[rows.with_cluster(found.labelled, predictor.settings.is_chain)]
    scores = found.log_densities if found.labelled.any() else None
    noise, *counts = np.bincount(labels + 1, minlength=predictor.settings.k + 1).tolist()
    report: LabelReport = {
        "n": len(labels),
        "counts": counts,
        "noise": noise if predictor.settings.noise else None,
        "notes": list(map(formatter.say, [*rows.notes, *found.notes])),
        "file_options": held_file.file_options(rows.notes),
        "mean": None if scores is None else float(scores[found.labelled].mean()),
        "usual": usual_density(model),
        "densities": None if scores is None else _densities(predictor, rows.points, rows.columns, scores, rows.lines),
        "predictions": None,
    }
    count, listed = found.predicted_rows(LISTED)
    if count:
        weights = predictor.fit.weights.tolist()
        report["predictions"] = {"response": rows.columns[-1], "count": count, "rows": listed, "weights": weights}
    return {"report": report}


class LabelledFileRequest(LabelRequest, Job):
    pass


def labelled(call: Call[LabelledFileRequest]) -> TextSlice:
    def pieces() -> Iterable[bytes]:
        model, rows = _picked(call.args)
        found, settings = label_rows(predictor := _predictor(model, rows), rows), predictor.settings
        # The steps of a chain cannot be judged a piece at a time, and one with no value still has a state.
        shares = predictor.predict_proba(rows.points) if settings.is_chain else predictor.predict_proba
        text = labelled_csv(
            rows,
            found.labels,
            shares if settings.traits.soft else None,
            noise=settings.noise,
            dropped=None if settings.is_chain else ~found.labelled,
            log_densities=found.log_densities,
            predicted=found.predicted_columns(),
        )
        return map(rows.table.encode, text)

    return next_slice(FileCall(call.args), pieces)


def _model(args: ModelRequest) -> Model:
    return read_model(bytes(args["model"]), args["name"])


def _picked(args: LabelRequest) -> tuple[Model, PickedRows]:
    table, keeps = held_file.table_of(args["file"]), args["keep_gaps"]
    model = keeping_gaps(_model(args)) if keeps else _model(args)
    chosen = args["columns"] if any(at is not None for at in args["columns"]) else None
    rows = rows_for(model, table, chosen, "keep" if keeps else "drop")
    if predictor_in(model).settings.is_chain:
        rows = in_order(rows, *(_order_column(model, table, setting) for setting in ORDER_SETTINGS))
    return model, rows


def _order_column(model: Model, table: Table, setting: str) -> str | None:
    """Name the column that the fit had for `sequences` or `time`, if the table has it too."""
    name: str | None = model.settings.get(setting)
    return name if name is not None and place_of(name, [it.name for it in table.columns]) is not None else None


def _predictor(model: Model, rows: PickedRows) -> Predictor:
    predictor = predictor_in(model)
    return predictor.in_order(rows.points, rows.order)[0] if predictor.settings.is_chain else predictor


def _densities(
    predictor: Predictor, points: Array, columns: list[str], scores: Array, lines: "Indices | None"
) -> Densities:
    rows = least_likely(predictor, points, columns, lines, scores, LISTED)
    return {"median": float(np.median(scores[~np.isnan(scores)])), "rows": rows}
