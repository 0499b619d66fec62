"""`python build.py packages DIR`: the wheel and the npm package, ready to publish. Nothing is uploaded."""

import json
import tempfile
import tomllib
from pathlib import Path

from bundling.installing import run_pip
from bundling.site import build_site
from bundling.stages import ROOT, Files, run, write_files
from bundling.tools import node_and_npm
from em_core.cli.runtime import runtime_of


def npm_package(site: Files) -> Files:
    """What an embed needs, under the element's name and the Python package's version."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    manifest = {
        "name": "em-lab",
        "version": project["version"],
        "description": "The <em-lab> element: live figures of how EM fits a mixture, and how it fails",
        "keywords": [*project["keywords"], "web-component"],
        "author": project["authors"][0]["name"],
        # Ours is MIT, but the package also holds Python, NumPy and Pyodide.
        "license": "SEE LICENSE IN licenses.txt",
        "type": "module",
        "exports": {".": "./em-lab.js", "./*": "./*"},
    }
    return runtime_of(site) | {
        "package.json": f"{json.dumps(manifest, indent=2)}\n".encode(),
        "README.md": Path(__file__).with_name("npm.md").read_bytes(),
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
    }


def write_packages(folder: Path) -> list[Path]:
    """Neither package is written unless both can be built."""
    with tempfile.TemporaryDirectory() as name:
        source, packed = Path(name, "source"), Path(name, "packed")
        write_files(source, npm_package(build_site()))
        run_pip("wheel", ["--no-deps", "--wheel-dir", packed, ROOT], "pip could not build the wheel.")
        run([*node_and_npm()[1], "pack", source, "--pack-destination", packed], "npm could not pack the element.")
        packages = {path.name: path.read_bytes() for path in sorted(packed.iterdir())}
    write_files(folder, packages)
    return [folder / name for name in packages]
