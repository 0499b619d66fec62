"""The outcome of `select`: its rows, the winners among them, and its table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from em_core.algorithms.clustering import snapshot
from em_core.messages import Message, Template, plural
from em_core.result import Result
from em_core.results.fitted import run_of

MOST_MODELS_IN_FULL = 6
"""With more models than this, a table has only the best k of each, and the winners."""
SIGNS = {"bic": 1, "aic": 1, "icl": 1, "sabic": 1, "evidence": -1, "entropy": -1, "silhouette": -1, "ari": -1}
"""By criterion: 1 if the lowest wins, and -1 if the highest does."""
FROM_FIT = ("status", "objective", "log_likelihood", "n_parameters", "bic", "aic", "icl", "within_ss", "total_cost")

DEGENERATE_FITS = Template("Degenerate, and so never a winner: {fits:and}.")
WINS_BY_DEFAULT = Template(
    "k = {k} wins only by default: every fit with another k is degenerate. "
    'Remove what they collapse onto, or try the remedy "prior".'
)
BEST_AT_LARGEST_K = Template("BIC is best at the largest k that was tried. A larger one may be better still.")
SHORTENED_TABLE = Template("Of {count:,} fits, the table has the best k of each model by BIC, and every winner.")


@dataclass(frozen=True)
class Candidate:
    """One row of the comparison. `collapsed` is true of any degenerate fit, and such a row never wins."""

    k: int
    family: str | None
    """The family's name. k-means and k-medoids have none."""
    covariance: str | None
    collapsed: bool
    variance_explained: float | None
    bic: float | None
    aic: float | None
    icl: float | None
    silhouette: float | None
    ari: float | None
    fit: Result
    evidence: float | None = None
    """The evidence lower bound of a variational fit."""
    sabic: float | None = None
    entropy: float | None = None

    @property
    def model(self) -> tuple[str | None, ...]:
        """What it shares with the rows that differ from it only in k."""
        parts = (self.family, self.covariance)
        # A row that the page sends back has only a snapshot for its fit.
        return parts if getattr(self.fit, "transitions", None) is None else (*parts, self.fit.model)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. Its `fit` has the parameters, and can be given as `start`."""
        row = {
            name: value for name, value in vars(self).items() if name != "fit" and (name, value) != ("evidence", None)
        }
        if self.fit.transitions is not None:
            row["model"] = self.fit.model
        last = snapshot(run_of(self.fit).data, run_of(self.fit).last)
        return {**row, **{name: getattr(self.fit, name) for name in FROM_FIT}, "notes": self.fit.notes, "fit": last}


@dataclass(frozen=True, repr=False)
class Selection:
    """All the rows, and the winner by each criterion that has one, such as "bic", "silhouette" or "elbow"."""

    rows: list[Candidate]
    best: dict[str, Candidate]
    notes: list[str]
    _messages: Sequence[Message] = field(default=(), repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. A winner is given by its `k`, `family` and `covariance`, and its `row` in `rows`."""
        best = {
            name: {"k": row.k, "family": row.family, "covariance": row.covariance, "row": self.rows.index(row)}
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

        return html_table([f"{plural(len(self.rows), 'fit')} compared"], self._table(), self._table_notes())

    def __repr__(self) -> str:
        name = next((it for it in ("bic", "evidence", "silhouette") if it in self.best), None)
        best = self.best.get(name or "")
        choice = f", best by {name}: k={best.k} {model_name(best, self.rows)}".rstrip() if best else ""
        return f"<Selection: {plural(len(self.rows), 'fit')}{choice}>"

    def __str__(self) -> str:
        table = self._table()
        widths = [*(max(map(len, column)) for column in list(zip(*table, strict=True))[:-1]), 0]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in table]
        return "\n".join([*lines, *(f"Note: {note}" for note in self._table_notes())])

    def _model_name(self, row: Candidate) -> str:
        return model_name(row, self.rows)

    def _tabled_rows(self) -> list[Candidate]:
        """Choose the rows to show. Those of many models are cut down to each one's best, and ranked by BIC."""
        models = dict.fromkeys(row.model for row in self.rows)
        if len(models) <= MOST_MODELS_IN_FULL or "bic" not in self.best:
            return self.rows
        ranked = sorted(self.rows, key=lambda row: (row.collapsed or row.bic is None, row.bic or 0.0))
        leaders = [next(row for row in ranked if row.model == model) for model in models]
        return [row for row in ranked if any(row is it for it in (*leaders, *self.best.values()))]

    def _table_notes(self) -> list[str]:
        if len(self._tabled_rows()) == len(self.rows):
            return self.notes
        return [str(Message(SHORTENED_TABLE, count=len(self.rows))), *self.notes]

    def _table(self) -> list[list[str]]:
        shown = {"family": ""} if len({row.family for row in self.rows}) > 1 else {}
        shown |= {"covariance": "", "variance_explained": ".3f", "bic": ".1f", "aic": ".1f", "icl": ".1f"}
        shown |= {"sabic": ".1f", "evidence": ".1f", "entropy": ".3f", "silhouette": ".3f", "ari": ".3f"}
        names = [name for name in shown if any(getattr(row, name) is not None for row in self.rows)]
        kinds = ["model"] if len({row.fit.model for row in self.rows}) > 1 else []
        table = [["k", *kinds, *names, ""]]
        for row in self._tabled_rows():
            cells = ["" if getattr(row, name) is None else format(getattr(row, name), shown[name]) for name in names]
            wins = ", ".join(name for name, winner in self.best.items() if winner is row)
            cells = [*(str(row.fit.model) for _ in kinds), *cells]
            table.append([str(row.k), *cells, "collapsed" if row.collapsed else wins and f"best: {wins}"])
        return table


