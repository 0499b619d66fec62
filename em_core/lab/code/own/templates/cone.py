import numpy as np

import em_core


class Cone(em_core.Family):
    parameters = {
        "centre": "location",
        "width": em_core.Parameter("scale", axes=""),
    }

    def log_density(self, x, centre, width):
        """One cone at each row of x (n, 2), as (n,)."""
        distance = np.linalg.norm(x - centre, axis=1)
        total = 2 * np.pi * width**2
        return -distance / width - np.log(total)
