"""The manual, as Markdown and as pages of the site. These tests do not build the rest of the site."""

import json
import re
import subprocess
from html import unescape

import pytest

from bundling.article import ARTICLES
from bundling.course.navigation import add_navigation
from bundling.manual import DOCS, write_manual
from bundling.pages import PAGES
from bundling.scripts import write_generated
from bundling.stages import ROOT, build_lock
from bundling.tools import node

SOURCES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md")]

ADDRESSES = """
import { DIALOGS, TABS } from "./web/shell/catalogue.js";
import { manualAddress } from "./web/shell/manual.js";
console.log(JSON.stringify([...TABS.map(({ id }) => id), ...Object.keys(DIALOGS)].map(manualAddress)));
"""


@pytest.fixture(scope="module")
def manual():
    with build_lock():
        return write_manual()


@pytest.fixture(scope="module")
def pages(manual):
    return add_navigation({path.name: path.read_text("utf-8") for path in PAGES.glob("*.html")} | manual)


def links(html):
    return re.findall(r'<a [^>]*?href="(?!https?:)(.*?)"', html)


def leads_somewhere(pages, link, here=""):
    page, _, anchor = link.partition("#")
    html = pages.get("index.html" if page == "./" else page or here)
    return html is not None and (not anchor or f' id="{anchor}"' in html)


def test_every_link_and_anchor_of_the_pages_leads_somewhere(manual, pages):
    found = [(name, link) for name, html in manual.items() for link in links(html)]
    assert ("manual-teach.html", "manual-explain.html#cures") in found
    assert [(name, link) for name, link in found if not leads_somewhere(pages, link, name)] == []


def test_every_link_of_the_markdown_names_a_file():
    found = [
        (path, link) for path in SOURCES for link in re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text("utf-8"))
    ]
    assert found
    assert [(path.name, link) for path, link in found if not (path.parent / link).exists()] == []


def test_every_page_lists_all_the_others_and_the_essays(manual, pages):
    assert len(manual) == len(list(DOCS.rglob("*.md")))
    assert {*manual, *ARTICLES, "course.html"} <= set(links(pages["manual-glossary.html"]))


def test_every_tab_and_dialog_has_a_section(pages):
    with build_lock():
        write_generated()
    done = subprocess.run([node(), "--input-type=module", "-e", ADDRESSES], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    addresses = json.loads(done.stdout)
    assert "manual-lab.html#the-log" in addresses
    assert [address for address in addresses if not leads_somewhere(pages, address)] == []


def test_formulas_are_typeset_and_no_markup_is_left_as_text(manual):
    assert "<mfrac>" in manual["manual-mathematics.html"]
    for name, html in manual.items():
        prose = unescape(re.sub(r"<(code|math)\b.*?</\1>|<[^>]*>", "", html, flags=re.S))
        assert re.findall(r".*(?:[$\\|`]|\*\*|\]\(|\{\{).*", prose) == [], name
