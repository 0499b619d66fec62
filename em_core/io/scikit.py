"""Hand a fit to scikit-learn, as a model or as a script.

Only `to_scikit` imports scikit-learn, so the rest also works in the page.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from em_core.algorithms.loop import State
from em_core.data.arrays import Array, chunks
from em_core.data.dataset import Dataset
from em_core.families.covariance import Matrices, symmetric
from em_core.families.gaussian import Gaussian
from em_core.families.structures import STRUCTURES
from em_core.messages import Message, Template, refusal
from em_core.results.fitted import NOT_A_RESULT, Fitted, Run, run_of
from em_core.settings.checked import Settings

COVARIANCE_TYPES = ("full", "diag", "tied", "spherical")
INLINE_NUMBERS = 50_000
"""About as many numbers as sit well inside a script. For more, name a `rows_file`."""
FAR_FROM_ZERO = 1e3
"""Deviations from 0 at which a script centres the data, since scikit-learn's sums of squares would cancel."""
TOO_FAR_TO_SQUARE = 1e5
"""A component's own deviations from 0 at which such sums keep only about five digits of a squared distance."""

NOT_A_MIXTURE = Template('A fit by "{algorithm}" is not a Gaussian mixture. Use scikit_script instead.')
NO_CHAINS = Template("scikit-learn has no hidden Markov model. Use the result's own methods, or save it as a model.")
NOT_IN_SCIKIT = Template(
    "scikit-learn has no mixture with other components than Gaussians, with noise, or with missing cells. "
    "Use the result's own methods, or its parameters as JSON."
)
HELD_AS_FULL = Template(
    'The means lie so far from 0 that scikit-learn would mislabel rows under covariance_type="{structure}". The model '
    'holds the same covariances as "full", so its bic counts more parameters and a new fit is free of the constraint. '
    'To keep "{structure}", centre the points before you fit them.'
)
OWN_METRIC = Template("metric is a function or a matrix, which a script cannot hold. Use a metric's name.")
NO_SUCH_STRUCTURE = Template(
    'scikit-learn has no structure {structure}, so the model holds the same covariances as "{held_as}". It scores and '
    "labels rows alike, but its bic and aic count other parameters, and a new fit is free of the constraint."
)


def to_scikit(result: Fitted) -> Any:
    """A fitted GaussianMixture with the parameters of `result`. Fitting it again goes on from them.

    Where scikit-learn would lose the digits of diagonal or spherical covariances, the model holds them as full ones.
    """
    data, settings, _, last, *_ = run = _run(result)
    _check_model(data, settings)
    if not settings.is_mixture:
        raise refusal(NOT_A_MIXTURE, algorithm=settings.algorithm)
    from sklearn.mixture import GaussianMixture

    structure = _scoring_structure(data, settings, last, np.zeros(data.d))
    if settings.covariance not in COVARIANCE_TYPES:
        warnings.warn(str(Message(NO_SUCH_STRUCTURE, structure=settings.covariance, held_as=structure)), stacklevel=2)
    elif structure != _structure(settings):
        warnings.warn(str(Message(HELD_AS_FULL, structure=_structure(settings))), stacklevel=2)
    model = GaussianMixture(
        settings.k,
        covariance_type=structure,
        reg_covar=_reg_covar(settings),
        weights_init=result.weights.copy(),
        means_init=result.means.copy(),
        precisions_init=_precisions(data, last, structure),
    )
    vars(model).update(fitted_arrays(result, structure))
    model.converged_ = result.status == "converged"
    model.n_iter_ = result.iterations
    model.n_features_in_ = data.d
    if data.names:
        model.feature_names_in_ = np.array(data.names, dtype=object)
    model.lower_bounds_ = [state.fit.log_likelihood / data.total for state in run.states()]
    model.lower_bound_ = model.lower_bounds_[-1]
    return model


def fitted_arrays(result: Fitted, structure: str | None = None) -> dict[str, Array]:
    """The parameters of a Gaussian mixture, with the names and shapes of scikit-learn's attributes."""
    data, settings, _, last, *_ = run_of(result)
    structure = structure or _structure(settings)
    return {
        "weights_": result.weights.copy(),
        "means_": result.means.copy(),
        "covariances_": _covariances(data, last, structure),
        "precisions_": _precisions(data, last, structure),
        "precisions_cholesky_": _roots(data, last, structure),
    }


def scikit_script(result: Fitted, *, source: str | None = None) -> str:
    """A script, with the rows in it, that gets the numbers of `result` from scikit-learn. `source` names the data."""
    return write_script(*_run(result)[:4], source=source)


