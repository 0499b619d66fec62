"""Choosing k, and the covariance structure."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from em_core.algorithms.clustering import snapshot
from em_core.data.arrays import Indices
from em_core.data.checks import as_points, names_of
from em_core.data.dataset import Dataset
from em_core.data.work import Progress, Work, drain, part
from em_core.families.binomial import NOT_IDENTIFIED
from em_core.kernels.distances import space_of
from em_core.messages import InputError, Message, Template, message_of, plural, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.results.notes import COMMON_VALUE
from em_core.runs.preparation import check_size, count_distinct, prepare, weights_note
from em_core.search.search import search
from em_core.settings.checked import OPTIONS, Settings, check_value, make_settings
from em_core.studies.agreement import WRONG_LABEL_COUNT, adjusted_rand_index, encode, mean_silhouette

SILHOUETTE_ROWS = 3_000
"""Above this many rows, the silhouette is that of a sample of so many."""
MAX_FITS = 400
RULING = 0.9
"""A column with more than this share of the variance rules the distances."""
FROM_FIT = ("status", "objective", "log_likelihood", "n_parameters", "bic", "aic", "icl", "within_ss", "total_cost")

NO_K = Template("k is empty. Give the numbers of components to compare, such as range(1, 9).")
START_IS_FOR_ONE_K = Template("start: an explicit start is for one k only. Name a start, or leave it out.")
TOO_MANY_FITS = Template("That is {count:,} fits, and the limit is {limit}. Try fewer k.")
STRUCTURE_LEFT_OUT = Template("The covariance {structure} was left out. {cause}")
K_LEFT_OUT = Template("k above {count} was left out: the data have only {count:plural distinct row}.")
SAMPLED_SILHOUETTE = Template("The silhouette is that of a random sample of {count:,} rows.")
DEGENERATE_FITS = Template("Degenerate, and so never a winner: {fits:and}.")
WINS_BY_DEFAULT = Template(
    "k = {k} wins only by default: every fit with another k is degenerate. "
    'Remove what they collapse onto, or try the remedy "prior".'
)
BEST_AT_LARGEST_K = Template("BIC is best at the largest k that was tried. A larger one may be better still.")
ONE_COLUMN_RULES = Template(
    "The column {column:quoted} has {all:if over |}{share:.1%} of the variance, so "
    "{mixture:if the silhouette and the elbow see|the fits and their scores see} little else. "
    "If the columns have different units, use `standardize`."
)


@dataclass(frozen=True)
class Candidate:
    """One row of the comparison. `collapsed` is true of any degenerate fit, and such a row never wins."""

    k: int
    covariance: str | None
    collapsed: bool
    variance_explained: float
    bic: float | None
    aic: float | None
    icl: float | None
    silhouette: float | None
    ari: float | None
    fit: Result
    evidence: float | None = None
    """The evidence lower bound of a variational fit."""

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. Its `fit` has the parameters, and can be given as `start`."""
        row = {
            name: value for name, value in vars(self).items() if name != "fit" and (name, value) != ("evidence", None)
        }
        last = snapshot(run_of(self.fit).data, run_of(self.fit).last)
        return {**row, **{name: getattr(self.fit, name) for name in FROM_FIT}, "notes": self.fit.notes, "fit": last}


