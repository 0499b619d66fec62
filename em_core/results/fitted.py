"""The figures of a fit, and what it says of any rows. `Result` adds saving and drawing, which build on these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.clustering import snapshot
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Indices
from em_core.data.checks import WIDE
from em_core.data.dataset import Dataset
from em_core.families import FAMILIES
from em_core.families.covariance import Covariances, Matrices
from em_core.families.covariant import written
from em_core.families.degeneracy import Degeneracy
from em_core.messages import Message, Template, plural, refusal
from em_core.results.axes import Separation
from em_core.results.prediction import Forecast, Predictor, predictor_for
from em_core.results.printing import chain_table, component_table, figure, table_lines, what_was_given
from em_core.results.summary import described_clusters
from em_core.runs.beginning import algorithm_for
from em_core.runs.history import History
from em_core.settings.checked import Settings
from em_core.settings.options import OPTIONS

PARAMETERS = dict.fromkeys(name for family in FAMILIES.values() for name in family.parameters)
TABLE_FIELDS = ("levels", "column_families")
OWN_FIELDS = (
    "family",
    *TABLE_FIELDS,
    *(name for name in PARAMETERS if name not in ("means", "covariances")),
    "noise_weight",
)
CHAIN_FIELDS = ("initial", "transitions", "stationary")
MOST_ENTRIES = 250_000_000
TOO_MANY_ENTRIES = Template(
    "covariances would be {count:,} numbers, which is too many to make. Read deviations, which has their diagonals."
)

NOT_A_RESULT = Template("result cannot be of type {kind}. Give what em_core.fit returned.")


class Run(NamedTuple):
    """What a result was made from."""

    data: Dataset
    settings: Settings
    first: State[Any]
    last: State[Any]
    history: History
    notes: Sequence[Message]
    starts: int
    """How many were tried."""

    @property
    def predictor(self) -> Predictor:
        return predictor_for(self.data, self.settings, self.last.fit)

    def states(self) -> Iterator[State[Any]]:
        return self.history.states(replace(self.data, memo={}))


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """A fit, in the units of the data. A field that does not apply to the algorithm is None."""

    algorithm: str
    covariance: str | None
    k: int
    status: str
    iterations: int
    n: float
    objective_name: str
    objective: float
    weights: Array
    means: Array
    log_likelihood: float | None
    n_parameters: int | None
    bic: float | None
    aic: float | None
    icl: float | None
    sabic: float | None
    entropy: float | None
    within_ss: float | None
    variance_explained: float | None
    medoids: list[int] | None
    total_cost: float | None
    degenerate: list[Degeneracy]
    notes: list[str]
    _run: Run = field(kw_only=True)
    _found_covariances: Covariances | None = field(kw_only=True)
    """None if they only describe the clusters, and nothing else needed them."""
    _own: dict[str, Any] = field(kw_only=True)
    """What a plain Gaussian mixture does not have: the `family`, its parameters and the `noise_weight`."""

    def __getattr__(self, name: str) -> Any:
        if name not in (*OWN_FIELDS, *CHAIN_FIELDS) and name not in vars(self).get("_own", ()):
            raise AttributeError(f"'Result' object has no attribute {name!r}")
        settings = self._run.settings
        value = self._own.get(name, settings.family.name if name == "family" and settings.is_mixture else None)
        if name in TABLE_FIELDS or not isinstance(value, list):
            return value
        is_ragged = name in settings.family.parameters and settings.family.parameters[name].levels
        return [np.array(table) for table in value] if is_ragged else np.array(value)

    @cached_property
    def covariances(self) -> Array:
        """(K, d, d). A family that has none of its own gives those of the rows that have each label."""
        run = self._run
        if (count := self.k * run.data.d**2) > MOST_ENTRIES:
            raise refusal(TOO_MANY_ENTRIES, count=count)
        if run.settings.is_mixture and run.settings.family.takes_covariance:
            return self._covariances.matrices
        if isinstance(self._covariances, Matrices):
            return self._covariances.values
        return self._described_clusters(diagonal=False).values

    @property
    def model(self) -> str | None:
        """How rows get their components: "mixture" or "hmm"."""
        return self._run.settings.model if self._run.settings.is_mixture else None

    @property
    def expected_stays(self) -> "Array | None":
        """(K,): how many steps a visit to each state of a chain lasts. It is infinite if the state is never left."""
        stays = self._own.get("expected_stays")
        return None if stays is None else np.array([stay or np.inf for stay in stays])

    @cached_property
    def _covariances(self) -> Covariances:
        return self._found_covariances or self._described_clusters(diagonal=self._run.data.d > WIDE)

    def _described_clusters(self, diagonal: bool) -> Covariances:
        run = self._run
        return described_clusters(algorithm_for(replace(run.data, memo={}), run.settings), run.last, diagonal)

    @property
    def deviations(self) -> Array:
        """(K, d): the roots of the diagonals of `covariances`, which it does not need to make."""
        return np.sqrt(np.maximum(self._covariances.variances, 0.0))

    @cached_property
    def labels(self) -> Indices:
        """The best component for each row, counting from 0. Noise and dropped rows get -1."""
        return self.predict()

    @cached_property
    def history(self) -> list[dict[str, Any]]:
        """Every iteration as strict JSON. Entry 0 is the start, and any entry can be given as `start`."""
        return [snapshot(self._run.data, state) for state in self._run.states()]

    @property
    def cluster_names(self) -> list[str] | None:
        """A name for each component, if the fit had known labels."""
        names = self._own.get("cluster_names")
        return None if names is None else list(names)

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names of the columns, if they were given."""
        return self._run.data.names

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON: no NaN, no infinity and no NumPy types."""
        entries = {}
        for name in (*(item.name for item in fields(self) if not item.kw_only), "labels"):
            value = getattr(self, name)
            entries[name] = value.tolist() if isinstance(value, np.ndarray) else value
            if name == "means":
                entries["covariances"] = written(self._covariances).tolist()
        return {
            **entries,
            **self._own,
            "degenerate": [{**fault._asdict(), "rows": list(fault.rows)} for fault in self.degenerate],
            "notes": list(self.notes),
            "history": [snapshot(self._run.data, state) for state in self._run.states()],
        }

    def _as_start(self) -> dict[str, Any]:
        names = ("status", "log_likelihood", "covariance", "weights", "means", "medoids")
        return {name: getattr(self, name) for name in names} | {"covariances": written(self._covariances)} | self._own

    def predict(self, points: Any = None, **by_row: Any) -> Indices:
        """The best component for each of `points`, or for each row that was fitted.

        If the fit has `trials` for each row, new points have them as a column, or they are given as `trials=...`.
        A chain gives the Viterbi path. New points are one sequence, unless they have `sequences` in the same way.
        """
        predictor, table = self._run.predictor.asked(points, by_row)
        labels = predictor.predict(table)
        predictor.warn(table)
        return labels

    def predict_proba(self, points: Any = None, **by_row: Any) -> Array:
        """(n, K): each component's probability under a mixture; ones and zeros for k-means and k-medoids.

        A noise component adds a last column. A row that was dropped has zeros.
        """
        predictor, table = self._run.predictor.asked(points, by_row)
        probabilities = predictor.predict_proba(table)
        predictor.warn(table)
        return probabilities

    def score_samples(self, points: Any = None, **by_row: Any) -> Array:
        """The natural logarithm of the mixture's density at each point. A row that was dropped has NaN."""
        predictor, table = self._run.predictor.asked(points, by_row)
        return predictor.score_samples(table)

    def impute(self, points: Any = None, **by_row: Any) -> Array:
        """The points with each missing cell replaced by its expected value, given the rest of its row."""
        predictor, table = self._run.predictor.asked(points, by_row)
        return predictor.decoded(predictor.impute(table))

    def predict_response(self, points: Any = None) -> Forecast:
        """For a regression: the response to be expected at these predictors, as the `mean` and by component."""
        predictor, points, _ = self._run.predictor.in_order(points, {})
        return predictor.predict_response(points)

    def sample(self, n: int = 1, seed: int = 0) -> tuple[Array, Indices]:
        """Draw `n` points (n, d) from the mixture. Returns them with the component that each came from."""
        points, labels = self._run.predictor.sample(n, seed)
        return self._run.predictor.decoded(points), labels

    def rank_columns(self) -> list[tuple[str | int, float]]:
        """Each column, by name or else by number, with the share of its variance between the clusters. Best first."""
        found = Separation(self._run.predictor)
        return [(self.columns[at] if self.columns else at, float(found.shares[at])) for at in found.ranking]

    def __repr__(self) -> str:
        return f"<Result: {self.algorithm}, k={self.k}, {self.status}, {self.objective_name} {self.objective:.7g}>"

    def __str__(self) -> str:
        tables = table_lines(self._table())
        if self._run.settings.is_chain:
            tables += ["", *table_lines(chain_table(self))]
        return "\n".join([*self._heading(), *tables, *(f"Note: {note}" for note in self.notes)])

    def _table(self) -> list[list[str]]:
        return component_table(
            self, self._run.settings.family, self.columns or [f"x{column + 1}" for column in range(self._run.data.d)]
        )

    def _heading(self) -> list[str]:
        title = self._run.settings.traits.label
        if (timeline := self._run.data.timeline) is not None:
            title += f", hidden Markov model of {plural(len(timeline.starts), 'sequence')}"
        title += f", family {self.family}" if self.family not in (None, OPTIONS["family"].default) else ""
        shape = f", {self.covariance} covariance" if self.covariance else ""
        ending = {"max_iter": "stopped"}.get(self.status, self.status)
        ending += f" after {plural(self.iterations, 'iteration')}"
        if self._run.starts > 1:
            ending = f"best of {self._run.starts:,} starts, last run {ending}"
        figures = {self.objective_name: self.objective, "log-likelihood": self.log_likelihood}
        figures |= {
            "BIC": self.bic,
            "AIC": self.aic,
            "ICL": self.icl,
            "SABIC": self.sabic,
            "entropy": self.entropy and round(self.entropy, 3),
            "noise weight": self.noise_weight and round(self.noise_weight, 6),
        }
        if not self._run.settings.is_mixture:
            figures["variance explained"] = self.variance_explained
        return [
            f"{title}, k = {self.k}{shape}, n = {self.n:,.10g}: {ending}",
            ", ".join(f"{name} {figure(value)}" for name, value in figures.items() if value is not None),
            *what_was_given(self._run.data, self._run.settings),
        ]


def run_of(result: Fitted) -> Run:
    return result._run
