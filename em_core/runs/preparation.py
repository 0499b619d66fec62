"""Check data against settings, and say what is awkward about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data import inspection
from em_core.data.arrays import Array, Mask, middle
from em_core.data.bulk import bulk_of, rows_beyond
from em_core.data.checks import WIDE, as_points, check_order, column_name, names_of
from em_core.data.dataset import Dataset, Scaling, make_dataset
from em_core.families import bind, bound_class
from em_core.kernels.distances import space_of
from em_core.messages import Message, refusal
from em_core.settings.checked import Settings
from em_core.settings.explicit_start import Start

MAX_COVARIANCE_CELLS = 10_000_000


def prepare(points: Any, settings: Settings, columns: Sequence[str] | None = None) -> Dataset:
    """Check, centre and scale. The result suits any seed, start or smaller k; for other changes, prepare again."""
    if isinstance(columns, str):
        columns = ()  # One text is no list of names, and is refused below.
    columns = names_of(points) if columns is None else [str(name) for name in columns]
    table, weights = as_points(points, columns, settings.missing != "refuse"), settings.sample_weight
    _check_shapes(len(table), table.shape[1], settings, columns)
    check_size(settings, table.shape[1])
    check_order(columns, settings.start.columns if isinstance(settings.start, Start) else None)
    gaps = np.isnan(table) if settings.missing != "refuse" and np.isnan(table.min()) else None
    if gaps is not None:
        left_out = rows_left_out(gaps, settings)
        if left_out.any():
            weights = ~left_out * (np.ones(len(table)) if weights is None else weights)
        given, table = table, _filled(table, gaps, weights, columns)
    if weights is not None and settings.relative_weights:
        weights = weights / weights.max()
        weights *= weights.sum() / (weights @ weights)  # They add up to the effective sample size (Kish, 1965).
    for_distances: Scaling = "columns" if settings.standardize else "common"
    scaling = bound_class(settings.family).scaling(settings) if settings.is_mixture else for_distances
    data = make_dataset(table, weights, scaling, columns)
    if gaps is not None and settings.missing == "keep":
        data = replace(data, points=given, gaps=(gaps if data.kept is None else gaps[data.kept]).T.copy())
    if gaps is not None and left_out.any():
        data = replace(data, dropped=left_out)
    if settings.noise and settings.noise_box == "bulk":
        data = replace(data, bulk=bulk_of(data))
    if settings.is_mixture:
        bind(data, settings).check(data.points, columns)
    if (distinct := count_distinct(data, settings, settings.k)) < settings.k:
        raise refusal(f"data.few_{'directions' if settings.is_cosine else 'distinct'}", k=settings.k, count=distinct)
    return replace(data, notes=(*_column_notes(data, settings), *_row_notes(data, settings)), memo={})


def rows_left_out(gaps: Mask, settings: Settings) -> Mask:
    """Which rows get no label and no score: those with a gap or, where gaps are kept, those with nothing else."""
    return np.asarray(gaps.all(axis=1) if settings.missing == "keep" else gaps.any(axis=1))


def _filled(table: Array, gaps: Mask, weights: "Array | None", columns: Sequence[str] | None) -> Array:
    """The table with each column's median in its gaps. Rows of weight 0 have no part in a median."""
    for column in np.flatnonzero(gaps.all(axis=0))[:1].tolist():
        raise refusal("data.empty_column", column=column_name(column, columns))
    if weights is not None and not weights.any():
        raise refusal("data.no_complete_row")
    counted = ~gaps if weights is None else ~gaps & (weights > 0)[:, None]
    for column in np.flatnonzero(~counted.any(axis=0))[:1].tolist():
        raise refusal("data.weightless_column", column=column_name(column, columns))
    return np.where(gaps, [middle(values[rows]) for values, rows in zip(table.T, counted.T, strict=True)], table)


def _check_shapes(n: int, d: int, settings: Settings, columns: Sequence[str] | None) -> None:
    weights, matrix = settings.sample_weight, settings.metric
    if columns is not None and len(columns) != d:
        raise refusal("data.names", count=d)
    if weights is not None and len(weights) != n:
        raise refusal("settings.weight_count", count=len(weights), n=n)
    if settings.bounds is not None and len(settings.bounds) != d:
        raise refusal("settings.bounds_count", count=len(settings.bounds), d=d)
    if isinstance(matrix, np.ndarray) and len(matrix) != n:
        raise refusal("settings.matrix_size", count=len(matrix), n=n)


