"""Each recipe passes on every attribute that docs/reference/embedding.md lists.

MkDocs has no shortcode, and takes plain HTML.
"""

import re
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from compat.__main__ import ROOT
from compat.recipes import Tags
from compat.test_quarto import render
from compat.test_recipes import hugo, jekyll, sphinx

TEXTS = {"preset": "faithful", "controls": "transport chart", "words": "#deutsch", "theme": "dark", "lang": "de"}
FILES = {"src": "mine.json", "recording": "mine.bin"}
SWITCHES = {"autoplay": "1", "loop": "Yes"}
PARAMETERS = " ".join(f'{name}="{value}"' for name, value in (TEXTS | FILES | SWITCHES).items())
SHORTCODE = f"---\ntitle: All\n---\n{{{{< em-lab {PARAMETERS} >}}}}\n"


def write_post(path, text):
    """Write a post, with the files that it names beside it. Each holds its own name."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    for name in FILES.values():
        path.with_name(name).write_text(name)


def check_attributes(built, url, page):
    (figure,) = (it for it in Tags(built / page).figures if it.get("preset") == "faithful")
    figure["controls"] = figure.get("data-controls", figure.get("controls"))
    assert {name: figure.get(name) for name in TEXTS} == TEXTS
    assert SWITCHES.keys() <= figure.keys()
    for attribute, name in FILES.items():
        with urlopen(urljoin(url + page, figure[attribute])) as response:
            assert response.read() == name.encode()


def test_these_checks_cover_every_attribute_in_the_manual():
    table = (
        (ROOT / "docs" / "reference" / "embedding.md")
        .read_text("utf-8")
        .partition("## Attributes")[2]
        .partition("###")[0]
    )
    assert {*re.findall(r"^\| `(.+?)`", table, re.MULTILINE), "lang"} == {*TEXTS, *FILES, *SWITCHES, "data-controls"}


@pytest.mark.parametrize("page", ["index.html", "all/index.html"])
def test_hugo_passes_them_on(recipe, page):
    source, built, url = recipe("hugo", "static")
    write_post(source / "content" / "all" / "index.md", SHORTCODE)
    hugo(source, built, url)
    check_attributes(built, url, page)


def test_jekyll_passes_them_on(recipe):
    source, built, url = recipe("jekyll", ".")
    write_post(source / "all.md", f"---\npermalink: /all.html\n---\n{{% include em-lab.html {PARAMETERS} %}}")
    jekyll(source, built)
    check_attributes(built, url, "all.html")


def test_quarto_passes_them_on(recipe):
    source, built, url = recipe("quarto", ".")
    write_post(source / "posts" / "all.qmd", SHORTCODE)
    render(source, "posts/all.qmd", "--output-dir", built)
    check_attributes(built, url, "posts/all.html")


def test_sphinx_passes_them_on(recipe):
    source, built, url = recipe("sphinx", "_static")
    options = (TEXTS | FILES | dict.fromkeys(SWITCHES, "")).items()
    lines = [":orphan:", "", ".. em-lab::", *(f"   :{name}: {value}" for name, value in options)]
    write_post(source / "all.rst", "\n".join(lines))
    assert sphinx(source, built).stderr == ""
    check_attributes(built, url, "all.html")
