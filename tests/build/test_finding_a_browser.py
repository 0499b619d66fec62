"""Where the tests' browser comes from. The installers are stand-ins."""

from types import SimpleNamespace

import pytest

from bundling import browser
from bundling.stages import BuildError

PLAYWRIGHT = SimpleNamespace(chromium=SimpleNamespace(executable_path="playwright-chromium"))


@pytest.fixture
def programs(monkeypatch):
    """The programs that the machine has, none at first."""
    names = set()
    monkeypatch.delenv(browser.SETTING, raising=False)
    monkeypatch.setattr(browser.shutil, "which", lambda name: name if name in names else None)
    monkeypatch.setattr(browser.subprocess, "call", lambda command, **_: None)
    return names


def test_the_setting_comes_before_path_and_a_wrong_one_is_an_error(programs, monkeypatch):
    programs.update({"chromium", "my-chrome", "playwright-chromium"})
    assert browser.find_browser(PLAYWRIGHT) == "chromium"
    monkeypatch.setenv(browser.SETTING, "my-chrome")
    assert browser.find_browser(PLAYWRIGHT) == "my-chrome"
    monkeypatch.setenv(browser.SETTING, "misspelt")
    with pytest.raises(BuildError, match="misspelt"):
        browser.find_browser(PLAYWRIGHT)


@pytest.mark.parametrize(("debian", "expected"), [(True, "chromium"), (False, "playwright-chromium")])
def test_with_none_it_installs_one_and_says_so(programs, monkeypatch, capsys, debian, expected):
    def installer(command, **_):
        if "chromium" in command:
            programs.add("chromium" if command[0] == "apt-get" else "playwright-chromium")

    monkeypatch.setattr(browser, "is_root_on_debian", lambda: debian)
    monkeypatch.setattr(browser.subprocess, "call", installer)
    assert browser.find_browser(PLAYWRIGHT) == expected
    assert "installing" in capsys.readouterr().err


def test_a_failed_install_is_an_error_and_not_a_skip(programs):
    with pytest.raises(BuildError, match="Could not install"):
        browser.find_browser(PLAYWRIGHT)
