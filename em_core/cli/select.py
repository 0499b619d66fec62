"""`em-lab select`: fits over a range of k, covariance structures and families, side by side."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import replace

import em_core
from em_core.cli import flags, outputs, products, ratio_tests, report
from em_core.cli.extra_reports import ExtraReports, extra_reports_of
from em_core.cli.loading import load, settings_from
from em_core.cli.own_family import OWN_FAMILY_HELP, read_family
from em_core.cli.progress import showing
from em_core.families.family import Family
from em_core.io.tables import PickedRows
from em_core.messages import Message, Template, refusal
from em_core.results.fitted import run_of
from em_core.settings.checked import Settings
from em_core.settings.options import MAX_K
from em_core.studies.selection_models import models_of
from em_core.studies.selection_result import Candidate, Selection

EXAMPLES = """examples:
  em-lab select faithful.csv
  em-lab select iris.csv -k 2-4 --covariance all --truth Species --plot choice.png
  em-lab select faithful.csv -k 4 --family gaussian,student-t
  em-lab select iris.csv -k 6 --algorithm kmeans --by elbow --labels clusters.csv"""
CRITERIA = {
    "bic": "BIC",
    "aic": "AIC",
    "icl": "ICL",
    "sabic": "the sample-size-adjusted BIC",
    "entropy": "the entropy",
    "evidence": "the evidence lower bound",
    "silhouette": "the silhouette",
    "elbow": "the elbow",
    "test": "the likelihood-ratio test",
    "ari": "the adjusted Rand index",
}

BAD_RANGE = Template('"{text}" is not a range within 1 to {most:,}. Give one such as 2-6 or 2,3,5')
NEEDS_LIKELIHOOD = Template("--by {criterion} needs a likelihood, which only mixtures have. Use silhouette or elbow.")
NEEDS_EVIDENCE = Template("--by evidence is for variational Bayes. Add --algorithm variational, or use bic.")
ONLY_EVIDENCE = Template(
    "--by {criterion} needs a maximum of the likelihood, which variational Bayes does not seek. Use evidence."
)
NEEDS_TRUTH = Template("--by ari needs the true labels. Name their column with --truth.")
NEEDS_TEST = Template("--by test needs a number of replicates. Add --ratio-test 99.")
NO_CHOICE = Template("By {criterion}, no fit can be chosen. Try other values of k, or another --by.")
NOTE_AT_K = Template("At k = {k}: {note}")
CHOICE = Template("By {criterion}, the choice is k = {k}{model}.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [-k RANGE] [options]"
    parser.epilog = EXAMPLES
    flags.add_table_flags(parser)
    k_help = "The values to compare: 2-6, or 2,3,5, or 6 for 1 to 6. Default: 1-8."
    structures_help = (
        f"Any of {', '.join(flags.choices_of('covariance'))} between commas. "
        "Or usual, for the first four, or all. Default: full."
    )
    families_help = (
        f"Any of {', '.join(flags.choices_of('family'))} between commas. Default: gaussian. {OWN_FAMILY_HELP}"
    )
    flags.add_setting_flags(
        parser,
        k={"type": _ks, "default": "1-8", "metavar": "RANGE", "help": k_help},
        model={"type": _models, "metavar": "A,B", "help": "mixture, hmm, or both between commas. Default: mixture."},
        family={"type": _families, "metavar": "A,B", "help": families_help},
        covariance={"type": _structures, "metavar": "A,B", "help": structures_help},
    )
    add = flags.add_fit_flags(parser, "the chosen fit")
    add(
        "--by",
        choices=CRITERIA,
        type=str.lower,
        metavar="|".join(CRITERIA),
        help="What chooses the fit. Default: bic for mixtures, evidence for variational Bayes, "
        "and silhouette for k-means and k-medoids.",
    )


def run(arguments: Namespace) -> int:
    settings = flags.settings_of(arguments, without=["family", "covariance"])
    outputs.check_paths(arguments)
    with report.errors_for_terminal():
        models = models_of(arguments.k[0], arguments.family, arguments.covariance, settings)
        for model in models:
            products.check_products(arguments, model)
        criterion = _criterion(arguments, models[0])
        broadest = max(models, key=lambda model: (model.is_chain, _breadth(model)))
        rows = load(arguments, broadest)
    settings |= settings_from(rows, arguments)
    with report.errors_for_terminal(rows), showing("Fitting", arguments.quiet) as progress:
        comparison = em_core.select(
            rows.for_fit(broadest.family),
            arguments.k,
            family=arguments.family,
            covariance=arguments.covariance,
            labels=None if rows.truth is None else [None if group < 0 else group for group in rows.truth.tolist()],
            columns=rows.columns,
            progress=progress,
            **settings,
        )

    def plot() -> Iterator[bytes]:
        from em_core.pictures.studies import selection_picture

        yield selection_picture(comparison).render(rows.table.name, products.picture_format(arguments.plot))

    def nothing() -> Iterator[bytes]:
        raise refusal(verdict.template, **verdict.parameters)

    notes, extras, tested = list(comparison._messages), ExtraReports(), ExtraReports()
    winner = comparison.best.get("bic" if criterion == "test" else criterion)
    if winner and arguments.ratio_test is not None:
        kept = _test_model(tested, winner, comparison, rows, arguments)
        winner = kept if criterion == "test" else winner
    if winner:
        verdict = Message(CHOICE, criterion=CRITERIA[criterion], k=winner.k, model=_model_words(winner, comparison))
        extras = extra_reports_of(winner.fit, rows, arguments)
        makers = products.makers_of(winner.fit, rows, arguments, extras.stability) | extras.makers
        own = (note for note in run_of(winner.fit).notes if str(note) not in comparison.notes)
        notes += [Message(NOTE_AT_K, k=winner.k, note=note) for note in own]
    else:
        verdict = Message(NO_CHOICE, criterion=CRITERIA[criterion])
        makers = dict.fromkeys(outputs.FILES, nothing)
    extras.notes += tested.notes
    notes_text = report.notes_text(rows, [*notes, *extras.notes])
    if arguments.json:
        entries = comparison.to_dict() | extras.entries | tested.entries
        for entry, row in zip(entries["rows"], comparison.rows, strict=True):
            entry["notes"] = report.json_notes(rows, run_of(row.fit).notes)
        text = report.json_text(rows, entries, [*comparison._messages, *extras.notes])
    else:
        heading = report.heading(rows, run_of(comparison.rows[0].fit).settings)
        table = str(replace(comparison, notes=[]))
        text = report.paragraphs(heading, table, *tested.paragraphs, str(verdict), *extras.paragraphs, notes_text)
    outputs.deliver(arguments, makers | {"plot": plot}, text, report.paragraphs(str(verdict), notes_text))
    return tested.exit_code


def _test_model(
    tested: ExtraReports, winner: Candidate, comparison: Selection, rows: PickedRows, arguments: Namespace
) -> Candidate | None:
    """Test the winner's model from the lowest k up, and report to `tested`. Returns the first fit that is kept."""
    fits = {row.k: row for row in comparison.rows if row.model == winner.model}
    model = run_of(winner.fit).settings
    # Of the flags, only those that reached this model. The strength is the user's, where the search has lowered it.
    given = {name: value for name, value in flags.settings_of(arguments).items() if name in model.chosen}
    given |= {"family": model.family, "covariance": winner.covariance, "sample_weight": rows.weights}
    given |= {"model": model.model, "missing": model.missing, **(rows.order if model.is_chain else {})}
    tests = ratio_tests.run_tests(tested, rows, list(fits), given, arguments)
    tested.paragraphs.append(ratio_tests.table_of(tests, _model_words(winner, comparison)))
    return fits.get(ratio_tests.kept_k(tests) or 0)


