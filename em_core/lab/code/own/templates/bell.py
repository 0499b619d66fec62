import numpy as np

import em_core


class Bell(em_core.Family):
    # Each has a role, and one number for each column.
    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        """One component at each row of x (n, d), as (n,)."""
        z = (x - centre) / width
        cells = -0.5 * z**2 - np.log(width * np.sqrt(2 * np.pi))
        return cells.sum(axis=1)
