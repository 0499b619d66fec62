"""The example photograph: the file for the page, and its sample for the build, which decodes no pictures."""

import base64
from typing import Any

import numpy as np

from bundling.preset_data import DATA

SIDE = 384
COLUMNS = ["red", "green", "blue", "across", "down"]


def photograph(*, position: bool = False) -> dict[str, Any]:
    sample = np.loadtxt(DATA / "astronaut.csv", delimiter=",", skiprows=1)
    points = [[*map(int, row[:3]), *(row[3:] if position else ())] for row in sample.tolist()]
    return {
        "points": points,
        "columns": COLUMNS[: len(points[0])],
        "pair": [0, 2],
        "photo": {"width": SIDE, "height": SIDE, "example": True},
        "name": "Eileen Collins",
        "credit": "Photograph: NASA. Public domain.",
    }


def photo_file() -> dict[str, str]:
    return {"jpeg": base64.b64encode((DATA / "astronaut.jpg").read_bytes()).decode()}
