"""The widget: one document, which Python and the page both change.

Each side writes two traits, a scene and its table, so that a step does not send the points again. Python numbers its
scenes. The page says which of them it has changed, and a change to an older one is dropped.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import anywidget
import traitlets

from em_core.algorithms.result import Result, run_of
from em_core.algorithms.settings import OPTIONS, check_value
from em_core.data.checks import names_of
from em_core.messages import InputError, Message, plural, refusal
from em_core.search.diagnosis import diagnose
from em_core.widget.channel import Channel
from em_core.widget.document import Document, document_of, from_page
from em_core.widget.replay import Replay
from em_core.widget.script import script
from em_core.widget.table import LIMITS, table_of


class Lab(anywidget.AnyWidget):
    """The lab, with this Python doing its work. `points` is an array or a data frame; None is a blank canvas.

    The settings are those of `em_core.fit`, except that the default start is "kmeans" and not a search. The lab
    stands at iteration 0. Raises InputError, here and on any change, for what cannot be used; nothing then changes.
    """

    _scene: Any = traitlets.Dict().tag(sync=True)
    _table: Any = traitlets.Dict().tag(sync=True)
    _page_scene: Any = traitlets.Dict().tag(sync=True, echo_update=False)
    _page_table: Any = traitlets.Dict().tag(sync=True, echo_update=False)
    _diagnosis: Any = traitlets.List().tag(sync=True)

    def __init__(
        self, points: Any = None, k: int = 3, *, columns: Sequence[str] | None = None, **settings: Any
    ) -> None:
        # The page's changes may arrive on another thread.
        self._changing = threading.RLock()
        self._channel = Channel()
        self._replay: Replay | None = None
        self._diagnosed: tuple[str, Result] | None = None
        self._stand_at(document_of(table_of(points, columns), {**settings, "k": k}))
        self._esm = script()
        super().__init__(_scene=self._next_scene(0), _table=self._document.table.for_page())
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
        terms = [str(Message("widget.in_scikit_terms", strength=strength))] if found.degenerate else []
        lab._diagnosis = [*found.notes, *terms] or [str(Message("widget.sound"))]
        return lab

    @property
    def points(self) -> Any:
        """The points on show: a data frame if one was given, or else a read-only array. Setting them begins again."""
        table = self._document.table
        return table.make_frame(table) if table.make_frame else table.points

    @points.setter
    def points(self, points: Any) -> None:
        with self._changing:
            self._show(self._document.with_table(table_of(points)))
            self._diagnosis = []

    @property
    def settings(self) -> dict[str, Any]:
        """`k` and the other keywords of `em_core.fit`. Setting them all, or one of their keys, begins again."""
        document = self._document
        return _Settings(deepcopy(document.keywords(document.pinned)), lambda it: setattr(self, "settings", it))

    @settings.setter
    def settings(self, settings: Mapping[str, Any]) -> None:
        if not isinstance(settings, Mapping):
            raise refusal("widget.settings_type", kind=type(settings).__name__)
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

    def close(self) -> None:
        """Take the lab out of the page, and free what was kept for it."""
        self._channel.release()
        super().close()

    def __setattr__(self, name: str, value: Any) -> None:
        # `lab.k = 4` would otherwise pass without a word, and change nothing.
        if name in OPTIONS:
            raise AttributeError(str(Message("widget.not_an_attribute", name=name)))
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        document = self._document
        n, k = len(document.table.points), document.controls["k"]
        return f"<Lab: {plural(n, 'point')}, k={k}, iteration {document.iteration}>"

    def _replay_of(self, document: Document) -> Replay:
        if not (self._replay and self._replay.is_of(document)):
            self._replay = Replay(document)
        return self._replay

    def _stand_at(self, document: Document) -> None:
        """Points that have no run are refused, unless there are none yet."""
        blank = not len(document.table.points)
        self._document = document if blank else self._replay_of(document).seek(document.iteration)

    def _next_scene(self, revision: int) -> dict[str, Any]:
        document = self._document
        shown = self._replay.parameters if self._replay and document.iteration > document.first else None
        return {**document.for_page(shown), "revision": revision}

    def _show(self, document: Document) -> None:
        self._stand_at(document)
        with self.hold_sync():
            if self._table["id"] != document.table.id:
                self._table = document.table.for_page()
            self._scene = self._next_scene(self._scene["revision"] + 1)

    @traitlets.observe("_page_scene", "_page_table")
    def _follow_page(self, _change: object) -> None:
        with self._changing:
            scene, table = self._page_scene, self._document.table
            if scene.get("revision") != self._scene["revision"]:
                return
            if scene["table"] != table.id:
                if scene["table"] != self._page_table.get("id"):
                    return  # The table is yet to come.
                table, self._diagnosis = table.edited(self._page_table), []
            self._document = from_page(scene, table)

    def _answer(self, _widget: object, message: Mapping[str, Any], buffers: Sequence[Any]) -> None:
        self.send(*self._channel.answer(message, buffers or []))


class _Settings(dict[str, Any]):
    """A plain copy would let `lab.settings["k"] = 4` pass without a word, and change nothing."""

    def __init__(self, settings: Mapping[str, Any], apply: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(settings)
        self._apply = apply

    def update(self, *others: Any, **changes: Any) -> None:
        self._apply({**self, **dict(*others, **changes)})
        super().update(*others, **changes)

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        self.pop(name)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            self._apply({other: value for other, value in self.items() if other != name})
        return super().pop(name, *default)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is an ordinary dict."""
        return dict, (dict(self),)
