"""Log-normal components: positive amounts whose logarithms are Gaussian. The density is that of the amounts."""

import math
from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.families.family import Entries
from em_core.families.parameters import Parameter
from em_core.families.statistics import ExponentialFamily

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
LEAST_DEVIATION = 1e-12
LARGEST_LOG = 750.0
"""Every positive float has a logarithm between this and its negative."""
LARGEST_EXPONENT = 340.0
"""The exponential of this can still be squared."""


class LogNormal(ExponentialFamily):
    name, label = "log-normal", "Log-normal"
    help = "Each column is a positive amount whose logarithm is Gaussian, as incomes and sizes often are."
    parameters = {
        "log_means": Parameter("real", "d", "log mean", "μ", -LARGEST_LOG, LARGEST_LOG),
        "log_deviations": Parameter("positive", "d", "log deviation", "σ", LEAST_DEVIATION, LARGEST_LOG),
    }
    support = "positive"
    relative_width, least_relative_width, width_name = True, 1e-11, "log deviation"
    statistic_names = {"G": "ln {x}", "Q": "(ln {x})²"}
    formulas = {"log_means": "G", "log_deviations": "which is √(q̄ − ḡ²)"}

    def log_density(self, x: Array, log_means: Array, log_deviations: Array) -> Array:
        logs = np.log(x)
        cells = -0.5 * ((logs - log_means) / log_deviations) ** 2 - logs - np.log(log_deviations)
        return np.asarray((cells - LOG_ROOT_TWO_PI).sum(axis=1))

    def maximize(self, x: Array, weights: Array, log_means: Array, log_deviations: Array) -> Entries:
        logs = np.log(x)
        mean = np.average(logs, axis=0, weights=weights)
        return _of_logs(mean, np.average((logs - mean) ** 2, axis=0, weights=weights))

    def statistics(self, x: Array) -> tuple[Array, Array]:
        logs = np.log(x)
        return logs, logs**2

    def natural(self, log_means: Array, log_deviations: Array) -> tuple[Array, Array, Array]:
        precisions = log_deviations**-2.0
        constant = -0.5 * log_means**2 * precisions - np.log(log_deviations) - LOG_ROOT_TWO_PI
        return constant, log_means * precisions - 1, -0.5 * precisions

    def largest_term(self, log_means: Array, log_deviations: Array) -> Array:
        return (log_means / log_deviations) ** 2

    def from_statistics(self, mean_log: Array, mean_square: Array) -> Entries:
        return _of_logs(mean_log, mean_square - mean_log**2)

    def moments(self, log_means: Array, log_deviations: Array) -> tuple[Array, Array]:
        squares = log_deviations**2
        log_mean = log_means + squares / 2
        log_deviation = log_mean + (squares + np.log(-np.expm1(-squares))) / 2
        return _exp(log_mean), _exp(log_deviation) ** 2

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        squares = np.logaddexp(0, np.log(variance) - 2 * np.log(mean))
        return _of_logs(np.log(mean) - squares / 2, squares)

    def width(self, log_means: Array, log_deviations: Array) -> Array:
        return log_deviations

    def with_width(self, width: Array, log_means: Array, log_deviations: Array) -> Entries:
        return _of_logs(log_means, width**2)

    def sample(self, rng: Random, n: int, log_means: Array, log_deviations: Array) -> Array:
        return _exp(log_means + log_deviations * sampling.normal(rng, n, len(log_means)))


def _of_logs(mean: Array, variance: Array) -> Entries:
    """The parameters for logarithms with this mean and variance."""
    deviation = np.sqrt(np.clip(variance, LEAST_DEVIATION**2, LARGEST_LOG**2))
    return {"log_means": np.clip(mean, -LARGEST_LOG, LARGEST_LOG), "log_deviations": deviation}


def _exp(logs: Array) -> Array:
    """The exponential, kept positive and finite."""
    values: Array = np.exp(np.clip(logs, -2 * LARGEST_EXPONENT, LARGEST_EXPONENT))
    return values
