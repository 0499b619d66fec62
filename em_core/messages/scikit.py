"""On models that come from scikit-learn, or go to it."""

WORDING = {
    "model_type": "model cannot be of type {kind}. Give a fitted GaussianMixture.",
    "pipeline": "model is a pipeline. Give its mixture, model[-1], with the points model[:-1].transform(X).",
    "search": "model is a search among models. Give the one that it chose, model.best_estimator_.",
    "bayesian": (
        "model is a BayesianGaussianMixture. It has a prior and does not maximise the likelihood, so it cannot be "
        "judged as a GaussianMixture. To go on from its parameters, use em_core.fit(points, k, start=model), "
        'with the algorithm "em" or "variational".'
    ),
    "other_columns": "points has other columns than the model was fitted to. Use {names}.",
    "collapsing": "The model stopped on the way to a collapse: with more iterations, a component degenerates.",
    "stopped_short": (
        "The model stopped short of its optimum: {iterations:plural more iteration} raise the "
        "log-likelihood by {gain:.4g}. Lower its tol."
    ),
    "better_fit": (
        "em_core.fit finds a fit that is not degenerate, with a log-likelihood of {best:.7g} "
        "against this model's {found:.7g}."
    ),
    "result_type": "result cannot be of type {kind}. Give what em_core.fit returned.",
    "not_a_mixture": 'A fit by "{algorithm}" is not a Gaussian mixture. Use scikit_script instead.',
    "no_such_model": (
        "scikit-learn has no mixture with other components than Gaussians, with noise, or with missing cells. "
        "Use the result's own methods, or its parameters as JSON."
    ),
    "no_values": "X holds only NaN, so there is nothing to score. Give rows that have a value.",
    "held_as_full": (
        'The means lie so far from 0 that scikit-learn would mislabel rows under covariance_type="{structure}". '
        'The model holds the same covariances as "full", so its bic counts more parameters and a new fit is free of '
        'the constraint. To keep "{structure}", centre the points before you fit them.'
    ),
    "not_fitted": "This GaussianMixture is not fitted yet. Call its fit method first.",
    "init_shape": "{name}_init has the shape {found}. Give one of {shape}.",
    "init_precisions": "precisions_init must be symmetric and positive definite. Correct it, or leave it out.",
    "not_converged": "The fit did not converge. Raise max_iter or tol, or look at notes_.",
    "degenerate": "The fit is degenerate. {notes:sentences}",
    "own_metric": "metric is a function or a matrix, which a script cannot hold. Use a metric's name.",
}
