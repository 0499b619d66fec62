"""The usual mistakes in a step, each with the result that it gives."""

from collections.abc import Iterator

import numpy as np

from em_core.data.arrays import Array
from em_core.data.scores import normalize
from em_core.lab.code.cases import Case
from em_core.lab.code.parameters import GAUSSIAN, Parameters, trials_of
from em_core.lab.code.program import say
from em_core.messages import Message

Mistakes = Iterator[tuple[Message, Array]]


def in_e_step(case: Case) -> Mistakes:
    mixture, discrete = case.mixture, case.mixture.model.family.discrete
    scores, weights, prior = mixture.log_joint(case.x), mixture["weights"], np.log(mixture["weights"])
    yield say("equal_shares"), _shares(0 * scores)
    yield say("weights_alone", discrete=discrete), _shares(0 * scores + prior)
    yield say("no_weights", discrete=discrete), _shares(scores - prior)
    yield say("weight_not_logged"), _shares(scores - prior + weights)
    if "dof" in mixture.arrays:
        yield say("no_tails"), _shares(Parameters.of(GAUSSIAN, mixture.arrays).log_joint(case.x))
    elif "covariances" in mixture.arrays:
        yield from _in_bell_curve(case, scores)
    if "rates" in mixture.arrays:
        yield say("no_exponential"), _shares(scores + mixture["rates"].sum(axis=1))
    yield say("hard"), np.eye(len(weights))[scores.argmax(axis=1)]
    for logs in (scores, scores + case.x.shape[1] * np.log(2 * np.pi) / 2):  # With and without the Gaussian's constant.
        yield say("logarithms_normalised"), logs / logs.sum(axis=1, keepdims=True)


def in_m_step(name: str, case: Case, resp: Array, wanted: Parameters) -> Mistakes:
    """Those in one parameter, whose right value is in `wanted`."""
    match name:
        case "weights":
            yield from _weights(resp)
        case "means" if "dof" in wanted.arrays:
            yield say("no_u"), resp.T @ case.x / resp.sum(axis=0)[:, None]
        case "means":
            yield from _means(case.x, resp)
        case "covariances":
            yield from _covariances(case, resp, wanted)
        case "rates":
            yield from _means(case.x, resp)
            yield from _rates(case.x, resp, wanted[name])
        case "probabilities":
            yield say("no_trials"), wanted[name] * trials_of(wanted.model)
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
    yield say("no_determinant"), _shares(scores + volume)
    yield say("no_root"), _shares(scores - volume)
    yield say("times_root"), _shares(scores + 2 * volume)
    yield say("no_half"), _shares(scores - distance / 2)
    yield say("no_minus"), _shares(scores + distance)
    yield say("no_inverse"), _shares(scores + (distance - squares(covariances)) / 2)
    yield say("diagonal_used"), _shares(upright.log_joint(case.x))


def _weights(resp: Array) -> Mistakes:
    counts, k = resp.sum(axis=0), resp.shape[1]
    yield say("count_as_weight"), counts
    yield say("over_k"), counts / k
    yield say("equal_weights"), np.full(k, 1 / k)
    yield say("hard_counts"), np.bincount(resp.argmax(axis=1), minlength=k) / len(resp)


def _means(x: Array, resp: Array) -> Mistakes:
    sums, members = resp.T @ x, np.eye(resp.shape[1])[resp.argmax(axis=1)]
    yield say("over_n"), sums / len(resp)
    yield say("undivided"), sums
    yield say("grand_mean"), x.mean(axis=0)
    yield say("over_weight"), sums / resp.mean(axis=0)[:, None]
    yield say("unweighted"), x.sum(axis=0) / resp.sum(axis=0)[:, None]
    yield say("hard_mean"), members.T @ x / members.sum(axis=0)[:, None]


def _rates(x: Array, resp: Array, right: Array) -> Mistakes:
    counts = resp.sum(axis=0)[:, None]
    yield say("upside_down"), 1 / right
    yield say("over_events"), right * counts / x.sum(axis=0)
    yield say("unbiased"), right * counts / (counts - 1)
    yield say("variance_as_rate"), resp.T @ x**2 / counts - right**2
    for whole in (np.floor(right), right.round()):
        yield say("whole_rate"), whole
    for pooled in (right.sum(axis=1, keepdims=True), right.mean(axis=1, keepdims=True)):
        yield say("columns_pooled"), pooled


def _covariances(case: Case, resp: Array, wanted: Parameters) -> Mistakes:
    x, right, counts = case.x, wanted["covariances"], resp.sum(axis=0)[:, None, None]

    def scatter(centres: Array, shares: Array = resp) -> Array:
        offsets = x[:, None] - centres
        return np.asarray(np.einsum("nk,nki,nkj->kij", shares, offsets, offsets))

    yield say("around_old_mean"), scatter(case.mixture["means"]) / counts
    yield say("around_origin"), scatter(0 * wanted["means"]) / counts
    yield say("around_grand_mean"), scatter(0 * wanted["means"] + x.mean(axis=0)) / counts
    yield say("over_n"), right * counts / len(x)
    yield say("over_n_less_one"), right * counts / (len(x) - 1)
    yield say("unbiased"), right * counts / (counts - 1)
    yield say("unbiased_cov"), right * counts / (counts - (resp**2).sum(axis=0)[:, None, None] / counts)
    yield say("undivided"), right * counts
    yield say("weighted_twice"), scatter(wanted["means"], resp**2) / counts
    for divisor in (counts, len(x)):
        yield say("unweighted"), scatter(wanted["means"], 0 * resp + 1) / divisor
    yield say("diagonal_made"), right * np.eye(x.shape[1])
    for ridge in 10.0 ** np.arange(-12, 0):
        yield say("ridge", ridge=ridge), right + ridge * np.eye(x.shape[1])
