import numpy as np

import em_core


class Angle(em_core.Family):
    # The von Mises density, in degrees.
    parameters = {"direction": "location", "spread": "scale"}

    def log_density(self, x, direction, spread):
        """One component at each row of x (n, d), as (n,)."""
        sharpness = 1 / np.radians(spread) ** 2
        closeness = np.cos(np.radians(x - direction)) - 1
        cells = sharpness * closeness - np.log(total(sharpness))
        on_dial = (x >= 0) & (x <= 360)
        return np.where(on_dial, cells, -np.inf).sum(axis=1)


def total(sharpness):
    """What exp(sharpness * closeness) adds up to, in one turn."""
    # np.i0 overflows for a narrow bell, which is all but Gaussian.
    exact = np.i0(np.minimum(sharpness, 500)) * np.exp(-sharpness)
    narrow = (1 + 1 / (8 * sharpness)) / np.sqrt(2 * np.pi * sharpness)
    return 360 * np.where(sharpness < 500, exact, narrow)
