"""Making .venv and installing into it, with the real pip and npm and no network."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from bundling import environment, stages, tools
from bundling.archives import zipped
from bundling.environment import RECORD, prepare_environment
from bundling.installing import install, run_pip
from bundling.pins import download_wheels
from bundling.stages import BuildError, read_files, write_files
from bundling.tools import find_program, node_and_npm

THIS_ABI = "py3-none-any"
OLDER_ABI = "cp39-cp39-any"


def wheel(name, version, tags=THIS_ABI):
    info = f"{name}-{version}.dist-info"
    files = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tags}\n".encode(),
        f"{info}/RECORD": b"",
    }
    return {f"{name}-{version}-{tags}.whl": zipped(files)}


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """All that pip can find: `example` 1 for an older Python only, and 2 for any; `other` 1 and 2 for any."""
    wheels = wheel("example", 1, OLDER_ABI) | wheel("example", 2) | wheel("other", 1) | wheel("other", 2)
    write_files(tmp_path / "index", wheels)
    for name in [name for name in os.environ if name.startswith("PIP_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", (tmp_path / "index").as_uri())
    return tmp_path / "index"


@pytest.fixture
def dead_server():
    """The address of a port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def test_only_a_pin_with_no_wheel_is_taken_as_a_minimum(tmp_path, capsys):
    with pytest.raises(BuildError, match=r"offers no such release for Python 3\.") as failure:
        prepare_environment(tmp_path, {"site": ["example==3"]}, ["site"])
    assert "connection" not in str(failure.value)

    arguments = (tmp_path, {"site": ["example==1", "other==1"]}, ["site"])
    prepare_environment(*arguments)
    installed = {path.stem for path in tmp_path.glob(".venv/**/site-packages/*.dist-info")}
    assert {"example-2", "other-1"} <= installed
    assert "example==1 has no wheel" in capsys.readouterr().err

    prepare_environment(*arguments)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("place", ["variables", "global", "install"])
def test_the_users_settings_for_pip_say_where_packages_come_from_and_nothing_else(index, tmp_path, monkeypatch, place):
    write_files(tmp_path, {"constraints.txt": b"other==1", "requirements.txt": b"example==9"})
    settings = {
        **dict.fromkeys(("user", "require-virtualenv", "require-hashes", "dry-run", "no-index"), "yes"),
        **dict.fromkeys(("target", "prefix", "root"), tmp_path / "elsewhere"),
        "constraint": tmp_path / "constraints.txt",
        "requirement": tmp_path / "requirements.txt",
        "no-binary": ":all:",
        "quiet": 3,
        "find-links": index.as_uri(),
    }
    if place == "variables":
        for name, value in settings.items():
            monkeypatch.setenv(f"PIP_{name.upper().replace('-', '_')}", str(value))
    else:
        lines = [f"[{place}]", *(f"{name} = {value}" for name, value in settings.items())]
        (tmp_path / "pip.conf").write_text("\n".join(lines))
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        monkeypatch.delenv("PIP_FIND_LINKS")
    monkeypatch.setattr(stages, "BUILD", tmp_path / "build")

    assert (tools.install_tool("tool", "other==2", "") / "other-2.dist-info").is_dir()
    wanted = (index / f"other-2-{THIS_ABI}.whl").read_bytes()
    assert download_wheels("wheels", {"other==2": hashlib.sha256(wanted).hexdigest()})["other"].read_bytes() == wanted
    assert not (tmp_path / "elsewhere").exists()


