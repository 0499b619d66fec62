"""The usual mistakes in a step, each with the result that it gives."""

from collections.abc import Iterator

import numpy as np

from em_core.data.arrays import Array
from em_core.data.scores import normalize
from em_core.lab.code.cases import Case
from em_core.lab.code.parameters import GAUSSIAN, Parameters, trials_of
from em_core.messages import Message, Template

Mistakes = Iterator[tuple[Message, Array]]

EQUAL_SHARES = Template("Every point is shared equally, whatever the components are.")
WEIGHTS_ALONE = Template(
    "Those are the weights alone: multiply each by its component's {discrete:if probability|density}."
)
NO_WEIGHTS = Template("The weights are left out: multiply each {discrete:if probability|density} by its own weight.")
WEIGHT_NOT_LOGGED = Template("The weight is added to a logarithm: add log(weight).")
NO_DETERMINANT = Template("The determinant is left out: a wide Gaussian has a lower peak than a narrow one.")
NO_ROOT = Template("The determinant lacks its square root, which is a factor 1/2 on its logarithm.")
TIMES_ROOT = Template("The density is multiplied by the root of the determinant, and should be divided.")
NO_HALF = Template("The exponent lacks its factor 1/2.")
NO_MINUS = Template("The exponent lacks its minus sign.")
NO_INVERSE = Template("The exponent has the covariance in place of its inverse.")
DIAGONAL_USED = Template("Only the diagonal of each covariance is used.")
NO_TAILS = Template("That is a Gaussian's density. A Student-t's falls as a power of the distance.")
NO_EXPONENTIAL = Template("The factor exp(-rate) is left out, and it differs between the components.")
HARD_ASSIGNMENT = Template("Each point goes wholly to one component. EM shares it.")
LOGARITHMS_NORMALISED = Template("The logarithms are normalised: take exp first.")
COUNT_AS_WEIGHT = Template("That is its count. Divide by N, so that the weights sum to 1.")
DIVIDED_BY_K = Template("The divisor is wrong: it is K, and should be N.")
EQUAL_WEIGHTS = Template("The weights are held equal. Each should be its component's count over N.")
HARD_COUNTS = Template("Each point is counted wholly for its best component. Add up the responsibilities instead.")
DIVIDED_BY_N = Template("The divisor is wrong: it is N, and should be the component's own count.")
DIVIDED_BY_N_LESS_ONE = Template("The divisor is wrong: it is N − 1, and should be the component's own count.")
DIVIDED_BY_WEIGHT = Template("The divisor is wrong: it is the weight, and should be the count.")
UNDIVIDED = Template("The weighted sum is not divided by the component's count.")
GRAND_MEAN = Template("That is the mean of all the points: weight each by its responsibility.")
HARD_MEAN = Template("Each point is counted wholly for its best component. Weight it by its responsibility instead.")
NO_U = Template("That is a Gaussian's mean. Weight each point by its u too, so that far ones count less.")
NO_TRIALS = Template("That is the mean count. Divide it by TRIALS.")
UPSIDE_DOWN = Template("The fraction is upside down: a rate is events for each point.")
DIVIDED_BY_EVENTS = Template(
    "The divisor is wrong: it is the sum of all the events, and should be the component's own count."
)
VARIANCE_AS_RATE = Template("That is the variance. The likeliest rate is the mean, though the two may be close.")
RATE_ROUNDED = Template("It is rounded, but a rate need not be a whole number. Look for // or an array of integers.")
COLUMNS_POOLED = Template("The columns are mixed together. Each has its own rate: sum over the points only (axis=0).")
AROUND_OLD_MEAN = Template("It is taken around the old mean. Update the mean first.")
AROUND_ORIGIN = Template("It is taken around the origin. Subtract the component's mean.")
AROUND_GRAND_MEAN = Template("It is taken around the mean of all the points.")
CORRECTED_FOR_BIAS = Template(
    "The divisor is wrong: maximum likelihood divides by the count itself, with no correction for bias."
)
CORRECTED_BY_NP_COV = Template(
    "The divisor is wrong: maximum likelihood divides by the count itself, with no correction for bias. "
    "Give np.cov bias=True."
)
WEIGHTED_TWICE = Template("Each responsibility is in the product twice. Weight only one factor.")
UNWEIGHTED = Template("The points are not weighted by their responsibilities.")
DIAGONAL_MADE = Template("Only the diagonal is there. Use outer products of the offsets.")
RIDGE_ADDED = Template(
    "It has {ridge:g} added to its diagonal. That ridge is a cure for collapse, but is not exact EM."
)


def in_e_step(case: Case) -> Mistakes:
    mixture, discrete = case.mixture, case.mixture.model.family.discrete
    scores, weights, prior = mixture.log_joint(case.x), mixture["weights"], np.log(mixture["weights"])
    yield Message(EQUAL_SHARES), _shares(0 * scores)
    yield Message(WEIGHTS_ALONE, discrete=discrete), _shares(0 * scores + prior)
    yield Message(NO_WEIGHTS, discrete=discrete), _shares(scores - prior)
    yield Message(WEIGHT_NOT_LOGGED), _shares(scores - prior + weights)
    if "dof" in mixture.arrays:
        yield Message(NO_TAILS), _shares(Parameters.of(GAUSSIAN, mixture.arrays).log_joint(case.x))
    elif "covariances" in mixture.arrays:
        yield from _in_bell_curve(case, scores)
    if "rates" in mixture.arrays:
        yield Message(NO_EXPONENTIAL), _shares(scores + mixture["rates"].sum(axis=1))
    yield Message(HARD_ASSIGNMENT), np.eye(len(weights))[scores.argmax(axis=1)]
    for logs in (scores, scores + case.x.shape[1] * np.log(2 * np.pi) / 2):  # With and without the Gaussian's constant.
        yield Message(LOGARITHMS_NORMALISED), logs / logs.sum(axis=1, keepdims=True)


