"""The commands of build.py, run inside the environment that it has prepared."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from bundling.runtime import build_runtime, run_in_bundle
from bundling.scripts import write_generated
from bundling.site import build_site
from bundling.stages import BUILD, BUNDLING, ROOT, BuildError, build_lock, say
from bundling.tools import NODE_MODULES, import_linter, install_npm_packages, node

NODE_TESTS = ROOT / "tests" / "web"

# `test --quick` leaves out these folders, and any test that is marked slow.
NEED_THE_SITE = ("tests/browser", "tests/build", "tests/bundle")
SLOW = ("tests/core/oracle", "tests/core/properties")


def site_command(name: str, arguments: list[str]) -> int:
    """`em-lab serve` or `em-lab site`, with a site built from this clone in place of the packaged one."""
    from em_core import InputError

    command = import_module(f"em_core.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"python build.py {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        return int(command.run(parser.parse_args(arguments), build_site))
    except InputError as error:
        say(str(error))
        return 2


def fetch_published_assets(arguments: list[str]) -> int:
    from bundling.published import fetch_assets

    parser = argparse.ArgumentParser(prog="python build.py fetch-assets")
    parser.add_argument("site", metavar="URL", help="the address of the published site")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, for `site DIR` to write into next")
    given = parser.parse_args(arguments)
    count = fetch_assets(given.site, given.folder)
    print(f"Copied {count} assets to {given.folder}." if count else f"No site is published at {given.site} yet.")
    return 0


def packages(arguments: list[str]) -> int:
    from bundling.packages import write_packages

    parser = argparse.ArgumentParser(prog="python build.py packages", description="Nothing is uploaded.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write the wheel and the npm package")
    folder = parser.parse_args(arguments).folder
    if folder.is_file():
        parser.error(f"{folder} is a file. Name a folder.")
    for path in write_packages(folder):
        print(f"Wrote {path}, {path.stat().st_size / 1e6:.0f} MB.")
    return 0


def run_script(arguments: list[str]) -> int:
    if not arguments or not Path(arguments[0]).is_file():
        say("Name a Python file: python build.py run SCRIPT.py [ARGUMENTS]")
        return 2
    with build_lock():
        runtime = build_runtime()
    return run_in_bundle(runtime, arguments).returncode


def call(*command: str | Path) -> int:
    return subprocess.call(command, cwd=ROOT)


def install_development_tools() -> None:
    with build_lock():
        install_npm_packages(development=True)


def prepare_browser_and_site() -> None:
    """Done before pytest starts, which would hide the progress of a first run."""
    from playwright.sync_api import sync_playwright

    from bundling.browser import find_browser

    with sync_playwright() as playwright:
        find_browser(playwright)
    build_site()


def test(arguments: list[str]) -> int:
    """With paths among the arguments, just those tests; with none, all of them, JavaScript's too."""
    install_development_tools()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Hundreds of tests start a Python of their own. Without bytecode, each would compile em_core again.
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(BUILD / "pycache"))
    pytest = [sys.executable, "-m", "pytest"]
    if quick := "--quick" in arguments:
        arguments = [argument for argument in arguments if argument != "--quick"]
        pytest += ["-m", "not slow", *(f"--ignore={folder}" for folder in (*NEED_THE_SITE, *SLOW))]
    paths = [ROOT / argument.partition("::")[0] for argument in arguments if argument.startswith(("tests", "./tests"))]
    if paths:
        in_node = all(path.is_relative_to(NODE_TESTS) for path in paths)
        return test_in_node(paths) if in_node else call(*pytest, *arguments)

    if not quick:
        prepare_browser_and_site()
    failed = test_in_node([NODE_TESTS])
    processes = str(min(2, os.cpu_count() or 1))
    return call(*pytest, "--numprocesses", processes, "--dist", "worksteal", *arguments) or failed


def test_in_node(paths: list[Path]) -> int:
    """Each file is named, because Node 20 takes no patterns and Node 22 no folders."""
    files = sorted(file for path in paths for file in ([path] if path.is_file() else path.rglob("*.test.*js")))
    if not files:
        say(f"There are no JavaScript tests in {', '.join(map(str, paths))}.")
        return 1
    with build_lock():
        write_generated()
    return call(node(), "--test", *files)


def lint(_arguments: list[str]) -> int:
    install_development_tools()
    with build_lock():
        write_generated()
        check_layers = import_linter()
    python = (sys.executable, "-m")
    checks: dict[str, Sequence[str | Path]] = {
        "ruff check": (*python, "ruff", "check"),
        "ruff format": (*python, "ruff", "format", "--check"),
        "Biome": (node(), NODE_MODULES / "@biomejs/biome/bin/biome", "ci", "--error-on-warnings"),
        "mypy": (*python, "mypy"),
        "import-linter": check_layers,
        "tsc": (node(), NODE_MODULES / "typescript/bin/tsc", "--project", "."),
        "oldest browsers": (node(), BUNDLING / "check_browsers.mjs"),
    }
    failed = [name for name, command in checks.items() if call(*command)]
    say(f"Failed: {', '.join(failed)}" if failed else f"Passed: {', '.join(checks)}")
    return int(bool(failed))


def bench(arguments: list[str]) -> int:
    install_development_tools()
    prepare_browser_and_site()
    return call(sys.executable, "-m", "bench", *arguments)


def screenshots(arguments: list[str]) -> int:
    from bundling.screenshots.command import run

    return run(arguments)


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    "serve": partial(site_command, "serve"),
    "site": partial(site_command, "site"),
    "fetch-assets": fetch_published_assets,
    "packages": packages,
    "run": run_script,
    "test": test,
    "lint": lint,
    "bench": bench,
    "screenshots": screenshots,
}

if __name__ == "__main__":
    try:
        sys.exit(COMMANDS[sys.argv[1]](sys.argv[2:]))
    except BuildError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
