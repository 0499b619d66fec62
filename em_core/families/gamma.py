"""Gamma components: positive amounts. A shape of 1 is an exponential, and a large shape is almost a Gaussian."""

from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.special import log_minus_digamma, ratio_excess, stirling_error
from em_core.families.family import Entries
from em_core.families.parameters import ROLES, Parameter
from em_core.families.statistics import ExponentialFamily

LEAST_SHAPE, MOST_SHAPE = 1e-4, 1e24
NEWTON_STEPS = 2
NUDGE = 1e-5
"""The step of a finite difference."""


class Gamma(ExponentialFamily):
    name, label = "gamma", "Gamma"
    help = "Each column is a positive amount, and each component has its own size and skew."
    parameters = {
        "shapes": Parameter("positive", "d", "shape", "α", LEAST_SHAPE, MOST_SHAPE),
        "scales": Parameter("scale", "d", "scale", "θ"),
    }
    support = "positive"
    relative_width, least_relative_width, width_name = True, 1e-11, "coefficient of variation"
    statistic_names = {"X": "{x}", "G": "ln {x}"}
    formulas = {"shapes": "the root of ln α − digamma(α) = ln x̄ − ḡ", "scales": "which is x̄ / α"}

    def log_density(self, x: Array, shapes: Array, scales: Array) -> Array:
        cells = _log_peak(shapes) - shapes * ratio_excess(x, shapes * scales) - np.log(x)
        return np.asarray(cells.sum(axis=1))

    def maximize(self, x: Array, weights: Array, shapes: Array, scales: Array) -> Entries:
        shares = weights / weights.sum()
        mean = shares @ x
        return _with_mean(mean, _likeliest_shape(shares @ ratio_excess(x, mean)))

    def statistics(self, x: Array) -> tuple[Array, Array]:
        return x, np.log(x)

    def natural(self, shapes: Array, scales: Array) -> tuple[Array, Array, Array]:
        return _log_peak(shapes) + shapes * (1 - np.log(shapes * scales)), -1 / scales, shapes - 1

    def largest_term(self, shapes: Array, scales: Array) -> Array:
        terms: Array = shapes * (1 + np.abs(np.log(shapes * scales)))
        return terms

    def from_statistics(self, mean: Array, mean_log: Array) -> Entries:
        mean = np.maximum(mean, ROLES["scale"][0])
        return _with_mean(mean, _likeliest_shape(np.log(mean) - mean_log))

    def moments(self, shapes: Array, scales: Array) -> tuple[Array, Array]:
        return shapes * scales, shapes * scales * scales

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        return _with_mean(mean, mean**2 / variance)

    def width(self, shapes: Array, scales: Array) -> Array:
        return shapes**-0.5

    def with_width(self, width: Array, shapes: Array, scales: Array) -> Entries:
        """The likeliest mean is the same for every shape, so a floor that keeps it is the exact M-step."""
        return _with_mean(shapes * scales, width**-2.0)

    def sample(self, rng: Random, n: int, shapes: Array, scales: Array) -> Array:
        """A small shape gives numbers that round to 0, which is outside the support."""
        return np.maximum(sampling.gamma(rng, shapes, n) * scales, 1e-300)


def _log_peak(shapes: Array) -> Array:
    """The log density of ln x at its mode: a ln a - a - ln Gamma(a), for the shape a."""
    peaks: Array = 0.5 * np.log(shapes / (2 * np.pi)) - stirling_error(shapes)
    return peaks


def _with_mean(mean: Array, shapes: Array) -> Entries:
    shapes = np.clip(shapes, LEAST_SHAPE, MOST_SHAPE)
    return {"shapes": shapes, "scales": np.clip(mean / shapes, *ROLES["scale"])}


def _likeliest_shape(gap: Array) -> Array:
    """Solve ln a - digamma(a) = `gap`, which is the logarithm of the mean less the mean of the logarithms.

    Minka's first guess is within 1.5%. In logarithms the left side is almost straight, so Newton needs few steps.
    """
    gap = np.clip(gap, 0.5 / MOST_SHAPE, 1 / LEAST_SHAPE)
    shapes: Array = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(NEWTON_STEPS):
        here, beside = np.log(log_minus_digamma(np.array([shapes, shapes * np.exp(NUDGE)])) / gap)
        shapes = shapes * np.exp(NUDGE * here / (here - beside))
    return shapes
