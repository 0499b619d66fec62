"""A script's calls act in the order in which they were made, whether or not it waits for each."""

import pytest
from playwright.sync_api import expect

from tests.browser.figure import Figure, example_titles
from tests.browser.hosting import SAVED, article, fragment_of

POINTS = [[i % 7, (i * i) % 11] for i in range(40)]
ENDLESS = {"version": 2, "points": POINTS, "settings": {"k": 2, "remedy": "floor", "tol": 0, "max_iter": 1e6}}
# The page finds nothing wrong with this scene. Python refuses it, since counts are never negative.
REFUSED = {
    "version": 2,
    "points": [[-1.5, 2], [3, 4], [5, 1], [2, 2]],
    "settings": {"k": 1, "family": "poisson"},
    "staging": {"tab": "explain", "speed": 30},
    "brush": {"size": 0.2, "elongation": 3, "angle": 10},
}


@pytest.fixture
def figure(page, serve, site):
    page.goto(serve({"index.html": article(site, '<em-lab preset="overlap" controls="replay brush"></em-lab>')}).url)
    page.evaluate("customElements.whenDefined('em-lab').then(() => {})")
    return Figure(page)


def call(figure, statements):
    """Make the calls without waiting. Return the number of points and whether it plays, once all is drawn."""
    figure.ask(f"{{ {statements}; await el.ready; await new Promise(requestAnimationFrame); }}", ENDLESS)
    return len(figure.scene["points"]), figure.button("Pause").is_visible()


def test_calls_straight_after_load_act_on_the_loaded_scene(figure):
    assert call(figure, "el.load(arg); el.play()") == (40, True)
    assert call(figure, "el.load(arg); el.play(); el.pause()") == (40, False)
    assert call(figure, "el.play(); el.load(arg)") == (40, False)
    assert call(figure, "el.step(2); el.play()") == (40, True)
    assert call(figure, "el.load(arg); el.play(); el.seek(3); el.step(2)") == (40, False)
    assert figure.ask("el.result.iterations") == 5
    assert call(figure, "el.load(arg); el.play(); el.setAttribute('preset', 'faithful')") == (272, False)
    assert call(figure, "el.load(arg); el.toggleAttribute('autoplay')") == (40, True)
    assert call(figure, "el.pause(); el.load(arg)") == (40, True)
    assert call(figure, "el.load(arg); el.pause()") == (40, False)


def test_calls_on_an_element_outside_the_page_hold_when_it_is_added(figure):
    create = "const it = document.createElement('em-lab');"
    add = "el.replaceWith(it); el = it"
    assert call(figure, f"{create} it.load(arg); it.play(); {add}") == (40, True)
    assert call(figure, f"{create} it.toggleAttribute('autoplay'); it.pause(); {add}")[1] is False
    source = f"it.setAttribute('src', '{fragment_of(ENDLESS)}');"
    assert call(figure, f"{create} {source} it.step(2); it.play(); {add}") == (40, True)


def test_a_refused_scene_leaves_no_trace_and_restart_does_not_bring_it_back(figure):
    figure.ask("el.load(arg)", SAVED)
    scene, history = figure.scene, figure.result["history"]
    assert figure.ask("el.load(arg).then(() => 'opened', () => el.result.history)", REFUSED) == history
    assert figure.scene == scene
    figure.press("Restart")
    assert (figure.scene["points"], figure.result["iterations"]) == (SAVED["points"], 0)

    figure.ask("el.load(arg)", ENDLESS)
    figure.ask("{ el.play(); await el.load(arg).catch(() => {}); }", REFUSED)
    expect(figure.button("Pause")).to_be_visible()


def test_restart_brings_back_the_scene_after_clear_and_not_one_that_was_undone(figure):
    points = figure.ready().scene["points"]
    figure.ask("el.load(arg)", ENDLESS)
    for action in ("Undo", "Clear"):
        figure.press(action)
        figure.press("Restart")
        assert figure.scene["points"] == points


def test_an_example_that_comes_late_does_not_replace_what_was_chosen_after_it(page, pythonless, site_files):
    page.goto(pythonless)
    lab, held = Figure(page), []
    for path, content in site_files.items():
        if path.startswith("assets/part-") and content.count(b"restart:") == 1 and b'"overlap"' in content:
            page.route(f"**/{path}", lambda route: held.append(route))
    lab.press("Examples")
    title = next(title for title, name in example_titles().items() if name == "overlap")
    lab.button(title).click()
    lab.press("Examples")
    lab.button("Blank canvas").click()
    held[0].continue_()
    lab.ask("import(arg)", held[0].request.url)
    lab.ask("new Promise(requestAnimationFrame)")
    assert lab.scene["points"] == []
