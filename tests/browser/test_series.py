"""The time plot: drawing a series, setting a chain's start, and opening rows in order."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core
from tests.browser.dialogs import export, give
from tests.browser.figure import Figure, axe_violations, open_lab


def test_a_drawn_series_with_a_typed_zero_gives_the_librarys_fit(page, site):
    figure = open_lab(page, f"{site}?preset=blank-series")
    box = figure.plot.bounding_box()

    def move(across, down, steps=1):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=steps)

    move(0.1, 0.55)
    page.mouse.down()
    for across, down in ((0.35, 0.55), (0.35, 0.2), (0.6, 0.2)):
        move(across, down, 3)
        page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.up()
    drawn = np.array(figure.scene["points"], float).ravel()
    assert len(drawn) > 150
    assert drawn[-40:].mean() - drawn[:40].mean() > 4

    figure.press("Erase")
    move(0.25, 0.3)
    page.mouse.down()
    page.mouse.up()
    erased = np.array(figure.scene["points"], float).ravel()
    assert len(erased) == len(drawn)
    assert 3 < np.isnan(erased).sum() < 30

    chance = figure.ready().control("textbox", "Chance to go from state 2 to state 1")
    chance.fill("0")
    chance.press("Enter")
    result, scene = figure.play_to_end(), figure.scene
    assert result["transitions"][1] == [0, 1]
    expected = em_core.fit(np.array(scene["points"], float), **scene["settings"])
    assert result["log_likelihood"] == pytest.approx(expected.log_likelihood)
    assert not axe_violations(page)

    figure.press("Mixture")
    figure.wait_until("el.result && !el.result.transitions")
    expect(figure.element.get_by_role("img", name="Diagram of the states")).to_be_visible()
    assert figure.scene["points"] == scene["points"]

    figure.press("Undo")
    figure.wait_until("el.result?.transitions")


def test_symbols_and_a_file_open_in_order_and_only_then_is_the_time_plot_fetched(page, serve, site_files):
    server = serve(site_files)
    figure = open_lab(page, server.url)
    figure.ask("el.step()")

    def is_fetched(words):
        return any(words in site_files.get(path, b"") for path in server.requests if path.endswith(".js"))

    marks = [b"Time runs along the plot. Arrow keys", b"Diagram of the states", b"major earthquakes"]
    assert not any(map(is_fetched, marks))

    figure.press("Open")
    figure.control("textbox", "Or paste or type rows").fill("HHTHHH\n\nTT?THT")
    figure.press("Read as a series")
    expect(figure.element.get_by_role("img", name="Diagram of the states")).to_be_visible()
    scene = figure.ready().scene
    assert (scene["levels"], scene["settings"]["sequences"]) == ([["H", "T"]], [1] * 6 + [2] * 6)
    assert scene["points"][6:9] == [[1], [1], [None]]
    assert list(map(is_fetched, marks)) == [True, True, False]

    # Each walk begins in another state, which a fit that joined them could not know.
    levels = np.repeat([0, 5, 5, 0], 10)
    values = np.round(levels[:, None] + np.random.default_rng(0).normal(size=(40, 2)), 2)
    values[4] = np.nan
    rows = [f"{'ab'[row // 20]},{2000 + row % 20},{x},{y}" for row, (x, y) in enumerate(values)]
    dialog = give(figure, "walks.csv", "\n".join(["who,year,x,y", *rows]).replace("nan", ""))
    figure.switch("The rows are in order")
    expect(dialog.get_by_role("alert")).to_contain_text("line 22")
    figure.choose("Sequences", "who")
    expect(dialog.get_by_label("Notes")).to_contain_text("nothing observed at line 6")
    assert not axe_violations(page)
    figure.press("Plot 40 steps")
    expect(dialog).to_be_hidden()
    result, scene = figure.play_to_end(), figure.scene
    np.testing.assert_array_equal(np.array(scene["points"], float), values)
    assert result["initial"] == pytest.approx([0.5, 0.5], abs=1e-3)

    assert "Viterbi" in export(figure, "Plot alone as SVG").decode()
    assert export(figure, "Points as CSV").decode().splitlines()[::5][:2] == ["x,y,who", ",,1"]
    assert json.loads(export(figure, "Model as JSON"))["settings"]["sequences"] == "who"

    page.reload()
    assert figure.ready().scene == scene


def test_an_embedded_chain_plays_from_its_recording(page, pythonless):
    page.goto(f"{pythonless}embed.html#preset=earthquakes&controls=transport+states")
    figure = Figure(page)
    figure.wait_until("el.step")
    figure.ask("el.step(1000)")
    # Zucchini and MacDonald (2009), table 4.1.
    expect(figure.control("textbox", "Chance to go from state 1 to state 2")).to_have_value("0.072")
    expect(figure.control("textbox", "Chance to go from state 2 to state 1")).to_have_value("0.119")
