"""Known labels and pins each give a component a part of its own, so the order of a start's components matters."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.data.assignment import best_matching
from em_core.data.dataset import SPACED_ROWS, Dataset
from em_core.data.scores import normalize
from em_core.families.bound import BoundFamily
from em_core.models.mixture import Mixture, log_joint
from em_core.models.pinning import with_pins
from em_core.settings.checked import Settings

WORST_LOG_SHARE = -30.0
"""So that one wrong label cannot outweigh many right ones."""
STAYING = 1e-6
"""What speaks for leaving a component in its place, where nothing else does."""


def anchored(data: Dataset, settings: Settings) -> Mask:
    """Find the components (K,) that a known label or a pin ties to their number."""
    tied = np.zeros(settings.k, dtype=bool)
    if data.labelling is not None:
        components = data.labelling.components
        tied[components[components >= 0]] = True
    for entries in settings.pins.values.values() if settings.pins else ():
        tied[list(entries)] = True
    return tied


def arranged(family: BoundFamily[Any], settings: Settings, start: Mixture) -> Mixture:
    """Number a drawn start's components so that they best suit the known labels and the pins, and then pin them."""
    with np.errstate(all="ignore"):
        gains = _label_gains(family, start) + _pin_gains(family, settings, start)
    order = best_matching(np.nan_to_num(gains, neginf=-1e100) + STAYING * np.eye(settings.k))
    return with_pins(family, settings, start.reordered([component or 0 for component in order]))


def _label_gains(family: BoundFamily[Any], start: Mixture) -> Array:
    """(K, K): for each label and each component, the logarithm of the share that it has of the label's rows."""
    data = family.data
    k = len(start.weights)
    rows = np.zeros(0, dtype=np.intp) if data.known is None else np.flatnonzero(data.known >= 0)
    if data.known is None or not len(rows):
        return np.zeros((k, k))
    rows = rows[:: -(-len(rows) // SPACED_ROWS)]
    scores = log_joint(family, data.observed[:, rows], start)[:k]
    scores -= normalize(scores.copy())
    # Beyond the worst share, a nearer component is still a little better.
    scores = np.maximum(scores, WORST_LOG_SHARE) - 0.01 * np.log1p(-np.minimum(scores, 0.0))
    weights = data.row_weights[rows] / data.one_row
    return np.array([np.bincount(data.known[rows], weights * row, k) for row in scores], dtype=np.float64).T


def _pin_gains(family: BoundFamily[Any], settings: Settings, start: Mixture) -> Array:
    """(K, K): for each pin and each component, how little the pin would change it."""
    k = settings.k
    gains = np.zeros((k, k))
    if settings.pins is None:
        return gains
    pinned = with_pins(family, settings, start)
    before, after = (family.moments(it.components) for it in (start, pinned))
    for name, entries in settings.pins.values.items():
        for component in entries:
            if name == "weights":
                change = np.log(pinned.weights[component] / start.weights)[:, None]
            elif settings.family.parameters[name].held_by:
                change = np.log(after.deviations[component] / before.deviations)
            else:
                change = (after.means[component] - before.means) / np.sqrt(family.data.variance)
            gains[component] -= (change**2).sum(axis=1)
    return gains
