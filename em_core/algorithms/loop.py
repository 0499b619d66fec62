"""The one loop. It counts iterations, decides when a run stops, and keeps the last parameters if it fails."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from em_core.data.dataset import Dataset
from em_core.families.degeneracy import Degeneracy
from em_core.settings.checked import Settings

F = TypeVar("F")
ROUNDING = 1e-13
"""A change in the objective, for each row, that is only rounding."""


class Event(NamedTuple):
    """What was done to a component in one iteration: `floor`, `ridge` (it holds it up), `reseed` or `empty`."""

    kind: str
    component: int


class Step(NamedTuple, Generic[F]):
    """The outcome of one iteration. `fit` is None if it collapsed."""

    fit: F | None
    degenerate: tuple[Degeneracy, ...] = ()
    events: tuple[Event, ...] = ()
    reseeds: int = 0


class State(NamedTuple, Generic[F]):
    """Where a run stands. `fit` is the algorithm's own: its parameters, with their `objective`."""

    iteration: int
    status: str
    """"running", "converged", "max_iter" or "collapsed"."""
    fit: F
    gain: float | None = None
    """How much the last iteration improved the objective."""
    degenerate: tuple[Degeneracy, ...] = ()
    events: tuple[Event, ...] = ()
    reseeds: int = 0
    floored: tuple[int, ...] = ()
    """The components that the floor has held at any iteration so far."""

    @property
    def objective(self) -> float:
        objective: float = self.fit.objective  # type: ignore[attr-defined]
        return objective


class Algorithm(ABC, Generic[F]):
    """A way to take one step, on one data set. Steps are pure, so a run can be resumed from any of its states."""

    rises = True
    """Whether a higher objective is better."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data = data
        self.settings = settings

    @abstractmethod
    def step(self, state: State[F]) -> Step[F]: ...

    def step_many(self, states: Sequence[State[F]]) -> list[Step[F] | None]:
        """Those steps of several runs that are quicker to take together; None for the others."""
        return [None] * len(states)

    def has_settled(self, before: State[F], after: State[F]) -> bool:
        """Whether the run has converged. A fall is not convergence.

        EM can be slow, so a small gain is not enough. Gains shrink about geometrically, and the sum of those still to
        come, gain / (1 - gain / previous), has to be small.
        """
        gain = after.gain or 0.0
        previous = before.gain or 0.0
        rows = self.data.total
        shrinking = 0 < gain < previous and gain * previous < self.settings.tol * rows * (previous - gain)
        return shrinking or abs(gain) <= ROUNDING * rows

    def finish(self, state: State[F]) -> State[F]:
        """A last look at a run that is about to stop."""
        return state


def begin(algorithm: Algorithm[F], start: Step[F]) -> State[F]:
    """Iteration 0."""
    assert start.fit is not None
    state = State(0, "running", start.fit, None, start.degenerate, start.events, 0, _floored((), start.events))
    return stop_if_due(algorithm, state)


def advance(algorithm: Algorithm[F], state: State[F], step: Step[F] | None = None) -> State[F]:
    """One iteration. A run that has converged can go further; one that has collapsed stays as it is."""
    if state.status == "collapsed":
        return state
    fit, degenerate, events, reseeds = step or algorithm.step(state)
    iteration = state.iteration + 1
    if fit is None:
        return state._replace(iteration=iteration, status="collapsed", gain=0.0, degenerate=degenerate, events=())
    old, new = state.fit.objective, fit.objective  # type: ignore[attr-defined]
    gain = new - old if algorithm.rises else old - new
    floored = _floored(state.floored, events)
    after = State(iteration, "running", fit, gain, degenerate, events, state.reseeds + reseeds, floored)
    return stop_if_due(algorithm, after, algorithm.settings.tol > 0 and algorithm.has_settled(state, after))


def advance_many(algorithms: Sequence[Algorithm[F]], states: Sequence[State[F]]) -> list[State[F]]:
    """`advance` for runs whose settings differ only in the seed."""
    return list(map(advance, algorithms, states, algorithms[0].step_many(states)))


def iterate(algorithm: Algorithm[F], state: State[F]) -> Iterator[State[F]]:
    """Every state of a run, from `state` to its end. Each is computed when it is asked for."""
    yield state
    while state.status == "running":
        state = advance(algorithm, state)
        yield state


def stop_if_due(algorithm: Algorithm[F], state: State[F], settled: bool = False) -> State[F]:
    if settled or state.iteration >= algorithm.settings.max_iter:
        return algorithm.finish(state._replace(status="converged" if settled else "max_iter"))
    return state


def events_of(kind: str, which: Any) -> tuple[Event, ...]:
    """An event for each component that a mask marks."""
    return tuple(Event(kind, component) for component, it in enumerate(which.tolist()) if it)


def _floored(earlier: tuple[int, ...], events: tuple[Event, ...]) -> tuple[int, ...]:
    return tuple(sorted({*earlier, *(it.component for it in events if it.kind == "floor")})) if events else earlier
