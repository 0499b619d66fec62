"""Check data against settings, and say what is awkward about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data import inspection
from em_core.data.arrays import Array, Indices, Mask, middle
from em_core.data.bulk import bulk_of, rows_beyond
from em_core.data.checks import WIDE, WRONG_COLUMN_NAMES, as_points, check_order, check_same_rows, column_name, names_of
from em_core.data.coded import Coded
from em_core.data.dataset import Dataset, Scaling, make_dataset
from em_core.data.row_values import with_given_last
from em_core.families import bind, bound_class, is_built_in
from em_core.families.density import BoundDensity
from em_core.families.family import Family
from em_core.messages import Message, Template, refusal
from em_core.settings.checked import Settings, check_family, make_settings
from em_core.settings.explicit_start import Start
from em_core.settings.options import ORDER_SETTINGS

MAX_COVARIANCE_CELLS = 10_000_000
MOST_UNIT_RATIO = 1e6

UNITS_TOO_DIFFERENT = Template(
    "The covariance {structure} depends on the columns' units, and {wide} is over a million times as wide as "
    "{narrow}. Use `standardize`."
)

EMPTY_COLUMN = Template("{points}, {column}: every cell is missing. Leave the column out.")
NO_COMPLETE_ROW = Template(
    'Every row has a missing cell, so none is left. Set `missing` to "keep", or use fewer columns.'
)
NEEDS_TABLE = Template('The family "{family}" cannot be used here. Fit it with em_core.fit, or with em-lab fit.')
CODES_AS_NUMBERS = Template('{points} has categories, and the family "{family}" needs numbers. Set `family` to "auto".')
FEW_DISTINCT_ROWS = Template(
    "k is {k}, but the data have only {count:plural distinct row}. Lower k to {count}, or add rows."
)
TOO_MANY_ENTRIES = Template(
    "k = {k} with {d} columns makes {count:,} {tilted:if covariance entries|parameters}, and the limit is {limit:,}. "
    'Lower k{tilted:if , set `covariance` to "diag",|} or use fewer columns.'
)
NO_SPREAD = Template(
    "{count:one There is only one row|All the rows are the same}, so there is no spread to fit. Add rows that differ."
)
FEW_ROWS_REFUSED = Template(
    "{cause}. "
    'Add rows, {choice:if use fewer columns, or use the covariance "diag" or "spherical"|or use fewer columns}.'
)
PREDICTOR_REFUSED = Template("{cause}, so its slope cannot be found. Leave it out: a component has its own intercept.")
CONSTANT_REFUSED = Template("{cause}, so the likelihood has no maximum. Leave out what is constant.")
COLLINEAR_REFUSED = Template(
    "{cause}, so the rows lie on a line or plane and the likelihood has no maximum. "
    'Leave that column out{choice:if , or use the covariance "diag"|}.'
)
FEW_DIRECTIONS = Template(
    "k is {k}, but the rows point in only {count:plural distinct direction}, and the cosine sees nothing else. "
    "Lower k to {count}, or use another metric."
)
LIST_OF_ITEMS = Template("{items:and}")
THE_OTHERS = Template("the others")
FEW_ROWS = Template("{n:plural row} cannot fix a {structure} covariance of {d:plural column}")
CONSTANT_COLUMNS = Template("{columns:capital} {count:one has|each have} the same value in every row")
COLLINEAR_COLUMN = Template("{column:capital} is {exact:if |almost }a linear function of {others} (collinear)")
FEW_ROWS_NOTED = Template("{cause}.")
CONSTANT_NOTED = Template("{cause}, which says nothing about clusters{mixture:if  and distorts the likelihood|}.")
COLLINEAR_NOTED = Template(
    "{cause}, so {tilted:if every component is nearly flat|it counts twice}. Consider leaving it out."
)
ROWS_DROPPED = Template(
    "{count:plural row} with a missing cell had no effect on the fit, and {count:one is|are} labelled -1."
)
ROWS_WITH_GAPS = Template(
    "{count:plural row} {count:one has|have} a missing cell. The likelihood is that of the observed cells, which is "
    "right if a cell's being missing does not depend on its own value."
)
NEVER_TOGETHER = Template("No row has both {columns}, so their covariance is arbitrary, and so is what it fills in.")
BLANK_ROWS = Template("{count:plural row} with no value had no effect on the fit, and {count:one is|are} labelled -1.")
WEIGHTLESS_COLUMN = Template("{column:capital} has values only in rows of weight 0. Leave it out, or give them weight.")
WEIGHTLESS_ROWS = Template("{count:plural row} of weight 0 had no effect on the fit.")
LIGHT_WEIGHTS = Template(
    "The weights add up to {total:g}, less than the {n:,} rows. They are read as counts, so BIC, AIC, ICL and the "
    "prior take that as the amount of data. "
    "If they only say how much one row counts beside another, set `relative_weights`."
)
HEAVY_WEIGHTS = Template(
    "The weights count as rows, so BIC, AIC and ICL take these {n:,} rows for {total:,.0f}, and favour a large k. "
    "If they are survey weights, or only say how much one row counts beside another, set `relative_weights`."
)
RELATIVE_WEIGHTS = Template(
    "The weights are relative: the {n:,} rows count as {total:,.1f}, their effective sample size."
)
TOO_FEW_ROWS = Template(
    "{n:plural row} are too few for {k:plural component} with {structure} covariance in {d:plural column}: that takes "
    'at least {needed}. Use a lower k{tilted:if , the covariance "diag"|} or the remedy "prior".'
)
REPEATED_ROW = Template(
    "One row is repeated {count:,} times: {rows:rows}.{mixture:if  A component can collapse onto repeated rows.|}"
)
BEYOND_NOISE_BOX = Template(
    "Far from the rest: {rows:rows}. The noise's box leaves {count:one it|them} out, or the noise would be too thin to "
    "take any other row. Check for a mistake, or a code that means missing."
)
FAR_ROWS = Template(
    "Far from the rest: {rows:rows}. "
    "An outlier can drag a mean or take a component for itself; check that it is not a mistake."
)
WRONG_BOUNDS_COUNT = Template("bounds has {count:plural pair} for {d:plural column}. Give one each.")
WRONG_WEIGHT_COUNT = Template("`sample_weight` has {count:plural number} for {n:plural row}. Give one a row.")
WRONG_MATRIX_SIZE = Template("metric: the matrix is for {count:plural row}, and the data have {n:,}.")
LACKS_RESPONSE = Template("the response or a predictor")
LACKS_GIVEN = Template("the {setting} or every count")
NO_ROW_TO_FIT = Template("Every row lacks {lack}, so none is left to fit. Fill them in, or use other columns.")
UNINFORMATIVE_ROWS = Template(
    "{count:plural row} {count:one lacks|lack} {lack}. Such a row says nothing of the components, so it has no effect "
    "on the fit and no cluster."
)


def settle(
    points: Any, k: int, columns: Sequence[str] | None, raw: Mapping[str, Any]
) -> tuple[Any, Settings, Sequence[str] | None]:
    """Check the `raw` settings, and make the family for this table if it needs one. Gives what `prepare` takes."""
    check_same_rows(points, "sample_weight", raw.get("sample_weight"))
    if any(raw.get(name) is not None for name in ORDER_SETTINGS):
        from em_core.runs.chain_preparation import without_order

        points, columns, raw = without_order(points, columns, raw)
    if raw.get("known") is not None:
        from em_core.data.known import split_known

        points, known, columns = split_known(points, raw["known"], columns)
        raw = {**raw, "known": known}
    family = None if raw.get("family") is None else check_family(raw["family"])
    if family is None or not family.needs_table:
        return points, make_settings(k, **raw), columns
    from em_core.settings.for_table import settle_columns

    table, family = settle_columns(points, () if isinstance(columns, str) else columns, family)
    return table, make_settings(k, **{**raw, "family": family}), table.columns


def prepare(points: Any, settings: Settings, columns: Sequence[str] | None = None) -> Dataset:
    """Check, centre and scale. The result suits any seed, start or smaller k; for other changes, prepare again."""
    if isinstance(columns, str):
        columns = ()  # One text is no list of names, and is refused below.
    columns = names_of(points) if columns is None else [str(name) for name in columns]
    labels = None
    if settings.known is not None:
        from em_core.data.known import split_known

        points, labels, columns = split_known(points, settings.known, columns)
    coded = points if isinstance(points, Coded) else Coded(points, ())
    if any(levels is not None for levels in coded.levels) and not settings.family.categories:
        raise refusal(CODES_AS_NUMBERS, family=settings.family.name)
    if settings.family.needs_table:  # The caller did not `settle` it.
        raise refusal(NEEDS_TABLE, family=settings.family.name)
    table = as_points(points, columns, settings.missing != "refuse")
    weights = settings.sample_weight
    if given_column := settings.family.given_column:
        _check_names(table.shape[1], columns)
        table, columns = with_given_last(table, columns, given_column, settings.row_values.get(given_column.setting))
        table = as_points(table, columns, settings.missing != "refuse")
    _check_shapes(len(table), table.shape[1], settings, columns)
    check_size(settings, table.shape[1])
    check_order(columns, settings.start.columns if isinstance(settings.start, Start) else None)
    gaps = np.isnan(table) if settings.missing != "refuse" and np.isnan(table.min()) else None
    if gaps is not None:
        left_out = rows_left_out(gaps, settings)
        if left_out.all() and settings.family.conditional:
            raise refusal(NO_ROW_TO_FIT, lack=lack_of(settings.family))
        if left_out.any():
            weights = ~left_out * (np.ones(len(table)) if weights is None else weights)
        given = table
        table = _filled(table, gaps, weights, columns)
    if weights is not None and settings.relative_weights:
        weights = weights / weights.max()
        weights *= weights.sum() / (weights @ weights)  # They add up to the effective sample size (Kish, 1965).
    for_distances: Scaling = "columns" if settings.standardize else "common"
    scaling = bound_class(settings.family).scaling(settings) if settings.is_mixture else for_distances
    data = make_dataset(table, weights, scaling, columns, settings.family.unscaled)
    if gaps is not None and settings.missing == "keep":
        kept_gaps = (gaps if data.kept is None else gaps[data.kept]).T.copy()
        # A conditional family may have left out every row with a gap, as a regression always does.
        is_whole = settings.family.conditional and not kept_gaps.any()
        data = replace(data, points=given, gaps=None if is_whole else kept_gaps)
    if gaps is not None and left_out.any():
        data = replace(data, dropped=left_out)
    if settings.noise and settings.noise_box == "bulk" and not (given_column or settings.family.categories):
        data = replace(data, bulk=bulk_of(data))
    label_notes: list[Message] = []
    if labels is not None:
        from em_core.runs.known_rows import with_known

        data, label_notes = with_known(data, labels, settings)
    if settings.is_mixture:
        _check_family(data, settings)
        _check_units(data, settings)
    distinct = count_distinct(data, settings, settings.k)
    if distinct < settings.k:
        raise refusal(FEW_DIRECTIONS if settings.is_cosine else FEW_DISTINCT_ROWS, k=settings.k, count=distinct)
    if settings.family.made_for_table:
        notes = (*_row_notes(data, settings), *_part_notes(data, settings))
    else:
        notes = (*_column_notes(data, settings), *_row_notes(data, settings), *_awkward_rows(data, settings))
    data = replace(data, notes=(*coded.notes, *label_notes, *notes), used=coded.used, memo={})
    if settings.is_chain:
        from em_core.runs.chain_preparation import with_timeline

        data = with_timeline(data, settings, weights, getattr(points, "index", None))
    return data


def _part_notes(data: Dataset, settings: Settings) -> Iterator[Message]:
    """Check each family's own columns. Rows that are alike in only those are not repeated rows."""
    for part in bind(data, settings).parts():
        own = part.model
        if isinstance(own, Settings) and not own.family.categories:
            _check_units(part.data, own)
            yield from _column_notes(part.data, own)
            yield from (note for note in _awkward_rows(part.data, own) if note.template != REPEATED_ROW)


