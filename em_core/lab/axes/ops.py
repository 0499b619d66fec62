"""The axes of a plot of many columns, and the columns in the order of how well they separate the clusters."""

from typing import TypedDict

from em_core.lab.call import Call
from em_core.lab.protocol import SessionRequest, StateRequest
from em_core.results.axes import Plane, Separation, principal_axes
from em_core.results.prediction import predictor_for


class PlaneReport(TypedDict):
    """A row lies at `directions` times its offset from `centre`. `steps` lead back from the plane to the columns."""

    names: list[str]
    centre: list[float]
    directions: list[list[float]]
    steps: list[list[float]]
    correlations: list[list[float]]


class SeparationReport(TypedDict):
    """`shares` has each column's share of variance between the clusters. `plane` has the discriminant axes."""

    shares: list[float]
    ranking: list[int]
    best_pair: tuple[int, int]
    plane: PlaneReport


def principal(call: Call[SessionRequest]) -> PlaneReport:
    return _report(principal_axes(call.data))


def separation(call: Call[StateRequest]) -> SeparationReport:
    found = Separation(predictor_for(call.data, call.settings, call.state(call.args["state"]).fit))
    return {
        "shares": found.shares.tolist(),
        "ranking": found.ranking,
        "best_pair": found.best_pair(),
        "plane": _report(found.axes()),
    }


def _report(plane: Plane) -> PlaneReport:
    return {
        "names": plane.names,
        "centre": plane.centre.tolist(),
        "directions": plane.directions.tolist(),
        "steps": plane.steps.tolist(),
        "correlations": plane.correlations.tolist(),
    }
