"""The components that Generate suggests, for the families whose parameters alone do not show what would suit."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families import FAMILIES, bind
from em_core.families.covariance import Variances
from em_core.families.moments import Moments
from em_core.runs.preparation import prepare
from em_core.settings.checked import make_settings

COMPONENTS = 20
"""As many as the page can fit."""
RELATIVE_DEVIATION = 0.3
CURVES = 6


def suggestions() -> dict[str, dict[str, list[Any]]]:
    """By family and parameter, an entry for each component, or one number for all of it. Their means lie 8 apart."""
    means = np.array([[2.0 + 8 * component] for component in range(COMPONENTS)])
    return {name: _curves(name) for name, family in FAMILIES.items() if family.has_curves} | {
        name: _with_means(name, means)
        for name, family in FAMILIES.items()
        if not (family.chooses_structure or family.conditional or family.named("probability"))
    }


def _curves(name: str) -> dict[str, list[Any]]:
    """Draw a few curves for x from 0 to 10, each a little above the last."""
    settings = make_settings(CURVES, family=name)
    rows = np.column_stack([np.linspace(0, 10, 50), 2 * np.sin(np.arange(50))])
    family = bind(prepare(rows, settings), settings)
    means = np.array([[5.0, component] for component in range(CURVES)])
    moments = Moments(means, Variances(np.full(means.shape, RELATIVE_DEVIATION**2)))
    return {key: values.round(2).tolist() for key, values in family.describe(family.start(moments)).items()}


def _with_means(name: str, means: Array) -> dict[str, list[float]]:
    settings = make_settings(COMPONENTS, family=name)
    family = bind(prepare(means, settings), settings)
    variances = (RELATIVE_DEVIATION * means) ** 2 + means * settings.family.discrete
    parameters = family.describe(family.from_moments(Moments(means, Variances(variances))))
    return {key: [float(f"{entry.flat[0]:.3g}") for entry in values[:, None]] for key, values in parameters.items()}