def _check_units(data: Dataset, settings: Settings) -> None:
    """A structure that turns axes mixes the columns, and a very narrow one would be lost in rounding."""
    if settings.structure.diagonal or not settings.structure.depends_on_units:
        return
    deviations = np.sqrt(data.variance)
    if deviations.max() > MOST_UNIT_RATIO * deviations.min():
        wide, narrow = (column_name(int(at), data.names) for at in (deviations.argmax(), deviations.argmin()))
        raise refusal(UNITS_TOO_DIFFERENT, structure=settings.covariance, wide=wide, narrow=narrow)


def _check_family(data: Dataset, settings: Settings) -> None:
    family = bind(data, settings)
    family.check(data.points, data.names)
    if isinstance(family, BoundDensity) and not settings.family.bound and not is_built_in(settings.family):
        from em_core.families.self_check import check_own_family

        check_own_family(family)
    if settings.pins is not None:
        from em_core.models.pinning import check_can_hold

        check_can_hold(family, settings)


def rows_left_out(gaps: Mask, settings: Settings) -> Mask:
    """Which rows get no label and no score: those with a gap or, where gaps are kept, those with no density."""
    return settings.family.uninformative(gaps) if settings.missing == "keep" else np.asarray(gaps.any(axis=1))


def lack_of(family: Family) -> Message:
    """Say what the rows lack that a conditional family leaves out."""
    return Message(LACKS_GIVEN, setting=given.setting) if (given := family.given_column) else Message(LACKS_RESPONSE)


