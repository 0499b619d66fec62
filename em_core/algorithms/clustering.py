"""What all the algorithms that users can choose have in common: they label rows, and their states can be saved."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, TypeVar

import numpy as np

from em_core.algorithms.loop import Algorithm, Event, State, Step, begin
from em_core.data.arrays import Array, Indices, first_largest
from em_core.data.dataset import Dataset
from em_core.data.scores import harden, keep_to_known, normalize
from em_core.families.degeneracy import Degeneracy
from em_core.kernels.base import Blocks, Bytes, as_bytes
from em_core.messages import Message

ROWS_WHILE_RUNNING = 1_000
"""A long history should not list the same many rows at every iteration. The last snapshot has them all."""


class Fit(Protocol):
    """Parameters in the data set's coordinates, with their score in the user's units."""

    @property
    def objective(self) -> float: ...
    @property
    def weights(self) -> Array: ...
    @property
    def means(self) -> Array: ...

    def describe(self, data: Dataset) -> dict[str, Any]:
        """Its part of a snapshot: the parameters, and all that only this algorithm has."""


F = TypeVar("F", bound=Fit)


class Clustering(Algorithm[F]):
    @abstractmethod
    def start(self, parameters: Any) -> Step[F]:
        """These parameters, scored."""

    @abstractmethod
    def scores(self, fit: F, points: "Array | None" = None) -> Blocks:
        """Blocks of (K, n), higher being nearer, for `points` (n, d) in the user's units or for all the given rows."""

    @abstractmethod
    def restore(self, entry: Mapping[str, Any]) -> F:
        """The fit of a snapshot. It reads no rows."""

    def notes(self, state: State[F]) -> Iterator[Message]:
        """What only this algorithm has to say about a state."""
        return iter(())

    def pack(self, fit: F) -> Any:
        """As little as `unpack` needs, for a history to keep."""
        return fit

    def unpack(self, packed: Any) -> F:
        fit: F = packed
        return fit

    def begin(self, parameters: Any) -> State[F]:
        return begin(self, self.start(parameters))

    def responsibilities(self, fit: F, points: "Array | None" = None) -> Blocks:
        """Blocks of (K, n) whose columns add up to 1."""
        known = self.data.given_known if points is None else None
        for rows, block in self.scores(fit, points):
            keep_to_known(block, known, rows)
            (normalize if self.settings.traits.soft else harden)(block)
            yield rows, block

    def will_colour(self) -> None:
        """A hint that `responsibility_bytes` will follow the next step, which may then find them on its way."""

    def responsibility_bytes(self, fit: F) -> Bytes:
        """Those of all the given rows, from 0 to 255."""
        return as_bytes(self.responsibilities(fit), self.settings.k + self.settings.noise, len(self.data.points))

    def labels(self, fit: F, points: "Array | None" = None) -> Indices:
        """The best component for each row; -1 for noise, and for a row that was dropped."""
        blocks = (self.responsibilities if self.settings.is_mixture else self.scores)(fit, points)
        labels = np.concatenate([first_largest(block) for _, block in blocks])
        labels[labels == self.settings.k] = -1
        if points is None and self.data.dropped is not None:
            labels[self.data.dropped] = -1
        return labels

    def resume(self, entry: Mapping[str, Any]) -> State[F]:
        """The state that a snapshot was taken of."""
        degenerate = tuple(Degeneracy(it["component"], it["kind"], tuple(it["rows"])) for it in entry["degenerate"])
        events = tuple(Event(**event) for event in entry["events"])
        floored = tuple(entry.get("floored", ()))
        fit = self.restore(entry)
        return State(
            entry["iteration"], entry["status"], fit, entry["gain"], degenerate, events, entry["reseeds"], floored
        )


def snapshot(data: Dataset, state: State[Any]) -> dict[str, Any]:
    """One iteration as strict JSON, in the user's units. It has no responsibilities; those can be computed again."""
    most = ROWS_WHILE_RUNNING if state.status == "running" else None
    own = state.fit.describe(data)
    return {
        "iteration": state.iteration,
        "status": state.status,
        "objective": state.objective,
        "weights": state.fit.weights.tolist(),
        **({"means": own["means"]} if "means" in own else {}),
        "degenerate": [{**fault._asdict(), "rows": list(fault.rows[:most])} for fault in state.degenerate],
        "events": [event._asdict() for event in state.events],
        "gain": state.gain,
        "reseeds": state.reseeds,
        **own,
        **({"floored": list(state.floored)} if "log_likelihood" in own else {}),
    }
