"""All that the command prints goes through here: as plain text, to streams that may be closed or full."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

# Control characters other than tab and line feed, and the marks that reverse the direction of text.
COMMANDS_TO_TERMINAL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

INTERRUPTED = 130
"""The exit code after Ctrl-C."""


def escaped(text: str) -> str:
    """Names come from other people's files, and a terminal would obey the escape sequences in them."""
    return COMMANDS_TO_TERMINAL.sub(lambda match: ascii(match[0])[1:-1], text)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def write_output(pieces: Iterable[str | bytes], *, is_file: bool = False) -> None:
    """Write to standard output, or raise OSError. A file goes out in UTF-8 and unchanged, unless to a terminal."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "It is closed")
    try:
        for piece in pieces:
            if isinstance(piece, str) and (not is_file or sys.stdout.isatty()):
                sys.stdout.write(escaped(piece))
            else:
                sys.stdout.buffer.write(piece.encode() if isinstance(piece, str) else piece)
        sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)
        raise


def write_error(text: str, end: str = "\n") -> None:
    """Write to standard error if that can be done. A message or a progress bar is not worth losing the result for."""
    if sys.stderr is not None:
        try:
            print(escaped(text), end=end, file=sys.stderr, flush=True)
        except OSError:
            _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Python flushes a stream again when it exits, and would report the same failure with another exit code."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
