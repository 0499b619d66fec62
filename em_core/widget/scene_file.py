"""Reads a scene of docs/reference/scenes.md, with no page. How it is shown is left for the page to check."""

import json
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.data.coded import Coded
from em_core.data.order import as_row_values
from em_core.families import FAMILIES
from em_core.lab.own_families import is_own
from em_core.messages import InputError, Template, refusal
from em_core.settings.checked import applicable, check_family, check_value
from em_core.settings.options import DEFAULTS_BEFORE_3, OPTIONS, SCENE_VERSION
from em_core.widget.column_families import table_for
from em_core.widget.document import CANVAS_BOUNDS, Document, document_of
from em_core.widget.order import with_order
from em_core.widget.table import LIMITS, Table, lies_on_canvas, table_of

PAGE_SETTINGS = {"k": 3, "start": "random", "remedy": "none", "seed": 0}
CANVAS_SETTINGS = {"start_spread": 0.25, "bounds": CANVAS_BOUNDS}
PRESENTATION = ("view", "pair", "brush", "staging", "preset", "code")

SCENE_UNREADABLE = Template("{path}: the scene file cannot be read: {cause}. Check the path.")
NOT_A_SCENE = Template(
    '{path} is not a scene: JSON with "version" and "points", as Share saves it. '
    "For a table, read it first, and give Lab the array or data frame."
)
UNKNOWN_SCENE_VERSION = Template(
    "{path}: the scene is of version {version}, and this EM Lab reads 1 to {newest}. Update EM Lab."
)
BAD_SCENE = Template("{path}: the scene cannot be opened. {cause}")
FAMILY_IS_CODE = Template(
    "Its family is Python code, which a notebook does not run. Read the class in the scene's `code`, define it "
    "yourself, and give it as `family` with the points."
)
KEY_MUST_BE = Template('"{key}" must be {wanted}.')


def read_scene_file(path: str | PathLike[str]) -> Document:
    try:
        scene = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise refusal(SCENE_UNREADABLE, path=str(path), cause=error.strerror) from error
    except (ValueError, RecursionError) as error:
        raise refusal(NOT_A_SCENE, path=str(path)) from error
    if not (isinstance(scene, dict) and type(scene.get("version")) is int and isinstance(scene.get("points"), list)):
        raise refusal(NOT_A_SCENE, path=str(path))
    if not 1 <= scene["version"] <= SCENE_VERSION:
        raise refusal(UNKNOWN_SCENE_VERSION, path=str(path), version=scene["version"], newest=SCENE_VERSION)
    try:
        return _document_of(scene)
    except InputError as error:
        raise refusal(BAD_SCENE, path=str(path), cause=str(error)) from error


def _object(scene: Mapping[str, Any], key: str) -> dict[str, Any]:
    value = scene.get(key) or {}
    if not isinstance(value, dict):
        raise refusal(KEY_MUST_BE, key=key, wanted="an object")
    return {name: it for name, it in value.items() if it is not None}


def _whole(position: Mapping[str, Any], key: str, low: int, high: int) -> int:
    value = position.get(key, low)
    if type(value) is not int or not low <= value <= high:
        raise refusal(KEY_MUST_BE, key=key, wanted=f"a whole number from {low:,} to {high:,}")
    return value


def _has_like_ranges(points: Array) -> bool:
    """Whether there are two columns, and one scale will do for both."""
    if points.shape[1] != 2 or np.isnan(points).all(axis=0).any():
        return False
    ranges = np.nanmax(points, axis=0) - np.nanmin(points, axis=0)
    return bool(ranges.max() <= 4 * ranges.min())


