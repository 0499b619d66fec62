"""Run pip, npm or venv, and say why it failed."""

import platform
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from bundling.pip_settings import pip_environment
from bundling.stages import BuildError, run

THIS_PYTHON = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
NO_RELEASE = (
    f"The package index offers no such release for {THIS_PYTHON}. "
    "Run the same command with another Python, or check which index pip is set to use."
)

# What the tools print, and what it means. The first match counts: with no connection, pip also finds no release.
CAUSES = {
    r"No space left|not enough space|ENOSPC": "The disk is full. Free some space.",
    r"ensurepip is not|No module named '?(ensurepip|venv)": (
        "This Python lacks its venv module. On Debian and Ubuntu, install python3-venv."
    ),
    r"Permission denied|Access is denied|Read-only file system|EACCES|EPERM|EROFS": (
        "A file or folder named above cannot be written. Check its owner, and close any program that uses it."
    ),
    r"DO NOT MATCH THE HASHES|EINTEGRITY": "A download differs from the file that is pinned, so it was not used.",
    r"subprocess-exited-with-error|metadata-generation-failed|Failed (building|to build)": (
        f"A package has no wheel for {THIS_PYTHON}, and compiling it failed. "
        "If this Python is very new, run the same command with an older one."
    ),
    r"ssl module in Python is not available": "This Python was built without its ssl module. Use another Python.",
    r"CERTIFICATE_VERIFY_FAILED|SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_HAS_EXPIRED": (
        "The server's certificate is not trusted. Check the computer's clock, and the certificate of any proxy."
    ),
    r"connection broken by|ConnectionError|Read timed out|ECONN|ENOTFOUND|ENETUNREACH|EAI_AGAIN|ETIMEDOUT": (
        "The server could not be reached. Check the connection, then run the same command again."
    ),
    r"No matching distribution|requires a different Python": NO_RELEASE,
}


def install(command: Sequence[str | Path], failure: str, env: Mapping[str, str] | None = None) -> None:
    """If the tool fails, show its output, then `failure`, then the cause where the output shows one."""
    try:
        run(command, failure, env)
    except BuildError as error:
        causes = (cause for sign, cause in CAUSES.items() if re.search(sign, str(error)))
        raise BuildError(f"{error} {next(causes, 'The reason is in the output above.')}") from None


def run_pip(command: str, arguments: Sequence[str | Path], failure: str, python: str | Path = sys.executable) -> None:
    """Run `pip COMMAND`, with only those of the user's settings that say how to reach a package index."""
    install([python, "-m", "pip", command, *arguments], failure, pip_environment(python, command))
