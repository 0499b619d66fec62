"""The library's own tests, run by pytest inside the WebAssembly Python that ships."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from bundling.imports import outside_imports
from bundling.stages import ROOT

PYTEST_AND_ITS_NEEDS = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments")
NOT_IN_A_BROWSER = {"sklearn", "scipy", "kmedoids", "hypothesis", "matplotlib", "pandas", "polars", "subprocess"}
NOT_SHIPPED = ("em_core.cli", "em_core.estimators")

RUN_PYTEST = """
import sys
import em_core

assert em_core.__file__.endswith("site-packages/em_core/__init__.pyc"), "This is not the em_core that ships"
sys.path.append(sys.argv[1])
import pytest

# WebAssembly has no file descriptors to capture, and no signals for faulthandler.
options = ["-q", "--tb=short", "--capture=sys", "-pno:faulthandler", "-pno:cacheprovider"]
# To rewrite the assertions would take longer here than most of the tests do.
sys.exit(pytest.main([*options, "--assert=plain", "-m", "not slow", *sys.argv[2:]]))
"""


def runs_in_a_browser(path):
    modules = outside_imports({path.name: path.read_bytes()})["start"]
    return not any(name.partition(".")[0] in NOT_IN_A_BROWSER or name.startswith(NOT_SHIPPED) for name in modules)


@pytest.mark.parametrize("folder", ["core", "io"])
def test_the_tests_of_the_library_pass_in_the_bundle(folder, in_bundle, tmp_path):
    for name in PYTEST_AND_ITS_NEEDS:
        shutil.copytree(Path(import_module(name).__file__).parent, tmp_path / "tools" / name)
    shutil.copy(import_module("py").__file__, tmp_path / "tools")
    files = sorted(filter(runs_in_a_browser, (ROOT / "tests" / folder).glob("test_*.py")))
    assert files

    tools = "/host/" + (tmp_path / "tools").as_posix().replace(":", "").lstrip("/")
    report = in_bundle(RUN_PYTEST, tools, *(path.relative_to(ROOT).as_posix() for path in files)).stdout
    print(report)
    assert re.search(r"^\d+ passed", report, re.MULTILINE)
