"""Profiling a table's columns by the clusters of a fit or of a saved model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from em_core.data.any_table import AnyColumn
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.coded import Coded
from em_core.data.dataset import Dataset, KnownLabels
from em_core.data.work import Progress, Work, drain
from em_core.io.tables import COLUMN_LEFT_OUT, COLUMNS_LEFT_OUT, PickedRows
from em_core.messages import Message, Template, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.runs.preparation import WRONG_WEIGHT_COUNT
from em_core.saved.columns import find_columns, plain
from em_core.saved.model import RENAME_THE_COLUMNS, Model, predictor_in
from em_core.settings.checked import OPTIONS, Settings, check_value
from em_core.studies.profiles import traits
from em_core.studies.profiles.columns import Column, LeftOut, Numbers, columns_of_file, named_columns, read_column
from em_core.studies.profiles.measures import Grouping, Measures, in_order, measure_levels, measure_numbers
from em_core.studies.profiles.result import Cluster, Profiles

NOT_A_FIT = Template("fit cannot be of type {kind}. Give what em_core.fit or em_core.load returned.")
MODEL_NEEDS_TABLE = Template("A saved model holds no rows. Give the table to describe.")
OTHER_ROW_COUNT = Template(
    "table has {count:plural row}, and the fit has {n:,}. Give the fitted rows, in their order. "
    "For other rows, save the fit and give what em_core.load returns."
)
OTHER_ROWS = Template(
    "table, column {column:quoted}: its values are not in the order of those that were fitted. "
    "Give the fitted rows, in their order."
)
WRONG_NAMES = Template("names must be a list with a name for each of the {k:plural cluster}.")
NO_ROW_TO_PROFILE = Template("No row has both a cluster and a weight above 0, so there is nothing to describe.")
ROWS_WITHOUT_CLUSTER = Template("{count:plural row} {count:one has|have} no cluster, and {count:one is|are} left out.")


def profile(
    fit: Result | Model,
    table: Any = None,
    *,
    names: Sequence[str] | None = None,
    sample_weight: Any = None,
    progress: Progress = None,
) -> Profiles:
    """Describe each cluster of `fit` by all the columns of `table`, whether they were fitted or not.

    `table` is a data frame, a dict of columns or an array. For a result it has the fitted rows in their order, and by
    default is the fitted points. A saved model labels it first. `names` has one for each cluster.
    A result's own row weights count, unless `sample_weight` is given.
    """
    if isinstance(fit, Result):
        labelled = _fitted_rows(fit, table)
    elif isinstance(fit, Model):
        labelled = _new_rows(fit, table)
    else:
        raise refusal(NOT_A_FIT, kind=type(fit).__name__)
    columns, fitted, labels, dropped, settings = labelled
    weights = settings.sample_weight if isinstance(fit, Result) else None
    if sample_weight is not None:
        weights = check_value(OPTIONS["sample_weight"], sample_weight)
        if len(weights) != len(labels):
            raise refusal(WRONG_WEIGHT_COUNT, count=len(weights), n=len(labels))
    names = fit.cluster_names if names is None else names
    if names is not None and (isinstance(names, str) or not isinstance(names, Collection) or len(names) != settings.k):
        raise refusal(WRONG_NAMES, k=settings.k)
    grouping, notes = grouping_of(labels, dropped, weights, settings)
    read = (read_column(name, column, fitted.get(name, False)) for name, column in columns.items())
    return drain(
        run_profiles(read, len(columns), fitted, grouping, names_of_clusters(settings, names), notes), progress
    )


class Labelled(NamedTuple):
    columns: dict[str, AnyColumn]
    fitted: dict[str, bool]
    """For each of the columns that was fitted, whether it is a category."""
    labels: Indices
    dropped: "Mask | None"
    settings: Settings


def fitted_columns(names: Sequence[str], settings: Settings) -> dict[str, bool]:
    """Say of each fitted column, given in the fit's order, whether it is a category."""
    categories = set(settings.family.categories)
    return {name: at in categories for at, name in enumerate(names)}


def own_columns(data: Dataset, settings: Settings) -> dict[str, AnyColumn]:
    """Give the columns that were fitted."""
    levels = settings.family.column_levels or [None] * data.d
    return named_columns(Coded(data.points, levels), data.names)


def _fitted_rows(fit: Result, table: Any) -> Labelled:
    """Refuse a table that cannot be of the fitted rows."""
    data, settings, _ = run_of(fit).predictor
    own = own_columns(data, settings)
    kinds = fitted_columns(list(own), settings)
    if table is None:
        return Labelled(own, kinds, fit.labels, data.dropped, settings)
    columns = named_columns(table, data.names)
    if (count := len(next(iter(columns.values())).cells)) != len(data.points):
        raise refusal(OTHER_ROW_COUNT, count=count, n=len(data.points))
    # Without names, only a table of the same width can be taken to hold the fitted columns.
    own_names = {plain(name): name for name in own} if data.names or len(columns) == data.d else {}
    pairs = {name: own_names[plain(name)] for name in columns if plain(name) in own_names}
    rows = np.ones(count, dtype=bool) if data.dropped is None else ~data.dropped
    for name, own_name in pairs.items() if data.names else ():
        given = read_column(name, columns[name], kinds[own_name])
        if not _could_be(given, own[own_name].cells, rows):
            raise refusal(OTHER_ROWS, column=name)
    return Labelled(columns, {name: kinds[it] for name, it in pairs.items()}, fit.labels, data.dropped, settings)


