"""Changes to a fit that is already good. Each is drawn as a sharing of the rows, whatever their units or origin."""

from collections.abc import Iterator
from itertools import cycle
from random import Random

import numpy as np

from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.arrays import Array, accumulate, chunks, combine
from em_core.data.dataset import Dataset
from em_core.data.scores import harden, normalize
from em_core.families.covariance import Covariances
from em_core.families.moments import Moments, counts_of
from em_core.models.mixture import Mixture, log_joint
from em_core.results.notes import doubts
from em_core.runs.starts import suited
from em_core.search.crossings import crossings
from em_core.search.sharings import Proposal, Sharing, as_starts
from em_core.settings.checked import Settings

LEAST_OVERLAP = 1e-3


def changes(em: EM, mixture: Mixture, rng: Random) -> Iterator[Proposal]:
    """Endless neighbours of a fit. Most take one component away and put it to use elsewhere (Ueda and others, 2000)."""
    data = em.data
    settings = em.settings
    if settings.family.has_curves:  # Moments say too little of a curve for the changes below.
        yield from crossings(em, mixture, rng)
    moments = em.family.moments(mixture.components)
    joint = np.concatenate([block for _, block in em.kernel.own_scores(mixture)], axis=1)
    k = settings.k
    covariances = moments.covariances.each()
    current = joint.copy()
    normalize(current)
    signal = np.clip(current[:k].sum(axis=0), 0.01, 0.99)
    joint = joint[:k]
    current = joint.copy()
    worst_first = normalize(current).round(9).argsort(kind="stable")
    # A component is easily spared if the others explain its rows nearly as well.
    loss = -np.log(np.maximum(1 - current, 1e-12)) @ data.row_weights / data.one_row
    spare = 1 / (loss + 1) + 0.5 * (1 / (loss + 1)).mean()
    # Where tails are heavy, a few far rows would decide every moment and every cut. So rows count as in the fit.
    pulls = em.family.influence(data.x, mixture.components)
    own_pull = None if pulls is None else (current * pulls).sum(axis=0)
    counted = data.row_weights if own_pull is None else data.row_weights * own_pull
    heights, misfits = _misfits(data, mixture.weights, moments, current * counted, rng)

    def sharing(shares: Array, moved: int | slice = slice(None)) -> Sharing:
        """The fit's pulls do not hold for a component that has `moved`."""
        if pulls is None:
            return Sharing(shares, signal, mixture)
        changed = pulls.copy()
        changed[moved] = own_pull
        return Sharing(shares, signal, mixture, changed)

    while True:
        kind = rng.random()
        if kind < min(0.2, 0.015 * data.d):
            yield sharing(_simplified(em, mixture, rng))
            continue
        if kind < 0.1 + 0.6 / (k + 2):
            yield sharing(_shaken(data, joint, current, rng))
            continue
        gone = int(sampling.pick(rng, spare, 1)[0])
        shares = joint.copy()
        shares[gone] = -1e295
        normalize(shares)
        if rng.random() < 0.5 * k / (k + 6):
            host = int(sampling.pick(rng, (misfits + 1e-9) * (np.arange(k) != gone), 1)[0])
            shares[gone] = shares[host] * (0.01 + 0.98 * (heights[host] > 0))
            shares[host] -= shares[gone]
            yield sharing(shares, gone)
            continue
        row = int(worst_first[int(data.n ** rng.random()) - 1 if rng.random() < 0.5 else rng.randrange(data.n)])
        host = int(shares[:, row].argmax()) if kind > 0.6 or k == 2 else (gone + rng.randrange(1, k)) % k
        if kind > 0.6:
            taken = _neighbourhood(data, covariances[host], row, settings, rng)
            shares *= 1 - taken
        else:
            taken = shares[host] * _one_side(data, shares[host] * counted, covariances[host], rng)
            shares[host] -= taken
        shares[gone] = taken
        yield sharing(shares, gone)


