"""`em-lab predict`: label a table with a saved model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from em_core.cli import flags, outputs, products, report
from em_core.cli.extra_reports import ExtraReports
from em_core.cli.loading import column_names, read, refuse_gaps
from em_core.cli.unlikely import listing
from em_core.saved.columns import largest_count, pick_rows
from em_core.saved.file import load
from em_core.saved.model import described, keeping_gaps, predictor_in, usual_density
from em_core.studies.agreement import adjusted_rand_index

EXAMPLES = """examples:
  em-lab fit iris.csv -k 3 --save model.json
  em-lab predict model.json iris.csv --labels clusters.csv
  em-lab predict model.json iris.csv --least-likely 10 --densities scores.csv"""
LISTED = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE [options]"
    parser.epilog = EXAMPLES
    parser.add_argument("model", metavar="MODEL", help="a file that fit --save wrote")
    columns = "The columns that stand for the model's, in its order. By default they are found by name."
    add = flags.add_table_flags(parser, columns, weights=False)
    add(
        "--missing",
        choices=flags.choices_of("missing"),
        type=str.lower,
        metavar="|".join(flags.choices_of("missing")),
        help="What to do with a row that lacks a value. Default: keep if the fit did, and otherwise drop.",
    )
    flags.add_output_flags(parser, "the model", listed=LISTED)


def run(arguments: Namespace) -> int:
    outputs.check_paths(arguments, model_file=Path(arguments.model))
    model = load(arguments.model)
    missing = arguments.missing or ("keep" if model.settings.get("missing") == "keep" else "drop")
    with report.errors_for_terminal():
        model = keeping_gaps(model) if missing == "keep" else model
        data, settings, _ = predictor = predictor_in(model)
        products.check_products(arguments, settings)
    table = read(arguments)
    rows = pick_rows(
        table,
        model.columns,
        data.d,
        column_names(arguments, table),
        truth=arguments.truth,
        keep_gaps=missing != "drop",
        largest_count=largest_count(settings),
    )
    if missing == "refuse":
        refuse_gaps(rows, None, settings)
    with report.errors_for_terminal(rows):
        labels = predictor.predict(rows.points)
        densities = model.score_samples(rows.points) if settings.is_mixture else None

    extras = ExtraReports(notes=predictor.notes(rows.points))
    extras.add_truth(rows, arguments.truth, labels, settings)
    entries = {"columns": rows.columns, "labels": labels.tolist(), "lines": rows.lines.tolist(), **extras.entries}
    ari = None if rows.truth is None else adjusted_rand_index(rows.truth, labels)
    facts, unlikely = [report.sizes(labels, settings), *report.agreement(ari)], ""
    if densities is not None:
        facts.append(f"Mean log-density: {densities.mean():.4g} (of the fitted rows: {usual_density(model):.4g})")
        count = LISTED if arguments.least_likely is None else arguments.least_likely
        unlikely, entries["least_likely"] = listing(predictor, rows, densities, count)
        entries |= {"log_densities": densities.tolist(), "log_likelihood": float(densities.sum())}
    notes = report.notes_text(rows, extras.notes)
    if arguments.json:
        text = report.json_text(rows, entries | {"notes": []} | ({} if ari is None else {"ari": ari}), extras.notes)
    else:
        heading = f"{report.heading(rows, settings)}\n{report.wrapped(f'{arguments.model}: {described(model)}')}"
        text = report.paragraphs(heading, "\n".join(map(report.wrapped, facts)), *extras.paragraphs, unlikely, notes)
    outputs.deliver(arguments, products.table_makers(predictor, rows, labels, arguments), text, notes)
    return 0