def _filled(table: Array, gaps: Mask, weights: "Array | None", columns: Sequence[str] | None) -> Array:
    """The table with each column's median in its gaps. Rows of weight 0 have no part in a median."""
    empty = gaps.all(axis=0)
    if empty.any():
        raise refusal(EMPTY_COLUMN, column=column_name(int(empty.argmax()), columns))
    if weights is not None and not weights.any():
        raise refusal(NO_COMPLETE_ROW)
    counted = ~gaps if weights is None else ~gaps & (weights > 0)[:, None]
    weightless = ~counted.any(axis=0)
    if weightless.any():
        raise refusal(WEIGHTLESS_COLUMN, column=column_name(int(weightless.argmax()), columns))
    return np.where(gaps, [middle(values[rows]) for values, rows in zip(table.T, counted.T, strict=True)], table)


def _check_names(d: int, columns: Sequence[str] | None) -> None:
    if columns is not None and len(columns) != d:
        raise refusal(WRONG_COLUMN_NAMES, count=d)


def _check_shapes(n: int, d: int, settings: Settings, columns: Sequence[str] | None) -> None:
    weights = settings.sample_weight
    matrix = settings.metric
    _check_names(d, columns)
    if weights is not None and len(weights) != n:
        raise refusal(WRONG_WEIGHT_COUNT, count=len(weights), n=n)
    if settings.bounds is not None and len(settings.bounds) != d:
        raise refusal(WRONG_BOUNDS_COUNT, count=len(settings.bounds), d=d)
    if isinstance(matrix, np.ndarray) and len(matrix) != n:
        raise refusal(WRONG_MATRIX_SIZE, count=len(matrix), n=n)


