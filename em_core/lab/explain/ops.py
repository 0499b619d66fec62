"""The Explain tab: an iteration in sentences, one row's assignment, and the widths to chart."""

from typing import Any, Literal, NotRequired, TypedDict, cast

import numpy as np

from em_core.algorithms.baum_welch import BaumWelch
from em_core.data.dataset import make_dataset
from em_core.families import bind
from em_core.families.by_column import family_of_columns, read_column_family
from em_core.lab.call import Call
from em_core.lab.explain.bayes import Working, work_through
from em_core.lab.explain.chain_step import work_through_step
from em_core.lab.explain.chain_story import ChainFacts
from em_core.lab.explain.cures import Cure, cures
from em_core.lab.explain.facts import Facts, widths_of
from em_core.lab.explain.story import Story, tell
from em_core.lab.explain.verdict import Verdict, judge
from em_core.lab.protocol import Choices, Floats, Sliced, Snapshot, Start, StateRequest
from em_core.messages import Template, refusal

NO_WIDTH = Template("The components of the family {family:quoted} cannot collapse, so they have no width to follow.")


class StoryRequest(StateRequest):
    """`state` followed `previous` in a run from `start`. The other fields are for `Facts` and `tell`."""

    previous: Snapshot | None
    start: Start | None
    iteration: int
    before: NotRequired[float]
    half: NotRequired[Literal["E", "M"] | None]
    rings: NotRequired[bool]
    of_pixels: NotRequired[bool]


class Account(Story):
    cures: list[Cure]
    contested: int | None


class StoryReply(Sliced):
    account: Account | None


def story(call: Call[StoryRequest]) -> StoryReply:
    args = call.args

    def facts() -> Facts:
        previous = call.state(args["previous"]) if args["previous"] else None
        known = args["iteration"], args.get("before"), args.get("half")
        kind = ChainFacts if call.settings.is_chain else Facts
        return kind(call.algorithm, call.state(args["state"]), previous, *known)

    key = {name: value for name, value in args.items() if not isinstance(value, memoryview)}
    progress = call.work("story", key, lambda: facts().measure())
    if not progress.done:
        return {**progress.standing, "account": None}
    found = progress.result
    told = tell(found, args.get("rings", True), args.get("of_pixels", False))
    offered = cures(found, args["start"] or {}, call.slot.columns)
    account: Account = {**told, "cures": offered, "contested": found.contested}
    return {**progress.standing, "account": account}


class VerdictRequest(StateRequest):
    iteration: int


def verdict(call: Call[VerdictRequest]) -> Verdict:
    """Whether a run that stands at `state` is sound. It reads no rows."""
    return judge(call.algorithm, call.state(call.args["state"]), call.args["iteration"])


class PointRequest(StateRequest):
    row: int


def point(call: Call[PointRequest]) -> Working:
    """How `state` assigns `row`."""
    if isinstance(call.algorithm, BaumWelch):
        return work_through_step(call.algorithm, call.state(call.args["state"]), call.args["row"])
    return work_through(call.algorithm, call.state(call.args["state"]), call.args["row"])


class WidthsRequest(TypedDict):
    """The `states` are of a mixture of `d` columns, whose family can collapse.

    If each column has a family of its own, they are the `families`, and the categories have `levels`.
    """

    settings: Choices
    d: int
    families: NotRequired[list[str]]
    levels: NotRequired[list[list[str] | None]]
    states: list[Snapshot]


class Widths(TypedDict):
    widths: Floats


def widths(call: Call[WidthsRequest]) -> Widths:
    """For each state, each component's width where it is thinnest. It needs no points."""
    settings, states = call.settings, cast(list[dict[str, Any]], call.args["states"])
    if "families" in call.args:
        families = [read_column_family(spelling) for spelling in call.args["families"]]
        levels = [tuple(it) if it else None for it in call.args.get("levels", [None] * len(families))]
        settings = call.settings_with(family=family_of_columns(families, levels, settings.family.name))
    declared = settings.family
    if not declared.width_name:
        raise refusal(NO_WIDTH, family=declared.label)
    family = bind(make_dataset(np.zeros((1, call.args["d"])), None, "none", None), settings)
    together = {
        name: np.concatenate([parameter.as_array(state[name]) for state in states])
        for name, parameter in declared.parameters.items()
    }
    return {"widths": widths_of(family, family.read(together))}
