"""The command, run in this process, in a folder that holds faithful.csv and iris.csv."""

import io
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from sklearn.datasets import load_iris

from em_core.cli.main import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def em_lab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    shutil.copy(ROOT / "bundling/data/faithful.csv", tmp_path)
    iris = load_iris()
    rows = [",".join([*map(str, row), iris.target_names[it]]) for row, it in zip(iris.data, iris.target, strict=True)]
    Path("iris.csv").write_text("\n".join(["Sepal.Length,Sepal.Width,Petal.Length,Petal.Width,Species", *rows, ""]))

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
