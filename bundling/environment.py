"""The project's .venv. build.py calls this before any package is installed, so it needs only the standard library."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bundling.installing import NO_RELEASE, THIS_PYTHON, install, run_pip
from bundling.stages import BuildError, say

RECORD = "em-lab-pins.txt"
"""The pins that an environment holds. This file also marks the environment as one that build.py looks after."""

# Prints the same in a Python and in every environment that was made from it.
IDENTITY = "import os, sys; print(ascii((sys.version, os.path.realpath(sys.base_prefix))))"


def prepare_environment(root: Path, pins: Mapping[str, Sequence[str]], groups: Iterable[str]) -> Path:
    """The interpreter of an environment under `root` that is made from this Python and holds the `pins` of `groups`."""
    wanted = {pin for group in groups for pin in pins[group]}
    folder = root / ".venv"
    if not is_ready(folder, wanted) and not may_change(folder):
        folder = root / ".build" / "venv"
        say("Using .build/venv: .venv lacks what is needed, and it is a link or was not made by build.py")
    if is_ready(folder, wanted):
        return python_in(folder)

    if folder.exists() and not is_from_this_python(folder):
        say(f"Replacing {folder.relative_to(root)}, which is broken or was made by another Python")
        remove(folder)
    installed = recorded_pins(folder)
    # If venv or pip stops half way, any package may have changed. An empty record makes the next run start again.
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RECORD).write_text("")
    if not installed:
        say(f"Making a Python environment in {folder.relative_to(root)}")
        install([sys.executable, "-m", "venv", folder], f"Could not make {folder}.")
    say(f"Installing {', '.join(sorted(wanted - installed))}")
    install_pins(python_in(folder), sorted(wanted - installed))
    current = {pin for group in pins.values() for pin in group}
    (folder / RECORD).write_text("\n".join(sorted((installed & current) | wanted)), "utf-8")
    return python_in(folder)


def install_pins(python: Path, pins: list[str]) -> None:
    """Install exactly these releases. One that has no wheel for this Python is taken as a minimum instead."""
    exact = [pin for pin in pins if "==" in pin]
    try:
        wheels_only = [f"--only-binary={pin.partition('==')[0]}" for pin in exact]
        run_pip("install", ["--quiet", "--prefer-binary", *wheels_only, *pins], "pip could not install them.", python)
    except BuildError as error:
        refused = re.search(r"No matching distribution found for (\S+)", str(error))
        if not (str(error).endswith(NO_RELEASE) and refused and refused[1] in exact):
            raise
        say(f"{refused[1]} has no wheel for {THIS_PYTHON}: taking it as a minimum")
        install_pins(python, [pin.replace("==", ">=") if pin == refused[1] else pin for pin in pins])


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def recorded_pins(folder: Path) -> set[str]:
    return set((folder / RECORD).read_text("utf-8").split()) if (folder / RECORD).exists() else set()


def is_ready(folder: Path, wanted: set[str]) -> bool:
    return wanted <= recorded_pins(folder) and is_from_this_python(folder)


def may_change(folder: Path) -> bool:
    """Other clones may use what a link leads to, and an environment that the user made may hold their own packages."""
    if folder.resolve() != folder.parent.resolve() / folder.name:
        return False
    return not folder.exists() or (folder / RECORD).exists() or is_from_this_python(folder)


def is_from_this_python(folder: Path) -> bool:
    return identity(python_in(folder)) == identity(sys.executable)


def identity(python: str | Path) -> bytes | None:
    """Which installation of Python this is, or None if it does not run."""
    try:
        return subprocess.check_output([python, "-I", "-c", IDENTITY], stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except OSError as error:
        raise BuildError(f"Could not remove {folder}: {error}. Delete it, then run the same command again.") from None