def additions(em: EM, joint: Array, moments: Moments, rng: Random) -> Iterator[Sharing]:
    """Endless starts that add a component to a fit with one fewer, which has these scores and moments.

    Each component is split in turn. Between the splits, the new one begins around a row that the fit finds unlikely.
    """
    data = em.data
    k = len(moments.means)
    covariances = moments.covariances.each()
    current = joint.copy()
    worst_first = normalize(current).round(9).argsort(kind="stable")
    signal = np.clip(current[:k].sum(axis=0), 0.01, 0.99)
    current = joint[:k].copy()
    normalize(current)
    for host in cycle(range(k)):
        shares = current.copy()
        taken = shares[host] * _one_side(data, shares[host] * data.row_weights, covariances[host], rng)
        shares[host] -= taken
        yield Sharing(np.vstack([shares, taken]), signal)
        row = int(worst_first[int(data.n ** rng.random()) - 1])
        taken = _neighbourhood(data, covariances[int(current[:, row].argmax())], row, em.settings, rng)
        yield Sharing(np.vstack([current * (1 - taken), taken]), signal)


def mergers(em: EM, mixture: Mixture) -> list[Mixture]:
    """The mixture with two components made the same, for each of the few pairs that share the most rows."""
    data = em.data
    k = em.settings.k
    shares = np.concatenate([block for _, block in em.kernel.responsibilities(mixture)], axis=1)[:k]
    shared = accumulate(shares * data.row_weights, shares)
    counts = counts_of(shared)
    overlaps = np.triu(shared / np.minimum.outer(counts, counts), 1).ravel().round(9)
    pulls = em.family.influence(data.x, mixture.components)
    own_pull = None if pulls is None else (shares * pulls).sum(axis=0) + 1e-12
    found = []
    for pair in (-overlaps).argsort(kind="stable")[:2].tolist():
        if overlaps[pair] > LEAST_OVERLAP:
            merged = shares.copy()
            both = list(divmod(pair, k))
            merged[both] = merged[both].mean(axis=0)
            found.append(Sharing(merged, 1.0, mixture, own_pull))
    return as_starts(em, found)


def repaired(em: EM, mixture: Mixture, rng: Random) -> Mixture | None:
    """The mixture with each weak component replaced by half of a large one; None if all are weak, or none."""
    data = em.data
    settings = em.settings
    moments = em.family.moments(mixture.components)
    weights = mixture.weights.copy()
    means = moments.means.copy()
    covariances = moments.covariances.values.copy()
    weak = em.family.degenerate(mixture.components) | em.remedy.near_limit(mixture.components)
    weak |= weights * data.total < (data.d + 2 if settings.structure.free_tilt else 2) * data.one_row
    weak[[] if weak.all() else doubts(em, mixture)] = True
    if weak.all() or not weak.any() or settings.fix_weights:
        return None
    whole = min(0.99, weights.sum()) if settings.noise else 1.0
    for gone in np.flatnonzero(weak).tolist():
        host = int(sampling.pick(rng, weights**2 * ~weak, 1)[0])
        offset = 0.7 * moments.covariances[host].colour(sampling.normal(rng, data.d, 1))[:, 0] / np.sqrt(data.d)
        means[gone] = means[host] + offset
        covariances[gone] = covariances[host]
        means[host] -= offset
        weights[gone] = weights[host] = weights[host] / 2
    components = em.family.start(Moments(means, moments.covariances.like(covariances)))
    return suited(em.family, settings, em.from_sharing(Mixture(weights / weights.sum() * whole, components)))


def _misfits(data: Dataset, weights: Array, moments: Moments, shares: Array, rng: Random) -> tuple[Array, Array]:
    """How far from a bell curve each component's rows are, so that one which covers two clusters stands out.

    Returns where all rows lie (K, N) on the axis along which the component is longest beside the others, which power
    iteration finds, and the Jarque-Bera statistic (K,) of its own rows on that axis.
    """
    usual = moments.covariances.averaged(weights)
    counts = counts_of(shares)
    means = accumulate(shares, data.x) / counts[:, None]
    heights = sampling.uniform(rng, 1, data.n) - 0.5
    with np.errstate(all="ignore"):
        for _ in range(4):
            pulls = shares * heights
            axes = usual.solve(accumulate(pulls, data.x) - pulls.sum(axis=1)[:, None] * means) / counts[:, None]
            heights = combine(axes, data.x) - np.einsum("kd,kd->k", axes, means)[:, None]
        powers = shares * heights
        second, third, fourth = (np.multiply(powers, heights, out=powers).sum(axis=1) / counts for _ in range(3))
        statistic = counts * (third**2 / second**3 + (fourth / second**2 - 3) ** 2 / 4) / 6
    return heights, np.nan_to_num(statistic / data.one_row, posinf=0.0)