def write_script(
    data: Dataset,
    settings: Settings,
    first: State[Any],
    last: State[Any],
    *,
    source: str | None = None,
    rows_file: str | None = None,
) -> str:
    """The script for the run from `first` to `last`. It holds the rows, or reads `rows_text` from `rows_file`.

    Where scikit-learn has the same algorithm it repeats the run. Otherwise it scores the last parameters, and says so.
    """
    _check_model(data, settings)
    if not isinstance(settings.metric, str):
        raise refusal(OWN_METRIC)
    far = np.abs(data.origin / data.scale) > FAR_FROM_ZERO * data.spread
    shifted = settings.metric != "cosine" and (bool(far.any()) or _loses_digits(data, settings, last, np.zeros(data.d)))
    origin = data.origin if shifted else np.zeros(data.d)
    obstacle = _obstacle(settings, first, last)
    if not obstacle and _loses_digits(data, settings, last, origin):
        obstacle = "the clusters lie so far apart that scikit-learn's sums of squares would lose their digits"
    purpose = "Repeat a fit from EM Lab in scikit-learn, from the same start."
    if obstacle:
        purpose = f"Score a fit from EM Lab in scikit-learn.\n\nThe fit itself is not repeated: {obstacle}.\n"
    write = _mixture_lines if settings.is_mixture else _centre_lines
    imports, *body = write(data, settings, None if obstacle else first, last, origin)
    rows = repr(str(rows_file)) if rows_file else f'"""{"".join(rows_text(data, settings, " "))}""".split()'
    shift = [
        f"origin = np.array({origin.tolist()})  # Far from 0, sums of squares lose their digits.",
        "points = points - origin\n",
    ]
    # Users' words appear only as repr() of a str, which is a literal whatever they hold.
    lines = [
        f'"""{purpose}"""\n\nimport numpy as np\n{imports}\n',
        *([f"source = {str(source)!r}"] if source else []),
        *([f"columns = {list(data.names)!r}"] if data.names else []),
        f"rows = {rows}",
        'points = np.loadtxt(rows, delimiter=",", ndmin=2)',
        "counts = np.ones(len(points))"
        if settings.sample_weight is None
        else "points, counts = points[:, :-1], points[:, -1]",
        *(shift if shifted else [""]),
        *body,
        f'print("means", {"(means + origin)" if shifted else "means"}.tolist())',
        f'print("EM Lab found", {last.fit.log_likelihood if settings.is_mixture else last.objective!r})',
    ]
    return "\n".join(lines) + "\n"


def rows_text(data: Dataset, settings: Settings, separator: str = "\n") -> Iterator[str]:
    """The rows that were fitted, in full precision and in pieces: numbers and commas only, with any weight last."""
    table = data.points if settings.sample_weight is None else np.column_stack([data.points, settings.sample_weight])
    table = table if data.dropped is None else table[~data.dropped]
    for rows in chunks(len(table), table.shape[1]):
        yield "".join(",".join(map(repr, row)) + separator for row in table[rows].tolist())


def _run(result: Fitted) -> Run:
    if not isinstance(result, Fitted):
        raise refusal(NOT_A_RESULT, kind=type(result).__name__)
    return run_of(result)


def _check_model(data: Dataset, settings: Settings) -> None:
    if settings.is_chain:
        raise refusal(NO_CHAINS)
    if not isinstance(settings.family, Gaussian) or settings.noise or data.gaps is not None:
        raise refusal(NOT_IN_SCIKIT)


