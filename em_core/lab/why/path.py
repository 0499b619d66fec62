"""A path through the parameters that has one step of the algorithm as a part."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array, along
from em_core.families.bound import BoundFamily
from em_core.families.categorical import BoundCategorical
from em_core.families.covariance import Covariances, Matrices, symmetric
from em_core.families.parts import PartComponents
from em_core.lab.why.surface import MixtureSurface, Surface
from em_core.models.chain import Chain
from em_core.models.mixture import Mixture


def between(surface: Surface, old: Mixture, new: Mixture, times: Array) -> Mixture:
    """A batch along the path that is at `old` at time 0 and at `new` at time 1.

    Places move in a straight line. What must stay positive changes by a steady factor, so the path can go on past both.
    """
    family = surface.algorithm.family if isinstance(surface, MixtureSurface) else None
    components = _components(family, old.components, new.components, times)
    weights = _steady(old.weights, new.weights, times)
    noise = _steady(old.noise_weight[None], new.noise_weight[None], times) * surface.settings.noise
    weights = np.maximum(weights / (weights.sum(axis=1, keepdims=True) + noise), 1e-300)
    if isinstance(old, Chain) and isinstance(new, Chain):
        links = _shares(old.initial, new.initial, times), _shares(old.transitions, new.transitions, times)
        return surface.legal(Chain(weights, components, *links))
    return surface.legal(Mixture(weights, components))


def _shares(a: Array, b: Array, times: Array) -> Array:
    """Move probabilities whose last axis adds up to 1. A 0 stays."""
    values = _steady(a, b, times)
    shares: Array = np.where(a > 0, np.maximum(values / (values * (a > 0)).sum(axis=-1, keepdims=True), 1e-300), 0.0)
    return shares


def _components(family: BoundFamily[Any] | None, old: Any, new: Any, times: Array) -> Any:
    """`family` is None where the clusters are no mixture."""
    if family and isinstance(old, PartComponents):
        each = zip(family.parts(), old.parts, new.parts, strict=True)
        return PartComponents(*(_components(*part, times) for part in each))
    ends = new.as_dict()
    return old.but(**{name: _field(family, name, first, ends[name], times) for name, first in old.as_dict().items()})


def _field(family: BoundFamily[Any] | None, name: str, a: Any, b: Any, times: Array) -> Any:
    """One field of the components, moved in the way that suits its role."""
    if not family:
        return _straight(a, b, times)
    structure = family.structure
    if isinstance(a, Covariances):
        found = _covariances(a, b, times)
        # That path keeps volumes and whole shapes equal. Equal axes or equal lengths alone have to be restored.
        if structure.depends_on_units and not structure.round:
            return structure.fit(found, np.ones(found.values.shape[:2]))
        return found
    parameter = family.declared.parameters.get(name)
    if not parameter:
        return _straight(a, b, times)
    if isinstance(family, BoundCategorical):
        tables = family.tables(_steady(a, b, times))
        return np.concatenate([table / table.sum(axis=-1, keepdims=True) for table in tables], axis=-1)
    values = _straight(a, b, times)
    if parameter.role == "probability":
        yes, no = _steady(a, b, times), _steady(1 - a, 1 - b, times)
        values = yes / (yes + no)
    elif parameter.role in ("scale", "positive"):
        values = np.where((a > 0) & (b > 0), _steady(a, b, times), values)
    return np.clip(values, *family.limits(name))


def _straight(a: Array, b: Array, times: Array) -> Array:
    return a + along(times, a[None]) * (b - a)


def _steady(a: Array, b: Array, times: Array) -> Array:
    logs = _straight(np.log(np.maximum(a, 1e-300)), np.log(np.maximum(b, 1e-300)), times)
    return np.exp(np.clip(logs, -690, 300))


def _covariances(a: Covariances, b: Covariances, times: Array) -> Covariances:
    """The variances change by steady factors, along axes in which both are diagonal."""
    if not isinstance(a, Matrices):
        return a.like(_steady(a.values, b.values, times))
    whitener = a.factors.whiteners
    ratios, axes = np.linalg.eigh(whitener @ b.values @ whitener.swapaxes(1, 2))
    root = np.linalg.inv(whitener) @ axes
    found: Array = (root * _steady(np.ones(ratios.shape), ratios, times)[..., None, :]) @ root.swapaxes(1, 2)
    return Matrices(symmetric(found))
