"""The recipes, built by their own tools as docs/reference/recipes.md says, and served under a sub-path."""

import os
import subprocess
import sys

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from compat.browsers import find_program
from compat.figure import TIMEOUT_SECONDS
from compat.recipes import HARD_TEXT, Tags, check_figures


def hugo(source, built, url):
    program = find_program("On Debian: apt-get install hugo", "hugo")
    subprocess.run([program, "--minify", "--baseURL", url, "--destination", built], cwd=source, check=True)


def test_hugo(figure, recipe):
    source, built, url = recipe("hugo", "static")
    hugo(source, built, url)
    # The front page shows the post too, at another depth.
    for page in ("", "collapse/"):
        figure.driver.get(url + page)
        check_figures(figure)


def test_hugo_passes_text_on_as_text(recipe):
    source, built, url = recipe("hugo", "static")
    shortcode = f'{{{{< em-lab preset=`{HARD_TEXT}` src="#s=abc" loop=false height="300px" >}}}}'
    (source / "content" / "more.md").write_text(f"---\ntitle: More\n---\n{shortcode}")
    hugo(source, built, url)
    expected = {"preset": HARD_TEXT, "src": "#s=abc", "style": "display:block;height:300px"}
    assert Tags(built / "more" / "index.html").figures == [expected]


def test_mkdocs(figure, recipe):
    source, built, url = recipe("mkdocs", "docs")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", built]
    subprocess.run(command, cwd=source, env={**os.environ, "SITE_URL": url}, check=True)
    driver = figure.driver
    driver.get(url)
    # The theme takes over links once it has read the sitemap.
    read = "return performance.getEntriesByType('resource').some(({ name }) => name.endsWith('sitemap.xml'))"
    WebDriverWait(driver, TIMEOUT_SECONDS).until(lambda _: driver.execute_script(read))
    driver.execute_script("window.samePage = true")
    driver.find_element(By.LINK_TEXT, "The next one").click()
    check_figures(figure)
    assert figure.evaluate("window.samePage"), "The link was not followed by instant navigation"

    # The theme goes to the previous page when the comma key is pressed. In a figure, that key must only step back.
    last = figure.result["iterations"]
    figure.part("[part=plot] canvas").send_keys(",")
    figure.wait_for("el.result.iterations === arg", last - 1)
    driver.find_element(By.CSS_SELECTOR, "[title='Switch to dark']").click()
    figure.part(".root[data-theme=dark]")
    assert driver.current_url == url + "collapse/"


def jekyll(source, built):
    program = find_program("On Debian: apt-get install jekyll", "jekyll")
    # GitHub Pages builds with --safe, which allows no plugins.
    command = [program, "build", "--safe", "--baseurl", "/blog", "--destination", built]
    subprocess.run(command, cwd=source, check=True)


def test_jekyll(figure, recipe):
    source, built, url = recipe("jekyll", ".")
    jekyll(source, built)
    for page in ("", "collapse/"):
        figure.driver.get(url + page)
        check_figures(figure)


def test_jekyll_takes_a_hosted_lab_and_passes_text_on_as_text(recipe):
    source, built, _ = recipe("jekyll", ".")
    (source / "_config.yml").write_text("em_lab: https://example.org/lab/")
    include = '{% include em-lab.html preset=page.text src="#s=abc" loop=false height="300px" %}'
    (source / "more.md").write_text(f"---\ntext: '{HARD_TEXT}'\n---\n{include}")
    jekyll(source, built)
    tags = Tags(built / "more.html")
    assert tags.scripts == ["https://example.org/lab/em-lab.js"]
    assert tags.figures == [{"preset": HARD_TEXT, "src": "#s=abc", "style": "display:block;height:300px"}]


def sphinx(source, built, *options):
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", *options, source, built]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(("builder", "page"), [("html", "notes/collapse.html"), ("dirhtml", "notes/collapse/")])
def test_sphinx(figure, recipe, builder, page):
    source, built, url = recipe("sphinx", "_static")
    assert sphinx(source, built, "--builder", builder).stderr == ""
    assert Tags(built / "index.html").scripts == []
    figure.driver.get(url + page)
    check_figures(figure)

    # The theme goes to the previous page on the left arrow.
    figure.part("[part=plot] canvas").send_keys(Keys.LEFT, Keys.ESCAPE)
    assert figure.driver.current_url == url + page
    figure.type(Keys.LEFT)
    WebDriverWait(figure.driver, TIMEOUT_SECONDS).until(lambda driver: "collapse" not in driver.current_url)


def test_sphinx_takes_a_hosted_lab_writes_text_for_print_and_names_a_missing_scene(recipe):
    source, built, _ = recipe("sphinx", "_static")
    more = source / "more.rst"
    more.write_text(f":orphan:\n\n.. em-lab::\n   :preset: {HARD_TEXT}\n   :src: #s=abc\n")
    assert sphinx(source, built, "--define", "em_lab_url=https://example.org/lab/").stderr == ""
    tags = Tags(built / "more.html")
    assert tags.scripts == ["https://example.org/lab/em-lab.js"]
    assert [(it["preset"], it["src"]) for it in tags.figures] == [(HARD_TEXT, "#s=abc")]

    assert sphinx(source, built / "latex", "--builder", "latex").stderr == ""
    assert "From a poor start" in next((built / "latex").glob("*.tex")).read_text("utf-8")

    more.write_text(":orphan:\n\n.. em-lab::\n   :src: absent.json\n")
    done = sphinx(source, built)
    assert done.returncode and "more.rst:3" in done.stderr and "absent.json" in done.stderr