def _table_of(scene: Mapping[str, Any]) -> Table:
    rows = [[np.nan if it is None else it for it in row] if isinstance(row, list) else row for row in scene["points"]]
    columns = scene.get("columns")
    if not isinstance(columns, list | None):
        raise refusal(KEY_MUST_BE, key="columns", wanted="a list of names")
    table = table_of(rows, columns)
    if (levels := scene.get("levels")) is not None:
        table, _ = table_for(Coded(table.points, levels, table.columns), table.columns, "auto")
    about = {**table.about, **{key: scene[key] for key in ("axes", "name", "credit") if key in scene}}
    if columns is None and "axes" not in scene and _has_like_ranges(table.points):
        about["axes"] = "equal"
    truth = _object(scene, "truth")
    if not truth:
        return replace(table, about=about)
    labels = truth.pop("labels", None)
    is_whole = isinstance(labels, list) and all(type(it) is int and -1 <= it < LIMITS["rows"] for it in labels)
    if not is_whole or len(labels) != len(rows):
        raise refusal(KEY_MUST_BE, key="labels", wanted="a whole number from -1 up for each row")
    return replace(table, about={**about, "truth": truth}, labels=np.array(labels, np.int32))


def _in_order(table: Table, ids: Any, order: Mapping[str, Any]) -> Table:
    """Give a table the scene's order. Its times only label the axis, so the page checks them."""
    table = with_order(table, as_row_values("sequences", ids) if ids else None, None)
    axis = {key: order[key] for key in ("sequence_column", "time", "times") if key in order}
    return replace(table, about={**table.about, "order": table.about["order"] | axis})


def _size_of(start: Mapping[str, Any]) -> int:
    """Count a start's components. Each of its lists has an item for each, which the library checks."""
    for name, value in start.items():
        if isinstance(value, list):
            is_by_column = name == "probabilities" and value and np.array(value[0], dtype=object).ndim == 2
            return len(value[0] if is_by_column else value)
    raise refusal(KEY_MUST_BE, key="start", wanted="a kind of start, or the parameters of each component")


def _document_of(scene: Mapping[str, Any]) -> Document:
    table = _table_of(scene)
    given, unused, restart, position = (_object(scene, key) for key in ("settings", "unused", "restart", "position"))
    ids = given.pop("sequences", None) or unused.pop("sequences", None)
    if ids or scene.get("order") is not None:
        table = _in_order(table, ids, _object(scene, "order"))
    defaults = dict(PAGE_SETTINGS)
    # A scene written by hand gets the canvas's defaults if it lies on the canvas. A saved one says all that it means.
    if not restart and table.about["axes"] == "equal" and lies_on_canvas(table.points):
        defaults |= CANVAS_SETTINGS
    if np.isnan(table.points).any():
        defaults["missing"] = "keep"
    is_explicit = isinstance(given.get("start"), dict)
    if is_explicit:
        defaults["k"] = _size_of(given["start"])
    if any(table.levels):
        defaults["family"] = "auto"
    settings = {**defaults, **unused, **given}
    if is_own(settings.get("family")):
        raise refusal(FAMILY_IS_CODE)
    check_family(settings.get("family", OPTIONS["family"].default))
    if scene["version"] < 3:
        settings = applicable({**DEFAULTS_BEFORE_3, **settings}) | settings
        family = FAMILIES.get(str(applicable(settings).get("family")))
        if family and family.discrete and settings.get("remedy") == "prior":
            # In these versions, counts ignore a prior.
            settings["remedy"] = OPTIONS["remedy"].default
            settings.pop("strength", None)
    for name, value in settings.items():
        if name in OPTIONS and name not in ("start", "pins", "family"):
            check_value(OPTIONS[name], value)
    # Settings that have no effect are kept for the controls. These are left in, so that the library refuses them.
    strict = {name: it for name, it in given.items() if name not in OPTIONS or (it and name in ("family", "noise"))}
    document = document_of(table, {**applicable(settings), **strict})
    kept = {name: it for name, it in settings.items() if name in OPTIONS and name != "sample_weight"}
    # Labels may be given in several forms, and the page is sent one.
    controls = {
        **document.controls,
        **kept,
        **{it: document.controls[it] for it in {"known", "family"} & {*document.controls}},
    }
    if is_explicit:
        controls["start"] = check_value(OPTIONS["start"], restart.get("start", defaults["start"]))
    first = _whole(position, "first", 0, 10**9)
    return replace(
        document,
        controls=controls,
        pinned=is_explicit and restart.get("pinned") is not False,
        first=first,
        iteration=_whole(position, "iteration", first, first + LIMITS["iterations"]),
        presentation={key: scene[key] for key in PRESENTATION if key in scene},
    )
