"""The tabs and dialogs with a hidden Markov model. Expected numbers come from the library, outside the page."""

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core
from tests.browser.boxes import FAULTS
from tests.browser.coding import Coding
from tests.browser.figure import Figure, open_lab
from tests.browser.hosting import article
from tests.code_tab.texts import solution

PICTURE = "el.shadowRoot.querySelector('[part=plot] canvas').toDataURL()"


def library_fit(scene, rows=slice(None), **settings):
    start = scene["settings"]["start"]
    return em_core.fit(np.array(scene["points"])[rows], 2, model="hmm", family="poisson", start=start, **settings)


def shown(number):
    return f"{number:.3f}".replace("-", "\N{MINUS SIGN}")


def expect_arithmetic(lab, posteriors):
    """Hold the table of the picked time to the library's posterior, and return that time's row."""
    working = lab.element.get_by_role("group", name="Past × present × future")
    expect(working.locator("tfoot td").last).to_have_text("1")
    row = int(working.get_by_role("spinbutton").input_value()) - 1
    expect(working.get_by_role("heading")).to_contain_text(f"year {1900 + row}")
    cells = working.locator("tbody td").all_inner_texts()
    table = np.array([float(cell.replace("\N{MINUS SIGN}", "-")) for cell in cells]).reshape(2, 5)
    assert table[:, :3].prod(axis=1) == pytest.approx(table[:, 3], rel=0.02)
    assert table[:, 4] == pytest.approx(posteriors[row], rel=0.01)
    return row


def test_an_embedded_figure_shows_both_passes_and_the_arithmetic_of_a_time(new_page, site, serve):
    body = '<em-lab preset="earthquakes" controls="halves explain"></em-lab>'
    page = new_page(viewport=(390, 844))
    page.goto(serve({"index.html": article(site, body)}).url)
    lab = Figure(page).ready()
    posteriors = library_fit(lab.scene, max_iter=0).predict_proba()
    lab.switch("E and M apart")
    expect(lab.button("Forward")).to_be_disabled()
    lab.press("Step")
    for name in ("Forward", "Backward"):
        expect(lab.button(name)).to_have_attribute("aria-pressed", "true")
    plot, strip = lab.plot.bounding_box(), lab.element.locator(".passes").bounding_box()
    assert strip["y"] >= plot["y"] + plot["height"] and plot["width"] > 300
    assert lab.element.locator(".passes").evaluate(FAULTS) == []

    lab.press("Pick on plot")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    by_keys = expect_arithmetic(lab, posteriors)
    lab.plot.click(position={"x": 0.75 * plot["width"], "y": 20})
    expect(lab.element.get_by_role("spinbutton", name="Row number")).not_to_have_value(str(by_keys + 1))
    assert int(lab.element.get_by_role("spinbutton", name="Row number").input_value()) > by_keys + 1


def test_each_tab_has_the_chains_own_numbers_and_the_exercise_drives_the_run(new_page, site):
    lab = open_lab(new_page(reduced_motion=True), site + "#preset=earthquakes")
    scene = lab.scene
    fit = library_fit(scene)

    lab.switch("E and M apart")
    lab.press("Step")
    expect(lab.button("Forward")).to_have_attribute("aria-pressed", "true")
    assert lab.plot.bounding_box()["width"] > 700
    for name in ("Future alone", "Backward"):
        before = lab.ready().ask(PICTURE)
        lab.press(name)
        lab.wait_until(f"{PICTURE} !== arg", before)
    lab.switch("E and M apart", on=False)

    lab.press("Work it by hand")
    lab.press("Use the first 8 rows")
    forward = lab.element.get_by_role("dialog").get_by_role("table").first
    expect(forward.locator("tbody tr")).to_have_count(8)
    likelihood = float(forward.locator("tbody td").last.inner_text().replace("\N{MINUS SIGN}", "-"))
    assert np.log(likelihood) == pytest.approx(library_fit(scene, slice(8), max_iter=0).log_likelihood, abs=1e-3)
    lab.page.keyboard.press("Escape")
    lab.press("Undo")

    compare = lab.tab("Compare")
    lab.press("Finish all")
    mixture = em_core.fit(scene["points"], 2, family="poisson")
    for result in (mixture, fit):
        expect(compare).to_contain_text(shown(result.log_likelihood))

    choose = lab.tab("Choose k")
    choose.get_by_role("spinbutton", name="Highest k").fill("2")
    lab.page.keyboard.press("Enter")
    expect(choose).to_contain_text("BIC picks the chain with k = 2.")
    expect(choose).to_contain_text(f"the mixture with k = 2, behind by {mixture.bic - fit.bic:.1f}")

    lab.tab("Code")
    coding = Coding(lab)
    lab.control("combobox", "Exercise").select_option("forward")
    expect(coding.check("Not yet.")).to_contain_text("judges each step alone")
    coding.write(solution("forward"))
    driven = coding.run_to_end()
    assert driven["log_likelihood"] == pytest.approx(fit.log_likelihood)
    assert driven["transitions"] == pytest.approx(np.array(fit.transitions))
    lab.press("Mixture")
    expect(coding.chip).to_be_hidden()
    assert "transitions" not in lab.result

    lab.press("The dishonest casino")
    lab.press("Mixture")
    expect(lab.tab("Code")).to_contain_text("has no code to change")
