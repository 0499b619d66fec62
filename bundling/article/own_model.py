"""Everything that the article on a model of one's own quotes, in the order of its sections."""

from html import escape
from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, rate, significant
from bundling.article.examples import agreement, fit, points_of, scene_link, scenes
from bundling.article.measurements import Measurements
from bundling.own_examples import RING_WIDTH, RINGS, describe_own, family_of, own_scenes, source_of
from em_core.lab.code.own.loading import load_family
from em_core.lab.own_families import resolve

STARTS = 20
FOUND = 0.8
"""The agreement with the true circles above which a fit has found both. Points at a crossing could be of either."""


def run_experiments() -> Measurements:
    found = Measurements()
    for experiment in (rings, totals, angles):
        experiment(found)
    return found


def with_text(name: str, source: str) -> dict[str, Any]:
    return {**own_scenes()[name], "code": {"source": source, "exercise": name}}


def rings(found: Measurements) -> None:
    points, family = points_of("rings"), resolve(family_of("rings"))
    result, scene = fit("rings", family=family), scenes()["rings"]
    settings = {**scene["settings"], "family": family, "start": "random"}
    runs = [em_core.fit(points, **{**settings, "seed": seed}) for seed in range(STARTS)]
    good = sum(agreement("rings", run) > FOUND for run in runs)
    gaussians = em_core.select(points, range(1, 11)).best["bic"]
    assert result.bic is not None and gaussians.bic is not None
    small, large = np.sort(result.radius)
    source = source_of("rings")
    found.quote(
        ring_class=escape(source[source.index("class Ring") : source.index("def total")].rstrip()),
        ring_small=significant(small),
        ring_large=significant(large),
        ring_true=" and ".join(str(radius) for radius in sorted(it[2] for it in RINGS)),
        ring_noise=RING_WIDTH,
        ring_starts=STARTS,
        ring_good=rate(good, STARTS),
        ring_bic=number(result.bic, 0),
        ring_gaussians=gaussians.k,
        ring_gaussians_bic=number(gaussians.bic, 0),
        ring_gaussian_scene=scene_link(
            {key: scene[key] for key in ("version", "points")} | {"settings": {"k": 2, "start": "kmeans"}}
        ),
    )
    found.claim("each ring finds one circle", agreement("rings", result) > FOUND)
    found.claim("The others end in a local optimum", good < STARTS)
    found.claim("two rings are far ahead", result.bic < gaussians.bic - 50)


def totals(found: Measurements) -> None:
    exercise = describe_own()["exercise"]
    points = own_scenes()[exercise["id"]]["points"]
    unchecked = load_family(exercise["skeleton"])
    unchecked.checks_total = False
    wrong, right = (
        em_core.fit(points, 2, family=it, start="kmeans", max_iter=100)
        for it in (unchecked, load_family(exercise["solution"]))
    )
    found.quote(cone_width=significant(right.width.max()))
    found.claim("the widths run away, to far more than the whole canvas", wrong.width.max() > 100)


def angles(found: Measurements) -> None:
    scene = with_text("angles", source_of("angles"))
    result = em_core.fit(scene["points"], **{**scene["settings"], "family": load_family(source_of("angles"))})
    gaussians = em_core.select(scene["points"], range(1, 6)).best["bic"]
    found.quote(angles_scene=scene_link(scene), angles_gaussians=gaussians.k)
    found.claim(
        "One component takes both ends", em_core.adjusted_rand_index(scene["truth"]["labels"], result.labels) > 0.95
    )
    found.claim("They have to cut the north wind in two", gaussians.k > 2)
