"""Which parameters the M-step leaves alone, whether `pins`, `fix_weights` or `fix_covariances` asked for it."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.families.family import Family
from em_core.families.moments import LEAST_WEIGHT


class Held(NamedTuple):
    """Each mask is (K,)."""

    weights: Mask
    noise_weight: bool
    parameters: Mapping[str, Mask]
    """Only those of the family's parameters that some component holds."""
    parts: Mapping[str, Mask]
    """The same for pins alone, in the components that also have a free parameter."""
    whole: Mask
    """The components that have no free parameter of their own."""
    widths: Mask
    """The components that cannot collapse, since their covariance or all of them is held."""

    def free_weights(self, noise: bool) -> int:
        """Count the weights that a fit chooses. The last free one is what the others leave."""
        return max(0, int(np.count_nonzero(~self.weights)) + (noise and not self.noise_weight) - 1)

    def fitted_weights(self, counts: Array, previous: Array, total: float, noise: bool) -> Array:
        """Share what the held weights leave among the others, in proportion to their `counts` (..., K) of rows."""
        if self.weights.all():
            return previous
        left = 1 - (previous * self.weights).sum(axis=-1, keepdims=True)
        free = counts * ~self.weights
        rows = free.sum(axis=-1, keepdims=True)
        if noise:
            rows += np.maximum(total - counts.sum(axis=-1, keepdims=True), 0.0)
        return np.where(self.weights, previous, np.maximum(left * (free / rows), LEAST_WEIGHT))


def held_of(
    k: int, family: Family, pinned: Mapping[str, Collection[int]], fix_weights: bool, fix_covariances: bool
) -> Held:
    """Join the `pinned` components of each parameter with what the two switches hold in all components."""
    masks = {
        name: np.array([at in pinned.get(name, ()) for at in range(k)]) for name in ("weights", *family.parameters)
    }
    weights = masks.pop("weights") | fix_weights
    covariances = family.held_by("fix_covariances")
    held = {name: mask | (fix_covariances and name in covariances) for name, mask in masks.items()}
    whole: Any = np.array([mask | (name in family.fixed()) for name, mask in held.items()]).all(axis=0)
    whole &= np.array([*masks.values()]).any(axis=0)
    widths: Any = np.array([held[name] for name in covariances]).all(axis=0) if covariances else whole
    parameters = {name: mask for name, mask in held.items() if mask.any()}
    parts = {name: mask & ~whole for name, mask in masks.items() if (mask & ~whole).any()}
    return Held(weights, fix_weights, parameters, parts, whole, widths)
