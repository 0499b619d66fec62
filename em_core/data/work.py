"""The shape of long work: a generator that yields how far it has got, and returns its result."""

from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Generator[float | None, None, T]
"""Yields a fraction from 0 to 1, or None only to give the caller a turn."""
Progress: TypeAlias = Callable[[float], object] | None


def drain(work: Generator[Any, None, T], progress: Progress = None) -> T:
    """Do all the work, and report its fractions, which never fall and end with 1."""
    done = 0.0
    while True:
        try:
            news = next(work)
        except StopIteration as end:
            if progress:
                progress(1.0)
            result: T = end.value
            return result
        if progress and isinstance(news, float) and done < news < 1:
            done = news
            progress(done)


def part(work: Work[T], low: float, high: float) -> Work[T]:
    """The same work as the stretch from `low` to `high` of something longer."""
    while True:
        try:
            news = next(work)
        except StopIteration as end:
            result: T = end.value
            return result
        yield None if news is None else low + news * (high - low)