def model_name(row: Candidate, rows: Sequence[Candidate]) -> str:
    """Name a row's model among `rows`: by its family if there are several, and by any structure that it has."""
    family = row.family if any(other.family != row.family for other in rows) else None
    # The rows that the page sends back to be ranked have their scores, but no fit.
    kinds = {getattr(other.fit, "model", None) for other in rows}
    kind = row.fit.model if len(kinds) > 1 else None
    return " ".join(filter(None, (kind, family, row.covariance)))


def by_default(rows: Sequence[Candidate]) -> Message | None:
    """Say so if several k were tried, and only one has a sound fit."""
    sound = {row.k for row in rows if not row.collapsed}
    if len(sound) == 1 and any(row.k not in sound for row in rows):
        return Message(WINS_BY_DEFAULT, k=sound.pop())
    return None


def conclude(rows: Sequence[Candidate], notes: Sequence[Message] = ()) -> Selection:
    """Pick the winners among any rows, such as those that are ready so far."""
    sound, best, notes = [row for row in rows if not row.collapsed], {}, list(notes)
    for name, sign in SIGNS.items():
        scores = ((getattr(row, name), i) for i, row in enumerate(sound))
        # Fits with the same labels differ only by rounding, and the first of them should win.
        scored = [(sign * float(f"{score:.12g}"), i) for score, i in scores if score is not None]
        if scored:
            best[name] = sound[min(scored)[1]]
    model = next((best[name].model for name in ("bic", "evidence") if name in best), None)
    if bend := elbow([row for row in sound if row.model == model or not row.family]):
        best["elbow"] = bend
    if collapsed := [_fit_name(row, rows) for row in rows if row.collapsed]:
        notes.append(Message(DEGENERATE_FITS, fits=collapsed))
    if unopposed := by_default(rows):
        notes.insert(0, unopposed)
    if "bic" in best and len({row.k for row in rows}) > 1 and best["bic"].k == max(row.k for row in rows):
        notes.append(Message(BEST_AT_LARGEST_K))
    return Selection(list(rows), best, [str(note) for note in notes], notes)


def _fit_name(row: Candidate, rows: Sequence[Candidate]) -> str:
    name = model_name(row, rows)
    return f"k = {row.k} ({name})" if name else f"k = {row.k}"


def elbow(rows: Sequence[Candidate]) -> Candidate | None:
    """The row whose variance explained lies farthest above the straight line from the first row to the last."""
    shares = {row.k: row.variance_explained for row in rows if row.variance_explained is not None}
    if len(rows) < 3 or not shares:
        return None
    first, *inner, last = sorted(rows, key=lambda row: row.k)
    slope = (shares[last.k] - shares[first.k]) / (last.k - first.k)
    heights = [shares[row.k] - shares[first.k] - slope * (row.k - first.k) for row in inner]
    return inner[heights.index(max(heights))] if max(heights) > 0 else None
