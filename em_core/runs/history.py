"""The states of a run, in bounded memory."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State, advance
from em_core.data.dataset import Dataset
from em_core.runs.beginning import algorithm_for

MOST_BYTES = 64 << 20
BYTES_OF_A_STATE = 1_000
"""Beside its arrays."""


class History:
    """It keeps parameters only. When it is full it keeps every second state, then every fourth, and so on.

    Steps are pure, so the states between can be computed again.
    """

    def __init__(self, algorithm: Clustering[Any], first: State[Any]) -> None:
        self.settings = algorithm.settings
        self._kept = [first._replace(fit=algorithm.pack(first.fit))]
        self._last = self._kept[0]
        self._stride = 1
        size = BYTES_OF_A_STATE + sum(getattr(part, "nbytes", 0) for part in self._last.fit)
        self._room = max(2, MOST_BYTES // size)

    def append(self, algorithm: Clustering[Any], state: State[Any]) -> None:
        self._last = State._make((*state[:2], algorithm.pack(state.fit), *state[3:]))
        if state.iteration % self._stride == 0:
            self._kept.append(self._last)
        if len(self._kept) > self._room:
            self._kept = self._kept[::2]
            self._stride = 2 * self._stride

    def copy(self) -> "History":
        """The states so far. It does not grow when this one does."""
        other = copy(self)
        other._kept = list(self._kept)
        return other

    def ends(self, data: Dataset) -> tuple[State[Any], State[Any]]:
        """The first state and the last."""
        algorithm = algorithm_for(data, self.settings)
        return _unpacked(algorithm, self._kept[0]), _unpacked(algorithm, self._last)

    def states(self, data: Dataset) -> Iterator[State[Any]]:
        algorithm = algorithm_for(data, self.settings)
        for kept in self._kept:
            state = _unpacked(algorithm, kept)
            for iteration in range(kept.iteration, min(kept.iteration + self._stride, self._last.iteration)):
                if iteration > kept.iteration:
                    state = advance(algorithm, state)
                yield state
        yield _unpacked(algorithm, self._last)


def _unpacked(algorithm: Clustering[Any], state: State[Any]) -> State[Any]:
    return state._replace(fit=algorithm.unpack(state.fit))
