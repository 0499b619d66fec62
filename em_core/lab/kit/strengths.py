"""How strong a remedy has to be to show on a plot."""

import numpy as np

from em_core.data.dataset import Dataset
from em_core.families import bind
from em_core.settings.checked import Settings

WIDTH = 0.1
"""The deviation that a floor or ridge keeps, as a share of the data's spread: visible, yet thin for a cluster."""
BAND = 0.02
"""The same for a regression. It explains most of the spread, so its sound components are much thinner."""


def visible_strengths(data: Dataset, settings: Settings) -> dict[str, float]:
    """Give, for each remedy that has one, a strength whose effect can be seen on a plot of these data."""
    # Where columns go together, sound clusters are thin too, so it is the data's thinnest direction that counts.
    correlations = data.covariance / np.sqrt(np.outer(data.variance, data.variance))
    width = WIDTH if not settings.family.conditional else BAND
    floor = width**2 * max(float(np.linalg.eigvalsh(correlations)[0]), 1e-3)
    ridge = floor * float((bind(data, settings).spread() * data.scale[settings.family.modelled] ** 2).min())
    return {"floor": float(f"{floor:.0e}"), "ridge": float(f"{ridge:.0e}"), "prior": 1.0}
