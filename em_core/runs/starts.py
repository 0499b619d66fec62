"""Where a run begins: the named starts, and explicit ones put into the data set's coordinates."""

from random import Random
from typing import Any

import numpy as np

from em_core.algorithms import kmeans
from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.data.inspection import count_distinct
from em_core.data.scores import harden
from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Covariances, Variances, as_covariances
from em_core.families.degeneracy import singular
from em_core.families.moments import LEAST_WEIGHT, Moments, counts_of, weighted_moments
from em_core.kernels import nearest
from em_core.messages import Template, refusal
from em_core.models.mixture import Mixture
from em_core.settings.checked import Settings
from em_core.settings.explicit_start import OUT_OF_PROPORTION, Start, fitting_columns

KMEANS_ROWS = 20_000
"""A k-means start clusters a sample of at most this many rows."""
FIRST_NOISE = 0.1
"""The weight of a noise component, at a start that does not give it."""
FARTHEST = 1e50
"""How many times larger or smaller than the data a start may be before its squares leave the range of a float."""

START_SINGULAR = Template('start, "covariances": one is singular to rounding. Widen it, or give only the means.')
NO_SUCH_MEDOID = Template('start, "medoids": there is no row {row}. Rows count from 0 to {last}.')
WEIGHTLESS_MEDOID = Template('start, "medoids": one is a row of weight 0. Choose rows that count.')
AUTO_CANNOT_STEP = Template('start "auto" is a search among many runs and cannot be stepped. Name another start.')


def start_means(data: Dataset, settings: Settings) -> Array:
    """(K, d). The same seed gives the same means whatever the algorithm, wherever distances play no part."""
    start = settings.start
    k = settings.k
    if isinstance(start, Start):
        if "means" in start.parameters.keys() - _own_parameters(settings):
            return _within_reach(data.inward(_given(data, settings)["means"]), 'start, "means"')
        if start.medoids is None:  # Its family's own parameters will replace these.
            return np.tile(data.mean, (k, 1))
        return np.ascontiguousarray(data.x[:, list(_given_medoids(data, start))].T)
    rng = sampling.stream(settings.seed)
    if start == "random":
        low, high = _box(data, settings)
        return low + sampling.uniform(rng, k, data.d) * (high - low)
    if start == "points":
        return random_rows(data, k, rng)
    trials = 2 + int(np.log(k))
    if start == "kmeans++":
        return kmeans.plus_plus(data, k, rng, trials)
    if start == "kmeans":
        sample = subsample(data, KMEANS_ROWS, settings)
        return kmeans.lloyd(sample, settings, kmeans.plus_plus(sample, k, rng, trials), 100)
    raise refusal(AUTO_CANNOT_STEP)


def start_mixture(data: Dataset, settings: Settings) -> Mixture:
    """The start with weights and covariances, of the chosen structure."""
    start = settings.start
    k = settings.k
    means = start_means(data, settings)
    given = _given(data, settings)
    family = bind(data, settings)
    weights = given.get("weights", np.full(k, 1 / k))
    if start == "kmeans":
        sample = subsample(data, KMEANS_ROWS, settings)
        weights, means, covariances = _from_partition(sample, _nearest_to(sample, means), means, settings)
    elif data.timeline is not None and isinstance(start, Start) and not (start.parameters or start.medoids):
        weights, means, covariances = _from_partition(data, data.timeline.stages(k), means, settings)
    elif "covariances" in given.keys() - _own_parameters(settings):
        covariances = _given_covariances(data, given["covariances"])
    else:
        covariances = Variances(np.tile(start_variances(data, settings), (k, 1)))
    own = {name: given[name] for name in given.keys() & _own_parameters(settings)}
    if own.keys() == settings.family.parameters.keys():
        components = family.read(own)
    else:
        components = family.start(Moments(means, settings.structure.fit(covariances, weights)))
        components = family.read(family.describe(components) | own) if own else components
    if settings.noise:
        left = start.noise_weight if isinstance(start, Start) and start.noise_weight is not None else FIRST_NOISE
        weights = weights if abs(weights.sum() + left - 1) < 1e-14 else weights * (1 - left) / weights.sum()
    return suited(family, settings, Mixture(weights, family.within_limits(components)), isinstance(start, str))


def suited(family: BoundFamily[Any], settings: Settings, start: Mixture, is_drawn: bool = True) -> Mixture:
    """Make a start keep to any pins. One that is drawn also has its components matched with the known labels."""
    if settings.pins is None and (family.data.known is None or not is_drawn):
        return start
    from em_core.models.pinning import with_pins
    from em_core.runs.anchors import arranged

    return (arranged if is_drawn else with_pins)(family, settings, start)


