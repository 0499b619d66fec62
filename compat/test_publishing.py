"""The Pages workflow and the two packages, made from a fresh clone of the last commit. Nothing is uploaded."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml

from bundling.stages import write_files
from compat.__main__ import ROOT
from compat.browsers import find_program

WORKFLOW = Path(".github", "workflows", "pages.yml")
OLD_ASSET = "assets/old.js"
OLD_FAITHFUL = pytest.approx(-1130.264, abs=1e-3)  # As mclust finds.


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


@pytest.fixture
def pages(clone, serve, tmp_path):
    """The folder that the workflow would upload, once its own commands have run after an earlier release."""
    shutil.rmtree(clone / "dist" / "site", ignore_errors=True)
    listed = {OLD_ASSET: hashlib.sha256(b"old").hexdigest()}
    record = json.dumps({"current": listed, "previous": {}})
    write_files(tmp_path, {OLD_ASSET: b"old", "em-lab-files.json": record.encode()})
    steps = yaml.safe_load((clone / WORKFLOW).read_text("utf-8"))["jobs"]["build"]["steps"]
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment["SITE"] = serve(tmp_path)
    for command in (step["run"] for step in steps if "run" in step):
        subprocess.run(["bash", "-e", "-c", command], cwd=clone, env=environment, check=True)
    (upload,) = (step for step in steps if step.get("uses", "").startswith("actions/upload-pages-artifact@"))
    return clone / upload["with"]["path"]


@pytest.fixture(scope="session")
def packages(clone):
    subprocess.run([sys.executable, "build.py", "packages", "dist"], cwd=clone, check=True)
    (wheel,), (tarball,) = (clone / "dist").glob("*.whl"), (clone / "dist").glob("*.tgz")
    return wheel, tarball


def test_the_workflow_passes_actionlint():
    subprocess.run([find_program("conda-forge has it.", "actionlint"), WORKFLOW], cwd=ROOT, check=True)


def test_the_workflow_keeps_the_published_assets(pages):
    assert (pages / OLD_ASSET).read_bytes() == b"old"


def test_the_workflows_site_works_under_a_repositorys_name(figure, serve, pages):
    # Pages takes no links, and the upload leaves out hidden files.
    assert not [path for path in pages.rglob("*") if path.is_symlink() or path.name.startswith(".")]
    figure.driver.get(f"{serve(pages.parent)}{pages.name}/?preset=faithful")
    assert figure.result["iterations"] == 0
    figure.press("Play")
    figure.wait_for("el.result.status === 'converged'")
    assert figure.result["log_likelihood"] == OLD_FAITHFUL


def test_the_wheel_passes_twine_and_holds_the_site(packages):
    wheel, _ = packages
    subprocess.run([sys.executable, "-m", "twine", "check", "--strict", wheel], check=True)
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith(".dist-info/METADATA"))).decode()
    assert {"em_core/cli/static/em-lab.js", "em_core/cli/static/licenses.txt", "em_core/widget/lab.js"} < set(names)
    assert not re.findall(r"https?://|\]\(", metadata), "The project has no address for a link to lead to"


def test_the_installed_npm_package_serves_a_figure_to_another_origin(figure, visit, serve, packages, tmp_path_factory):
    wheel, tarball = packages
    project = tmp_path_factory.mktemp("project")
    npm = find_program("On Debian: apt-get install npm", "npm")
    subprocess.run([npm, "install", "--offline", "--no-audit", "--prefix", project, tarball], check=True)
    with tarfile.open(tarball) as archive:
        version = json.load(archive.extractfile("package/package.json"))["version"]
    assert wheel.name.startswith(f"em_mixture_lab-{version}-")

    lab = f"{serve(project)}node_modules/em-lab/"
    visit(f'<script type="module" src="{lab}em-lab.js"></script><em-lab preset="faithful"></em-lab>')
    assert not figure.driver.current_url.startswith(lab.partition("/node_modules")[0])
    assert figure.result["iterations"] == 0
    # No recording has this run, so the package's own Python must make it.
    figure.evaluate("el.load({ version: 1, points: el.scene.points.toReversed(), settings: { k: 2 } })")
    figure.evaluate("el.seek(1000)")
    assert figure.result["log_likelihood"] == OLD_FAITHFUL
