"""`em-lab predict`: label a table with a saved model."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from em_core.cli import flags, outputs, products, report
from em_core.cli.extra_reports import ExtraReports
from em_core.cli.loading import as_steps, column_names, pointing_to_keep, read, refuse_gaps
from em_core.cli.own_family import read_family
from em_core.cli.unlikely import listing
from em_core.data.arrays import Array
from em_core.data.row_values import place_of
from em_core.io.tables import Table
from em_core.messages import Message, Template, refusal
from em_core.results.prediction import Predictor, check_response
from em_core.results.printing import figure, table_lines
from em_core.saved.file import load
from em_core.saved.labelling import Labelling, keeps_by_default, label_rows, rows_for
from em_core.saved.model import Model, described, keeping_gaps, predictor_in, usual_density
from em_core.settings.options import OPTIONS, ORDER_SETTINGS
from em_core.studies.agreement import agreement_with_truth

EXAMPLES = """examples:
  em-lab fit iris.csv -k 3 --save model.json
  em-lab predict model.json iris.csv --labels clusters.csv
  em-lab predict model.json iris.csv --least-likely 10 --densities scores.csv"""
LISTED, PREDICTED = 5, 10

NOT_A_CHAIN = Template(
    "{path} is no hidden Markov model, so the order has no effect. Leave out --sequences and --time."
)
ONE_SEQUENCE = Template(
    "The fit had its sequences in a column {column:quoted}. This table has none of that name, so all its rows were "
    "taken for one sequence. If they are several, give --sequences."
)
COULD_LABEL = Template("{note} To label them by their other cells, add --missing keep.")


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
        help="What to do with a row that lacks a value. Default: keep for lines or if the fit did, or else drop.",
    )
    for name in ORDER_SETTINGS:
        add(f"--{name}", metavar="COLUMN", help=f"For a chain. {OPTIONS[name].help} Default: the fit's, if it is here.")
    parser.add_argument(
        "--family",
        type=read_family,
        metavar="FILE.py:CLASS",
        help="For a model of your own family: the file and the class that it was fitted with. The file is run.",
    )
    add = flags.add_output_flags(parser, "the model", listed=LISTED)
    add("--predictions", metavar="FILE", help="For lines: as --labels, with the response that each row should have.")


def run(arguments: Namespace) -> int:
    outputs.check_paths(arguments, model_file=Path(arguments.model))
    model = load(arguments.model, family=arguments.family)
    missing = arguments.missing or ("keep" if keeps_by_default(model) else "drop")
    with report.errors_for_terminal():
        model = keeping_gaps(model) if missing == "keep" else model
        _, settings, _ = predictor = predictor_in(model)
        products.check_products(arguments, settings)
        if arguments.predictions is not None:
            check_response(settings)
    table = read(arguments)
    rows = rows_for(model, table, column_names(arguments, table), missing, arguments.truth)
    if missing == "refuse":
        refuse_gaps(rows, None, settings)
    if arguments.missing is None:
        rows = pointing_to_keep(rows, settings, COULD_LABEL)
    if settings.is_chain:
        sequences, time = (_order_column(name, arguments, model, table) for name in ORDER_SETTINGS)
        rows = as_steps(rows, sequences, time, missing)
        if sequences is None and (column := model.settings.get("sequences")):
            rows = replace(rows, notes=[*rows.notes, Message(ONE_SEQUENCE, column=column)])
    elif arguments.sequences or arguments.time:
        raise refusal(NOT_A_CHAIN, path=arguments.model)
    with report.errors_for_terminal(rows):
        predictor = predictor.in_order(rows.points, rows.order)[0]
        found = label_rows(predictor, rows)

    extras = _reports(model, predictor, found, arguments)
    notes = report.notes_text(rows, extras.notes)
    if arguments.json:
        text = report.json_text(rows, extras.entries | {"notes": []}, extras.notes)
    else:
        heading = f"{report.heading(rows, settings)}\n{report.wrapped(f'{arguments.model}: {described(model)}')}"
        text = report.paragraphs(heading, *extras.paragraphs, notes)
    makers = products.table_makers(
        predictor, rows, found.labels, arguments, found.predicted_columns(), cluster_names=model.cluster_names
    )
    outputs.deliver(arguments, makers | extras.makers, text, notes)
    return 0


def _order_column(name: str, arguments: Namespace, model: Model, table: Table) -> str | None:
    """Choose the column for `sequences` or `time`: that of the flag, or else one with the name that the fit's had."""
    fitted: str | None = model.settings.get(name)
    is_here = fitted is not None and place_of(fitted, [column.name for column in table.columns]) is not None
    return getattr(arguments, name) or (fitted if is_here else None)


def _reports(model: Model, predictor: Predictor, found: Labelling, arguments: Namespace) -> ExtraReports:
    """All that is printed of the rows that have a label, and then of those whose response is predicted."""
    rows, labelled = found.rows, found.labelled
    labels, lines = found.labels[labelled], rows.lines[labelled]
    entries = {"columns": rows.columns, "labels": labels.tolist(), "lines": lines.tolist()}
    entries |= {"cluster_names": model.cluster_names} if model.cluster_names else {}
    extras = ExtraReports(entries=entries, notes=list(found.notes))
    counted = rows.with_cluster(labelled, predictor.settings.is_chain)
    facts = [report.sizes(found.labels[counted], predictor.settings, model.cluster_names)]
    if rows.truth is not None and len(labels):
        extras.add_truth(rows, arguments.truth, found.labels, predictor.settings, labelled.astype(float))
        extras.entries["ari"] = agreement_with_truth(rows.truth[labelled], labels)
        facts += report.agreement(extras.entries["ari"])
    if found.log_densities is not None:
        densities = found.log_densities[labelled]
        count = LISTED if arguments.least_likely is None else arguments.least_likely
        unlikely, extras.entries["least_likely"] = listing(predictor, rows, found.log_densities, count)
        extras.entries |= {"log_densities": densities.tolist(), "log_likelihood": float(densities.sum())}
        extras.paragraphs.append(unlikely)
        if len(labels):
            facts.append(f"Mean log-density: {densities.mean():.4g} (of the fitted rows: {usual_density(model):.4g})")
    if len(labels):
        extras.paragraphs.insert(0, "\n".join(map(report.wrapped, facts)))
    extras.add_profiles(predictor, rows, found.labels, arguments, model.cluster_names)
    if found.forecast is not None:
        extras.paragraphs.append(_predictions(found, predictor.fit.weights))
        if arguments.json:
            extras.entries["predictions"] = found.predicted_rows()[1]
    return extras


def _predictions(found: Labelling, weights: Array) -> str:
    """Tabulate the predicted response of the first rows that lack it."""
    count, listed = found.predicted_rows(PREDICTED)
    if not listed:
        return ""
    table = [["line", *(str(it["line"]) for it in listed)], ["mean", *(figure(it["mean"]) for it in listed)]]
    for j, weight in enumerate(weights):
        table.append([f"cluster {j + 1} ({weight:.0%})", *(figure(it["components"][j]) for it in listed)])
    lines = [f"Predicted {found.rows.columns[-1]}, as the mixture's mean and in each cluster:", *table_lines(table)]
    if count > len(listed):
        lines.append(f"and {count - len(listed):,} more. --predictions FILE writes them all.")
    return "\n".join(lines)
