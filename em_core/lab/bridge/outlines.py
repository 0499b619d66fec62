"""Where a density of any shape has its mass, in one or two columns. It is looked for on ever better grids."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from em_core.data.arrays import Array

LogDensity: TypeAlias = Callable[[Array], Array]
"""From rows (n, d) to (n,)."""

SEARCH_KNOTS, SEARCHES = 48, 8
HELD = {1: 0.998, 2: 0.97}
"""The share of the mass that the grid must hold, by the number of columns. A curve shows its tails; contours do not."""
MARGIN = 0.12
DEEPEST = 12.0


class Grid(NamedTuple):
    """A log density at evenly spaced knots. `box` is (d, 2), and `logs` has an axis for each column."""

    box: Array
    logs: Array

    @classmethod
    def of(cls, log_density: LogDensity, box: Array, knots: int) -> "Grid":
        axes = np.meshgrid(*(np.linspace(low, high, knots) for low, high in box), indexing="ij")
        return cls(box, log_density(np.column_stack([axis.ravel() for axis in axes])).reshape(axes[0].shape))

    @property
    def steps(self) -> Array:
        steps: Array = (self.box[:, 1] - self.box[:, 0]) / (len(self.logs) - 1)
        return steps

    def level(self, mass: float, total: float = 1.0) -> float:
        """Find the log density above which lies this share of the mass. The grid holds `total` of all there is."""
        highest_first = -np.sort(-self.logs.ravel())
        within = np.exp(highest_first - highest_first[0]).cumsum()
        return float(highest_first[within.searchsorted(min(mass / total, 1.0) * within[-1])])

    @property
    def mass(self) -> float:
        return float(np.exp(self.logs).sum() * self.steps.prod())

    def depth(self, logs: "Array | float") -> Array:
        """Say how far below the peak, in a Gaussian's deviations. Between knots this is straighter than a logarithm."""
        depth: Array = np.fmin(np.sqrt(2 * (self.logs.max() - logs)), DEEPEST)
        return depth


def find_mass(log_density: LogDensity, box: Array, knots: int, widens: bool = True) -> Grid:
    """Narrow or widen `box` until it just holds the mass, and give a grid of so many knots a side on it."""
    bounds = box
    for _ in range(SEARCHES):
        grid = Grid.of(log_density, box, SEARCH_KNOTS if len(box) > 1 else knots)
        inside = np.argwhere(grid.logs >= grid.level(HELD[len(box)]))
        held = box[:, :1] + np.column_stack([inside.min(axis=0), inside.max(axis=0)]) * grid.steps[:, None]
        margin = np.maximum(MARGIN * (held[:, 1] - held[:, 0]), 2 * grid.steps)
        better = held + np.outer(margin, [-1, 1])
        if not widens:
            better = np.clip(better, bounds[:, :1], bounds[:, 1:])
        is_settled = (np.abs(better - box) <= 2 * grid.steps[:, None]).all()
        box = better
        if is_settled:
            break
    return Grid.of(log_density, box, knots)
