"""What to do about collapse. A remedy changes the outcome of a family's M-step; it does not take that step itself."""

from functools import cached_property
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Mask, along
from em_core.families.bound import BoundFamily
from em_core.families.covariance import Covariances, Variances
from em_core.families.degeneracy import DEAD, NEAR_LIMIT
from em_core.families.moments import LEAST_WEIGHT, Moments
from em_core.families.structures import misfit
from em_core.models.mixture import Mixture
from em_core.settings.checked import Settings

SHRINKAGE = 0.01
MAX_RESEEDS = 20
FLOOR_ROUNDS = 6
ON_FLOOR = 1e-6
"""How near to the floor, as a share of it, a variance that was put on it may be found."""


class Remedy:
    """No remedy. Except for `enforce`, `holds` and `reseed`, the methods also take a batch."""

    keeps_empty = False
    """Whether a run goes on with a component that has no rows."""
    reseeds = 0
    """How many components it restarts in one run, at most."""
    adjusts = False
    """Whether it changes components that are healthy."""
    rows = 0.0
    """How many rows its prior counts for, in each component's covariance."""
    shrinkage = 0.0
    """The same, in each component's mean."""
    has_floor = False

    def __init__(self, family: BoundFamily[Any], settings: Settings) -> None:
        self.family = family
        self.data = family.data
        self.settings = settings
        self.columns = settings.family.modelled

    def adjust(self, components: Any, counts: Array, previous: Any) -> Any:
        """What every M-step does to the likeliest components. One that has no rows stays as it was."""
        alive = counts >= DEAD * self.data.one_row
        return components if alive.all() else self.family.constrain(components.where(alive, previous), counts)

    def enforce(self, components: Any) -> tuple[Any, Mask, Mask]:
        """The components within the remedy's bounds, which of them it had to move, and which have collapsed."""
        collapsed = self.family.degenerate(components)
        return components, np.zeros_like(collapsed), collapsed

    def holds(self, components: Any) -> Mask:
        """Which components would collapse but for what `adjust` adds."""
        return np.zeros(self.settings.k, dtype=bool)

    def log_prior(self, components: Any) -> Any:
        """What it adds to the objective."""
        return 0.0

    @cached_property
    def limit(self) -> Array:
        """The variances that no component gets below, in the columns that the family models."""
        return np.zeros(self.data.d)[self.columns]

    def near_limit(self, components: Any) -> Any:
        """Which components the limit may be holding. This is a quick bound on `pressure`."""
        return False

    def pressure(self, components: Any) -> Array:
        """The limit as a share of each component's variance, in the direction where that is greatest."""
        return self.family.pressure(components, self.limit)

    def reseed(self, mixture: Mixture, lost: Mask, iteration: int) -> Mixture:
        """Put the lost components on random rows, as wide as the data and with an equal share."""
        data = self.data
        settings = self.settings
        weights = mixture.weights.copy()
        count = int(lost.sum())
        k = len(lost)
        moments = self.family.moments(mixture.components)
        means = moments.means.copy()
        covariances = moments.covariances
        structure = settings.structure
        means[lost] = data.x[:, sampling.pick(sampling.stream(settings.seed, iteration), data.row_weights, count)].T
        if not settings.fix_covariances and (not structure.shared or lost.all()):
            wide = structure.fit(Variances(np.tile(data.variance, (k, 1))), np.ones(k))
            covariances = wide.where(lost, structure.stored(covariances))
        if not settings.fix_weights:
            whole = max(0.5, weights.sum()) if settings.noise else 1.0
            weights[~lost] *= whole * (1 - count / k) / max(weights[~lost].sum(), LEAST_WEIGHT)
            weights[lost] = whole / k
        return Mixture(weights, self.family.start(Moments(means, covariances)).where(lost, mixture.components))


class Unneeded(Remedy):
    """For a family that cannot collapse."""

    keeps_empty = True


class Reseed(Remedy):
    reseeds = MAX_RESEEDS


class Limited(Remedy):
    """A remedy that sets a least variance for each column: its strength times a `unit`."""

    keeps_empty = True

    def unit(self) -> Array:
        raise NotImplementedError

    @cached_property
    def limit(self) -> Array:
        unit = self.unit()
        unit = np.full(len(unit), unit.mean()) if self.settings.structure.round else unit
        with np.errstate(over="ignore"):
            return np.minimum(self.settings.strength * unit, 1e100)

    def near_limit(self, components: Any) -> Mask:
        return self.family.near_limit(components, self.limit)


