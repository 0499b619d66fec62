"""scikit-learn's GaussianMixture, with this library's search, notes and missing values."""

import math
import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np

from em_core.algorithms.loop import iterate
from em_core.data.arrays import Array, Indices
from em_core.data.checks import as_numbers
from em_core.data.dataset import Dataset
from em_core.data.work import drain
from em_core.estimators.conventions import ConvergenceWarning, Estimator
from em_core.families.covariance import Variances, as_covariances
from em_core.families.covariant import written
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.structures import STRUCTURES
from em_core.io.scikit import COVARIANCE_TYPES, fitted_arrays
from em_core.messages import Message, Template, refusal
from em_core.result import Result, make_result
from em_core.results.fitted import run_of
from em_core.results.notes import NOT_CONVERGED
from em_core.results.prediction import Predictor
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.history import History
from em_core.runs.preparation import prepare
from em_core.saved.parameters import Outline, predictor_of
from em_core.search.search import search
from em_core.settings.checked import NOT_A_CHOICE, OPTIONS, Settings, check_value, make_settings

STARTS = {"kmeans": "auto", "k-means++": "kmeans++", "random": "random", "random_from_data": "points"}
"""The start for each value of `init_params`."""
CHECKED_AS = {
    "n_components": "k",
    "tol": "tol",
    "reg_covar": "strength",
    "max_iter": "max_iter",
    "n_init": "restarts",
    "warm_start": "standardize",
}
"""The setting whose values each parameter may take."""

NO_VALUES = Template("X holds only NaN, so there is nothing to score. Give rows that have a value.")
WRONG_INIT_SHAPE = Template("{name}_init has the shape {found}. Give one of {shape}.")
BAD_INIT_PRECISIONS = Template("precisions_init must be symmetric and positive definite. Correct it, or leave it out.")
CONVERGENCE_WARNING = Template("The fit did not converge. Raise max_iter or tol, or look at notes_.")
FIT_DEGENERATE = Template("The fit is degenerate. {notes:sentences}")


