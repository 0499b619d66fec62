"""What sets a cluster apart from the other rows.

All traits are measured on one scale, a difference of two shares, so numbers, levels and gaps can be ranked together.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.messages import Message, Template
from em_core.studies.profiles.formats import number_format, percent
from em_core.studies.profiles.measures import Grouping, Measures, Ordered

LEAST_STRENGTH = 0.2
LEAST_ROWS = 5
MOST_NAMED = 3
MANY_GAPS = 0.1
"""If a column lacks this share of its values, a sentence says that its shares are of the rest."""

HIGH_OR_LOW = Template("{high:if higher|lower} {column} (median {own} against {other})")
HIGH_OR_LOW_MEAN = Template("{high:if higher|lower} {column} (mean {own} against {other})")
MIDDLING = Template("middling {column} ({own} from {low} to {high}, against {other})")
LEVEL_SHARE = Template(
    "{more:if more|fewer} rows with {column} {level:quoted} ({own} against {other}{gaps:if , where it is known|})"
)
GAP_SHARE = Template("{more:if more|fewer} gaps in {column} ({own} against {other})")
SET_APART = Template("Compared with the other rows, it has {traits:and}.")
NOT_SET_APART = Template("No single column clearly sets it apart.")
HAS_NO_ROWS = Template("It has no rows.")
HAS_ALL_ROWS = Template("It has all the rows.")
HAS_FEW_ROWS = Template("It has too few rows to say what sets it apart.")


class Trait(NamedTuple):
    cluster: int
    column: str
    strength: float
    """From 0 to 1."""
    error: float
    """The standard error of `strength` if the clusters had nothing to do with the column."""
    words: Message
    level: str | None = None
    is_of_gaps: bool = False


def traits_of_numbers(measures: Measures, ordered: Ordered, grouping: Grouping) -> Iterator[Trait]:
    """Find the clusters whose values are higher or lower than the others', or lie between them."""
    values, members, weights, _ = ordered
    if not len(values) or measures.quantiles is None:
        return
    edges = np.append(0.0, weights.cumsum())
    total, write = edges[-1], number_format(measures.quantiles)
    # For each row, the weight below it less the weight above it. Within a cluster these cancel.
    leads = edges[values.searchsorted(values, "left")] + edges[values.searchsorted(values, "right")] - total
    sizes = np.bincount(members, weights, grouping.count)
    sums = np.bincount(members, weights * leads, grouping.count)
    for cluster, size in enumerate(sizes.tolist()):
        n, others = size * grouping.rows_a_weight, (total - size) * grouping.rows_a_weight
        if min(n, others) < LEAST_ROWS:
            continue
        inside = members == cluster
        # The chance that a row of the cluster is above another row, less the chance that it is below (Cliff, 1993).
        delta = float(sums[cluster] / (size * (total - size)))
        own, other = write(measures.quantiles[cluster, 2]), write(ordered.quantiles([0.5], ~inside)[0])
        words = Message(HIGH_OR_LOW, high=delta > 0, column=measures.name, own=own, other=other)
        if own == other:  # As in a column that is mostly 0. Equal medians would not show the difference.
            means = np.array([np.average(values[rows], weights=weights[rows]) for rows in (inside, ~inside)])
            own, other = (f"{mean:.3g}" if abs(mean) < 100 else write(mean) for mean in means)
            words = Message(HIGH_OR_LOW_MEAN, high=delta > 0, column=measures.name, own=own, other=other)
        yield Trait(cluster, measures.name, abs(delta), math.sqrt((n + others + 1) / (3 * n * others)), words)

        low, high = ordered.quantiles([0.1, 0.9], inside)
        beyond = [float(weights[~inside & rows].sum() / (total - size)) for rows in (values < low, values > high)]
        if min(beyond) >= LEAST_STRENGTH:
            share = float(weights[inside & (values >= low) & (values <= high)].sum() / size)
            shown = {"own": percent(share), "other": percent(1 - sum(beyond)), "low": write(low), "high": write(high)}
            words = Message(MIDDLING, column=measures.name, **shown)
            yield Trait(cluster, measures.name, share - 1 + sum(beyond), math.sqrt((1 / n + 1 / others) / 4), words)


