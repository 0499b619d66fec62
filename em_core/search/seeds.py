"""Many runs that differ only in their seeds, taken a batch at a time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State, advance_many
from em_core.data.dataset import Dataset
from em_core.runs.beginning import algorithm_for, first_state
from em_core.search.budget import batch_size
from em_core.settings.checked import Settings

JOINING = 8


class Ending(NamedTuple):
    """The two ends of a run."""

    seed: int
    first: State[Any]
    last: State[Any]


def run_seeds(data: Dataset, settings: Settings, count: int) -> Iterator[Ending | None]:
    """Run the seeds `seed`, `seed + 1` and so on, several at once. Yields each as it ends, and None in between."""
    seeds = iter(range(settings.seed, settings.seed + count))
    most = batch_size(data, settings)
    going: list[tuple[Clustering[Any], State[Any], State[Any]]] = []
    while True:
        # A few join at a time, so that the first results come at once. k-medoids keeps one seed's sample only.
        for seed in islice(seeds, min(JOINING, (most if settings.is_mixture else 1) - len(going))):
            algorithm = algorithm_for(data, replace(settings, seed=seed))
            first = first_state(algorithm)
            going.append((algorithm, first, first))
        if not going:
            return
        yield from (Ending(it.settings.seed, first, last) for it, first, last in going if last.status != "running")
        if going := [run for run in going if run[2].status == "running"]:
            algorithms, firsts, lasts = zip(*going, strict=True)
            going = list(zip(algorithms, firsts, advance_many(algorithms, lasts), strict=True))
        yield None
