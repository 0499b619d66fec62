"""A family that is written in the Code tab: fitted, dragged, stopped and sent."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core
from bundling.article.examples import scene_link
from bundling.own_examples import RINGS, source_of
from em_core.lab.code.own.loading import load_family
from tests.browser.coding import START_MS, Coding
from tests.browser.figure import Figure, open_lab
from tests.browser.test_article import CRAMPED

SOURCE = source_of("rings")
BODY = "        across, up ="


def card_of(figure):
    return figure.element.get_by_role("group", name="Your own family")


def code_requests(watch):
    return [url for url in watch.requests if re.search(r"\.whl|stdlib", url)]


def test_rings_are_fitted_dragged_stopped_and_reopened_and_run_only_when_asked(new_page, site, watch):
    page = new_page(reduced_motion=True)
    figure = open_lab(page, site + "?exercise=rings")
    code, card = Coding(figure), card_of(figure)
    expect(card).to_contain_text("Run the code")
    figure.press("Play")
    expect(card).to_contain_text("Play needs the code to run first")
    assert not code_requests(watch)

    code.write(SOURCE + "print('it ran')\n")
    figure.press("Run")
    expect(code.output).to_contain_text("it ran", timeout=START_MS)
    figure.wait_until("el.result?.status === 'converged'")
    result, scene = figure.result, figure.scene
    found = sorted([*centre, radius] for centre, radius in zip(result["centre"], result["radius"], strict=True))
    np.testing.assert_allclose(found, RINGS, atol=0.01)
    start = scene["settings"]["start"]
    wanted = em_core.fit(scene["points"], 2, family=load_family(SOURCE), start=start, remedy="none")
    assert result["objective"] == pytest.approx(wanted.objective)
    expect(figure.element.locator(".parameters")).to_contain_text(f"{result['radius'][0]:.3f}")
    expect(figure.tab("Log")).to_contain_text(f"{result['radius'][0]:.3f}")
    expect(figure.tab("Why it works")).to_contain_text("In the M-step the bound rises")

    panel = figure.tab("Choose k")
    panel.get_by_role("button", name="More models").click()
    expect(panel.get_by_role("checkbox", name="Ring")).to_be_checked()
    expect(panel.get_by_role("checkbox", name="Gaussian")).not_to_be_checked()

    figure.tab("Code")
    figure.press("Move")
    page.mouse.move(*figure.ready().at(*result["centre"][0]))
    page.mouse.down()
    page.mouse.move(*figure.at(0.2, 0.3), steps=3)
    page.mouse.up()
    assert figure.result["centre"][0] == pytest.approx([0.2, 0.3], abs=0.01)

    code.write(SOURCE.replace("np.hypot", "np.hypo"))
    figure.press("Run")
    expect(code.results).to_contain_text(re.compile(r"line 18\s*AttributeError"))

    endless = SOURCE.replace(BODY, f"        print('looping')\n        while True: pass\n{BODY}")
    code.write(endless)
    figure.press("Run")
    expect(code.output).to_contain_text("looping")
    figure.press("Stop")
    expect(code.results).to_contain_text("Stopped")
    assert figure.scene["code"]["source"] == endless

    # To another reader the same scene is a stranger's code. It waits, and then comes back to where it was sent.
    page.close()
    watch.requests.clear()
    figure = open_lab(new_page(), site + scene_link(scene))
    expect(card_of(figure)).to_contain_text("came with the scene")
    figure.press("Step")
    assert figure.result is None and not code_requests(watch)
    figure.press("Run")
    expect(Coding(figure).output).to_contain_text("it ran", timeout=START_MS)
    figure.wait_until("el.result?.status === 'converged'")
    assert figure.result == result


def test_the_chapters_figures_wait_for_run_and_have_room(new_page, pythonless, watch):
    page = new_page()
    page.goto(pythonless + "own-model.html")
    for name in ("two-rings", "winds"):
        figure = Figure(page, page.locator(f"#{name} em-lab"))
        figure.element.scroll_into_view_if_needed()
        expect(figure.button("Run the code")).to_be_visible()
    assert not code_requests(watch)
    assert page.evaluate(CRAMPED) == []
