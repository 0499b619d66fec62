"""Where results go. Paths are checked before the work begins, and a file is replaced only by a whole one."""

import os
import stat
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from em_core.cli.terminal import write_error, write_output
from em_core.io.writing import is_stream, write_file
from em_core.messages import InputError, Message, refusal

FILES = ("labels", "responsibilities", "imputed", "densities", "save", "script", "plot")
Maker = Callable[[], Iterable[str | bytes]]


def paths_of(arguments: Namespace) -> dict[str, str]:
    """The files that were asked for, by the name of their flag."""
    return {name: path for name in FILES if (path := getattr(arguments, name, None)) is not None}


def check_paths(arguments: Namespace, start_file: Path | None = None, model_file: Path | None = None) -> None:
    """Refuse a path that would overwrite an input or another output, or that cannot be written."""
    taken = {_identity(arguments.file, 0): Message("command.as_input")}
    if start_file:
        taken[_identity(str(start_file), 0)] = Message("command.as_start")
    if model_file:
        taken[_identity(str(model_file), 0)] = Message("command.as_model")
    paths = paths_of(arguments)
    printers = [f"--{name}" for name, path in paths.items() if path == "-"] + ["--json"] * arguments.json
    if len(printers) > 1:
        raise refusal("command.two_on_stdout", first=printers[0], second=printers[1])
    printed = _identity("-", 1)
    if printed and printed in taken:
        raise refusal("command.stdout_taken", use=taken[printed])
    taken[printed] = Message("command.as_stdout")
    for name, path in paths.items():
        if path == "-":
            continue
        identity = _identity(path, 1)
        if identity and identity in taken:
            raise refusal("command.path_taken", flag=name, path=path, use=taken[identity])
        taken[identity] = Message("command.as_output", flag=name)
        if obstacle := _obstacle(path):
            raise refusal(obstacle, flag=name, path=path)


def deliver(arguments: Namespace, makers: Mapping[str, Maker], report: str, notes: str) -> None:
    """Write the files, then print `report`. A file that fails costs neither the others nor the report.

    Where a file takes standard output, `notes` go to standard error in place of the report.
    """
    paths, failures = paths_of(arguments), []
    jobs = sorted(((path, makers[name]) for name, path in paths.items()), key=lambda job: job[0] == "-")
    for path, make in jobs if "-" in paths.values() else [*jobs, ("-", None)]:
        try:
            if make:
                _write(path, make())
            else:
                write_output([report, "\n"])
        except (OSError, InputError) as error:
            if path == "-" and isinstance(error, BrokenPipeError):
                raise
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            failures.append(
                Message("command.not_written", path="Standard output" if path == "-" else path, cause=cause)
            )
    if notes and "-" in paths.values():
        write_error(notes)
    if failures:
        raise refusal("command.several", messages=failures)


def _identity(path: str, descriptor: int) -> object:
    """Equal for all names of one file. None for a pipe or a device, which cannot be overwritten."""
    try:
        status = os.stat(descriptor if path == "-" else path)
    except OSError:
        return None if path == "-" else os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _obstacle(path: str) -> str | None:
    """The code of the message that says why `path` cannot be written."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or path.endswith(("/", os.sep)):
        return "command.path_is_folder"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "command.path_read_only"
    if is_stream(path):
        return None
    if not target.parent.is_dir():
        return "command.folder_missing"
    return None if os.access(target.parent, os.W_OK) else "command.folder_read_only"


def _write(path: str, pieces: Iterable[str | bytes]) -> None:
    if path == "-":
        write_output(pieces, is_file=True)
    else:
        write_file(path, pieces)
