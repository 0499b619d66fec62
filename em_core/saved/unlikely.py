"""The rows that a mixture explains worst."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.families.categorical import BoundCategorical, probabilities_of
from em_core.families.counts import LEAST
from em_core.families.gaussian import LOG_TWO_PI
from em_core.families.incomplete import patterns
from em_core.families.parts import parts_of
from em_core.models.mixture import noise_box
from em_core.results.prediction import Predictor


class UnlikelyRow(TypedDict):
    """`value` is the cell, in a modelled `column`, that is most deviations from the mean of the likeliest component.

    In a category it is the code of the `level`.
    """

    row: int
    line: int | None
    label: int
    log_density: float
    column: str
    value: float
    level: NotRequired[str]


def least_likely(
    predictor: Predictor, points: Array, names: Sequence[str], lines: "Indices | None", log_densities: Array, count: int
) -> list[UnlikelyRow]:
    """The `count` least likely of `points`, the least first. One whose log density is NaN is not listed."""
    completed = log_densities - _entropy_of_gaps(predictor, points)
    rows = np.argsort(completed, kind="stable")[: min(count, int((~np.isnan(log_densities)).sum()))]
    if not len(rows):
        return []
    data, settings, fit = predictor
    if settings.is_chain:  # A row's state depends on its neighbours.
        labels = components = predictor.predict(points)[rows]
    else:
        labels = predictor.predict(points[rows])
        components = predictor.predict_proba(points[rows])[:, : settings.k].argmax(axis=1)
    x, modelled = data.inward(points[rows]), settings.family.modelled
    distances = np.nan_to_num(fit.family.cell_distances(x, fit.mixture.components, components), nan=-1.0)
    columns = np.arange(data.d)[modelled][distances.argmax(axis=1)]
    listed: list[UnlikelyRow] = [
        {
            "row": int(row),
            "line": None if lines is None else int(lines[row]),
            "label": int(label),
            "log_density": float(log_densities[row]),
            "column": names[column],
            "value": float(points[row, column]),
        }
        for row, label, column in zip(rows, labels, columns, strict=True)
    ]
    for entry, column in zip(listed, columns.tolist(), strict=True):
        if column in settings.family.categories:
            entry["level"] = (settings.family.column_levels[column] or ())[int(entry["value"])]
    return listed


def _entropy_of_gaps(predictor: Predictor, points: Array) -> Array:
    """How much lower each row's log density is expected to be once its missing cells are known.

    Densities of different cells have different units, so without this the units would decide how a row with gaps ranks.
    """
    data, settings, fit = predictor
    entropies = np.zeros(len(points))
    incomplete = np.flatnonzero(np.isnan(points).any(axis=1) & ~predictor.left_out(points))
    if not len(incomplete):
        return entropies
    shares = (
        predictor.predict_proba(points)[incomplete]
        if settings.is_chain
        else predictor.predict_proba(points[incomplete])
    )
    if settings.family.made_for_table:
        each = shares[:, : settings.k] @ _entropy_by_column(predictor)
        entropies[incomplete] = (each * np.isnan(points[incomplete])).sum(axis=1)
        return entropies
    if settings.family.discrete:
        entropies[incomplete] = _entropy_of_counts(predictor, points[incomplete], shares)
        return entropies
    for observed, rows in patterns(~np.isnan(points[incomplete].T)):
        # Given the observed cells, the determinant of the missing ones is that of all over that of the observed.
        covariances = fit.moments.covariances
        sizes = covariances.log_determinants - covariances.marginal(observed).log_determinants
        each = ((~observed).sum() * (LOG_TWO_PI + 1) + sizes) / 2
        if settings.noise:
            each = np.append(each, np.log(noise_box(fit.family)[~observed]).sum())
        entropies[incomplete[rows]] = shares[rows] @ each + np.log(data.scale[~observed]).sum()
    return entropies


def _entropy_by_column(predictor: Predictor) -> Array:
    """Give (K, d) that of each column alone: a category's own, and for numbers that of a Gaussian as wide."""
    data, settings, fit = predictor
    spreads = 2 * np.pi * np.e * fit.moments.covariances.variances * data.scale**2
    entropies: Array = np.log(spreads + settings.family.whole_numbers) / 2
    for part, bound, own in parts_of(fit.family, fit.mixture.components):
        if isinstance(bound, BoundCategorical):
            for column, table in zip(part.columns, bound.tables(probabilities_of(own)), strict=True):
                entropies[:, column] = -(table * np.log(np.maximum(table, LEAST))).sum(axis=1)
    return entropies


def _entropy_of_counts(predictor: Predictor, points: Array, shares: Array) -> Array:
    """That of a Gaussian with the count's variance, but never below 0: a count that is certain adds nothing."""
    _, settings, fit = predictor
    gaps, entropies = np.isnan(points[:, settings.family.modelled]), np.zeros(len(points))
    for component in range(settings.k):
        variances = fit.family.moments_given(points, fit.mixture.components, np.full(len(points), component))[1]
        entropies += shares[:, component] * (gaps * np.log1p(2 * np.pi * np.e * variances)).sum(axis=1) / 2
    if settings.noise:
        largest = settings.family.largest_by_row(points.T)
        counts = noise_box(fit.family) if largest is None else largest[:, None] + 1
        entropies += shares[:, -1] * (gaps * np.log(counts)).sum(axis=1)
    return entropies
