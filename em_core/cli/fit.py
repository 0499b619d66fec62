"""`em-lab fit`: one fit of a table, or a census of many starts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import em_core
from em_core.cli import flags, outputs, products, ratio_tests, report
from em_core.cli.extra_reports import extra_reports_of
from em_core.cli.formatter import flag_of
from em_core.cli.loading import load, settings_from
from em_core.cli.progress import showing
from em_core.io.tables import PickedRows
from em_core.messages import Template, listed, refusal
from em_core.results.fitted import run_of
from em_core.results.summary import objective_name
from em_core.settings.checked import make_settings
from em_core.settings.options import OPTIONS
from em_core.studies.agreement import agreement_with_truth, fitted_weights

EXAMPLES = """examples:
  em-lab fit faithful.csv -k 2
  em-lab fit iris.csv -k 3 --columns Petal.Length,Petal.Width --truth Species --plot fit.png
  em-lab fit iris.csv -k 3 --algorithm kmedoids --metric manhattan --labels clusters.csv
  em-lab fit faithful.csv -k 3 --remedy none --start-spread 0.5 --census 50
  em-lab fit iris.csv -k 2 --missing keep --imputed filled.csv
  em-lab fit faithful.csv -k 2 --family lines --columns waiting,eruptions --plot lines.png
  em-lab fit iris.csv -k 3 --save model.json --least-likely 5
  em-lab fit faithful.csv -k 2 --bootstrap 200 --labels clusters.csv
  em-lab fit iris.csv -k 3 --describe --profiles clusters.html
  cat faithful.csv | em-lab fit - -k 2 --json"""

BAD_CENSUS = Template("--census cannot be {value}. Give a whole number from {low:,} to {high:,}.")
CENSUS_CONFLICT = Template("--census makes many fits, so it cannot go with {flags:and}. Replay one by its --seed.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE -k K [options]"
    parser.epilog = EXAMPLES
    flags.add_table_flags(parser)
    start_help = f"{OPTIONS['start'].help} Default: auto. Or parameters, as JSON or a JSON file such as --json prints."
    flags.add_setting_flags(parser, k={"required": True, "metavar": "K"}, start={"type": str, "help": start_help})
    add = flags.add_fit_flags(parser, "the fit")
    add(
        "--census",
        type=flags.number,
        metavar="N",
        help="Run N starts, by default random ones, and report how many collapse and where the others end.",
    )


def run(arguments: Namespace) -> int:
    settings, start_file = flags.settings_of(arguments), None
    if "start" in settings:
        settings["start"], start_file = flags.read_start(settings["start"])
    if arguments.census is not None:
        _check_census(arguments)
    outputs.check_paths(arguments, start_file)
    with report.errors_for_terminal():
        plan = make_settings(arguments.k, **settings)  # A mistyped flag should not wait for a large file to be read.
        products.check_products(arguments, plan)
        rows = load(arguments, plan)
    settings |= settings_from(rows, arguments)
    if arguments.census is None:
        return _fit(rows, rows.for_fit(plan.family), settings, arguments)
    _census(rows, rows.for_fit(plan.family), settings, arguments)
    return 0


def _fit(rows: PickedRows, points: Any, settings: dict[str, Any], arguments: Namespace) -> int:
    with report.errors_for_terminal(rows), showing("Fitting", arguments.quiet) as progress:
        result = em_core.fit(points, arguments.k, columns=rows.columns, progress=progress, **settings)
    ari = None
    if rows.truth is not None:
        ari = agreement_with_truth(rows.truth, result.labels, fitted_weights(run_of(result).data))

    def plot() -> Iterator[bytes]:
        from em_core.pictures.fit import fit_picture

        yield fit_picture(result).render(rows.table.name, products.picture_format(arguments.plot))

    extras = extra_reports_of(result, rows, arguments)
    if arguments.ratio_test is not None:
        tests = ratio_tests.run_tests(extras, rows, [result.k], settings, arguments)
        extras.paragraphs += map(ratio_tests.paragraph_of, tests)
    messages = [*run_of(result).notes, *extras.notes]
    notes = report.notes_text(rows, messages)
    if arguments.json:
        entries = result.to_dict() | extras.entries | ({} if ari is None else {"ari": ari})
        text = report.json_text(rows, entries, messages)
    else:
        facts = "\n".join(map(report.wrapped, _facts(result, rows, ari)))
        heading = report.heading(rows, run_of(result).settings)
        text = report.paragraphs(heading, str(replace(result, notes=[])), facts, *extras.paragraphs, notes)
    makers = products.makers_of(result, rows, arguments, extras.stability)
    outputs.deliver(arguments, makers | extras.makers | {"plot": plot}, text, notes)
    return extras.exit_code


def _facts(result: em_core.Result, rows: PickedRows, ari: float | None) -> Iterator[str]:
    run = run_of(result)
    counted = rows.with_cluster(~run.predictor.left_out(rows.points), run.settings.is_chain)
    yield report.sizes(result.labels[counted], run.settings, result.cluster_names)
    if result.medoids is not None:
        yield f"Lines of the medoids: {', '.join(str(rows.lines[row]) for row in result.medoids)}"
    yield from report.agreement(ari)


def _check_census(arguments: Namespace) -> None:
    low, high = OPTIONS["restarts"].range or (1, 1)
    if not isinstance(arguments.census, int) or not low <= arguments.census <= high:
        raise refusal(BAD_CENSUS, value=arguments.census, low=low, high=high)
    names = (
        "labels",
        "responsibilities",
        "imputed",
        "densities",
        "least_likely",
        "bootstrap",
        "ratio_test",
        "describe",
        "profiles",
        "save",
        "script",
        "truth",
        "restarts",
    )
    if given := [flag_of(name) for name in names if getattr(arguments, name) is not None]:
        raise refusal(CENSUS_CONFLICT, flags=given)


def _census(rows: PickedRows, points: Any, settings: dict[str, Any], arguments: Namespace) -> None:
    start = settings.setdefault("start", "random")
    with report.errors_for_terminal(rows), showing("Running starts", arguments.quiet) as progress:
        census = em_core.census(
            points, arguments.k, arguments.census, columns=rows.columns, progress=progress, **settings
        )
    checked = make_settings(arguments.k, **settings)

    def plot() -> Iterator[bytes]:
        from em_core.pictures.studies import census_picture

        yield census_picture(census).render(rows.table.name, products.picture_format(arguments.plot))

    notes = report.notes_text(rows, checked.notes)
    if arguments.json:
        text = report.json_text(rows, census.to_dict(), checked.notes)
    else:
        seeds = [str(trial.seed) for trial in census.trials if trial.collapsed]
        advice = [f"The figures are the {objective_name(checked)}."] * bool(census.optima)
        advice += [f"Seeds that collapsed: {listed(seeds)}."] if seeds else []
        advice += [f"To replay a start, replace --census with --start {start} --seed SEED."]
        text = report.paragraphs(
            report.heading(rows, checked), str(census), "\n".join(map(report.wrapped, advice)), notes
        )
    outputs.deliver(arguments, {"plot": plot}, text, notes)
