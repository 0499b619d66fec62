"""The files that can be made of one fit."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from em_core.cli.formatter import flag_of
from em_core.cli.outputs import Maker
from em_core.cli.progress import showing
from em_core.cli.terminal import is_terminal
from em_core.data.arrays import Array, Indices
from em_core.families.gaussian import Gaussian
from em_core.io.labelled import Responsibilities, labelled_csv
from em_core.io.scikit import NO_CHAINS, NOT_IN_SCIKIT, scikit_script
from em_core.io.tables import PickedRows
from em_core.messages import Template, refusal
from em_core.result import Result
from em_core.results.fitted import run_of
from em_core.results.prediction import Predictor
from em_core.saved.file import model_text
from em_core.settings.checked import Settings, check_value
from em_core.studies.bootstrap import RESAMPLES
from em_core.studies.profiles.result import is_page
from em_core.studies.ratio_test import REPLICATES, check_testable

PICTURES = ("png", "svg", "pdf")
TABLES = ("labels", "responsibilities", "imputed", "densities", "predictions")
WORKBOOKS = (".xlsx", ".xls", ".ods")

NEEDS_KEEP = Template("--imputed needs a fit that keeps the rows with missing cells. Add --missing keep.")
NEEDS_DENSITY = Template('{flag} needs a density, and "{algorithm}" has none. Fit with --algorithm em.')
NOT_A_WORKBOOK = Template("--{flag} writes CSV, not a workbook. End the name in .csv; spreadsheets open that.")
NOT_A_PICTURE = Template('--plot: "{path}" names no kind of picture. End it in .png, .svg or .pdf.')
NEEDS_MATPLOTLIB = Template("--plot needs matplotlib. Install it with: pip install matplotlib")


def check_products(arguments: Namespace, settings: Settings) -> None:
    """Refuse what could not be made, before the time is spent on a fit."""
    if arguments.imputed is not None and settings.missing != "keep":
        raise refusal(NEEDS_KEEP)
    for name in ("densities", "least_likely"):
        if getattr(arguments, name) not in (None, 0) and not settings.is_mixture:
            raise refusal(NEEDS_DENSITY, flag=flag_of(name), algorithm=settings.algorithm)
    if getattr(arguments, "bootstrap", None) is not None:
        check_value(RESAMPLES._replace(name="bootstrap"), arguments.bootstrap)
    if getattr(arguments, "ratio_test", None) is not None:
        check_value(REPLICATES._replace(name="ratio_test"), arguments.ratio_test)
        check_testable(settings)
    if arguments.profiles not in (None, "-"):
        is_page(arguments.profiles)
    if getattr(arguments, "script", None) is not None and (not isinstance(settings.family, Gaussian) or settings.noise):
        raise refusal(NOT_IN_SCIKIT)
    if getattr(arguments, "script", None) is not None and settings.is_chain:
        raise refusal(NO_CHAINS)
    for name in TABLES:
        if (path := getattr(arguments, name, None)) and path.lower().endswith(WORKBOOKS):
            raise refusal(NOT_A_WORKBOOK, flag=name)
    if getattr(arguments, "plot", None) is not None:
        if picture_format(arguments.plot) not in PICTURES:
            raise refusal(NOT_A_PICTURE, path=arguments.plot)
        if find_spec("matplotlib") is None:
            raise refusal(NEEDS_MATPLOTLIB)


def picture_format(path: str) -> str:
    return "png" if path == "-" else Path(path).suffix[1:].lower()


def makers_of(result: Result, rows: PickedRows, arguments: Namespace, stability: "Array | None") -> dict[str, Maker]:
    """All but the plot, which differs by command."""
    always = {"stability": stability, "cluster_names": result.cluster_names}
    return table_makers(run_of(result).predictor, rows, result.labels, arguments, None, **always) | {
        "save": lambda: [model_text(result)],
        "script": lambda: [scikit_script(result, source=Path(rows.table.name).name)],
    }


def table_makers(
    predictor: Predictor,
    rows: PickedRows,
    labels: Indices,
    arguments: Namespace,
    predicted: dict[str, Array] | None = None,
    **always: Any,
) -> dict[str, Maker]:
    is_chain = predictor.settings.is_chain
    always["dropped"] = None if is_chain else predictor.left_out(rows.points)  # Every step of a chain has a state.
    # Known labels and the order count only for the fit's own rows, which are asked for as None.
    is_own = predictor.data.known is not None or (is_chain and predicted is None)
    points = None if is_own else rows.points
    scored = points if is_chain else rows.points

    def labelled(flag: str, responsibilities: Responsibilities = None, **more: Any) -> Iterator[str | bytes]:
        is_on_screen = getattr(arguments, flag) == "-" and is_terminal(sys.stdout)
        with showing(
            "Writing", arguments.quiet or any(getattr(arguments, it, None) == "-" for it in TABLES)
        ) as progress:
            done = 0
            for piece in labelled_csv(rows, labels, responsibilities, noise=predictor.settings.noise, **always, **more):
                yield piece if is_on_screen else rows.table.encode(piece)
                done += piece.count("\n")
                progress(done / len(rows.table))

    return {
        "labels": lambda: labelled("labels"),
        "responsibilities": lambda: labelled(
            "responsibilities", predictor.predict_proba(points) if is_own or is_chain else predictor.predict_proba
        ),
        "imputed": lambda: labelled("imputed", imputed=predictor.impute(points)),
        "densities": lambda: labelled("densities", log_densities=predictor.score_samples(scored)),
        "predictions": lambda: labelled("predictions", predicted=predicted),
    }
