"""The one-press cure for a collapse onto a value that many rows share. Explain and Choose k both offer it."""

from collections.abc import Sequence
from typing import TypedDict

from em_core.data.dataset import Dataset
from em_core.families.by_column import ByColumn
from em_core.families.degeneracy import Degeneracy
from em_core.lab.kit.changes import suits
from em_core.lab.protocol import SomeChoices
from em_core.messages import Message, Template
from em_core.results.spikes import spellings_of, spikes_under
from em_core.settings.checked import Settings

HURDLE = Template("Model {column:quoted} as {hurdle}")
HURDLE_HELP = Template(
    "Give each component a chance that {column:quoted} is exactly {value:.10g}, and fit the other values apart. "
    "This model needs a new start."
)


class HurdleCure(TypedDict):
    label: str
    help: str
    settings: SomeChoices


def hurdle_cures(
    data: Dataset, settings: Settings, faults: Sequence[Degeneracy], columns: Sequence[str]
) -> list[HurdleCure]:
    """List a cure for each spike under the `faults`. The page knows `columns` by name, so those must differ."""
    cures: list[HurdleCure] = []
    for spike in spikes_under(data, settings, faults) if len(set(columns)) == data.d else ():
        if spike.hurdle is None:
            continue
        column = columns[spike.column]
        family = dict(zip(columns, spellings_of(data, settings), strict=True)) | {column: spike.hurdle}
        if suits(settings, {"family": ByColumn(family)}):
            label = Message(HURDLE, column=column, hurdle=spike.hurdle)
            about = Message(HURDLE_HELP, column=column, value=spike.value)
            cures.append({"label": str(label), "help": str(about), "settings": {"family": family}})
    return cures
