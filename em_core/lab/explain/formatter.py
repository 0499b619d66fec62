"""Words a message for the page, as a list of parts. The page draws the components and formats the numbers."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

from em_core.messages import Message, MessageFormatter, Template, listed

ROWS_NAMED = 5

PARAGRAPH = Template("{items:sentences}")


class Badge(TypedDict):
    """A component's coloured number. It counts from 0."""

    component: int


class Quantity(TypedDict):
    """A number to show with so many significant `digits`. With None, it is an objective."""

    value: float
    digits: int | None


Sentence: TypeAlias = list[str | Badge | Quantity]


class _PageFormatter(MessageFormatter):
    """It adds the specifications {x:digits 3} and {x:objective}. In the text, a part is its index between two NULs."""

    def __init__(self) -> None:
        self.parts: list[Badge | Quantity] = []

    def _marker(self, part: Badge | Quantity) -> str:
        self.parts.append(part)
        return f"\0{len(self.parts) - 1}\0"

    def component(self, index: int) -> str:
        return self._marker({"component": int(index)})

    def rows(self, rows: Sequence[int]) -> str:
        names = [str(row + 1) for row in rows[:ROWS_NAMED]]
        if len(rows) > ROWS_NAMED:
            return f"rows {', '.join(names)} and others"
        return f"row{'s' * (len(rows) > 1)} {listed(names)}"

    def format_field(self, value: Any, format_spec: str) -> str:
        kind, _, digits = format_spec.partition(" ")
        if kind in ("digits", "objective"):
            return self._marker({"value": float(value), "digits": int(digits) if digits else None})
        return super().format_field(value, format_spec)


def sentence(message: Message) -> Sentence:
    formatter = _PageFormatter()
    pieces = formatter.say(message).split("\0")
    return [formatter.parts[int(piece)] if i % 2 else piece for i, piece in enumerate(pieces) if piece]


def together(*messages: Message | None) -> Message:
    """Several sentences as one paragraph."""
    return Message(PARAGRAPH, items=[message for message in messages if message])
