"""The articles say only what em_core bears out, and are finished when they reach the site."""

import html
import json
import math
import re
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

import em_core
from bundling.article import ARTICLES, HERE, PLACEHOLDER, compute_findings, fill
from bundling.article.examples import points_of
from bundling.pages import PAGES
from bundling.scripts import WEB
from bundling.stages import BuildError, build_lock
from bundling.tools import node

FIRST, SECOND = (pytest.mark.parametrize("article", [name], scope="module") for name in ("learn.html", "beyond.html"))
BOTH = pytest.mark.parametrize("article", ARTICLES, scope="module")


@pytest.fixture(scope="module")
def source(article):
    return (PAGES / article).read_text("utf-8")


@pytest.fixture(scope="module")
def page(site_files, article):
    return site_files[article].decode()


@pytest.fixture(scope="module")
def prose(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


@pytest.fixture(scope="module")
def findings(article):
    with build_lock():
        return compute_findings(article)


@BOTH
def test_every_claim_is_true_and_stands_in_the_prose(findings, prose):
    assert len(findings.claims) > 5
    assert [words for words, holds in findings.claims.items() if not holds] == []
    assert [words for words in findings.claims if words not in prose] == []


@FIRST
def test_the_criteria_pick_what_the_prose_says(prose):
    assert "BIC, the elbow and the silhouette all pick three, and AIC picks more" in prose
    best = em_core.select(points_of("three-clusters"), 8, remedy="none").best
    assert [best[name].k for name in ("bic", "elbow", "silhouette")] == [3, 3, 3]
    assert best["aic"].k > 3


@FIRST
def test_quoted_numbers_agree_with_those_known_from_elsewhere(findings):
    assert findings.values["faithful_end"] == "−1130.264"  # As mclust finds.
    assert findings.values["spike_gain"] == f"{2 * math.log(10):.1f}"
    assert findings.values["bic_price"] == f"{6 * math.log(240):.1f}"


@SECOND
def test_the_coins_are_quoted_as_their_paper_has_them(findings):
    names = ("row_share", "row_expected", "total_heads", "total_tails", "next", "end")
    assert [findings.values[f"coin_{it}"] for it in names] == ["0.80", "7.2", "21.3", "8.6", "0.71", "0.80 and 0.52"]


@BOTH
def test_no_rate_is_typed_in_and_no_result_goes_unquoted(findings, source):
    assert set(re.findall(r"[\d.]+%", source)) <= {"50%", "100%", "95%"}  # An axis, and the intervals' level.
    assert set(PLACEHOLDER.findall(source)) == set(findings.values)


@BOTH
def test_no_placeholder_or_tex_is_left(page, source):
    assert not re.findall(r"\{\{|\}\}|\\|<merror|temml-error", page)
    assert page.count("<math") == len(re.findall(r"\\[(\[]", source)) > 10


def test_an_unknown_placeholder_stops_the_build():
    with pytest.raises(BuildError, match="quotes rtae"):
        fill("{{rate}} or {{rtae}}", {"rate": "5%"})


def test_faulty_tex_stops_the_build(tmp_path):
    (tmp_path / "page.html").write_text(r"<p>\(\sgima\)</p>")
    done = subprocess.run([node(), HERE / "typeset.mjs", tmp_path / "page.html"], capture_output=True, text=True)
    assert done.returncode
    assert "sgima" in done.stderr


@BOTH
def test_links_resolve_and_reach_every_exercise(article, page, site_files):
    links = [urlsplit(link) for link in re.findall(r'href="([^"]*)"', page)]
    assert {link.netloc + link.query for link in links} == {""}
    assert {link.path for link in links} - {"", "./"} <= set(site_files)
    assert {link.fragment for link in links if not link.path} - {""} <= set(re.findall(r' id="([^"]*)"', page))

    def asked(name):
        return {value for link in links for value in parse_qs(link.fragment).get(name, [])}

    exercises = {"learn.html": {"e-step", "m-step", "log-space", "collapse", "k-means"}}
    exercises |= {"beyond.html": {"poisson-m-step"}, "sequences.html": {"forward"}, "own-model.html": {"total"}}
    assert asked("exercise") == exercises.get(article, set())
    assert asked("preset") - {"blank-series"} <= {
        it["id"] for it in json.loads((WEB / "generated" / "presets.json").read_bytes())
    }


def test_the_fonts_are_small_and_ship_with_their_licences(site_files):
    assert 0 < sum(len(content) for name, content in site_files.items() if name.endswith(".woff2")) < 120_000
    for package in (b"stix-two-math", b"stix-two-text", b"temml"):
        assert package in site_files["licenses.txt"]
