"""Give a data set its known labels, and check them and the pins against the model."""

from dataclasses import replace

import numpy as np

from em_core.data.dataset import Dataset, KnownLabels
from em_core.messages import Message, Template, refusal
from em_core.settings.checked import Settings

WRONG_KNOWN_COUNT = Template(
    "`known` has {count:plural label} for {n:plural row}. Give one a row, and None where it is not known."
)
NO_SUCH_KNOWN_ROW = Template("`known`: there is no row {row}. Rows count from 0 to {last}.")
TOO_MANY_LABELS = Template(
    "There are {count:,} different known labels, {names:names 8}, but k is {k}. Each label needs a component of its "
    "own. Raise k to {count}, or correct the labels.{notes:aside}"
)
LABEL_BEYOND_K = Template(
    "Some points are labelled as component {component:component}, but k is {k}. Raise k, or take those labels away."
)
NO_KNOWN_ROW = Template("No row of the fit has a known label, so `known` had no effect.")
LABELS_WITHOUT_ROWS = Template(
    "All the rows with the known {count:one label|labels} {names:names} were left out of the fit, so nothing ties "
    "{count:one that name|those names} to {count:one its component|their components}."
)


def checked_labels(labels: KnownLabels, n: int, k: int) -> KnownLabels:
    """Give a label, or -1, for each of n rows. Refuse labels that do not suit those rows or k components."""
    if labels.by_rows:
        lacking = n - len(labels.components)
        if lacking < 0:
            raise refusal(NO_SUCH_KNOWN_ROW, row=len(labels.components) - 1, last=n - 1)
        labels = replace(labels, components=np.append(labels.components, np.full(lacking, -1)))
    components = labels.components
    if len(components) != n:
        raise refusal(WRONG_KNOWN_COUNT, count=len(components), n=n)
    if len(labels.names) > k:
        raise refusal(TOO_MANY_LABELS, count=len(labels.names), names=labels.names, k=k, notes=labels.notes)
    if labels.least_k > k:
        raise refusal(LABEL_BEYOND_K, component=labels.least_k - 1, k=k)
    return labels


def with_known(data: Dataset, labels: KnownLabels, settings: Settings) -> tuple[Dataset, list[Message]]:
    """Add the labels of all the given rows to the data set. Returns it with the notes on them."""
    labels = checked_labels(labels, len(data.points), settings.k)
    components = labels.components
    known = components if data.kept is None else components[data.kept]
    counts = np.bincount(known + 1, minlength=settings.k + 1)[1:]
    if not counts.any():
        return data, [*labels.notes, Message(NO_KNOWN_ROW)]
    notes = list(labels.notes)
    if lost := [name for at, name in enumerate(labels.names) if not counts[at] and at in components]:
        notes.append(Message(LABELS_WITHOUT_ROWS, names=lost, count=len(lost)))
    return replace(data, known=known, labelling=labels), notes
