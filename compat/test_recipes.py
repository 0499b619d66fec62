"""The two recipes, built by their own tools as docs/recipes.md says, and served under a sub-path."""

import os
import shutil
import subprocess
import sys

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from compat.__main__ import ROOT, WORK
from compat.browsers import program
from compat.reader import PATIENCE


@pytest.fixture
def prepare(serve, tmp_path):
    """`prepare(recipe, folder)` gives a copy with the lab in that folder, where to build it, and where that is seen."""

    def copy(recipe, folder):
        source = shutil.copytree(ROOT / "recipes" / recipe, tmp_path / recipe)
        shutil.copytree(WORK / "site", source / folder / "em-lab")
        return source, tmp_path / "public" / "blog", serve(tmp_path / "public") + "blog/"

    return copy


def check_figures(reader):
    reader.index = 0
    assert reader.result["iterations"] == 0
    reader.press("Play")
    reader.wait_for("el.result.status === 'collapsed'")
    assert reader.ask("el.offsetHeight") == 530

    reader.index = 1
    reader.ask("el.scrollIntoView()")
    reader.wait_for("el.result?.status === 'converged'")
    assert sorted(reader.result["means"]) == [pytest.approx([0.275, 0.3]), pytest.approx([0.725, 0.675])]
    assert reader.ask("el.offsetHeight") == 420
    assert not reader.ask("el.shadowRoot.querySelector('.painting')"), "The figure has lost its `controls`"


def test_hugo(reader, prepare):
    source, built, url = prepare("hugo", "static")
    hugo = program("On Debian: apt-get install hugo", "hugo")
    subprocess.run([hugo, "--minify", "--baseURL", url, "--destination", built], cwd=source, check=True)
    # The front page shows the post too, at another depth.
    for page in ("", "collapse/"):
        reader.driver.get(url + page)
        check_figures(reader)


def test_mkdocs(reader, prepare):
    source, built, url = prepare("mkdocs", "docs")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", built]
    subprocess.run(command, cwd=source, env={**os.environ, "SITE_URL": url}, check=True)
    driver = reader.driver
    driver.get(url)
    # The theme takes over links once it has read the sitemap.
    read = "return performance.getEntriesByType('resource').some(({ name }) => name.endsWith('sitemap.xml'))"
    WebDriverWait(driver, PATIENCE).until(lambda _: driver.execute_script(read))
    driver.execute_script("window.samePage = true")
    driver.find_element(By.LINK_TEXT, "The next one").click()
    check_figures(reader)
    assert reader.ask("window.samePage"), "The link was not followed by instant navigation"

    # The theme turns the page on a comma, and the figure steps back on it.
    last = reader.result["iterations"]
    reader.part("[part=plot] canvas").send_keys(",")
    reader.wait_for("el.result.iterations === arg", last - 1)
    driver.find_element(By.CSS_SELECTOR, "[title='Switch to dark']").click()
    reader.part(".root[data-theme=dark]")
    assert driver.current_url == url + "collapse/"
