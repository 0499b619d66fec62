"""The widget: one document, which Python and the page both change.

Each side writes its scene to a trait. Python numbers its scenes. The page says which of them it has changed, and a
change to an older one is dropped. A scene names its table, which travels as a request of the page's. Notebooks store
traits, so no table is ever one, and the traits stay empty until a page has spoken.
"""

import threading
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from typing import Any

import anywidget
import traitlets
from IPython import get_ipython
from IPython.display import display

from em_core.data.arrays import Indices
from em_core.data.checks import names_of
from em_core.data.known import split_known
from em_core.data.levels import decoded
from em_core.messages import InputError, Message, Template, plural, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.runs.chain_preparation import without_order
from em_core.settings.checked import OPTIONS, check_value
from em_core.settings.options import ORDER_SETTINGS
from em_core.studies.diagnosis import diagnose
from em_core.widget.channel import Channel, Reply
from em_core.widget.column_families import carried_over, table_for
from em_core.widget.document import Document, document_of, from_page
from em_core.widget.live_settings import LiveSettings
from em_core.widget.output import WIDGET, OutputPicture, draw
from em_core.widget.parts import Parts
from em_core.widget.replay import Replay
from em_core.widget.scene_file import read_scene_file
from em_core.widget.script import script
from em_core.widget.shared_tables import SharedTables
from em_core.widget.source import new_id
from em_core.widget.table import LIMITS
from em_core.widget.truth import split_truth, truth_of, with_truth

SETTINGS_NOT_A_DICT = Template('lab.settings must be a dict, such as {{"k": 3}}, not {kind}.')
NOT_AN_ATTRIBUTE = Template('A lab keeps {name} among its settings. Write lab.settings["{name}"].')
IN_SCIKIT_TERMS = Template(
    "In scikit-learn's terms, the ridge's strength is reg_covar, here {strength:g}. "
    "It counts components from 0, so component 1 is means_[0]."
)
NO_FAULT_FOUND = Template(
    "No fault was found. It has converged, no component has collapsed, and other starts do no better."
)
SCENE_NAMES_COLUMNS = Template("A scene file names its own columns. Leave `columns` out.")


