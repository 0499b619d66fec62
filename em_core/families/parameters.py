"""How a family declares its parameters, and the one check of their values.

Outside the algorithms, parameters have one form: `{name: array}` in the user's units, with an entry for each component.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from em_core.data.arrays import Array, Mask, Record, along
from em_core.data.checks import LARGEST_VALUE, WIDE, as_numbers
from em_core.families.covariance import as_covariances, symmetric
from em_core.messages import Template, refusal

ROLES = {
    "location": (-LARGEST_VALUE, LARGEST_VALUE),
    "scale": (1e-150, LARGEST_VALUE),
    "positive": (1e-150, 1e150),
    "probability": (0.0, 1.0),
    "real": (-LARGEST_VALUE, LARGEST_VALUE),
    "covariance": (-1e300, 1e300),
}
"""What a parameter can be, with the range that this gives it. The last is only for the library's own families."""

ROUNDING_SLACK = 0.02
"""How far from 1 the sum of rounded probabilities may be."""

WRONG_TABLES = Template(
    '{source}, "{name}": give a table for each categorical column, with a row for each component and a number for '
    "each level. Their shapes must be {shapes:and}."
)
TABLE_TOTAL = Template('{source}, "{name}": a row of table {number} does not add up to 1. Correct it.')
WRONG_ENTRY_COUNT = Template('{source}, "{name}": it has {count} entries, but k is {k}. Give one for each component.')
PARAMETER_NOT_FINITE = Template('{source}, "{name}": it holds NaN or infinity. Give finite numbers.')
WRONG_PARAMETER_SHAPE = Template(
    '{source}, "{name}": the shape is {found}. For {d:plural column}, give an array of the shape {shape}.'
)
PARAMETER_OUT_OF_RANGE = Template('{source}, "{name}": give numbers from {low:g} to {high:g}.')
PARAMETER_INDEFINITE = Template(
    '{source}, "{name}": that of component {component:component} is not {asymmetric:if symmetric|positive definite}. '
    "Correct it."
)


class Length(int):
    """The length of an axis that is named after an attribute of its family, and follows that attribute."""

    attribute: str

    @classmethod
    def of(cls, axis: str | int, family: object) -> str | int:
        """Look up an axis that names a whole number of the family. Any other axis stays as it is."""
        name = axis.attribute if isinstance(axis, Length) else axis
        if not isinstance(name, str) or name in ("d", "p") or not isinstance(value := getattr(family, name, None), int):
            return axis
        length = cls(value)
        length.attribute = name
        return length


class Parameter(NamedTuple):
    """One key of starts and results. Each component has an entry of it.

    `role` is "location" or "scale" for a place or a width in the data's own units, and otherwise "positive",
    "probability" or "real". `axes` is the shape of an entry: "d" runs over the columns, "p" over all but the last,
    and a whole number is a length. So "" is one number, and ("d", 4) is four numbers for each column.
    In a list of axes, a length may also be the name of an attribute of the family, as in ["p", "hidden_units"].
    """

    role: str
    axes: Sequence[str | int] = "d"
    noun: str = ""
    """What one component's entry is called. By default its name."""
    symbol: str = ""
    low: float = -np.inf
    high: float = np.inf
    """These two narrow the range of its role."""
    held_by: str | None = None
    """The setting that keeps the M-step from changing it."""
    listed: bool = True
    """False for numbers that mean nothing one by one, as a network's weights. Tables and intervals leave them out."""
    columns: tuple[int, ...] | None = None
    """The table's columns that it is for, if not all. "d" then runs over these."""
    levels: tuple[tuple[str, ...], ...] = ()
    """The levels of each of those columns, which the axis "l" runs over, one column after another.

    Starts, results and files cut that axis up, and list a table (K, levels) for each column.
    """

    def as_lists(self, values: Array) -> Any:
        """Write the entries (K, ...) of all components as results and files hold them."""
        if not self.levels:
            return values.tolist()
        ends = np.cumsum([len(levels) for levels in self.levels])
        return [table.tolist() for table in np.split(values, ends[:-1], axis=-1)]

    def as_array(self, written: Any) -> Array:
        """Undo `as_lists`, for values that are known to be sound."""
        if self.levels and np.ndim(written[0]) == 2:
            return np.concatenate(written, axis=1, dtype=np.float64)
        return np.array(written, dtype=np.float64)

    def shape(self, d: int) -> tuple[int, ...]:
        """Of one component's entry."""
        if self.levels:
            return (sum(map(len, self.levels)),)
        d = d if self.columns is None else len(self.columns)
        return tuple(axis if isinstance(axis, int) else d - (axis == "p") for axis in self.axes)

    def titles(self, columns: Sequence[str]) -> list[str]:
        """A name for each number of an entry, such as "rate of visits", given the names of the columns."""
        if self.columns is not None:
            columns = [columns[column] for column in self.columns]
        if self.levels:
            pairs = zip(columns, self.levels, strict=True)
            return [f"{column} = {level}" for column, levels in pairs for level in levels]
        steps = (
            [f" {place + 1}" for place in range(size)]
            if isinstance(axis, int)
            else [f" of {it}" for it in columns[:size]]
            for axis, size in zip(self.axes, self.shape(len(columns)), strict=True)
        )
        return [self.noun + "".join(words) for words in product(*steps)]

    def completed(self, name: str) -> "Parameter":
        """With its defaults filled in."""
        low, high = ROLES[self.role]
        return self._replace(
            noun=self.noun or name.replace("_", " "),
            symbol=self.symbol or name,
            low=self.low if np.isfinite(self.low) else low,
            high=self.high if np.isfinite(self.high) else high,
        )


