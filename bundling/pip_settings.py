"""Which of the user's settings for pip hold when the build runs pip. It needs only the standard library.

Those that say how to reach a package index do. The others are meant for the user's own packages, and would spoil the
build: `user` and `dry-run` put its tools elsewhere or nowhere, and a `constraint` can forbid the page's NumPy.
"""

import ast
import os
import subprocess
from pathlib import Path

from bundling.stages import BuildError

KEPT = {
    *("index-url", "pypi-url", "extra-index-url", "no-index", "find-links", "uploaded-prior-to"),
    *("proxy", "cert", "client-cert", "trusted-host", "keyring-provider", "no-input"),
    *("timeout", "default-timeout", "retries", "resume-retries"),
    *("cache-dir", "no-cache-dir", "use-feature", "use-deprecated"),
}

# `pip config list` obeys the settings too. With `user` it would list one file only, and with `quiet` nothing.
LIST_EVERYTHING = {f"PIP_{name}": "0" for name in ("USER", "GLOBAL", "SITE", "QUIET", "VERBOSE")}


def pip_environment(python: str | Path, command: str) -> dict[str, str]:
    """Make the environment for `python -m pip COMMAND`, with the kept settings as variables and no settings file."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    in_files = read_settings_files(python, others)
    # A later one wins, as in pip. An index that is named for `install` alone must serve for `download` too.
    settings = [
        *(setting for section in ("global", "install", command) for setting in in_files.get(section, [])),
        *((name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")),
    ]
    kept = {
        f"PIP_{name.upper().replace('-', '_')}": value
        for name, value in settings
        if value and name.lower().replace("_", "-") in KEPT
    }
    return others | kept | {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def read_settings_files(python: str | Path, environment: dict[str, str]) -> dict[str, list[tuple[str, str]]]:
    """Ask pip for the names and values in each section of its files."""
    environment = environment | LIST_EVERYTHING | {"PYTHONIOENCODING": "utf-8"}
    if "PIP_CONFIG_FILE" in os.environ:
        environment["PIP_CONFIG_FILE"] = os.environ["PIP_CONFIG_FILE"]
    command = [python, "-m", "pip", "config", "list"]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BuildError(f"{done.stdout}{done.stderr}\npip could not read its settings: see above.")
    sections: dict[str, list[tuple[str, str]]] = {}
    for line in done.stdout.splitlines():
        key, _, value = line.partition("=")
        section, _, name = key.partition(".")
        sections.setdefault(section, []).append((name, ast.literal_eval(value)))
    return sections
