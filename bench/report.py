"""One line of the benchmark, and the table of them all."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple


class Row(NamedTuple):
    """`most` and `least` are targets for the ratio of `ours` to `theirs`. With no peer, they are targets for `ours`."""

    what: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    most: float | None = None
    least: float | None = None

    def cells(self) -> list[str]:
        figure = self.ours / self.theirs if self.theirs else self.ours
        unit = "" if self.theirs else f" {self.unit}"
        target = verdict = ""
        if self.most is not None:
            target, verdict = f"≤ {self.most:.3g}{unit}", "met" if figure <= self.most else "**missed**"
        elif self.least is not None:
            target, verdict = f"≥ {self.least:.3g}{unit}", "met" if figure >= self.least else "**missed**"
        peer = f"{self.peer}: {self._amount(self.theirs)}" if self.theirs else ""
        return [self.what, self._amount(self.ours), peer, f"{figure:.2f}" if self.theirs else "", target, verdict]

    def _amount(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


HEADER = "| What | EM Lab | Against | Ratio | Target | |\n|---|---|---|---|---|---|"


def line(row: Row) -> str:
    return f"| {' | '.join(row.cells())} |"


def milliseconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - began)


def in_turn(jobs: Sequence[Callable[[], float]], repeats: int) -> list[float]:
    """The median of each job's results. The jobs take turns, so that a busy machine slows them all equally."""
    return medians([job() for job in jobs] for _ in range(repeats))


def medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    return [median(figures) for figures in zip(*rounds, strict=True)]
