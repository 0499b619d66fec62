"""Pins: parameters of single components that are held while the rest is fitted. Reading and checking them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.family import Family
from em_core.families.parameters import WEIGHTS, check_parameter, read_entries
from em_core.families.structures import Structure
from em_core.messages import InputError, Template, message_of, refusal
from em_core.settings.explicit_start import Start

WHOLE = "components"
"""The key that pins all of a component's own parameters, which leaves its weight free."""
WEIGHT_SLACK = 1e-6

BAD_PINS = Template(
    "`pins` must have a list for each parameter that is held, with an entry for each component: a value, "
    'or null (None) to leave it free. Such as {{"weights": [0.3, null]}}.'
)
UNKNOWN_PIN = Template("`pins` has the unknown key {key!r}. For this family its keys are {known:and}.")
PIN_NEEDS_START = Template(
    '`pins`, "{name}": true holds the value of the start, and the start gives no "{needed}". '
    "Give the value itself, or a start that has it."
)
WHOLE_TAKES_NO_VALUE = Template('`pins`, "components": give true or false for each. Values go under their own names.')
PIN_BEYOND_K = Template("`pins` holds component {component:component}, but k is {k}. Raise k, or take that pin away.")
BAD_PINNED_WEIGHTS = Template(
    "The pinned weights add up to {total:g}. Each must be above 0, and together they must "
    "{every:if be 1, since no weight is free|leave some weight for the rest}."
)
PINNED_TIED = Template(
    'The covariance "{structure}" ties the components together, so one cannot be pinned alone. '
    'Use the covariance "full", "diag" or "spherical", or hold them all with `fix_covariances`.'
)
PINNED_OPTION = Template('`pins`, "{name}": the setting {name:setting} already holds it. Leave one of them out.')


@dataclass(frozen=True, eq=False)
class Pins:
    """For each name of a parameter, or "weights": the value of each component that is held, in the user's units."""

    values: Mapping[str, Mapping[int, Array]]

    @property
    def least_k(self) -> int:
        return 1 + max(component for entries in self.values.values() for component in entries)

    def leaves_weight_over(self, k: int) -> bool:
        """Tell whether the weights of all k components are pinned, and add up to less than 1."""
        weights = self.values.get("weights", {})
        return len(weights) == k and sum(float(it.sum()) for it in weights.values()) < 1 - WEIGHT_SLACK

    def as_json(self, family: Family) -> dict[str, list[Any]]:
        """Write them as the setting is given."""

        def written(name: str, value: Array) -> Any:
            parameter = family.parameters.get(name, WEIGHTS)
            return [table[0] for table in parameter.as_lists(value[None])] if parameter.levels else value.tolist()

        return {
            name: [written(name, entries[at]) if at in entries else None for at in range(max(entries) + 1)]
            for name, entries in self.values.items()
        }

    def shaped(self, name: str, family: Family, d: int) -> dict[int, Array]:
        """Give one parameter's values in their declared shape, if they are legal for d columns."""
        parameter = WEIGHTS if name == "weights" else family.parameters[name]
        shaped = {}
        for component, value in self.values[name].items():
            try:
                shaped[component] = check_parameter("pins", name, parameter, value[None], d)[0]
            except InputError as error:  # Checked alone, it was taken for the first component's.
                cause = message_of(error)
                facts = {"component": component, "found": value.shape, "shape": parameter.shape(d)}
                raise refusal(cause.template, **cause.parameters | facts) from None
        return shaped


def read_pins(given: Any, family: Family, start: "str | Start") -> Pins | None:
    """Check the setting as far as is possible without the data. None if nothing is pinned."""
    if isinstance(given, Pins):
        given = given.as_json(family)
    if not isinstance(given, Mapping):
        raise refusal(BAD_PINS)
    own = [name for name in family.parameters if name not in family.fixed()]
    values: dict[str, dict[int, Array]] = {}
    # A value that is given by name goes before that of the start.
    for key in sorted(given, key=lambda key: key != WHOLE):
        if key not in (WHOLE, "weights", *family.parameters):
            raise refusal(UNKNOWN_PIN, key=key, known=["weights", *own, WHOLE])
        if not isinstance(given[key], list | tuple) and not np.ndim(given[key]):
            raise refusal(BAD_PINS)
        for component, entry in enumerate(given[key]):
            is_flag = isinstance(entry, bool | np.bool_)
            if entry is None or (is_flag and not entry):
                continue
            if key in family.fixed():
                raise refusal(PINNED_OPTION, name=key)
            if key == WHOLE and not is_flag:
                raise refusal(WHOLE_TAKES_NO_VALUE)
            for name in own if key == WHOLE else [key]:
                value = _of_start(start, key, name, component) if is_flag else _value(family, name, entry)
                values.setdefault(name, {})[component] = np.asarray(value)
    return Pins(values) if values else None


def check_pins(pins: Pins, family: Family, structure: Structure, k: int, noise: bool, d: int) -> None:
    """Refuse pins that no mixture of k components in d columns could keep to."""
    if pins.least_k > k:
        raise refusal(PIN_BEYOND_K, component=pins.least_k - 1, k=k)
    shaped = {name: pins.shaped(name, family, d) for name in pins.values}
    if weights := [float(weight) for weight in shaped.get("weights", {}).values()]:
        total = sum(weights)
        every = len(weights) == k and not noise
        if min(weights) <= 0 or (abs(total - 1) > WEIGHT_SLACK if every else total >= 1):
            raise refusal(BAD_PINNED_WEIGHTS, total=total, every=every)
    if "E" in structure.code and k > 1 and shaped.keys() & family.named("covariance"):
        raise refusal(PINNED_TIED, structure=structure.name)


def _value(family: Family, name: str, entry: Any) -> Array:
    parameter = family.parameters.get(name, WEIGHTS)
    # A start has a table for each categorical column. One component's entry is a row of each.
    as_start = [[row] for row in entry] if parameter.levels and np.iterable(entry) else [entry]
    return np.asarray(read_entries("pins", name, as_start, 1, parameter)[0])


def _of_start(start: "str | Start", key: str, name: str, component: int) -> Array:
    if not isinstance(start, Start) or name not in start.parameters:
        raise refusal(PIN_NEEDS_START, name=key, needed=name)
    values = start.parameters[name]
    if component >= len(values):
        raise refusal(PIN_BEYOND_K, component=component, k=len(values))
    return np.asarray(values[component])
