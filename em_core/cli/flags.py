"""The flags that `fit`, `select` and `predict` share. Those for settings are made from the library's table of them."""

import csv
import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from em_core.cli.column_families import COLUMN_FAMILIES_HELP
from em_core.cli.formatter import flag_of
from em_core.cli.own_family import OWN_FAMILY_HELP, read_family
from em_core.families.option import Option
from em_core.io.parser.separators import SEPARATORS
from em_core.messages import Message, Template, refusal
from em_core.settings.options import OPTIONS, TABLE_FAMILIES

MAX_START_BYTES = 200_000_000

NOT_A_NUMBER = Template('"{text}" is not a number')
NOT_A_COUNT = Template('"{text}" is not a whole number from 0 up')
BAD_MATRIX = Template("write a matrix as a list of rows, such as '[[1,0],[0,4]]'")
PINS_NOT_JSON = Template("""write pins as JSON, such as '{{"weights": [0.3, null]}}'""")
BAD_BOUNDS = Template("give a low and a high for each column, such as [0,1],[-5,5]")
UNKNOWN_START = Template(
    '--start: "{value}" is neither a start nor a file. Use {starts:or}, or give parameters as JSON.'
)
START_NOT_JSON = Template(
    '{source} is not JSON: {cause}. Give parameters such as {{"means": [[0, 0], [1, 1]]}}, or what --json printed.'
)
START_NOT_OBJECT = Template(
    '{source} is not a JSON object. Give parameters such as {{"means": [[0, 0], [1, 1]]}}, or what --json printed.'
)


def add_table_flags(
    parser: ArgumentParser,
    columns: str = "The columns to fit, by name or by number from 1. By default all that hold measurements.",
    weights: bool = True,
) -> Callable[..., object]:
    """`columns` is the help of that flag. Returns the function that adds more flags to the group."""
    parser.add_argument("file", metavar="FILE", help="a table as text, such as CSV; - for standard input")
    add = parser.add_argument_group("the table").add_argument
    add("--columns", action="append", metavar="A,B", help=columns)
    if weights:
        add("--sample-weight", metavar="COLUMN", help=f"A column of weights. {OPTIONS['sample_weight'].help}")
    add("--truth", metavar="COLUMN", help="A column of true labels, to set against the clusters and score them.")
    add("--separator", metavar="NAME", help=f"What separates cells: {', '.join(SEPARATORS)}, or a character.")
    add("--decimal", metavar="point|comma", help="The decimal mark.")
    add("--header", choices=("yes", "no"), type=str.lower, metavar="yes|no", help="Whether a row names the columns.")
    add("--header-line", type=int, metavar="N", help="The line that names the columns, counting from 1.")
    add(
        "--missing-values",
        action="append",
        metavar="CODE",
        help="A number or word that means missing, such as -999, or COLUMN=CODE for one column. It may be repeated.",
    )
    add("--encoding", metavar="NAME", help="Such as cp1251. UTF-8, UTF-16 and Windows-1252 need no flag.")
    return add


def add_setting_flags(parser: ArgumentParser, **overrides: dict[str, Any]) -> None:
    """A flag for each setting. `overrides` are arguments of `add_argument`, by the setting's name."""
    add = parser.add_argument_group("the model").add_argument
    overrides["missing"] = {"help": f"{OPTIONS['missing'].help} Default: drop."}
    for name, option in OPTIONS.items():
        if option.type != "weights":  # In a command they are a column of the table.
            names = ("-k", "--k") if name == "k" else (flag_of(name),)
            add(*names, **(_described(option) | overrides.get(name, {})))


def add_output_flags(parser: ArgumentParser, fit: str, listed: int = 0) -> Callable[..., object]:
    """`fit` says which fit the files are of. Returns the function that adds more flags to the group.

    `listed` is how many of the least likely rows the command shows unasked.
    """
    add = parser.add_argument_group("the output", "A FILE of - is standard output.").add_argument
    add("--json", action="store_true", help="Print strict JSON and not a table.")
    add("--labels", metavar="FILE", help=f"Write every row with its cluster in {fit}, as CSV.")
    add("--responsibilities", metavar="FILE", help="The same, with each component's probability too.")
    add("--imputed", metavar="FILE", help="As --labels, with each missing cell's expected value, marked as such.")
    add("--densities", metavar="FILE", help="As --labels, with each row's log-density. A low one marks an anomaly.")
    add("--least-likely", type=_count, metavar="N", help=f"List the N rows of lowest density. Default: {listed}.")
    add(
        "--describe",
        action="store_true",
        default=None,
        help="Describe each cluster by all the table's columns, fitted or not.",
    )
    add("--profiles", metavar="FILE", help="Write that description as a page, .html, or as a table, .csv.")
    add("--cluster-names", type=_cluster_names, metavar="A,B", help="What those two call the clusters, in their order.")
    add("--quiet", action="store_true", help="Show no progress.")
    return add