def _obstacle(settings: Settings, first: State[Any], last: State[Any]) -> str | None:
    """Why scikit-learn cannot take the same steps."""
    mixture = settings.is_mixture
    reasons = {
        "scikit-learn has no k-medoids": settings.traits.medoids,
        "scikit-learn has no hard EM": mixture and not settings.traits.soft,
        "BayesianGaussianMixture takes no start": settings.traits.variational,
        "the run collapsed, and these are its last finite parameters": last.status == "collapsed",
        "the library ran no iteration": last.iteration <= first.iteration,
        "GaussianMixture has no prior": settings.remedy == "prior",
        "the floor acted, and GaussianMixture has none": bool(last.floored),
        "a component was restarted, which scikit-learn does differently or not at all": last.reseeds > 0,
        "a component is empty": any(fault.kind == "empty" for fault in last.degenerate),
        "GaussianMixture takes no row weights": mixture and settings.sample_weight is not None,
        "GaussianMixture cannot hold parameters fixed": settings.held.weights.any() or bool(settings.held.parameters),
        "GaussianMixture takes no known labels": settings.known is not None,
        f"GaussianMixture has no structure {settings.covariance}": settings.covariance not in COVARIANCE_TYPES,
        "the components are round only in standardised units": _structure(settings) != settings.covariance,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _mixture_lines(
    data: Dataset, settings: Settings, first: State[Any] | None, last: State[Any], origin: Array
) -> list[str]:
    structure = _scoring_structure(data, settings, last, origin)
    state = first or last
    means = (state.fit.means * data.scale + (data.origin - origin)).tolist()
    if first:
        model = [
            f'model = GaussianMixture(\n    {settings.k},\n    covariance_type="{structure}",',
            f"    weights_init={state.fit.weights.tolist()},\n    means_init={means},",
            f"    precisions_init={_precisions(data, state, structure).tolist()},",
            f"    reg_covar={_reg_covar(settings)!r},\n    max_iter={last.iteration - first.iteration},",
            "    tol=0,  # It takes exactly that many iterations, and then warns that it has not converged.",
            ").fit(points)",
        ]
    else:
        model = [
            f'model = GaussianMixture({settings.k}, covariance_type="{structure}")',
            f"model.weights_ = np.array({state.fit.weights.tolist()})\nmodel.means_ = np.array({means})",
            f"model.covariances_ = np.array({_covariances(data, state, structure).tolist()})",
            f"model.precisions_cholesky_ = np.array({_roots(data, state, structure).tolist()})",
        ]
    return [
        "from sklearn.mixture import GaussianMixture",
        *model,
        "labels, means = model.predict(points), model.means_",
        "score = model.score_samples(points) @ counts\n",
        'print("log-likelihood", score)\nprint("weights", model.weights_.tolist())',
        'print("covariances", model.covariances_.tolist())',
    ]


def _centre_lines(
    data: Dataset, settings: Settings, first: State[Any] | None, last: State[Any], origin: Array
) -> list[str]:
    state = first or last
    is_kmeans = not settings.traits.medoids
    lines = ["from sklearn.cluster import KMeans" if first else "from sklearn.metrics import pairwise_distances"]
    if is_kmeans:
        lines.append(f"means = np.array({(state.fit.means * data.scale + (data.origin - origin)).tolist()})")
    else:
        rows = data.row_numbers(np.array(state.fit.medoids))
        rows = rows if data.dropped is None else rows - data.dropped.cumsum()[rows]
        lines.append(f"means = points[{rows.tolist()}]")
    points = "points"
    means = "means"
    if settings.standardize:
        middle = data.mean * data.scale + (data.origin - origin)
        lines.append(f"middle, scale = np.array({middle.tolist()}), np.array({data.scale.tolist()})")
        points = "(points - middle) / scale"
        means = "(means - middle) / scale"
    if first:
        lines += [
            f"model = KMeans({settings.k}, init={means}, n_init=1, max_iter={last.iteration - first.iteration}, tol=0)",
            f"model.fit({points}, sample_weight=counts)",
            "labels, score = model.labels_, model.inertia_",
            "means = model.cluster_centers_" + (" * scale + middle" if settings.standardize else ""),
        ]
    else:
        metric = "sqeuclidean" if is_kmeans else settings.metric
        # For "euclidean", scikit-learn expands the square, and a medoid ends up some way from itself.
        named = '"minkowski", p=2' if metric == "euclidean" else f'"{metric}"'
        lines += [
            f"distances = pairwise_distances({points}, {means}, metric={named})",
            "labels, score = distances.argmin(axis=1), distances.min(axis=1) @ counts",
        ]
    return [*lines, f'\nprint("{"within-cluster sum of squares" if is_kmeans else "total distance"}", score)']


def _structure(settings: Settings) -> str:
    """The narrowest of scikit-learn's four structures that the covariances have, in the data's own units."""
    structure = settings.structure
    if structure.diagonal:
        return "spherical" if structure.round and not settings.standardize else "diag"
    return "tied" if structure.shared else "full"


def _scoring_structure(data: Dataset, settings: Settings, last: State[Any], origin: Array) -> str:
    """Choose the structure under which scikit-learn scores the rows rightly, once `origin` is taken from them."""
    structure = _structure(settings)
    return "full" if structure != "tied" and _loses_digits(data, settings, last, origin) else structure


def _loses_digits(data: Dataset, settings: Settings, last: State[Any], origin: Array) -> bool:
    """Tell whether x^2 - 2xm + m^2 cancels. scikit-learn takes it for (x - m)^2, except with full covariances."""
    means = last.fit.means + (data.origin - origin) / data.scale
    if settings.traits.medoids or (settings.is_mixture and settings.covariance == "full"):
        return False
    if settings.is_mixture:
        deviations = last.fit.moments.deviations
        return bool((np.abs(means) > TOO_FAR_TO_SQUARE * deviations).any())
    distances = np.array([np.abs(means - mean).max(axis=1) for mean in means])
    return bool(np.abs(means).max() > TOO_FAR_TO_SQUARE * distances[distances > 0].min(initial=np.inf))


def _reg_covar(settings: Settings) -> float:
    return settings.strength if settings.remedy == "ridge" else 0.0


def _covariances(data: Dataset, state: State[Any], structure: str) -> Array:
    return STRUCTURES[structure].pack(state.fit.moments.covariances.scaled(data.scale))


def _precisions(data: Dataset, state: State[Any], structure: str) -> Array:
    own = state.fit.moments.covariances
    precisions = own.precisions / own.outer(data.scale)
    return STRUCTURES[structure].pack(own.like(precisions if precisions.ndim == 2 else symmetric(precisions)))


def _roots(data: Dataset, state: State[Any], structure: str) -> Array:
    """Upper triangular U with U U' the precision."""
    if STRUCTURES[structure].diagonal:
        return np.sqrt(_precisions(data, state, structure))
    whiteners = state.fit.moments.covariances.factors.whiteners
    return STRUCTURES[structure].pack(Matrices(np.triu((whiteners / data.scale).swapaxes(1, 2))))
