"""The one exception, and the wording that messages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data or the settings cannot be used. The message gives the place, the cause and the way out."""


def plural(count: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str], joiner: str = "and", most: int = 8) -> str:
    """Such as "a, b and c"; a long list is cut short."""
    items = list(words)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {joiner} {items[-1]}"


def name_rows(rows: Iterable[int]) -> str:
    """Rows for a sentence. `rows` count from 0, and people from 1."""
    numbers = [str(row + 1) for row in rows]
    return f"row{'' if len(numbers) == 1 else 's'} {listed(numbers)} (counting from 1)"