def add_fit_flags(parser: ArgumentParser, fit: str) -> Callable[..., object]:
    """`add_output_flags`, and those for the files that only a command that fits can write."""
    add = add_output_flags(parser, fit)
    add(
        "--bootstrap",
        type=number,
        metavar="N",
        help=f"Refit {fit} to N resamples, such as 200, for 95%% intervals and each row's stability.",
    )
    add(
        "--ratio-test",
        type=number,
        metavar="N",
        help="Test k against k + 1 by the likelihood ratio of N simulated tables, such as 99. Ctrl-C ends it early.",
    )
    add("--save", metavar="MODEL", help=f"Write {fit} as a model, for em-lab predict.")
    add("--script", metavar="FILE", help=f"Write a scikit-learn script that gives the numbers of {fit}.")
    add("--plot", metavar="FILE", help="Draw a .png, .svg or .pdf. This needs matplotlib.")
    return add


def settings_of(arguments: Namespace, without: Collection[str] = ()) -> dict[str, Any]:
    """The settings that were given, but for k and the weights."""
    values = {name: getattr(arguments, name) for name in OPTIONS if name not in ("k", "sample_weight", *without)}
    return {name: value for name, value in values.items() if value is not None}


def choices_of(name: str) -> list[str]:
    return [choice.value for choice in OPTIONS[name].choices]


def spelled(name: str, text: str) -> str:
    """Spell a value of the setting `name` as the library does, whatever its case. The library refuses unknown ones."""
    word = text.strip().lower()
    known = (it for choice in OPTIONS[name].choices for it in (choice.value, *choice.aliases))
    return next((it for it in known if it.lower() == word), word)


def read_start(value: str) -> tuple[Any, Path | None]:
    """A start's name, or parameters as JSON or in a JSON file. Returns it with the file, if there was one."""
    if value.lower() in choices_of("start"):
        return value.lower(), None
    path = None if value.lstrip().startswith(("{", "[")) else Path(value)
    if path and not path.exists():
        raise refusal(UNKNOWN_START, value=value, starts=choices_of("start"))
    content: str | bytes = value
    if path:
        with path.open("rb") as file:
            content = file.read(MAX_START_BYTES)
    try:
        start = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise refusal(START_NOT_JSON, source=path or "--start", cause=error) from None
    if not isinstance(start, dict):
        raise refusal(START_NOT_OBJECT, source=path or "--start")
    return start, path


def _described(option: Option) -> dict[str, Any]:
    words = option.help.replace("%", "%%")
    if option.type == "boolean":
        return {"action": "store_true", "default": None, "help": words}
    if option.default is not None:
        words += f" Default: {option.default}."
    if option.name == "family":
        metavar = "|".join([*choices_of("family"), *TABLE_FAMILIES])
        return {"type": read_family, "metavar": metavar, "help": f"{words} {COLUMN_FAMILIES_HELP} {OWN_FAMILY_HELP}"}
    if option.type == "choice":
        return {"type": partial(spelled, option.name), "metavar": "|".join(choices_of(option.name)), "help": words}
    if option.type == "covariance":
        metavar = "|".join([*choices_of(option.name), "X", "MATRIX"])
        return {"type": _covariance, "metavar": metavar, "help": f"{words} A matrix is written '[[1,0],[0,4]]'."}
    if option.type == "bounds":
        return {"type": _bounds, "metavar": "[LOW,HIGH],...", "help": f"{words} Such as '[0,1],[-5,5]'."}
    if option.type in ("labels", "column"):
        return {"metavar": "COLUMN", "help": f"A column. {words}"}
    if option.type == "pins":
        example = '{"means": [[0, 0], null], "weights": [null, 0.3]}'
        return {"type": _pins, "metavar": "JSON", "help": f"{words} Such as '{example}'."}
    if option.by_row:
        return {"type": _number_or_name, "metavar": "N|COLUMN", "help": words}
    return {"type": number, "metavar": "N" if option.type == "integer" else "X", "help": words}


def number(text: str) -> float:
    """Whole where it is written so. The library checks the range."""
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise ArgumentTypeError(str(Message(NOT_A_NUMBER, text=text))) from None


def _number_or_name(text: str) -> float | str:
    try:
        return number(text)
    except ArgumentTypeError:
        return text


def _cluster_names(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(str(Message(NOT_A_COUNT, text=text)))
    return int(text)


def _covariance(text: str) -> Any:
    """A matrix as JSON, a name or a number. The library checks each."""
    if not text.lstrip().startswith("["):
        return text.lower() if text.isalpha() else number(text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ArgumentTypeError(str(Message(BAD_MATRIX))) from None


def _pins(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ArgumentTypeError(str(Message(PINS_NOT_JSON))) from None


def _bounds(text: str) -> list[list[float]]:
    values = [number(word) for word in re.findall(r"[^][(),:;\s]+", text)]
    if not values or len(values) % 2:
        raise ArgumentTypeError(str(Message(BAD_BOUNDS)))
    return [values[at : at + 2] for at in range(0, len(values), 2)]