def in_m_step(name: str, case: Case, resp: Array, wanted: Parameters) -> Mistakes:
    """Those in one parameter, whose right value is in `wanted`."""
    match name:
        case "weights":
            yield from _weights(resp)
        case "means" if "dof" in wanted.arrays:
            yield Message(NO_U), resp.T @ case.x / resp.sum(axis=0)[:, None]
        case "means":
            yield from _means(case.x, resp)
        case "covariances":
            yield from _covariances(case, resp, wanted)
        case "rates":
            yield from _means(case.x, resp)
            yield from _rates(case.x, resp, wanted[name])
        case "probabilities":
            yield Message(NO_TRIALS), wanted[name] * trials_of(wanted.model)
            yield from _means(case.x / trials_of(wanted.model), resp)


def _shares(scores: Array) -> Array:
    normalize(columns := scores.T.copy())
    return columns.T


def _in_bell_curve(case: Case, scores: Array) -> Mistakes:
    _, means, covariances = case.mixture
    offsets = case.x[:, None] - means

    def squares(matrices: np.ndarray) -> Array:
        return np.asarray(np.einsum("nki,kij,nkj->nk", offsets, matrices, offsets))

    volume, distance = np.linalg.slogdet(covariances)[1] / 2, squares(np.linalg.inv(covariances))
    upright = case.mixture.but(covariances=covariances * np.eye(means.shape[1]))
    yield Message(NO_DETERMINANT), _shares(scores + volume)
    yield Message(NO_ROOT), _shares(scores - volume)
    yield Message(TIMES_ROOT), _shares(scores + 2 * volume)
    yield Message(NO_HALF), _shares(scores - distance / 2)
    yield Message(NO_MINUS), _shares(scores + distance)
    yield Message(NO_INVERSE), _shares(scores + (distance - squares(covariances)) / 2)
    yield Message(DIAGONAL_USED), _shares(upright.log_joint(case.x))


def _weights(resp: Array) -> Mistakes:
    counts, k = resp.sum(axis=0), resp.shape[1]
    yield Message(COUNT_AS_WEIGHT), counts
    yield Message(DIVIDED_BY_K), counts / k
    yield Message(EQUAL_WEIGHTS), np.full(k, 1 / k)
    yield Message(HARD_COUNTS), np.bincount(resp.argmax(axis=1), minlength=k) / len(resp)


def _means(x: Array, resp: Array) -> Mistakes:
    sums, members = resp.T @ x, np.eye(resp.shape[1])[resp.argmax(axis=1)]
    yield Message(DIVIDED_BY_N), sums / len(resp)
    yield Message(UNDIVIDED), sums
    yield Message(GRAND_MEAN), x.mean(axis=0)
    yield Message(DIVIDED_BY_WEIGHT), sums / resp.mean(axis=0)[:, None]
    yield Message(UNWEIGHTED), x.sum(axis=0) / resp.sum(axis=0)[:, None]
    yield Message(HARD_MEAN), members.T @ x / members.sum(axis=0)[:, None]


def _rates(x: Array, resp: Array, right: Array) -> Mistakes:
    counts = resp.sum(axis=0)[:, None]
    yield Message(UPSIDE_DOWN), 1 / right
    yield Message(DIVIDED_BY_EVENTS), right * counts / x.sum(axis=0)
    yield Message(CORRECTED_FOR_BIAS), right * counts / (counts - 1)
    yield Message(VARIANCE_AS_RATE), resp.T @ x**2 / counts - right**2
    for whole in (np.floor(right), right.round()):
        yield Message(RATE_ROUNDED), whole
    for pooled in (right.sum(axis=1, keepdims=True), right.mean(axis=1, keepdims=True)):
        yield Message(COLUMNS_POOLED), pooled


def _covariances(case: Case, resp: Array, wanted: Parameters) -> Mistakes:
    x, right, counts = case.x, wanted["covariances"], resp.sum(axis=0)[:, None, None]

    def scatter(centres: Array, shares: Array = resp) -> Array:
        offsets = x[:, None] - centres
        return np.asarray(np.einsum("nk,nki,nkj->kij", shares, offsets, offsets))

    yield Message(AROUND_OLD_MEAN), scatter(case.mixture["means"]) / counts
    yield Message(AROUND_ORIGIN), scatter(0 * wanted["means"]) / counts
    yield Message(AROUND_GRAND_MEAN), scatter(0 * wanted["means"] + x.mean(axis=0)) / counts
    yield Message(DIVIDED_BY_N), right * counts / len(x)
    yield Message(DIVIDED_BY_N_LESS_ONE), right * counts / (len(x) - 1)
    yield Message(CORRECTED_FOR_BIAS), right * counts / (counts - 1)
    yield Message(CORRECTED_BY_NP_COV), right * counts / (counts - (resp**2).sum(axis=0)[:, None, None] / counts)
    yield Message(UNDIVIDED), right * counts
    yield Message(WEIGHTED_TWICE), scatter(wanted["means"], resp**2) / counts
    for divisor in (counts, len(x)):
        yield Message(UNWEIGHTED), scatter(wanted["means"], 0 * resp + 1) / divisor
    yield Message(DIAGONAL_MADE), right * np.eye(x.shape[1])
    for ridge in 10.0 ** np.arange(-12, 0):
        yield Message(RIDGE_ADDED, ridge=ridge), right + ridge * np.eye(x.shape[1])
