"""What the sections on known labels and pins quote."""

from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, score
from bundling.article.examples import fit, points_of, scene_link, scenes
from bundling.article.measurements import Measurements
from bundling.labelled_examples import is_stuck, labels_for

SEEDS = 40

SCORES = {"weights": [0.8, 0.2], "means": [[0], [2.5]], "covariances": [[[1]], [[1]]]}
SCORE_ROWS = 400
NO_EFFECT = {"means": [[0]], "covariances": [[[1]]]}
SCORES_START = {"weights": [0.5, 0.5], "means": [[0], [1]], "covariances": [[[1]], [[4]]]}
TABLES = 20


def known_labels(found: Measurements) -> None:
    points, settings = points_of("three-labels"), scenes()["three-labels"]["settings"]
    known = settings["known"]
    plain = {name: settings[name] for name in ("remedy", "bounds", "start_spread")}
    best, best_labelled = em_core.fit(points, 3), em_core.fit(points, 3, known=known)
    freed, left = fit("three-labels"), fit("three-labels", known=None)
    found.claim("finds the stripes", is_stuck(left, best) and not is_stuck(freed, best_labelled))

    runs = [em_core.fit(points, 3, start="random", seed=seed, **plain) for seed in range(SEEDS)]
    stuck = [run for run in runs if is_stuck(run, best)]
    later = [em_core.fit(points, 3, start=run, remedy="none", known=labels_for(run)) for run in stuck]
    rescued = sum(not is_stuck(run, best_labelled) for run in later)
    found.claim("A few labels are no sure cure", rescued < len(stuck))
    found.quote(known_stuck_at=score(freed.history[0]["objective"]), known_freed_at=score(freed.objective))
    found.quote(known_seeds=SEEDS, known_stuck=len(stuck), known_rescued=rescued)

    wrong = fit("wrong-label")
    right = fit(
        "wrong-label", known={"rows": [rows[:1] for rows in scenes()["wrong-label"]["settings"]["known"]["rows"]]}
    )
    longest = [np.linalg.eigvalsh(it.covariances[0]).max() ** 0.5 for it in (wrong, right)]
    found.quote(known_stretch=number(longest[0] / longest[1]), known_cost=number(right.objective - wrong.objective))


def pins(found: Measurements) -> None:
    tables = [em_core.generate(SCORES, SCORE_ROWS, seed=seed)[0].round(2) for seed in range(TABLES)]
    settings: dict[str, Any] = {"k": 2, "start": SCORES_START}
    pinned = [em_core.fit(table, pins=NO_EFFECT, **settings) for table in tables]
    free = [em_core.fit(table, **settings) for table in tables]
    truth = np.array(SCORES["weights"])[1]
    error, free_error = (np.median([abs(run.weights[1] - truth) for run in runs]) for runs in (pinned, free))
    scene = {"version": 3, "points": tables[0].tolist(), "columns": ["score"]}
    found.quote(
        pins_rows=SCORE_ROWS,
        pins_tables=TABLES,
        pins_truth=f"{truth:.0%}",
        pins_share=f"{pinned[0].weights[1]:.3f}",
        pins_free_share=f"{free[0].weights[1]:.0%}",
        pins_error=f"{100 * error:.1f}",
        pins_free_error=f"{100 * free_error:.1f}",
        pins_scene=scene_link(scene | {"settings": settings | {"pins": NO_EFFECT}}),
    )
    found.claim("the likelihood is a little higher", 0 < free[0].objective - pinned[0].objective < 3)
    found.claim("a pin stops that trade", error < free_error)
