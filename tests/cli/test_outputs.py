"""The files that the commands write, and those that they must not."""

import errno
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from em_core.cli import products

FIT = "fit faithful.csv -k 2 --start kmeans"


def test_labels_and_responsibilities_agree_with_the_json(em_lab):
    result = json.loads(em_lab(f"{FIT} --json --labels a.csv --responsibilities b.csv").out)
    labels, shares = (np.loadtxt(name, delimiter=",", skiprows=1) for name in ("a.csv", "b.csv"))
    assert labels[:, :2].tolist() == np.loadtxt("faithful.csv", delimiter=",", skiprows=1).tolist()
    assert (labels[:, 2] - 1).tolist() == shares[:, 3:].argmax(axis=1).tolist() == result["labels"]
    assert shares[:, 3:].mean(axis=0) == pytest.approx(result["weights"], abs=1e-4)


def test_labels_on_standard_output_send_the_notes_to_standard_error(em_lab):
    done = em_lab("fit - -k 1 --labels -", b"name,x\n=a,1.5\nb,4\n")
    assert done.out == "name,x,cluster\n'=a,1.5,1\nb,4,1\n"
    assert 'Left out column "name"' in done.err


def test_select_writes_the_labels_of_its_choice(em_lab):
    done = em_lab("select iris.csv -k 4 --algorithm kmeans --truth Species --by ari --labels a.csv")
    assert "the choice is k = 3" in done.out
    assert set(np.loadtxt("a.csv", delimiter=",", skiprows=1, usecols=5)) == {1, 2, 3}


@pytest.mark.filterwarnings("ignore")
def test_the_script_gets_the_same_log_likelihood_from_scikit_learn(em_lab, capsys):
    em_lab(f"{FIT} --script again.py")
    runpy.run_path("again.py")
    assert "-1130.26" in capsys.readouterr().out.splitlines()[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--labels faithful.csv", "is the input"),
        ("--script ./link.csv", "is the input"),
        ("--start start.json --labels start.json", "is the file of --start"),
        ("--labels a.csv --responsibilities ./a.csv", "is the file of --labels too"),
        ("--labels - --json", "both go to standard output"),
        ("--labels absent/a.csv", "does not exist"),
        ("--labels .", "is a folder"),
        ("--labels a.xlsx", "writes CSV"),
        ("--plot a.doc", ".png, .svg or .pdf"),
    ],
)
def test_a_bad_path_is_refused_and_no_file_is_touched(em_lab, flags, message):
    os.link("faithful.csv", "link.csv")
    Path("start.json").write_text('{"means": [[2, 50], [4, 80]]}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = em_lab(f"{FIT} {flags}")
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_file_redirected_to_standard_input_is_not_overwritten(em_lab):
    with open("faithful.csv") as file:
        done = subprocess.run(
            [sys.executable, "-m", "em_core.cli", "fit", "-", "-k", "2", "--labels", "faithful.csv"],
            stdin=file,
            capture_output=True,
            text=True,
            env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
        )
    assert done.returncode == 2
    assert "is the input" in done.stderr


def test_a_full_disk_costs_neither_the_old_file_nor_the_report_nor_the_other_files(em_lab, monkeypatch):
    def half_written(*_, **__):
        yield "eruptions,"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(products, "labelled_csv", half_written)
    Path("a.csv").write_text("earlier work")
    done = em_lab(f"{FIT} --labels a.csv --script again.py")
    assert (done.code, done.err) == (2, "em-lab: a.csv was not written: No space left on device.\n")
    assert "log-likelihood" in done.out
    assert Path("a.csv").read_text() == "earlier work"
    assert sorted(os.listdir()) == ["a.csv", "again.py", "faithful.csv", "iris.csv"]


def test_without_matplotlib_a_plot_is_refused_with_the_cure(em_lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in em_lab(f"{FIT} --plot a.png").err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit odd.csv -k 2 --columns 1 --algorithm kmeans", ["$x^$ <b>", "density", "k-means"]),
        ("""fit odd.csv -k 2 --start '{"means": [[1, 1], [50, 50]]}'""", ["component 2 collapsed onto a point"]),
        ("fit iris.csv -k 3 --start kmeans --columns 1,2,3", ["Sepal.Width", "Petal.Length", "weight"]),
        ("fit faithful.csv -k 2 --census 3", ["of 3 starts collapsed", "-1,130.264"]),
        ("select odd.csv -k 2 --start kmeans --remedy none", ["BIC", "a fit collapsed"]),
    ],
)
def test_a_plot_names_what_it_shows_and_column_names_stay_text(em_lab, line, words):
    Path("odd.csv").write_text("$x^$ <b>,身長\n1,2\n2,1\n0,0\n1.5,0.5\n0.5,3\n50,50\n")
    done = em_lab(f"{line} --quiet --plot a.svg")
    assert (done.code, done.err) == (0, "")
    drawn = "".join(ElementTree.parse("a.svg").getroot().itertext())
    assert [word for word in words if word not in drawn] == []


# In the last two, a byte of the name is the one that Windows-1252 has for a space that does not break.
TOWNS = [("cp1252", "Größe", "Köln"), ("cp1251", "Город", "Южная"), ("cp866", "масса", "ара"), ("cp932", "あい", "あ")]


@pytest.mark.parametrize(("encoding", "name", "town"), TOWNS)
def test_text_in_an_assumed_encoding_goes_back_as_it_came_with_a_note(em_lab, encoding, name, town):
    Path("towns.csv").write_bytes(f"{name},x\n{town},1.5\nOslo,4\n".encode(encoding))
    done = em_lab("fit towns.csv -k 1 --labels a.csv")
    assert Path("a.csv").read_bytes() == f"{name},x,cluster\n{town},1.5,1\nOslo,4,1\n".encode(encoding)
    assert "Assumed the encoding Windows-1252" in done.out and "--encoding" in done.out


@pytest.mark.parametrize(("encoding", "flag"), [("cp1251", "--encoding cp1251"), ("utf-8", ""), ("utf-16", "")])
def test_text_in_a_known_encoding_goes_back_as_utf_8_with_no_note(em_lab, encoding, flag):
    Path("towns.csv").write_bytes("Город,x\nЮжная,1.5\nOslo,4\n".encode(encoding))
    done = em_lab(f"fit towns.csv -k 1 --labels a.csv {flag}")
    assert Path("a.csv").read_bytes() == "Город,x,cluster\nЮжная,1.5,1\nOslo,4,1\n".encode("utf-8-sig")
    assert "Assumed" not in done.out


def test_the_codes_that_a_note_names_can_be_declared_in_one_flag(em_lab):
    content = b"x\n1.5\n-7\n2.5\n-8\n2\n-9\n3\n1\n"
    assert "has -9, -8 and -7 on lines 3, 5 and 7" in em_lab("fit - -k 1", content).out
    assert json.loads(em_lab("fit - -k 1 --missing-values -9,-8,-7 --json", content).out)["means"] == [[2.0]]
