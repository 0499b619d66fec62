"""When one value that a component never had in the fitted rows is all that keeps a new row out of it."""

from typing import Any

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import chunks
from em_core.data.checks import as_points, column_name
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture, log_joint

CLEAR_MARGIN = 2.0
"""The log odds by which a component must win, once the value is allowed, for its exclusion to be worth a note."""

LABEL_VETOED = Template(
    "An unseen value decided the label of {rows:rows}. {count:one It|The first} fits component {component:component} "
    "best, but has {value:.10g} in {column}, which no fitted row of that component had. "
    'That alone rules the component out. To leave such values a small chance, fit with the remedy "prior".'
)


def veto_notes(em: EM, mixture: Mixture, points: Any) -> list[Message]:
    """Name the rows of `points` (n, d) whose label changes if every unseen value is given half a count."""
    family, data = em.family, em.data
    allowing = family.allow_unseen(mixture.components, mixture.weights * data.total / data.one_row)
    if allowing is None:
        return []
    points = as_points(points, None, True)
    x, means = data.coordinates_of(points), family.moments(mixture.components).means
    unseen = family.moments(allowing).means != means
    rows: list[int] = []
    first = {}
    for block in chunks(len(points), len(mixture.weights) + data.d):
        labels = log_joint(family, x[:, block], mixture).argmax(axis=0)
        scores = log_joint(family, x[:, block], Mixture(mixture.weights, allowing))
        # Noise rules out no value, so only a component can have been vetoed.
        rivals, each = scores[: len(means)].argmax(axis=0), np.arange(len(labels))
        vetoes = unseen[rivals] & (np.abs(x[:, block].T - means[rivals]) > 0.5)
        found = np.flatnonzero(vetoes.any(axis=1) & (scores[rivals, each] > scores[labels, each] + CLEAR_MARGIN))
        if len(found) and not rows:
            row, column = int(found[0]), int(vetoes[found[0]].argmax())
            value = float(points[block][row, column])
            first = {"component": int(rivals[row]), "column": column_name(column, data.names), "value": value}
        rows += (block.start + found).tolist()
    return [Message(LABEL_VETOED, rows=rows, count=len(rows), **first)] if rows else []
