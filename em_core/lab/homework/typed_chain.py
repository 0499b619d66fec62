"""Reads the typed cells that only a chain has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.parameters import Parameter
from em_core.lab.homework.typed import OUT_OF_RANGE, Mistyped, number_in, read_table
from em_core.messages import Message, Template
from em_core.models.chain import stationary
from em_core.settings.chain_start import SLACK
from em_core.settings.explicit_start import CHAIN_KEYS

LEAST_SHARE = 1e-6
"""A weight must be above 0, even that of a state which the chain leaves for good."""

PLACE_OF_INITIAL = Template("The chance of beginning in state {i:component}")
PLACE_OF_TRANSITION = Template("The transition from state {i:component} to state {j:component}")
ALL_BEGINNINGS = Template("The chances of beginning in each state")
ALL_WAYS_OUT = Template("The transitions from state {i:component}")
WRONG_SUM = Template("{place} add up to {total:brief}. They must add up to 1.")
RESCALED = Template("{place} added up to {total:brief}, so each was divided by that.")


def read_model(
    typed: Mapping[str, Any], parameters: Mapping[str, Parameter], columns: Sequence[str]
) -> tuple[dict[str, Array], list[Message]]:
    """Do what `read_table` does, for a mixture or a chain. A chain's weights are not typed, but follow from it."""
    found, notes = read_table({name: it for name, it in typed.items() if name not in CHAIN_KEYS}, parameters, columns)
    links, more = _read_links(typed)
    if len(links) == len(CHAIN_KEYS):
        shares = np.maximum(stationary(links["initial"], links["transitions"]), LEAST_SHARE)
        found["weights"] = shares / shares.sum()
    return found | links, [*notes, *more]


def _read_links(typed: Mapping[str, Any]) -> tuple[dict[str, Array], list[Message]]:
    """Read `initial` and `transitions`, if they were typed. Returns their numbers, and notes on what had to change."""
    found: dict[str, Array] = {}
    notes = []
    for name in (name for name in CHAIN_KEYS if name in typed):
        texts = np.array(typed[name], dtype=object)
        found[name] = values = np.empty(texts.shape)
        for index in np.ndindex(texts.shape):
            place = Message(PLACE_OF_INITIAL if name == "initial" else PLACE_OF_TRANSITION, i=index[0], j=index[-1])
            values[index] = value = number_in(str(texts[index]), name, index, place)
            if not 0 <= value <= 1:
                raise Mistyped(name, index, OUT_OF_RANGE, place=place, value=value, low=0, high=1)
        for row in np.ndindex(texts.shape[:-1]):
            place = Message(ALL_WAYS_OUT, i=row[0]) if row else Message(ALL_BEGINNINGS)
            total = float(values[row].sum())
            if abs(total - 1) > SLACK:
                raise Mistyped(name, row, WRONG_SUM, place=place, total=total)
            if abs(total - 1) > 1e-14:
                values[row] /= total
                notes.append(Message(RESCALED, place=place, total=total))
    return found, notes
