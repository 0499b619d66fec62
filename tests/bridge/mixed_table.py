"""A small table with every kind of column, as the page holds it."""

import numpy as np

from tests.bridge.study_line import Line

COLUMNS = ["height", "pet", "income", "visits", "debt", "smokes", "claims", "weight"]
LEVELS = [None, ["cat", "dog", "fish"], None, None, None, ["no", "yes"], None, None]
FAMILY = {
    "height": "gaussian",
    "pet": "categorical",
    "income": "exponential",
    "visits": "poisson",
    "debt": "0 or gamma",
    "smokes": "categorical",
    "claims": "0 or poisson",
    "weight": "gaussian",
}


def mixed_points():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1], 60)
    columns = [
        rng.normal(160 + 30 * group, 5),
        np.where(rng.random(120) < 0.8, group, 2),
        rng.exponential(1 + 9 * group),
        rng.poisson(2 + 5 * group),
        rng.gamma(3, 1 + group) * (rng.random(120) < 0.5),
        rng.random(120) < 0.2 + 0.6 * group,
        rng.poisson(2 + group),
        rng.normal(60 + 20 * group, 5),
    ]
    return np.column_stack(columns).astype(float)


def line_for(places=None):
    """Open a session on some of the columns, or on all."""
    places = range(len(COLUMNS)) if places is None else places
    line = Line(mixed_points()[:, list(places)].copy())
    line.common["table"] |= {"columns": [COLUMNS[at] for at in places], "levels": [LEVELS[at] for at in places]}
    return line
