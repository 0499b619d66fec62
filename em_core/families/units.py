"""Recognise a user's family of positive amounts whose "scale" is a share of the value, and so has no unit.

A log-normal is often declared with a "location" and a "scale", though both are those of the logarithms. Taken at its
word, it would have a floor in the data's units, and on large values that floor would hold up every component.
"""

from contextlib import suppress
from itertools import product

import numpy as np

from em_core.data.arrays import Array
from em_core.families.family import Family

FACTOR = 3.0
"""The change of units that is tried."""
MOST_PARAMETERS = 5


def with_true_units(family: Family) -> Family:
    """A configured family. If other units leave its scale alone, it gets a `relative_width`."""
    changes = _changes_with_units(family)
    if changes is None:
        return family
    family = family.configured({})
    family.relative_width = True
    family.parameters = {
        name: parameter._replace(role="real") if changes[name] == "shifted" else parameter
        for name, parameter in family.parameters.items()
    }
    return family


def _changes_with_units(family: Family) -> dict[str, str] | None:
    """How each parameter must change to give the same density in other units, if the first scale need not."""
    scales, declared = family.named("scale"), family.parameters
    if family.support != "positive" or not scales or len(declared) > MOST_PARAMETERS:
        return None
    rows = np.array([[0.4], [0.9], [1.7]])
    entries = {name: np.full(parameter.shape(1), 0.7) for name, parameter in declared.items()}
    choices = {name: _changed(entries[name], parameter.role) for name, parameter in declared.items()}
    choices[scales[0]] = {"same": entries[scales[0]]}
    # A family that fails here was written for other rows, or has a mistake that the check on the data will name.
    with np.errstate(all="ignore"), suppress(Exception):
        expected = family.log_density(rows, **entries) - np.log(FACTOR)
        for chosen in product(*choices.values()):
            changes = dict(zip(choices, chosen, strict=True))
            found = family.log_density(FACTOR * rows, **{name: choices[name][how] for name, how in changes.items()})
            if np.abs(found - expected).max() < 1e-9:
                return changes
    return None


def _changed(entry: Array, role: str) -> dict[str, Array]:
    """What a parameter may become in the other units. One that is a logarithm is shifted."""
    shifted = {"shifted": entry + np.log(FACTOR)} if role in ("location", "real") else {}
    return {"same": entry, "multiplied": entry * FACTOR, "divided": entry / FACTOR} | shifted