@dataclass(frozen=True, repr=False)
class Selection:
    """All the rows, and the winner by each of "bic", "aic", "icl", "silhouette", "elbow" and "ari" that has one."""

    rows: list[Candidate]
    best: dict[str, Candidate]
    notes: list[str]
    _messages: Sequence[Message] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. A winner is given by its `k`, its `covariance` and its `row` in `rows`."""
        best = {
            name: {"k": row.k, "covariance": row.covariance, "row": self.rows.index(row)}
            for name, row in self.best.items()
        }
        return {"rows": [row.to_dict() for row in self.rows], "best": best, "notes": list(self.notes)}

    def plot(self, ax: Any = None, *, by: str | None = None) -> Any:
        """Draw the criteria against k with matplotlib, or only that named `by`. Returns the main axes.

        On `ax` it draws one: by default BIC, or else the evidence or the silhouette.
        """
        from em_core.pictures.studies import selection_picture

        return selection_picture(self, by).show(ax)

    def _repr_html_(self) -> str:
        from em_core.pictures.tables import html_table

        return html_table([f"{plural(len(self.rows), 'fit')} compared"], self._table(), self.notes)

    def __repr__(self) -> str:
        name = next((it for it in ("bic", "evidence", "silhouette") if it in self.best), None)
        best = self.best.get(name or "")
        choice = f", best by {name}: k={best.k}{f' {best.covariance}' * bool(best.covariance)}" if best else ""
        return f"<Selection: {plural(len(self.rows), 'fit')}{choice}>"

    def __str__(self) -> str:
        table = self._table()
        widths = [*(max(map(len, column)) for column in list(zip(*table, strict=True))[:-1]), 0]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in table]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    def _table(self) -> list[list[str]]:
        shown = {"covariance": "", "variance_explained": ".3f", "bic": ".1f", "aic": ".1f", "icl": ".1f"}
        shown |= {"evidence": ".1f", "silhouette": ".3f", "ari": ".3f"}
        names = [name for name in shown if any(getattr(row, name) is not None for row in self.rows)]
        table = [["k", *names, ""]]
        for row in self.rows:
            cells = ["" if getattr(row, name) is None else format(getattr(row, name), shown[name]) for name in names]
            wins = ", ".join(name for name, winner in self.best.items() if winner is row)
            table.append([str(row.k), *cells, "collapsed" if row.collapsed else wins and f"best: {wins}"])
        return table


def select(
    points: Any,
    k: int | Iterable[int] = range(1, 9),
    *,
    covariance: str | Iterable[str] | None = None,
    labels: Any = None,
    columns: Sequence[str] | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Selection:
    """Fit each `k` (a number means 1 up to it) with each `covariance`, and compare. Other settings are as for `fit`.

    With the true `labels`, each row also gets its adjusted Rand index.
    """
    if not isinstance(k, Iterable):
        k = range(1, check_value(OPTIONS["k"], k) + 1)
    ks = sorted({check_value(OPTIONS["k"], value) for value in k})
    if not ks:
        raise refusal(NO_K)
    if not isinstance(settings.get("start"), str | None):
        raise refusal(START_IS_FOR_ONE_K)
    names = [covariance] if isinstance(covariance, str) or not isinstance(covariance, Iterable) else list(covariance)
    plans = [make_settings(ks[0], covariance=name, **settings) for name in names or [None]]
    structures = list(dict.fromkeys(plan.covariance for plan in plans))
    return drain(compare(points, plans[0], ks, structures, labels, columns), progress)


def compare(
    points: Any,
    settings: Settings,
    ks: Sequence[int],
    structures: Sequence[str] | None = None,
    labels: Any = None,
    columns: Sequence[str] | None = None,
) -> Generator[Candidate | float | None, None, Selection]:
    """`select` as work. Yields each Candidate when it is ready, and fractions or None in between."""
    columns = names_of(points) if columns is None else columns
    table, truth = as_points(points, columns, settings.missing != "refuse"), None if labels is None else encode(labels)
    if truth is not None and len(truth) != len(table):
        raise refusal(WRONG_LABEL_COUNT, count=len(truth), n=len(table))
    structures = (
        structures if structures and settings.is_mixture and not settings.family.structure else [settings.covariance]
    )
    if len(ks) * len(structures) > MAX_FITS:
        raise refusal(TOO_MANY_FITS, count=len(ks) * len(structures), limit=MAX_FITS)

    rows: list[Candidate] = []
    notes, refusals = list(settings.notes), []
    for index, structure in enumerate(structures):
        try:
            data = prepare(table, replace(settings, k=min(ks), covariance=structure), columns)
        except InputError as error:
            refusals.append(error)
            notes.append(Message(STRUCTURE_LEFT_OUT, structure=structure, cause=message_of(error)))
            continue
        distinct = count_distinct(data, settings, max(ks))
        check_size(replace(settings, k=max(k for k in ks if k <= distinct), covariance=structure), data.d)
        notes += [*data.notes, *weights_note(data, settings, comparing=True)]
        if distinct < max(ks):
            notes.append(Message(K_LEFT_OUT, count=distinct))
        if data.n > SILHOUETTE_ROWS:
            notes.append(Message(SAMPLED_SILHOUETTE, count=SILHOUETTE_ROWS))
        for k in (k for k in ks if k <= distinct):
            plan = replace(settings, k=k, covariance=structure)
            low = (index + sum(other for other in ks if other < k) / sum(ks)) / len(structures)
            work = _candidate(prepare(table, plan, columns), plan, truth)
            rows.append((yield from part(work, low, low + k / sum(ks) / len(structures))))
            yield rows[-1]
    if not rows:
        raise refusals[0]
    if widest := conclude(rows).best.get("silhouette"):
        notes += _units_note(widest.fit)
    if doubt := next(filter(None, (model_doubt(row.fit) for row in rows)), None):
        notes.append(doubt)
    return conclude(rows, list({str(note): note for note in notes}.values()))


def model_doubt(fit: Result) -> Message | None:
    """Find the fit's note that holds for any larger k too, and so bears on the choice among them."""
    return next((note for note in run_of(fit).notes if note.template in (NOT_IDENTIFIED, COMMON_VALUE)), None)


