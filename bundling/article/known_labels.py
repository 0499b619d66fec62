"""What the section on known labels quotes."""

import numpy as np

import em_core
from bundling.article.drawing import number, score
from bundling.article.examples import fit, points_of, scenes
from bundling.article.measurements import Measurements
from bundling.labelled_examples import is_stuck, labels_for

SEEDS = 40


def known_labels(found: Measurements) -> None:
    points, settings = points_of("three-labels"), scenes()["three-labels"]["settings"]
    known = settings["known"]
    plain = {name: settings[name] for name in ("remedy", "bounds", "start_spread")}
    best, best_labelled = em_core.fit(points, 3), em_core.fit(points, 3, known=known)
    freed, left = fit("three-labels"), fit("three-labels", known=None)
    found.claim("and finds the stripes", is_stuck(left, best) and not is_stuck(freed, best_labelled))

    runs = [em_core.fit(points, 3, start="random", seed=seed, **plain) for seed in range(SEEDS)]
    stuck = [run for run in runs if is_stuck(run, best)]
    later = [em_core.fit(points, 3, start=run, remedy="none", known=labels_for(run)) for run in stuck]
    rescued = sum(not is_stuck(run, best_labelled) for run in later)
    found.claim("A few labels are no sure cure", rescued < len(stuck))
    found.quote(known_stuck_at=score(left.objective), known_freed_at=score(freed.objective))
    found.quote(known_seeds=SEEDS, known_stuck=len(stuck), known_rescued=rescued)

    wrong = fit("wrong-label")
    right = fit(
        "wrong-label", known={"rows": [rows[:1] for rows in scenes()["wrong-label"]["settings"]["known"]["rows"]]}
    )
    longest = [np.linalg.eigvalsh(it.covariances[0]).max() ** 0.5 for it in (wrong, right)]
    found.quote(known_stretch=number(longest[0] / longest[1]), known_cost=number(right.objective - wrong.objective))
