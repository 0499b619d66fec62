"""The components that Generate suggests, for the families whose parameters alone do not show what would suit."""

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


def suggestions() -> dict[str, dict[str, list[float]]]:
    """By family and parameter, a number for each component. Their means lie 8 apart."""
    means = np.array([[2.0 + 8 * component] for component in range(COMPONENTS)])
    return {
        name: _with_means(name, means)
        for name, family in FAMILIES.items()
        if not (family.chooses_structure or family.conditional or family.named("probability"))
    }


def _with_means(name: str, means: Array) -> dict[str, list[float]]:
    settings = make_settings(COMPONENTS, family=name)
    family = bind(prepare(means, settings), settings)
    variances = (RELATIVE_DEVIATION * means) ** 2 + means * settings.family.discrete
    parameters = family.describe(family.from_moments(Moments(means, Variances(variances))))
    return {key: [float(f"{entry.flat[0]:.3g}") for entry in values[:, None]] for key, values in parameters.items()}
