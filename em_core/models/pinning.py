"""The M-step where some parameters are held. It is the maximum over the others, so the likelihood never falls."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask, Record, along
from em_core.families.bound import BoundFamily
from em_core.families.holding import HoldsParts
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.structures import STRUCTURES
from em_core.messages import Template, refusal
from em_core.models.mixture import Mixture
from em_core.models.remedies import Remedy, Wrapper
from em_core.settings.checked import Settings
from em_core.settings.pins import check_pins

ONLY_WHOLE_PINS = Template(
    'The family "{family}" cannot hold a part of a component. Pin all its parameters, or only its weight.'
)
PIN_OUT_OF_RANGE = Template('`pins`, "{name}": give numbers from {low:g} to {high:g}.')


class Holding(Wrapper):
    """Gives the held parameters back after the chosen remedy's step. What is held cannot collapse."""

    def __init__(self, chosen: Remedy) -> None:
        super().__init__(chosen)
        self.held = self.settings.held
        self.rows = chosen.rows
        self.can_collapse = not self.held.widths.all()
        self.has_floor = chosen.has_floor and self.can_collapse
        if self.can_collapse:
            self.limit = chosen.limit

    def adjust(self, components: Any, counts: Array, previous: Any) -> Any:
        free = self.chosen.adjust(components, counts, previous)
        if isinstance(self.family, HoldsParts):
            # A prior counts as more rows: as one number of them for a covariance, and as another for a mean.
            rows = counts + self.rows
            free = self.family.about_held(free, previous, self.held.parts, rows, counts + self.chosen.shrinkage)
        return self._restored(free, previous, counts.shape)

    def enforce(self, components: Any) -> tuple[Any, Mask, Mask]:
        raised, floored, collapsed = (self.chosen.enforce if self.can_collapse else super().enforce)(components)
        if raised is not components:
            raised = self._restored(raised, components, floored.shape)
        free = np.resize(~self.held.widths, floored.shape)
        return raised, floored & free, collapsed & free

    def holds(self, components: Any) -> Mask:
        return self.chosen.holds(components) & ~self.held.widths

    def near_limit(self, components: Any) -> Any:
        return self.can_collapse and self.chosen.near_limit(components) & ~self.held.widths

    def pressure(self, components: Any) -> Array:
        return np.where(self.held.widths, 0.0, self.chosen.pressure(components))

    def _restored(self, components: Any, previous: Any, shape: tuple[int, ...]) -> Any:
        """Take what is held from `previous`. `shape` is (K,) for one mixture, and (B, K) or (B K,) for a batch."""

        def where(mask: Mask, old: Any, new: Any) -> Any:
            which = np.resize(mask, shape)
            return old.where(which, new) if isinstance(old, Record) else np.where(along(which, old), old, new)

        for name, mask in self.held.parameters.items():
            if isinstance(self.family, HoldsParts) and (field := self.family.field_of(name)):
                components = components.but(
                    **{field: where(mask, getattr(previous, field), getattr(components, field))}
                )
        return where(self.held.whole, previous, components) if self.held.whole.any() else components


def with_pins(family: BoundFamily[Any], settings: Settings, mixture: Mixture) -> Mixture:
    """Give one mixture the pinned values. Its free weights keep their proportions."""
    pins = settings.pins
    if pins is None:
        return mixture
    shaped = {name: pins.shaped(name, settings.family, family.data.d) for name in pins.values}
    weights = _with_weights(mixture, shaped.pop("weights", {}), settings.noise)
    if not shaped:
        return Mixture(weights, mixture.components)
    parameters = {name: np.array(values) for name, values in family.describe(mixture.components).items()}
    for name, entries in shaped.items():
        for component, value in entries.items():
            parameters[name][component] = _in_form_of(parameters[name][component], value)
    components = family.read(parameters)
    if shaped.keys() & settings.family.named("covariance"):
        components = family.constrain(components, weights)
    return Mixture(weights, components)


def check_can_hold(family: BoundFamily[Any], settings: Settings) -> None:
    """Refuse pins that this family's M-step could not keep to."""
    assert settings.pins is not None
    check_pins(
        settings.pins, settings.family, STRUCTURES[settings.covariance], settings.k, settings.noise, family.data.d
    )
    if settings.held.parts and not isinstance(family, HoldsParts):
        raise refusal(ONLY_WHOLE_PINS, family=settings.family.name)
    for name, entries in settings.pins.values.items():
        low, high = (0.0, 1.0) if name == "weights" else family.limits(name)
        if not all(low <= value.min() <= value.max() <= high for value in entries.values()):
            raise refusal(PIN_OUT_OF_RANGE, name=name, low=low, high=high)


def pinned_count(family: BoundFamily[Any], settings: Settings) -> int:
    """Count the numbers of the components that pins take from a fit, beyond those that other settings hold."""
    declared = settings.family
    if not isinstance(family, HoldsParts):  # Only whole components are pinned, and those are not tied to the others.
        return (family.n_parameters(2) - family.n_parameters(1)) * int(settings.held.whole.sum())
    count = 0
    for name, entries in settings.pins.values.items() if settings.pins else ():
        if name == "weights" or (settings.fix_covariances and name in declared.held_by("fix_covariances")):
            continue
        shape = declared.parameters[name].shape(family.data.d)
        is_covariance = declared.parameters[name].role == "covariance"
        count += len(entries) * (settings.structure.count(1, shape[0]) if is_covariance else math.prod(shape))
    return count


def _with_weights(mixture: Mixture, pinned: Mapping[int, Array], noise: bool) -> Array:
    if not pinned:
        return mixture.weights
    weights = np.append(mixture.weights, mixture.noise_weight) if noise else mixture.weights.copy()
    free = np.ones(len(weights), dtype=bool)
    free[list(pinned)] = False
    weights[~free] = [pinned[component] for component in sorted(pinned)]
    if free.any():
        weights[free] = np.maximum(weights[free] / weights[free].sum() * (1 - weights[~free].sum()), LEAST_WEIGHT)
    else:
        weights /= weights.sum()
    return weights[: len(mixture.weights)]


def _in_form_of(entry: Array, value: Array) -> Array:
    """Write a covariance of many columns as a matrix or as its diagonal, as the `entry` is."""
    return value if value.ndim == entry.ndim else np.diag(value)
