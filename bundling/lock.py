"""A lock between processes. build.py uses it before any package is installed, so it needs only the standard library."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    def acquire(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def acquire(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for the lock and hold it. The system frees it even if the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        attempts = 0
        while True:
            try:
                acquire(file.fileno())
                break
            except (BlockingIOError, PermissionError):
                attempts += 1
                if attempts == 10:
                    print("Waiting for another build in this folder", file=sys.stderr)
                time.sleep(0.1)
        yield
