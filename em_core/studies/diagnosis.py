"""Say what is wrong with a fit that scikit-learn made."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from em_core.data.checks import as_points, names_of
from em_core.messages import InputError, Message, refusal
from em_core.result import Result, with_notes
from em_core.search.fitting import fit

WORTH_SAYING = 0.05
"""A gain in log-likelihood that a diagnosis mentions."""


def diagnose(model: Any, points: Any, *, columns: Sequence[str] | None = None) -> Result:
    """Score a fitted GaussianMixture on `points`, with its parameters unchanged, and say what is wrong with it.

    `degenerate` lists the components that only `reg_covar` holds up. `notes` also say whether the model stopped
    short of its optimum, and whether other starts reach a better one. NaN is a missing cell.
    """
    if not hasattr(model, "covariance_type"):
        code = "pipeline" if hasattr(model, "steps") else "search" if hasattr(model, "refit") else "model_type"
        raise refusal(f"scikit.{code}", kind=type(model).__name__)
    if hasattr(model, "weight_concentration_prior_type"):
        raise refusal("scikit.bayesian")
    k = model.n_components
    names, given = getattr(model, "feature_names_in_", None), names_of(points) if columns is None else list(columns)
    if names is not None and given and list(names) != list(given):
        raise refusal("scikit.other_columns", names=list(names))
    missing = "keep" if np.isnan(as_points(points, given, True)).any() else "refuse"
    ridge = {"remedy": "ridge", "strength": model.reg_covar, "missing": missing}
    found = fit(points, k, columns=columns, start=model, max_iter=0, **ridge)

    notes, reached = [], found.objective
    last = fit(points, k, start=model, **ridge)
    if last.degenerate and not found.degenerate:
        notes.append(Message("scikit.collapsing"))
    elif not last.degenerate and last.objective > reached + WORTH_SAYING:
        notes.append(Message("scikit.stopped_short", iterations=last.iterations, gain=last.objective - reached))
        reached = last.objective
    try:
        best = fit(points, k, covariance=model.covariance_type, missing=missing)
    except InputError:  # These data have no fit without a ridge, and `found` has a note on why.
        return with_notes(found, notes)
    if not best.degenerate and (found.degenerate or best.objective > reached + WORTH_SAYING):
        notes.append(Message("scikit.better_fit", best=best.objective, found=found.objective))
    return with_notes(found, notes)
