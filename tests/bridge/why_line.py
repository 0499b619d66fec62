"""The tab "Why it works" without a browser, and small data for every model."""

import numpy as np

from tests.bridge.study_line import Line

_rng = np.random.default_rng(3)
_side = np.repeat([0, 1], [45, 35])[:, None]
BLOBS = (_rng.normal(size=(80, 2)) @ [[1, 0.4], [0, 0.8]] + _side * [2.6, 1.5]) * [1, 30] + [5, 400]
COLUMN = _rng.normal(size=(80, 1)) + 4 * _side
GAPPY = np.where(np.arange(160).reshape(80, 2) % 7 == 0, np.nan, BLOBS)
_x = _rng.uniform(0, 4, (80, 1))
MODELS = {
    "full": (BLOBS, {}),
    "tied": (BLOBS, {"covariance": "tied"}),
    "diag": (BLOBS, {"covariance": "diag"}),
    "spherical": (BLOBS / [1, 30], {"covariance": "spherical"}),
    "noise": (BLOBS, {"noise": True}),
    "lines": (np.hstack([_x, (3 * _side - 1) * _x + _rng.normal(size=(80, 1))]), {"family": "lines"}),
    "poisson": (_rng.poisson(3 + _side * [4, 2]).astype(float), {"family": "poisson"}),
    "binomial": (_rng.binomial(9, 0.3 + _side * [0.3, 0.2]).astype(float), {"family": "binomial", "trials": 9}),
    "student-t": (BLOBS, {"family": "student-t"}),
    "gaps": (GAPPY, {"missing": "keep"}),
    "noisy gaps": (GAPPY, {"missing": "keep", "noise": True, "covariance": "tied"}),
    "prior": (BLOBS, {"remedy": "prior"}),
    "floor": (BLOBS, {"remedy": "floor", "strength": 0.5}),
    "hard": (BLOBS, {"algorithm": "hard-em"}),
    "variational": (BLOBS, {"algorithm": "variational"}),
    "kmeans": (BLOBS, {"algorithm": "kmeans"}),
    "kmedoids": (BLOBS, {"algorithm": "kmedoids"}),
}


class Tab:
    def __init__(self, points, start=None, weights=None, **settings):
        self.points, self.line = points, Line(points)
        self.settings = {"k": 2, "start": "points", "seed": 1, "remedy": "none", **settings}
        buffers = None if weights is None else {"row_weights": weights}
        reply = self.line.ask("run.advance", self.settings, buffers, start=start, steps=2000, ms=1e6)
        self.history = [reply["begun"], *reply["states"]]

    def ask(self, op, **args):
        return self.line.ask(op, self.settings, **{"ms": 1e6, "plotted": [0, 1], **args})

    def step(self, at=1, axis=""):
        earlier = self.history[at - 1] if at else None
        return self.ask("why.step", state=self.history[at], earlier=earlier, after=None, axis=axis)["picture"]

    def basins(self, held, order=list):
        """Ask for grid after grid as the page does, with each grid's pieces in the `order` that is given."""
        plan = self.map("plan", group="basins")
        while stage := plan["next"]:
            asked = {"group": "basins", "grid": stage["grid"]}
            found = {at: self.map("sort", **asked, held=held, piece=at) for at in order(range(stage["pieces"]))}
            plan = self.map("plan", **asked, pieces=[found[at]["sorted"] for at in sorted(found)])
        return plan["basins"]

    def map(self, op, group="landscape", **args):
        plane = {"first": self.history[0], "anchor": self.history[-1], "x": "", "y": "", "ridges": False}
        return self.ask(f"{group}.{op}", **plane | args)
