"""`--ratio-test`: one test of k against k + 1, or one after another until a k is not rejected."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from em_core.cli import report
from em_core.cli.extra_reports import ExtraReports
from em_core.cli.progress import showing
from em_core.data.coded import Coded
from em_core.io.tables import PickedRows
from em_core.messages import InputError, Message, Template, message_of
from em_core.results.printing import table_lines
from em_core.studies.ratio_result import RatioTest
from em_core.studies.ratio_test import likelihood_ratio_test

NO_TEST = Template("There is no test of k = {k}. {cause}")
STOPPED_EARLY = Template("It was stopped before its first replicate.")
NOTE_ON_TEST = Template("Testing k = {k}: {note}")
TESTS_HEADING = Template("Bootstrap likelihood-ratio tests{model}, until a k is not rejected at the 5% level:")
FIRST_KEPT = Template("The first k that is not rejected is {k}.")
ALL_REJECTED = Template("Every k that was tested is rejected, up to {k}.")


def run_tests(
    extras: ExtraReports, rows: PickedRows, ks: Sequence[int], settings: Mapping[str, Any], arguments: Namespace
) -> list[RatioTest]:
    """Test each k in turn while it is rejected. A test that fails or is stopped is a note, and costs no fit."""
    tests = []
    points = Coded(rows.points, rows.levels, rows.columns) if any(rows.levels) else rows.points
    for k in ks:
        try:
            with showing(f"Testing {k} against {k + 1}", arguments.quiet) as progress:
                test = likelihood_ratio_test(
                    points, k, arguments.ratio_test, columns=rows.columns, progress=progress, **settings
                )
        except InputError as error:
            extras.notes.append(Message(NO_TEST, k=k, cause=message_of(error)))
            break
        except KeyboardInterrupt:
            extras.notes.append(Message(NO_TEST, k=k, cause=Message(STOPPED_EARLY)))
            extras.interrupted = True
            break
        tests.append(test)
        extras.notes += [Message(NOTE_ON_TEST, k=k, note=note) for note in test._messages]
        extras.interrupted = test.stopped
        if test.stopped or not test.rejected:
            break
    extras.entries["ratio_tests"] = [test.to_dict() for test in tests]
    return tests


def paragraph_of(test: RatioTest) -> str:
    return "\n".join(map(report.wrapped, test._heading()))


def kept_k(tests: Sequence[RatioTest]) -> int | None:
    """Find the k at which the tests ended because it was not rejected."""
    return tests[-1].k if tests and tests[-1].rejected is False else None


def table_of(tests: Sequence[RatioTest], model: str) -> str:
    """Tabulate a sequence of tests, with its conclusion. `model` is such as " with tied covariance"."""
    if not tests:
        return ""
    columns = [
        ["k", *(f"{it.k} against {it.k + 1}" for it in tests)],
        ["statistic", *(f"{it.statistic:.2f}" for it in tests)],
        ["replicates", *(str(len(it.simulated)) for it in tests)],
        ["as large", *(str(it.exceeding) for it in tests)],
        ["p", *("" if it.p_value is None else f"{it.p_value:.3g}" for it in tests)],
    ]
    lines = [report.wrapped(str(Message(TESTS_HEADING, model=model))), *table_lines(columns)]
    if tests[-1].rejected is not None:
        lines.append(str(Message(ALL_REJECTED if tests[-1].rejected else FIRST_KEPT, k=tests[-1].k)))
    return "\n".join(lines)
