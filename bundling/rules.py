"""The library's rules and words that the page needs without asking Python, as files of web/generated."""

from typing import Any

import numpy as np

from em_core.algorithms.kmedoids import EXACT_ROWS
from em_core.algorithms.variational import FADED
from em_core.results.axes import FEW_COLUMNS
from em_core.runs.preparation import prepare
from em_core.search.budget import cost_of, kmeans_cost_of
from em_core.settings.checked import make_settings

WIDEST = 64
"""The page takes no wider table."""
ROWS = 200


def rule_files() -> dict[str, Any]:
    """Give the files by name. Only `rules` is part of the first script."""
    return {
        "rules": {"faded_rows": FADED, "few_columns": FEW_COLUMNS},
        "costs": {"medoid_rows": EXACT_ROWS, **_row_costs()},
    }


def _row_costs() -> dict[str, list[float]]:
    """Ask the search's cost model what one more row adds to an iteration of one component, for 1 column and up."""
    points = np.random.default_rng(0).normal(size=(2 * ROWS, WIDEST))
    models = {
        "tilted": (cost_of, make_settings(1, covariance="full")),
        "diagonal": (cost_of, make_settings(1, covariance="diag")),
        "kmeans": (kmeans_cost_of, make_settings(1, algorithm="kmeans")),
    }
    costs: dict[str, list[float]] = {name: [] for name in models}
    for name, (cost, settings) in models.items():
        for d in range(1, WIDEST + 1):
            few, many = (cost(prepare(points[:n, :d], settings), settings) for n in (ROWS, 2 * ROWS))
            costs[name].append(round((many - few) / ROWS, 2))
    return costs
