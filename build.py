"""Set up, build, serve and test EM Lab from a clone.

    python build.py serve [FILE] [--port N] [--no-browser]   build the lab and open it
    python build.py site [--runtime-only] DIR                write the static site, or only what embeds need
    python build.py fetch-assets URL DIR                     copy a published site's assets, for `site DIR` to keep
    python build.py packages DIR                             write the wheel and the npm package to DIR
    python build.py test [PYTEST ARGUMENTS]                  run the tests, those in a browser too
    python build.py test --quick                             run the quick ones, with no browser and no site
    python build.py lint                                     run the linters, type checkers and other static checks
    python build.py bench                                    measure speed and size beside peers
    python build.py screenshots [PART ...] [--out DIR]       write contact sheets of the tabs, dialogs and figures
    python build.py run SCRIPT.py [ARGUMENTS]                run a script in the WebAssembly Python that ships

Each makes .venv and fetches what it needs on first use.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent

# The dependency groups of pyproject.toml that each command needs.
GROUPS = {
    "serve": ["site"],
    "site": ["site"],
    "fetch-assets": ["site"],
    "packages": ["site"],
    "run": ["site"],
    "test": ["site", "dev"],
    "lint": ["site", "dev"],
    "bench": ["site", "dev", "bench"],
    "screenshots": ["site", "dev"],
}


def python_with(groups: "list[str]") -> Path:
    """The Python in .venv, with the packages of `groups`. The imports wait until Python's version has been checked."""
    import tomllib

    from bundling.environment import prepare_environment
    from bundling.lock import locked
    from bundling.stages import BUILD, BuildError

    pins = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    try:
        with locked(BUILD / "environment.lock"):
            return prepare_environment(ROOT, pins, groups)
    except BuildError as error:
        sys.exit(str(error))


def main(arguments: "list[str]") -> int:
    if __spec__ is not None:
        sys.exit("`python -m build` finds this file instead of the build tool. For a wheel, run `pip wheel .`")
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"EM Lab needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0] not in GROUPS:
        print(__doc__, file=sys.stderr)
        return 2

    python = python_with(GROUPS[arguments[0]])
    # -P keeps the caller's folder off the import path, where a file such as random.py would shadow a module.
    command = [str(python), "-P", "-m", "bundling", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    if os.name == "nt":
        return subprocess.call(command, env=environment)
    # Replacing this process means that whoever stops it stops the server too.
    return os.execve(python, command, environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
