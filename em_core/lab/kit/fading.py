"""Which components a fit still uses."""

from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State
from em_core.algorithms.variational import Variational
from em_core.data.arrays import Indices


def in_use(algorithm: Clustering[Any], state: State[Any]) -> Indices:
    """List the components that have not faded. Only variational Bayes lets any fade."""
    if isinstance(algorithm, Variational) and state.iteration:
        return np.flatnonzero(algorithm.alive(state.fit))
    return np.arange(algorithm.settings.k)
