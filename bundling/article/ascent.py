"""The experiments behind the section that proves the ascent in pictures."""

from statistics import NormalDist
from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, score
from bundling.article.examples import parameters, points_of, scene_link
from bundling.article.measurements import Measurements
from em_core.data.arrays import Array
from em_core.settings.options import SCENE_VERSION

PLAIN: dict[str, Any] = {"k": 2, "remedy": "none"}
FEW = np.array([[-5], [-3.6], [-2.1], [-0.8], [1.2], [1.6], [1.9], [2.3], [2.6], [4.6], [6]])


def _start(means: tuple[float, float], variances: tuple[float, float], weight: float = 0.5) -> dict[str, Any]:
    return {
        "weights": [weight, 1 - weight],
        "means": [[it] for it in means],
        "covariances": [[[it]] for it in variances],
    }


def _run(points: Array, column: str, **settings: Any) -> tuple[str, em_core.Result]:
    """A figure's `src`, and the run that it makes."""
    scene = {"version": SCENE_VERSION, "points": points.tolist(), "columns": [column], "settings": PLAIN | settings}
    return scene_link(scene), em_core.fit(points, **PLAIN, **settings)


def one_step(found: Measurements) -> None:
    points = points_of("one-column")
    scene, result = _run(points, "height (cm)", start=_start((158, 173), (14, 90), 0.2))
    old, new = map(parameters, result.history[:2])
    before, top, after = (em_core.lower_bound(points, *pair) for pair in ((old, old), (old, new), (new, new)))
    found.quote(
        climb_scene=scene,
        climb_before=score(before),
        climb_top=score(top),
        climb_gap=score(after - top),
        climb_after=score(after),
    )


def mirror(found: Measurements) -> None:
    points, held = points_of("one-column"), {"fix_weights": True, "fix_covariances": True}
    (scene, one), (_, other), (_, same) = (
        _run(points, "height (cm)", start=_start(means, (36, 36)), **held)
        for means in ((147, 156), (156, 147), (150, 150))
    )
    found.quote(mirror_scene=scene, mirror_top=number(one.objective), mirror_saddle=number(same.objective))
    found.claim("the same fit, with the labels swapped", np.allclose(one.means, other.means[::-1]))
    found.claim("both means at the mean of all the data", np.allclose(same.means, points.mean()))


def ridges(found: Measurements) -> None:
    scene, result = _run(FEW, "x", start=_start((3.5, 0), (2, 14)))
    end = parameters(result.history[-1])
    narrow = {"means": [FEW[2], end["means"][1]], "covariances": [[[np.exp(-6)]], end["covariances"][1]]}
    found.quote(ridges_scene=scene, ridges_n=len(FEW))
    found.claim("ends on the broad summit", result.status == "converged" and not result.degenerate)
    found.claim("and the run collapses", em_core.fit(FEW, **PLAIN, start=end | narrow).status == "collapsed")


def overlap(found: Measurements) -> None:
    """Each group is the quantiles of one bell, so that only the distance between the groups differs."""
    bell = np.array([[round(NormalDist().inv_cdf((i + 0.5) / 100), 3)] for i in range(100)])
    counts = []
    for name, distance in (("far", 4), ("near", 3), ("close", 2.5)):
        points = np.vstack([bell, (bell + distance).round(3)])
        scene, result = _run(points, "x", start=_start((-1, 2), (1, 1)))
        found.quote(**{f"{name}_scene": scene, f"{name}_iterations": result.iterations})
        counts.append(result.iterations if result.status == "converged" else 0)
    found.claim("The closer the groups, the flatter the line", 0 < counts[0] < counts[1] < counts[2])


EXPERIMENTS = (one_step, mirror, ridges, overlap)
