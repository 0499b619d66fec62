"""Student-t components (Peel and McLachlan, 2000).

Such a row is Gaussian, with its covariance divided by a hidden random number u. A far row probably had a small u, and
the M-step counts each row by its expected u. That is why an outlier hardly moves a component.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from em_core.data.arrays import Array, Indices, Mask
from em_core.data.special import digamma, log_gamma
from em_core.families.covariant import Elliptical
from em_core.families.family import Family
from em_core.families.incomplete import completed, filled_in, marginal, patterns, patterns_of
from em_core.families.moments import Moments, counts_of, pooled, weighted_moments
from em_core.families.option import Option
from em_core.families.parameters import Parameter
from em_core.messages import Message, Template

LEAST_DOF, FIRST_DOF, MOST_DOF = 0.5, 8.0, 100.0
"""The range in which degrees of freedom are estimated, and where they start. At the top, a t is almost a Gaussian."""

GAUSSIAN_TAILS = Template(
    "The degrees of freedom of component {components:and component} reached their limit, {dof:g}. "
    "Such tails are no heavier than a Gaussian's."
)


@cache
def _table() -> tuple[Array, Array]:
    """ln(v / 2) - digamma(v / 2), rising, and the degrees of freedom v for which it is so."""
    grid = np.geomspace(MOST_DOF, LEAST_DOF, 4_000)
    return _log_bias(grid), grid


@dataclass(eq=False)
class StudentComponents(Moments):
    """`covariances` are the scale matrices."""

    dof: Array


class BoundStudentT(Elliptical[StudentComponents]):
    declared: "StudentT"
    record = StudentComponents

    def log_density(self, x: Array, components: StudentComponents) -> Array:
        dof = components.dof[:, None]
        return self.log_peaks(components)[:, None] - (dof + len(x)) / 2 * np.log1p(components.distances(x) / dof)

    def log_peaks(self, components: StudentComponents) -> Array:
        """The log density of each component at its mean."""
        dof, d = components.dof, self.data.d
        sizes = components.covariances.log_determinants + d * np.log(math.pi * dof)
        top, bottom = log_gamma(np.array([dof + d, dof]) / 2)
        return top - bottom - sizes / 2 - self.data.log_volume  # type: ignore[no-any-return]

    def influence(self, x: Array, components: StudentComponents) -> Array:
        """(K, n): the expected u of each row, if it came from each component."""
        return expected_u(components.dof, len(x), components.distances(x))

    def maximize(self, shares: Array, previous: StudentComponents) -> StudentComponents:
        found, u, log_u = self.sums(shares, previous)
        return self.from_sums(found, counts_of(shares), u, log_u, previous)

    def needs_rows_to_hold(self, held: Mapping[str, Mask]) -> bool:
        return "means" in held

    def maximize_given(self, shares: Array, previous: StudentComponents, held: Mapping[str, Mask]) -> StudentComponents:
        found, u, log_u = self.sums(shares, previous)
        return self.from_sums(found.about(previous.means, held["means"]), counts_of(shares), u, log_u, previous)

    def sums(self, shares: Array, previous: StudentComponents) -> tuple[Moments, Array, Array]:
        """The moments weighted by u, and each component's sums of u and ln u."""
        u = self.influence(self.data.x, previous)
        found = weighted_moments(self.data.x, shares * u, self.structure.diagonal)
        return found, (shares * u).sum(axis=1), (shares * np.log(u)).sum(axis=1)

    def from_sums(
        self, found: Moments, counts: Array, u: Array, log_u: Array, previous: StudentComponents
    ) -> StudentComponents:
        """The M-step, from the moments weighted by u, and each component's sums of 1, u and ln u."""
        dof = previous.dof
        if self.declared.dof is None:
            # The new degrees of freedom v solve ln(v / 2) - digamma(v / 2) = gap. One over the left side is almost
            # a straight line in v, so a table gives them to nine digits.
            gaps, grid = _table()
            gap = (u - log_u) / counts - 1 + _log_bias(dof + self.data.d)
            dof = np.interp(-1 / np.maximum(gap, gaps[0]), -1 / gaps, grid)
        return self.constrain(StudentComponents(found.means, found.covariances.times(u / counts), dof), counts)

    def n_parameters(self, k: int) -> int:
        return super().n_parameters(k) + k * (self.declared.dof is None)

    def from_moments(self, moments: Moments) -> StudentComponents:
        return StudentComponents(
            moments.means, moments.covariances, np.full(moments.means.shape[:-1], self.declared.dof or FIRST_DOF)
        )

    def start_beside(self, moments: Moments, fitted: StudentComponents) -> StudentComponents:
        dof = np.minimum(fitted.dof, self.declared.dof or FIRST_DOF)
        return StudentComponents(moments.means, moments.covariances, dof)

    def degenerate(self, components: StudentComponents) -> Mask:
        return super().degenerate(components) | np.not_equal(components.dof, self._allowed(components.dof))

    def within_limits(self, components: StudentComponents) -> StudentComponents:
        return components.but(dof=self._allowed(components.dof))

    def sample(self, components: StudentComponents, labels: Indices, rng: Random) -> Array:
        offsets, dof = self.normal_offsets(components, labels, rng), components.dof[labels]
        u = np.maximum([rng.gammavariate(it / 2, 2 / it) for it in dof.tolist()], 1e-100)
        rows: Array = components.means[labels] + offsets / np.sqrt(u)[:, None]
        return rows

    def notes(self, components: StudentComponents) -> list[Message]:
        light = np.flatnonzero(components.dof >= MOST_DOF).tolist() if self.declared.dof is None else []
        return [Message(GAUSSIAN_TAILS, components=light, dof=MOST_DOF)] if light else []

    def limits(self, name: str) -> tuple[float, float]:
        return (
            (self.declared.dof or LEAST_DOF, self.declared.dof or MOST_DOF) if name == "dof" else super().limits(name)
        )

    def _allowed(self, dof: Array) -> Array:
        return np.clip(dof, *self.limits("dof"))