def start_medoids(data: Dataset, settings: Settings) -> tuple[int, ...]:
    """Columns of `data.x`."""
    from em_core.algorithms import kmedoids

    if isinstance(settings.start, Start) and settings.start.medoids is not None:
        return _given_medoids(data, settings.start)
    if settings.start == "auto":
        return list(kmedoids.build(data, settings))[-1]
    return kmedoids.nearest_rows(data, start_means(data, settings))


def subsample(data: Dataset, most: int, settings: Settings) -> Dataset:
    """The data, or a sample that stands for them if there are more than `most` rows."""
    if data.n <= most:
        return data
    rng = sampling.stream(settings.seed, 1)
    if data.timeline is None:
        sample = data.sampled(*sampling.sample(rng, data.n, data.weights, most))
    else:
        sample = data.take(*data.timeline.sample(rng, data.row_weights, most))
    return sample if count_distinct(sample.x, settings.k) == settings.k else data


def random_rows(data: Dataset, k: int, rng: Random) -> Array:
    """k rows that differ from each other, drawn by weight."""
    weights = data.row_weights
    means = np.empty((k, data.d))
    for component in range(k):
        means[component] = data.x[:, sampling.pick(rng, weights, 1)[0]]
        weights = weights * (data.x != means[component, :, None]).any(axis=0)
    return means


def _nearest_to(data: Dataset, means: Array) -> Array:
    """Give each row wholly to its nearest mean, as (K, N)."""
    members = np.concatenate([block for _, block in nearest.scores(data.x, means)], axis=1)
    harden(members)
    return members


def _from_partition(
    data: Dataset, members: Array, means: Array, settings: Settings
) -> tuple[Array, Array, Covariances]:
    """The share, mean and covariance of each group of `members` (K, N); a broad covariance where they are too few."""
    members = members * data.row_weights
    counts = counts_of(members)
    structure = settings.structure
    k = settings.k
    found = weighted_moments(data.x, members, structure.diagonal)
    if structure.linear:
        found = Moments(found.means, structure.fit(found.covariances, counts))
    broad = structure.stored(Variances(np.tile(data.variance / k ** (2 / data.d), (k, 1))))
    covariances = broad.where(singular(data, found), found.covariances)
    centres = np.where(members.any(axis=1, keepdims=True), found.means, means)
    return np.maximum(counts / data.total, LEAST_WEIGHT), centres, covariances


def _box(data: Dataset, settings: Settings) -> tuple[Array, Array]:
    if settings.bounds is None:
        return data.low, data.high
    low, high = _within_reach(data.inward(settings.bounds.T), "bounds")
    return low, high


def start_variances(data: Dataset, settings: Settings) -> Array:
    """(d,): the variances of a start that has no covariances of its own."""
    if settings.start_spread is not None:
        deviations = settings.start_spread / data.scale
        return _within_reach(deviations, "start_spread", least=1 / FARTHEST) ** 2
    if settings.start == "random":
        # Wide enough that a mean in a far corner of the box still feels all the data.
        low, high = _box(data, settings)
        wide: Array = np.maximum(data.variance, ((np.maximum(high, data.high) - np.minimum(low, data.low)) / 4) ** 2)
        return wide
    result: Array = data.variance / settings.k ** min(1.0, 2 / data.d)
    return result


def _own_parameters(settings: Settings) -> set[str]:
    """Name the family's parameters, but for means and covariances of whole rows, which any family can start from."""
    declared = settings.family.parameters
    return {name for name, it in declared.items() if name not in ("means", "covariances") or it.columns is not None}


def _given(data: Dataset, settings: Settings) -> dict[str, Array]:
    start = settings.start
    return fitting_columns(start.parameters, settings.family, data.d) if isinstance(start, Start) else {}


def _given_covariances(data: Dataset, values: Array) -> Covariances:
    given = as_covariances(values)
    _within_reach(np.sqrt(given.variances) / data.scale, 'start, "covariances"', least=1 / FARTHEST)
    scaled = given.like(given.values / given.outer(data.scale))
    if not np.isfinite(scaled.precisions).all():
        raise refusal(START_SINGULAR)
    return scaled


def _given_medoids(data: Dataset, start: Start) -> tuple[int, ...]:
    assert start.medoids is not None
    if max(start.medoids) >= len(data.points):
        raise refusal(NO_SUCH_MEDOID, row=max(start.medoids), last=len(data.points) - 1)
    if data.kept is None:
        return start.medoids
    places = np.minimum(data.kept.searchsorted(start.medoids), data.n - 1)
    if (data.kept[places] != start.medoids).any():
        raise refusal(WEIGHTLESS_MEDOID)
    return tuple(places.tolist())


def _within_reach(values: Array, name: str, least: float = 0.0) -> Array:
    if not least <= np.abs(values).min() <= np.abs(values).max() <= FARTHEST:
        raise refusal(OUT_OF_PROPORTION, name=name, limit=FARTHEST)
    return values
