"""The library and the command replace a file only by a whole one."""

import os
from contextlib import contextmanager

import pytest

import em_core
from em_core.cli.site import write_site

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    """Make the system refuse to write a file past `size` bytes, as a full disk does."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def result():
    return em_core.fit([1.0, 2.0, 4.0], 1, start="points")


def test_saving_on_a_full_disk_keeps_the_model_that_was_there(result, tmp_path):
    path = tmp_path / "model.json"
    path.write_text("earlier work")
    with pytest.raises(OSError, match=r"model\.json"), room_for(50):
        result.save(path)
    assert path.read_text() == "earlier work"
    assert os.listdir(tmp_path) == ["model.json"]


def test_exporting_on_a_full_disk_keeps_the_page_that_was_there(tmp_path):
    write_site(tmp_path, {"index.html": b"earlier page"})
    with pytest.raises(OSError, match=r"index\.html"), room_for(50):
        write_site(tmp_path, {"index.html": bytes(100)})
    assert (tmp_path / "index.html").read_bytes() == b"earlier page"


def test_saving_through_a_link_keeps_the_link_and_the_permissions(result, tmp_path):
    target, link = tmp_path / "model.json", tmp_path / "latest.json"
    target.touch(0o600)
    link.symlink_to(target)
    result.save(link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert em_core.load(target).predict([3.0]).tolist() == [0]


def test_a_read_only_model_is_not_replaced(result, tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    path.write_text("earlier work")
    monkeypatch.setattr(os, "access", lambda *_: False)  # No mode stops root, who may be running the tests.
    with pytest.raises(PermissionError):
        result.save(path)
    assert path.read_text() == "earlier work"
