"""Changes to a fit of curves. Where two curves meet, a fit may have them turn back when they should cross."""

from collections.abc import Iterator
from random import Random

import numpy as np

from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.families.covariance import Variances
from em_core.families.moments import Moments, counts_of
from em_core.models.mixture import Mixture
from em_core.runs.starts import suited

REFITS = 12
"""The M-steps that a new curve takes towards the rows that it is given, before EM may share them out again."""


def crossings(em: EM, mixture: Mixture, rng: Random) -> Iterator[Mixture]:
    """Yield endless neighbours of a fit. In each, two curves exchange their rows on one side of where they meet."""
    data, family = em.data, em.family
    responsibilities = np.concatenate([block for _, block in em.kernel.responsibilities(mixture)], axis=1)
    responsibilities = responsibilities[: em.settings.k]
    current = responsibilities * data.row_weights
    shared = (responsibilities * (1 - responsibilities)).sum(axis=0) * data.row_weights
    while True:
        row = int(sampling.pick(rng, shared + 1e-12, 1)[0])
        pair = np.argsort(-responsibilities[:, row], kind="stable")[:2]
        predictor = data.x[rng.randrange(data.d - 1)]
        shares = current[pair] + 1e-12
        shares = np.where(predictor > predictor[row], shares[::-1], shares)

        # The old curves have bent to their old rows, so new ones are drawn.
        means = data.x[:, sampling.pick(rng, data.row_weights, 2)].T
        refitted = family.start(Moments(means, Variances(np.tile(data.variance, (2, 1)))))
        for _ in range(REFITS):
            refitted = family.maximize(shares, refitted)
        components = mixture.components.map(np.copy)
        for name, values in components.as_dict().items():
            values[pair] = refitted.as_dict()[name]
        weights = mixture.weights.copy()
        if not em.settings.fix_weights:
            weights[pair] = weights[pair].sum() * counts_of(shares) / shares.sum()
        sharing = current.copy()
        sharing[pair] = shares
        yield suited(family, em.settings, em.from_sharing(Mixture(weights, components), sharing))
