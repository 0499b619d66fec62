"""A table whose columns of categories hold codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from em_core.messages import Message

Levels: TypeAlias = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Coded:
    """A table of numbers in which some columns are categories. It can be given wherever points can.

    A cell of such a column is the place of its level, from 0, and NaN if it is missing.
    """

    points: Any
    """(n, d)"""
    levels: Sequence[Sequence[str] | None]
    """For each column its levels, or None if it holds plain numbers."""
    columns: Sequence[str] | None = None
    notes: Sequence[Message] = field(default=(), kw_only=True)
    used: tuple[bool, ...] | None = field(default=None, kw_only=True)
    """If columns of the user's table were left out: which of them all are here."""

    def __len__(self) -> int:
        return len(self.points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.points, dtype)
