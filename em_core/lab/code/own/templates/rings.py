from math import erf, exp, log, pi, sqrt

import numpy as np

import em_core


class Ring(em_core.Family):
    parameters = {
        "centre": "location",  # One number for each column.
        "width": em_core.Parameter("scale", axes=""),  # Just one.
        "radius": em_core.Parameter("scale", axes=""),
    }

    def log_density(self, x, centre, width, radius):
        """One ring at each row of x (n, 2), as (n,)."""
        across, up = (x - centre).T
        z = (np.hypot(across, up) - radius) / width
        return -0.5 * z**2 - log(total(width, radius))


def total(width, radius):
    """What exp(-z**2 / 2) adds up to over the plane."""
    t = radius / width
    band = t * sqrt(pi / 2) * (1 + erf(t / sqrt(2)))
    return 2 * pi * width**2 * (band + exp(-(t**2) / 2))
