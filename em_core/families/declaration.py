"""What follows from a family's declaration alone: its ranges, its collapse, and safe calls of its methods."""

import math
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.data.dataset import spaced_rows
from em_core.families.bound import BoundFamily
from em_core.families.degeneracy import SMALLNESS, least_amount, least_variance, spread_of_logarithms
from em_core.families.family import Entries
from em_core.families.parameters import NamedArrays
from em_core.messages import InputError, Template, refusal

METHOD_RAISED = Template(
    'The method {method} of the family "{family}" raised {kind}: {cause}. '
    "It is called for one component, with the parameters by name."
)
WRONG_PARAMETERS_RETURNED = Template(
    '{method} of the family "{family}" must return a dict of all its parameters, with the shapes {shapes}.'
)


class BoundDeclaration(BoundFamily[NamedArrays]):
    """Its components are the declared parameters themselves, in the user's units."""

    def describe(self, components: NamedArrays) -> dict[str, Array]:
        return components.as_dict()

    def read(self, parameters: Mapping[str, Array]) -> NamedArrays:
        return NamedArrays(**{name: parameters[name] for name in self.declared.parameters})

    def unpack(self, arrays: Sequence[Array]) -> NamedArrays:
        return NamedArrays(**dict(zip(self.declared.parameters, arrays, strict=True)))

    # Collapse

    def spread(self) -> Array:
        if self.declared.relative_width:
            return self.data.remember("spread of logarithms", lambda: spread_of_logarithms(self.data) ** 2)
        return self._least_amount**2 if self._scale_is_place else super().spread()

    @property
    def _scale_is_place(self) -> bool:
        """Whether a component is narrow only by being near 0. It is then sound at the size of any value but 0."""
        return self.declared.skewed and not self.declared.named("location")

    @property
    def _least_amount(self) -> Array:
        return self.data.remember("least amount", lambda: least_amount(self.data))

    def degenerate(self, components: NamedArrays) -> Mask:
        shape = self._shape(components)
        healthy = np.ones(shape, dtype=bool)
        for name, values in components.as_dict().items():
            low, high = self.limits(name)
            healthy &= ((values >= low) & (values <= high)).reshape(*shape, -1).all(axis=-1)
        if self.declared.width_name:
            healthy &= self.pressure(components, self._least) < 1
        return ~healthy

    def pressure(self, components: NamedArrays, limit: Array) -> Array:
        def share(entries: Entries) -> tuple[Array]:
            width: Any = self._width(entries)
            return (self._for_width(limit, width) / width**2,)

        with np.errstate(all="ignore"):
            shares: Any = self._for_each(components, share)
        greatest: Array = shares[0].reshape(*self._shape(components), -1).max(axis=-1)
        return np.nan_to_num(greatest, nan=np.inf)

    def floored(self, components: NamedArrays, limit: Array) -> tuple[NamedArrays, Mask]:
        limit = np.maximum(limit, 10 * self._least)
        held = ~(self.pressure(components, limit) < 1 - 1e-6)
        if not held.any():
            return components, held
        raised = NamedArrays.stack([NamedArrays(**self._at_least(it.as_dict(), limit)) for it in components.unstack()])
        return raised.where(held, components), held

    def widened(self, components: NamedArrays, limit: Array) -> NamedArrays:
        def widen(entries: Entries) -> list[Array]:
            width: Any = self._width(entries)
            wider = self._with_width(np.sqrt(width**2 + self._for_width(limit, width)), entries)
            return [wider[name] for name in entries]

        return self.unpack(self._for_each(components, widen) or ())

    @property
    def _least(self) -> Array:
        """The square of a width that counts as none."""
        if self.declared.relative_width:
            return np.full(self.data.d, self.declared.least_relative_width**2)
        return (SMALLNESS * self._least_amount) ** 2 if self._scale_is_place else least_variance(self.data)

    def _width(self, entries: Entries) -> "Array | None":
        return np.asarray(self._ask("width", **entries)) if self.declared.width_name else None

    def _with_width(self, width: Array, entries: Entries) -> Entries:
        return self._entries("with_width", self._ask("with_width", width, **entries), entries)

    def _at_least(self, entries: Entries, limit: Array) -> Entries:
        width: Any = self._width(entries)
        return self._with_width(np.fmax(width, np.sqrt(self._for_width(limit, width))), entries)

    @staticmethod
    def _for_width(limit: Array, width: Array) -> Array:
        """A width that is not one for each column has the least of the columns' limits."""
        return limit if width.shape[-1:] == limit.shape else np.asarray(limit.min())

    # Calling the family

    def _ask(self, method: str, /, *arguments: Any, **entries: Any) -> Any:
        try:
            return getattr(self.declared, method)(*arguments, **entries)
        except InputError:
            raise
        except Exception as error:
            facts = {"method": method, "kind": type(error).__name__, "cause": error}
            raise refusal(METHOD_RAISED, family=self.declared.name, **facts) from error

    def _entries(self, method: str, answer: Any, like: Entries) -> Entries:
        """What a method returned as parameters, if it has their names and shapes."""
        shapes = {name: entry.shape for name, entry in like.items()}
        try:
            return {name: np.array(np.broadcast_to(answer[name], shape), np.float64) for name, shape in shapes.items()}
        except (KeyError, IndexError, TypeError, ValueError):
            raise refusal(WRONG_PARAMETERS_RETURNED, family=self.declared.name, method=method, shapes=shapes) from None

    def _own_start(self, mean: Array, variance: Array, like: Entries) -> Entries | None:
        """Ask the family for parameters near these moments, if it has a way of its own."""
        data = self.data
        # The moments are the seed, in standard units. So a start is the same each time, and in any units.
        place = ((mean - data.mean) / np.sqrt(data.variance)).round(3) + 0.0
        drawn = self._ask("start", Random(str(place.tolist())), spaced_rows(data.x).T, mean, variance)
        if drawn is not None:
            return self._entries("start", drawn, like)
        own = self._ask("from_moments", mean, variance)
        return None if own is None else self._entries("from_moments", own, like)

    def _flat(self, components: NamedArrays) -> tuple[NamedArrays, tuple[int, ...]]:
        """The components of a whole batch as those of one mixture, and the shape that they had."""
        shape = self._shape(components)
        return components.map(lambda values: values.reshape(math.prod(shape), *values.shape[len(shape) :])), shape

    def _shape(self, components: NamedArrays) -> tuple[int, ...]:
        """(K,) for one mixture, and (B, K) for a batch."""
        name, parameter = next(iter(self.declared.parameters.items()))
        values = getattr(components, name)
        return tuple(values.shape[: values.ndim - len(parameter.axes)])

    def _for_each(self, components: NamedArrays, function: Callable[[Entries], Any]) -> Sequence[Array] | None:
        """The arrays that `function` gives for each component, or None if it gives None."""
        flat, shape = self._flat(components)
        answers = [function(component.as_dict()) for component in flat.unstack()]
        if not answers or answers[0] is None:
            return None
        stacked = (np.array(parts, dtype=np.float64) for parts in zip(*answers, strict=True))
        return [values.reshape(*shape, *values.shape[1:]) for values in stacked]
