import numpy as np

import em_core


class Laplace(em_core.Family):
    # Each has a role, and one number for each column.
    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        """One cloud at each row of x (n, d), as (n,)."""
        cells = -np.abs(x - centre) / width - np.log(2 * width)
        return cells.sum(axis=1)
