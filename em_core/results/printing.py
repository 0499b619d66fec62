"""Tables of numbers as text for a terminal."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families.family import Family
from em_core.messages import listed, plural
from em_core.settings.checked import Settings

WIDTH = 100
LONGEST_NAME = 24


def figure(value: float) -> str:
    """Seven digits, or all the whole ones: criteria are compared by their differences."""
    return format(value, ".0f" if 1e6 <= abs(value) < 1e15 else ".7g")


def with_deviations(means: Array, deviations: Array) -> list[str]:
    """A column of "mean (deviation)", all to the decimal place that gives the deviations about three digits."""
    largest = max(float(abs(means).max()), float(deviations.max()))
    # A collapsed component's deviation is no guide to how many digits matter.
    telling = deviations[deviations > 0.01 * deviations.max()]
    size = float(telling.min()) if len(telling) else largest or 1.0
    if size >= 1e-5 and largest < 1e13:
        decimals = max(0, 2 - math.floor(math.log10(size)))
        pairs = [(f"{mean:z.{decimals}f}", f"({it:.{decimals}f})") for mean, it in zip(means, deviations, strict=True)]
    else:
        digits = min(2 + max(0, math.floor(math.log10(largest / size))), 15)
        pairs = [(f"{mean:.{digits}e}", f"({it:.2e})") for mean, it in zip(means, deviations, strict=True)]
    width = max(len(deviation) for _, deviation in pairs)
    return [f"{mean} {deviation:>{width}}" for mean, deviation in pairs]


def component_table(result: Any, family: Family, names: Sequence[str]) -> list[list[str]]:
    """A result's parameters, as columns of text with their titles. `names` are those of the data's columns."""
    table = [["", *map(str, range(1, result.k + 1))], ["weight", *(f"{weight:.3f}" for weight in result.weights)]]
    if result.cluster_names:
        table.insert(1, ["label", *map(_brief, result.cluster_names)])
    if family.takes_covariance:
        block = [names[column] for column in family.parameters["means"].columns or range(len(names))]
        for name, means, spreads in zip(block, result.means.T, result.deviations.T, strict=True):
            table.append([f"{name} ({family.deviation_name})", *with_deviations(means, spreads)])
    for key, parameter in family.parameters.items():
        if key in ("means", "covariances") or not parameter.listed:
            continue
        values, vanishes = parameter.as_array(getattr(result, key)).reshape(result.k, -1), parameter.low == 0
        if parameter.levels:
            pairs = zip(parameter.titles(names), values.T, strict=True)
            table += [[title, *(f"{value:.3f}" for value in column)] for title, column in pairs]
            continue
        for title, column in zip(parameter.titles(names), values.T, strict=True):
            table.append([title, *(f"{0 if vanishes and value < 2e-15 else value:#.4g}" for value in column)])
    return table


def chain_table(result: Any) -> list[list[str]]:
    """Tabulate a chain's transitions, and what follows from them, as columns of text with their titles."""
    states = [str(state + 1) for state in range(result.k)]
    chances = {f"to {state}": column for state, column in zip(states, result.transitions.T, strict=True)}
    chances |= {"initial": result.initial, "stationary": result.stationary}
    stays = [f"{stay:,.1f}" if math.isfinite(stay) else "for ever" for stay in result.expected_stays]
    shown = ([title, *(f"{chance:.4f}" for chance in column)] for title, column in chances.items())
    return [["from", *states], *shown, ["expected stay", *stays]]


def what_was_given(data: Dataset, settings: Settings) -> Iterator[str]:
    """Say how many labels were known, and what was pinned. The figures of a fit mean little without that."""
    if data.known is not None:
        yield f"Known labels: {int((data.known >= 0).sum()):,} of {plural(data.n, 'row')}"
    if settings.pins is not None:
        nouns = {name: it.noun for name, it in settings.family.parameters.items()} | {"weights": "weight"}
        pinned = settings.pins.values.items()
        yield "Pinned: " + "; ".join(f"{nouns[name]} of {listed(str(at + 1) for at in ats)}" for name, ats in pinned)


def _brief(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 3]}..."


def padded(cells: Sequence[str], justify: Callable[[str, int], str]) -> list[str]:
    """All as wide as the widest."""
    width = max(map(len, cells))
    return [justify(cell, width) for cell in cells]


def table_lines(columns: Sequence[Sequence[str]]) -> list[str]:
    """Columns side by side, aligned to the right. Past WIDTH they go on below, under the first column again.

    A table that is too wide, and has more columns than rows, is first turned on its side.
    """
    if len(columns) > len(columns[0]) and sum(max(map(len, column)) + 2 for column in columns) > WIDTH + 2:
        names, *others = zip(*columns, strict=True)
        columns = [padded(names, str.ljust), *others]
    stub, *rest = (padded(column, str.rjust) for column in columns)
    blocks = [stub]
    for column in rest:
        if len(blocks[-1][0]) + 2 + len(column[0]) > WIDTH and blocks[-1] is not stub:
            blocks.append(stub)
        blocks[-1] = [f"{line}  {cell}" for line, cell in zip(blocks[-1], column, strict=True)]
    return [line for block in blocks for line in ("", *block)][1:]
