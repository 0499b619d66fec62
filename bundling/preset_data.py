"""The points of the examples: simulated from fixed seeds, or published and credited."""

import math
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

CANVAS = {"start": "random", "remedy": "none", "bounds": [[0, 1], [0, 1]], "start_spread": 0.25}
"""The settings of an example that is painted on the unit square."""

DATA = Path(__file__).parent / "data"
WAVE_NOISE = 0.025


class Blob(NamedTuple):
    """`rows` points from a Gaussian, with its long axis at `angle` degrees. `short` is `long` unless given.

    With `dof`, they are from a Student-t.
    """

    rows: int
    x: float
    y: float
    long: float
    short: float | None = None
    angle: float = 0.0
    dof: float | None = None


def drawn(*blobs: Blob, extra: list[list[float]] | None = None) -> dict[str, Any]:
    """A scene's points and truth. `extra` points are placed, not drawn, and belong to no source."""
    rng = Random(0)
    points, labels, sources = [], [], []
    for index, blob in enumerate(blobs):
        cos, sin = math.cos(math.radians(blob.angle)), math.sin(math.radians(blob.angle))
        factor = np.array([[cos, -sin], [sin, cos]]) * [blob.long, blob.short or blob.long]
        sources.append({"mean": [blob.x, blob.y], "covariance": (factor @ factor.T).round(10).tolist()})
        sources[-1] |= {"dof": blob.dof} if blob.dof else {}
        for _ in range(blob.rows):
            # Of the generator's methods, only `random` is promised to give the same numbers in every Python.
            radius, turn = math.sqrt(-2 * math.log(1 - rng.random())), 2 * math.pi * rng.random()
            radius = math.sqrt(blob.dof * math.expm1(radius**2 / blob.dof)) if blob.dof else radius
            point = factor @ [radius * math.cos(turn), radius * math.sin(turn)] + [blob.x, blob.y]
            points.append(point.round(4).tolist())
            labels.append(index)
    extra = extra or []
    return {"points": points + extra, "truth": {"sources": sources, "labels": labels + [-1] * len(extra)}}


def scattered(rows: int) -> list[list[float]]:
    """Points from all over the canvas."""
    rng = Random(1)
    return [[round(0.03 + 0.94 * rng.random(), 4) for _ in "xy"] for _ in range(rows)]


def waves(rows: int) -> dict[str, Any]:
    """Two waves that cross twice. The rows take turns, so the first few are a smaller sample of the same waves."""
    rng = Random(0)
    points, labels = [], [row % 2 for row in range(rows)]
    for label in labels:
        x = 0.05 + 0.9 * rng.random()
        height = 0.22 * math.sin(6.5 * x + 1.2) if label else -0.25 * math.sin(7 * x + 0.9)
        noise = math.sqrt(-2 * math.log(1 - rng.random())) * math.cos(2 * math.pi * rng.random())
        points.append([round(x, 4), round(0.5 + height + WAVE_NOISE * noise, 4)])
    return {"points": points, "truth": {"labels": labels}}


def first_column(scene: dict[str, Any]) -> dict[str, Any]:
    sources = [{"mean": it["mean"][:1], "covariance": [it["covariance"][0][:1]]} for it in scene["truth"]["sources"]]
    return {"points": [[round(x, 1)] for x, _ in scene["points"]], "truth": {**scene["truth"], "sources": sources}}


def placed(*components: tuple[float, float, float]) -> dict[str, Any]:
    """A start of equal weights and round components, each given as x, y and deviation."""
    return {
        "weights": [1 / len(components)] * len(components),
        "means": [[x, y] for x, y, _ in components],
        "covariances": [[[size**2, 0], [0, size**2]] for _, _, size in components],
    }


def old_faithful() -> dict[str, Any]:
    return {
        "points": np.loadtxt(DATA / "faithful.csv", delimiter=",", skiprows=1).tolist(),
        "columns": ["eruption (minutes)", "wait for the next (minutes)"],
        "axes": "free",
        "name": "Old Faithful",
        "credit": "Data: Azzalini and Bowman (1990) and Härdle (1991), as distributed with R.",
    }


def standardised(scene: dict[str, Any]) -> dict[str, Any]:
    points = np.array(scene["points"])
    scores = (points - points.mean(axis=0)) / points.std(axis=0)
    return {**scene, "points": scores.round(5).tolist(), "axes": "equal", "view": [-2.7, 2.7, -2.4, 2.4]}


def two_coins() -> dict[str, Any]:
    return {
        "points": [[5], [9], [8], [4], [7]],
        "columns": ["heads in 10 tosses"],
        "view": [0, 10, 0, 1],
        "name": "Two coins",
        "credit": "Data and start: Do and Batzoglou (2008).",
    }


def digits() -> dict[str, Any]:
    rows = [line.split(",") for line in (DATA / "digits.csv").read_text("utf-8").split()[1:]]
    return {
        "points": [list(map(int, pixels)) for _, pixels in rows],
        "truth": {"labels": [int(digit) for digit, _ in rows]},
        "columns": [f"pixel_{row}_{column}" for row in range(1, 9) for column in range(1, 9)],
        "pair": [27, 28],
        "name": "Handwritten digits",
        "credit": "Adapted from Alpaydin and Kaynak (1998), UCI, CC BY 4.0.",
    }


def quiz(*groups: tuple[int, list[float]]) -> dict[str, Any]:
    """For each group, its size and its chance of a right answer to each question."""
    rng = Random(0)
    return {
        "points": [[int(rng.random() < p) for p in chances] for rows, chances in groups for _ in range(rows)],
        "truth": {"labels": [index for index, (rows, _) in enumerate(groups) for _ in range(rows)]},
        "columns": ["sums", "ratios", "angles", "areas", "spelling", "grammar", "reading", "essay"],
    }


def death_notices() -> dict[str, Any]:
    return {
        "points": [[count] for count in range(10)],
        "columns": ["death notices in a day"],
        "name": "Death notices",
        "credit": "Data: The Times, 1910 to 1912, in Hasselblad (1969).",
    }


def waiting_times(*groups: tuple[int, float]) -> dict[str, Any]:
    """For each group, its size and the mean of its exponential waits."""
    rng = Random(0)
    waits = [-mean * math.log(1 - rng.random()) for rows, mean in groups for _ in range(rows)]
    return {
        "points": [[round(wait, 3)] for wait in waits],
        "truth": {"labels": [index for index, (rows, _) in enumerate(groups) for _ in range(rows)]},
        "columns": ["wait (minutes)"],
    }


def second_test() -> dict[str, Any]:
    """The lower the first score, the likelier the second is missing. A few lack the first, by pure chance."""
    scene, rng = drawn(Blob(130, 42, 40, 13, 4, 40), Blob(70, 68, 76, 10, 4, 25)), Random(0)
    for point in scene["points"]:
        point[:] = [round(value, 1) for value in point]
        if rng.random() < 0.04:
            point[0] = None
        elif rng.random() < 1 / (1 + math.exp((point[0] - 39) / 4)):
            point[1] = None
    return {**scene, "columns": ["first test", "second test"], "axes": "free"}
