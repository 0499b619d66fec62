"""When one value that a component never had in the fitted rows is all that keeps a new row out of it."""

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array, Mask, chunks
from em_core.data.checks import column_name
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture, log_joint

CLEAR_MARGIN = 2.0
"""The log odds by which a component must win, once the value is allowed, for its exclusion to be worth a note."""

A_LEVEL = Template("{level:quoted}")
LABEL_VETOED = Template(
    "An unseen value decided the label of {rows:rows}. {count:one It|The first} fits component {component:component} "
    "best, but has {value} in {column}, which no fitted row of that component had. "
    'That alone rules the component out. To leave such values a small chance, fit with the remedy "prior".'
)


def veto_notes(em: EM, mixture: Mixture, points: Array, left_out: Mask) -> list[Message]:
    """Name the rows of `points` (n, d) whose label changes if every unseen value is given half a count."""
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
    return [Message(LABEL_VETOED, rows=rows, count=len(rows), **first)] if rows else []