def _simplified(em: EM, mixture: Mixture, rng: Random) -> Array:
    """The sharing under plainer covariances. With many columns a free one fits its own rows too well to let any go."""
    weights = mixture.weights
    moments = em.family.moments(mixture.components)
    own = moments.covariances
    trust = 0.7 * rng.random()
    tied = own.averaged(weights)
    plain = own.diagonal(tied.variances) if rng.random() < 0.5 else tied.values
    blend = em.family.from_moments(Moments(moments.means, own.like(trust * own.values + (1 - trust) * plain)))
    shares = log_joint(em.family, em.data.x, Mixture(weights, blend))[: len(weights)]
    normalize(shares)
    return shares


def _shaken(data: Dataset, joint: Array, current: Array, rng: Random) -> Array:
    """The same sharing with its borders blurred by noise, or with some rows handed over at random."""
    k, n = joint.shape
    if rng.random() < 0.5:
        shares = joint / (2 * 8 ** rng.random()) - np.log(-np.log(sampling.uniform(rng, k, n) + 1e-300))
        harden(shares)
        return shares
    shares = current.copy()
    moved = sampling.pick(rng, data.row_weights, max(1, int(n * 0.4 * 20 ** -rng.random())))
    shares[:, moved] = 0.0
    shares[sampling.pick(rng, np.ones(k), len(moved)), moved] = 1.0
    return shares


def _whitened(data: Dataset, centre: Array, covariance: Covariances) -> Array:
    """(d, N): the rows as seen from a centre, in units of a covariance. A block at a time, to spare a second copy."""
    offsets = np.empty(data.x.shape)
    for rows in chunks(data.n, data.d):
        offsets[:, rows] = covariance.whiten(data.x[:, rows] - centre[:, None])
    return offsets


def _neighbourhood(data: Dataset, covariance: Covariances, row: int, settings: Settings, rng: Random) -> Array:
    """Ones for the rows nearest to `row`: anything from barely enough for a covariance to a whole component's worth."""
    most = data.n / settings.k
    if settings.structure.free_tilt:
        least = min(data.d + 2, most)
    else:
        least = min(0.5 if settings.structure.shared else 3, most)
    count = max(1, int(least * (most / least) ** rng.random()))
    offsets = _whitened(data, data.x[:, row], covariance)
    distances = np.einsum("dn,dn->n", offsets, offsets)
    if rng.random() < 0.5:  # A sliver, in the direction of another row.
        along = offsets[:, rng.randrange(data.n)]
        distances -= 0.96 * (along @ offsets) ** 2 / max(float(along @ along), 1e-300)
    result: Array = 0.98 * (distances <= np.partition(distances, count - 1)[count - 1] * (1 + 1e-9))
    return result


def _one_side(data: Dataset, shares: Array, covariance: Covariances, rng: Random) -> Array:
    """Ones for a part of a component: one side of a cut, or its core."""
    weights = shares + 1e-300
    offsets = _whitened(data, data.x @ weights / weights.sum(), covariance)
    first, second = sampling.pick(rng, weights, 2).tolist()
    kind = rng.random()
    if kind < 0.2:
        heights = np.einsum("dn,dn->n", offsets, offsets)
    else:
        direction = offsets[:, first]
        for _ in range(2 if kind > 0.6 else 0):  # Towards where it is longer than its covariance says.
            direction = offsets @ (weights * (direction @ offsets))
            direction /= max(float(np.abs(direction).max()), 1e-300)
        heights = direction @ offsets
    level = heights[second] if kind < 0.2 or rng.random() < 0.5 else 0.0
    result: Array = 0.01 + 0.98 * (heights > level + 1e-9 * abs(level))
    return result
