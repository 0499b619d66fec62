"""Every note, error and diagnosis is a `Template` with parameters, which a `MessageFormatter` puts into words.

This module has no wording. A template is a constant in the file that uses it:

    NOT_CONVERGED = Template("The run had not converged after {iterations:plural iteration}.")
    Message(NOT_CONVERGED, iterations=200)
"""

import re
from collections.abc import Callable, Iterable, Sequence
from string import Formatter
from typing import Any


class Template(str):
    """The wording of one message, as a format string. It is a constant in the file that uses it."""


class Message:
    """What there is to say, before it is put into words. A parameter may be another Message."""

    def __init__(self, template: Template, /, **parameters: Any) -> None:
        self.template = template
        self.parameters = parameters

    @property
    def file_options(self) -> list[str]:
        """The options of the parser of tables that the message asks for, such as "separator"."""
        inner = (it for it in self.parameters.values() if isinstance(it, Message))
        return re.findall(r"<(\w+)>", self.template) + [option for it in inner for option in it.file_options]

    def __str__(self) -> str:
        return MessageFormatter().say(self)

    def __repr__(self) -> str:
        return f"Message({self.template!r}, **{self.parameters!r})"


class InputError(ValueError):
    """The data or the settings cannot be used. The message gives the place, the cause and the way out."""

    _message: Message | None = None


def refusal(template: Template, /, **parameters: Any) -> InputError:
    """Make the error to raise. It keeps its message, so that the command and the page can word it in their way."""
    message = Message(template, **parameters)
    error = InputError(str(message))
    error._message = message
    return error


def message_of(error: InputError) -> Message:
    """The template and parameters behind an error that `refusal` made."""
    assert error._message is not None
    return error._message


class MessageFormatter(Formatter):
    """Words a message for a Python programmer. The command and the page name settings and rows in their own way.

    Beside Python's own format specifications, a template may use these:

        `max_iter`, {name:setting}   the name of a setting
        <separator>                  the name of an option of the parser of tables
        {points}                     what the points are called: "points", or the name of their file
        {lines:lines}                lines of a file: "lines 3, 8 and 9"
        {cell:quoted}, {cells:names} text from a file, cut short and in quotes; a list of such
        {items:sentences}            one after the other; {items:aside} is " (a; b)", or nothing if there are none
        {rows:rows}                  rows of the points, which count from 0: "rows 3 and 8 (counting from 1)"
        {j:component}                the number of a component, which counts from 0: "2"
        {n:plural row}               "1 row" or "1,200 rows"
        {items:and}, {items:or}      "a, b and c"; each item is formatted by what follows, as in {js:and component}
        {n:one has|have}             the first if n is 1, and otherwise the second
        {flag:if almost |}           the first if the flag is true, and otherwise the second
        {x:brief}                    a number as the page writes it, with a minus sign and no padding in its exponent
        {text:capital}               with its first letter in upper case
    """

    points = "points"

    def say(self, message: Message) -> str:
        template = re.sub(r"`(\w+)`", lambda match: self.setting(match[1]), message.template)
        template = re.sub(r"<(\w+)>", lambda match: self.file_option(match[1]), template)
        return self.vformat(template, (), {"points": self.points, **message.parameters})

    def setting(self, name: str) -> str:
        return name

    def file_option(self, name: str) -> str:
        return f'"{name.replace("_", " ")}"'

    def rows(self, rows: Sequence[int]) -> str:
        return f"row{'' if len(rows) == 1 else 's'} {listed(str(row + 1) for row in rows)} (counting from 1)"

    def component(self, index: int) -> str:
        return str(index + 1)

    def format_field(self, value: Any, format_spec: str) -> str:
        kind, _, rest = format_spec.partition(" ")
        value = self.say(value) if isinstance(value, Message) else value
        match kind:
            case "setting" | "rows" | "component":
                return str(getattr(self, kind)(value))
            case "lines":
                return f"line{'' if len(value) == 1 else 's'} {_first_few(value, str)}"
            case "quoted":
                return _quoted(value)
            case "names":
                return _first_few(value, _quoted, int(rest or 5))
            case "sentences":
                return " ".join(self.format_field(item, "") for item in value)
            case "aside":
                return f" ({'; '.join(map(self.say, value))})" if value else ""
            case "plural":
                return plural(value, rest)
            case "and" | "or":
                return listed((self.format_field(item, rest) for item in value), kind, 20 if kind == "or" else 8)
            case "one" | "if":
                return rest.split("|")[not (value == 1 if kind == "one" else value)]
            case "brief":
                return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}").replace("-", "\N{MINUS SIGN}")
            case "capital":
                return str(value[:1].upper() + value[1:])
        return format(value, format_spec)


class FileFormatter(MessageFormatter):
    """For points that came from a file: it names a row by its line there, where the user can find it."""

    def __init__(self, lines: Any = (), name: str = MessageFormatter.points) -> None:
        self.points = name
        self._lines = lines  # One for each row of the points.

    def rows(self, rows: Sequence[int]) -> str:
        return f"line{'' if len(rows) == 1 else 's'} {listed(str(self._lines[row]) for row in rows)}"


def _quoted(cell: str, most: int = 40) -> str:
    shown = "".join(character if character.isprintable() else " " for character in cell.strip()[: most + 1])
    return f'"{shown[:most]}..."' if len(shown) > most else f'"{shown}"'


def _first_few(items: Sequence[Any], word: Callable[[Any], str], most: int = 5) -> str:
    rest = [f"{len(items) - most:,} more"] if len(items) > most else []
    return listed([*map(word, items[:most]), *rest], most=most + 1)


def plural(count: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str], joiner: str = "and", most: int = 8) -> str:
    """Such as "a, b and c"; a long list is cut short."""
    items = list(words)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {joiner} {items[-1]}"
