"""Fit at once, or an iteration at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from em_core.algorithms.clustering import snapshot
from em_core.algorithms.loop import iterate
from em_core.data.work import Progress, drain
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.preparation import prepare, settle
from em_core.search.search import search


def fit(
    points: Any, k: int, *, columns: Sequence[str] | None = None, progress: Progress = None, **settings: Any
) -> Result:
    """Fit `k` components to `points`, a table of (rows, columns). By default, the best sound fit of many starts.

    `columns` are names for messages. `progress` is called with the fraction done. The settings are:

    - The model: `algorithm`, `model`, `family`, `covariance`, `fix_weights` and `fix_covariances`.
    - The order of the rows, for a hidden Markov model: `sequences` and `time`.
    - A family's own: `dof` for a Student-t, `trials` for a binomial, and `hidden_units` for networks.
    - A flat component for outliers: `noise`, `noise_density` and `noise_box`.
    - The priors of variational Bayes: `concentration`, `mean_precision_prior` and `covariance_prior`.
    - The distance of k-medoids: `metric`.
    - The rows and columns: `missing`, `standardize`, `sample_weight` and `relative_weights`.
    - What is known beforehand: `known` labels of some rows, and `pins` on single components.
    - The start: `start`, `start_spread`, `bounds`, `restarts` and `seed`.
    - Against collapse: `remedy` and `strength`.
    - When to stop: `max_iter` and `tol`.

    Raises InputError for data or settings that cannot be used. A collapse is not an error: see `Result.degenerate`.
    """
    points, checked, columns = settle(points, k, columns, settings)
    return drain(search(prepare(points, checked, columns), checked), progress)


def steps(points: Any, k: int, *, columns: Sequence[str] | None = None, **settings: Any) -> Iterator[dict[str, Any]]:
    """The entries of `fit(...).history`, each computed when it is asked for. A search among starts is done first."""
    points, checked, columns = settle(points, k, columns, settings)
    data = prepare(points, checked, columns)
    if checked.start == "auto" or checked.restarts:
        return (snapshot(data, state) for state in run_of(drain(search(data, checked))).states())
    algorithm = algorithm_for(data, checked)
    return (snapshot(data, state) for state in iterate(algorithm, first_state(algorithm)))
