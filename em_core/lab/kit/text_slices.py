"""A file's text goes to the page in slices, so that no file is in memory whole."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, TypedDict

import numpy as np

from em_core.lab.call import Call
from em_core.lab.protocol import Bytes, Sliced


class Job(TypedDict):
    """All the requests for one file have the same `job`."""

    job: int


class TextSlice(Sliced):
    """More of a file's bytes. `first` says that the file begins here, as it does again after a restart."""

    text: Bytes
    lines: int
    first: bool


def next_slice(call: Call[Job], pieces: Callable[[], Iterable[str | bytes]]) -> TextSlice:
    """Give the next of the `pieces`. Those that are text go as UTF-8."""
    first = False

    def begin() -> Generator[str | bytes, None, Any]:
        nonlocal first
        first = True
        yield from pieces()

    made = call.work("export", call.args["job"], begin)
    text = b"".join(piece.encode(errors="replace") if isinstance(piece, str) else piece for piece in made.yielded)
    return {**made.standing, "text": np.frombuffer(text, np.uint8), "lines": text.count(b"\n"), "first": first}
