"""The 14 ways to tie covariances together (Celeux and Govaert, 1995), with mclust's names.

A covariance is a volume times a shape, turned to an orientation. Three letters say of these, in that order, whether
they are equal in all components (E), vary (V), or are those of the identity (I).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from em_core.data.arrays import Array, along, diagonals
from em_core.families.covariance import Covariances, Matrices, Variances, symmetric

COLD_ROUNDS, WARM_ROUNDS = 60, 4
"""Rounds of a fit that has no formula: from nothing, and from the last iteration's. Each round raises the bound."""
SETTLED = 1e-11
FLAT = 1e-15


@dataclass(frozen=True)
class Structure:
    name: str
    """The value of the setting `covariance`."""
    code: str

    @property
    def volume(self) -> str:
        return self.code[0]

    @property
    def shape(self) -> str:
        return self.code[1]

    @property
    def orientation(self) -> str:
        return self.code[2]

    @cached_property
    def diagonal(self) -> bool:
        """Whether the columns are independent within a component."""
        return self.orientation == "I"

    @property
    def round(self) -> bool:
        return self.shape == "I"

    @property
    def shared(self) -> bool:
        """Whether all components have the same covariance."""
        return "V" not in self.code

    @property
    def free_tilt(self) -> bool:
        """Whether a component's own rows alone decide how thin it is in any direction. It then needs d + 1 of them."""
        return self.shape == self.orientation == "V"

    @cached_property
    def linear(self) -> bool:
        """Whether its fit is a plain average of the free covariances' entries."""
        return self.shape in ("I", self.volume) and self.orientation in ("I", self.volume)

    @property
    def depends_on_units(self) -> bool:
        """Whether the fit changes when one column is measured in other units."""
        return self.round or self.orientation not in ("I", self.shape)

    @property
    def form(self) -> type[Covariances]:
        return Variances if self.diagonal else Matrices

    def count(self, k: int, d: int) -> int:
        """How many numbers the covariances of k components have."""
        copies = {"I": 0, "E": 1, "V": k}
        return copies[self.volume] + copies[self.shape] * (d - 1) + copies[self.orientation] * d * (d - 1) // 2

    def stored(self, covariances: Covariances) -> Covariances:
        """In the form that this structure keeps."""
        if isinstance(covariances, self.form):
            return covariances
        return Variances(covariances.variances.copy()) if self.diagonal else Matrices(covariances.matrices)

    def fit(self, free: Covariances, counts: Array, previous: Covariances | None = None) -> Covariances:
        """The likeliest covariances of this structure, given free ones and the rows (..., K) behind each.

        Where there is no formula it climbs from `previous`, and ends no lower than those.
        """
        free = self.stored(free)
        if self.linear:
            return self._fit_in_axes(free, counts, previous)
        with np.errstate(all="ignore"):
            if self.orientation in ("I", self.shape):
                return self._fit_in_axes(free, counts, previous)
            if self.orientation == "V":
                return self._fit_in_own_axes(free, counts, previous)
            return self._fit_in_common_axes(free, counts, previous)

    def _fit_in_axes(self, free: Covariances, counts: Array, previous: Covariances | None) -> Covariances:
        """The volumes and the shapes, where the orientation needs no search."""
        if self.round:
            d = free.values.shape[-1]
            free = Variances(np.repeat(free.values.mean(axis=-1, keepdims=True), d, axis=-1))
        if self.volume == "V":
            return _with_equal_shapes(free, counts, previous) if self.shape == "E" else free
        if self.shape == "V":
            return _with_equal_volumes(free, counts)
        return free.like(np.repeat(free.averaged(counts).values, counts.shape[-1], axis=counts.ndim - 1))

    def _fit_in_own_axes(self, free: Covariances, counts: Array, previous: Covariances | None) -> Covariances:
        """Each component keeps the axes of its own rows, and the longest axes share one length, and so on."""
        lengths, axes = np.linalg.eigh(np.nan_to_num(free.values))
        return _turned(self._fit_in_axes(Variances(lengths), counts, previous).values, axes)

    def _fit_in_common_axes(self, free: Covariances, counts: Array, previous: Covariances | None) -> Covariances:
        """Take turns to fit the variances along the axes, and to turn pairs of axes (Flury and Gautschi, 1986)."""
        d = free.values.shape[-1]
        axes = _common_axes(previous or free, counts)
        for turn in range(d * (1 if previous else WARM_ROUNDS)):
            seen = axes.swapaxes(-1, -2) @ free.values @ axes
            # Along the thin axis of a flat component, rounding can leave a variance of 0 or less.
            lengths = np.maximum(diagonals(seen), FLAT * diagonals(seen).max(axis=-1, keepdims=True))
            fitted = self._fit_in_axes(Variances(lengths), counts, None)
            axes = axes @ _best_rotation(seen, counts[..., None] * fitted.precisions, turn % d)
        lengths = diagonals(axes.swapaxes(-1, -2) @ free.values @ axes)
        found = _turned(self._fit_in_axes(Variances(lengths), counts, None).values, axes)
        if previous is None:
            return found
        # Rounding can misplace the axes of a nearly flat component. A NaN is a collapse, and is passed on.
        is_worse = np.asarray(misfit(found, free, counts) > misfit(previous, free, counts))
        return previous.where(is_worse, found)

    def pack(self, covariances: Covariances) -> Array:
        """The values of K covariances, without those that the structure repeats. scikit-learn has the same shapes."""
        values = self.stored(covariances).values
        values = values[:, 0] if self.round else values
        return np.array(values[0] if self.shared else values)

    def unpack(self, packed: Array, k: int, d: int) -> Covariances:
        """The inverse of `pack`."""
        values = np.repeat(packed[None], k, axis=0) if self.shared else packed
        return self.form(np.repeat(values[:, None], d, axis=1) if self.round else values)


