"""What the user made in a lab, from Python or in the page: points, settings, a start and the iteration on show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from em_core.data.checks import check_order
from em_core.data.coded import Coded
from em_core.data.dataset import KnownLabels
from em_core.families import is_built_in
from em_core.families.family import Family
from em_core.lab import own_families
from em_core.messages import InputError, Template, refusal
from em_core.runs.known_rows import checked_labels
from em_core.settings.checked import Settings, applicable, check_family, make_settings
from em_core.settings.explicit_start import Start
from em_core.settings.for_table import settle_columns
from em_core.settings.options import OPTIONS, ORDER_SETTINGS
from em_core.widget.column_families import settled
from em_core.widget.order import check_blank_rows, sequences_of, with_order
from em_core.widget.source import new_id
from em_core.widget.table import Table, check_limit

DEFAULTS = {"start": "kmeans", "remedy": OPTIONS["remedy"].default}
"""The library's, but for its search among starts, which would leave nothing to watch."""
CANVAS_BOUNDS = [[0, 1], [0, 1]]

NOT_THE_LAST_COLUMN = Template(
    "In the lab, {setting:setting} is one number or the name of the last column. Put its column last, and name it."
)
KNOWN_BY_NAME = Template(
    "`known` is {column:quoted}, and the lab's points have no such column. Give a label for each row."
)
OWN_METRIC = Template("The lab takes a `metric` only by its name. For a function or a matrix, use em_core.fit.")


@dataclass(frozen=True, eq=False)
class Document:
    table: Table
    controls: Mapping[str, Any]
    """The settings as JSON, even those that have no effect. Here `start` is the kind of start that is drawn."""
    start: Mapping[str, Any] | None = None
    """The parameters that the run begins from, once they are known."""
    pinned: bool = False
    """Whether the start was chosen, and not drawn."""
    first: int = 0
    """The number of the start's iteration. It is above 0 if the points were edited in the middle of a run."""
    iteration: int = 0
    run: str = field(default_factory=new_id)
    """Stays the same while only the iteration changes, so that the page keeps its history."""
    presentation: Mapping[str, Any] = field(default_factory=dict)
    """How a scene file asks to be shown, such as its view and caption. Only the page reads it."""

    def keywords(self, explicit: bool) -> dict[str, Any]:
        """The arguments of `fit` that have an effect, with the start's parameters if `explicit`."""
        start = {"start": self.start} if explicit and self.start else {}
        weights = {} if self.table.weights is None else {"sample_weight": self.table.weights}
        family = {"family": own_families.resolve(self.controls["family"])} if "family" in self.controls else {}
        return {**applicable({**self.controls, **family, **start, **sequences_of(self.table)}), **weights}

    def with_settings(self, given: Mapping[str, Any]) -> "Document":
        """The same points, at the start of a run with other settings. They may be an edit of the present ones."""
        before, raw = self.keywords(self.pinned), {"k": self.controls["k"], **given}

        def kept(name: str) -> bool:
            return repr(raw.get(name)) == repr(before.get(name))

        # Each remedy measures its strength in its own units.
        if kept("strength") and not kept("remedy"):
            raw.pop("strength", None)
        try:
            return document_of(self.table, raw)
        except InputError:
            if not (self.pinned and kept("start")):
                raise
        # The present start may not suit the new settings, as when k has changed.
        return document_of(self.table, {**raw, "start": self.controls["start"]})

    def with_table(self, table: Table, family: Any) -> "Document":
        """The same settings, less those that were about the old points, at the start of a run on other points."""
        same_width = table.levels == self.table.levels and family == self.keywords(False).get("family")
        raw = self.keywords(self.pinned and same_width and "medoids" not in (self.start or ()))
        raw.pop("sequences", None)
        if len(self.table.points):
            raw.pop("sample_weight", None)
            raw.pop("known", None)
        if not same_width:
            raw.pop("pins", None)
        if "bounds" in raw and (not same_width or (raw["bounds"] == CANVAS_BOUNDS and table.about["axes"] == "free")):
            raw |= {"bounds": None, "start_spread": None}
        return document_of(table, {**raw, "family": family})

    def for_page(self, shown: Mapping[str, Any] | None) -> dict[str, Any]:
        """A scene without its points. The page draws the parameters `shown` until it has replayed the run."""
        settings = self.keywords(True)
        settings.pop("sample_weight", None)
        settings.pop("sequences", None)
        own = {}
        if own_families.is_own(name := self.controls.get("family")):
            own["declaration"] = own_families.declaration(own_families.resolve(name))
            if "family" in settings:
                settings["family"] = name
        return {
            **self.presentation,
            **own,
            "run": self.run,
            "table": self.table.id,
            "settings": settings,
            "unused": {name: value for name, value in self.controls.items() if name not in settings},
            "restart": {"start": self.controls["start"], "pinned": self.pinned},
            "position": {"first": self.first, "iteration": self.iteration, **({"shown": shown} if shown else {})},
        }


