"""What may follow the report of a fit: the true groups, the best columns, unlikely rows, profiles and the bootstrap."""

from argparse import Namespace
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from em_core.cli import report
from em_core.cli.outputs import Maker
from em_core.cli.progress import showing
from em_core.cli.terminal import INTERRUPTED
from em_core.cli.unlikely import listing
from em_core.data.arrays import Array, Indices
from em_core.data.work import drain
from em_core.io.tables import PickedRows
from em_core.messages import InputError, Message, Template, message_of
from em_core.result import Result
from em_core.results.axes import FEW_COLUMNS
from em_core.results.fitted import run_of
from em_core.results.prediction import Predictor
from em_core.results.printing import padded, table_lines
from em_core.settings.checked import Settings
from em_core.studies.agreement import contingency, fitted_weights
from em_core.studies.bootstrap import bootstrap
from em_core.studies.profiles.profiling import profile_file
from em_core.studies.profiles.result import is_page

NAME_CHARACTERS = 24

NAMES_UNUSED = Template("--cluster-names has {count:plural name} for {k:plural cluster}, so numbers were used.")
NO_BOOTSTRAP = Template("There are no intervals. {cause}")


@dataclass
class ExtraReports:
    """Paragraphs for the terminal, entries for the JSON, and notes for both."""

    paragraphs: list[str] = field(default_factory=list)
    entries: dict[str, Any] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)
    stability: "Array | None" = None
    makers: dict[str, Maker] = field(default_factory=dict)
    """The files that are made of these reports, by flag."""
    interrupted: bool = False
    """Whether Ctrl-C cut a report short."""

    @property
    def exit_code(self) -> int:
        return INTERRUPTED if self.interrupted else 0

    def add_truth(
        self, rows: PickedRows, column: str | None, labels: Indices, settings: Settings, weights: "Array | None" = None
    ) -> None:
        if rows.truth is None or column is None:
            return
        if weights is None:
            weights = np.ones(len(labels))
        try:
            groups, counts = contingency(rows.truth, labels, weights, settings.k, settings.noise)
        except InputError as error:
            self.notes.append(message_of(error))
            return
        spelled = rows.table.label_names(column, rows.truth, rows.rows)
        names = [spelled.get(group) for group in groups]
        self.entries["contingency"] = {"groups": names, "counts": counts}
        stub = [rows.table.columns[rows.table.index(column)].name, *(name or "(missing)" for name in names)]
        stub = [name if len(name) <= NAME_CHARACTERS else f"{name[: NAME_CHARACTERS - 3]}..." for name in stub]
        titles = [*map(str, range(1, settings.k + 1)), "noise"]
        table = [[title, *map(_count, cells)] for title, cells in zip(titles, zip(*counts, strict=True), strict=False)]
        lines = table_lines([padded(stub, str.ljust), *table])
        heading = "Rows" if rows.weights is None else "Weight of the rows"
        self.paragraphs.append("\n".join([f"{heading} by true group and cluster:", *lines]))

    def add_bootstrap(self, result: Result, rows: PickedRows, arguments: Namespace) -> None:
        """A bootstrap that fails is a note, so that it does not cost the user the fit."""
        try:
            with showing("Resampling", arguments.quiet) as progress:
                found = bootstrap(result, arguments.bootstrap, seed=run_of(result).settings.seed, progress=progress)
        except InputError as error:
            self.entries["bootstrap"] = None
            self.notes.append(Message(NO_BOOTSTRAP, cause=message_of(error)))
            return
        found, self.notes = replace(found, notes=[]), [*self.notes, *found._messages]
        self.entries["bootstrap"] = {name: value for name, value in found.to_dict().items() if name != "notes"}
        # Half a percent is rounded up, as in the page.
        lines = [f"{rows.lines[row]} ({found.stability[row] + 1e-9:.0%})" for row in found._least_stable(10)]
        least = [report.wrapped(f"The least stable lines, with how often they stay: {', '.join(lines)}")] * bool(lines)
        self.paragraphs.append("\n".join([str(found), *least]))
        self.stability = found.stability

    def add_profiles(
        self, predictor: Predictor, rows: PickedRows, labels: Indices, arguments: Namespace, known: list[str] | None
    ) -> None:
        """Describe the clusters, if that was asked for in the report or in a file. `known` labels name them."""
        if not arguments.describe and arguments.profiles is None:
            return
        names, settings = arguments.cluster_names or known, predictor.settings
        if names is not None and len(names) != settings.k:
            self.notes.append(Message(NAMES_UNUSED, count=len(names), k=settings.k))
            names = None
        with showing("Describing", arguments.quiet) as progress:
            found = drain(profile_file(rows, labels, predictor.left_out(rows.points), settings, names), progress)
        if arguments.describe:
            self.paragraphs.append(str(found))
            self.entries["profiles"] = found.to_dict()
        as_page = arguments.profiles not in (None, "-") and is_page(arguments.profiles)
        title = f"Clusters of {Path(rows.table.name).name}"
        self.makers["profiles"] = lambda: [found.to_html(title) if as_page else found.to_csv()]


def _count(count: float) -> str:
    return f"{count:.0f}" if count >= 1000 else f"{count:.4g}"


def extra_reports_of(result: Result, rows: PickedRows, arguments: Namespace) -> ExtraReports:
    extras, run = ExtraReports(), run_of(result)
    extras.add_truth(rows, arguments.truth, result.labels, run.settings, fitted_weights(run.data))
    if run.data.d > FEW_COLUMNS and result.k > 1 and not run.settings.family.conditional:
        best = ", ".join(f"{name} ({share:.0%})" for name, share in result.rank_columns()[:FEW_COLUMNS])
        extras.paragraphs.append(report.wrapped(f"Columns with the most variance between the clusters: {best}"))
    if count := arguments.least_likely:
        text, entries = listing(run.predictor, rows, result.score_samples(), count)
        extras.paragraphs.append(text)
        extras.entries["least_likely"] = entries
    extras.add_profiles(run.predictor, rows, result.labels, arguments, result.cluster_names)
    if arguments.bootstrap is not None:
        extras.add_bootstrap(result, rows, arguments)
    return extras