_NAMED = {"VVV": "full", "VVI": "diag", "EEE": "tied", "VII": "spherical"}
_CODES = (*_NAMED, "EII", "EEI", "VEI", "EVI", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV")
STRUCTURES = {_NAMED.get(code, code): Structure(_NAMED.get(code, code), code) for code in _CODES}
"""By name. The four that scikit-learn has go by its names, and the others by their codes."""
USUAL_STRUCTURES = tuple(_NAMED.values())


def misfit(covariances: Covariances, free: Covariances, counts: Array) -> Array:
    """What the M-step minimises over the covariances: twice their part of the bound, with its sign turned."""
    each: Array = counts * (covariances.log_determinants + covariances.traces(free))
    return np.asarray(each.sum(axis=-1))


def _volumes(covariances: Covariances) -> Array:
    volumes: Array = np.exp(covariances.log_determinants / covariances.values.shape[-1])
    return volumes


def _with_equal_volumes(free: Covariances, counts: Array) -> Covariances:
    volumes = _volumes(free)
    common = (counts * volumes).sum(axis=-1, keepdims=True) / counts.sum(axis=-1, keepdims=True)
    return free.times(common / volumes)


def _with_equal_shapes(free: Covariances, counts: Array, previous: Covariances | None) -> Covariances:
    """Take turns to fit the shape for the volumes, and the volumes for the shape."""
    d = free.values.shape[-1]
    volumes = _volumes(previous) if previous else np.ones(counts.shape)
    for _ in range(WARM_ROUNDS if previous else COLD_ROUNDS):
        # A component on a single point has no volume, and says nothing of the shape.
        shape = free.times(np.where(volumes > 0, 1 / volumes, 0.0)).averaged(counts)
        before, volumes = volumes, shape.traces(free) / d
        if not np.abs(volumes / before - 1).max() > SETTLED:
            break
    return free.like(shape.values * along(volumes, free.values))


def _turned(lengths: Array, axes: Array) -> Matrices:
    """The covariances that have the variances `lengths` (..., d) along the columns of `axes` (..., d, d)."""
    return Matrices(symmetric((axes * lengths[..., None, :]) @ axes.swapaxes(-1, -2)))


def _common_axes(covariances: Covariances, counts: Array) -> Array:
    """(..., 1, d, d). Matrices that share their axes share them with any mean of themselves.

    The weights of this mean are unequal, or two components that cross would cancel into a circle.
    """
    weights = np.sqrt(np.arange(2.0, counts.shape[-1] + 2)) / covariances.variances.sum(axis=-1)
    mean = covariances.averaged(np.where(np.isfinite(weights), weights, 0.0))
    return np.asarray(np.linalg.eigh(np.nan_to_num(mean.values))[1], dtype=np.float64)


def _best_rotation(seen: Array, pulls: Array, turn: int) -> Array:
    """(..., 1, d, d): turn each pair of axes whose numbers add up to `turn`, by the angle that fits best.

    It minimises the sum of `pulls` (..., K, d) times the diagonals of `seen` (..., K, d, d). No two pairs share an
    axis, so each angle is exact, and d turns meet every pair.
    """
    d = seen.shape[-1]
    first = np.flatnonzero(np.arange(d) < (turn - np.arange(d)) % d)
    second = (turn - first) % d
    leverage = np.nan_to_num(pulls[..., second] - pulls[..., first], posinf=0.0, neginf=0.0)
    cosines = (leverage * (seen[..., first, first] - seen[..., second, second])).sum(axis=-2, keepdims=True) / 2
    sines = (leverage * seen[..., first, second]).sum(axis=-2, keepdims=True)
    angles = np.arctan2(sines, cosines) / 2
    rotation = np.tile(np.eye(d), (*angles.shape[:-1], 1, 1))
    rotation[..., first, first] = rotation[..., second, second] = np.cos(angles)
    rotation[..., second, first], rotation[..., first, second] = np.sin(angles), -np.sin(angles)
    return rotation
