"""The Code tab's families to begin from, and its exercise on them. Each comes with points that no Gaussian fits."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from bundling.preset_data import CANVAS
from em_core.lab import own_families
from em_core.lab.code import own
from em_core.lab.code.own.checks import EXERCISE
from em_core.lab.code.own.loading import key_of, load_family
from em_core.settings.options import SCENE_VERSION

TEMPLATES = Path(own.__file__).parent / "templates"
RINGS = ((0.38, 0.52, 0.24), (0.64, 0.47, 0.19))
"""Each one's centre and radius."""
RING_WIDTH = 0.018
NO_TOTAL = "total = 1  # What does exp(-distance / width) add up to?"


def source_of(template: str) -> str:
    return (TEMPLATES / f"{template}.py").read_text("utf-8")


@cache
def family_of(template: str) -> str:
    """Load a template as the Code tab does, and give its name in the page."""
    source = source_of(template)
    return own_families.register(load_family(source), key_of(source))


def with_code(template: str, scene: dict[str, Any]) -> dict[str, Any]:
    """Add to a scene what its family needs."""
    family = own_families.resolve(family_of(template))
    code = {"source": source_of(template), "exercise": template}
    return {**scene, "declaration": own_families.declaration(family), "code": code}


def _normal(rng: Random) -> float:
    """Of the generator's methods, only `random` is promised to give the same numbers in every Python."""
    return math.sqrt(-2 * math.log(1 - rng.random())) * math.cos(2 * math.pi * rng.random())


def _exponential(rng: Random) -> float:
    return -math.log(1 - rng.random())


def _around(rng: Random, x: float, y: float, distance: float) -> list[float]:
    turn = 2 * math.pi * rng.random()
    return [x + distance * math.cos(turn), y + distance * math.sin(turn)]


def _groups(sizes: tuple[int, ...], draw: Callable[[Random, int], list[float]], digits: int = 4) -> dict[str, Any]:
    rng, labels = Random(0), [label for label, size in enumerate(sizes) for _ in range(size)]
    points = [[round(value, digits) for value in draw(rng, label)] for label in labels]
    return {"points": points, "truth": {"labels": labels}}


def two_circles() -> dict[str, Any]:
    return _groups((150, 120), lambda rng, j: _around(rng, *RINGS[j][:2], RINGS[j][2] + RING_WIDTH * _normal(rng)))


def peaked_clouds() -> dict[str, Any]:
    clouds = ((0.33, 0.06), (0.62, 0.035)), ((0.68, 0.035), (0.4, 0.06))

    def draw(rng: Random, j: int) -> list[float]:
        return [centre + width * (_exponential(rng) - _exponential(rng)) for centre, width in clouds[j]]

    return _groups((170, 150), draw)


def cones() -> dict[str, Any]:
    clouds = (0.32, 0.58, 0.05), (0.68, 0.42, 0.03)

    def draw(rng: Random, j: int) -> list[float]:
        return _around(rng, *clouds[j][:2], clouds[j][2] * (_exponential(rng) + _exponential(rng)))

    return _groups((150, 110), draw)


def winds() -> dict[str, Any]:
    """Made-up winds from the north, on both sides of 0, and from the south-west."""
    directions = (5, 28), (215, 20)
    scene = _groups((240, 160), lambda rng, j: [(directions[j][0] + directions[j][1] * _normal(rng)) % 360], 1)
    return {**scene, "columns": ["wind direction (degrees)"]}


def own_scenes() -> dict[str, dict[str, Any]]:
    """Give the scenes of those that are not among the examples, by the names that `describe_own` uses."""

    def scene(points: dict[str, Any], **settings: Any) -> dict[str, Any]:
        return {"version": SCENE_VERSION, **points, "settings": {**settings, "k": 2, "family": own_families.OWN}}

    return {
        "laplace": scene(peaked_clouds(), **CANVAS),
        "angles": scene(winds(), start="points", remedy="none"),
        EXERCISE: scene(cones(), **CANVAS),
    }


def describe_own() -> dict[str, Any]:
    """Describe the texts as `describe_exercises` does. A template with `columns` suits any points that have so many."""

    def entry(name: str, title: str, task: str, source: str, **rest: Any) -> dict[str, Any]:
        texts = {"task": task, "hint": "", "skeleton": source, "solution": source}
        return {"id": name, "title": title, "family": own_families.OWN, "preset": name, **texts, **rest}

    def template(name: str, title: str, task: str, columns: list[int]) -> dict[str, Any]:
        return entry(name, title, task, source_of(name), columns=columns)

    cone = source_of("cone")
    return {
        "plain": source_of("bell"),
        "templates": [
            template(
                "rings",
                "rings",
                "A ring is likeliest at one distance from its centre. This density is all that EM is told. Press Run, "
                "then clear the canvas and paint circles of your own. Can you make the rings oval?",
                [2],
            ),
            template(
                "laplace",
                "a Laplace cloud",
                "A sharper peak and longer tails than a Gaussian has, so the contours are diamonds and a stray point "
                "hardly pulls. Press Run. Choose k can then rank it against Gaussians.",
                [1, 2],
            ),
            template(
                "angles",
                "angles",
                "359 degrees is next to 1 degree, which no Gaussian knows. Press Run, and one component takes the "
                "north wind at both ends of the axis. The winds are made up.",
                [],
            ),
        ],
        "exercise": entry(
            EXERCISE,
            "Make a density add up to 1",
            "This cloud falls off as `exp(-distance / width)`. That is not yet a density: press Run to see why. "
            "Set `total` so that it adds up to 1 over the plane, for any `width`.",
            cone.replace("total = 2 * np.pi * width**2", NO_TOTAL),
            hint="Add it up over thin circles. The one at distance r is 2πr long, and the integral of "
            "r·exp(−r / w) from 0 to infinity is w².",
            solution=cone,
        ),
    }
