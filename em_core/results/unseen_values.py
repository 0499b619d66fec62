"""When one value that a component never had in the fitted rows is all that keeps a new row out of it."""

from collections.abc import Iterator

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array, Mask, chunks
from em_core.data.checks import column_name
from em_core.families.categorical import BoundCategorical, probabilities_of
from em_core.families.counts import LEAST
from em_core.families.parts import parts_of
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture, log_joint

CLEAR_MARGIN = 2.0
"""The log odds by which a component must win, once the value is allowed, for its exclusion to be worth a note."""


LEVEL_UNFITTED = Template(
    "In {column}, only rows that were left out of the fit had {level:quoted}. It says nothing of the cluster, and "
    'makes the log-density very low: {rows:rows}. To use such rows, fit with `missing` set to "keep".'
)
A_LEVEL = Template("{level:quoted}")
LABEL_VETOED = Template(
    "An unseen value decided the label of {rows:rows}. {count:one It|The first} fits component {component:component} "
    "best, but has {value} in {column}, which no fitted row of that component had. "
    'That alone rules the component out. To leave such values a small chance, fit with the remedy "prior".'
)


def _unfitted_levels(em: EM, mixture: Mixture, points: Array, left_out: Mask) -> Iterator[Message]:
    """Name the levels of `points` (n, d) that no component gives a chance, as when only dropped rows had them."""
    for part, bound, own in parts_of(em.family, mixture.components):
        if not isinstance(bound, BoundCategorical):
            continue
        tables = bound.tables(probabilities_of(own))
        for column, table, levels in zip(part.columns, tables, bound.declared.column_levels, strict=True):
            for code in np.flatnonzero(table.max(axis=0) < 2 * LEAST).tolist():
                if rows := np.flatnonzero((points[:, column] == code) & ~left_out).tolist():
                    place = column_name(column, em.data.names)
                    yield Message(LEVEL_UNFITTED, column=place, level=(levels or ())[code], rows=rows)


def veto_notes(em: EM, mixture: Mixture, points: Array, left_out: Mask) -> list[Message]:
    """Name the rows of `points` (n, d) whose label changes if every unseen value is given half a count.

    Also name those with a level that no component has seen.
    """
    family, data, components = em.family, em.data, mixture.components
    allowing = family.allow_unseen(components, mixture.weights * data.total / data.one_row)
    if allowing is None:
        return []
    x, k, modelled = data.coordinates_of(points), len(mixture.weights), family.declared.modelled
    unseen = (family.moments(allowing).means != family.moments(components).means)[:, modelled]
    rows: list[int] = []
    first = {}
    for block in chunks(len(points), k + data.d):
        labels = log_joint(family, x[:, block], mixture).argmax(axis=0)
        scores = log_joint(family, x[:, block], Mixture(mixture.weights, allowing))
        # Noise rules out no value, so only a component can have been vetoed.
        rivals, each = scores[:k].argmax(axis=0), np.arange(len(labels))
        means = family.moments_given(x[:, block].T, components, rivals)[0]
        vetoes = unseen[rivals] & (np.abs(x[modelled, block].T - means) > 0.5)
        if levelled := family.declared.categories:
            before, after = (family.cell_distances(x[:, block].T, it, rivals) for it in (components, allowing))
            vetoes[:, levelled] = (before > after + 0.1)[:, levelled]
        would_win = scores[rivals, each] > scores[labels, each] + CLEAR_MARGIN
        found = np.flatnonzero(vetoes.any(axis=1) & would_win & ~left_out[block])
        if len(found) and not rows:
            row = int(found[0])
            column = range(data.d)[modelled][int(vetoes[row].argmax())]
            cell = float(points[block][row, column])
            levels = family.declared.column_levels[column] if column in levelled else None
            value = Message(A_LEVEL, level=levels[int(cell)]) if levels else f"{cell:.10g}"
            first = {"component": int(rivals[row]), "column": column_name(column, data.names), "value": value}
        rows += (block.start + found).tolist()
    notes = list(_unfitted_levels(em, mixture, points, left_out))
    return [*notes, Message(LABEL_VETOED, rows=rows, count=len(rows), **first)] if rows else notes
