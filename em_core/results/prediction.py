"""What a fit says of any rows. A result and a saved model share it."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.checks import MAX_CELLS, as_numbers, as_points, check_order, names_of
from em_core.data.dataset import Dataset
from em_core.data.row_values import place_of, with_given_last
from em_core.data.scores import normalize
from em_core.families import is_built_in
from em_core.families.density_notes import IMPOSSIBLE_NEW_ROWS, impossible_rows
from em_core.kernels.distances import check_directions, space_of
from em_core.messages import Message, Template, refusal
from em_core.models.mixture import noise_box
from em_core.results.summary import filled, softened
from em_core.results.unseen_values import veto_notes
from em_core.runs.beginning import algorithm_for
from em_core.runs.preparation import rows_left_out
from em_core.settings.applicability import can_keep_gaps
from em_core.settings.checked import OPTIONS, Settings, check_value

Values = TypeVar("Values", Array, Indices)

OTHER_WIDTH = Template(
    "points has {count:plural column}, and the fit has {d}. "
    "Give a table with the same columns; one point is [[x, y, ...]]."
)
NOTHING_TO_IMPUTE = Template('impute needs a fit that keeps missing cells. Fit with `missing` set to "keep".')
NO_DENSITY = Template('{method} needs a density, and "{algorithm}" has none. Fit with the algorithm "em".')
NO_RESPONSE = Template('This model has no response to predict. Fit with `family` set to "lines" or "networks".')
NOT_BY_ROW = Template("{name:setting} can be given with new points only if the fit had it for each row. Leave it out.")
NEEDS_ROW_VALUES = Template(
    "This fit has {setting:setting} for each row. Give {columns:plural column} of counts and {setting}=..., "
    "or a table with the {setting} as one more column, the last."
)
OTHER_PREDICTORS = Template(
    "points has {count:plural column}, and the fit has {predictors:plural predictor}. "
    "Give the predictors, with or without the response after them; one row is [[x, ...]]."
)


class Forecast(NamedTuple):
    """The response to be expected at some predictors. A row that lacks a predictor has NaN."""

    mean: Array
    """(n,): the mixture's. It can lie between the lines, where no row does."""
    components: Array
    """(n, K): each line's value."""


