"""The bootstrap: refit to resampled rows, and see how far the parameters and the labels move (Efron, 1979)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering, snapshot
from em_core.algorithms.loop import State, iterate
from em_core.data import sampling
from em_core.data.arrays import Array, first_largest
from em_core.data.assignment import best_matching
from em_core.data.dataset import Dataset
from em_core.data.inspection import count_distinct
from em_core.data.work import Progress, Work, drain
from em_core.families.parameters import WEIGHTS
from em_core.messages import Message, Template, plural, refusal
from em_core.result import Result
from em_core.results.fitted import NOT_A_RESULT, run_of
from em_core.results.notes import why_unidentified
from em_core.results.printing import padded, table_lines
from em_core.runs.anchors import anchored
from em_core.runs.beginning import algorithm_for, first_state
from em_core.settings.checked import Settings, check_value
from em_core.settings.explicit_start import read_start
from em_core.settings.options import OPTIONS
from em_core.studies.intervals import Interval, Line, interval_of, lines_of

RESAMPLES = OPTIONS["restarts"]._replace(name="resamples", range=(50, 10_000))
LEVEL = OPTIONS["tol"]._replace(name="level", range=(0.5, 0.999))
USUAL_LEVEL = 0.95
LEAST_SOUND = 20
MOST_NUMBERS = 20_000_000
"""All the refits' parameters are kept until the end."""
MOST_DRAWS = 20_000
"""Weights that are counts may stand for far more rows than are worth drawing one by one."""
STABLE = 0.9

