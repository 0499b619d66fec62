"""Small neural networks as components: y = c + v'tanh(W'x + b), plus Gaussian noise with the deviation sigma.

It uses only what `em_core.Family` offers to any user, so it is also the manual's example of a larger family.
"""

from collections.abc import Iterator
from random import Random

import numpy as np

from em_core.data.arrays import Array, accumulate, combine
from em_core.families.family import Entries
from em_core.families.network_declaration import NetworkDeclaration

DAMPINGS = 0.05 * 8.0 ** np.arange(8)
"""As multiples of the squared error. The more damping, the shorter and safer the step."""
STEEPNESS = 1.25
"""Over a predictor's range, a unit's input may change by this times the number of units.

A network that can turn a sharp corner fits two curves that touch and turn back as well as two that cross.
"""
LEAST_GAIN = 3e-4
"""A step must lower the squared error by this share. Weights can otherwise drift for ever, for almost nothing."""
SWEEP = 3.0
"""How many times more than the response a starting curve varies. Level curves tend to end one above the other."""
BLOCK_ROWS = 4_096


class Networks(NetworkDeclaration):
    def log_density(self, x: Array, /, **network: Array) -> Array:
        z = (x[:, -1] - curve(x[:, :-1], network)) / network["sigmas"]
        return np.asarray(-0.5 * (z**2 + np.log(2 * np.pi)) - np.log(network["sigmas"]))

    def moments_given(self, predictors: Array, /, **network: Array) -> tuple[Array, Array]:
        return curve(predictors, network), network["sigmas"] ** 2

    def sample_given(self, rng: Random, predictors: Array, /, **network: Array) -> Array:
        return curve(predictors, network) + network["sigmas"] * normal(rng, len(predictors))

    def start(self, rng: Random, x: Array, mean: Array, variance: Array, /) -> Entries:
        """Draw a curve that sweeps through the middle of the data. Each unit bends at a random row."""
        predictors, units = x[:, :-1], self.hidden_units
        p = predictors.shape[1]
        shares = np.tanh(normal(rng, p * units).reshape(p, units)) / np.sqrt(p)
        input_weights = shares * steepest(predictors, units)
        bends = predictors[rng.choices(range(len(x)), k=units)]
        network = {
            "offsets": np.zeros(()),
            "output_weights": normal(rng, units),
            "input_weights": input_weights,
            "biases": -(bends.T * input_weights).sum(axis=0),
            "sigmas": np.sqrt(variance[-1]),
        }
        heights = curve(predictors, network)
        size = SWEEP * x[:, -1].std() / (heights.std() or np.inf)
        network["output_weights"] *= size
        return network | {"offsets": x[:, -1].mean() - size * heights.mean()}

    def maximize(self, x: Array, weights: Array, /, **network: Array) -> Entries:
        """Take the first step that lowers the weighted squared error, and set sigma to the error that is left."""

        def error(trial: Entries) -> Array:
            return np.asarray(weights @ (x[:, -1] - curve(x[:, :-1], trial)) ** 2)

        present = error(network)
        for trial in steps(x, weights, network):
            if (left := error(trial)) < (1 - LEAST_GAIN) * present:
                return {**trial, "sigmas": np.sqrt(left)}
        return {**network, "sigmas": np.sqrt(present)}


def hidden_layer(predictors: Array, network: Entries) -> Array:
    """Give each unit's output (units, n) for the predictors (n, p)."""
    return np.asarray(np.tanh(combine(network["input_weights"].T, predictors.T) + network["biases"][:, None]))


def curve(predictors: Array, network: Entries) -> Array:
    heights: Array = combine(network["output_weights"][None], hidden_layer(predictors, network))[0]
    return network["offsets"] + heights


def steepest(predictors: Array, units: int) -> Array:
    """Give the limit (p, 1) on the input weights of each predictor."""
    ranges = np.ptp(predictors, axis=0)
    return STEEPNESS * units / np.where(ranges > 0, ranges, np.inf)[:, None]


def steps(x: Array, weights: Array, network: Entries) -> Iterator[Entries]:
    """Yield the network after one Gauss-Newton step, with ever more damping (Levenberg, 1944)."""
    # The step is found in standard units, so that the damping means the same whatever the data's own are.
    centre = weights @ x
    spread = np.maximum(np.sqrt(weights @ (x - centre) ** 2), 1e-6 * np.ptp(x, axis=0))
    spread[spread == 0] = 1.0
    units = len(network["biases"])
    size = 1 + units * (1 + x.shape[1])
    curvature, gradient = np.zeros((size, size)), np.zeros(size)
    residuals = np.empty(len(x))
    for first in range(0, len(x), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        hidden = hidden_layer(x[rows, :-1], network)
        residuals[rows] = (x[rows, -1] - network["offsets"] - network["output_weights"] @ hidden) / spread[-1]
        by_bias = (1 - hidden**2) * (network["output_weights"] / spread[-1])[:, None]
        by_input = [column * by_bias for column in ((x[rows] - centre) / spread).T[:-1]]
        jacobian = np.vstack([np.ones(hidden.shape[1]), hidden, by_bias, *by_input])
        weighted = jacobian * weights[rows]
        curvature += accumulate(weighted, jacobian)
        gradient += weighted @ residuals[rows]

    # An input weight that presses against its limit takes no part in the step.
    old, limit = network["input_weights"], steepest(x[:, :-1], units)
    pressing = (np.abs(old) >= limit) & (old * gradient[-old.size :].reshape(old.shape) > 0)
    free = np.concatenate([np.ones(1 + 2 * units), ~pressing.ravel()])
    limit = np.maximum(limit, np.abs(old))  # A start may lie beyond it.
    curvature, gradient = curvature * free * free[:, None], gradient * free

    for damping in DAMPINGS * max(weights @ residuals**2, 1e-10):
        step = np.linalg.solve(curvature + damping * np.eye(size), gradient)
        by_unit = step[1:].reshape(-1, units)
        new = np.clip(old + by_unit[2:] / spread[:-1, None], -limit, limit)
        yield {
            "offsets": network["offsets"] + step[0] * spread[-1],
            "output_weights": network["output_weights"] + by_unit[0] * spread[-1],
            "input_weights": new,
            "biases": network["biases"] + by_unit[1] - centre[:-1] @ (new - old),
        }


def normal(rng: Random, n: int) -> Array:
    return np.array([rng.gauss(0.0, 1.0) for _ in range(n)])
