"""The examples whose rows are in order. Those that are simulated all use the seed 0."""

import math
from random import Random
from typing import Any

import numpy as np

from bundling.preset_data import DATA, old_faithful

CHAIN = {"model": "hmm", "start": "random"}
CASINO_DICE = [[1 / 6] * 6, [0.1] * 5 + [0.5]]
CASINO_SWAPS = [[0.95, 0.05], [0.1, 0.9]]
Example = tuple[tuple[str, str, str, dict[str, Any]], dict[str, Any]]


def _pick(rng: Random, chances: list[float]) -> int:
    """Draw an index. Of the generator's methods, only `random` gives the same numbers in every Python."""
    return min(int(np.searchsorted(np.cumsum(chances), rng.random())), len(chances) - 1)


def _normal(rng: Random) -> float:
    return math.sqrt(-2 * math.log(1 - rng.random())) * math.cos(2 * math.pi * rng.random())


def _walk(rng: Random, transitions: list[list[float]], steps: int) -> list[int]:
    """Draw a path of states that begins in the first."""
    states = [0]
    while len(states) < steps:
        states.append(_pick(rng, transitions[states[-1]]))
    return states


def earthquakes() -> dict[str, Any]:
    years, counts = np.loadtxt(DATA / "earthquakes.csv", delimiter=",", skiprows=1, dtype=int).T
    return {
        "points": counts[:, None].tolist(),
        "columns": ["major earthquakes"],
        "order": {"time": "year", "times": years.tolist()},
        "name": "Earthquakes",
        "credit": "Data: US Geological Survey, by way of Zucchini and MacDonald (2009).",
    }


def casino() -> dict[str, Any]:
    """Roll the dice of Durbin, Eddy, Krogh and Mitchison (1998): one is fair, and one shows a six half the time."""
    rng = Random(0)
    states = _walk(rng, CASINO_SWAPS, 600)
    return {
        "points": [[_pick(rng, CASINO_DICE[state])] for state in states],
        "columns": ["face"],
        "levels": [list("123456")],
        "order": {"time": "roll"},
        "truth": {"labels": states, "names": ["fair", "loaded"]},
        "name": "The dishonest casino",
        "credit": "Simulated, with the dice of Durbin, Eddy, Krogh and Mitchison (1998).",
    }


def waits() -> dict[str, Any]:
    geyser = old_faithful()
    return {
        **geyser,
        "points": [[wait] for _, wait in geyser["points"]],
        "columns": ["wait (minutes)"],
        "order": {"time": "eruption"},
    }


def markets() -> dict[str, Any]:
    rng = Random(0)
    states = _walk(rng, [[0.99, 0.01], [0.025, 0.975]], 1250)
    drifts, deviations = (0.06, -0.1), (0.7, 2.0)
    return {
        "points": [[round(drifts[state] + deviations[state] * _normal(rng), 3)] for state in states],
        "columns": ["daily return (%)"],
        "order": {"time": "trading day"},
        "truth": {"labels": states, "names": ["calm", "wild"]},
        "name": "Calm and wild markets",
        "credit": "Simulated. These are no real prices.",
    }


def stuck_sensor() -> dict[str, Any]:
    """Simulate a sensor that goes between two levels, and for twelve steps is stuck in between."""
    rng = Random(0)
    states = _walk(rng, [[0.95, 0.05], [0.05, 0.95]], 160)
    readings = [round((18, 24)[state] + 1.2 * _normal(rng), 2) for state in states]
    readings[100:112] = [21.0] * 12
    return {
        "points": [[it] for it in readings],
        "columns": ["reading"],
        "order": {},
        "name": "A stuck sensor",
        "credit": "Simulated.",
    }


def _start(stay: float, **parameters: Any) -> dict[str, Any]:
    """Make a start whose states are equally likely, and equally ready to stay."""
    k = len(parameters.get("means") or parameters.get("rates") or parameters["probabilities"][0])
    leave = round((1 - stay) / (k - 1), 12)
    transitions = [[stay if row == column else leave for column in range(k)] for row in range(k)]
    return {
        "k": k,
        "chosen": {"weights": [1 / k] * k, **parameters, "initial": [1 / k] * k, "transitions": transitions},
    }


def series_examples() -> list[Example]:
    """List each example's id, title, caption and scene, with its settings."""
    return [
        (
            (
                "earthquakes",
                "Earthquakes",
                "Major earthquakes in each year. Quiet and active years come in runs, which a mixture cannot see.",
                earthquakes(),
            ),
            {**CHAIN, "family": "poisson", **_start(0.9, rates=[[10], [30]])},
        ),
        (
            (
                "casino",
                "The dishonest casino",
                "Made-up rolls. Now and then a loaded die takes the fair one's place. Only the order can tell.",
                casino(),
            ),
            {**CHAIN, "family": "categorical", **_start(0.8, probabilities=[[[1 / 6] * 6, [0.15] * 5 + [0.25]]])},
        ),
        (
            (
                "waits",
                "Old Faithful, in order",
                "A chain need not stay where it is: a short wait is nearly always followed by a long one.",
                waits(),
            ),
            {**CHAIN, "remedy": "floor", **_start(0.5, means=[[60], [70]], covariances=[[[100]], [[100]]])},
        ),
        (
            (
                "markets",
                "Calm and wild markets",
                "Made-up daily returns. The chain finds long spells; switch to the mixture, and its labels flicker.",
                markets(),
            ),
            {**CHAIN, "remedy": "floor", **_start(0.5, means=[[0], [0]], covariances=[[[1]], [[2]]])},
        ),
        (
            (
                "chain-collapse",
                "A state collapses",
                "A made-up sensor sticks, and repeats one reading. A spare state shrinks onto that stretch.",
                stuck_sensor(),
            ),
            {**CHAIN, "remedy": "none", **_start(0.8, means=[[16], [21], [26]], covariances=[[[4]]] * 3)},
        ),
    ]