def check_size(settings: Settings, d: int) -> None:
    """Refuse a model whose components would hold too many numbers."""
    k = settings.k
    tilted = _is_tilted(settings)
    count = k * d * d if tilted else k * d
    if count > MAX_COVARIANCE_CELLS:
        raise refusal(TOO_MANY_ENTRIES, k=k, d=d, count=count, limit=MAX_COVARIANCE_CELLS, tilted=tilted)


def count_distinct(data: Dataset, settings: Settings, enough: int) -> int:
    """How many rows the fit can tell apart, or `enough` if there are that many."""
    x = data.x
    if settings.is_cosine:
        from em_core.kernels.distances import space_of

        x = space_of(data, "cosine", settings.standardize).x.round(12)
    return inspection.count_distinct(x, enough)


def weights_note(data: Dataset, settings: Settings, *, comparing: bool = False) -> list[Message]:
    """How the weights were read, where that may surprise. Whole numbers look like counts, until BIC has to choose."""
    if data.weights is None or not settings.is_mixture:
        return []
    if settings.relative_weights:
        template = RELATIVE_WEIGHTS
    elif data.total < 0.999 * data.n:
        template = LIGHT_WEIGHTS
    elif data.total > 1.5 * data.n and (comparing or (data.weights % 1).any()):
        template = HEAVY_WEIGHTS
    else:
        return []
    return [Message(template, total=data.total, n=data.n)]


def _has_covariances(settings: Settings) -> bool:
    return settings.is_mixture and settings.family.has_covariances


def _is_tilted(settings: Settings) -> bool:
    return settings.is_mixture and not settings.structure.diagonal


