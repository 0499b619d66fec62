"""Progress on standard error, shown only once the work has proved long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

BAR = 24
# Seconds before the first report, and between reports. A log gets whole lines, and few of them.
TERMINAL_PACE = 0.5, 0.1
LOG_PACE = 2.0, 5.0


@contextmanager
def showing(task: str, quiet: bool) -> Iterator[Callable[[float], None]]:
    """Gives the function to call with the fraction done. A terminal's bar is wiped when the work ends."""
    terminal = sys.stderr.isatty()
    delay, interval = TERMINAL_PACE if terminal else LOG_PACE
    due, width = monotonic() + delay, 0

    def report(fraction: float) -> None:
        nonlocal due, width
        if quiet or fraction >= 1 or monotonic() < due:
            return
        due = monotonic() + interval
        if terminal:
            line = f"{task} [{'#' * int(fraction * BAR):{BAR}}] {int(100 * fraction)}%"
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        else:
            print(f"{task}: {int(100 * fraction)}%", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