def from_page(scene: Mapping[str, Any], table: Table) -> Document:
    """The opposite of `Document.for_page`."""
    start, restart, position = scene["settings"]["start"], scene["restart"], scene["position"]
    controls = {**scene["unused"], **scene["settings"], "start": restart["start"]}
    start = None if isinstance(start, str) else start
    pinned = restart["pinned"] and start is not None
    return Document(table, controls, start, pinned, position["first"], position["iteration"], scene["run"])


def document_of(table: Table, given: Mapping[str, Any]) -> Document:
    """Check the arguments of `fit`, and turn them into JSON."""
    raw = {**DEFAULTS, **{name: value for name, value in given.items() if value is not None}}
    table, family = settled(table, raw.get("family"))
    settings = settings_for(table, {**raw, "family": family})
    check_limit("k", settings.k, "components")
    if settings.is_chain:
        table = with_order(table, settings.sequences, settings.time)
    check_blank_rows(table)
    if not isinstance(settings.metric, str):
        raise refusal(OWN_METRIC)
    if (column := settings.family.given_column) and (settings.row_values or (table.columns or [""])[-1] != column.name):
        raise refusal(NOT_THE_LAST_COLUMN, setting=column.setting)
    names = [name for name in OPTIONS if name in {"k", *settings.chosen} - {"sample_weight", "start", *ORDER_SETTINGS}]
    controls = {name: np.asarray(settings.values()[name]).tolist() for name in names if name not in ("known", "pins")}
    if settings.family.made_for_table:
        controls["family"] = family
    elif not is_built_in(settings.family):
        controls["family"] = own_families.name_of(family) or own_families.register(settings.family, new_id())
    if settings.known is not None:
        controls["known"] = _known_rows(settings.known, table, settings.k)
    if settings.pins is not None:
        controls["pins"] = settings.pins.as_json(settings.family)
    document = Document(table.weighted(settings.sample_weight), {**controls, "start": DEFAULTS["start"]})
    if isinstance(settings.start, str):
        return replace(document, controls={**controls, "start": settings.start})
    check_order(table.columns, settings.start.columns)
    return replace(document, start=_plain(settings.start, settings.family), pinned=True)


def settings_for(table: Table, keywords: Mapping[str, Any]) -> Settings:
    """Check the arguments of `fit`, and make the family for the table if it needs one."""
    raw = dict(keywords)
    k = raw.pop("k", None)
    if raw.get("family") is not None and (asked := check_family(raw["family"])).needs_table and len(table.points):
        raw["family"] = settle_columns(Coded(table.points, table.levels), table.columns, asked)[1]
    return make_settings(k, **raw)


def _known_rows(known: KnownLabels | str, table: Table, k: int) -> dict[str, Any]:
    if isinstance(known, str):
        raise refusal(KNOWN_BY_NAME, column=known)
    return checked_labels(known, len(table.points), k).as_json()


def _plain(start: Start, family: Family) -> dict[str, Any]:
    parts = {**start.parameters, **start.chain, "medoids": start.medoids, "noise_weight": start.noise_weight}
    plain = {name: np.asarray(value).tolist() for name, value in parts.items() if value is not None}
    return plain | {
        name: it.as_lists(start.parameters[name]) for name, it in family.parameters.items() if name in plain
    }