def check_size(settings: Settings, d: int) -> None:
    """Refuse a model whose components would hold too many numbers."""
    k, tilted = settings.k, _is_tilted(settings)
    if (count := k * d * (d if tilted else 1)) > MAX_COVARIANCE_CELLS:
        raise refusal("data.too_many_entries", k=k, d=d, count=count, limit=MAX_COVARIANCE_CELLS, tilted=tilted)


def count_distinct(data: Dataset, settings: Settings, enough: int) -> int:
    """How many rows the fit can tell apart, or `enough` if there are that many."""
    x = space_of(data, "cosine", settings.standardize).x.round(12) if settings.is_cosine else data.x
    return inspection.count_distinct(x, enough)


def weights_note(data: Dataset, settings: Settings, *, comparing: bool = False) -> list[Message]:
    """How the weights were read, where that may surprise. Whole numbers look like counts, until BIC has to choose."""
    if data.weights is None or not settings.is_mixture:
        return []
    heavy = data.total > 1.5 * data.n and (comparing or bool((data.weights % 1).any()))
    code = "relative" if settings.relative_weights else "light" if data.total < 0.999 * data.n else "heavy" * heavy
    return [Message(f"data.{code}_weights", total=data.total, n=data.n)] if code else []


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
        return Message("data.list", items=[column_name(index, data.names) for index in columns])

    def remark(code: str, fatal: bool, **facts: Any) -> Message:
        cause = Message(f"data.{code}", **facts)
        if fatal and can_collapse:
            raise refusal(f"data.{code}_refused", cause=cause, choice=settings.family.chooses_structure)
        return Message(f"data.{code}_noted", cause=cause, mixture=settings.is_mixture, tilted=tilted)

    constant = inspection.constant_columns(data)
    if can_collapse and len(constant) == data.d:
        raise refusal("data.no_spread", count=data.n)
    if tilted and data.n <= data.d:
        yield remark("few_rows", True, n=data.n, structure=settings.covariance, d=data.d)
    modelled = range(data.d)[settings.family.modelled]
    if can_collapse and constant and constant[0] not in modelled:
        raise refusal("data.predictor_refused", cause=Message("data.constant", columns=named(constant[:1]), count=1))
    if constant and not settings.family.discrete:
        yield remark("constant", not settings.structure.round, columns=named(constant), count=len(constant))
    if tilted and (apart := inspection.never_together(data)):
        yield Message("data.never_together", columns=named(apart))
    affordable = tilted or data.d <= WIDE
    if affordable and data.n > data.d and not settings.family.discrete and (found := inspection.dependent_column(data)):
        column, sources, exact = found
        others = named(sources) if sources else Message("data.the_others")
        if not exact and list(modelled) == [column]:  # A response that the others predict well is what lines are for.
            return
        yield remark("collinear", exact and tilted, column=named([column]), exact=exact, others=others)


def _row_notes(data: Dataset, settings: Settings) -> Iterator[Message]:
    k, d, structure = settings.k, data.d, settings.structure
    dropped = 0 if data.dropped is None else int(data.dropped.sum())
    incomplete = 0 if data.gaps is None else int(data.gaps.any(axis=0).sum())
    weightless = len(data.points) - data.n - dropped
    left_out = "blank_rows" if settings.missing == "keep" else "dropped"
    counts = {"weightless": weightless, left_out: dropped, "gaps": incomplete}
    yield from (Message(f"data.{code}", count=count) for code, count in counts.items() if count)
    yield from weights_note(data, settings)
    needed = k * (d + 1) if structure.free_tilt else k + d if structure.shared and not structure.diagonal else 2 * k
    if (
        _has_covariances(settings)
        and not settings.fix_covariances
        and settings.remedy != "prior"
        and not settings.traits.variational
        and data.n < needed
    ):
        tilted = not structure.diagonal and settings.family.chooses_structure
        yield Message("data.too_few_rows", n=data.n, k=k, d=d, structure=structure.name, needed=needed, tilted=tilted)
    if len(beyond := rows_beyond(data, settings.family.modelled)):
        yield Message("data.beyond_noise_box", rows=beyond.tolist(), count=len(beyond))
    if settings.family.discrete:
        if not settings.noise and len(far := inspection.far_counts(data)):
            yield Message("data.outliers", rows=far.tolist())
        return
    if not incomplete and len(copies := inspection.most_repeated(data)):
        yield Message("data.repeated", count=len(copies), rows=copies.tolist(), mixture=settings.is_mixture)
    if not (settings.noise or settings.family.robust) and len(far := inspection.far_outliers(data)):
        yield Message("data.outliers", rows=far.tolist())