def _breadth(model: Settings) -> tuple[bool, bool, bool, float]:
    """The file is read as for the family that takes the most columns, and then the most values."""
    family = model.family
    return family.needs_table, family.given_column is not None, not family.discrete, family.largest


def _model_words(winner: Candidate, comparison: Selection) -> str:
    """Such as " with the family student-t and tied covariance". A family that had no rival is not named."""
    parts = []
    if any(row.family != winner.family for row in comparison.rows):
        parts.append(f"the family {winner.family}")
    if any(row.fit.model != winner.fit.model for row in comparison.rows):
        parts.insert(0, f"the model {winner.fit.model}")
    if winner.covariance:
        parts.append(f"{winner.covariance} covariance")
    return f" with {' and '.join(parts)}" if parts else ""


def _criterion(arguments: Namespace, settings: Settings) -> str:
    variational = settings.traits.variational
    criterion: str = arguments.by or ("evidence" if variational else "bic" if settings.is_mixture else "silhouette")
    if criterion in ("bic", "aic", "icl", "sabic", "entropy") and not settings.is_mixture:
        raise refusal(NEEDS_LIKELIHOOD, criterion=criterion)
    if criterion in ("bic", "aic", "icl", "sabic") and variational:
        raise refusal(ONLY_EVIDENCE, criterion=criterion)
    if criterion == "evidence" and not variational:
        raise refusal(NEEDS_EVIDENCE)
    if criterion == "test" and arguments.ratio_test is None:
        raise refusal(NEEDS_TEST)
    if criterion == "ari" and arguments.truth is None:
        raise refusal(NEEDS_TRUTH)
    return criterion


def _ks(text: str) -> list[int]:
    values: set[int] = set()
    for part in [f"1-{text}"] if text.strip().isdecimal() else text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|:|\.\.)\s*(\d{1,9})\s*)?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= MAX_K:
            raise ArgumentTypeError(str(Message(BAD_RANGE, text=text, most=MAX_K)))
        values.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(values)


def _structures(text: str) -> list[str]:
    return [flags.spelled("covariance", name) for name in text.split(",")]


def _models(text: str) -> list[str]:
    return [flags.spelled("model", name) for name in text.split(",")]


def _families(text: str) -> list[str | dict[str, str] | Family]:
    if "=" in text:  # Its commas part columns, not families.
        return [read_family(text)]
    return [read_family(name.strip()) for name in text.split(",")]