class Floor(Limited):
    """Raise each component's variances to the floor. That is the exact M-step under this constraint."""

    has_floor = True

    def unit(self) -> Array:
        return self.family.spread()

    def enforce(self, components: Any) -> tuple[Any, Mask, Mask]:
        raised, held = self.family.floored(components, self.limit)
        return raised, held, np.zeros_like(held)


class Ridge(Limited):
    """Add a constant to every variance."""

    adjusts = True

    def unit(self) -> Array:
        return self.data.scale[self.columns] ** -2.0

    def adjust(self, components: Any, counts: Array, previous: Any) -> Any:
        return super().adjust(self.family.widened(components, self.limit), counts, previous)

    def holds(self, components: Any) -> Mask:
        held = self.near_limit(components)
        if held.any():
            held[held] = self.pressure(components[held]) > NEAR_LIMIT
        return held


class FamilyPrior(Remedy):
    """The prior of a family without covariances. Its own M-step applies it, as some more rows for each component."""

    keeps_empty = adjusts = True

    def log_prior(self, components: Any) -> Any:
        return self.family.log_prior(components)


class Prior(Remedy):
    """The conjugate prior of the structure, with mclust's default mean, shrinkage, scale and degrees of freedom.

    A component's log prior is -(rows ln|C| + tr(C^-1 (scale + shrinkage (mean - m)(mean - m)'))) / 2.
    Only Gaussians have their means shrunk. For the other families that would not be the exact M-step.
    """

    keeps_empty = adjusts = True

    def __init__(self, family: BoundFamily[Any], settings: Settings) -> None:
        super().__init__(family, settings)
        data = self.data
        columns = self.columns
        structure = settings.structure
        self.mean = data.mean[columns]
        self.scatter = data.column_variances[columns] if structure.diagonal else data.covariance[columns, columns]
        """The data's covariance, in the form of the structure."""
        self.shrinkage = SHRINKAGE if settings.family.conjugate else 0.0
        self.log_volume = float(np.log(data.scale[columns]).sum())
        k = settings.k
        d = len(self.mean)
        n = self.data.total / self.data.one_row
        freedom = d + 2
        if structure.round:
            share = d
            self.rows = (freedom + 2) / d + 1
        elif structure.diagonal:
            share = 1
            self.rows = freedom + 3
        elif structure.shared:
            share = k
            self.rows = (freedom + d + 1) / k + 1
        else:
            share = 1
            self.rows = freedom + d + 2
        self.size = settings.strength * (n / max(n - 1, 1)) / k ** (2 / d) / share
        """The prior's scale, as a multiple of the data's covariance."""

    def adjust(self, components: Moments, counts: Array, previous: Moments) -> Any:
        offsets = components.means - self.mean
        trust = counts / (counts + self.shrinkage)
        own = components.covariances
        scatter = own.times(counts).values + along(self.shrinkage * trust, own.values) * own.outer(offsets)
        covariances = own.like((self.size * self.scatter + scatter) / along(counts + self.rows, scatter))
        pulled = components.but(means=self.mean + trust[..., None] * offsets, covariances=covariances)
        return self.family.constrain(pulled, counts + self.rows)

    def log_prior(self, components: Moments) -> Any:
        """In the user's units, without its constant."""
        covariances = components.covariances
        offsets = components.means - self.mean
        if self.settings.structure.diagonal:
            traces = covariances.traces(Variances(self.size * self.scatter + self.shrinkage * offsets**2))
        else:  # As sums of squares. With nearly collinear columns, the terms of the plain trace cancel.
            whiteners = covariances.factors.whiteners
            traces = self.size * ((whiteners @ self._root) ** 2).sum(axis=(-1, -2))
            traces += self.shrinkage * ((whiteners @ offsets[..., None]) ** 2).sum(axis=(-1, -2))
        return -0.5 * (self.rows * (covariances.log_determinants + 2 * self.log_volume) + traces).sum(axis=-1)

    @cached_property
    def _root(self) -> Array:
        """R with R R' the data's covariance."""
        values, vectors = self.data.remember(("axes", len(self.mean)), lambda: np.linalg.eigh(self.scatter))
        root: Array = vectors * np.sqrt(np.maximum(values, 0))
        return root


