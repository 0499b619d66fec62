"""The lower bound on the log-likelihood that an E-step builds, and that the M-step climbs."""

from typing import Any

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.checks import check_order
from em_core.data.scores import normalize
from em_core.messages import Template, refusal
from em_core.models.mixture import Mixture
from em_core.runs.beginning import em_for
from em_core.runs.preparation import prepare, settle
from em_core.runs.starts import start_mixture

NOT_PARAMETERS = Template('before and at must be parameters, such as {{"weights": ..., "means": ...}}.')
OTHER_MODEL = Template("before or at comes from another model than the settings describe. Add {name}={value}.")
BOUND_NEEDS_EM = Template('The lower bound is that of EM, and not of "{algorithm}". Leave algorithm out.')


def lower_bound(points: Any, before: Any, at: Any, **settings: Any) -> float:
    """The bound from the E-step of the parameters `before`, at the parameters `at`. Each is given like a `start`.

    It is never above the log-likelihood of `at`, and equals it when `at` is `before`.
    """
    weights: Any = _part(before, "weights")
    if weights is None:
        weights = _part(before, "initial")
    if np.ndim(weights) != 1 or isinstance(at, str | None):
        raise refusal(NOT_PARAMETERS)
    others = {name: value for name, value in settings.items() if name != "k"}
    (table, first, _), (_, second, _) = (
        settle(points, len(weights), None, others | {"start": it}) for it in (before, at)
    )
    if not first.traits.soft or first.traits.variational:
        raise refusal(BOUND_NEEDS_EM, algorithm=first.algorithm)
    for given in (before, at):
        if (family := _part(given, "family")) not in (None, first.family.name):
            raise refusal(OTHER_MODEL, name="family", value=f'"{family}"')
        if _part(given, "transitions") is not None and not first.is_chain:
            raise refusal(OTHER_MODEL, name="model", value='"hmm"')
        if _part(given, "noise_weight") is not None and not first.noise:
            raise refusal(OTHER_MODEL, name="noise", value=True)
    data = prepare(table, first)
    check_order(data.names, _part(at, "columns"))
    em = em_for(data, first)
    ends = em.from_start(start_mixture(data, first)), em_for(data, second).from_start(start_mixture(data, second))
    return bound(em, *ends)


def _part(parameters: Any, name: str) -> Any:
    return parameters.get(name) if hasattr(parameters, "get") else getattr(parameters, name, None)


def bound(em: EM, before: Mixture, at: Mixture) -> float:
    if (own := em.own_bound(before, at)) is not None:
        return own
    total = 0.0
    for (rows, shares), (_, joint) in zip(em.kernel.own_scores(before), em.kernel.own_scores(at), strict=True):
        logs = shares.copy()
        logs -= normalize(shares)
        # A component that a known label rules out has no share, and adds nothing.
        gaps = np.subtract(joint, logs, out=np.zeros(logs.shape), where=shares > 0)
        total += float((shares * gaps).sum(axis=0) @ em.data.row_weights[rows])
    return total
