"""Reads the table in which a start or a mixture is typed. A fault names its cells, so that the page can mark them."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.families.covariance import factorize
from em_core.families.parameters import ROLES, ROUNDING_SLACK, WEIGHTS, Parameter
from em_core.io.parser.cells import interpret, shapes_of
from em_core.messages import Message, Template
from em_core.settings.explicit_start import WEIGHT_SLACK

FRACTIONS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4"}
SQUARE = re.compile(r"([0-9.,]+) *(?:²|\^ *2|\*\* *2)")
SHARES = {"weights": WEIGHTS, "noise_weight": WEIGHTS._replace(noun="weight of the noise")}

THE_PARAMETER = Template("The {noun}")
PLACE_OF_CELL = Template("The {noun} of component {j:component}")
PLACE_IN_COLUMNS = Template("The {noun} of component {j:component} in {columns:names}")
PLACE_OF_LEVEL = Template("The probability of {level:quoted} in {column:quoted} for component {j:component}")
WRONG_LEVEL_SUM = Template(
    "The probabilities of component {j:component} in {column:quoted} add up to {total:brief}. They must add up to 1."
)
CELL_EMPTY = Template("{place} is empty. Type a number.")
NOT_A_NUMBER = Template("{place}: {cell:quoted} is not a number. Write it like 0.25, −3, 1/3, 25% or 1e-3.")
AMBIGUOUS_COMMA = Template("{place}: {cell:quoted} could be {small} or {large}. Type the one that you mean.")
NOT_FINITE = Template("{place}: {cell:quoted} is not a finite number.")
NOT_POSITIVE = Template("{place} is {value:brief}. It must be above 0.")
OUT_OF_RANGE = Template("{place} is {value:brief}. It must be from {low:brief} to {high:brief}.")
TOO_CORRELATED = Template(
    "The matrix of component {j:component} is not positive definite. "
    "With that diagonal, its entry for {columns:names} must lie strictly between −{most:brief} and {most:brief}."
)
NOT_DEFINITE = Template(
    "The matrix of component {j:component} is not positive definite. Bring the entries off its diagonal nearer to 0."
)
WRONG_WEIGHT_SUM = Template(
    "The weights{noise:if , with that of the noise,|} add up to {total:brief}. They must add up to 1."
)
WEIGHTS_RESCALED = Template("The weights added up to {total:brief}, so each was divided by that.")


class Mistyped(Exception):
    """The cells at fault are those of the parameter `name` whose index begins with `index`."""

    def __init__(self, name: str, index: Sequence[int], template: Template, /, **facts: Any) -> None:
        self.name, self.index, self.message = name, list(index), Message(template, **facts)


def number_in(text: str, name: str, index: Sequence[int], place: Message) -> float:
    """A number as a table's cell may spell it, or a fraction, a percentage or a square."""
    text = text.strip()

    def plain(part: str) -> float:
        spelling, read = interpret(shapes_of([part])[0])
        if spelling.kind != "number" or spelling.accounting or spelling.unit not in ("", "%"):
            raise Mistyped(name, index, NOT_A_NUMBER if text else CELL_EMPTY, place=place, cell=text)
        # The page itself writes a decimal point, so 1.250 is not in doubt.
        if spelling.ambiguous and spelling.mark == ",":
            readings = {"small": part.replace(",", "."), "large": part.replace(",", "")}
            raise Mistyped(name, index, AMBIGUOUS_COMMA, place=place, cell=part, **readings)
        return read(part) / (100 if spelling.unit else 1)

    top, slash, bottom = FRACTIONS.get(text, text).partition("/")
    if square := SQUARE.fullmatch(text):
        value = plain(square[1]) * plain(square[1])
    else:
        divisor = plain(bottom.strip()) if slash else 1.0
        value = plain(top.strip()) / divisor if divisor else math.inf
    if not math.isfinite(value):
        raise Mistyped(name, index, NOT_FINITE, place=place, cell=text)
    return value


