"""Choosing k, the covariance structure and the family."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.algorithms.clustering import snapshot
from em_core.data.arrays import Array, Indices
from em_core.data.checks import as_points, check_same_rows, names_of
from em_core.data.coded import Coded
from em_core.data.dataset import Dataset
from em_core.data.known import split_known
from em_core.data.work import Progress, Work, drain, part
from em_core.families.binomial import NOT_IDENTIFIED
from em_core.families.density_notes import IMPOSSIBLE_ROWS, TOTAL_ABOVE_ONE
from em_core.kernels.distances import space_of
from em_core.messages import InputError, Message, Template, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.results.notes import COMMON_VALUE
from em_core.runs.preparation import check_size, count_distinct, prepare, weights_note
from em_core.search.growth import Smaller
from em_core.search.search import search
from em_core.settings.checked import OPTIONS, Settings, check_value
from em_core.settings.options import ORDER_SETTINGS
from em_core.studies.agreement import WRONG_LABEL_COUNT, agreement_with_truth, mean_silhouette, true_groups
from em_core.studies.selection_models import check_comparable, for_table, left_out_notes, models_of
from em_core.studies.selection_result import Candidate, Selection, conclude

SILHOUETTE_ROWS = 3_000
"""Above this many rows, the silhouette is that of a sample of so many."""
MAX_FITS = 1_400
RULING = 0.9
"""A column with more than this share of the variance rules the distances."""

NO_K = Template("k is empty. Give the numbers of components to compare, such as range(1, 9).")
START_IS_FOR_ONE_K = Template("start: an explicit start is for one k only. Name a start, or leave it out.")
K_LEFT_OUT = Template("k above {count} was left out: the data have only {count:plural distinct row}.")
LOW_K_LEFT_OUT = Template("k below {least} was left out: each known label and each pin needs its component.")
SAMPLED_SILHOUETTE = Template("The silhouette is that of a random sample of {count:,} rows.")
ONE_COLUMN_RULES = Template(
    "The column {column:quoted} has {all:if over |}{share:.1%} of the variance, so "
    "{mixture:if the silhouette and the elbow see|the fits and their scores see} little else. "
    "If the columns have different units, use `standardize`."
)
TOO_MANY_FITS = Template("That is {count:,} fits, and the limit is {limit:,}. Try fewer k, structures or families.")


def select(
    points: Any,
    k: int | Iterable[int] = range(1, 9),
    *,
    covariance: str | Iterable[str] | None = None,
    family: Any = None,
    labels: Any = None,
    columns: Sequence[str] | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Selection:
    """Fit each `k` (a number means 1 up to it) with each `family` and `covariance`, and compare.

    Each of those two is one value or a list. `covariance` may also be "usual", for the four structures that
    scikit-learn has, or "all", for mclust's 14. `model` may be ["mixture", "hmm"], to see what the order adds.
    Other settings are as for `fit`.
    With the true `labels`, each row also gets its adjusted Rand index. A label that is None or NaN is left out.
    """
    if not isinstance(k, Iterable):
        k = range(1, check_value(OPTIONS["k"], k) + 1)
    ks = sorted({check_value(OPTIONS["k"], value) for value in k})
    if not ks:
        raise refusal(NO_K)
    if not isinstance(settings.get("start"), str | None):
        raise refusal(START_IS_FOR_ONE_K)
    check_same_rows(points, "sample_weight", settings.get("sample_weight"))
    if any(settings.get(name) is not None for name in ORDER_SETTINGS):
        from em_core.runs.chain_preparation import without_order

        points, columns, settings = without_order(points, columns, settings)
    if settings.get("known") is not None:
        points, settings["known"], columns = split_known(points, settings["known"], columns)
    points, family, columns = for_table(points, family, columns)
    return drain(compare(points, models_of(ks[0], family, covariance, settings), ks, labels, columns), progress)


def compare(
    points: Any,
    models: Sequence[Settings],
    ks: Sequence[int],
    labels: Any = None,
    columns: Sequence[str] | None = None,
    smaller: Smaller | None = None,
) -> Generator[Candidate | float | None, None, Selection]:
    """`select` as work. Yields each Candidate when it is ready, and fractions or None in between.

    Each k of a model begins from the one before. The first of all begins from `smaller`, if that is given.
    """
    columns = names_of(points) if columns is None else columns
    table = points if isinstance(points, Coded) else as_points(points, columns, models[0].missing != "refuse")
    truth = None if labels is None else true_groups(labels)
    if truth is not None and len(truth) != len(table):
        raise refusal(WRONG_LABEL_COUNT, count=len(truth), n=len(table))
    if len(ks) * len(models) > MAX_FITS:
        raise refusal(TOO_MANY_FITS, count=len(ks) * len(models), limit=MAX_FITS)

    plans, notes = _plan_fits(table, models, ks, columns)
    rows: list[Candidate] = []
    done, total = 0, sum(plan.k for plan in plans)
    first = 0
    for plan in plans:
        if rows:
            first = len(rows) if plan.k <= rows[-1].k else first
            run = run_of(rows[-1].fit)
            smaller = smaller_fit(rows[first:], plan.k, snapshot(run.data, run.last))
        work = _candidate(prepare(table, plan, columns), plan, truth, smaller)
        rows.append((yield from part(work, done / total, (done + plan.k) / total)))
        done += plan.k
        yield rows[-1]
    if widest := conclude(rows).best.get("silhouette"):
        notes += _units_note(widest.fit)
    if doubt := next(filter(None, (model_doubt(row.fit) for row in rows)), None):
        notes.append(doubt)
    return conclude(rows, list({str(note): note for note in notes}.values()))


def smaller_fit(rows: Sequence[Candidate], k: int, parameters: Mapping[str, Any]) -> Smaller | None:
    """What the search for k can begin from, given one model's earlier `rows` and the `parameters` of the last."""
    if not rows or rows[-1].k != k - 1 or rows[-1].collapsed or rows[-1].bic is None:
        return None
    return Smaller(parameters, rows[-1].bic - min(row.bic for row in rows if row.bic is not None and not row.collapsed))


