"""What a fit says of any rows. A result and a saved model share it."""

import warnings
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.checks import MAX_CELLS, as_points, check_order, names_of
from em_core.data.dataset import Dataset
from em_core.data.scores import normalize
from em_core.families.lines import BoundLines
from em_core.kernels.distances import check_directions, space_of
from em_core.messages import Message, Template, refusal
from em_core.models.mixture import noise_box
from em_core.results.summary import filled, softened
from em_core.results.unseen_values import veto_notes
from em_core.runs.beginning import algorithm_for
from em_core.runs.preparation import rows_left_out
from em_core.settings.checked import OPTIONS, Settings, check_value

Values = TypeVar("Values", Array, Indices)

OTHER_WIDTH = Template(
    "points has {count:plural column}, and the fit has {d}. "
    "Give a table with the same columns; one point is [[x, y, ...]]."
)
NOTHING_TO_IMPUTE = Template('impute needs a fit that keeps missing cells. Fit with `missing` set to "keep".')
NO_DENSITY = Template('{method} needs a density, and "{algorithm}" has none. Fit with the algorithm "em".')


class Predictor(NamedTuple):
    """Where `points` is None, the methods take the rows of `data`. Those of `Result` say what they return."""

    data: Dataset
    settings: Settings
    fit: Any

    def predict(self, points: Any) -> Indices:
        table, dropped = self._checked(points)
        return _without(dropped, self._algorithm().labels(self.fit, table), -1)

    def predict_proba(self, points: Any) -> Array:
        table, dropped = self._checked(points)
        blocks = softened(self._algorithm()).responsibilities(self.fit, table)
        return _without(dropped, np.concatenate([block.T for _, block in blocks]), 0.0)

    def score_samples(self, points: Any) -> Array:
        em, (table, dropped) = self._em("score_samples"), self._checked(points)
        blocks = EM.scores(em, self.fit, table)
        return _without(dropped, np.concatenate([normalize(block) for _, block in blocks]), np.nan)

    def notes(self, points: Any) -> list[Message]:
        """Say what is doubtful about the labels of new points, which `predict` has accepted."""
        if points is None or not isinstance(em := self._algorithm(), EM):
            return []
        return veto_notes(em, self.fit.mixture, points)

    def warn(self, points: Any) -> None:
        """Give the `notes` as warnings to the user's code, which is two calls up."""
        for note in self.notes(points):
            warnings.warn(str(note), stacklevel=3)

    def impute(self, points: Any) -> Array:
        table = self._checked(points)[0]
        if self.settings.missing != "keep":
            raise refusal(NOTHING_TO_IMPUTE)
        return filled(self._algorithm(), self.fit, self.data.points if table is None else table)

    def sample(self, n: int, seed: int, predictors: str = "rows") -> tuple[Array, Indices]:
        """Lines do not model their `predictors`. They are drawn from the "rows", the "box" or a "normal"."""
        family, data, mixture = self._em("sample").family, self.data, self.fit.mixture
        n = check_value(OPTIONS["seed"]._replace(name="n", range=(1, MAX_CELLS // 20 // data.d)), n)
        rng = sampling.stream(check_value(OPTIONS["seed"], seed))
        labels = sampling.pick(rng, np.append(mixture.weights, [mixture.noise_weight] * self.settings.noise), n)
        noise = labels == self.settings.k
        if isinstance(family, BoundLines) and predictors != "rows":
            x = family.respond(_like(data, n, rng, predictors), mixture.components, labels * ~noise, rng)
        else:
            x = family.sample(mixture.components, labels * ~noise, rng)
        if noise.any():
            box = noise_box(family)
            columns = family.declared.modelled
            uniform = data.noise_bounds[0, columns] + box * sampling.uniform(rng, int(noise.sum()), len(box))
            x[noise, columns] = np.floor(uniform) if family.declared.discrete else uniform
            labels[noise] = -1
        return data.outward(x), labels

    def _algorithm(self) -> Clustering[Any]:
        """With `missing="keep"`, new points may have gaps even if the fitted ones had none."""
        data, settings = self.data, self.settings
        keeps = settings.missing == "keep" and data.gaps is None
        return algorithm_for(replace(data, gaps=np.zeros(data.x.shape, dtype=bool)) if keeps else data, settings)

    def _em(self, method: str) -> EM:
        if not isinstance(algorithm := self._algorithm(), EM):
            raise refusal(NO_DENSITY, method=method, algorithm=self.settings.algorithm)
        return algorithm

    def _checked(self, points: Any) -> "tuple[Array | None, Mask | None]":
        """The points as a table, and which of them are dropped. Under "drop", a fitted row stands in for those."""
        data, settings = self.data, self.settings
        if points is None:
            return None, data.dropped
        check_order(names_of(points), data.names, depth=5)
        table = as_points(points, None, settings.missing != "refuse")
        if table.shape[1] != data.d:
            raise refusal(OTHER_WIDTH, count=table.shape[1], d=data.d)
        dropped = rows_left_out(np.isnan(table), settings)
        if settings.missing == "drop":
            table = np.where(dropped[:, None], data.points[0 if data.kept is None else data.kept[0]], table)
        if settings.is_mixture:
            self._em("predict").family.check(table, data.names)
        if settings.is_cosine:
            check_directions(space_of(data, "cosine", settings.standardize).embed(table))
        return table, dropped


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