BOOTSTRAP_UNIDENTIFIED = Template(
    "These intervals mean little: {parameters:plural parameter} cannot be identified from {cells:plural free cell}, "
    "and every refit starts from this fit and stays near it."
)
INTERVALS_HEADING = Template("{level:g}% intervals from {count:plural refit} to resampled rows")
UNSTABLE_ROWS = Template(
    "{count:,} of {rows:plural row} {count:one changes|change} cluster in over {share:.0%} of the refits"
)
BOOTSTRAP_DEGENERATE = Template("This fit is degenerate, so its intervals would mean nothing. Find a sound fit first.")
TOO_MANY_NUMBERS = Template(
    "This fit has {count:,} numbers, so at most {most:,} refits can be kept. Use fewer columns."
)
BOOTSTRAP_FAILED = Template(
    "{failed:,} of {resamples:,} refits degenerated, which leaves too few for intervals. The fit rests on a few rows. "
    "Try a lower k, or a simpler model."
)
BOOTSTRAP_UNCONVERGED = Template("The fit had not converged, so its intervals may lie beside it.")
REFITS_FAILED = Template(
    "{failed:,} of {resamples:,} refits degenerated and {failed:one was|were} left out, so the intervals may be too "
    "narrow."
)
REFITS_UNFINISHED = Template("{count:plural refit} reached `max_iter`, so the intervals may be too narrow.")
HELD_PARAMETERS = Template("Parameters that were held do not move, and the other intervals take them as known.")
NO_INTERVALS = Template(
    "A component's {nouns:and} have no intervals: very different values of them can give the same fit."
)
SMALL_COMPONENTS = Template(
    "{count:one Component|Components} {components:and component} {count:one has|have} fewer than 30 rows. "
    "Intervals from so few tend to be too narrow."
)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """How sure a fit is. `intervals` has the keys of the fit's parameters."""

    level: float
    resamples: int
    failed: int
    """Resamples whose refit degenerated. They are left out of all the figures."""
    intervals: dict[str, Interval]
    stability: Array
    """For each row, the share of refits that leave it in its cluster. It is NaN for a row that was dropped."""
    notes: list[str]
    _lines: list[Line] = field(kw_only=True)
    _messages: list[Message] = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON."""
        return {
            "level": self.level,
            "resamples": self.resamples,
            "failed": self.failed,
            "intervals": {
                name: {
                    key: [table.tolist() for table in values] if isinstance(values, list) else values.tolist()
                    for key, values in it._asdict().items()
                }
                for name, it in self.intervals.items()
            },
            "stability": [None if math.isnan(share) else share for share in self.stability.tolist()],
            "notes": list(self.notes),
        }

    def _repr_html_(self) -> str:
        from em_core.pictures.tables import html_table

        return html_table(self._heading(), self._table(), self.notes)

    def __repr__(self) -> str:
        return f"<Bootstrap: {plural(self.resamples, 'resample')}, {self.failed:,} failed, level {self.level:g}>"

    def __str__(self) -> str:
        names, *columns = zip(*self._table(), strict=True)
        table = [padded(names, str.ljust), *columns]
        return "\n".join([*self._heading(), *table_lines(table), *(f"Note: {note}" for note in self.notes)])

    def _least_stable(self, count: int) -> list[int]:
        """Up to `count` of the rows that are not stable, the worst first."""
        rows = np.flatnonzero(self.stability < STABLE)
        return [int(row) for row in rows[self.stability[rows].argsort(kind="stable")[:count]]]

    def _heading(self) -> list[str]:
        rows, unstable = int(np.isfinite(self.stability).sum()), int((self.stability < STABLE).sum())
        return [
            str(Message(INTERVALS_HEADING, level=100 * self.level, count=self.resamples - self.failed)),
            str(Message(UNSTABLE_ROWS, count=unstable, rows=rows, share=1 - STABLE)),
        ]

    def _table(self) -> list[list[str]]:
        k = len(self.intervals["weights"].estimate)
        rows = [[line.title, *line.cells(), *[""] * (k - len(line.values))] for line in self._lines]
        return [["", *map(str, range(1, k + 1))], *rows]


def bootstrap(
    result: Result, resamples: int = 200, *, level: float = USUAL_LEVEL, seed: int = 0, progress: Progress = None
) -> Bootstrap:
    """Intervals for the parameters of `result`, and each row's stability, from refits to resampled rows.

    Each refit starts from the fit, so this says how far its optimum moves, and not whether there is a better one.
    """
    if not isinstance(result, Result):
        raise refusal(NOT_A_RESULT, kind=type(result).__name__)
    run = run_of(result)
    checked = check_value(RESAMPLES, resamples), check_value(LEVEL, level), check_value(OPTIONS["seed"], seed)
    return drain(run_bootstrap(algorithm_for(replace(run.data, memo={}), run.settings), run.last, *checked), progress)


def run_bootstrap(
    algorithm: Clustering[Any], state: State[Any], resamples: int, level: float, seed: int
) -> Work[Bootstrap]:
    """`bootstrap` as work."""
    data, settings, entry = algorithm.data, algorithm.settings, snapshot(algorithm.data, state)
    if state.degenerate:
        raise refusal(BOOTSTRAP_DEGENERATE)
    fitted = _parameters(entry, settings)
    in_order = None
    if settings.is_chain:
        from em_core.studies.chain_resampling import ChainResampling

        in_order = ChainResampling(algorithm, state)
        fitted |= in_order.parameters(state.fit.mixture)
    if (size := sum(values.size for values in fitted.values())) * resamples > MOST_NUMBERS:
        raise refusal(TOO_MANY_NUMBERS, count=size, most=MOST_NUMBERS // size)
    # A medoid may not be among the resampled rows, so its nearest row is taken.
    start = read_start({**entry, "medoids": None}, settings.k, settings.family, settings.noise)
    plan, rng = replace(settings, start=start), sampling.stream(seed, 7)
    shares, labels = algorithm.responsibility_bytes(state.fit), algorithm.labels(state.fit)

    refits: list[dict[str, Array]] = []
    stayed, unfinished = np.zeros(len(labels)), 0
    for done in range(resamples):
        yield done / resamples
        sample = in_order.resample(rng) if in_order else resample(data, settings, rng)
        if count_distinct(sample.x, settings.k) < settings.k:
            continue
        refit = algorithm_for(sample, plan)
        for last in iterate(refit, first_state(refit)):  # noqa: B007
            yield None
        if last.degenerate:
            continue
        order, found = in_order.matched(last.fit) if in_order else _matched(refit, last, shares)
        parameters = _parameters(snapshot(sample, last), settings)
        refits.append({name: values[order] if values.ndim else values for name, values in parameters.items()})
        if in_order:
            refits[-1] |= in_order.parameters(last.fit.mixture, order)
        stayed += found == labels
        unfinished += last.status == "max_iter"

    failed = resamples - len(refits)
    if len(refits) < LEAST_SOUND:
        raise refusal(BOOTSTRAP_FAILED, failed=failed, resamples=resamples)
    if data.dropped is not None:
        stayed[data.dropped] = np.nan
    intervals = {
        name: interval_of(it, np.array([refit[name] for refit in refits]), level) for name, it in fitted.items()
    }
    notes = [Message(BOOTSTRAP_UNCONVERGED)] * (state.status != "converged")
    notes += [Message(REFITS_FAILED, failed=failed, resamples=resamples)] * bool(failed)
    notes += [Message(REFITS_UNFINISHED, count=unfinished)] * (unfinished > resamples / 10)
    notes += [Message(HELD_PARAMETERS)] * bool(settings.held.weights.any() or settings.held.parameters)
    if settings.is_mixture and (small := np.flatnonzero(fitted["weights"] * _rows(data, settings) < 30).tolist()):
        notes.append(Message(SMALL_COMPONENTS, components=small, count=len(small)))
    if in_order:
        notes.append(in_order.note)
    if unlisted := [it.noun for it in settings.family.parameters.values() if not it.listed and settings.is_mixture]:
        notes.append(Message(NO_INTERVALS, nouns=unlisted))
    if cause := why_unidentified(algorithm):
        notes.insert(0, Message(BOOTSTRAP_UNIDENTIFIED, **cause.parameters))
    lines = lines_of(intervals, data, settings)
    for name, parameter in settings.family.parameters.items():
        if parameter.levels:
            intervals[name] = Interval._make(
                [np.array(it) for it in parameter.as_lists(part)] for part in intervals[name]
            )
    words = [str(note) for note in notes]
    return Bootstrap(level, resamples, failed, intervals, stayed / len(refits), words, _lines=lines, _messages=notes)


def resample(data: Dataset, settings: Settings, rng: Random) -> Dataset:
    """Rows drawn with replacement. Where the weights are counts, each row stands for so many rows to draw from."""
    weights, rows = data.row_weights, _rows(data, settings)
    if rows == data.n:
        drawn = weights * np.bincount(sampling.pick(rng, np.ones(data.n), data.n), minlength=data.n)
    else:
        count = min(int(rows), max(data.n, MOST_DRAWS))
        scaled = np.bincount(sampling.pick(rng, weights, count), minlength=data.n) * (rows / count)
        # Fewer draws vary more, by the square root of the ratio.
        drawn = weights + math.sqrt(count / rows) * (scaled - weights)
    kept = np.flatnonzero(drawn > 0)
    return data.take(kept, drawn[kept])


def _rows(data: Dataset, settings: Settings) -> float:
    """How many observations the data stand for. Weights that add up to less than the rows cannot be counts."""
    return data.n if settings.relative_weights else max(data.n, data.total)


def _parameters(entry: Mapping[str, Any], settings: Settings) -> dict[str, Array]:
    listed = [name for name, parameter in settings.family.parameters.items() if parameter.listed]
    names = ("weights", *listed, "noise_weight") if settings.is_mixture else ("weights", "means")
    declared = settings.family.parameters
    return {name: declared.get(name, WEIGHTS).as_array(entry[name]) for name in names if name in entry}


def _matched(refit: Clustering[Any], last: State[Any], shares: Any) -> tuple[list[int], Any]:
    """The refit's component for each of the fit's, and its labels for all the rows in the fit's numbering.

    Components may change places on the way. They are matched by the rows that they share, given by `shares` (K, n).
    """
    k = refit.settings.k
    overlaps, labels = np.eye(k), []  # Where nothing speaks for a change of places, there is none.
    for rows, block in refit.responsibilities(last.fit):
        overlaps += shares[:k, rows] @ block[:k].T
        labels.append(first_largest(block))
    # A component that a known label or a pin ties to its number keeps it.
    overlaps += np.diag(anchored(refit.data, refit.settings)) * overlaps.sum()
    order = [component or 0 for component in best_matching(overlaps)]
    return order, np.append(np.argsort(order), -1)[np.concatenate(labels)]
