"""Give a data set its known labels, and check them and the pins against the model."""

from dataclasses import replace

import numpy as np

from em_core.data.dataset import Dataset, KnownLabels
from em_core.messages import Message, Template, refusal
from em_core.settings.checked import Settings

WRONG_KNOWN_COUNT = Template(
    "`known` has {count:plural label} for {n:plural row}. Give one a row, and None where it is not known."
)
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


def with_known(data: Dataset, labels: KnownLabels, settings: Settings) -> tuple[Dataset, list[Message]]:
    """Add the labels of all the given rows to the data set. Returns it with the notes on them."""
    components = labels.components
    if len(components) != len(data.points):
        raise refusal(WRONG_KNOWN_COUNT, count=len(components), n=len(data.points))
    if len(labels.names) > settings.k:
        raise refusal(TOO_MANY_LABELS, count=len(labels.names), names=labels.names, k=settings.k, notes=labels.notes)
    if labels.least_k > settings.k:
        raise refusal(LABEL_BEYOND_K, component=labels.least_k - 1, k=settings.k)
    known = components if data.kept is None else components[data.kept]
    counts = np.bincount(known + 1, minlength=settings.k + 1)[1:]
    if not counts.any():
        return data, [*labels.notes, Message(NO_KNOWN_ROW)]
    notes = list(labels.notes)
    if lost := [name for at, name in enumerate(labels.names) if not counts[at] and at in components]:
        notes.append(Message(LABELS_WITHOUT_ROWS, names=lost, count=len(lost)))
    return replace(data, known=known, labelling=labels), notes