class Predictor(NamedTuple):
    """Where `points` is None, the methods take the rows of `data`. Those of `Result` say what they return."""

    data: Dataset
    settings: Settings
    fit: Any

    def in_order(self, points: Any, by_row: Mapping[str, Any]) -> "tuple[Predictor, Any, Mapping[str, Any]]":
        """Take what says how new points are ordered. Returns the predictor for that order, and what is left."""
        return self, points, by_row

    def asked(self, points: Any, by_row: Mapping[str, Any]) -> "tuple[Predictor, Any]":
        """Give the predictor and the table for the arguments of a result's method."""
        predictor, points, by_row = self.in_order(points, by_row)
        return predictor, predictor.table_of(points, by_row)

    def table_of(self, points: Any, by_row: Mapping[str, Any]) -> Any:
        """Give new points the fit's last column, if it has a setting's values: from `by_row`, or found by its name."""
        data, given = self.data, self.settings.family.given_column
        for name in by_row:
            if given is None or name != given.setting or points is None:
                raise refusal(NOT_BY_ROW, name=name)
        points = self._without_labels(points)
        if points is not None and (self.settings.family.categories or data.used):
            return self._coded(points)
        if given is None or points is None:
            return points
        names: Any = names_of(points)
        table = as_points(points, names, gaps=True)
        if by_row:
            values = as_numbers(by_row[given.setting], given.setting, (), gaps=True)
            each = values.ravel() if values.ndim else np.full(len(table), values)
            table, names = with_given_last(table, names, given, each)
        elif place_of(given.name, names) is not None:
            table, names = with_given_last(table, names, given, None)
        if table.shape[1] != data.d:
            raise refusal(NEEDS_ROW_VALUES, setting=given.setting, columns=data.d - 1)
        check_order(names and names[:-1], data.names and data.names[:-1])
        return table

    def _without_labels(self, points: Any) -> Any:
        """Leave out the column that had the fit's known labels. New rows are judged by their values alone."""
        column = None if self.data.labelling is None else self.data.labelling.column
        names = names_of(points) or ()
        if column not in names or column in (self.data.names or ()):
            return points
        from em_core.data.known import split_column

        return split_column(points, names.index(column))[1]

    def _coded(self, points: Any) -> Array:
        """Code new rows as the fitted ones were, and warn of levels that those lacked."""
        from em_core.data.any_table import coded_like, depth_of_user, fitted_columns

        data = self.data
        columns = fitted_columns(points, data.names, data.used)
        if len(columns) != data.d:
            raise refusal(OTHER_WIDTH, count=len(columns), d=data.d)
        table = coded_like(columns, self.settings.family.column_levels or [None] * data.d, data.names)
        for note in table.notes:
            warnings.warn(str(note), stacklevel=depth_of_user())
        return np.asarray(table)

    def decoded(self, points: Array) -> Array:
        """Put levels in the place of codes. If any level is text, the table holds objects."""
        if not self.settings.family.categories:
            return points
        from em_core.data.levels import decoded

        return np.asarray(decoded(points, self.settings.family.column_levels))

    def predict(self, points: Any) -> Indices:
        table, dropped = self._checked(points)
        return _without(dropped, self._algorithm(table).labels(self.fit, table), -1)

    def predict_proba(self, points: Any) -> Array:
        table, dropped = self._checked(points)
        blocks = softened(self._algorithm(table)).responsibilities(self.fit, table)
        return _without(dropped, np.concatenate([block.T for _, block in blocks]), 0.0)

    def score_samples(self, points: Any) -> Array:
        table, dropped = self._checked(points)
        blocks = EM.scores(self._em("score_samples", table), self.fit, table)
        return _without(dropped, np.concatenate([normalize(block) for _, block in blocks]), np.nan)

    def predict_response(self, points: Any) -> Forecast:
        data = self.data
        check_response(self.settings)
        table = data.points if points is None else as_points(points, None, gaps=True)
        if table.shape[1] not in (data.d - 1, data.d):
            raise refusal(OTHER_PREDICTORS, count=table.shape[1], predictors=data.d - 1)
        check_order(names_of(points), data.names and data.names[: table.shape[1]])
        rows = np.column_stack([table[:, : data.d - 1], np.full(len(table), np.nan)])
        if points is None and self.settings.missing == "drop" and data.dropped is not None:
            rows[data.dropped] = np.nan  # The data set has medians in their gaps.
        em = self._em("predict_response", rows)
        lines = em.family.means_given(data.coordinates_of(rows).T, self.fit.mixture.components)[..., 0].T
        return Forecast(filled(em, self.fit, rows)[:, -1], lines * data.scale[-1] + data.origin[-1])

    def left_out(self, points: Array) -> Mask:
        """Find the new rows (n, d) that get no label and no score."""
        return rows_left_out(np.isnan(points), replace(self.settings, missing=self.missing))

    def notes(self, points: Any) -> list[Message]:
        """Say what is doubtful about the labels of new points, which `predict` has accepted."""
        family = self.settings.family
        has_counts = np.any(family.whole_numbers)
        if points is None or not self.settings.is_mixture or (is_built_in(family) and not has_counts):
            return []
        table = as_points(points, None, gaps=True)
        em, mixture, left_out = self._em("predict", table), self.fit.mixture, self.left_out(table)
        if is_built_in(family):
            return veto_notes(em, mixture, table, left_out)
        if self.settings.noise or left_out.all():
            return []
        log_densities = em.family.log_density(self.data.coordinates_of(table[~left_out]), mixture.components)
        rows = np.flatnonzero(~left_out)[impossible_rows(log_densities)].tolist()
        return [Message(IMPOSSIBLE_NEW_ROWS, rows=rows)] if rows else []

    def warn(self, points: Any) -> None:
        """Give the `notes` as warnings to the user's code, which is two calls up."""
        for note in self.notes(points):
            warnings.warn(str(note), stacklevel=3)

    def impute(self, points: Any) -> Array:
        table = self._checked(points)[0]
        if self.missing != "keep" or (points is None and self.settings.missing != "keep"):
            raise refusal(NOTHING_TO_IMPUTE)
        table = self.data.points if table is None else table
        return filled(self._algorithm(table), self.fit, table, self.data.given_known if points is None else None)

    def sample(self, n: int, seed: int, predictors: "str | Array" = "rows") -> tuple[Array, Indices]:
        """A conditional family's `predictors` are drawn from the "rows", the "box" or a "normal", or are (n, d)."""
        family, data, mixture = self._em("sample").family, self.data, self.fit.mixture
        n = check_value(OPTIONS["seed"]._replace(name="n", range=(1, MAX_CELLS // 20 // data.d)), n)
        rng = sampling.stream(check_value(OPTIONS["seed"], seed))
        labels = sampling.pick(rng, np.append(mixture.weights, [mixture.noise_weight] * self.settings.noise), n)
        noise = labels == self.settings.k
        x = self.emitted(labels * ~noise, rng, predictors)
        if noise.any():
            box, columns = noise_box(family), family.declared.modelled
            shares = sampling.uniform(rng, int(noise.sum()), len(box))
            largest = family.declared.largest_by_row(x[noise].T)
            low, widths = (data.noise_bounds[0, columns], box) if largest is None else (0.0, largest[:, None] + 1)
            uniform = low + widths * shares
            x[noise, columns] = np.where(family.declared.whole_numbers, np.floor(uniform), uniform)
            labels[noise] = -1
        return data.outward(x), labels

    def emitted(self, labels: Indices, rng: Random, predictors: "str | Array") -> Array:
        """Draw a row from the component of each label, as (n, d) in the data set's coordinates."""
        family = self._em("sample").family
        components = self.fit.mixture.components
        if not family.declared.conditional or (isinstance(predictors, str) and predictors == "rows"):
            return family.sample(components, labels, rng)
        if isinstance(predictors, str):
            return family.sample_given(_like(self.data, len(labels), rng, predictors), components, labels, rng)
        return family.sample_given(self.data.inward(predictors), components, labels, rng)

    @property
    def missing(self) -> str:
        """What becomes of a new row with a gap. A fit of complete rows labels it by its other cells, if it can."""
        settings = self.settings
        return "keep" if settings.missing == "refuse" and can_keep_gaps(settings.values()) else settings.missing

    def _algorithm(self, table: "Array | None" = None) -> Clustering[Any]:
        """The new rows in `table` may have gaps even if the fitted ones had none."""
        data = self.data
        if data.gaps is None and table is not None and np.isnan(table.min()):
            data = replace(data, gaps=np.zeros(data.x.shape, dtype=bool))
        return algorithm_for(data, self.settings)

    def _em(self, method: str, table: "Array | None" = None) -> EM:
        if not isinstance(algorithm := self._algorithm(table), EM):
            raise refusal(NO_DENSITY, method=method, algorithm=self.settings.algorithm)
        return algorithm

    def _checked(self, points: Any) -> "tuple[Array | None, Mask | None]":
        """The points as a table, and which of them are dropped. Under "drop", a fitted row stands in for those."""
        data, settings = self.data, self.settings
        if points is None:
            return None, data.dropped
        names = names_of(points)
        if names and len(names) > data.d:  # Its further columns may hold text, which is then not the fault.
            raise refusal(OTHER_WIDTH, count=len(names), d=data.d)
        check_order(names, data.names, depth=5)
        table = as_points(points, None, self.missing != "refuse")
        if table.shape[1] != data.d:
            raise refusal(OTHER_WIDTH, count=table.shape[1], d=data.d)
        dropped = self.left_out(table)
        if settings.missing == "drop":
            if settings.is_mixture:
                settings.family.check(np.where(dropped[:, None], np.nan, table), data.names)
            table = np.where(dropped[:, None], data.points[0 if data.kept is None else data.kept[0]], table)
        elif settings.is_mixture:
            self._em("predict").family.check(table, data.names)
        if settings.is_cosine:
            check_directions(space_of(data, "cosine", settings.standardize).embed(table))
        return table, dropped


def predictor_for(data: Dataset, settings: Settings, fit: Any) -> Predictor:
    if not settings.is_chain:
        return Predictor(data, settings, fit)
    from em_core.results.chain_prediction import ChainPredictor

    return ChainPredictor(data, settings, fit)


def check_response(settings: Settings) -> None:
    """Refuse a model that has no response to predict."""
    if not settings.family.is_regression:
        raise refusal(NO_RESPONSE)


def _without(dropped: "Mask | None", values: Values, filler: float) -> Values:
    if dropped is not None:
        values[dropped] = filler
    return values


def _like(data: Dataset, n: int, rng: Random, kind: str) -> Array:
    """(n, d): uniform in the data's box, or normal with their mean and covariance."""
    if kind == "box":
        return data.low + (data.high - data.low) * sampling.uniform(rng, n, data.d)
    variances, axes = np.linalg.eigh(data.covariance)
    rows: Array = data.mean + (sampling.normal(rng, n, data.d) * np.sqrt(np.maximum(variances, 0.0))) @ axes.T
    return rows