def test_the_environment_is_filled_although_pip_is_set_to_install_for_the_user(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_USER", "yes")
    prepare_environment(tmp_path, {"site": ["other==1"]}, ["site"])
    assert list(tmp_path.glob(".venv/**/site-packages/other-1.dist-info"))


def test_the_users_settings_for_npm_cannot_leave_out_a_package(tmp_path, monkeypatch):
    manifest = {"name": "project", "optionalDependencies": {"program": "file:program"}}
    program = b'{"name": "program", "version": "1.0.0"}'
    write_files(tmp_path, {"package.json": json.dumps(manifest).encode(), "program/package.json": program})
    subprocess.run([*node_and_npm()[1], "install", "--package-lock-only", "--offline"], cwd=tmp_path, check=True)
    for name, value in {"omit": "optional", "global": "true", "dry_run": "true", "offline": "true"}.items():
        monkeypatch.setenv(f"npm_config_{name}", value)
    for module in (stages, tools):
        monkeypatch.setattr(module, "ROOT", tmp_path)
    monkeypatch.setattr(tools, "NODE_MODULES", tmp_path / "node_modules")
    tools.install_npm_packages()
    assert (tmp_path / "node_modules/program/package.json").exists()


THIS_PYTHON = f'#!/bin/sh\nexec "{sys.executable}" "$@"'
OTHER_PYTHONS = ["#!/bin/sh\necho another Python", "#!/bin/sh\nexit 1", "#!/removed/python"]


def make_environment(folder, interpreter, record):
    files = {"bin/python": interpreter.encode(), "lib/old.py": b""} | ({RECORD: record.encode()} if record else {})
    write_files(folder, files)
    (folder / "bin/python").chmod(0o755)
    return files


@pytest.fixture
def tools_run(monkeypatch):
    """The names of the modules that would have been run, in place of running them."""
    names = []
    monkeypatch.setattr(environment, "install", lambda command, _failure: names.append(command[2]))
    monkeypatch.setattr(environment, "run_pip", lambda *_: names.append("pip"))
    return names


@pytest.mark.parametrize("interpreter", OTHER_PYTHONS)
def test_a_foreign_or_broken_environment_is_replaced_whatever_its_record_says(tmp_path, tools_run, interpreter):
    make_environment(tmp_path / ".venv", interpreter, "example==2")
    assert prepare_environment(tmp_path, {"site": ["example==2"]}, ["site"]).is_relative_to(tmp_path / ".venv")
    assert tools_run == ["venv", "pip"]
    assert not (tmp_path / ".venv/lib/old.py").exists()


@pytest.mark.parametrize(
    ("linked", "interpreter", "record", "used"),
    [
        (True, THIS_PYTHON, "example==2", ".venv"),
        (True, THIS_PYTHON, "example==1", ".build/venv"),
        (True, OTHER_PYTHONS[0], "example==2", ".build/venv"),
        (False, OTHER_PYTHONS[0], None, ".build/venv"),
    ],
)
def test_a_linked_environment_and_the_users_own_are_never_changed(
    tmp_path, tools_run, linked, interpreter, record, used
):
    folder = tmp_path / ("shared" if linked else ".venv")
    files = make_environment(folder, interpreter, record)
    if linked:
        (tmp_path / ".venv").symlink_to(folder)
    assert prepare_environment(tmp_path, {"site": ["example==2"]}, ["site"]).is_relative_to(tmp_path / used)
    assert tools_run == ([] if used == ".venv" else ["venv", "pip"])
    assert read_files(tmp_path / ".venv") == files


def test_a_package_that_does_not_compile_is_not_blamed_on_the_connection(index, tmp_path):
    source = tmp_path / "example-3"
    project = b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    write_files(source, {"pyproject.toml": project, "backend.py": b"raise SystemExit('Unknown compiler')"})
    shutil.make_archive(index / source.name, "gztar", tmp_path, source.name)
    with pytest.raises(BuildError, match=r"(?s)Unknown compiler.*has no wheel for Python 3\."):
        run_pip("install", ["--dry-run", "example==3"], "It failed.")


def test_a_server_that_does_not_answer_is_named_as_the_cause(dead_server, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--dry-run",
        "--retries=1",
        f"--index-url={dead_server}",
        "example==4",
    ]
    npm = [*node_and_npm()[1], "view", "example", "--fetch-retries=0", "--noproxy=*", f"--registry={dead_server}"]
    for command in (pip, npm):
        with pytest.raises(BuildError, match=r"It failed\. The server could not be reached"):
            install(command, "It failed.")


def test_on_windows_npm_is_the_batch_file_and_not_the_shell_script_beside_it(tmp_path, monkeypatch):
    for name in ("npm", "npm.cmd", "node.exe"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_program("npm", windows=True) == str(tmp_path / "npm.cmd")
    assert find_program("node", windows=True) == str(tmp_path / "node.exe")


def test_an_unknown_failure_shows_the_output_and_guesses_no_cause():
    with pytest.raises(BuildError, match=r"^Something new\n\nIt failed\. The reason is in the output above\.$"):
        install([sys.executable, "-c", "raise SystemExit('Something new')"], "It failed.")
