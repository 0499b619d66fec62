"""Regression lines as components. The last column is the response, and its density is given the other columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask, combine, diagonals
from em_core.data.dataset import Scaling
from em_core.families.bound import ModelSettings
from em_core.families.covariance import Matrices, Variances, factorize, outer
from em_core.families.covariant import Quadratic
from em_core.families.degeneracy import FLATNESS, least_variance, twins
from em_core.families.family import Family
from em_core.families.gaussian import LOG_TWO_PI
from em_core.families.moments import FARTHEST, Moments, weighted_moments
from em_core.families.parameters import Parameter
from em_core.messages import Template, refusal

NO_PREDICTOR = Template(
    'The family "lines" predicts the last column from the others, and there is only one. '
    'Add a column, or use the family "gaussian".'
)


@dataclass(eq=False)
class Regressions(Moments):
    """`means` (K, 1) and `covariances` (K, 1, 1) are those of the response where the other columns are 0."""

    slopes: Array

    @property
    def variances(self) -> Array:
        return self.covariances.values[..., 0, 0]

    @property
    def normals(self) -> Array:
        """(K, d): n, for which a row's residual is n'x less the intercept."""
        return np.concatenate([-self.slopes, np.ones(self.means.shape)], axis=-1)


class BoundLines(Quadratic[Regressions]):
    record = Regressions

    def log_density(self, x: Array, components: Regressions) -> Array:
        squares = (combine(components.normals, x) - components.means) ** 2 / components.variances[:, None]
        return self._log_peaks(components)[:, None] - np.fmin(squares, FARTHEST) / 2

    def natural(self, components: Regressions) -> tuple[Array, Array, Array]:
        normals, pull = components.normals, components.means / components.variances[..., None]
        constant = self._log_peaks(components) - (pull * components.means)[..., 0] / 2
        return constant, pull * normals, outer(normals) / components.covariances.values

    def from_moments(self, moments: Moments) -> Regressions:
        """Least squares. In a direction in which a component's rows do not vary, its slope is 0."""
        scatter, least = moments.covariances.matrices, least_variance(self.data)
        rounding = FLATNESS * (diagonals(scatter) + moments.means**2) + least
        root = factorize((scatter + rounding[..., None] * np.eye(self.data.d))[..., :-1, :-1]).whiteners
        slopes = np.zeros(moments.means[..., :-1].shape)
        for _ in range(3):  # Each round takes out most of the error that adding `rounding` made.
            left = scatter[..., :-1, -1:] - scatter[..., :-1, :-1] @ slopes[..., None]
            slopes += (root.swapaxes(-1, -2) @ (root @ left))[..., 0]
        return self._with_slopes(moments, slopes)

    def field_of(self, name: str) -> str | None:
        # An intercept is at the user's 0, and `means` are at the data's origin.
        return {"slopes": "slopes", "variances": "covariances"}.get(name)

    def needs_rows_to_hold(self, held: Mapping[str, Mask]) -> bool:
        return "intercepts" in held or "slopes" in held

    def maximize_given(self, shares: Array, previous: Regressions, held: Mapping[str, Mask]) -> Regressions:
        """A line with a pinned intercept turns about that point, and not about the mean of its rows."""
        found = weighted_moments(self.data.x, shares)
        if "intercepts" in held:
            zeros = np.tile(self.data.inward(np.zeros(self.data.d))[:-1], (len(shares), 1))
            heights = previous.means + (previous.slopes * zeros).sum(axis=1, keepdims=True)
            found = found.about(np.hstack([zeros, heights]), held["intercepts"])
        slopes = self.from_moments(found).slopes
        if "slopes" in held:
            slopes = np.where(held["slopes"][:, None], previous.slopes, slopes)
        return self._with_slopes(found, slopes)

    def _with_slopes(self, moments: Moments, slopes: Array) -> Regressions:
        """Make the lines through the means that have these slopes."""
        scatter = moments.covariances.matrices
        normals = Regressions(moments.means[..., -1:], moments.covariances, slopes).normals
        variances = np.einsum("...i,...ij,...j->...", normals, scatter, normals)
        intercepts = (normals * moments.means).sum(axis=-1)
        return Regressions(intercepts[..., None], Matrices(variances[..., None, None]), slopes)

    def moments(self, components: Regressions) -> Moments:
        """If the other columns were spread as in all the data."""
        d, slopes = self.data.d, components.slopes
        lift = np.concatenate([np.broadcast_to(np.eye(d - 1), (*slopes.shape, d - 1)), slopes[..., None, :]], axis=-2)
        means, covariances = lift @ self.data.mean[:-1], lift @ self.data.covariance[:-1, :-1] @ lift.swapaxes(-1, -2)
        means[..., -1:] += components.means
        covariances[..., -1:, -1:] += components.covariances.values
        return Moments(means, Matrices(covariances))

    def degenerate(self, components: Regressions) -> Mask:
        explained = (components.slopes**2 * self.data.variance[:-1]).sum(axis=-1)
        healthy: Mask = components.variances > FLATNESS * explained + least_variance(self.data)[-1]
        return ~healthy & (not self.model.fix_covariances)

    def twins(self, components: Regressions) -> tuple[int, int] | None:
        """Measured against their residuals. Beside the spread along them, any two near lines would look the same."""
        heights = components.means + (components.slopes @ self.data.mean[:-1])[:, None]
        rises = components.slopes * np.sqrt(self.data.variance[:-1])
        residuals = Variances(np.repeat(components.variances[:, None], self.data.d, axis=1))
        return twins(Moments(np.hstack([heights, rises]), residuals))

    def n_parameters(self, k: int) -> int:
        return k * (self.data.d + (not self.model.fix_covariances))

    def sample(self, components: Regressions, labels: Indices, rng: Random) -> Array:
        """The other columns are those of random rows of the data."""
        rows = self.data.x[:, sampling.pick(rng, self.data.row_weights, len(labels))].T
        return self.sample_given(rows, components, labels, rng)

    def sample_given(self, rows: Array, components: Regressions, labels: Indices, rng: Random) -> Array:
        means, variances = self.moments_given(rows, components, labels)
        rows[:, -1:] = means + np.sqrt(variances) * sampling.normal(rng, len(labels))[:, None]
        return rows

    def moments_given(self, rows: Array, components: Regressions, labels: Indices) -> tuple[Array, Array]:
        line = components[labels]
        return line.means + (line.slopes * rows[:, :-1]).sum(axis=1, keepdims=True), line.variances[:, None]

    @staticmethod
    def scaling(model: ModelSettings) -> Scaling:
        return "columns"

    def describe(self, components: Regressions) -> dict[str, Array]:
        origin, scale = self.data.origin, self.data.scale
        slopes = components.slopes * scale[-1] / scale[:-1]
        intercepts = components.means[..., 0] * scale[-1] + (origin[-1] - slopes @ origin[:-1])
        return {"intercepts": intercepts, "slopes": slopes, "variances": components.variances * scale[-1] ** 2}

    def read(self, parameters: Mapping[str, Array]) -> Regressions:
        origin, scale, slopes = self.data.origin, self.data.scale, parameters["slopes"]
        means = (parameters["intercepts"] - (origin[-1] - slopes @ origin[:-1])) / scale[-1]
        variances = parameters["variances"] / scale[-1] ** 2
        return Regressions(means[:, None], Matrices(variances[:, None, None]), slopes * scale[:-1] / scale[-1])

    def _log_peaks(self, components: Regressions) -> Array:
        return -0.5 * (np.log(components.variances) + LOG_TWO_PI) - np.log(self.data.scale[-1])  # type: ignore[no-any-return]


class LinesWithGaps(BoundLines):
    """For new rows, since a fit leaves out those with gaps. Such a row says nothing of which line it is from."""

    def log_density(self, x: Array, components: Regressions) -> Array:
        return np.where(np.isnan(x).any(axis=0), 0.0, super().log_density(x, components))


class Lines(Family):
    name, label = "lines", "Lines"
    help = "Each component is a regression line that predicts the last column from the others."
    parameters = {
        "intercepts": Parameter("location", "", "intercept", "a"),
        "slopes": Parameter("real", "p", "slope", "b"),
        "variances": Parameter("positive", "", "variance", "σ²", 1e-200, 1e200, held_by="fix_covariances"),
    }
    structure, modelled, width_name = "full", slice(-1, None), "residual deviation"
    bound, bound_with_gaps = BoundLines, LinesWithGaps

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        if points.shape[1] < 2:
            raise refusal(NO_PREDICTOR)