def traits_of_levels(measures: Measures, grouping: Grouping) -> Iterator[Trait]:
    """Find the levels that are commoner or rarer in a cluster, among the rows that have a value."""
    if measures.counts is None:
        return
    sizes = measures.counts.sum(axis=1)
    gaps = bool(measures.missing[-1] >= MANY_GAPS * grouping.sizes.sum())
    for level, counts in zip(measures.levels, measures.counts.T, strict=True):
        for cluster, own, other, error in _shares(counts, sizes, grouping):
            shown = {"column": measures.name, "level": level, "own": percent(own), "other": percent(other)}
            # To be told what a cluster is helps more than to be told what it is not.
            strength = own - other if own > other else 0.5 * (other - own)
            words = Message(LEVEL_SHARE, more=own > other, gaps=gaps, **shown)
            yield Trait(cluster, measures.name, strength, error, words, level)


def traits_of_gaps(measures: Measures, grouping: Grouping) -> Iterator[Trait]:
    """Find the clusters in which the column is missing more often, or less."""
    for cluster, own, other, error in _shares(
        measures.missing, np.append(grouping.sizes, grouping.sizes.sum()), grouping
    ):
        words = Message(GAP_SHARE, column=measures.name, more=own > other, own=percent(own), other=percent(other))
        yield Trait(cluster, measures.name, abs(own - other), error, words, is_of_gaps=True)


def _shares(counts: Array, sizes: Array, grouping: Grouping) -> Iterator[tuple[int, float, float, float]]:
    """Give each cluster with its share, that of the other rows, and the standard error of their difference."""
    for cluster, (count, size) in enumerate(zip(counts[:-1].tolist(), sizes[:-1].tolist(), strict=True)):
        n, others = size * grouping.rows_a_weight, (sizes[-1] - size) * grouping.rows_a_weight
        if min(n, others, counts[-1] * grouping.rows_a_weight) < LEAST_ROWS:
            continue
        own, other = count / size, float((counts[-1] - count) / (sizes[-1] - size))
        # The usual error is too small for a share that is rare in all the rows and common in a few.
        variance = max(share * (1 - share) for share in (own, other, counts[-1] / sizes[-1]))
        yield cluster, own, other, math.sqrt(max(variance, 0.0) * (1 / n + 1 / others))


def clear_traits(traits: Sequence[Trait]) -> list[Trait]:
    """Keep each cluster's strongest trait in each column, unless it may be chance. The strongest come first."""
    # Among so many comparisons, chance passes this many standard errors less than one time in 20.
    errors = math.sqrt(2 * math.log(20 * max(len(traits), 1)))
    kept: dict[tuple[int, str], Trait] = {}
    for trait in sorted(traits, key=lambda it: -round(it.strength, 9)):
        if trait.strength >= max(LEAST_STRENGTH, errors * trait.error):
            kept.setdefault((trait.cluster, trait.column), trait)
    return list(kept.values())


def named_traits(cluster: int, traits: Sequence[Trait]) -> list[Trait]:
    """Choose which of the `clear_traits` a cluster's sentence names."""
    return [trait for trait in traits if trait.cluster == cluster][:MOST_NAMED]


def sentence(cluster: int, traits: Sequence[Trait], grouping: Grouping) -> str:
    """Say what sets a cluster apart, from the `clear_traits` of all the clusters."""
    size = grouping.sizes[cluster]
    if named := [trait.words for trait in named_traits(cluster, traits)]:
        return str(Message(SET_APART, traits=named))
    if not size:
        return str(Message(HAS_NO_ROWS))
    if np.count_nonzero(grouping.sizes) == 1:
        return str(Message(HAS_ALL_ROWS))
    return str(Message(HAS_FEW_ROWS if size * grouping.rows_a_weight < LEAST_ROWS else NOT_SET_APART))
