"""The Explain tab, as a reader uses it."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import multivariate_normal

from tests.browser.figure import axe_violations, open_lab


def test_a_reader_sees_a_collapse_reads_why_and_cures_it_from_the_same_start(page, site):
    lab = open_lab(page, site)
    lab.press("Collapse onto a point")
    collapsed = lab.play_to_end()
    [fault] = collapsed["degenerate"]
    start, name = collapsed["history"][0], fault["component"] + 1

    lab.press("Why?")
    story = lab.element.get_by_role("group", name="What is happening")
    expect(story).to_contain_text(f"Component {name} collapsed onto one point, row {fault['rows'][0] + 1}.")
    expect(story).to_contain_text("singularity of the likelihood")
    thinnest = np.linalg.eigvalsh(collapsed["covariances"][0])[0] ** 0.5
    expect(lab.element.locator(".readings")).to_contain_text(f"1 {thinnest:#.2g}")
    assert not axe_violations(page)
    lab.press("Back")
    expect(story).to_contain_text("About to collapse")

    cures = lab.element.get_by_role("group", name="Cures")
    lab.press("Floor")
    expect(cures).to_contain_text(f"Still degenerate. The likelihood stays finite, but {name} sits on one point")
    floored = lab.result
    assert floored["status"] == "converged"
    assert np.allclose(floored["history"][0]["means"], start["means"], rtol=1e-12)

    lab.press("Lower k")
    expect(cures).to_contain_text("Cured.")
    assert (lab.result["status"], lab.result["degenerate"], lab.scene["settings"]["remedy"]) == (
        "converged",
        [],
        "none",
    )
    assert np.allclose(lab.result["history"][0]["means"], np.delete(start["means"], fault["component"], axis=0))

    lab.press("Prior")
    expect(cures).to_contain_text(f"No collapse, but {name} holds only 1.0 points' worth")
    assert (lab.result["status"], lab.result["degenerate"]) == ("converged", [])
    assert np.allclose(lab.result["history"][0]["covariances"], start["covariances"], rtol=1e-12)
    lab.press("Undo")
    expect(cures).to_contain_text("Cured.")


def test_on_a_phone_points_are_picked_and_worked_through_and_rings_leave_with_the_tab(new_page, site):
    page = new_page(viewport=(390, 844), color_scheme="dark", touch=True, reduced_motion=True)
    lab = open_lab(page, site)
    lab.press("Overlap")
    lab.ask("el.step(2)")
    picture = "el.shadowRoot.querySelector('[part=plot] canvas').toDataURL()"
    plain = lab.ask(picture)
    tab = lab.tab("Explain")
    expect(tab).to_contain_text("(ringed)")
    lab.wait_until(f"{picture} !== arg", plain)
    lab.tab("Log")
    lab.wait_until(f"{picture} === arg", plain)

    lab.tab("Explain")
    expect(tab).to_contain_text("(ringed)")
    result, points = lab.result, np.array(lab.scene["points"])
    parts = zip(result["weights"], result["means"], result["covariances"], strict=True)
    products = np.array([weight * multivariate_normal(mean, shape).pdf(points) for weight, mean, shape in parts])
    shares = products / products.sum(axis=0)
    row, outcome = tab.get_by_label("Row number"), tab.locator("tbody td:last-child").first
    lab.button("Most contested").tap()
    expect(row).to_have_value(str(np.abs(shares[0] - 0.5).argmin() + 1))
    row.fill("7")
    row.press("Enter")
    expect(outcome).to_have_text(f"{shares[0, 6]:#.3g}")
    prior, density, product = map(float, tab.locator("tbody tr").first.locator("td").all_inner_texts()[:3])
    assert (prior * density, product) == pytest.approx([products[0, 6]] * 2, rel=0.01)

    lab.button("Pick on plot").tap()
    page.touchscreen.tap(*lab.at(*points[points[:, 0].argmin()]))
    expect(row).to_have_value(str(points[:, 0].argmin() + 1))
    assert len(lab.scene["points"]) == len(points)
    assert not axe_violations(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
