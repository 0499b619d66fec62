"""Volume, shape and orientation as three choices."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.figure import axe_violations, open_lab
from tests.browser.studies import blobs, open_article


def answer(figure, question, name):
    return figure.element.get_by_role("radiogroup", name=question).get_by_role("radio", name=name)


def test_three_choices_name_a_structure_and_the_fit_obeys_it(page, site):
    figure = open_lab(page, site)
    figure.press("Old Faithful")
    expect(figure.element.locator(".structure-choices")).to_have_count(0)
    menu = figure.control("combobox", "Covariance")
    answer(figure, "Shape", "Equal").click()
    expect(menu).to_have_value("VEV")
    answer(figure, "Volume", "Varying").press("ArrowLeft")
    expect(menu).to_have_value("EEV")
    expect(answer(figure, "Volume", "Equal")).to_be_focused()
    figure.play_to_end()
    first, second = np.linalg.eigvalsh(figure.result["covariances"])
    assert first == pytest.approx(second)

    menu.select_option("diag")
    expect(answer(figure, "Orientation", "Axes")).to_be_checked()
    assert not axe_violations(page)


def test_an_embed_takes_taps_and_round_components_have_no_orientation(new_page, site, serve):
    page = new_page(viewport=(390, 844), touch=True)
    figure = open_article(page, site, serve, 'controls="transport covariance"')
    figure.load(blobs(60, [0, 0], [6, 0]), k=2, covariance="VEE")
    expect(answer(figure, "Orientation", "Equal")).to_be_checked()
    answer(figure, "Shape", "Round").tap()
    assert figure.scene["settings"]["covariance"] == "spherical"
    expect(answer(figure, "Orientation", "Varying")).to_be_disabled()
    for radio in figure.element.get_by_role("radio").all():
        box = radio.bounding_box()
        assert min(box["width"], box["height"]) >= 44 and box["x"] + box["width"] <= 390