class Wrapper(Remedy):
    """Adds to the remedy that was chosen."""

    adjusts = True

    def __init__(self, chosen: Remedy) -> None:
        super().__init__(chosen.family, chosen.settings)
        self.chosen = chosen
        self.keeps_empty = chosen.keeps_empty
        self.reseeds = chosen.reseeds

    def log_prior(self, components: Any) -> Any:
        return self.chosen.log_prior(components)


class Restructured(Wrapper):
    """Fits a structure that is not linear, to the free covariances that the chosen remedy leaves.

    To raise one variance to a floor would break such a structure. So the rows' scatter is widened until the fit just
    reaches the floor, and if that is no likelier than the previous covariances, those stay.
    """

    def __init__(self, chosen: Remedy) -> None:
        super().__init__(chosen)
        self.limit = chosen.limit
        self.structure = self.settings.structure
        self.has_floor = chosen.has_floor

    def adjust(self, components: Moments, counts: Array, previous: Moments) -> Any:
        free = self.chosen.adjust(components, counts, previous)
        counts = counts + self.chosen.rows
        fitted = self.structure.fit(free.covariances, counts, previous.covariances)
        if self.has_floor and self.family.near_limit(free.but(covariances=fitted), self.limit).any():
            clear = np.asarray((fitted.pressure(self.limit) < 1).all(axis=-1))
            fitted = fitted.where(clear, self._on_floor(free.covariances, counts, previous.covariances))
        return free.but(covariances=fitted)

    def _on_floor(self, free: Covariances, counts: Array, previous: Covariances) -> Covariances:
        added = np.ones((*counts.shape[:-1], 1))
        for _ in range(FLOOR_ROUNDS):
            fitted = self.structure.fit(free.widened(added[..., None] * self.limit), counts, previous)
            pressure = fitted.pressure(self.limit).max(axis=-1, keepdims=True)
            added = added * np.clip(pressure, 1e-2, 1e2)
        with np.errstate(all="ignore"):
            fitted = fitted.times(pressure * np.ones(counts.shape))
            is_better = np.asarray(misfit(fitted, free, counts) < misfit(previous, free, counts))
        return fitted.where(is_better, previous)

    def enforce(self, components: Moments) -> tuple[Moments, Mask, Mask]:
        if not self.has_floor:
            return self.chosen.enforce(components)
        pressure = self.family.pressure(components, self.limit)
        if pressure.max() > 1 + ON_FLOOR:  # Only a start can lie below it.
            weights = np.ones(len(pressure))
            wider = self.structure.fit(components.covariances.widened(self.limit), weights)
            components = components.but(covariances=wider.times(weights * max(1, wider.pressure(self.limit).max())))
        return components, pressure > 1 - ON_FLOOR, np.zeros(len(pressure), dtype=bool)

    def holds(self, components: Any) -> Mask:
        return self.chosen.holds(components)

    def near_limit(self, components: Any) -> Any:
        return self.chosen.near_limit(components)

    def pressure(self, components: Any) -> Array:
        """No component gets through this floor, so one that has reached it may be pressing with any force."""
        pressure = self.chosen.pressure(components)
        return np.where(pressure > 1 - ON_FLOOR, np.inf, pressure)

    def reseed(self, mixture: Mixture, lost: Mask, iteration: int) -> Mixture:
        found = self.chosen.reseed(mixture, lost, iteration)
        covariances = self.structure.fit(found.components.covariances, found.weights)
        return Mixture(found.weights, found.components.but(covariances=covariances))


REMEDIES: dict[str, type[Remedy]] = {"none": Remedy, "floor": Floor, "ridge": Ridge, "prior": Prior, "reseed": Reseed}


def remedy_for(family: BoundFamily[Any], settings: Settings) -> Remedy:
    if len(family.parts()) > 1:
        from em_core.models.part_remedies import PartRemedies

        return PartRemedies(family, settings)
    if settings.remedy == "prior" and not settings.family.has_covariances:
        remedy: Remedy = FamilyPrior(family, settings)
    else:
        remedy = (REMEDIES[settings.remedy] if settings.family.width_name else Unneeded)(family, settings)
    if settings.held.parameters:
        from em_core.models.pinning import Holding

        remedy = Holding(remedy)
    is_fitted = settings.structure.linear or settings.held.widths.all() or not settings.family.has_covariances
    return remedy if is_fitted else Restructured(remedy)
