"""How a setting is declared. Most are in the one table of settings, and a family declares its own."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Strength(NamedTuple):
    """A remedy's default strength, the range that a slider should span (on a log scale), and its meaning."""

    default: float
    low: float
    high: float
    help: str


class Choice(NamedTuple):
    """One value of a setting. `applies` and `strict` are as for an option, but only for this value."""

    value: str
    label: str
    help: str
    strength: Strength | None = None
    applies: Mapping[str, tuple[str | bool, ...]] = {}
    strict: bool = True
    aliases: tuple[str, ...] = ()
    """Other names for the same value."""


class Option(NamedTuple):
    """One setting. `type` is choice, integer, number, boolean, bounds, weights, covariance, labels or pins.

    A column is a value of any kind for each row, or the name of the column that has them.
    A covariance is a matrix, a number within `range` that stands for a multiple of the identity, or one of `choices`.

    `applies` maps other settings to the values under which this one has an effect; a start may be "explicit".
    """

    name: str
    type: str
    default: Any
    label: str
    help: str
    choices: tuple[Choice, ...] = ()
    range: tuple[float, float] | None = None
    applies: Mapping[str, tuple[str | bool, ...]] = {}
    strict: bool = False
    """Whether it is refused where it does not apply. Otherwise it is ignored, with a note."""
    by_row: bool = False
    """Whether it may also be a number for each row, or the name of a column that has them."""
