"""Components that have a mean and a covariance, as bells in one column and as ellipses in two."""

import numpy as np
from matplotlib.axes import Axes

from em_core.data.arrays import Array
from em_core.data.special import log_gamma
from em_core.pictures.pairs import Pairs
from em_core.pictures.style import INK, PALE
from em_core.results.colours import colour


class Ellipses(Pairs):
    def _outlines(self) -> str:
        unit = "standard deviations" if self.result.dof is None else "times the scale"
        if not self.run.settings.family.chooses_structure:
            return "ellipses at 1 and 2 standard deviations of each cluster's rows"
        return f"ellipses at 1 and 2 {unit}"

    def _scatter(self, axes: Axes, x: int, y: int, scale: float) -> None:
        self.dots(axes, self.places[:, [x, y]], scale, np.isnan(self.points[:, [x, y]]).any(axis=1))
        self._components(axes, self.result.means[:, [x, y]], self.result.covariances[:, [[x], [y]], [x, y]], scale)

    def _components(self, axes: Axes, means: Array, covariances: Array, scale: float) -> None:
        """`means` (K, 2) and `covariances` (K, 2, 2) are in the units of the axes."""
        angles = np.linspace(0, 2 * np.pi, 181)
        for component, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            if self.run.settings.is_mixture:
                deviations = np.sqrt(covariance.diagonal())
                phase = np.arccos(np.clip(covariance[0, 1] / (deviations.prod() or 1.0), -1, 1))
                outline = deviations * np.cos(np.column_stack([angles, angles + phase]))
                if component in self.faded:
                    axes.plot(*(mean + outline).T, color=PALE, linewidth=1, linestyle=(0, (3, 2)), zorder=0)
                    continue
                for reach, width in ((1, 1.6), (2, 0.9)):
                    line = colour(component) if self.is_sparse else INK
                    axes.plot(*(mean + reach * outline).T, color=line, linewidth=width * scale**0.5)
            self.number(axes, component, mean[0], mean[1], 9 * scale**0.3)

    def _densities(self, x: Array, column: int) -> Array:
        result = self.result
        deviations = np.sqrt(result.covariances[:, column, column, None])
        squares = ((x - result.means[:, column, None]) / deviations) ** 2
        if result.dof is None:
            logs = -(squares + np.log(2 * np.pi)) / 2
        else:
            dof = result.dof[:, None]
            logs = log_gamma((dof + 1) / 2) - log_gamma(dof / 2) - np.log(np.pi * dof) / 2
            logs = logs - (dof + 1) / 2 * np.log1p(squares / dof)
        curves: Array = result.weights[:, None] / deviations * np.exp(logs)
        return curves

    def _reach(self, column: int) -> tuple[Array, Array]:
        return self.result.means[:, column], np.sqrt(self.result.covariances[:, column, column])
