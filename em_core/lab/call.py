"""One request, with its points and settings made ready on demand."""

import json
import time
from collections.abc import Callable, Generator, Mapping
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from em_core.algorithms.clustering import Clustering, snapshot
from em_core.algorithms.loop import State
from em_core.data.coded import Coded
from em_core.data.dataset import Dataset
from em_core.lab import own_families, sessions
from em_core.lab.protocol import SessionRequest, Sliced, Snapshot, Start, Timed
from em_core.lab.user_steps import reported_for
from em_core.messages import Template
from em_core.runs.beginning import algorithm_for
from em_core.runs.preparation import prepare
from em_core.settings.checked import Settings, applicable, check_family, make_settings

T = TypeVar("T")
Request = TypeVar("Request", covariant=True)
Encoded: TypeAlias = tuple[str, dict[str, "np.ndarray[Any, Any]"]]

ONLY_FOR_STARTS = ("seed", "start", "start_spread", "restarts")
DEFAULT_MS = 40
NOT_PARAMETERS = Snapshot.__annotations__.keys() - Start.__annotations__.keys()

OUT_OF_MEMORY = Template("Python ran out of memory. Use fewer rows or columns.")


def encode(reply: Mapping[str, object]) -> Encoded:
    """A reply as JSON, and its arrays beside it."""
    arrays = {name: value for name, value in reply.items() if isinstance(value, np.ndarray)}
    rest = {name: value for name, value in reply.items() if name not in arrays}
    return json.dumps(rest, allow_nan=False, separators=(",", ":")), arrays


def snapshot_of(data: Dataset, state: State[Any]) -> Snapshot:
    return cast(Snapshot, snapshot(data, state))


def start_of(entry: Mapping[str, Any]) -> Start:
    """The explicit start that has the parameters of a history's entry."""
    start = {name: value for name, value in entry.items() if name not in NOT_PARAMETERS}
    if start.keys() <= {"weights", "means", "medoids"}:  # The weights of hard clusters only describe them.
        start.pop("weights", None)
    return cast(Start, start)


class Slice(NamedTuple):
    """What some long work yielded in one request, and its result once it is `done`."""

    yielded: list[Any]
    done: bool
    result: Any = None

    @property
    def progress(self) -> float:
        """The share that is done. Work tells of it by yielding a float."""
        return 1.0 if self.done else max((share for share in self.yielded if isinstance(share, float)), default=0.0)

    @property
    def standing(self) -> Sliced:
        """How the work stands, to unpack into a reply. mypy allows that only if no optional field is left out."""
        return {"done": self.done, "progress": self.progress}


class Call(Generic[Request]):
    """`args` is the request, with its buffers. Only a SessionRequest has a slot and data."""

    def __init__(self, args: Request) -> None:
        self.args, self._session = args, cast(SessionRequest, args)
        self._deadline = time.perf_counter() + cast(Timed, args).get("ms", DEFAULT_MS) / 1000

    @cached_property
    def slot(self) -> sessions.Slot:
        return sessions.find(self._session)

    @property
    def cache(self) -> dict[str, tuple[object, Any]]:
        return self.slot.cache

    @cached_property
    def settings(self) -> Settings:
        return self.settings_with()

    def settings_with(self, **changes: Any) -> Settings:
        """The page sends the value of every control. Those that have no effect are dropped, without a note."""
        by_row: dict[str, Any] = {}
        if "slot" in self._session:
            by_row = {"sample_weight": self.slot.weights, "known": self.slot.known}
            if self.slot.sequences is not None:
                by_row["sequences"] = self.slot.sequences
        raw = {**self._session["settings"], **by_row, **changes}
        if raw.get("family") is not None:
            family = own_families.resolve(raw["family"])
            raw["family"] = self._for_table(family) if "slot" in self._session else family
        return make_settings(**applicable(raw))

    def _for_table(self, asked: Any) -> Any:
        """Make the family for the session's table, if it needs one. The page has coded the categories already."""
        family = check_family(asked)
        if not family.needs_table:
            return asked
        from em_core.settings.for_table import settle_columns

        slot = self.slot
        table = Coded(slot.points, slot.levels or [None] * len(slot.columns), slot.columns)
        made = self.cached("family", asked, lambda: settle_columns(table, slot.columns, family)[1])
        return made if made.made_for_table else made.name

    @cached_property
    def data(self) -> Dataset:
        key = {name: value for name, value in self._session["settings"].items() if name not in ONLY_FOR_STARTS}
        return self.cached("data", key, lambda: prepare(self.slot.coded, self.settings, self.slot.columns))

    @cached_property
    def algorithm(self) -> Clustering[Any]:
        if "reported" not in self._session:
            return algorithm_for(self.data, self.settings)
        blocks = np.frombuffer(self._session["reported"]).reshape(-1, self.settings.k, len(self.slot.points))
        return reported_for(
            self.data, self.settings, dict(zip(self._session["reported_iterations"], blocks, strict=True))
        )

    @property
    def has_time(self) -> bool:
        """Whether this request's share of the worker, `ms`, has not run out."""
        return time.perf_counter() < self._deadline

    def cached(self, purpose: str, key: object, make: Callable[[], T]) -> T:
        """`make()`, or what it gave the last time if the points and the key were the same."""
        cache = self.cache
        if purpose not in cache or cache[purpose][0] != key:
            # Free the old value first: there may not be memory for both.
            cache.pop(purpose, None)
            cache[purpose] = key, make()
        value: T = cache[purpose][1]
        return value

    def state(self, snapshot: Snapshot) -> State[Any]:
        """The state of a snapshot. The cached one is exact to the last bit, and saves a pass over the rows."""
        key, state = self.slot.cache.get("state", (None, None))
        usable = key == (self._session["settings"], snapshot) and "reported" not in self._session
        return state if usable else self.algorithm.resume(snapshot)

    def remember(self, snapshot: Snapshot, state: State[Any]) -> None:
        self.slot.cache["state"] = (self._session["settings"], snapshot), state

    def work(self, purpose: str, key: object, begin: Callable[[], Generator[Any, None, Any]]) -> Slice:
        """Continue long work until the time is up. With another key, or new points, it starts again."""
        work = self.cached(purpose, key, begin)
        yielded: list[Any] = []
        try:
            while not yielded or self.has_time:
                yielded.append(next(work))
        except BaseException as end:
            del self.cache[purpose]
            if not isinstance(end, StopIteration):
                raise
            return Slice(yielded, True, end.value)
        return Slice(yielded, False)
