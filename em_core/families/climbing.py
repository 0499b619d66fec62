"""An M-step for a family that has only a density: one step up the bound, which makes it generalised EM.

The direction is that of Berndt, Hall, Hall and Hausman (1974). It needs only each row's first derivatives, so it also
works for a density with a corner. The step is taken only if it gains, so the likelihood cannot fall.
"""

from collections.abc import Callable, Mapping

import numpy as np

from em_core.data.arrays import Array, accumulate
from em_core.families.family import Entries
from em_core.families.parameters import Parameter

NUDGE = 1e-5
"""The step of a finite difference."""
LONGEST_STEP = 4.0
MOST_TRIALS = 14
MOST_CLIMBS = 8
IMPOSSIBLE = -1e280
"""Stands for the logarithm of a density of 0."""
EDGE = 1e-12
"""How near to 0 or 1 a probability may come."""


class Coordinates:
    """The parameters of one component as a flat vector, which is 0 where they are now and has no limits.

    A location moves in units of the component's `width`. What is positive moves by factors, and a probability by odds.
    """

    def __init__(self, declared: Mapping[str, Parameter], entries: Entries, width: float) -> None:
        self._declared, self._entries, self._width = declared, entries, width
        self.size = sum(entry.size for entry in entries.values())

    def at(self, steps: Array) -> dict[str, Array]:
        moved, first = {}, 0
        for name, entry in self._entries.items():
            step = steps[first : first + entry.size].reshape(entry.shape)
            moved[name] = self._moved(self._declared[name], entry, step) if step.any() else entry
            first += entry.size
        return moved

    def _moved(self, parameter: Parameter, entry: Array, step: Array) -> Array:
        if parameter.role == "probability":
            chance = np.clip(entry, EDGE, 1 - EDGE)
            moved = chance / (chance + (1 - chance) * np.exp(-step))
        elif parameter.role in ("scale", "positive"):
            moved = entry * np.exp(step)
        else:
            moved = entry + step * (self._width if parameter.role == "location" else np.maximum(np.abs(entry), 1.0))
        return np.minimum(np.maximum(moved, parameter.low), parameter.high)


def climb(log_density: Callable[[Entries], Array], coordinates: Coordinates, weights: Array) -> dict[str, Array]:
    """Parameters with a higher weighted sum of `log_density` (n,), or the present ones if none are found."""
    still = np.zeros(coordinates.size)
    present = log_density(coordinates.at(still))

    def gain(steps: Array) -> float:
        return float((log_density(coordinates.at(steps)) - present) @ weights)

    slopes, curvatures = np.empty((coordinates.size, len(weights))), np.empty(coordinates.size)
    for index, nudge in enumerate(NUDGE * np.eye(coordinates.size)):
        up, down = log_density(coordinates.at(nudge)), log_density(coordinates.at(-nudge))
        possible = np.minimum(up, down) > IMPOSSIBLE
        slopes[index] = np.where(possible, np.clip((up - down) / (2 * NUDGE), -1e100, 1e100), 0)
        curvatures[index] = np.where(possible, np.clip(2 * present - up - down, -1e100, 1e100), 0) @ weights / NUDGE**2
    gradient, information = slopes @ weights, accumulate(slopes * weights, slopes)
    # The slopes of a few rows can be all alike, and then they hide how sharply the bound bends.
    own = information.diagonal()
    damping = np.diag(np.maximum(curvatures - own, 1e-8 * own) + 1e-12 * weights.sum())
    direction = np.asarray(np.linalg.solve(information + damping, gradient), dtype=np.float64)
    direction /= max(1.0, float(np.abs(direction).max()) / LONGEST_STEP)
    promised = float(gradient @ direction)
    if not promised > 1e-14 * weights.sum():
        return coordinates.at(still)
    farthest = 2 * LONGEST_STEP / float(np.abs(direction).max())
    return coordinates.at(direction * _best_length(lambda length: gain(length * direction), promised, farthest))


def summit(
    log_density: Callable[[Entries], Array],
    coordinates: Callable[[Entries], Coordinates],
    free: Entries,
    weights: Array,
) -> Entries:
    """Climb from the entries `free` until no step gains."""
    for _ in range(MOST_CLIMBS):
        before, free = free, climb(log_density, coordinates(free), weights)
        if all(np.allclose(free[name], before[name], rtol=1e-7, atol=0) for name in free):
            break
    return free


def _best_length(gain: Callable[[float], float], slope: float, farthest: float) -> float:
    """A length of step that gains, or 0. Each trial is at the top of the parabola through 0 and the last trial."""
    best, most, length = 0.0, 0.0, 1.0
    for _ in range(MOST_TRIALS):
        found = gain(length)
        if found > most:
            best, most = length, found
        elif best:
            break
        shortfall = 1 - found / (slope * length)
        factor = min(max(0.5 / shortfall, 0.1), 8.0) if shortfall > 0 else 8.0
        if best and (0.7 < factor < 1.4 or length >= farthest):
            break
        length = min(length * factor, farthest)
    return best
