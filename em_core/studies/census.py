"""A census of starts: how often they collapse, and where the others end."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from em_core.algorithms.clustering import snapshot
from em_core.data.dataset import Dataset
from em_core.data.work import Progress, drain
from em_core.messages import Template, plural, refusal
from em_core.results.summary import objective_name
from em_core.runs.preparation import prepare, settle
from em_core.search.seeds import run_seeds
from em_core.settings.checked import OPTIONS, Settings, check_value

SAME_OPTIMUM = 1e-5
"""Objectives this close are one optimum: for each row for mixtures, and relatively for costs."""
SAME_AFTER_CLIMBING = 0.02
"""The same, where an M-step only climbs. Runs to one fit then stop apart, by up to about 2% in their deviations."""

STARTS_MUST_VARY = Template('start: a census needs starts that vary. Use "random", "points", "kmeans++" or "kmeans".')


class Trial(NamedTuple):
    """One run. `fit` with its `seed` and the census's settings replays it. `start` and `final` are history entries."""

    seed: int
    status: str
    objective: float
    iterations: int
    degenerate: list[dict[str, Any]]
    start: dict[str, Any]
    final: dict[str, Any]

    @property
    def collapsed(self) -> bool:
        """Whether it ended degenerate, held up by a remedy or not."""
        return bool(self.degenerate)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON."""
        return {**self._asdict(), "collapsed": self.collapsed}


class Optimum(NamedTuple):
    """Where some trials converged: the best objective among them, and their seeds with the best first."""

    objective: float
    runs: int
    seeds: list[int]


@dataclass(frozen=True, repr=False)
class Census:
    """Trials in the order of their seeds, and what they add up to. Each is collapsed, unfinished or in an optimum."""

    trials: list[Trial]
    collapsed: int
    unfinished: int
    collapse_rate: float
    interval: tuple[float, float]
    """Wilson's 95% interval for the collapse rate."""
    optima: list[Optimum]
    """The best first."""
    _objective: str = field(default="objective", compare=False)

    def to_dict(self, *, trials: bool = True) -> dict[str, Any]:
        """Strict JSON, with or without the trials."""
        entries = {**vars(self), "n": len(self.trials), "interval": list(self.interval)}
        entries["optima"] = [{"objective": it.objective, "count": it.runs, "seeds": it.seeds} for it in self.optima]
        del entries["trials"], entries["_objective"]
        return {**entries, "trials": [trial.to_dict() for trial in self.trials]} if trials else entries

    def plot(self, ax: Any = None) -> Any:
        """Draw where the starts ended, with matplotlib, on `ax` or in a new figure. Returns the axes."""
        from em_core.pictures.studies import census_picture

        return census_picture(self).show(ax)

    def _repr_html_(self) -> str:
        from em_core.pictures.tables import html_table

        rows = [[f"{it.objective:#.7g}".rstrip("."), f"{it.runs:,}", str(it.seeds[0])] for it in self.optima]
        heading = [str(self).partition("\n")[0], *[f"{self.unfinished:,} had not converged"] * bool(self.unfinished)]
        return html_table(heading, [[self._objective, "starts", "best seed"], *rows])

    def __repr__(self) -> str:
        optima = f"{len(self.optima):,} optim{'um' if len(self.optima) == 1 else 'a'}"
        return f"<Census: {plural(len(self.trials), 'start')}, {self.collapsed:,} collapsed, {optima}>"

    def __str__(self) -> str:
        low, high = self.interval
        lines = [
            f"{self.collapsed:,} of {plural(len(self.trials), 'start')} collapsed: "
            f"{self.collapse_rate:.0%} (95% interval {low:.0%} to {high:.0%})",
            *(f"{it.runs:>6,} reached {it.objective:.7g}, such as seed {it.seeds[0]}" for it in self.optima),
        ]
        return "\n".join(lines + [f"{self.unfinished:>6,} had not converged"] * bool(self.unfinished))


def census(
    points: Any,
    k: int,
    restarts: int = 100,
    *,
    columns: Sequence[str] | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Census:
    """Run `restarts` starts of one kind (by default "random"), with the seeds `seed`, `seed + 1` and so on."""
    if settings.get("start") is None:
        settings["start"] = "random"
    points, checked, columns = settle(points, k, columns, settings)
    count = check_value(OPTIONS["restarts"], restarts)
    return drain(run_census(prepare(points, checked, columns), checked, count), progress)


def run_census(data: Dataset, settings: Settings, count: int) -> Generator[Trial | float | None, None, Census]:
    """`census` as work. Yields each Trial as it ends, not in the order of seeds, and fractions or None in between."""
    if not isinstance(settings.start, str) or settings.start == "auto":
        raise refusal(STARTS_MUST_VARY)
    trials: list[Trial] = []
    for ending in run_seeds(data, settings, count):
        if ending is None:
            yield None
            continue
        seed, first, last = ending
        start, final = snapshot(data, first), snapshot(data, last)
        trials.append(Trial(seed, last.status, last.objective, last.iteration, final["degenerate"], start, final))
        yield trials[-1]
        yield len(trials) / count
    return tally(trials, data, settings)


def tally(trials: Sequence[Trial], data: Dataset, settings: Settings) -> Census:
    """Sum up any trials, such as those that have ended so far."""
    collapsed = sum(trial.collapsed for trial in trials)
    converged = [trial for trial in trials if trial.status == "converged" and not trial.collapsed]
    groups: list[list[Trial]] = []
    for trial in sorted(converged, key=lambda it: (-it.objective if settings.is_mixture else it.objective, it.seed)):
        size = data.total if settings.is_mixture else trial.objective
        same = SAME_AFTER_CLIMBING if settings.family.climbs else SAME_OPTIMUM
        closeness = size * (max(same, 10 * settings.tol) if settings.traits.soft else 1e-9)
        if groups and abs(trial.objective - groups[-1][0].objective) <= closeness:
            groups[-1].append(trial)
        else:
            groups.append([trial])
    return Census(
        trials=sorted(trials, key=lambda trial: trial.seed),
        collapsed=collapsed,
        unfinished=len(trials) - collapsed - len(converged),
        collapse_rate=collapsed / max(len(trials), 1),
        interval=wilson_interval(collapsed, len(trials)),
        optima=[Optimum(group[0].objective, len(group), [trial.seed for trial in group]) for group in groups],
        _objective=objective_name(settings),
    )


def wilson_interval(hits: int, n: int) -> tuple[float, float]:
    """The 95% score interval for a proportion, which is also right at 0 and at n (Wilson, 1927)."""
    if not n:
        return 0.0, 1.0
    z = 1.959963984540054
    centre, reach = hits + z * z / 2, z * math.sqrt(hits * (n - hits) / n + z * z / 4)
    return (centre - reach) / (n + z * z) if hits else 0.0, (centre + reach) / (n + z * z) if hits < n else 1.0
