"""The course leads through every article, and no link or released anchor is broken."""

import re
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest

from bundling.article import ARTICLES
from bundling.course.chapters import CHAPTERS, CONTENTS, find_stretch
from bundling.scripts import WEB
from bundling.stages import BuildError

RELEASED_ANCHORS = {
    "learn.html": "opening title-figure mixtures heights steps geyser bound why climb mirror ridges slow collapse "
    "onto-a-point onto-a-line rates census cures race cure-rates foothill k-means switches breakers agreements units "
    "k-medoids outlier choosing-k criteria paint canvas reading colophon",
    "beyond.html": "opening binomial coins digits poisson notices student-t tails noise clutter lines cross missing "
    "gaps variational fading reading colophon",
}


@pytest.fixture(scope="module")
def pages(site_files):
    return {name: site_files[name].decode() for name in (CONTENTS, *ARTICLES)}


def ids_in(html):
    return re.findall(r' id="([^"]*)"', html)


@pytest.mark.parametrize("page", RELEASED_ANCHORS)
def test_every_released_anchor_is_still_there(pages, page):
    assert set(RELEASED_ANCHORS[page].split()) <= set(ids_in(pages[page]))


def test_every_link_anchor_and_picture_leads_somewhere(pages, site_files):
    generated = "".join(
        (WEB / "generated" / name).read_text("utf-8") for name in ("presets.json", "exercises.json", "own-texts.json")
    )
    in_the_lab = {*re.findall(r'"id":"([\w-]+)"', generated), "blank", "blank-series"}

    def leads_somewhere(address, here):
        link = urlsplit(address)
        if link.path == "./":
            return {value for values in parse_qs(link.fragment).values() for value in values} <= in_the_lab
        target = site_files.get(link.path or here)
        return target is not None and (not link.fragment or link.fragment in ids_in(target.decode()))

    pattern = re.compile(r'<(?:a|img|source) [^>]*?(?:href|src|srcset)="([^"]*)"')
    found = {(address, name) for name, html in pages.items() for address in pattern.findall(html)}
    assert {("learn.html#steps", CONTENTS), ("./#preset=casino", "sequences.html")} <= found
    assert [link for link in found if not leads_somewhere(*link)] == []


def test_no_page_repeats_an_id_or_keeps_an_unfilled_comment(pages):
    for name, html in pages.items():
        assert len(ids_in(html)) == len(set(ids_in(html))), name
        assert "<!--" not in html, name
        assert f'<a href="{CONTENTS}" aria-current' in html, name


def test_next_and_previous_go_through_every_article_in_the_order_of_the_contents(pages):
    listed = re.findall(r'<h3><a href="([^"]*)"', pages[CONTENTS])
    assert {urlsplit(address).path for address in listed} == set(ARTICLES)

    def first_link_after(address, kind):
        page, _, anchor = address.partition("#")
        rest = pages[page].partition(f'<section id="{anchor or "opening"}"')[2]
        return re.search(rf'<a href="([^"]*)" class="{kind}"', rest)[1]

    assert [first_link_after(address, "next") for address in listed] == [*listed[1:], CONTENTS]
    assert [first_link_after(address, "prev") for address in listed] == [CONTENTS, *listed[:-1]]


def test_every_chapter_has_a_live_figure_and_ends_with_its_question(pages):
    for chapter in CHAPTERS:
        html = pages[chapter.page]
        text, _, ending = html[find_stretch(chapter, html)].partition('class="chapter-end"')
        assert "<em-lab" in text, chapter.title
        assert chapter.question in ending, chapter.title
        assert "<section" not in ending, chapter.title


def test_a_picture_has_a_dot_for_each_row_of_its_example_in_either_theme(site_files):
    papers = []
    for theme in ("light", "dark"):
        [name] = [name for name in site_files if name.startswith(f"assets/chapter-earthquakes-{theme}")]
        picture = ElementTree.fromstring(site_files[name])
        assert len(picture.findall(".//*[@class='points']/{*}circle")) == 2006 - 1900 + 1
        papers.append(picture.find("{*}rect").get("fill"))
    assert papers == ["#ffffff", "#1c1f27"]


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ('<section id="mixtures"></section>', 'at "steps", but learn.html has no such section'),
        ('<section id="steps"></section><section id="mixtures"></section>', "in the order of its sections"),
    ],
)
def test_a_list_that_does_not_match_its_page_stops_the_build(html, cause):
    with pytest.raises(BuildError, match=cause):
        find_stretch(CHAPTERS[0], html)