WEIGHTS = Parameter("probability", "", "weight", "π").completed("weights")


class NamedArrays(Record):
    """The parameters of K components of a family that is declared by its density, as a record."""

    def __init__(self, **arrays: Array) -> None:
        vars(self).update(arrays)

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def but(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    def map(self, function: Callable[..., Any], *others: Self) -> Self:
        arrays = {name: function(value, *(vars(it)[name] for it in others)) for name, value in vars(self).items()}
        return type(self)(**arrays)

    def where(self, which: Mask, other: Self) -> Self:
        return self if which.all() else self.map(lambda a, b: np.where(along(which, a), a, b), other)

    @classmethod
    def stack(cls, records: Sequence[Self]) -> Self:
        return records[0].map(lambda *arrays: np.array(arrays), *records[1:])

    def unstack(self) -> list[Self]:
        """Each is a view, also where a component's entry is a single number."""
        return [self[index, ...] for index in range(len(next(iter(vars(self).values()))))]


def columns_in(declared: Mapping[str, Parameter], values: Mapping[str, Array]) -> int | None:
    """The number of columns that these parameters are for, if any of them shows it."""
    for name, parameter in declared.items():
        if name in values and parameter.columns is None and (axis := next(iter(parameter.axes), None)) in ("d", "p"):
            given = values[name]
            return (int(given.shape[1]) if given.ndim > 1 else 1) + (axis == "p")
    return None


def read_entries(source: str, name: str, value: Any, k: int, parameter: Parameter | None = None) -> Array:
    """Finite numbers with an entry for each of k components. `source` is what an error calls the whole mapping."""
    if parameter and parameter.levels:
        value = _joined_tables(source, name, value, [(k, len(levels)) for levels in parameter.levels])
    values = as_numbers(value, f'{source}, "{name}"').copy()
    if values.ndim == 0 or len(values) != k:
        count = len(values) if values.ndim else 1
        raise refusal(WRONG_ENTRY_COUNT, source=source, name=name, count=count, k=k)
    if not np.isfinite(values).all():
        raise refusal(PARAMETER_NOT_FINITE, source=source, name=name)
    return values


def _joined_tables(source: str, name: str, value: Any, shapes: list[tuple[int, int]]) -> Array:
    """Check a table of probabilities for each column, and put them side by side. Rounded ones are made to add to 1."""
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    tables = [as_numbers(table, f'{source}, "{name}"') for table in value] if is_list else []
    if [table.shape for table in tables] != shapes:
        raise refusal(WRONG_TABLES, source=source, name=name, shapes=[f"{k} x {size}" for k, size in shapes])
    for place, table in enumerate(tables):
        totals = table.sum(axis=1, keepdims=True)
        if not (np.abs(totals - 1) <= ROUNDING_SLACK).all():
            raise refusal(TABLE_TOTAL, source=source, name=name, number=place + 1)
        tables[place] = np.where(np.abs(totals - 1) < 1e-12, table, table / totals)
    return np.concatenate(tables, axis=1)


def check_parameter(source: str, name: str, parameter: Parameter, values: Array, d: int) -> Array:
    """What `read_entries` gave, in its declared shape, if it is legal for d columns.

    With one column, a flat list will do. The covariances of very many columns may be their diagonals alone.
    """
    shape = (len(values), *parameter.shape(d))
    if values.ndim < len(shape) and values.shape[1:] in ((), (1,)) and values.size == np.prod(shape):
        values = values.reshape(shape)
    shapes = (shape, shape[:2]) if parameter.role == "covariance" and shape[1] > WIDE else (shape,)
    place = {"source": source, "name": name}
    if values.shape not in shapes or not values.size:
        raise refusal(WRONG_PARAMETER_SHAPE, **place, found=values.shape, shape=shape, d=d)
    if not parameter.low <= values.min() <= values.max() <= parameter.high:
        raise refusal(PARAMETER_OUT_OF_RANGE, **place, low=parameter.low, high=parameter.high)
    return _definite(source, name, values) if parameter.role == "covariance" else values


def _definite(source: str, name: str, values: Array) -> Array:
    asymmetric = np.zeros(len(values), dtype=bool)
    if values.ndim == 3:
        sizes = np.sqrt(np.abs(as_covariances(values).variances))
        slack = 1e-5 * sizes[:, :, None] * sizes[:, None, :]
        asymmetric = np.asarray((np.abs(values - values.swapaxes(1, 2)) > slack).any(axis=(1, 2)))
        values = symmetric(values)
    faulty = asymmetric | ~np.isfinite(as_covariances(values).log_determinants)
    for component in np.flatnonzero(faulty).tolist():
        facts = {"component": component, "asymmetric": asymmetric[component]}
        raise refusal(PARAMETER_INDEFINITE, source=source, name=name, **facts)
    return values