def _plan_fits(
    table: "Array | Coded", models: Sequence[Settings], ks: Sequence[int], columns: Sequence[str] | None
) -> tuple[list[Settings], list[Message]]:
    """List the settings of every fit that the data allow, with notes on the data and on what was left out."""
    plans: list[Settings] = []
    notes: list[Message] = []
    refused: dict[Settings, InputError] = {}
    least = max(model.least_k for model in models)
    if min(ks) < least <= max(ks):
        ks = [k for k in ks if k >= least]
        notes.append(Message(LOW_K_LEFT_OUT, least=least))
    for model in models:
        try:
            data = prepare(table, replace(model, k=min(ks)), columns)
            distinct = count_distinct(data, model, max(ks))
            own_plans = [replace(model, k=k) for k in ks if k <= distinct]
            check_size(own_plans[-1], data.d)
        except InputError as error:
            refused[model] = error
            continue
        plans += own_plans
        notes += [*model.notes, *data.notes, *weights_note(data, model, comparing=True)]
        if distinct < max(ks):
            notes.append(Message(K_LEFT_OUT, count=distinct))
        if data.n > SILHOUETTE_ROWS and not model.family.categories:
            notes.append(Message(SAMPLED_SILHOUETTE, count=SILHOUETTE_ROWS))
    if not plans:
        raise refused[models[0]]
    check_comparable(plans)
    return plans, [*left_out_notes(refused, plans), *notes]


def model_doubt(fit: Result) -> Message | None:
    """Find the fit's note that holds for any larger k too, and so bears on the choice among them."""
    lasting = (NOT_IDENTIFIED, COMMON_VALUE, IMPOSSIBLE_ROWS, TOTAL_ABOVE_ONE)
    return next((note for note in run_of(fit).notes if note.template in lasting), None)


def _units_note(fit: Result) -> list[Message]:
    """A warning if one column has nearly all of the variance, both in the whole table and within the clusters.

    Round clusters that lie far apart along one column pass the second test, so they draw no warning.
    """
    data, settings = run_of(fit).data, run_of(fit).settings
    if settings.standardize or settings.is_cosine or not isinstance(settings.metric, str) or settings.family.discrete:
        return []
    clusters, weights = fit.labels[slice(None) if data.kept is None else data.kept] + 1, data.row_weights
    sizes = np.maximum(np.bincount(clusters, weights), 1e-300)
    offsets = (column - (np.bincount(clusters, weights * column) / sizes)[clusters] for column in data.x)
    within = np.array([weights @ (offset * offset) for offset in offsets]) * data.scale**2
    total = data.column_variances * data.scale**2
    top = int(total.argmax())
    if np.count_nonzero(total) < 2 or total[top] <= RULING * total.sum() or within[top] <= RULING * within.sum():
        return []
    share = float(total[top] / total.sum())
    name = data.names[top] if data.names else f"x{top + 1}"
    return [
        Message(ONE_COLUMN_RULES, column=name, share=min(share, 0.999), all=share > 0.999, mixture=settings.is_mixture)
    ]


def _candidate(data: Dataset, settings: Settings, truth: "Indices | None", smaller: Smaller | None) -> Work[Candidate]:
    fit = yield from part(search(data, settings, smaller), 0.0, 0.9)
    counted = slice(None) if data.kept is None else data.kept
    if data.gaps is not None:  # Distances need whole rows.
        data = replace(data, points=run_of(fit).predictor.impute(None), memo={})
    space, members = space_of(data, settings.metric, settings.standardize), fit.labels[counted]
    width = None
    if not settings.family.categories:  # There is no distance between codes.
        width = yield from part(mean_silhouette(space, members, SILHOUETTE_ROWS, settings.seed), 0.9, 1.0)
    ari = None if truth is None else agreement_with_truth(truth[counted], members, data.weights)
    criteria = fit.variance_explained, fit.bic, fit.aic, fit.icl, width, ari
    return Candidate(
        settings.k,
        settings.family.name if settings.is_mixture else None,
        fit.covariance,
        bool(fit.degenerate),
        *criteria,
        fit,
        fit.objective if settings.traits.variational else None,
        sabic=fit.sabic,
        entropy=fit.entropy,
    )
