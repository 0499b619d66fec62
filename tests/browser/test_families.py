"""The other models in the lab, with real gestures."""

import pytest
from playwright.sync_api import expect

from tests.browser.figure import open_lab


def test_a_line_is_dragged_fitted_and_refused_by_another_family(page, site):
    lab = open_lab(page, f"{site}?preset=collapse-two-points")
    lab.plot.locator("canvas").focus()
    for key in ("m", "ArrowDown", "ArrowDown", "m", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    start = lab.ready().scene["settings"]["start"]
    assert start["intercepts"][0] < 0.3
    assert start["slopes"][0][0] > 0
    assert (start["intercepts"][1], start["slopes"][1]) == (pytest.approx(0.85), [0])

    lab.play_to_end()
    expect(lab.element.locator(".callout")).to_contain_text("collapsed onto a line through 2 points")
    lab.choose("Family", "Poisson")
    expect(lab.element.locator(".problem")).to_contain_text("is not a count")
    lab.press("Use Gaussians")
    assert (len(lab.result["means"]), lab.result["n"]) == (2, 72)

    lab.press("Variational Bayes")
    expect(lab.element.locator(".chart-aside")).to_have_text("It begins at iteration 1.")
    lab.play_to_end()
    expect(lab.element.locator(".chart-aside")).to_have_text("Components in use 3 of 10")
