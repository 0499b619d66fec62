"""Values that many rows share and that a component has collapsed onto, with the hurdles that cure that."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from em_core.data.dataset import Dataset
from em_core.data.inspection import common_value
from em_core.families.by_column import PART_NAMES, ColumnFamily, read_column_family
from em_core.families.degeneracy import Degeneracy
from em_core.settings.checked import Settings


class Spike(NamedTuple):
    column: int
    value: float
    share: float
    hurdle: str | None
    """The spelling of a family that models the value apart, if the model can have one."""


def spellings_of(data: Dataset, settings: Settings) -> Sequence[str]:
    """Give each column's family."""
    return settings.family.column_families or [settings.family.name] * data.d


def spikes_under(data: Dataset, settings: Settings, faults: Sequence[Degeneracy]) -> Iterator[Spike]:
    """Find each value that many rows have in a column, and that a component has collapsed onto."""
    family = settings.family
    spellings = spellings_of(data, settings)
    # No collapse is due to counts or levels beside the other columns, or to a spike that is modelled.
    is_harmless = np.broadcast_to(family.made_for_table and family.whole_numbers, data.d)
    suspects = [column for column in range(data.d) if not is_harmless[column] and " or " not in spellings[column]]
    found = (common_value(data, fault.rows, suspects) for fault in faults)
    for column, value, share in dict.fromkeys(filter(None, found)):
        name = spellings[column]
        if name == "gaussian" and value == 0 and np.nanmin(data.points[:, column]) == 0:
            # These are amounts, and a Gaussian would put some of the others below zero.
            name = "gamma"
        has_hurdle = settings.is_mixture and name in PART_NAMES
        yield Spike(column, value, share, str(ColumnFamily(name, value)) if has_hurdle else None)


def lone_value(data: Dataset, settings: Settings, fault: Degeneracy) -> tuple[int, float, list[int]] | None:
    """Find a hurdle's column in which a component has one value beside the spike. Gives it, that value and its rows."""
    rows = np.array(fault.rows)
    is_count = np.broadcast_to(settings.family.whole_numbers, data.d)
    for column, spelling in enumerate(settings.family.column_families):
        spike = read_column_family(spelling).spike
        if spike is None or is_count[column]:
            continue
        cells = data.points[rows, column]
        others = (cells != spike) & ~np.isnan(cells)
        if others.any() and not np.ptp(cells[others]):
            return column, float(cells[others][0]), rows[others].tolist()
    return None
