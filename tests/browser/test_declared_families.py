"""Families that the page knows only by their declarations."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core
from bench.startup import bytes_to_paint
from tests.browser.dialogs import export
from tests.browser.figure import open_lab

COUNTS = np.random.default_rng(0).negative_binomial(np.repeat([3, 40], 60), 0.5)[:, None] + 1


def load(lab, points, **settings):
    lab.ask(
        "el.load(arg)", {"version": 3, "points": points.tolist(), "settings": {"k": 2, "start": "kmeans", **settings}}
    )
    return lab.ready()


def test_no_file_of_the_page_names_them():
    web = Path(__file__).parents[2] / "web"
    names = re.compile(r"""["'](exponential|gamma|log-normal|negative-binomial)["']""")
    assert [path.name for path in web.rglob("*.js") if names.search(path.read_text("utf-8"))] == []


def test_the_script_that_draws_and_paints_is_under_100_kilobytes(browser, site_files):
    assert bytes_to_paint(browser, site_files) < 100_000


@pytest.mark.parametrize(("family", "columns"), [("gamma", 1), ("negative-binomial", 1), ("log-normal", 2)])
def test_one_is_drawn_moved_by_its_handle_and_fitted_as_the_library_fits_it(page, site, family, columns):
    points = np.hstack([COUNTS, COUNTS[::-1]])[:, :columns]
    lab = load(open_lab(page, site), points, family=family)
    before = lab.scene["settings"]["start"]
    lab.plot.locator("canvas").focus()
    for key in ("m", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    settings = lab.ready().scene["settings"]
    assert settings["start"].keys() == before.keys()
    assert settings["start"] != before
    assert all(settings["start"][name][1] == before[name][1] for name in before)
    assert lab.play_to_end()["objective"] == pytest.approx(em_core.fit(points, **settings).objective)

    paths = re.findall(r'<path[^>]* d="([^"]*)"', export(lab, "Picture as SVG").decode())
    assert sum(path.count("L") > 8 for path in paths) >= 3


def test_one_says_which_value_it_cannot_take(page, site):
    lab = load(open_lab(page, site), np.vstack([COUNTS, [[-2]]]))
    lab.choose("Family", "Gamma")
    expect(lab.element.locator(".problem")).to_contain_text(re.compile("Gamma cannot fit.*Row 121.*above 0.*-2"))
    lab.press("Use Gaussians")
    assert len(lab.result["means"]) == 2


def test_counts_are_offered_the_prior_and_no_floor(page, site):
    lab = load(open_lab(page, site), COUNTS, family="poisson", remedy="floor")
    remedy = lab.control("combobox", "Remedy")
    expect(remedy.locator("option")).to_have_text(["None", "Prior"])
    expect(remedy).to_have_value("none")
    expect(lab.element.get_by_role("slider", name="Strength")).to_have_count(0)
    lab.choose("Remedy", "Prior")
    expected = em_core.fit(COUNTS, **lab.ready().scene["settings"])
    assert lab.play_to_end()["objective"] == pytest.approx(expected.objective)
    assert expected.objective != expected.log_likelihood
