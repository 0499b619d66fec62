"""What the rows of each cluster are like, to show or as a file."""

from typing import Literal, NotRequired, TypedDict

import numpy as np

from em_core.data.any_table import AnyColumn
from em_core.data.arrays import Indices
from em_core.data.work import Work
from em_core.io.parser.columns import unique_names
from em_core.lab.call import Call
from em_core.lab.kit import held_file
from em_core.lab.protocol import IntegerBuffer, Sliced, StateRequest
from em_core.studies.profiles.columns import read_column
from em_core.studies.profiles.html import KEY
from em_core.studies.profiles.layout import ProfileBlock
from em_core.studies.profiles.profiling import (
    fitted_columns,
    grouping_of,
    names_of_clusters,
    own_columns,
    profile_file,
    run_profiles,
)
from em_core.studies.profiles.result import Profiles

TRUE_GROUP = "true group"


class ProfilesRequest(StateRequest):
    """The table is the held `file`, whose `columns` are the points.

    With no file it is the points, and their true groups if there are `origins`, which index `group_names`.
    A file of a `form` has the `title`, the clusters' `names`, and their `colours` as red, green and blue.
    """

    file: int | None
    columns: NotRequired[list[int]]
    weights: NotRequired[int | None]
    origins: NotRequired[IntegerBuffer]
    group_names: NotRequired[list[str]]
    form: NotRequired[Literal["html", "csv"]]
    title: NotRequired[str]
    names: NotRequired[list[str]]
    colours: NotRequired[list[list[float]]]


class ProfileCard(TypedDict):
    """`label` is -1 for noise."""

    label: int
    size: str
    sentence: str


class ProfilesView(TypedDict):
    heading: str
    cards: list[ProfileCard]
    blocks: list[ProfileBlock]
    key: str
    notes: list[str]


class ProfilesReply(Sliced):
    view: NotRequired[ProfilesView]
    text: NotRequired[str]


def describe(call: Call[ProfilesRequest]) -> ProfilesReply:
    """Continue the profiles of `state`. The last reply has the `view`, or the `text` in a `form`."""
    args = call.args
    key = [args.get(name) for name in ("settings", "state", "file", "columns", "weights", "group_names", "names")]
    work = call.work("profiles", key, lambda: _profiles(call))
    if not work.done:
        return {"done": False, "progress": work.progress}
    found: Profiles = work.result
    if args.get("form") == "csv":
        return {"done": True, "progress": 1.0, "text": found.to_csv()}
    if args.get("form") == "html":
        colours = [f"#{bytes(map(round, colour)).hex()}" for colour in args.get("colours", [])]
        page = found._page(f"Clusters of {args.get('title', 'the points')}", colours)
        return {"done": True, "progress": 1.0, "text": page}
    blocks, notes = found._shortened()
    view: ProfilesView = {
        "heading": found._heading(),
        "cards": [{"label": it.label, "size": it.size_text, "sentence": it.sentence} for it in found.clusters],
        "blocks": blocks,
        "key": KEY,
        "notes": notes,
    }
    return {"done": True, "progress": 1.0, "view": view}


def _profiles(call: Call[ProfilesRequest]) -> Work[Profiles]:
    args, data, settings = call.args, call.data, call.settings
    labels = call.algorithm.labels(call.state(args["state"]).fit)
    if args["file"] is not None:
        rows = held_file.rows_of_points(
            args["file"], args["columns"], args.get("weights"), call.slot.points, call.slot.levels
        )
        return profile_file(rows, labels, data.dropped, settings, args.get("names"))
    columns = own_columns(data, settings)
    fitted = fitted_columns(list(columns), settings)
    if "origins" in args:
        origins = np.frombuffer(args["origins"], dtype=np.int32).astype(np.intp)
        if (origins >= 0).any():
            columns[unique_names([*columns, TRUE_GROUP])[-1]] = _groups(origins, args.get("group_names", []))
    grouping, notes = grouping_of(labels, data.dropped, settings.sample_weight, settings)
    read = (read_column(name, column, fitted.get(name, False)) for name, column in columns.items())
    return run_profiles(read, len(columns), fitted, grouping, names_of_clusters(settings, args.get("names")), notes)


def _groups(origins: Indices, names: list[str]) -> AnyColumn:
    spelled = [names[at] if at < len(names) else str(at) for at in range(int(origins.max()) + 1)]
    return AnyColumn(np.array([*spelled, None], dtype=object)[origins], is_declared_category=True)
