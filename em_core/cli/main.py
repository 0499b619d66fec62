"""The entry point of `em-lab`: picks the subcommand, and turns every failure into one message and an exit code.

Each subcommand is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
"""

import argparse
import importlib
import io
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from em_core.cli.formatter import TerminalFormatter
from em_core.cli.terminal import INTERRUPTED, write_error
from em_core.messages import InputError, Message, Template, refusal

COMMANDS = {
    "fit": "fit a mixture, k-means or k-medoids to a table",
    "select": "compare numbers of clusters and covariance structures",
    "predict": "label the rows of a table with a saved model",
    "serve": "open the lab in a browser, served from this machine",
    "site": "write the lab as a static site",
}
EXAMPLES = """examples:
  em-lab fit data.csv -k 3
  em-lab select data.csv --plot choice.png
  em-lab predict model.json new.csv --labels labelled.csv
  em-lab serve data.csv
  em-lab site public

Run em-lab COMMAND --help for a command's options."""

BAD_INPUT = 2

USAGE_MISTAKE = Template("{mistake}. See {program} --help.")
NO_COMMAND = Template("Name a command: {commands}")
SYSTEM_ERROR = Template("{cause}.")
FILE_ERROR = Template("{path}: {cause}.")
OUT_OF_MEMORY = Template("There is not enough memory. Use fewer rows, columns or clusters.")
WAS_INTERRUPTED = Template("Interrupted.")

BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, where argparse would bury it under the usage of thirty flags."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # By itself, argparse may take "-7,-8" and "-1e9" for flags. None of ours begins with a digit.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise refusal(USAGE_MISTAKE, mistake=message.rstrip("."), program=self.prog)


def build_parser(words: Sequence[str]) -> Parser:
    """Only the subcommand that `words` name is imported, so that each starts without the others' weight."""
    parser = Parser(
        prog="em-lab",
        description="Fit Gaussian mixtures with EM, and see why a fit fails.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # An abbreviation that works today would break when a flag is added.
        )
        if name in words[:1]:
            module = importlib.import_module(f"em_core.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv` and return its exit code."""
    words = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A column name may not exist in the console's code page.
    try:
        return _dispatch(words)
    except InputError as error:
        return _fail(error._message or str(error))
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        template = FILE_ERROR if error.filename else SYSTEM_ERROR
        return _fail(Message(template, path=error.filename, cause=error.strerror or error))
    except MemoryError:
        return _fail(Message(OUT_OF_MEMORY))
    except KeyboardInterrupt:
        return _fail(Message(WAS_INTERRUPTED), INTERRUPTED)


def _dispatch(words: Sequence[str]) -> int:
    parser = build_parser(words)
    arguments = parser.parse_args(words)
    if "run" not in arguments:
        parser.error(str(Message(NO_COMMAND, commands=", ".join(COMMANDS))))
    code: int = arguments.run(arguments)
    return code


def _fail(message: Message | str, code: int = BAD_INPUT) -> int:
    write_error(TerminalFormatter().format("em-lab: {}", message))
    return code
