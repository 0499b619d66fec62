"""The points, labels and starts of the two examples of known labels."""

from itertools import accumulate, count
from typing import Any

import numpy as np

import em_core
from bundling.preset_data import Blob, drawn
from em_core.data.assignment import best_matching

STRIPES = tuple(Blob(40, 0.5, height, 0.16, 0.025) for height in (0.28, 0.5, 0.72))
CLUMPS = Blob(25, 0.22, 0.3, 0.045), Blob(25, 0.78, 0.3, 0.045), Blob(25, 0.5, 0.76, 0.045)


def central_rows(blobs: tuple[Blob, ...]) -> list[int]:
    """Find the point nearest to the centre of each group."""
    points = np.array(drawn(*blobs)["points"])
    return [int(((points - [blob.x, blob.y]) ** 2).sum(axis=1).argmin()) for blob in blobs]


def is_stuck(fit: em_core.Result, best: em_core.Result) -> bool:
    return fit.status == "converged" and fit.objective < best.objective - 1


def labels_for(fit: em_core.Result) -> dict[str, Any]:
    """Give each stripe's central point to a different component of a fit, as far as possible to the one that has it."""
    rows = central_rows(STRIPES)
    components = best_matching(fit.predict_proba()[rows])
    return {"rows": [[rows[components.index(component)]] for component in range(fit.k)]}


def stuck_on_stripes(settings: dict[str, Any]) -> dict[str, Any]:
    """Give a preset's start and labels: the local optimum that the first seed to miss the stripes ends in."""
    points = drawn(*STRIPES)["points"]
    best = em_core.fit(points, 3)
    stuck = next(fit for seed in count() if is_stuck(fit := em_core.fit(points, 3, seed=seed, **settings), best))
    start = {name: getattr(stuck, name).round(6).tolist() for name in ("weights", "means", "covariances")}
    return {"chosen": start, "known": labels_for(stuck)}


def one_wrong_label() -> dict[str, Any]:
    """Label the last point of each clump, and give the first point of the last clump to the first component."""
    ends = list(accumulate(blob.rows for blob in CLUMPS))
    rows = [[end - 1] for end in ends]
    rows[0].append(ends[-2])
    return {"rows": rows}
