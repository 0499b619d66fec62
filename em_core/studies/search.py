"""The best of many starts."""

from dataclasses import replace

from em_core.algorithms.result import Result, make_result
from em_core.algorithms.run import Dataset, State, iterate
from em_core.algorithms.settings import Settings
from em_core.studies.work import Work


def search(data: Dataset, settings: Settings) -> Work[Result]:
    """What `fit` does, for any start. `result.history[0]` is an explicit start that replays the winning run."""
    plans = [settings]
    if settings.start == "auto" and settings.algorithm != "kmedoids":
        plans = [replace(settings, start=("kmeans", "points")[i % 2], seed=settings.seed + i) for i in range(10)]
    runs: list[list[State]] = []
    for plan in plans:
        runs.append([])
        for state in iterate(data, plan):
            runs[-1].append(state._replace(ahead=None))
            yield None
    sign = 1 if settings.is_mixture else -1
    return make_result(data, settings, max(runs, key=lambda run: (not run[-1].degenerate, sign * run[-1].objective)))