class StudentTWithGaps(BoundStudentT):
    """A missing cell of `x` is NaN. The observed cells of a row are a Student-t with the same degrees of freedom.

    Given u the row is Gaussian, so its gaps are filled as a Gaussian's are (Liu and Rubin, 1995).
    """

    def log_density(self, x: Array, components: StudentComponents) -> Array:
        scores = np.empty((len(components.dof), x.shape[1]))
        for observed, rows in patterns(~np.isnan(x)):
            seen = marginal(components, observed)
            squares = seen.distances(np.nan_to_num(x[:, rows]))
            scaled = self.scaled_log_density(
                components.dof, int(observed.sum()), squares, seen.covariances.log_determinants[:, None]
            )
            scores[:, rows] = scaled - np.log(self.data.scale[observed]).sum()
        return scores

    @staticmethod
    def scaled_log_density(dof: Array, cells: int, squares: Array, log_determinants: Array) -> Array:
        """Give the log density (..., K, n), in the data set's coordinates, of rows that have so many `cells`."""
        dof = dof[..., None]
        top, bottom = log_gamma(np.array([dof + cells, dof]) / 2)
        peaks = top - bottom - cells / 2 * np.log(math.pi * dof)
        scores: Array = peaks - log_determinants / 2 - (dof + cells) / 2 * np.log1p(squares / dof)
        return scores

    def sum_of_logs(self, dof: Array, cells: int, shares: Array, u: Array) -> Array:
        """Sum ln u over rows that have so many `cells`. `from_sums` takes every row to be whole, and this amends it."""
        own, whole = _log_bias(np.array([dof + cells, dof + self.data.d]))
        sums: Array = (shares * np.log(u)).sum(axis=-1) - shares.sum(axis=-1) * (own - whole)
        return sums

    def influence(self, x: Array, components: StudentComponents) -> Array:
        u = np.empty((len(components.dof), x.shape[1]))
        for observed, rows in patterns(~np.isnan(x)):
            u[:, rows] = _u_of_pattern(x[:, rows], observed, components)
        return u

    def sums(self, shares: Array, previous: StudentComponents) -> tuple[Moments, Array, Array]:
        data, total = self.data, Moments(previous.means, previous.covariances)
        total_u, log_u = np.zeros(len(shares)), np.zeros(len(shares))
        for observed, rows in patterns_of(data):
            own, u = shares[:, rows], _u_of_pattern(data.observed[:, rows], observed, previous)
            counts, sums = counts_of(own), counts_of(own * u)
            seen = weighted_moments(data.x[:, rows], own * u, self.structure.diagonal)
            # A gap's variance is divided by u, and its row counts u times. So that variance counts once for each row.
            scales = Moments(previous.means, previous.covariances.times(counts / sums))
            parts = Moments.stack([total, completed(scales, observed, seen)])
            total_u, total = pooled(np.array([total_u, sums]), parts)
            log_u += self.sum_of_logs(previous.dof, int(observed.sum()), own, u)
        return total, total_u, log_u

    def impute(self, x: Array, components: StudentComponents, responsibilities: Array) -> Array:
        return filled_in(x, components, responsibilities)


def expected_u(dof: Array, cells: int, squares: Array) -> Array:
    """(..., K, n), for rows that have so many `cells`, and these squared distances."""
    return (dof[..., None] + cells) / (dof[..., None] + squares)


def _u_of_pattern(x: Array, observed: Mask, components: StudentComponents) -> Array:
    """(K, n), for rows (d, n) that all have these `observed` columns."""
    return expected_u(components.dof, int(observed.sum()), marginal(components, observed).distances(np.nan_to_num(x)))


def _log_bias(freedom: Array) -> Array:
    """ln E[u] - E[ln u], where `freedom` is the degrees of freedom plus the number of a row's cells."""
    return np.log(freedom / 2) - digamma(freedom / 2)


DOF = Option(
    "dof",
    "number",
    None,
    "Degrees of freedom",
    "The fewer, the heavier the tails. By default each component's are estimated.",
    range=(0.1, 1e6),
)


class StudentT(Family):
    name, label = "student-t", "Student-t"
    help = "Like a Gaussian, but with heavy tails, so that an outlier counts for little."
    parameters = {
        "means": Parameter("location", "d", "mean", "μ"),
        "covariances": Parameter("covariance", "dd", "scale matrix", "Σ", held_by="fix_covariances"),
        "dof": Parameter("positive", "", "degrees of freedom", "ν", 0.1, 1e6, held_by="dof"),
    }
    options = (DOF,)
    structure, robust = None, True
    width_name, deviation_name = "smallest scale", "scale"
    bound, bound_with_gaps = BoundStudentT, StudentTWithGaps
    dof: float | None
