"""Where results go. Paths are checked before the work begins, and a file is replaced only by a whole one."""

import os
import stat
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from em_core.cli.report import SEVERAL_MESSAGES
from em_core.cli.terminal import write_error, write_output
from em_core.io.writing import is_stream, write_file
from em_core.messages import InputError, Message, Template, refusal

FILES = ("labels", "responsibilities", "imputed", "densities", "predictions", "profiles", "save", "script", "plot")
Maker = Callable[[], Iterable[str | bytes]]

TWO_ON_STDOUT = Template("{first} and {second} would both go to standard output. Give one of them a file.")
STDOUT_TAKEN = Template("Standard output is redirected to {use}. Give another file name.")
PATH_TAKEN = Template("--{flag}: {path} is {use}, and would be overwritten. Give another name.")
AS_INPUT = Template("the input")
AS_START = Template("the file of --start")
AS_MODEL = Template("the model")
AS_STDOUT = Template("where standard output goes")
AS_OUTPUT = Template("the file of --{flag} too")
PATH_IS_FOLDER = Template('--{flag}: "{path}" is a folder, not a file. Give another path.')
PATH_READ_ONLY = Template('--{flag}: "{path}" is read-only. Give another path.')
FOLDER_MISSING = Template('--{flag}: "{path}" is in a folder that does not exist. Give another path.')
FOLDER_READ_ONLY = Template('--{flag}: "{path}" is in a folder that cannot be written to. Give another path.')
NOT_WRITTEN = Template("{path} was not written: {cause}.")


def paths_of(arguments: Namespace) -> dict[str, str]:
    """The files that were asked for, by the name of their flag."""
    return {name: path for name in FILES if (path := getattr(arguments, name, None)) is not None}


def check_paths(arguments: Namespace, start_file: Path | None = None, model_file: Path | None = None) -> None:
    """Refuse a path that would overwrite an input or another output, or that cannot be written."""
    taken = {_identity(arguments.file, 0): Message(AS_INPUT)}
    if start_file:
        taken[_identity(str(start_file), 0)] = Message(AS_START)
    if model_file:
        taken[_identity(str(model_file), 0)] = Message(AS_MODEL)
    paths = paths_of(arguments)
    printers = [f"--{name}" for name, path in paths.items() if path == "-"] + ["--json"] * arguments.json
    if len(printers) > 1:
        raise refusal(TWO_ON_STDOUT, first=printers[0], second=printers[1])
    printed = _identity("-", 1)
    if printed and printed in taken:
        raise refusal(STDOUT_TAKEN, use=taken[printed])
    taken[printed] = Message(AS_STDOUT)
    for name, path in paths.items():
        if path == "-":
            continue
        identity = _identity(path, 1)
        if identity and identity in taken:
            raise refusal(PATH_TAKEN, flag=name, path=path, use=taken[identity])
        taken[identity] = Message(AS_OUTPUT, flag=name)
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
            failures.append(Message(NOT_WRITTEN, path="Standard output" if path == "-" else path, cause=cause))
    if notes and "-" in paths.values():
        write_error(notes)
    if failures:
        raise refusal(SEVERAL_MESSAGES, messages=failures)


def _identity(path: str, descriptor: int) -> object:
    """Equal for all names of one file. None for a pipe or a device, which cannot be overwritten."""
    try:
        status = os.stat(descriptor if path == "-" else path)
    except OSError:
        return None if path == "-" else os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _obstacle(path: str) -> Template | None:
    """The code of the message that says why `path` cannot be written."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or path.endswith(("/", os.sep)):
        return PATH_IS_FOLDER
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return PATH_READ_ONLY
    if is_stream(path):
        return None
    if not target.parent.is_dir():
        return FOLDER_MISSING
    return None if os.access(target.parent, os.W_OK) else FOLDER_READ_ONLY


def _write(path: str, pieces: Iterable[str | bytes]) -> None:
    if path == "-":
        write_output(pieces, is_file=True)
    else:
        write_file(path, pieces)
