"""The bootstrap: refit to resampled rows, and see how far the parameters and the labels move (Efron, 1979)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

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
    resampler = Resampler(algorithm, state, resamples, seed)
    return resampler.summarize((yield from resampler.refit(range(resamples))), level)


class Refits(NamedTuple):
    """What came of some resamples. Those of several ranges join end to end, and their `stayed` add up."""

    numbers: Array
    """(sound refits, numbers of the fit): each refit's parameters, flattened one after another."""
    stayed: Array
    """(n,): how many of these refits leave each row in its cluster."""
    unfinished: int


class Resampler:
    """The resamples of one fit. Each is the same in whatever ranges they are refitted."""

    def __init__(self, algorithm: Clustering[Any], state: State[Any], resamples: int, seed: int) -> None:
        if state.degenerate:
            raise refusal(BOOTSTRAP_DEGENERATE)
        self.algorithm = algorithm
        self.state = state
        self.resamples = resamples
        self.seed = seed
        settings, entry = algorithm.settings, snapshot(algorithm.data, state)
        self.fitted = _parameters(entry, settings)
        self.in_order = None
        if settings.is_chain:
            from em_core.studies.chain_resampling import ChainResampling

            self.in_order = ChainResampling(algorithm, state)
            self.fitted |= self.in_order.parameters(state.fit.mixture)
        self.size = sum(values.size for values in self.fitted.values())
        if self.size * resamples > MOST_NUMBERS:
            raise refusal(TOO_MANY_NUMBERS, count=self.size, most=MOST_NUMBERS // self.size)
        # A medoid may not be among the resampled rows, so its nearest row is taken.
        start = read_start({**entry, "medoids": None}, settings.k, settings.family, settings.noise)
        self.plan = replace(settings, start=start)
        self.shares = algorithm.responsibility_bytes(state.fit)
        self.labels = algorithm.labels(state.fit)
        self._rewind()

    def refit(self, numbers: range) -> Work[Refits]:
        """Refit the resamples that have these numbers."""
        settings, in_order = self.algorithm.settings, self.in_order
        rows: list[Array] = []
        stayed, unfinished = np.zeros(len(self.labels)), 0
        for done, number in enumerate(numbers):
            yield done / len(numbers)
            sample = yield from self._draw(number)
            if count_distinct(sample.x, settings.k) < settings.k:
                continue
            refit = algorithm_for(sample, self.plan)
            for last in iterate(refit, first_state(refit)):  # noqa: B007
                yield None
            if last.degenerate:
                continue
            order, found = in_order.matched(last.fit) if in_order else _matched(refit, last, self.shares)
            parameters = _parameters(snapshot(sample, last), settings)
            parameters = {name: values[order] if values.ndim else values for name, values in parameters.items()}
            if in_order:
                parameters |= in_order.parameters(last.fit.mixture, order)
            rows.append(np.concatenate([parameters[name].ravel() for name in self.fitted]))
            stayed += found == self.labels
            unfinished += last.status == "max_iter"
        return Refits(np.array(rows, dtype=np.float64).reshape(-1, self.size), stayed, unfinished)

    def summarize(self, refits: Refits, level: float) -> Bootstrap:
        """Make the intervals from the refits of all the resamples."""
        data, settings, resamples = self.algorithm.data, self.algorithm.settings, self.resamples
        sound = len(refits.numbers)
        failed = resamples - sound
        if sound < LEAST_SOUND:
            raise refusal(BOOTSTRAP_FAILED, failed=failed, resamples=resamples)
        stability = refits.stayed / sound
        if data.dropped is not None:
            stability[data.dropped] = np.nan
        ends = np.cumsum([values.size for values in self.fitted.values()])
        blocks = np.split(refits.numbers, ends[:-1], axis=1)
        intervals = {
            name: interval_of(estimate, block.reshape(sound, *estimate.shape), level)
            for (name, estimate), block in zip(self.fitted.items(), blocks, strict=True)
        }
        lines = lines_of(intervals, data, settings)
        for name, parameter in settings.family.parameters.items():
            if parameter.levels:
                intervals[name] = Interval._make(
                    [np.array(it) for it in parameter.as_lists(part)] for part in intervals[name]
                )
        notes = self._notes(failed, refits.unfinished)
        words = [str(note) for note in notes]
        return Bootstrap(level, resamples, failed, intervals, stability, words, _lines=lines, _messages=notes)

    def _notes(self, failed: int, unfinished: int) -> list[Message]:
        data, settings = self.algorithm.data, self.algorithm.settings
        notes = []
        if cause := why_unidentified(self.algorithm):
            notes.append(Message(BOOTSTRAP_UNIDENTIFIED, **cause.parameters))
        if self.state.status != "converged":
            notes.append(Message(BOOTSTRAP_UNCONVERGED))
        if failed:
            notes.append(Message(REFITS_FAILED, failed=failed, resamples=self.resamples))
        if unfinished > self.resamples / 10:
            notes.append(Message(REFITS_UNFINISHED, count=unfinished))
        if settings.held.weights.any() or settings.held.parameters:
            notes.append(Message(HELD_PARAMETERS))
        small = np.flatnonzero(self.fitted["weights"] * _rows(data, settings) < 30).tolist()
        if settings.is_mixture and small:
            notes.append(Message(SMALL_COMPONENTS, components=small, count=len(small)))
        if self.in_order:
            notes.append(self.in_order.note)
        if unlisted := [it.noun for it in settings.family.parameters.values() if not it.listed and settings.is_mixture]:
            notes.append(Message(NO_INTERVALS, nouns=unlisted))
        return notes

    def _draw(self, number: int) -> Work[Dataset]:
        """Draw one resample. All come from one stream, so pass over the random numbers of the earlier ones."""
        data, settings = self.algorithm.data, self.algorithm.settings
        if number < self._drawn:
            self._rewind()
        while self._drawn < number:
            if self.in_order:
                self.in_order.resample(self._rng)
            else:
                sampling.uniform(self._rng, _draw_count(data, settings))
            self._drawn += 1
            yield None
        self._drawn += 1
        return self.in_order.resample(self._rng) if self.in_order else resample(data, settings, self._rng)

    def _rewind(self) -> None:
        self._rng = sampling.stream(self.seed, 7)
        self._drawn = 0


def resample(data: Dataset, settings: Settings, rng: Random) -> Dataset:
    """Rows drawn with replacement. Where the weights are counts, each row stands for so many rows to draw from."""
    weights, rows = data.row_weights, _rows(data, settings)
    count = _draw_count(data, settings)
    if rows == data.n:
        drawn = weights * np.bincount(sampling.pick(rng, np.ones(data.n), count), minlength=data.n)
    else:
        scaled = np.bincount(sampling.pick(rng, weights, count), minlength=data.n) * (rows / count)
        # Fewer draws vary more, by the square root of the ratio.
        drawn = weights + math.sqrt(count / rows) * (scaled - weights)
    kept = np.flatnonzero(drawn > 0)
    return data.take(kept, drawn[kept])


def _draw_count(data: Dataset, settings: Settings) -> int:
    """Count the rows that one resample draws."""
    return min(int(_rows(data, settings)), max(data.n, MOST_DRAWS))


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
