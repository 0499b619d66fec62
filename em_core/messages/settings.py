"""On settings and explicit starts that cannot be used."""

WORDING = {
    "unknown": "There is no setting {name!r}. The settings are {names}.",
    "ignored": 'The setting {name:setting} was ignored: it has no effect with {other} "{value}".',
    "ignored_with_start": "The setting {name:setting} was ignored: it has no effect with an explicit start.",
    "ignored_without": "The setting {name:setting} was ignored: it has no effect without {other:setting}.",
    "conflict": (
        '{name:setting}{value} does not go with the {other} "{found}". Use the {other} {allowed:or}, '
        "or leave {name:setting} out."
    ),
    "bound_parameters": 'before and at must be parameters, such as {{"weights": ..., "means": ...}}.',
    "bound_model": "before or at comes from another model than the settings describe. Add {name}={value}.",
    "bound_algorithm": 'The lower bound is that of EM, and not of "{algorithm}". Leave algorithm out.',
    "choice": "{name:setting}: {shown} is not a choice. Use {choices:or}.",
    "boolean": "{name:setting}: {shown} is neither true nor false. Give True or False.",
    "integer": "{name:setting} cannot be {shown}. Give a whole number from {low:,} to {high:,}.",
    "number": "{name:setting} cannot be {shown}. Give a number from {low:g} to {high:g}.",
    "strength": 'strength of the {remedy} cannot be {value:g}. Give 1e-15 to 1e6, or use the remedy "none".',
    "bounds": "bounds must be [[low, high], ...]: a finite pair for each column, the low one first.",
    "bounds_count": "bounds has {count:plural pair} for {d:plural column}. Give one each.",
    "out_of_proportion": "{name:setting}: out of all proportion to the data, by over {limit:g} times. Check the units.",
    # The prior of variational Bayes
    "prior_shape": "`covariance_prior` must be a square matrix of finite numbers. This one has the shape {shape}.",
    "prior_definite": "`covariance_prior` is not symmetric and positive definite. Give a covariance, or one variance.",
    "prior_size": "`covariance_prior` is {size} x {size}. The data need {d} x {d}.",
    # Row weights
    "weight_shape": "`sample_weight` has the shape {shape}. Give a flat list, one number for each row.",
    "weight": "`sample_weight`, {rows:rows}: {value:g} is not a weight. Give 0 to 1e30.",
    "no_weight": "`sample_weight` leaves no row with any weight. Give some rows a positive one.",
    "weight_count": "`sample_weight` has {count:plural number} for {n:plural row}. Give one a row.",
    # Metrics
    "metric_for_means": (
        'metric: "{algorithm}" works with means, which go with Euclidean distance only. '
        'Use the algorithm "kmedoids", or leave metric out.'
    ),
    "metric_standardised": "standardize cannot change distances of your own. Standardise before computing them.",
    "matrix_shape": "metric: a matrix of distances must be square, and this has the shape {shape}.",
    "matrix_values": "metric: the matrix holds a negative or non-finite number. Give distances, from 0 up.",
    "matrix_diagonal": "metric: the matrix's diagonal is not 0. Give distances, not similarities.",
    "matrix_asymmetric": "metric: the matrix is not symmetric. Average it with its transpose.",
    "matrix_size": "metric: the matrix is for {count:plural row}, and the data have {n:,}.",
    "matrix_other_points": "metric is a matrix, which has no distances to other points. Use a function as metric.",
    "function_values": "metric: the function must take two rows and return one finite number that is not negative.",
    "function_diagonal": "metric: the function is not 0 between a row and itself. Give a distance, not a similarity.",
    "function_asymmetric": (
        "metric: the function is not symmetric: from a to b is not as far as from b to a. Return their average."
    ),
    # Parameters, in a start, a typed mixture or a saved model
    "parameter_entries": '{source}, "{name}": it has {count} entries, but k is {k}. Give one for each component.',
    "parameter_not_finite": '{source}, "{name}": it holds NaN or infinity. Give finite numbers.',
    "parameter_shape": (
        '{source}, "{name}": the shape is {found}. For {d:plural column}, give an array of the shape {shape}.'
    ),
    "parameter_range": '{source}, "{name}": give numbers from {low:g} to {high:g}.',
    "parameter_indefinite": (
        '{source}, "{name}": that of component {component:component} is not '
        "{asymmetric:if symmetric|positive definite}. Correct it."
    ),
    # Starts
    "start_type": (
        'start cannot be of type {kind}. Name a start, or give {{"means": [...]}}, '
        "an earlier result or a fitted GaussianMixture."
    ),
    "start_key": "start has the unknown key {keys:and}. Its keys are {known:and}.",
    "start_unfitted": "start is a GaussianMixture that has not been fitted. Call its fit method first.",
    "start_incomplete": 'start has neither "means" nor "medoids". Give one of them, with an entry for each component.',
    "start_without": 'start has no "{name}". Give them, with an entry for each component.',
    "start_noise": 'start, "noise_weight": give one share from 0 to 1, which adds up to 1 with the "weights".',
    "start_weights": (
        'start, "weights": give a flat list of shares, none negative, that add up to 1'
        '{noise:if  with the "noise_weight", if you give that|}.'
    ),
    "start_variances_twice": 'start has both "variances" and "covariances". Give one of them.',
    "start_singular": 'start, "covariances": one is singular to rounding. Widen it, or give only the means.',
    "start_medoids": 'start, "medoids": give a flat list of whole row numbers, counting from 0.',
    "start_medoid_twice": 'start, "medoids": a row is listed twice. Give a different row for each cluster.',
    "start_no_row": 'start, "medoids": there is no row {row}. Rows count from 0 to {last}.',
    "start_weightless": 'start, "medoids": one is a row of weight 0. Choose rows that count.',
    "start_auto": 'start "auto" is a search among many runs and cannot be stepped. Name another start.',
}