def _could_be(given: Column, fitted: Array, rows: Mask) -> bool:
    """Tell whether the `fitted` numbers can have come from a column, perhaps by rescaling, a logarithm or recoding."""
    if isinstance(given, LeftOut):
        return True
    values = given.values if isinstance(given, Numbers) else np.where(given.codes < 0, np.nan, given.codes)
    rows = rows & ~np.isnan(values) & ~np.isnan(fitted)
    values, fitted = values[rows], fitted[rows]
    if not isinstance(given, Numbers):
        order = values.argsort()
        return not np.diff(fitted[order])[np.diff(values[order]) == 0].any()
    return any((np.diff(it[np.lexsort((it, values))]) >= 0).all() for it in (fitted, -fitted))


def _new_rows(model: Model, table: Any) -> Labelled:
    if table is None:
        raise refusal(MODEL_NEEDS_TABLE)
    predictor, columns = predictor_in(model), named_columns(table, model.columns)
    names = list(columns)
    if model.columns:
        names = [names[at] for at in find_columns(model.columns, names, "table", Message(RENAME_THE_COLUMNS))]
    points = np.array([columns[name].cells for name in names], dtype=object).T if isinstance(table, Mapping) else table
    rows = model._table(points, {})
    fitted = fitted_columns(names, predictor.settings)
    return Labelled(columns, fitted, model.predict(points), predictor.left_out(rows), predictor.settings)


def grouping_of(
    labels: Indices, dropped: "Mask | None", weights: "Array | None", settings: Settings
) -> tuple[Grouping, list[Message]]:
    """Make noise a last cluster, and give no weight to the `dropped` rows. Returns a note on those too."""
    weights = np.ones(len(labels)) if weights is None else weights
    notes = []
    if dropped is not None:
        dropped = dropped & (labels < 0)  # A chain gives such a row a state, from its neighbours.
    if dropped is not None and dropped.any():
        weights = weights * ~dropped
        notes.append(Message(ROWS_WITHOUT_CLUSTER, count=int(dropped.sum())))
    if not weights.any():
        raise refusal(NO_ROW_TO_PROFILE)
    count = settings.k + settings.noise
    return Grouping(np.where(labels < 0, count - 1, labels), weights, count), notes


def names_of_clusters(settings: Settings, names: Iterable[Any] | None = None) -> dict[int, str]:
    """Name each label. A cluster whose name is blank is called by its known label, or else by its number."""
    given = dict(enumerate(settings.known.names if isinstance(settings.known, KnownLabels) else ()))
    given |= {label: name for label, name in enumerate(() if names is None else names) if name}
    named = {label: str(given.get(label) or "").strip() or f"Cluster {label + 1}" for label in range(settings.k)}
    return named | ({-1: "Noise"} if settings.noise else {})


def profile_file(
    rows: PickedRows, labels: Indices, dropped: "Mask | None", settings: Settings, names: Iterable[Any] | None = None
) -> Work[Profiles]:
    """Profile all the columns of the file that `rows` were picked from."""
    in_table = rows.rows >= 0  # A chain also has a step for each empty line.
    weights = None if rows.weights is None else rows.weights[in_table]
    grouping, notes = grouping_of(labels[in_table], None if dropped is None else dropped[in_table], weights, settings)
    if unpicked := len(rows.table) - int(in_table.sum()):
        earlier = sum(note.parameters["count"] for note in notes)
        notes = [Message(ROWS_WITHOUT_CLUSTER, count=unpicked + earlier)]
    columns = columns_of_file(rows.table, rows.rows[in_table], fitted_columns(rows.columns, settings))
    count = len(rows.table.columns)
    return run_profiles(columns, count, rows.columns, grouping, names_of_clusters(settings, names), notes)


def run_profiles(
    columns: Iterable[Column],
    count: int,
    fitted: Collection[str],
    grouping: Grouping,
    names: Mapping[int, str],
    notes: Sequence[Message],
) -> Work[Profiles]:
    """Profile `count` columns as work."""
    measured: list[Measures] = []
    found: list[traits.Trait] = []
    left_out: list[LeftOut] = []
    fitted = set(fitted)
    for done, column in enumerate(columns, 1):
        if isinstance(column, LeftOut):
            left_out.append(column)
            continue
        if isinstance(column, Numbers):
            ordered = in_order(column, grouping)
            measures = measure_numbers(column, ordered, grouping, column.name in fitted)
            found += traits.traits_of_numbers(measures, ordered, grouping)
        else:
            measures = measure_levels(column, grouping, column.name in fitted)
            found += traits.traits_of_levels(measures, grouping)
        found += traits.traits_of_gaps(measures, grouping)
        measured.append(measures)
        yield done / count
    clear, sizes = traits.clear_traits(found), grouping.sizes.tolist()
    clusters = [
        Cluster(label, name, sizes[at], sizes[at] / sum(sizes), traits.sentence(at, clear, grouping))
        for at, (label, name) in enumerate(names.items())
    ]
    notes = [*notes, *_left_out_notes(left_out)]
    return Profiles(clusters, [str(note) for note in notes], _columns=measured, _traits=clear, _messages=notes)


def _left_out_notes(columns: Sequence[LeftOut]) -> list[Message]:
    notes = []
    for _, alike in groupby(sorted(columns, key=lambda it: str(it.reason)), lambda it: str(it.reason)):
        first, *others = alike
        if others:
            names = [column.name for column in (first, *others)]
            notes.append(Message(COLUMNS_LEFT_OUT, columns=names, reason=first.reason))
        else:
            notes.append(Message(COLUMN_LEFT_OUT, column=first.name, reason=first.reason))
    return notes
