"""The library's rules and words that the page needs without asking Python, as files of web/generated."""

from typing import Any

import numpy as np

from em_core.algorithms.kmedoids import EXACT_ROWS
from em_core.algorithms.variational import FADED
from em_core.data.levels import LEVEL_LIMIT
from em_core.families.by_column import AUTO, PART_NAMES, ByColumn
from em_core.lab.own_families import LONGEST_AXIS, MOST_PARAMETERS, PAGE_NAMES
from em_core.results.axes import FEW_COLUMNS
from em_core.runs.preparation import prepare
from em_core.search.budget import cost_of, kmeans_cost_of
from em_core.settings.checked import describe_options, make_settings
from em_core.settings.options import OPTIONS, OWN_FAMILY, Families

WIDEST = 64
"""The page takes no wider table."""
ROWS = 200


def rule_files() -> dict[str, Any]:
    """Give the files by name. Only `options` and `rules` are part of the first script."""
    own = {"reserved": PAGE_NAMES, "most_parameters": MOST_PARAMETERS, "longest_axis": LONGEST_AXIS}
    return {
        **_options_and_help(),
        "rules": {"faded_rows": FADED, "few_columns": FEW_COLUMNS, "by_column": _by_column(), "own": own},
        "costs": {"medoid_rows": EXACT_ROWS, **_row_costs()},
    }


def _options_and_help() -> dict[str, Any]:
    """Part the table of settings from its explanations. Only the algorithm's is on the first screen."""
    table = describe_options()
    options, explanations = table["options"], {}
    for name, option in options.items():
        choices = {choice["value"]: choice.pop("help") for choice in option["choices"]}
        explanations[name] = {"help": option.pop("help"), "choices": choices}
    for remedy in options["remedy"]["choices"]:
        if remedy["strength"]:
            explanations["strength"]["choices"][remedy["value"]] = remedy["strength"].pop("help")
    for name, traits in table["algorithms"].items():
        traits["help"] = explanations["algorithm"]["choices"][name]
    return {"options": table, "help": explanations}


def _by_column() -> dict[str, Any]:
    """Describe a family for each column. A setting applies to it if it does to some column's, unless it `lacks` it."""
    allowed = {name: option.applies.get("family") for name, option in OPTIONS.items()}
    mixed = ByColumn(dict(enumerate(PART_NAMES)) | {len(PART_NAMES): AUTO})
    lacks = [
        name
        for name, families in allowed.items()
        if isinstance(families, Families) and set(families) & set(PART_NAMES) and not families.admits(mixed)
    ]
    return {"families": PART_NAMES, "lacks": lacks, "applies": OWN_FAMILY.applies, "levels": LEVEL_LIMIT}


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
