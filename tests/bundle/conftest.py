import pytest

from bundling.runtime import build_runtime, run_in_bundle
from bundling.stages import ROOT, build_lock


@pytest.fixture(scope="session")
def runtime():
    with build_lock():
        return build_runtime()


@pytest.fixture
def in_bundle(runtime, tmp_path):
    """`in_bundle(source, *arguments)` runs a script in the Python that ships, and returns the finished process."""

    def run(source, *arguments):
        (tmp_path / "script.py").write_text(source, "utf-8")
        command = [str(tmp_path / "script.py"), *arguments]
        done = run_in_bundle(runtime, command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run
