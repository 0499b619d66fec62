"""From log scores to shares: soft ones by Bayes' rule, or hard ones."""

import numpy as np

from em_core.data.arrays import Array, Indices, exponentiate, weighted_sum

LEAST_SCORE = -1e300


def keep_to_known(scores: Array, known: "Indices | None", rows: slice = slice(None)) -> Array:
    """Rule out all components but its own for each row with a known label, in place, and return the scores.

    `scores` (..., K, n) are the log scores of the `rows` of a data set, and `known` is that data set's.
    """
    if known is None:
        return scores
    labelled = np.flatnonzero(known[rows] >= 0)
    components = known[rows][labelled]
    # A row that its own component cannot give at all still belongs to it.
    own = np.maximum(scores[..., components, labelled], LEAST_SCORE)
    scores[..., labelled] = -np.inf
    scores[..., components, labelled] = own
    return scores


def normalize(scores: Array) -> Array:
    """Turn (..., K, n) log scores into responsibilities, in place. Returns the logarithm of each row's total."""
    top = scores.max(axis=-2, keepdims=True)
    scores -= top
    exponentiate(scores)
    totals = scores.sum(axis=-2, keepdims=True)
    scores /= totals
    result: Array = (np.log(totals) + top)[..., 0, :]
    return result


def harden(scores: Array) -> Array:
    """Turn (..., K, n) scores into ones and zeros, in place; the first wins a tie. Returns each row's best score."""
    top: Array = scores.max(axis=-2, keepdims=True)
    winners = scores == top
    if np.count_nonzero(winners) != top.size:
        winners &= winners.cumsum(axis=-2) == 1
    np.copyto(scores, winners)
    return top[..., 0, :]


def share_out(scores: Array, weights: "Array | None", hard: bool) -> tuple[Array, Array]:
    """Turn (..., K, n) log scores into shares, in place: the responsibilities times the rows' `weights`.

    Returns the log-likelihood and the objective. That is the same again or, if `hard`, the sum of the best scores.
    """
    log_likelihood = weighted_sum(normalize(scores.copy() if hard else scores), weights)
    objective = weighted_sum(harden(scores), weights) if hard else log_likelihood
    if weights is not None:
        scores *= weights
    return log_likelihood, objective
