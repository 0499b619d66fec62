"""Parameters that the user types: as a start, as the source of points, and as the truth that a fit is matched with."""

from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import diagonals
from em_core.data.assignment import best_matching
from em_core.data.checks import LARGEST_VALUE
from em_core.families.parameters import WEIGHTS, Parameter
from em_core.lab.call import Call, snapshot_of
from em_core.lab.homework.typed import THE_PARAMETER, Mistyped, number_in
from em_core.lab.homework.typed_chain import read_model
from em_core.lab.protocol import Floats, IntegerBuffer, Integers, SessionRequest, Start, StateRequest
from em_core.messages import Message, Template, refusal
from em_core.results.summary import softened
from em_core.runs.beginning import algorithm_for, first_state
from em_core.saved import typed
from em_core.settings.checked import check_family
from em_core.studies.matching import overlaps

TAILS = 1, 100
"""The degrees of freedom that a scene's true shapes may have."""

BAD_MEDOIDS = Template("Each medoid is the number of a row: a whole number, and another one for each cluster.")
NO_TABLE_TO_TYPE = Template("To generate categories or mixed columns, use em_core.generate in Python.")
BAD_RANGE = Template("The range must run from a lower number to a higher one.")
POINTS_TOO_FAR = Template("Some of the points lie beyond {limit:brief}. Type smaller numbers.")
COVARIANCES_RESHAPED = Template("The covariances were made {structure}, as the model asks.")
WIDENED_BY_FLOOR = Template("The floor has widened component{count:one |s} {js:and component}.")


class TypingFault(TypedDict):
    """The cells at fault are those of the parameter `name` whose index begins with `index`."""

    message: str
    name: str
    index: list[int]


class Reading(TypedDict, total=False):
    """Either the `fault` in a table, or its `parameters` with `notes` on what had to change."""

    fault: TypingFault
    parameters: Start
    notes: list[str]


class TypedStart(SessionRequest):
    """`typed` is a start with text in place of each number. Its medoids count from 1."""

    typed: dict[str, Any]


def start(call: Call[TypedStart]) -> Reading:
    algorithm, parameters = call.algorithm, dict(call.settings.family.parameters)
    if isinstance(algorithm, EM):
        for name, parameter in parameters.items():
            low, high = algorithm.family.limits(name)
            parameters[name] = parameter._replace(low=low, high=high)
    else:
        parameters["means"] = parameters["means"]._replace(noun="centre")
        parameters["medoids"] = Parameter("positive", "", "row", low=1, high=len(call.slot.points))
    try:
        found, notes = read_model(call.args["typed"], parameters, call.slot.columns)
        if (rows := found.get("medoids")) is not None:
            if (rows % 1).any() or len(set(rows.tolist())) < len(rows):
                raise Mistyped("medoids", (), BAD_MEDOIDS)
            medoids: Any = rows.astype(int) - 1
            found = {"means": call.slot.points[medoids], "medoids": medoids}
    except Mistyped as fault:
        return _refused(fault)
    given = {name: parameters.get(name, WEIGHTS).as_lists(values) for name, values in found.items()}
    # Whatever else the library has against it is said now, while the run is still as it was.
    first = first_state(algorithm_for(call.data, call.settings_with(start=given)))
    taken: Any = snapshot_of(call.data, first)
    if first.floored:
        notes.append(Message(WIDENED_BY_FLOOR, js=first.floored, count=len(first.floored)))
    for name in found.keys() & call.settings.family.named("covariance"):
        sizes = np.sqrt(diagonals(found[name]))
        is_changed = np.abs(found[name] - taken[name]) > 1e-3 * sizes[:, None] * sizes[..., None]
        if is_changed.any() and not first.floored:
            notes.append(Message(COVARIANCES_RESHAPED, structure=call.settings.covariance))
    return {"parameters": cast(Start, given), "notes": list(map(str, notes))}


class TypedMixture(TypedDict):
    """`bounds` is the low and the high of every column, for noise and for the predictors of lines."""

    typed: dict[str, Any]
    columns: list[str]
    family: str
    n: int
    seed: int
    trials: NotRequired[int]
    hidden_units: NotRequired[int]
    decimals: NotRequired[int]
    bounds: NotRequired[list[str]]


class Generated(Reading, total=False):
    bounds: list[float]
    points: Floats
    groups: Integers


def generate(call: Call[TypedMixture]) -> Generated:
    args, reply = call.args, Generated()
    family, columns = args["family"], args["columns"]
    options: Any = {"trials": args.get("trials"), "hidden_units": args.get("hidden_units")}
    declared = check_family(family).configured({name: it for name, it in options.items() if it is not None})
    if declared.needs_table:
        raise refusal(NO_TABLE_TO_TYPE)
    parameters = dict(declared.parameters)
    for name in declared.held_by("dof"):
        parameters[name] = parameters[name]._replace(low=TAILS[0], high=TAILS[1])
    try:
        found, notes = read_model(args["typed"], parameters, columns)
        if "bounds" in args:
            place = Message(THE_PARAMETER, noun="range")
            low, high = reply["bounds"] = [number_in(it, "bounds", [i], place) for i, it in enumerate(args["bounds"])]
            if low >= high:
                raise Mistyped("bounds", (), BAD_RANGE)
    except Mistyped as fault:
        return cast(Generated, _refused(fault))
    mixture = {name: values.tolist() for name, values in found.items()}
    bounds = [reply["bounds"]] * len(columns) if "bounds" in reply else None
    points, groups = typed.generate(mixture, args["n"], seed=args["seed"], family=family, bounds=bounds, **options)
    if not np.abs(points).max() <= LARGEST_VALUE:
        raise refusal(POINTS_TOO_FAR, limit=LARGEST_VALUE)
    if "decimals" in args:
        points = points.round(args["decimals"]) + 0.0  # Adding 0 turns -0 into 0.
        if declared.support == "positive":  # The family would refuse a value that was rounded to 0.
            points = np.maximum(points, 10.0 ** -args["decimals"])
    return reply | {
        "parameters": cast(Start, mixture),
        "notes": list(map(str, notes)),
        "points": np.ascontiguousarray(points),
        "groups": groups.astype(np.int32),
    }


class MatchRequest(StateRequest):
    """`origins` has each row's true group, or -1."""

    origins: IntegerBuffer


class Matching(TypedDict):
    """For each true group, the component that stands for it. A group that has no rows, or is left over, has null."""

    components: list[int | None]


def match(call: Call[MatchRequest]) -> Matching:
    origins = np.frombuffer(call.args["origins"], dtype=np.int32).astype(np.intp)
    blocks = softened(call.algorithm).responsibilities(call.state(call.args["state"]).fit)
    shares = np.concatenate([block.T for _, block in blocks])[:, : call.settings.k]
    if call.data.dropped is not None:
        shares[call.data.dropped] = 0
    sizes = np.bincount(origins + 1)[1:]
    found = iter(best_matching(overlaps(origins, shares)[sizes > 0]))
    return {"components": [next(found) if size else None for size in sizes.tolist()]}


def _refused(fault: Mistyped) -> Reading:
    return {"fault": {"message": str(fault.message), "name": fault.name, "index": fault.index}}
