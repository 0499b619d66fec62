"""Say what is wrong with a fit that scikit-learn made."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from em_core.data.checks import as_points, names_of
from em_core.messages import InputError, Message, Template, refusal
from em_core.result import Result, with_notes
from em_core.search.fitting import fit

WORTH_SAYING = 0.05
"""A gain in log-likelihood that a diagnosis mentions."""

WRONG_MODEL_TYPE = Template("model cannot be of type {kind}. Give a fitted GaussianMixture.")
IS_A_PIPELINE = Template("model is a pipeline. Give its mixture, model[-1], with the points model[:-1].transform(X).")
IS_A_SEARCH = Template("model is a search among models. Give the one that it chose, model.best_estimator_.")
IS_BAYESIAN = Template(
    "model is a BayesianGaussianMixture. It has a prior and does not maximise the likelihood, so it cannot be judged "
    "as a GaussianMixture. "
    'To go on from its parameters, use em_core.fit(points, k, start=model), with the algorithm "em" or "variational".'
)
OTHER_COLUMNS = Template("points has other columns than the model was fitted to. Use {names}.")
STOPPED_BEFORE_COLLAPSE = Template(
    "The model stopped on the way to a collapse: with more iterations, a component degenerates."
)
STOPPED_SHORT = Template(
    "The model stopped short of its optimum: {iterations:plural more iteration} raise the log-likelihood by "
    "{gain:.4g}. Lower its tol."
)
BETTER_FIT = Template(
    "em_core.fit finds a fit that is not degenerate, with a log-likelihood of {best:.7g} against this model's "
    "{found:.7g}."
)


def diagnose(model: Any, points: Any, *, columns: Sequence[str] | None = None) -> Result:
    """Score a fitted GaussianMixture on `points`, with its parameters unchanged, and say what is wrong with it.

    `degenerate` lists the components that only `reg_covar` holds up. `notes` also say whether the model stopped
    short of its optimum, and whether other starts reach a better one. NaN is a missing cell.
    """
    if not hasattr(model, "covariance_type"):
        if hasattr(model, "steps"):
            raise refusal(IS_A_PIPELINE)
        if hasattr(model, "refit"):
            raise refusal(IS_A_SEARCH)
        raise refusal(WRONG_MODEL_TYPE, kind=type(model).__name__)
    if hasattr(model, "weight_concentration_prior_type"):
        raise refusal(IS_BAYESIAN)
    k = model.n_components
    names, given = getattr(model, "feature_names_in_", None), names_of(points) if columns is None else list(columns)
    if names is not None and given and list(names) != list(given):
        raise refusal(OTHER_COLUMNS, names=list(names))
    missing = "keep" if np.isnan(as_points(points, given, True)).any() else "refuse"
    ridge = {"remedy": "ridge", "strength": model.reg_covar, "missing": missing}
    found = fit(points, k, columns=columns, start=model, max_iter=0, **ridge)

    notes, reached = [], found.objective
    last = fit(points, k, start=model, **ridge)
    if last.degenerate and not found.degenerate:
        notes.append(Message(STOPPED_BEFORE_COLLAPSE))
    elif not last.degenerate and last.objective > reached + WORTH_SAYING:
        notes.append(Message(STOPPED_SHORT, iterations=last.iterations, gain=last.objective - reached))
        reached = last.objective
    try:
        best = fit(points, k, covariance=model.covariance_type, missing=missing)
    except InputError:  # These data have no fit without a ridge, and `found` has a note on why.
        return with_notes(found, notes)
    if not best.degenerate and (found.degenerate or best.objective > reached + WORTH_SAYING):
        notes.append(Message(BETTER_FIT, best=best.objective, found=found.objective))
    return with_notes(found, notes)