def read_table(
    typed: Mapping[str, Any], parameters: Mapping[str, Parameter], columns: Sequence[str]
) -> tuple[dict[str, Array], list[Message]]:
    """`typed` is a start with text in place of each number. Returns its numbers, and notes on what had to change."""
    found: dict[str, Array] = {}
    for name, cells in typed.items():
        parameter = {**SHARES, **parameters}[name]
        if parameter.levels:
            found[name] = _read_levels(name, cells, parameter, columns)
            continue
        texts = np.array(cells, dtype=object)
        found[name] = values = np.empty(texts.shape)
        for index in np.ndindex(texts.shape):
            place = _place(parameter, index, columns)
            values[index] = value = number_in(str(texts[index]), name, index, place)
            if value <= 0 and (name == "weights" or _is_positive(parameter, index)):
                raise Mistyped(name, index, NOT_POSITIVE, place=place, value=value)
            if not parameter.low <= value <= parameter.high:
                raise Mistyped(
                    name, index, OUT_OF_RANGE, place=place, value=value, low=parameter.low, high=parameter.high
                )
    for name, parameter in parameters.items():
        for component, matrix in enumerate(found.get(name, ()) if parameter.role == "covariance" else ()):
            _check_definite(name, matrix, component, _own_columns(parameter, columns))
    return found, _share_out(found) if "weights" in found else []


def _own_columns(parameter: Parameter, columns: Sequence[str]) -> Sequence[str]:
    return columns if parameter.columns is None else [columns[at] for at in parameter.columns]


def _read_levels(name: str, tables: Sequence[Any], parameter: Parameter, columns: Sequence[str]) -> Array:
    """Read a table of probabilities for each category, and put them side by side. Rounded ones are made to add to 1."""
    found = []
    for at, (column, levels) in enumerate(zip(_own_columns(parameter, columns), parameter.levels, strict=True)):
        values = np.empty((len(tables[at]), len(levels)))
        for j, code in np.ndindex(values.shape):
            place = Message(PLACE_OF_LEVEL, j=j, level=levels[code], column=column)
            values[j, code] = value = number_in(str(tables[at][j][code]), name, (at, j, code), place)
            if not 0 <= value <= 1:
                raise Mistyped(name, (at, j, code), OUT_OF_RANGE, place=place, value=value, low=0, high=1)
        totals = values.sum(axis=1, keepdims=True)
        for j in np.flatnonzero(np.abs(totals - 1) > ROUNDING_SLACK).tolist():
            raise Mistyped(name, (at, j), WRONG_LEVEL_SUM, j=j, column=column, total=totals[j, 0])
        found.append(values / totals)
    return np.hstack(found)


def _is_positive(parameter: Parameter, index: Sequence[int]) -> bool:
    """Whether all that is asked of a number, from below, is that it be above 0."""
    if parameter.role == "covariance":
        return index[1] == index[-1]
    return 0 < parameter.low <= ROLES["positive"][0]


def _place(parameter: Parameter, index: Sequence[int], columns: Sequence[str]) -> Message:
    if not index:
        return Message(THE_PARAMETER, noun=parameter.noun)
    axes = sorted({place for place, axis in zip(index[1:], parameter.axes, strict=False) if isinstance(axis, str)})
    noun = parameter.noun
    if parameter.role == "covariance" and noun != "covariance":
        noun = "scale"
    elif parameter.role == "covariance" and len(axes) == 1:
        noun = "variance"
    names = [_own_columns(parameter, columns)[axis] for axis in axes] if len(columns) > 1 else []
    return Message(PLACE_IN_COLUMNS if names else PLACE_OF_CELL, noun=noun, j=index[0], columns=names)


def _check_definite(name: str, matrix: Array, component: int, columns: Sequence[str]) -> None:
    for a, b in combinations(range(len(matrix)), 2):
        if abs(matrix[a, b]) >= (most := math.sqrt(matrix[a, a] * matrix[b, b])):
            facts = {"j": component, "columns": [columns[a], columns[b]], "most": float(f"{most:.4g}")}
            raise Mistyped(name, (component, a, b), TOO_CORRELATED, **facts)
    if not np.isfinite(factorize(matrix).log_determinants):
        raise Mistyped(name, (component,), NOT_DEFINITE, j=component)


def _share_out(found: dict[str, Array]) -> list[Message]:
    """Make weights that were rounded add up to 1."""
    noise = "noise_weight" in found
    total = float(found["weights"].sum() + found.get("noise_weight", 0.0))
    if abs(total - 1) > WEIGHT_SLACK:
        raise Mistyped("weights", (), WRONG_WEIGHT_SUM, total=total, noise=noise)
    if abs(total - 1) < 1e-14:
        return []
    for name in SHARES.keys() & found.keys():
        found[name] = found[name] / total
    return [Message(WEIGHTS_RESCALED, total=total)]
