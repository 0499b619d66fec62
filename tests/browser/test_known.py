"""The Label tool and the pins."""

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core
from tests.browser.figure import Figure


def test_labels_and_pins_made_on_the_plot_give_the_librarys_fit(page, site):
    page.goto(site)
    figure = Figure(page).ready()
    points = np.array(figure.scene["points"])
    figure.press("Label and pin")
    figure.press("Label as 2")
    page.mouse.click(*figure.at(*points[0]))
    expect(figure.button("Lift 1 known label")).to_be_visible()
    assert figure.scene["settings"]["known"] == {"rows": [[], [0]]}

    page.keyboard.press("3")
    page.mouse.move(*figure.at(0.76, 0.36))
    page.mouse.down()
    page.mouse.move(*figure.at(0.84, 0.36), steps=4)
    page.mouse.up()
    brushed = figure.scene["settings"]["known"]["rows"][2]
    assert len(brushed) > 5
    assert np.abs(points[brushed] - [0.8, 0.36]).max() < 0.1
    page.keyboard.press("Control+z")
    assert figure.scene["settings"]["known"] == {"rows": [[], [0]]}

    figure.ready().press("Pin the mean of component 1")
    expect(figure.button("Lift Pinned: mean 1")).to_be_visible()
    result, settings = figure.play_to_end(), figure.scene["settings"]
    expected = em_core.fit(points, **settings)
    assert result["log_likelihood"] == pytest.approx(expected.log_likelihood)
    assert result["means"][0] == pytest.approx(settings["pins"]["means"][0])
    assert result["n_parameters"] == 15
