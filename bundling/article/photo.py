"""Everything that the article on a photograph quotes, in the order of its sections."""

import math
from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, percent, row
from bundling.article.examples import fit, parameters, points_of, scene_link, scenes
from bundling.article.measurements import Measurements
from bundling.photo_example import SIDE, photograph
from bundling.preset_data import DATA
from em_core.settings.options import SCENE_VERSION

PHOTO = "photo"
SIZES = 2, 4, 8, 16
STARTS = 3
COLLAPSE_STARTS = 20
OWN_VARIANCES: dict[str, Any] = {"covariance": "spherical", "remedy": "none", "start": "kmeans++"}


def run_experiments() -> Measurements:
    found = Measurements()
    for experiment in (redrawing, compression, flat_areas, regions):
        experiment(found)
    return found


def error_of(result: em_core.Result, *, soft: bool = False) -> float:
    """Measure the root mean square change in a channel, when the sample is redrawn."""
    redrawn = result.predict_proba() @ result.means if soft else result.means[result.labels]
    return float(np.sqrt(((redrawn[:, :3] - points_of(PHOTO)) ** 2).mean()))


def ratio_of(k: int) -> float:
    return 24 * SIDE**2 / (SIDE**2 * math.ceil(math.log2(k)) + 24 * k)


def scene_of(picture: dict[str, Any], result: em_core.Result, settings: dict[str, Any]) -> str:
    """Make a `src` that opens at the start of this run."""
    restart = {"start": settings["start"], "pinned": False}
    settings = {**settings, "start": parameters(result.history[0])}
    return scene_link({"version": SCENE_VERSION, **picture, "settings": settings, "restart": restart})


def redrawing(found: Measurements) -> None:
    result = fit(PHOTO)
    first, fifth = (error_of(fit(PHOTO, max_iter=steps)) for steps in (0, 5))
    found.quote(sample_n=f"{len(points_of(PHOTO)):,}", pixels=f"{SIDE**2:,}", iterations=result.iterations)
    found.claim("most of the mending takes five steps", first - fifth > 0.75 * (first - error_of(result)))
    found.claim("The run converges", result.status == "converged")
    found.claim("is a little nearer the original", 0.8 < error_of(result, soft=True) / error_of(result) < 1)


def compression(found: Measurements) -> None:
    def error(k: int, algorithm: str) -> float:
        return error_of(fit(PHOTO, k=k, algorithm=algorithm, start="kmeans++", restarts=STARTS))

    errors = np.array([[error(k, algorithm) for algorithm in ("em", "kmeans")] for k in SIZES])
    lines = [
        row(str(k), (f"<td>{cell}</td>" for cell in (f"{number(ratio_of(k))} : 1", *map(number, both))))
        for k, both in zip(SIZES, errors, strict=True)
    ]
    jpeg = 3 * SIDE**2 / (DATA / "astronaut.jpg").stat().st_size
    found.quote(palette_rows="".join(lines), starts=STARTS, jpeg_ratio=number(jpeg))
    found.claim("costs one bit and lowers the error", (np.diff(errors, axis=0) < 0).all())
    found.claim("At every size k-means does at least as well as EM", (errors[:, 1] <= errors[:, 0]).all())
    found.claim("which is better than eight colours", jpeg > ratio_of(8))


def flat_areas(found: Measurements) -> None:
    points = points_of(PHOTO)
    runs = [fit(PHOTO, **OWN_VARIANCES, seed=seed) for seed in range(COLLAPSE_STARTS)]
    on_black = [run.status == "collapsed" and not points[list(run.degenerate[0].rows)].any() for run in runs]
    shared, free = fit(PHOTO), fit(PHOTO, covariance="full", remedy="prior", start="kmeans++")
    found.quote(
        black_n=int((~points.any(axis=1)).sum()),
        collapsed_at=runs[0].iterations,
        collapse_starts=COLLAPSE_STARTS,
        collapses=sum(on_black),
        shadow_scene=scene_of(photograph(), runs[0], {**scenes()[PHOTO]["settings"], **OWN_VARIANCES}),
        round_error=number(error_of(shared)),
        free_error=number(error_of(free)),
    )
    found.claim("the shared shape has protected us", not shared.degenerate)
    found.claim("shrinks onto pure black, and the run collapses", on_black[0])
    found.claim("The remedy Prior prevents it", not fit(PHOTO, **{**OWN_VARIANCES, "remedy": "prior"}).degenerate)
    gain = free.history[-1]["log_likelihood"] - shared.history[-1]["log_likelihood"]
    found.claim("the likelihood is then far higher", gain > len(points))
    found.claim("Yet the redrawn picture is worse", error_of(free) > error_of(shared))


def regions(found: Measurements) -> None:
    picture = photograph(position=True)
    points = np.array(picture["points"])
    settings = {**scenes()[PHOTO]["settings"], "start": "kmeans++"}
    plain, placed = fit(PHOTO), em_core.fit(points, **settings)

    def reach(result: em_core.Result) -> float:
        groups = [points[result.labels == j, 3:] for j in np.unique(result.labels)]
        return math.sqrt(sum(len(group) * group.var(axis=0).sum() for group in groups) / len(points)) / 255

    found.quote(
        regions_scene=scene_of(picture, placed, settings),
        near=percent(reach(placed)),
        far=percent(reach(plain)),
        regions_error=number(error_of(placed)),
    )
    found.claim("a pixel lies closer to the middle of its component", reach(placed) < reach(plain))
    found.claim("The colours are less true", error_of(placed) > error_of(plain))
