"""The rows that a mixture explains worst."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.families.gaussian import LOG_TWO_PI
from em_core.families.incomplete import patterns
from em_core.models.mixture import noise_box
from em_core.results.prediction import Predictor


class UnlikelyRow(TypedDict):
    """`value` is the cell, in a modelled `column`, that is most deviations from the mean of the likeliest component."""

    row: int
    line: int | None
    label: int
    log_density: float
    column: str
    value: float


def least_likely(
    predictor: Predictor, points: Array, names: Sequence[str], lines: "Indices | None", log_densities: Array, count: int
) -> list[UnlikelyRow]:
    """The `count` least likely of `points`, the least first. One whose log density is NaN is not listed."""
    completed = log_densities - _entropy_of_gaps(predictor, points)
    rows = np.argsort(completed, kind="stable")[: min(count, int((~np.isnan(log_densities)).sum()))]
    if not len(rows):
        return []
    data, settings, fit = predictor
    components = predictor.predict_proba(points[rows])[:, : settings.k].argmax(axis=1)
    means, variances = fit.moments.means[components], fit.moments.covariances.variances[components]
    distances = np.nan_to_num(np.abs(data.inward(points[rows]) - means) / np.sqrt(variances), nan=-1.0)
    columns = np.arange(data.d)[settings.family.modelled][distances[:, settings.family.modelled].argmax(axis=1)]
    return [
        {
            "row": int(row),
            "line": None if lines is None else int(lines[row]),
            "label": int(label),
            "log_density": float(log_densities[row]),
            "column": names[column],
            "value": float(points[row, column]),
        }
        for row, label, column in zip(rows, predictor.predict(points[rows]), columns, strict=True)
    ]


def _entropy_of_gaps(predictor: Predictor, points: Array) -> Array:
    """How much lower each row's log density is expected to be once its missing cells are known.

    Densities of different cells have different units, so without this the units would decide how a row with gaps ranks.
    """
    data, settings, fit = predictor
    entropies = np.zeros(len(points))
    incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
    if settings.missing != "keep" or not len(incomplete):
        return entropies
    shares = predictor.predict_proba(points[incomplete])
    for observed, rows in patterns(~np.isnan(points[incomplete].T)):
        # Given the observed cells, the determinant of the missing ones is that of all over that of the observed.
        covariances = fit.moments.covariances
        sizes = covariances.log_determinants - covariances.marginal(observed).log_determinants
        each = ((~observed).sum() * (LOG_TWO_PI + 1) + sizes) / 2
        if settings.noise:
            each = np.append(each, np.log(noise_box(fit.family)[~observed]).sum())
        entropies[incomplete[rows]] = shares[rows] @ each + np.log(data.scale[~observed]).sum()
    return entropies
