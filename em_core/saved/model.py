"""A model that was read from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from em_core.data import any_table
from em_core.data.arrays import Array, Indices
from em_core.data.checks import as_points, is_frame, names_of
from em_core.data.frames import cells_of, columns_of
from em_core.data.row_values import place_of
from em_core.messages import Message, Template, plural
from em_core.results.prediction import Forecast, Predictor, check_response
from em_core.saved.columns import find_columns
from em_core.settings.checked import make_settings

RENAME_THE_COLUMNS = Template("Add or rename what is lacking. An array is taken in the model's order.")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A saved fit. Its methods are those of a `Result`, but they find the columns of a data frame by name."""

    columns: tuple[str, ...] | None
    settings: Mapping[str, Any]
    """Those of the fit that had an effect, with `k`."""
    parameters: Mapping[str, Any]
    """With the keys of a result, in the units of the data."""
    cluster_names: list[str] | None = None
    """A name for each component, if the fit had known labels."""
    _predictor: Predictor = field(kw_only=True)
    _usual: float | None = field(kw_only=True)
    """The mean log density of the rows that it was fitted to."""

    def predict(self, points: Any, **by_row: Any) -> Indices:
        """The best component for each point, counting from 0. Noise and dropped rows get -1."""
        predictor, table = self._asked(points, by_row)
        labels = predictor.predict(table)
        predictor.warn(table)
        return labels

    def predict_proba(self, points: Any, **by_row: Any) -> Array:
        """(n, K): each component's probability. A noise component adds a last column."""
        predictor, table = self._asked(points, by_row)
        probabilities = predictor.predict_proba(table)
        predictor.warn(table)
        return probabilities

    def score_samples(self, points: Any, **by_row: Any) -> Array:
        """The natural logarithm of the mixture's density at each point."""
        predictor, table = self._asked(points, by_row)
        return predictor.score_samples(table)

    def impute(self, points: Any, **by_row: Any) -> Array:
        """The points with each missing cell replaced by its expected value, in the order of `columns`."""
        predictor, table = self._asked(points, by_row)
        return predictor.decoded(predictor.impute(table))

    def predict_response(self, points: Any) -> Forecast:
        """For lines: the response to be expected at these predictors, as the mixture's `mean` and on each line."""
        check_response(self._predictor.settings)
        predictor, points, _ = self._predictor.in_order(points, {})
        wanted = self.columns
        # A chain learns its state from the earlier responses, if the table has them.
        if wanted and not (predictor.settings.is_chain and place_of(wanted[-1], names_of(points)) is not None):
            wanted = wanted[:-1]
        return predictor.predict_response(_by_name(points, wanted))

    def sample(self, n: int = 1, seed: int = 0) -> tuple[Array, Indices]:
        """Draw `n` points (n, d). Returns them with the component that each came from."""
        points, labels = self._predictor.sample(n, seed, predictors="normal")
        return self._predictor.decoded(points), labels

    @property
    def levels(self) -> list[list[str] | None] | None:
        """Each column's levels, or None for one of numbers, if the model has a family for each column."""
        return [None if it is None else list(it) for it in self._predictor.settings.family.column_levels] or None

    def _asked(self, points: Any, by_row: Mapping[str, Any]) -> tuple[Predictor, Array]:
        predictor, points, by_row = self._predictor.in_order(points, by_row)
        return predictor, self._table(points, by_row)

    def _table(self, points: Any, by_row: Mapping[str, Any]) -> Array:
        is_apart = by_row and self._predictor.settings.family.given_column
        wanted = self.columns[:-1] if self.columns and is_apart else self.columns
        table = self._predictor.table_of(
            _by_name(points, wanted, bool(self._predictor.settings.family.categories)), by_row
        )
        return as_points(table, self.columns, self._predictor.missing != "refuse")

    def __repr__(self) -> str:
        data, settings, _ = self._predictor
        family = f", {settings.family.name}" * settings.is_mixture
        return f"<Model: {settings.algorithm}{family}, k={settings.k}, {plural(data.d, 'column')}>"


def _by_name(points: Any, wanted: Sequence[str] | None, has_text: bool = False) -> Any:
    """Pick the `wanted` columns of a table that has names."""
    names = names_of(points)
    # A frame without names numbers its columns.
    if not names or not wanted or (names == tuple(map(str, range(len(names)))) and not set(wanted) <= set(names)):
        return points
    places = find_columns(wanted, names, "points", Message(RENAME_THE_COLUMNS))
    if has_text:
        every = any_table.columns_of(points)
        return any_table.Columns(every[at] for at in places)
    if not is_frame(points):
        return np.asarray(points)[:, places]
    columns = columns_of(points)
    return cells_of([columns[at] for at in places], wanted)


def predictor_in(model: Model) -> Predictor:
    return model._predictor


def usual_density(model: Model) -> float | None:
    return model._usual


def described(model: Model) -> str:
    data, settings, _ = model._predictor
    parts = [settings.traits.label, *[f"family {settings.family.name}"] * (not settings.has_default_family)]
    parts += [f"k = {settings.k}", *[f"{settings.covariance} covariance"] * ("covariance" in model.settings)]
    if settings.is_chain:
        parts.insert(1, "hidden Markov model")
    parts += ["with noise"] * settings.noise + ["standardised"] * settings.standardize
    return f"{', '.join(parts)}, fitted to {plural(round(data.total), 'row')}"


def keeping_gaps(model: Model) -> Model:
    """The same model for rows with missing cells, whether or not it was fitted to such rows. Not every model can."""
    settings = {**model.settings, "missing": "keep"}
    make_settings(**settings)
    predictor = model._predictor._replace(settings=replace(model._predictor.settings, missing="keep"))
    return replace(model, settings=settings, _predictor=predictor)
