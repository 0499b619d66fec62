"""When a component has collapsed, onto what, and when it is merely doubtful."""

import math
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.data.dataset import SMALLEST_RANGE, Dataset, spaced_rows, spread_of
from em_core.families.moments import Moments
from em_core.families.structures import Structure

FLATNESS = 1e-13
"""A column's variance given the others, as a share of its own, below which rounding alone could explain it."""
SMALLNESS = 1e-10
"""A deviation, as a share of the data's spread, that counts as none."""
DEAD = 1e-100
"""Rows' worth of responsibility below which a component cannot be refitted."""
STARVED = 0.1
"""Rows' worth of responsibility below which a component that has settled is empty."""
NEAR_LIMIT = 0.9
"""A floor or ridge may be holding a component up when it is this share of the variance in some direction."""
THIN = 1e-3
"""A variance, as a share of the components' average in that direction, that may be an accident of a few rows."""
NEIGHBOURS = 3
"""From about how many components around it such an accident can take its rows."""
REACH = 3.0
"""How many deviations beyond its typical row a component still has rows that an accident can take."""
SAME = 0.02
"""A difference between two components, in their deviations, that counts as none."""


class Degeneracy(NamedTuple):
    """A component that sits on one `point`, on a `flat` (a line or plane), or is `empty`. All count from 0."""

    component: int
    kind: str
    rows: tuple[int, ...]


def empty(which: Mask) -> tuple[Degeneracy, ...]:
    """These components, as empty ones."""
    return tuple(Degeneracy(component, "empty", ()) for component, it in enumerate(which.tolist()) if it)


def least_variance(data: Dataset) -> Array:
    """For each column, the variance that counts as none."""
    return data.remember(
        "least variance", lambda: (SMALLNESS * data.spread) ** 2 + (2.3e-16 * data.origin / data.scale) ** 2
    )


def least_amount(data: Dataset) -> Array:
    """Find each column's smallest positive value. It is capped at the column's spread."""
    smallest = np.where(data.x > 0, data.x, np.inf).min(axis=1)
    amounts: Array = np.maximum(np.minimum(smallest, data.spread), SMALLEST_RANGE)
    return amounts


def spread_of_logarithms(data: Dataset) -> Array:
    """Measure the `spread` of each column's logarithms. A width that is a share of the value is held against it."""
    logs = np.log(spaced_rows(data.x))
    return spread_of(logs, logs.std(axis=1))


def singular(data: Dataset, moments: Moments) -> Mask:
    """Which covariances have no width in some direction, to the precision of the arithmetic and of the data.

    Being small beside the whole data set is not enough: that is also true of a healthy cluster far from the rest.
    """
    with np.errstate(all="ignore"):
        # A precision's diagonal is one over each column's variance given the others.
        least = FLATNESS * moments.covariances.variances + least_variance(data)
        excess = moments.covariances.inverse_variances * least
        healthy: Mask = excess.max(axis=-1) < 1
    return ~healthy


def describe(data: Dataset, component: int, responsibility: Array, width: Array) -> Degeneracy:
    """Name the collapse of a component from its responsibilities (N,). Variances up to `width` (d,) are no width."""
    if responsibility.max() < 1e-16:
        return Degeneracy(component, "empty", ())
    members = np.flatnonzero(responsibility >= 0.05 * responsibility.max())
    variances = (data.x[:, members] - data.x[:, members[:1]]).var(axis=1)
    kind = "point" if (variances <= width).all() else "flat"
    return Degeneracy(component, kind, tuple(data.row_numbers(members).tolist()))


def twins(moments: Moments) -> tuple[int, int] | None:
    """Two components that are the same. EM cannot separate components that coincide, so it stops there."""
    deviations, values = moments.deviations, moments.covariances.values
    for first, (mean, size) in enumerate(zip(moments.means, deviations, strict=True)):
        near = (np.abs(moments.means[first + 1 :] - mean) < SAME * size).all(axis=1)
        for second in (first + 1 + np.flatnonzero(near)).tolist():
            if (np.abs(values[second] - values[first]) < SAME * moments.covariances.outer(size)).all():
                return first, second
    return None


def doubtful(weights: Array, moments: Moments, rows: Array, structure: Structure) -> list[int]:
    """Components that are not singular, yet look like an accident of a few rows. `rows` is how many each rests on.

    That is one with too few rows for its covariance, or one so thin beside the others that only a few rows fit
    in it, when among so many rows a few are likely to line up that well by chance.
    """
    if structure.shared or len(weights) == 1:
        return []
    n, d = float(rows.sum()), moments.means.shape[1]
    found: list[int] = np.flatnonzero(rows < (d + 0.9 if structure.free_tilt else 1.9)).tolist()
    small = [component for component in np.flatnonzero(rows < 10 * (d + 1)).tolist() if component not in found]
    if not small:
        return found
    usual = moments.covariances.averaged(weights).times(weights.sum())[0]
    if not np.isfinite(usual.precisions).all():
        return found
    # This trace is at least one over the least of the ratios below, and is far quicker to find.
    with np.errstate(all="ignore"):
        may_be_thin = ~(moments.covariances.traces(usual) * THIN < 1)
    for component in (it for it in small if may_be_thin[it]):
        ratios = moments.covariances[component].ratios(usual)
        thin, m = np.maximum(ratios[ratios < THIN], 1e-300), float(rows[component])
        # Any d - q + 1 rows lie on a tilted flat with q thin directions; each further row has to fall into it.
        spare = m - (d - len(thin) + 1 if structure.free_tilt else 1)
        pool = min(n, m + NEIGHBOURS * n / len(weights))
        if m > 2 * (d + 1):  # Fewer rows could be a choice among outliers, which no component reaches.
            pool = min(pool, 2 * m + _rows_around(component, moments, rows))
        groups = math.lgamma(pool + 1) - math.lgamma(m + 1) - math.lgamma(max(pool - m, 0) + 1)
        if len(thin) and groups + 0.5 * spare * np.log(thin).sum() > math.log(0.01):
            found.append(component)
    return sorted(found)


def _rows_around(component: int, moments: Moments, rows: Array) -> float:
    """Count the rows of the other components that reach this one. A cluster that lies apart took none from them."""
    offsets = moments.means - moments.means[component]
    both = moments.covariances.like(moments.covariances.values + moments.covariances.values[component])
    distances = np.einsum("ki,ki->k", offsets, both.solve(offsets))
    apart = distances > (math.sqrt(offsets.shape[1]) + REACH) ** 2
    return float(rows[~apart].sum() - rows[component])
