"""`em-lab site DIR` in a folder that may hold other people's files."""

import json

import pytest

from bundling.stages import read_files, write_files
from em_core import InputError
from em_core.cli.main import main
from em_core.cli.site import RECORD, write_site


def release(number):
    return {"index.html": b"page\n%d" % number, f"assets/wheel-{number}/lab.whl": b"%d" % number}


def test_it_keeps_foreign_files_and_the_assets_of_one_earlier_export(tmp_path):
    foreign = {"notes.txt": b"mine", "assets/logo.png": b"mine too"}
    write_files(tmp_path, foreign)
    for number in (1, 2, 3, 3):
        write_site(tmp_path, release(number))
    found = read_files(tmp_path)
    del found[RECORD]
    assert found == foreign | release(2) | release(3)
    assert not (tmp_path / "assets/wheel-1").exists()


@pytest.mark.parametrize("name", ["index.html", "assets", "index.html/inside"])
def test_it_writes_nothing_where_it_would_replace_a_foreign_file(tmp_path, name):
    write_files(tmp_path, {name: b"mine"})
    with pytest.raises(InputError, match="did not write"):
        write_site(tmp_path, release(1))
    assert read_files(tmp_path) == {name: b"mine"}


def test_a_file_edited_since_the_export_is_neither_replaced_nor_removed(tmp_path):
    write_site(tmp_path, release(1))
    (tmp_path / "assets/wheel-1/lab.whl").write_text("patched")
    write_site(tmp_path, release(2))
    write_site(tmp_path, release(3))
    assert (tmp_path / "assets/wheel-1/lab.whl").read_text() == "patched"

    (tmp_path / "index.html").write_text("my title")
    with pytest.raises(InputError, match="edited"):
        write_site(tmp_path, release(4))


def test_line_ends_changed_by_git_are_not_an_edit(tmp_path):
    write_site(tmp_path, release(1))
    (tmp_path / "index.html").write_bytes(b"page\r\n1")
    write_site(tmp_path, release(2))
    assert (tmp_path / "index.html").read_bytes() == b"page\n2"


def test_a_record_that_names_a_file_outside_the_folder_cannot_remove_it(tmp_path):
    write_site(tmp_path, release(1))
    tag = json.loads((tmp_path / RECORD).read_text())["current"]["index.html"]
    write_files(tmp_path / "inner", {RECORD: json.dumps({"current": {"../index.html": tag}, "previous": {}}).encode()})
    write_site(tmp_path / "inner", release(2))
    assert (tmp_path / "index.html").exists()


def test_a_damaged_record_is_named(tmp_path):
    (tmp_path / RECORD).write_text("[]")
    with pytest.raises(InputError, match="damaged"):
        write_site(tmp_path, release(1))


def test_a_file_in_place_of_the_folder_exits_2(tmp_path, capsys):
    (tmp_path / "public").touch()
    assert main(["site", str(tmp_path / "public")]) == 2
    assert "is a file" in capsys.readouterr().err
