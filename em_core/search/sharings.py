"""From sharings of the rows to starts. On few rows, many are made in the time of a few."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array, accumulate, along
from em_core.data.dataset import Dataset
from em_core.families.covariance import Variances
from em_core.families.moments import LEAST_WEIGHT, Moments, weighted_moments
from em_core.kernels.features import Products, kept_features, moments_of
from em_core.kernels.moments import MOST_COLUMNS
from em_core.models.mixture import Mixture
from em_core.runs import starts

MOST_REACH = 100.0
"""If no row is more spreads than this from the origin, features keep more digits than a start needs."""


class Sharing(NamedTuple):
    """Each component's `shares` (K, N) of the rows."""

    shares: Array
    signal: "Array | float" = 1 - starts.FIRST_NOISE
    """With a noise component, the part of each row that is left for the others."""
    fitted: Mixture | None = None
    """The fit that this is a change to."""
    pulls: "Array | None" = None
    """How much each row counts in each component's moments."""


Proposal = Mixture | Sharing


def as_starts(em: EM, proposals: Sequence[Proposal]) -> list[Mixture]:
    """Make a mixture of each proposal that is not one already."""
    sharings = [it for it in proposals if isinstance(it, Sharing)]
    made = iter(_from_sharings(em, sharings) if sharings else ())
    return [next(made) if isinstance(it, Sharing) else it for it in proposals]


def as_start(em: EM, proposal: Proposal) -> Mixture:
    return as_starts(em, [proposal])[0]


def _from_sharings(em: EM, sharings: Sequence[Sharing]) -> list[Mixture]:
    """Each covariance borrows a row from the rest, so that none begins singular."""
    data = em.data
    settings = em.settings
    shares = np.array([it.shares for it in sharings])
    shares[shares @ data.row_weights < 1e-9 * data.total] += 1e-9
    shares *= data.row_weights
    if settings.noise:
        for own, sharing in zip(shares, sharings, strict=True):
            own *= sharing.signal
    counts = np.maximum(shares.sum(axis=-1), LEAST_WEIGHT)
    pulled = shares
    if any(it.pulls is not None for it in sharings):
        pulled = np.array(
            [own if it.pulls is None else own * it.pulls for own, it in zip(shares, sharings, strict=True)]
        )
    found = _moments(data, pulled, settings.structure.diagonal)

    weights = counts / counts.sum(axis=-1, keepdims=True)
    covariances = found.covariances
    rows = along(weights * data.n, covariances.values)
    typical = covariances.diagonal(weights[:, None] @ covariances.variances + 1e-4 * data.spread**2)
    covariances = covariances.like((rows * covariances.values + 0.5 * typical) / (rows + 0.5))
    # What is held must be the same for all starts, or their likelihoods would be those of different models.
    if settings.fix_weights:
        weights = np.full(counts.shape, 1 / settings.k)
    if settings.fix_covariances:
        covariances = Variances(np.tile(starts.start_variances(data, settings), (*counts.shape, 1)))
    moments = Moments(found.means, settings.structure.fit(covariances, weights))
    if settings.noise:
        weights *= 1 - starts.FIRST_NOISE if settings.fix_weights else counts.sum(axis=-1, keepdims=True) / data.total
    return [_start(em, *each) for each in zip(weights, moments.unstack(), shares, sharings, strict=True)]


def _moments(data: Dataset, shares: Array, diagonal: bool) -> Moments:
    """Find the moments (B, K) for the shares (B, K, N)."""
    flat = shares.reshape(-1, data.n)
    products: Products = "squares" if diagonal else "all"
    suits_features = data.d <= MOST_COLUMNS and (np.maximum(data.high, -data.low) < MOST_REACH * data.spread).all()
    if suits_features and (kept := kept_features(data, products)) is not None:
        found = moments_of(accumulate(flat, kept), data.d, products)[1]
    else:
        found = weighted_moments(data.x, flat, diagonal)
    return found.map(lambda it: it.reshape(*shares.shape[:2], *it.shape[1:]))


def _start(em: EM, weights: Array, moments: Moments, shares: Array, sharing: Sharing) -> Mixture:
    family = em.family
    start = family.start(moments) if sharing.fitted is None else family.start_beside(moments, sharing.fitted.components)
    mixture = em.from_sharing(Mixture(weights, family.start_from_shares(shares, start)), shares)
    return starts.suited(family, em.settings, mixture)
