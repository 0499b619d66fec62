"""The presets as material for experiments, and scenes made from them."""

import base64
import json
import zlib
from functools import cache
from typing import Any

import numpy as np

import em_core
from bundling.presets import arguments_of, build_presets, table_of
from em_core.data.arrays import Array

STARTS = 200
"""Every census runs the seeds from 0 up. So no seed is picked, and the Restarts tab counts the same runs."""


@cache
def scenes() -> dict[str, dict[str, Any]]:
    return {preset["id"]: preset["scene"] for preset in build_presets()}


def points_of(preset: str) -> Array:
    return np.array(scenes()[preset]["points"], dtype=np.float64)


def settings_of(preset: str, **changes: Any) -> dict[str, Any]:
    return arguments_of({**scenes()[preset]["settings"], **changes})


def fit(preset: str, **changes: Any) -> em_core.Result:
    """The run that a figure of this preset makes, with these settings changed."""
    return em_core.fit(table_of(scenes()[preset]), **settings_of(preset, **changes))


@cache
def census(preset: str, start: str = "random", **changes: Any) -> em_core.Census:
    return em_core.census(points_of(preset), restarts=STARTS, **settings_of(preset, start=start, seed=0, **changes))


def agreement(preset: str, result: em_core.Result) -> float:
    """The adjusted Rand index against the groups that the points were drawn from."""
    return em_core.adjusted_rand_index(scenes()[preset]["truth"]["labels"], result.labels)


def parameters(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: entry[name] for name in ("weights", "means", "covariances") if name in entry}


def finished_scene(preset: str, entries: dict[str, Any] | None = None, **changes: Any) -> str:
    """A `src` that opens at the end of `fit(preset, **changes)`. The start must be explicit.

    `entries` replace those of the scene itself.
    """
    result = fit(preset, **changes)
    position = {"iteration": result.iterations, "shown": parameters(result.history[-1])}
    return scene_like(
        preset, settings={**scenes()[preset]["settings"], **changes}, position=position, **(entries or {})
    )


def scene_like(preset: str, **entries: Any) -> str:
    """A `src` for the preset's scene with these entries replaced."""
    return scene_link({**scenes()[preset], "preset": "", **entries})


def scene_link(scene: dict[str, Any]) -> str:
    packed = zlib.compress(json.dumps(scene, separators=(",", ":")).encode())
    return "#s=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")
