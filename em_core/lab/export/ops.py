"""Files made of the points and one iteration."""

from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

import numpy as np

from em_core.data.arrays import Array
from em_core.io.labelled import labelled_csv, points_csv
from em_core.io.scikit import INLINE_NUMBERS, rows_text, write_script
from em_core.lab.call import Call
from em_core.lab.kit import held_file
from em_core.lab.kit.text_slices import Job, TextSlice, next_slice
from em_core.lab.protocol import FloatBuffer, Integers, Nothing, SessionRequest, Snapshot, StateRequest
from em_core.lab.sessions import Slot
from em_core.lab.user_steps import ReportedFit
from em_core.results.prediction import predictor_for


class TextRequest(SessionRequest, Job):
    pass


def points(call: Call[TextRequest]) -> TextSlice:
    return next_slice(call, lambda: _points_csv(call.slot))


class LabelledRequest(TextRequest, StateRequest):
    """The rows are those of the held `file`, whose `columns` are the points, or else the points themselves."""

    file: int | None
    columns: NotRequired[list[int]]
    weights: NotRequired[int | None]
    impute: NotRequired[bool]
    stability: NotRequired[FloatBuffer]


def labelled(call: Call[LabelledRequest]) -> TextSlice:
    return next_slice(call, lambda: _labelled_rows(call))


class Labels(TypedDict):
    labels: Integers


def labels(call: Call[StateRequest]) -> Labels:
    return {"labels": call.algorithm.labels(call.state(call.args["state"]).fit).astype(np.int32)}


class ScriptRequest(StateRequest):
    """The run from `first` to `state`. `source` names the data."""

    first: Snapshot
    source: str
    rows_file: str


class Script(TypedDict):
    """If `apart`, the script reads what `script_rows` gives from `rows_file`."""

    script: str
    apart: bool


def script(call: Call[ScriptRequest]) -> Script:
    args, apart = call.args, call.slot.points.size > INLINE_NUMBERS
    first, last = call.state(args["first"]), call.state(args["state"])
    rows_file = args["rows_file"] if apart else None
    text = write_script(call.data, call.settings, first, last, source=args["source"], rows_file=rows_file)
    return {"script": text, "apart": apart}


def script_rows(call: Call[TextRequest]) -> TextSlice:
    return next_slice(call, lambda: rows_text(call.data, call.settings))


def cancel(call: Call[SessionRequest]) -> Nothing:
    """Free what an unfinished export holds."""
    call.slot.cache.pop("export", None)
    return {}


def _points_csv(slot: Slot, *added: Any, **more: Any) -> Iterable[str]:
    more |= {"weights": slot.weights, "levels": slot.levels, "sequences": slot.sequences}
    return points_csv(slot.points, slot.columns, *added, **more)


def _labelled_rows(call: Call[LabelledRequest]) -> Iterable[str | bytes]:
    args, algorithm, fit, slot = call.args, call.algorithm, call.state(call.args["state"]).fit, call.slot
    dropped = None if call.settings.is_chain else call.data.dropped  # Every step of a chain has a state.

    def shares(rows: Array) -> Array:
        rows = rows if dropped is None else np.nan_to_num(rows)
        return np.concatenate([block for _, block in algorithm.responsibilities(fit, rows)], axis=1).T

    soft = fit.responsibilities.T if isinstance(fit, ReportedFit) else shares
    if call.data.known is not None or call.settings.is_chain:  # Labels and order belong to the fit's own rows.
        soft = np.concatenate([block for _, block in algorithm.responsibilities(fit)], axis=1).T
    added = algorithm.labels(fit), soft if call.settings.traits.soft else None
    imputes = args.get("impute") and call.settings.missing == "keep"
    imputed = predictor_for(call.data, call.settings, fit).impute(None) if imputes else None
    more: dict[str, Any] = {"noise": call.settings.noise, "imputed": imputed, "dropped": dropped}
    if call.settings.is_mixture:
        more["log_densities"] = predictor_for(call.data, call.settings, fit).score_samples(None)
    if call.data.labelling is not None:
        more["cluster_names"] = call.data.labelling.cluster_names(call.settings.k)
    if "stability" in args:
        more["stability"] = np.frombuffer(args["stability"])
    if args["file"] is None:
        return _points_csv(slot, *added, **more)
    picked = held_file.rows_of_points(args["file"], args["columns"], args.get("weights"), slot.points, slot.levels)
    return map(picked.table.encode, labelled_csv(picked, *added, **more))
