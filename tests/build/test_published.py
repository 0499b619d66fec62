"""`python build.py fetch-assets`, by which a build in an empty folder keeps the published site's assets."""

import pytest

from bundling.published import fetch_assets
from bundling.stages import BuildError, read_files, write_files
from em_core.cli.site import RECORD, write_site
from tests.browser.servers import FileServer
from tests.build.test_site_export import release


@pytest.fixture
def host():
    with FileServer(prefix="/lab/") as server:
        yield server


def publish(host, folder, number):
    fetch_assets(host.url.rstrip("/"), folder)
    write_site(folder, release(number))
    host.files = read_files(folder)


def test_builds_in_empty_folders_keep_the_assets_of_one_earlier_release(host, tmp_path):
    for run, number in enumerate((1, 2, 3, 3)):
        publish(host, tmp_path / str(run), number)
    del host.files[RECORD]
    assert host.files == release(2) | release(3)


@pytest.mark.parametrize(
    ("name", "message"), [(RECORD, "not the record of an export"), ("assets/wheel-1/lab.whl", "not the file")]
)
def test_a_wrong_answer_is_named_and_leaves_nothing_in_the_way_of_the_export(host, tmp_path, name, message):
    publish(host, tmp_path / "first", 1)
    host.files[name] = b"<!doctype html>Sign in"
    with pytest.raises(BuildError, match=message):
        fetch_assets(host.url, tmp_path / "second")
    assert read_files(tmp_path / "second") == {}


def test_a_server_that_fails_is_not_taken_for_one_with_no_site(host, tmp_path):
    host.intercept = lambda _, handler: handler.reply("", 503)
    with pytest.raises(BuildError, match="503"):
        fetch_assets(host.url, tmp_path)


def test_a_folder_that_holds_files_is_left_alone(host, tmp_path):
    write_files(tmp_path, {RECORD: b"mine"})
    with pytest.raises(BuildError, match="not an empty folder"):
        fetch_assets(host.url, tmp_path)
    assert read_files(tmp_path) == {RECORD: b"mine"}
