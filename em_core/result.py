"""The result of a fit, as users get it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np

from em_core.data.dataset import Dataset
from em_core.families.covariance import as_covariances
from em_core.messages import Message
from em_core.results.fitted import Fitted, Run
from em_core.results.printing import chain_table
from em_core.results.summary import summarize
from em_core.runs.beginning import algorithm_for
from em_core.runs.history import History
from em_core.settings.checked import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Result(Fitted):
    """A fit, in the units of the data. A field that does not apply to the algorithm is None.

    Saving and drawing are imported when they are used: the page fetches the one later, and the other needs matplotlib.
    """

    def save(self, path: "str | PathLike[str]") -> None:
        """Write the model as JSON, for `em_core.load` and `em-lab predict`. It holds no rows but medoids."""
        from em_core.saved.file import save

        save(self, path)

    def plot(self, ax: Any = None, *, columns: Sequence[str | int] | None = None, view: str | None = None) -> Any:
        """Draw the fit with matplotlib, and return the main axes. `columns` are names, or numbers from 0.

        Without `ax` it makes the figure of `em-lab fit --plot`. On `ax` it draws the first two columns, or the
        principal axes of more than five. `view` asks for the "principal" or the "discriminant" axes.
        A chain is drawn with time along the axis.
        """
        from em_core.pictures.fit import fit_picture

        return fit_picture(self, columns, view).show(ax)

    def _repr_html_(self) -> str:
        from em_core.pictures.tables import html_table

        columns = self._table()
        if self._run.settings.is_chain:
            columns += chain_table(self)[1:]
        return html_table(self._heading(), list(zip(*columns, strict=True)), self.notes)


def make_result(data: Dataset, settings: Settings, history: History, notes: Sequence[Message], starts: int) -> Result:
    """The result of a run. `notes` are added to its own."""
    summary = summarize(algorithm_for(data, settings), history.ends(data)[1], quick=settings.algorithm == "kmeans")
    # A result outlives the run, and should not keep its features and distance matrices alive.
    kept = replace(data, memo={})
    # These fits read the caller's own array again, and the caller may change it.
    if settings.traits.medoids or data.kept is not None or settings.missing == "keep":
        kept = replace(kept, points=data.points.copy())
    run = Run(kept, settings, *history.ends(kept), history, [*summary["notes"], *notes], starts)
    summary |= {name: np.array(summary[name]) for name in ("weights", "means")}
    found = summary.pop("covariances")
    covariances = None if found is None else as_covariances(np.array(found))
    summary |= {"degenerate": list(run.last.degenerate), "notes": [str(note) for note in run.notes]}
    common = {field.name for field in fields(Result)}
    own = {name: summary.pop(name) for name in list(summary) if name not in common}
    return Result(**summary, _run=run, _found_covariances=covariances, _own=own)


def with_notes(result: Result, notes: Sequence[Message]) -> Result:
    run = result._run._replace(notes=[*result._run.notes, *notes])
    return replace(result, notes=[str(note) for note in run.notes], _run=run)
