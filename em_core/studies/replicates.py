"""Tables that are drawn from a fit, and are like the observed table in all that the fit does not model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from em_core.algorithms.clustering import snapshot
from em_core.data.arrays import Array, Mask
from em_core.data.checks import MAX_CELLS
from em_core.data.dataset import Dataset
from em_core.data.order import RowValues
from em_core.data.timeline import Timeline
from em_core.data.work import Work
from em_core.messages import Template, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.runs.preparation import prepare
from em_core.search.growth import Smaller
from em_core.search.search import search
from em_core.settings.checked import Settings

MOST_CELLS = MAX_CELLS // 20

NOT_COUNTS = Template(
    "The test draws as many rows as the data have, so it needs weights that are whole counts. "
    "{relative:if Relative weights|Fractions} say how rows were sampled, which the fit does not model. "
    "Leave the weights out, or compare by BIC."
)
TOO_LARGE_TO_DRAW = Template(
    "Each simulated table would have {count:,.0f} cells, and the limit is {limit:,}. Test a sample of the rows."
)


@dataclass(frozen=True, eq=False)
class Design:
    """The observed rows that count, each as many times as its weight, and the way in which any such table is fitted."""

    observed: Array
    """(n, d), with NaN in its gaps."""
    columns: Sequence[str]
    settings: Settings
    tallied: bool
    """Whether equal rows are fitted as one row with a count. That is quicker for a table of frequencies."""
    firsts: "Mask | None" = None
    """For a chain, the rows that begin a sequence. It keeps the rows that were not observed, with weight 0."""

    def fit(self, table: Array, k: int, smaller: Result | None = None) -> Work[Result]:
        """Fit the observed table or a replicate, by the same steps. The search begins from any `smaller` fit."""
        settings = replace(self.settings, k=k)
        if self.tallied:
            table, counts = _tally(table)
            settings = replace(settings, sample_weight=counts)
        before = None
        if smaller is not None:
            before = Smaller(snapshot(run_of(smaller).data, run_of(smaller).last), behind=0.0)
        return search(prepare(table, settings, self.columns), settings, before)

    def draw(self, fit: Result, seed: int) -> Array:
        """Draw a replicate from `fit`. It has the observed table's gaps, and the columns that the family is given."""
        predictor = run_of(fit).predictor
        if self.firsts is not None:
            predictor = predictor.in_order(self.observed, {"sequences": self.firsts.cumsum()})[0]
        # A row that lacks what the family is given says nothing, so any value will do to draw it.
        given = np.where(np.isnan(self.observed), np.nanmax(self.observed, axis=0), self.observed)
        table = predictor.sample(len(self.observed), seed, predictors=given)[0]
        table[np.isnan(self.observed)] = np.nan
        return table


def design_of(points: Any, settings: Settings, columns: Sequence[str] | None) -> Design:
    """Check the data as `fit` does, and refuse those that no draw could stand for."""
    data = prepare(points, settings, columns)
    counts = data.row_weights
    if settings.sample_weight is not None and (settings.relative_weights or (counts % 1).any()):
        raise refusal(NOT_COUNTS, relative=settings.relative_weights)
    if data.total * data.d > MOST_CELLS:
        raise refusal(TOO_LARGE_TO_DRAW, count=data.total * data.d, limit=MOST_CELLS)
    if data.timeline is not None:
        return _design_of_chain(data, data.timeline, settings)
    rows = np.repeat(data.row_numbers(np.arange(data.n)), counts.astype(np.intp))
    plain = replace(settings, sample_weight=None, relative_weights=False, row_values={})
    tallied = settings.family.discrete and len(rows) > data.n
    return Design(data.points[rows], _names(data, settings), plain, tallied)


def _design_of_chain(data: Dataset, timeline: Timeline, settings: Settings) -> Design:
    """Repeat each sequence as many times as its weight."""
    copies = timeline.weights[timeline.starts].astype(np.intp)
    starts, lengths = np.repeat(timeline.starts, copies), np.repeat(timeline.lengths, copies)
    ids = np.repeat(np.arange(len(starts)), lengths)
    rows = starts[ids] + np.arange(len(ids)) - ids.searchsorted(ids)
    is_observed = timeline.at_steps(np.ones(data.n))[rows]
    weights = None if is_observed.all() else is_observed
    plain = replace(settings, sample_weight=weights, sequences=RowValues(None, ids), time=None, row_values={})
    return Design(data.points[rows], _names(data, settings), plain, False, timeline.firsts[rows])


def _names(data: Dataset, settings: Settings) -> list[str]:
    """Name the columns. A setting that has a value for each row is the last of them, and is found by its name."""
    names = list(data.names or (f"x{column + 1}" for column in range(data.d)))
    if given := settings.family.given_column:
        names[-1] = given.name
    return names


def _tally(table: Array) -> tuple[Array, Array]:
    """Find the distinct rows and count each. They are compared as bytes, since NaN is not equal to itself."""
    cells = np.ascontiguousarray(np.where(np.isnan(table), np.nan, table))
    keys = cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return cells[firsts], counts.astype(np.float64)