def _column_notes(data: Dataset, settings: Settings) -> Iterator[Message]:
    """Refuse the columns that leave the likelihood without a maximum, and name the others that are of no use."""
    supported = settings.fix_covariances or (settings.remedy == "ridge" and settings.strength > 0)
    can_collapse = settings.is_mixture and bool(settings.family.width_name) and not supported
    tilted = _is_tilted(settings)

    def named(columns: list[int]) -> Message:
        return Message(LIST_OF_ITEMS, items=[column_name(index, data.names) for index in columns])

    def remark(cause: Message, noted: Template, refused: Template, fatal: bool) -> Message:
        if fatal and can_collapse:
            raise refusal(refused, cause=cause, choice=settings.family.chooses_structure)
        return Message(noted, cause=cause, mixture=settings.is_mixture, tilted=tilted)

    constant = inspection.constant_columns(data)
    if can_collapse and len(constant) == data.d:
        raise refusal(NO_SPREAD, count=data.n)
    if tilted and data.n <= data.d:
        cause = Message(FEW_ROWS, n=data.n, structure=settings.covariance, d=data.d)
        yield remark(cause, FEW_ROWS_NOTED, FEW_ROWS_REFUSED, fatal=True)
    modelled = range(data.d)[settings.family.modelled]
    if can_collapse and constant and constant[0] not in modelled:
        raise refusal(PREDICTOR_REFUSED, cause=Message(CONSTANT_COLUMNS, columns=named(constant[:1]), count=1))
    if constant and not settings.family.discrete:
        cause = Message(CONSTANT_COLUMNS, columns=named(constant), count=len(constant))
        yield remark(cause, CONSTANT_NOTED, CONSTANT_REFUSED, fatal=not settings.structure.round)
    if tilted and (apart := inspection.never_together(data)):
        yield Message(NEVER_TOGETHER, columns=named(apart))
    affordable = tilted or data.d <= WIDE
    if affordable and data.n > data.d and not settings.family.discrete and (found := inspection.dependent_column(data)):
        column, sources, exact = found
        others = named(sources) if sources else Message(THE_OTHERS)
        if not exact and list(modelled) == [column]:  # A response that the others predict well is what lines are for.
            return
        cause = Message(COLLINEAR_COLUMN, column=named([column]), exact=exact, others=others)
        yield remark(cause, COLLINEAR_NOTED, COLLINEAR_REFUSED, fatal=exact and tilted)


def _row_notes(data: Dataset, settings: Settings) -> Iterator[Message]:
    dropped = 0 if data.dropped is None else int(data.dropped.sum())
    incomplete = 0 if data.gaps is None else int(data.gaps.any(axis=0).sum())
    weightless = len(data.points) - data.n - dropped
    if dropped and settings.family.conditional and settings.missing == "keep" and not settings.is_chain:
        yield Message(UNINFORMATIVE_ROWS, count=dropped, lack=lack_of(settings.family))
        dropped = 0
    left_out = BLANK_ROWS if settings.missing == "keep" else ROWS_DROPPED
    counts = {WEIGHTLESS_ROWS: weightless, left_out: dropped, ROWS_WITH_GAPS: incomplete}
    if settings.is_chain:  # It has its own note on the rows that are not observed.
        counts = {ROWS_WITH_GAPS: incomplete}
    yield from (Message(template, count=count) for template, count in counts.items() if count)
    yield from weights_note(data, settings)


def _awkward_rows(data: Dataset, settings: Settings) -> Iterator[Message]:
    """Say if the rows are too few, or if some are far or repeated."""
    k = settings.k
    d = data.d
    structure = settings.structure
    incomplete = data.gaps is not None and data.gaps.any()
    if structure.free_tilt:
        needed = k * (d + 1)
    elif structure.shared and not structure.diagonal:
        needed = k + d
    else:
        needed = 2 * k
    if (
        _has_covariances(settings)
        and not settings.fix_covariances
        and settings.remedy != "prior"
        and not settings.traits.variational
        and data.n < needed
    ):
        tilted = not structure.diagonal and settings.family.chooses_structure
        yield Message(TOO_FEW_ROWS, n=data.n, k=k, d=d, structure=structure.name, needed=needed, tilted=tilted)
    beyond = rows_beyond(data, settings.family.modelled)
    if len(beyond):
        yield Message(BEYOND_NOISE_BOX, rows=beyond.tolist(), count=len(beyond))
    if settings.family.discrete:
        # A count is not far because its row has many trials.
        can_be_far = not (settings.noise or settings.family.given_column)
        if can_be_far and len(far := _unexplained(inspection.far_counts(data), data, settings)):
            yield Message(FAR_ROWS, rows=far.tolist())
        return
    if not incomplete and len(copies := inspection.most_repeated(data)):
        yield Message(REPEATED_ROW, count=len(copies), rows=copies.tolist(), mixture=settings.is_mixture)
    if not (settings.noise or settings.family.robust) and len(
        far := _unexplained(inspection.far_outliers(data), data, settings)
    ):
        yield Message(FAR_ROWS, rows=far.tolist())


def _unexplained(far: Indices, data: Dataset, settings: Settings) -> Indices:
    """Keep the far rows that the family does not expect."""
    return inspection.beyond_the_tail(data, far) if settings.family.skewed else far
