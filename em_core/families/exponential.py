"""Exponential components: waits for events that happen at a steady rate."""

from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.families.family import Entries
from em_core.families.parameters import ROLES, Parameter
from em_core.families.statistics import ExponentialFamily


class Exponential(ExponentialFamily):
    """A wait may be 0. A component that has only such waits collapses."""

    name, label = "exponential", "Exponential"
    help = "Each column is a wait for a random event, and each component has its own mean wait."
    parameters = {"scales": Parameter("scale", "d", "scale", "θ")}
    support = "non-negative"
    formulas = {"scales": "X"}

    def natural(self, scales: Array) -> tuple[Array, Array]:
        return -np.log(scales), -1 / scales

    def from_statistics(self, mean: Array) -> Entries:
        return {"scales": np.clip(mean, *ROLES["scale"])}

    def moments(self, scales: Array) -> tuple[Array, Array]:
        return scales, scales**2

    def from_moments(self, mean: Array, variance: Array, /) -> Entries:
        return self.from_statistics(mean)

    def sample(self, rng: Random, n: int, scales: Array) -> Array:
        waits: Array = -np.log1p(-sampling.uniform(rng, n, len(scales)))
        return waits * scales