def by_default(rows: Sequence[Candidate]) -> Message | None:
    """Say so if several k were tried, and only one has a sound fit."""
    sound = {row.k for row in rows if not row.collapsed}
    if len(sound) == 1 and any(row.k not in sound for row in rows):
        return Message(WINS_BY_DEFAULT, k=sound.pop())
    return None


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


def _candidate(data: Dataset, settings: Settings, truth: "Indices | None") -> Work[Candidate]:
    fit = yield from part(search(data, settings), 0.0, 0.9)
    counted = slice(None) if data.kept is None else data.kept
    if data.gaps is not None:  # Distances need whole rows.
        data = replace(data, points=fit.impute(), memo={})
    space, members = space_of(data, settings.metric, settings.standardize), fit.labels[counted]
    width = yield from part(mean_silhouette(space, members, SILHOUETTE_ROWS, settings.seed), 0.9, 1.0)
    ari = None if truth is None else adjusted_rand_index(truth[counted], members, sample_weight=data.weights)
    criteria = fit.variance_explained, fit.bic, fit.aic, fit.icl, width, ari
    return Candidate(
        settings.k,
        fit.covariance,
        bool(fit.degenerate),
        *criteria,
        fit,
        fit.objective if settings.traits.variational else None,
    )


def conclude(rows: Sequence[Candidate], notes: Sequence[Message] = ()) -> Selection:
    """Pick the winners among any rows, such as those that are ready so far."""
    sound, best, notes = [row for row in rows if not row.collapsed], {}, list(notes)
    for name, sign in (("bic", 1), ("aic", 1), ("icl", 1), ("evidence", -1), ("silhouette", -1), ("ari", -1)):
        scores = ((getattr(row, name), i) for i, row in enumerate(sound))
        # Fits with the same labels differ only by rounding, and the first of them should win.
        scored = [(sign * float(f"{score:.12g}"), i) for score, i in scores if score is not None]
        if scored:
            best[name] = sound[min(scored)[1]]
    structure = next((best[name].covariance for name in ("bic", "evidence") if name in best), None)
    if bend := elbow([row for row in sound if row.covariance == structure]):
        best["elbow"] = bend
    if collapsed := [f"k = {row.k}{f' ({row.covariance})' * bool(row.covariance)}" for row in rows if row.collapsed]:
        notes.append(Message(DEGENERATE_FITS, fits=collapsed))
    if unopposed := by_default(rows):
        notes.insert(0, unopposed)
    if "bic" in best and len({row.k for row in rows}) > 1 and best["bic"].k == max(row.k for row in rows):
        notes.append(Message(BEST_AT_LARGEST_K))
    return Selection(list(rows), best, [str(note) for note in notes], notes)


def elbow(rows: Sequence[Candidate]) -> Candidate | None:
    """The row whose variance explained lies farthest above the straight line from the first row to the last."""
    if len(rows) < 3:
        return None
    first, *inner, last = sorted(rows, key=lambda row: row.k)
    slope = (last.variance_explained - first.variance_explained) / (last.k - first.k)
    heights = [row.variance_explained - first.variance_explained - slope * (row.k - first.k) for row in inner]
    return inner[heights.index(max(heights))] if max(heights) > 0 else None
