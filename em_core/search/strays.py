"""A start for a small, distant group that a fit with heavy tails has taken for outliers."""

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array, Indices
from em_core.data.dataset import Dataset
from em_core.data.scores import normalize
from em_core.families.covariance import Covariances
from em_core.kernels import nearest
from em_core.models.mixture import Mixture, log_joint
from em_core.search.sharings import Sharing, as_start

STRAYS = 3_000
"""The group is sought among so many of the least likely rows."""
CENTRES = 600
"""At most so many of those rows are tried as its centre."""
MOST_ROWS = 200_000
"""Larger data are looked at only through their samples."""


def covering_strays(em: EM, mixture: Mixture) -> Mixture | None:
    """Move the component that is most easily spared to the densest unlikely rows. None unless tails are heavy."""
    data = em.data
    k = em.settings.k
    if k == 1 or data.n > MOST_ROWS:
        return None
    pulls = em.family.influence(data.x, mixture.components)
    if pulls is None:
        return None
    joint = log_joint(em.family, data.observed, mixture)
    shares = joint.copy()
    log_densities = normalize(shares)
    losses = -np.log(np.maximum(1 - shares[:k], 1e-12)) @ data.row_weights
    spare = int((losses / data.one_row).round(6).argmin())

    usual = em.family.moments(mixture.components).covariances.averaged(mixture.weights)[0]
    group = _densest(data, usual, log_densities)
    joint[spare] = -1e295
    normalize(joint)
    joint[:, group] = 0.0
    joint[spare] = 0.0
    joint[spare, group] = 1.0
    pulls[spare] = 1.0
    return as_start(em, Sharing(joint[:k], 0.99, mixture, pulls))


def _densest(data: Dataset, usual: Covariances, log_densities: Array) -> Indices:
    """Find the few neighbours that lie most densely, compared with the density that the fit gives them."""
    rows = log_densities.round(9).argsort(kind="stable")[:STRAYS]
    x = usual.whiten(data.x[:, rows])
    # The least likely rows are all tried as centres, and the later ones more sparsely.
    centres = sorted({int(rank) - 1 for rank in np.geomspace(1, len(rows), CENTRES)})
    distances = nearest.squared_distances(x[:, centres], x)
    last = min(data.d + 2, len(rows) - 1)
    order = distances.argpartition(last, axis=1)[:, : last + 1]
    radii = np.sqrt(np.maximum(distances[np.arange(len(centres)), order[:, last]], 1e-300))
    neighbours = rows[order]
    found = np.log(data.row_weights[neighbours].sum(axis=1)) - data.d * np.log(radii)
    excess = found - log_densities[neighbours].max(axis=1)
    group: Indices = neighbours[excess.round(6).argmax()]
    return group
