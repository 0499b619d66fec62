"""A document's run, taken as far as the iteration on show. The page takes the same steps from the same numbers."""

from dataclasses import replace
from typing import Any

from em_core.algorithms.loop import advance
from em_core.data.work import drain
from em_core.lab.call import snapshot_of, start_of
from em_core.messages import Message, Template, refusal
from em_core.result import Result, make_result
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.history import History
from em_core.runs.preparation import prepare
from em_core.search.search import search
from em_core.widget.document import Document, settings_for

NO_POINTS = Template("The lab has no points yet. Paint some, or set lab.points.")
RUN_CONTINUED = Template(
    "The points changed at iteration {first} of the lab. This result counts its iterations from there."
)


def with_start(document: Document) -> Document:
    """The document with a start in plain numbers, drawn or searched for if it has none."""
    if document.start:
        return document
    settings = settings_for(document.table, document.keywords(False))
    data, controls = prepare(document.table.for_fit, settings, document.table.columns), document.controls
    if settings.start == "auto" or settings.restarts:
        found = run_of(drain(search(data, settings)))
        state = found.first
        if found.settings.strength != settings.strength:
            controls = {**controls, "strength": found.settings.strength}
    else:
        state = first_state(algorithm_for(data, settings))
    return replace(document, controls=controls, start=start_of(snapshot_of(data, state)))


class Replay:
    """Raises InputError if the document has no run."""

    def __init__(self, document: Document) -> None:
        if not len(document.table.points):
            raise refusal(NO_POINTS)
        self._given, self.document = document, with_start(document)
        settings = settings_for(document.table, self.document.keywords(True))
        data = prepare(document.table.for_fit, settings, document.table.columns)
        self._algorithm = algorithm_for(data, settings)
        self._begin()

    def _begin(self) -> None:
        self._state = first_state(self._algorithm)
        self._history = History(self._algorithm, self._state)
        self._result: Result | None = None

    def is_of(self, document: Document) -> bool:
        return _run_of(document) in (_run_of(self._given), _run_of(self.document))

    def seek(self, iteration: int) -> Document:
        """Go to an iteration, or to the run's end if that comes first. Returns the document that stands there."""
        first = self.document.first
        if iteration - first < self._state.iteration:
            self._begin()
        while self._state.iteration < iteration - first and self._state.status == "running":
            self._state, self._result = advance(self._algorithm, self._state), None
            self._history.append(self._algorithm, self._state)
        return replace(self.document, iteration=first + self._state.iteration)

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(start_of(snapshot_of(self._algorithm.data, self._state)))

    @property
    def result(self) -> Result:
        if self._result is None:
            first, algorithm = self.document.first, self._algorithm
            notes = [Message(RUN_CONTINUED, first=first)] if first else []
            # The result keeps its history, which later steps must not lengthen.
            self._result = make_result(algorithm.data, algorithm.settings, self._history.copy(), notes, 1)
        return self._result


def _run_of(document: Document) -> tuple[object, ...]:
    return document.run, document.table.id, document.controls, document.start, document.pinned, document.first
