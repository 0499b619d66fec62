"""The families that are made for one table: how they are spelled, and what a spelling is before a table is seen."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from em_core.data.coded import Levels
from em_core.families import FAMILIES
from em_core.families.categorical import Categorical
from em_core.families.family import Family
from em_core.messages import Template, refusal

AUTO = "auto"
CATEGORICAL = Categorical.name
SPIKE = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s+or\s+(\S+)\s*")
PART_NAMES = tuple(
    name for name, family in FAMILIES.items() if not family.conditional and (family.conjugate or family.structure)
)
"""The families that some columns of a table can have. Of those that choose a structure, only the Gaussian."""

NOT_A_COLUMN_FAMILY = Template(
    '`family`: {shown} is not a family for a column. Use {choices:or}, or a value and one of those, as in "0 or gamma".'
)


class ColumnFamily(NamedTuple):
    """The family of one column. With a `spike`, a cell is that value, or else comes from the family."""

    name: str
    spike: float | None = None

    def __str__(self) -> str:
        return self.name if self.spike is None else f"{repr(self.spike).removesuffix('.0')} or {self.name}"


def read_column_family(value: Any) -> ColumnFamily:
    """Read a spelling such as "gamma", "categorical", "auto" or "0 or gamma"."""
    if isinstance(value, str):
        if value in (AUTO, CATEGORICAL, *PART_NAMES):
            return ColumnFamily(value)
        if (match := SPIKE.fullmatch(value)) and match[2] in PART_NAMES:
            return ColumnFamily(match[2], float(match[1]) + 0.0)
    raise refusal(NOT_A_COLUMN_FAMILY, shown=repr(value)[:60], choices=(*PART_NAMES, CATEGORICAL))


class ByColumn(Family):
    """What the user asked for. It stands for its family while settings are checked, and cannot be fitted itself."""

    made_for_table = True
    needs_table = True

    def __init__(self, value: str | Mapping[Any, Any]) -> None:
        given = {} if isinstance(value, str) else value
        self.named_columns = {column: read_column_family(it) for column, it in given.items()}
        self.others = read_column_family(value if isinstance(value, str) else AUTO)
        self.name = ", ".join(f"{column}={it}" for column, it in self.named_columns.items()) or str(self.others)
        self.label = self.name
        names = {it.name for it in (self.others, *self.named_columns.values())}
        self._families = [FAMILIES["gaussian" if name == AUTO else name] for name in sorted(names - {CATEGORICAL})]
        vars(self)["options"] = tuple(option for family in self._families for option in family.options)
        if not self._families:
            self.support = "counts"

    @property
    def takes_covariance(self) -> bool:
        return any(family.chooses_structure for family in self._families)

    @property
    def width_name(self) -> str | None:
        return next((family.width_name for family in self._families if family.width_name), None)

    def option_values(self) -> dict[str, Any]:
        return {option.name: option.default for option in self.options}

    def configured(self, values: Mapping[str, Any]) -> Self:
        return self


def family_of_columns(families: Sequence[ColumnFamily], levels: Sequence[Levels | None], name: str) -> Family:
    """Make the family of a table from that of each column. If all are alike, it is simply that one."""
    first = families[0]
    if first.spike is None and len(set(families)) == 1:
        return Categorical([it or () for it in levels]) if first.name == CATEGORICAL else FAMILIES[first.name]
    from em_core.families.mixed import Mixed

    return Mixed([it.name for it in families], [it.spike for it in families], levels, name, tuple(map(str, families)))