class GaussianMixture(Estimator):
    """A mixture of Gaussians, with the parameters, methods and attributes of `sklearn.mixture.GaussianMixture`.

    By default it searches among many starts for the best fit that has not collapsed. NaN is a missing cell.
    After a fit, `notes_` says in sentences what is doubtful, and `degenerate_` lists the components that only
    `reg_covar` holds up.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        init_params: str = "kmeans",
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components, self.covariance_type, self.tol, self.reg_covar = (
            n_components,
            covariance_type,
            tol,
            reg_covar,
        )
        self.max_iter, self.n_init, self.init_params = max_iter, n_init, init_params
        self.weights_init, self.means_init, self.precisions_init = weights_init, means_init, precisions_init
        self.random_state, self.warm_start = random_state, warm_start
        self.verbose, self.verbose_interval = verbose, verbose_interval

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the mixture to `X`, of (rows, columns). `y` is ignored."""
        self._check_parameters()
        is_warm = self.warm_start and hasattr(self, "converged_")
        points = self._rows(X, reset=True)
        settings = self._settings(self._parameters() if is_warm else self._given_start(points))
        data = prepare(points, settings, getattr(self, "feature_names_in_", None))
        if isinstance(settings.start, str):
            result = drain(search(data, settings))
        else:
            result = _run_as_scikit_learn(data, settings, self.tol, self.lower_bound_ if is_warm else -math.inf)
        self._keep(result)
        if self.verbose:
            print(result)
        if result.degenerate:
            warnings.warn(str(Message(FIT_DEGENERATE, notes=result.notes)), ConvergenceWarning, stacklevel=2)
        elif not self.converged_ and self.max_iter:
            warnings.warn(str(Message(CONVERGENCE_WARNING)), ConvergenceWarning, stacklevel=2)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Indices:
        """Fit, and give the best component for each row."""
        return self.fit(X).predict(X)

    def predict(self, X: Any) -> Indices:
        """The best component for each row. A row with no values gets -1."""
        return self._predictor().predict(self._rows(X, reset=False))

    def predict_proba(self, X: Any) -> Array:
        """(n, K): each component's probability. A row with no values has zeros."""
        return self._predictor().predict_proba(self._rows(X, reset=False))

    def score_samples(self, X: Any) -> Array:
        """The natural logarithm of the density at each row; for one with NaN, that of its other cells, if any."""
        return self._predictor().score_samples(self._rows(X, reset=False))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, over the rows that have a value."""
        return float(self._scores(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on `X`. Lower is better."""
        scores = self._scores(X)
        return float(-2 * scores.sum() + self._n_parameters() * math.log(len(scores)))

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on `X`. Lower is better."""
        return float(-2 * self._scores(X).sum() + 2 * self._n_parameters())

    def sample(self, n_samples: int = 1) -> tuple[Array, Indices]:
        """Random rows and the component of each, in the order of the components."""
        points, labels = self._predictor().sample(n_samples, self._seed())
        order = labels.argsort(kind="stable")
        return points[order], labels[order]

    def _scores(self, X: Any) -> Array:
        """Those of the rows that have a value."""
        scores = self.score_samples(X)
        if np.isnan(scores).all():
            raise refusal(NO_VALUES)
        return scores[~np.isnan(scores)]

    def _check_parameters(self) -> None:
        for name, setting in CHECKED_AS.items():
            check_value(OPTIONS[setting]._replace(name=name), getattr(self, name))
        for name, choices in (("covariance_type", COVARIANCE_TYPES), ("init_params", tuple(STARTS))):
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise refusal(NOT_A_CHOICE, name=name, shown=repr(value), choices=choices)

    def _seed(self) -> int:
        """As in scikit-learn, None draws on NumPy's global generator."""
        state = self.random_state
        if state is None or isinstance(state, np.random.RandomState):
            return int((state or np.random).randint(2**31 - 1))
        seed: int = check_value(OPTIONS["seed"]._replace(name="random_state"), state)
        return seed

    def _settings(self, start: "dict[str, Array] | None") -> Settings:
        named = STARTS[self.init_params]
        return make_settings(
            self.n_components,
            covariance=self.covariance_type,
            remedy="ridge",
            strength=self.reg_covar,
            missing="keep",
            max_iter=self.max_iter,
            # Starts can be ranked only near their optima, and scikit-learn's default stops far from them.
            tol=min(self.tol, OPTIONS["tol"].default),
            start=start or named,
            restarts=None if start or named == "auto" else self.n_init,
            seed=self._seed(),
        )

    def _given_start(self, points: Array) -> "dict[str, Array] | None":
        k, d, structure = int(self.n_components), points.shape[1], STRUCTURES[self.covariance_type]
        shapes = {"weights": (k,), "means": (k, d), "precisions": structure.pack(Variances(np.ones((k, d)))).shape}
        start = {}
        for name, shape in shapes.items():
            if (value := getattr(self, f"{name}_init")) is not None:
                start[name] = as_numbers(value, f"{name}_init")
                if start[name].shape != shape:
                    raise refusal(WRONG_INIT_SHAPE, name=name, shape=shape, found=start[name].shape)
        if "precisions" in start:
            precisions = structure.unpack(start.pop("precisions"), k, d)
            start["covariances"] = written(precisions.like(precisions.precisions))
            is_symmetric = structure.diagonal or np.allclose(precisions.values, precisions.values.swapaxes(1, 2))
            if not (is_symmetric and np.isfinite(start["covariances"]).all()):
                raise refusal(BAD_INIT_PRECISIONS)
        if start and "means" not in start:
            settings = self._settings(None)
            settings = replace(settings, start="kmeans" if settings.start == "auto" else settings.start, max_iter=0)
            drawn = drain(search(prepare(points, settings), settings))
            start = {name: np.array(drawn.history[-1][name]) for name in ("weights", "means", "covariances")} | start
        return start or None

    def _keep(self, result: Result) -> None:
        """Only plain attributes are kept, so a pickle holds no data and outlives this release."""
        run = run_of(result)
        vars(self).update(fitted_arrays(result))
        # As in scikit-learn, an iteration's bound is that of the parameters that it begins with.
        self.lower_bounds_ = [state.fit.log_likelihood / result.n for state in run.states()][:-1]
        self.lower_bound_: float = self.lower_bounds_[-1] if self.lower_bounds_ else -math.inf
        is_near = result.status == "max_iter" and run.last.gain is not None and abs(run.last.gain) < self.tol * result.n
        self.converged_ = result.status == "converged" or (is_near and isinstance(run.settings.start, str))
        self.n_iter_, self.degenerate_ = result.iterations, result.degenerate
        self.notes_ = [str(note) for note in run.notes if not (self.converged_ and note.template == NOT_CONVERGED)]

    def _parameters(self) -> dict[str, Array]:
        """From the public attributes, which a caller may have set."""
        weights, means, packed = (np.asarray(vars(self)[f"{it}_"], float) for it in ("weights", "means", "covariances"))
        covariances = written(STRUCTURES[self.covariance_type].unpack(packed, *means.shape))
        return {"weights": np.maximum(weights, LEAST_WEIGHT), "means": means, "covariances": covariances}

    def _predictor(self) -> Predictor:
        self._check_fitted()
        parameters = self._parameters()
        heaviest, covariances = parameters["weights"].argmax(), as_covariances(parameters["covariances"])
        outline = Outline(parameters["means"][heaviest], np.sqrt(covariances.variances[heaviest]))
        structure = "diag" if STRUCTURES[self.covariance_type].diagonal else "full"
        settings = make_settings(len(parameters["means"]), covariance=structure, missing="keep")
        return predictor_of(parameters, settings, outline)

    def _n_parameters(self) -> int:
        k, d = self._parameters()["means"].shape
        return int(k * d + STRUCTURES[self.covariance_type].count(k, d) + k - 1)


def _run_as_scikit_learn(data: Dataset, settings: Settings, tol: float, bound: float) -> Result:
    """One run by scikit-learn's rule: stop one iteration after the mean log-likelihood moves by less than `tol`."""
    algorithm = algorithm_for(data, replace(settings, tol=0.0))
    first = first_state(algorithm)
    history, is_last = History(algorithm, first), False
    for state in iterate(algorithm, first):
        if is_last and state.status != "collapsed":
            history.append(algorithm, algorithm.finish(state._replace(status="converged")))
            break
        if state.iteration:
            history.append(algorithm, state)
        before, bound = bound, state.fit.log_likelihood / data.total
        is_last = abs(bound - before) < tol
    return make_result(data, settings, history, [], 1)
