"""Figures play from recordings while Python is held back, and Python takes over from them."""

import threading

import pytest
from playwright.sync_api import expect

from tests.browser.dialogs import copied
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import HEAD
from tests.browser.servers import CORS

PIXELS = """(canvas) => {
    const copy = new OffscreenCanvas(160, 100).getContext("2d");
    copy.drawImage(canvas, 0, 0, 160, 100);
    return [...copy.getImageData(0, 0, 160, 100).data];
}"""


@pytest.fixture
def held(serve, site_files):
    """A server of the site that sends Python only after `release()`."""
    server, released = serve(site_files, CORS), threading.Event()
    server.intercept = lambda path, _: path.startswith("assets/worker-") and not released.wait()
    server.release = released.set
    yield server
    released.set()


def recordings(server):
    return [path for path in server.requests if path.startswith("assets/run-")]


def test_a_preset_plays_before_python_is_up_and_python_takes_over_unseen(new_page, held):
    page = new_page(reduced_motion=True)
    page.goto(f"{held.url}embed.html?preset=collapse-point&controls=speed+chart+log")
    figure = Figure(page)
    figure.ask("{ el.ready.then(() => (window.up = true)); await el.step(2) }")
    assert figure.ask("el.result.iterations") == 2
    figure.choose("Speed", "30 a second")
    figure.press("Play")
    expect(figure.element.locator(".transport .status")).to_have_text("collapsed")
    expect(figure.element.locator(".callout")).to_be_visible()
    expect(figure.element.locator(".chart-body svg").first).to_be_visible()
    end = figure.ask("el.result")
    expect(figure.button(f"Go to iteration {end['iterations']}")).to_be_attached()
    figure.element.get_by_role("slider", name="Iteration").fill("4")
    figure.wait_until("el.result.iterations === 4")
    figure.ask("el.step(0)")
    recorded, picture = figure.ask("el.result"), figure.plot.locator("canvas").first.evaluate(PIXELS)
    assert len(recordings(held)) == 1
    assert not page.evaluate("window.up")

    figure.ask("{ window.steps = 0; el.addEventListener('em-step', () => steps++) }")
    held.release()
    assert figure.result == recorded
    assert page.evaluate("[up, steps]") == [True, 0]
    live = figure.plot.locator("canvas").first.evaluate(PIXELS)
    assert sum(abs(a - b) for a, b in zip(picture, live, strict=True)) / len(live) < 0.5
    figure.ask("{ await el.load({...el.scene, position: {}}); await el.step(1000) }")
    assert figure.result == end


@pytest.mark.parametrize("article", ["learn.html", "beyond.html"])
def test_every_figure_of_an_article_steps_without_python(new_page, held, article):
    page = new_page(reduced_motion=True)
    page.goto(held.url + article)
    figures = page.locator("em-lab:not([preset=blank])")
    Figure(page).wait_until("el.step")
    assert len(recordings(held)) <= 1
    for element in figures.all():
        assert Figure(page, element).ask("(await el.seek(1), el.result.iterations)") == 1
    if article == "beyond.html":
        expect(page.locator("em-lab[preset=two-coins] .expected tfoot")).to_contain_text("M-step 2")


def test_a_recording_has_the_curves_that_python_traces(new_page, held):
    page = new_page(reduced_motion=True)
    page.goto(f"{held.url}embed.html?preset=waiting-times")
    figure = Figure(page)
    figure.ask("el.step(2)")
    canvas = figure.plot.locator("canvas").first
    recorded = canvas.evaluate(PIXELS)
    held.release()
    assert figure.result["iterations"] == 2
    assert max(abs(a - b) for a, b in zip(recorded, canvas.evaluate(PIXELS), strict=True)) < 8


def test_the_title_simulation_counts_no_recorded_run(page, held):
    # The loop's pauses pass quickly, and the limit on a stalled download does not.
    page.add_init_script("{ const wait = setTimeout; setTimeout = (it, ms) => wait(it, ms < 5000 ? ms / 40 : ms) }")
    page.goto(f"{held.url}embed.html?autoplay=1&loop=1")
    figure = Figure(page)
    note_end = "({ detail }) => detail.status === 'running' || ends.add(detail.objective)"
    figure.ask(f"{{ window.ends = new Set(); el.addEventListener('em-step', {note_end}) }}")
    figure.wait_until("ends.size >= 3")
    expect(figure.element.locator(".tally")).not_to_contain_text(" of ")
    held.release()
    expect(figure.element.locator(".tally")).to_contain_text(" of ")


def test_an_edit_waits_for_python_which_goes_on_from_the_iteration_on_show(page, held):
    page.goto(f"{held.url}embed.html?preset=three-clusters")
    figure = Figure(page)
    figure.ask("el.step(3)")
    shown = figure.ask("el.result")
    figure.paint(0.85, 0.85, count=5)
    figure.press("Step")
    assert figure.ask("el.result") == shown
    assert figure.scene["settings"]["start"]["means"] == shown["means"]
    held.release()
    assert (figure.result["iterations"], figure.result["n"]) == (4, len(figure.scene["points"]))


def test_share_saves_a_recording_that_its_snippets_play_and_no_other_scene_does(new_page, serve, site, held):
    lab = open_lab(new_page(), site + "?preset=faithful")
    lab.press("Restart")
    third = lab.ask("(await el.step(3), el.result)")
    lab.ask("el.seek(0)")
    lab.press("Share")
    lab.element.get_by_label("Address of the published site").fill(held.url)
    lab.element.get_by_role("switch", name="Play at once").check()
    file = lab.download(lab.button("Save the recording"))
    assert not axe_violations(lab.page)
    script, iframe = copied(lab, "Script snippet"), copied(lab, "Iframe snippet")
    other = script.replace('src="#s=', 'preset="blank" data-src="#s=')
    scene = lab.scene
    lab.page.close()

    held.files["em-lab-recording.bin"] = file
    page = new_page(viewport=(800, 1800))
    page.goto(serve({"index.html": HEAD + script + iframe + other, "em-lab-recording.bin": file}).url)
    for figure in (Figure(page), Figure(page, page.frame_locator("iframe").locator("em-lab"))):
        figure.wait_until("el.step")
        assert figure.ask("(await el.step(3), el.result)") == third
    stale = Figure(page, page.locator("em-lab").last)
    scene["points"][0][0] += 0.001
    with page.expect_request_finished(lambda request: request.url.endswith("em-lab-recording.bin")):
        stale.ask("void el.load(arg)", scene)
    assert stale.ask("new Promise((resolve) => setTimeout(resolve, 200)).then(() => el.result)") is None
