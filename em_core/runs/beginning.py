"""Which class runs each algorithm, and how it starts."""

from collections.abc import Callable
from typing import Any

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.algorithms.kmeans import KMeans
from em_core.algorithms.loop import State
from em_core.data.dataset import Dataset
from em_core.runs import starts
from em_core.settings.checked import Settings

_STARTS: dict[str, Callable[[Dataset, Settings], Any]] = {
    "em": starts.start_mixture,
    "hard-em": starts.start_mixture,
    "variational": starts.start_mixture,
    "kmeans": starts.start_means,
    "kmedoids": starts.start_medoids,
}


def algorithm_for(data: Dataset, settings: Settings) -> Clustering[Any]:
    """Make the settings' algorithm. The rarer ones are imported only here, so that EM never waits for them."""
    match settings.algorithm:
        case "kmeans":
            return KMeans(data, settings)
        case "kmedoids":
            from em_core.algorithms.kmedoids import KMedoids

            return KMedoids(data, settings)
        case "variational":
            from em_core.algorithms.variational import Variational

            return Variational(data, settings)
    return em_for(data, settings)


def em_for(data: Dataset, settings: Settings) -> EM:
    """Make EM for the settings' model. A chain's code is imported only here, so that a mixture never waits for it."""
    if not settings.is_chain:
        return EM(data, settings)
    from em_core.algorithms.baum_welch import BaumWelch

    return BaumWelch(data, settings)


def first_state(algorithm: Clustering[Any]) -> State[Any]:
    """Iteration 0: the start that the settings name or give, scored."""
    start = _STARTS[algorithm.settings.algorithm](algorithm.data, algorithm.settings)
    return algorithm.begin(algorithm.from_start(start) if isinstance(algorithm, EM) else start)