class Lab(anywidget.AnyWidget):
    """The lab, with this Python doing its work. `points` is an array or a data frame; None is a blank canvas.

    The settings are those of `em_core.fit`, except that `k` is 3 and the start is "kmeans" by default. The lab stands
    at iteration 0. `points` may also be the path of a scene file, which opens as it was saved unless settings are
    given. Raises InputError, here and on any change, for what cannot be used; nothing then changes.
    `truth` has each row's true group, or names that column of a data frame. It has no effect on the fit.
    """

    _scene: Any = traitlets.Dict().tag(sync=True)
    _page_scene: Any = traitlets.Dict().tag(sync=True, echo_update=False)
    _diagnosis: Any = traitlets.List().tag(sync=True)
    _picture_id: Any = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        points: Any = None,
        k: int | None = None,
        *,
        columns: Sequence[str] | None = None,
        truth: Any = None,
        **settings: Any,
    ) -> None:
        # The page's changes may arrive on another thread.
        self._changing = threading.RLock()
        self._channel = Channel()
        self._parts = Parts()
        self._tables = SharedTables()
        self._picture = OutputPicture()
        self._picture_is_due = False
        self._revision = 0
        self._replay: Replay | None = None
        self._diagnosed: tuple[str, Result] | None = None
        self._notes: list[str] = []
        points, truth = split_truth(points, truth)
        if any(settings.get(name) is not None for name in ORDER_SETTINGS) and not isinstance(points, str | PathLike):
            points, columns, settings = without_order(points, columns, settings)
        if settings.get("known") is not None and not isinstance(points, str | PathLike):
            points, settings["known"], columns = split_known(points, settings["known"], columns)
        document = _first_document(points, columns, settings if k is None else {**settings, "k": k})
        self._stand_at(document if truth is None else replace(document, table=with_truth(document.table, truth)))
        self._esm = script()
        super().__init__(_picture_id=self._picture.id)
        self.on_msg(self._answer)

    @classmethod
    def from_estimator(cls, fitted: Any, X: Any) -> "Lab":
        """Open a fitted GaussianMixture on its data, with what `em_core.diagnose` says of it above the picture.

        Iteration 0 is the model as it is. Steps go on from there as scikit-learn would, with its `reg_covar`.
        """
        columns = names_of(X) or getattr(fitted, "feature_names_in_", None)
        found = diagnose(fitted, X, columns=columns)
        strength, missing = run_of(found).settings.strength, run_of(found).settings.missing
        lab = cls(X, found.k, columns=columns, start=fitted, remedy="ridge", strength=strength, missing=missing)
        lab._diagnosed = lab._document.run, found
        terms = [str(Message(IN_SCIKIT_TERMS, strength=strength))] if found.degenerate else []
        lab._notes = [*found.notes, *terms] or [str(Message(NO_FAULT_FOUND))]
        return lab

    @property
    def points(self) -> Any:
        """The points on show: a data frame if one was given, or else a read-only array. Setting them begins again."""
        table = self._document.table
        points = decoded(table.points, table.levels) if any(table.levels) else table.points
        return table.source.as_given(points, table.columns, table.positions)

    @points.setter
    def points(self, points: Any) -> None:
        with self._changing:
            family = carried_over(self._document.keywords(False).get("family"), names_of(points))
            self._show(self._document.with_table(*table_for(points, None, family)))
            self._drop_notes()

    @property
    def rows(self) -> Indices:
        """Each point's position in the table that was given. Points that were not given count on from its end."""
        return self._document.table.positions

    @property
    def truth(self) -> Any:
        """Each point's true group, or None where it is unknown. None if there are none. Setting it keeps the run."""
        return truth_of(self._document.table)

    @truth.setter
    def truth(self, truth: Any) -> None:
        with self._changing:
            self._show(replace(self._document, table=with_truth(self._document.table, truth), run=new_id()))

    @property
    def known(self) -> list[int | str | None]:
        """Each point's known label: its name if it has one, or else its component from 0. None where it is unknown."""
        document = self._document
        given = document.controls.get("known") or {"rows": []}
        names = given.get("names", [])
        labels: list[int | str | None] = [None] * len(document.table.points)
        for component, rows in enumerate(given["rows"]):
            for row in rows:
                labels[row] = names[component] if component < len(names) else component
        return labels

    @property
    def settings(self) -> dict[str, Any]:
        """`k` and the other keywords of `em_core.fit`. Setting them all, or one of their keys, begins again."""
        document = self._document
        return LiveSettings(deepcopy(document.keywords(document.pinned)), lambda it: setattr(self, "settings", it))

    @settings.setter
    def settings(self, settings: Mapping[str, Any]) -> None:
        if not isinstance(settings, Mapping):
            raise refusal(SETTINGS_NOT_A_DICT, kind=type(settings).__name__)
        with self._changing:
            self._show(self._document.with_settings(settings))

    @property
    def result(self) -> Result | None:
        """The iteration on show, as `em_core.fit` gives it. None while the lab has no run, as with too few points."""
        with self._changing:
            document = self._document
            if self._diagnosed and (document.run, document.iteration) == (self._diagnosed[0], 0):
                return self._diagnosed[1]
            try:
                replay = self._replay_of(document)
            except InputError:
                return None
            replay.seek(document.iteration)
            return replay.result

    def step(self, n: int = 1) -> None:
        """Take `n` iterations, or fewer if the run ends."""
        n = check_value(OPTIONS["max_iter"]._replace(name="n"), n)
        with self._changing:
            document = self._document
            goal = min(document.iteration + n, document.first + LIMITS["iterations"])
            self._show(self._replay_of(document).seek(goal))

    def open(self) -> None:
        """Do nothing. ipywidgets calls this for each new widget, but a lab waits until `model_id` is asked for."""

    @property
    def model_id(self) -> str:
        """Whatever shows a widget asks for this, so here the page first hears of the lab."""
        super().open()
        return str(self.comm.comm_id)

    def close(self) -> None:
        """Leave only the lab's picture in the page, and free what was kept for it."""
        self._channel.release()
        super().close()

    def __setattr__(self, name: str, value: Any) -> None:
        # `lab.k = 4` would otherwise pass without a word, and change nothing.
        if name in OPTIONS:
            raise AttributeError(str(Message(NOT_AN_ATTRIBUTE, name=name)))
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Lab: {self._summary()}>"

    def _ipython_display_(self) -> None:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({WIDGET: view, "text/plain": ""}, raw=True)
        self._picture.show(draw(self.result), self._summary(), self._notes)

    def _summary(self) -> str:
        document = self._document
        n, k = len(document.table.points), document.controls["k"]
        return f"{plural(n, 'point')}, k={k}, iteration {document.iteration}"

    def _replay_of(self, document: Document) -> Replay:
        if not (self._replay and self._replay.is_of(document)):
            self._replay = Replay(document)
        return self._replay

    def _stand_at(self, document: Document) -> None:
        """Points that have no run are refused, unless there are none yet."""
        blank = not len(document.table.points)
        self._document = document if blank else self._replay_of(document).seek(document.iteration)

    def _show(self, document: Document) -> None:
        self._stand_at(document)
        self._revision += 1
        if self._scene:
            self._send_scene()
        # Drawing takes longer than most steps, so it is done once for a cell.
        if self._picture.is_shown and not self._picture_is_due and (shell := get_ipython()):
            self._picture_is_due = True
            shell.events.register("post_run_cell", self._redraw_picture)

    def _redraw_picture(self, _cell: object) -> None:
        get_ipython().events.unregister("post_run_cell", self._redraw_picture)
        self._picture_is_due = False
        self._picture.update(draw(self.result), self._summary(), self._notes)

    def _send_scene(self) -> None:
        document = self._document
        shown = self._replay.parameters if self._replay and document.iteration > document.first else None
        self._scene = {**document.for_page(shown), "revision": self._revision}

    def _drop_notes(self) -> None:
        self._notes = []
        self._diagnosis = []

    @traitlets.observe("_page_scene")
    def _follow_page(self, _change: object = None) -> None:
        with self._changing:
            scene, present = self._page_scene, self._document.table
            if scene.get("revision") != self._revision:
                return
            table = self._tables.find(scene["table"], present)
            if table is None:
                return  # It is yet to come.
            if table is not present:
                self._drop_notes()
            self._document = from_page(scene, table)

    def _answer(self, _widget: object, message: Mapping[str, Any], buffers: Sequence[Any]) -> None:
        if not self._scene:
            with self._changing:
                self._diagnosis = self._notes
                self._send_scene()
        own_ops = {
            "notebook.get_table": self._get_table,
            "notebook.put_table": self._put_table,
            "notebook.put_picture": self._put_picture,
        }
        if whole := self._parts.join(message, buffers or []):
            self.send(*self._channel.answer(*whole, own_ops))

    def _get_table(self, request: Mapping[str, Any], _buffers: object) -> Reply:
        return self._tables.give(request["id"], self._document.table)

    def _put_table(self, request: Mapping[str, Any], buffers: Mapping[str, Any]) -> Reply:
        self._tables.take(request["table"], buffers, self._document.table)
        self._follow_page()
        return {}, {}

    def _put_picture(self, request: Mapping[str, Any], buffers: Mapping[str, Any]) -> Reply:
        with self._changing:
            if (request["run"], request["iteration"]) == (self._document.run, self._document.iteration):
                self._picture.update(bytes(buffers["png"]), self._summary(), self._notes)
        return {}, {}


def _first_document(points: Any, columns: Sequence[str] | None, settings: Mapping[str, Any]) -> Document:
    if not isinstance(points, str | PathLike):
        table, family = table_for(points, columns, settings.get("family"))
        return document_of(table, {"k": 3, **settings, "family": family})
    if columns is not None:
        raise refusal(SCENE_NAMES_COLUMNS)
    document = read_scene_file(points)
    return document.with_settings({**document.keywords(document.pinned), **settings}) if settings else document
