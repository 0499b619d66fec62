"""The one way in which a file is written: what was there is replaced only by a whole file."""

import errno
import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread


def write_file(path: str | os.PathLike[str], pieces: Iterable[str | bytes]) -> None:
    """Write `pieces`, with text in UTF-8. If that fails, raise OSError and leave `path` as it was."""
    content = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    if is_stream(path):
        with open(path, "wb") as stream:
            stream.writelines(content)
        return
    try:
        _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        if error.errno is None:
            raise
        # The error would name the draft, which the caller has never heard of.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Tell whether `path` is a pipe, a device or anything else that a file must not replace."""
    return os.path.exists(path) and not os.path.isfile(path)


def _replace(target: Path, content: Iterable[bytes]) -> None:
    if target.exists() and not os.access(target, os.W_OK):  # Renaming asks only for the folder's permission.
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    # An ordinary file beside the target. What `tempfile` makes can be read only by its owner, on Windows too.
    draft = target.with_name(f".em-lab-{os.urandom(6).hex()}.tmp")
    with _removing(draft):
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())  # Some disks report that they are full only here.
        draft.replace(target)


@contextmanager
def _removing(draft: Path) -> Iterator[None]:
    """Remove `draft` at the end, even if the process is told to stop."""

    def stop(number: int, _: object) -> None:
        sys.exit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [it for it in numbers if signal.getsignal(it) == signal.SIG_DFL and current_thread() is main_thread()]
    for number in caught:
        signal.signal(number, stop)
    try:
        yield
    finally:
        draft.unlink(missing_ok=True)
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
