"""Families that are defined outside the package, as a user would write them."""

import math

import numpy as np

import em_core


class Logistic(em_core.Family):
    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        z = (x - centre) / width
        return (-z - 2 * np.logaddexp(0, -z) - np.log(width)).sum(axis=1)


class Bell(em_core.Family):
    """The diagonal Gaussian, so that the built-in family can check it."""

    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        return (-0.5 * ((x - centre) / width) ** 2 - np.log(width) - 0.5 * np.log(2 * np.pi)).sum(axis=1)


class BellWithFormulas(Bell):
    def maximize(self, x, weights, centre, width):
        mean = np.average(x, axis=0, weights=weights)
        return {"centre": mean, "width": np.sqrt(np.average((x - mean) ** 2, axis=0, weights=weights))}

    def sample(self, rng, n, centre, width):
        return [[rng.gauss(mean, deviation) for mean, deviation in zip(centre, width, strict=True)] for _ in range(n)]


class Waiting(em_core.Family):
    """The exponential, by its rate: no parameter is a location or a scale."""

    parameters = {"rate": "positive"}
    support = "non-negative"

    def log_density(self, x, rate):
        return (np.log(rate) - rate * x).sum(axis=1)


class Coin(em_core.Family):
    """Heads in ten tosses."""

    parameters = {"chance": "probability"}
    support, largest = "counts", 10

    def log_density(self, x, chance):
        ways = np.log([math.comb(10, heads) for heads in range(11)])[x.astype(int)]
        return (ways + x * np.log(chance) + (10 - x) * np.log1p(-chance)).sum(axis=1)


class Drift(em_core.Family):
    """A round bell: one parameter is a single number, and one has no role but "real"."""

    parameters = {"halves": "real", "radius": em_core.Parameter("scale", "")}

    def log_density(self, x, halves, radius):
        return (-0.5 * ((x - 2 * halves) / radius) ** 2 - np.log(radius) - 0.5 * np.log(2 * np.pi)).sum(axis=1)
