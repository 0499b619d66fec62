"""Poisson components: counts of events that happen at a steady rate."""

import numpy as np

from em_core.data.arrays import Array
from em_core.data.special import log_gamma
from em_core.families.counts import LEAST, Counts
from em_core.families.family import LARGEST_COUNT, Entries
from em_core.families.parameters import Parameter


class Poisson(Counts):
    name, label, help = "poisson", "Poisson", "Each column counts events, and each component has its own rate for them."
    parameters = {"rates": Parameter("positive", "d", "rate", "λ", 0, LARGEST_COUNT)}
    light_tailed = True
    formulas = {"rates": "X"}

    def natural(self, rates: Array) -> tuple[Array, Array]:
        return -rates, np.log(np.maximum(rates, LEAST))

    def log_base(self, x: Array) -> Array:
        return -log_gamma(x + 1)

    def from_statistics(self, mean: Array) -> Entries:
        return {"rates": np.clip(mean, LEAST, LARGEST_COUNT)}

    def moments(self, rates: Array) -> tuple[Array, Array]:
        return rates, rates
