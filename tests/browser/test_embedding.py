"""The element in somebody else's page, on a second origin."""

import json
import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from bundling.stages import ROOT
from tests.browser.figure import Figure, axe_violations
from tests.browser.hosting import GAP, SAVED, article, wait_for_picture

HOSTILE = """<style>
  html { font-size: 4px; --label: 300px; --ink: red; --target: 3px }
  body { display: flex; flex-direction: column; align-items: center; color: lime; direction: rtl;
    font: italic 900 40px/3 serif; letter-spacing: 9px; text-transform: uppercase; white-space: pre; cursor: wait }
  button, canvas, input, select, label, span, svg, div, .frame, .button { display: none !important }
</style>"""
SIZES = "[...el.shadowRoot.querySelectorAll('.frame *')].map((it) => [it.offsetWidth, it.offsetHeight])"
FRAMES = "(count) => new Promise(function next(done) { count-- ? requestAnimationFrame(() => next(done)) : done(); })"
LISTEN = """() => {
  globalThis.steps = [];
  const figures = [...document.querySelectorAll("em-lab")];
  document.addEventListener("em-step", (event) => steps.push(figures.indexOf(event.target)));
}"""
# A run that never converges, with enough points that the worker has to slice it.
ENDLESS = """(n) => ({
  version: 1,
  points: Array.from({ length: n }, (_, i) => [Math.sin(i * i), Math.cos(i * 7.3)]),
  settings: { k: 3, start: "kmeans++", remedy: "floor", tol: 0, max_iter: 1e6 },
})"""


@pytest.fixture
def embed(serve, new_page):
    """`embed(site, body)` opens an article and returns its figures. Options go to `new_page`."""

    def open_article(site, body, **options):
        page = new_page(**options)
        page.goto(serve({"index.html": article(site, body)}).url)
        return [Figure(page, element) for element in page.locator("em-lab").all()]

    return open_article


def test_it_neither_suffers_from_the_pages_styles_nor_leaks_its_own(embed, pythonless):
    figure = '<em-lab controls="compact k remedy chart"></em-lab>'
    outside = '<p class="muted button chip">Prose</p>'
    (plain,) = embed(pythonless, figure + outside)
    (styled,) = embed(pythonless, HOSTILE + figure)
    for each in (plain, styled):
        wait_for_picture(each)
        expect(each.element.get_by_role("progressbar")).to_be_visible()
    assert styled.ask(SIZES) == plain.ask(SIZES)
    assert styled.button("Step").screenshot() == plain.button("Step").screenshot()
    assert plain.page.evaluate("[document.styleSheets.length, document.adoptedStyleSheets.length]") == [0, 0]
    expect(plain.page.get_by_text("Prose")).to_have_css("display", "block")
    plain.page.evaluate("document.body.style.visibility = 'hidden'")
    expect(plain.plot).to_be_hidden()


def test_it_takes_custom_properties_and_follows_the_attribute_the_page_and_the_system(embed, pythonless):
    style = "--em-accent: rgb(1, 2, 3); --em-paper: rgb(250, 240, 200); --em-plot-height: 150px; --em-color-1: #f0f"
    sheet = "<style>.day { background: #fff } .night { background: oklch(0.2 0 0); transition: 0.1s }</style>"
    plain, styled = embed(pythonless, f'{sheet}<em-lab></em-lab><em-lab theme="light" style="{style}"></em-lab>')
    page, root = plain.page, plain.element.locator(".root")
    expect(root).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_css("color-scheme", "dark")
    for switch, scheme in (("day", "light"), ("night", "dark")):
        page.evaluate("(name) => { document.body.className = name; }", switch)
        expect(root).to_have_css("color-scheme", scheme)

    expect(styled.element.locator(".root")).to_have_css("color-scheme", "light")
    expect(styled.button("Play")).to_have_css("background-color", "rgb(1, 2, 3)")
    assert styled.element.locator(".stage").bounding_box()["height"] == 150
    pixels = styled.plot.locator("canvas").evaluate(
        "(it) => it.getContext('2d').getImageData(0, 0, it.width, it.height).data.join()"
    )
    assert "250,240,200,255" in pixels and "255,0,255,255" in pixels


WORDS = {
    "none": ".corner.bottom",
    "transport": ".timeline",
    "compact": ".painting",
    "speed halves": ".pace",
    "presets display": ".presets",
    "chart parameters": ".parameters",
    "k algorithm covariance metric start spread remedy standardize": ".settings",
    "model": ".explanation",
    "assumptions": ".assumptions",
    "FILES, a-later-word": ".header",
}
OVERFLOWING = """[...el.shadowRoot.querySelectorAll(".frame :is(button, select, input, canvas)")]
  .filter((it) => it.checkVisibility() && it.getBoundingClientRect().right > el.getBoundingClientRect().right)
  .map((it) => it.outerHTML)"""


def test_controls_fit_any_column_and_nothing_moves_when_python_comes(embed, site):
    body = "".join(f'<em-lab preset="collapse-point" controls="{words}"></em-lab>' for words in WORDS)
    figures = embed(site, GAP + body, viewport=(320, 600))
    page = figures[0].page
    for figure, part in zip(figures, WORDS.values(), strict=True):
        expect(figure.element.locator(part)).to_have_count(1)
    expect(figures[0].element.get_by_role("button")).to_have_count(1)
    figures[0].ask("el.setAttribute('data-controls', 'brush')")
    expect(figures[0].button("Clear")).to_have_count(1)

    def heights(width):
        page.set_viewport_size({"width": width, "height": 600})
        page.evaluate(FRAMES, 2)
        assert not page.evaluate(f"[...document.querySelectorAll('em-lab')].flatMap((el) => {OVERFLOWING})")
        return page.evaluate("[...document.querySelectorAll('em-lab')].map((el) => el.offsetHeight)")

    before = [heights(width) for width in (320, 390, 700, 900)]
    assert not page.workers
    page.evaluate("Promise.all([...document.querySelectorAll('em-lab')].map((el) => el.step(50)))")
    assert [heights(width) for width in (320, 390, 700, 900)] == before


def test_python_waits_for_the_reader_and_figures_play_only_in_view(embed, site, watch):
    figure = '<em-lab preset="overlap" autoplay loop></em-lab>'
    first, second = embed(site, GAP + figure + GAP + figure)
    page = first.page
    page.evaluate(LISTEN)
    wait_for_picture(second)
    page.evaluate(FRAMES, 10)
    assert not page.workers and not [url for url in watch.requests if url.endswith((".wasm", ".bin"))]

    first.element.scroll_into_view_if_needed()
    first.wait_until("steps.length >= 2")
    assert second.ask("el.result") is None
    second.element.scroll_into_view_if_needed()
    second.wait_until("steps.filter((index) => index === 1).length >= 5")
    assert page.evaluate("steps.slice(-3)") == [1, 1, 1]
    first.element.scroll_into_view_if_needed()
    first.wait_until("steps.at(-1) === 0")
    assert len(page.workers) == 1
    assert not axe_violations(page)


def test_with_reduced_motion_autoplay_waits_for_play(embed, pythonless):
    for reduced, offered in ((False, "Pause"), (True, "Play")):
        (figure,) = embed(pythonless, "<em-lab autoplay loop></em-lab>", reduced_motion=reduced)
        expect(figure.button(offered)).to_be_visible()
    figure.press("Play")
    expect(figure.button("Pause")).to_be_visible()


def test_ten_figures_take_turns_on_one_worker(embed, site):
    figures = embed(site, '<em-lab preset="blank" controls="none" style="width: 200px; float: left"></em-lab>' * 10)
    page = figures[0].page
    reached = page.evaluate(
        f"""async () => {{
          const figures = [...document.querySelectorAll("em-lab")];
          await Promise.all(figures.map((el) => el.load(({ENDLESS})(300))));
          const [last, ...greedy] = figures;
          for (const el of greedy) el.step(100000);
          for (let i = 0; i < 3; i++) await last.step();
          return figures.map((el) => Number(el.shadowRoot.querySelector(".counter b").textContent));
        }}"""
    )
    assert reached[0] == 3
    assert all(0 < iteration < 100_000 for iteration in reached[1:])
    assert len(page.workers) == 1


COME_AND_GO = f"""async (url) => {{
  const {{ engine }} = await import(url);
  const make = (controls) => {{
    const el = document.createElement("em-lab");
    el.setAttribute("controls", controls);
    gone.push(new WeakRef(el));
    return document.body.appendChild(el);
  }};
  globalThis.gone = [];
  const loading = make("full");
  const ready = loading.ready;
  await new Promise(requestAnimationFrame);
  loading.remove();
  await ready;

  const moved = make("compact chart log");
  await moved.load(({ENDLESS})(2000));
  const stepping = moved.step(300);
  await new Promise((resolve) => setTimeout(resolve));
  document.body.prepend(moved);
  await stepping;
  const iterations = moved.result.iterations;
  const endless = moved.step(100000);
  await new Promise((resolve) => setTimeout(resolve));
  moved.remove();
  await endless;

  const heaps = [];
  const large = ({ENDLESS})(100000);
  for (let i = 0; i < 8; i++) {{
    const el = make("none");
    el.remove();
    if (i % 2) document.body.append(el);
    await el.load(large);
    el.remove();
    heaps.push(engine.heapBytes());
  }}
  return {{ iterations, heaps }};
}}"""


def test_figures_may_be_moved_or_removed_at_any_time_and_leave_nothing_behind(page, serve, site, engine_path):
    page.goto(serve({"index.html": article(site, "<p>Prose")}).url)
    found = page.evaluate(COME_AND_GO, site + engine_path)
    assert found["iterations"] == 300
    assert found["heaps"][-1] == found["heaps"][1]
    page.evaluate(FRAMES, 30)
    page.request_gc()
    assert page.evaluate("gone.map((el) => !!el.deref())") == [False] * 10


@contextmanager
def scrolling(page, expected):
    before = page.evaluate("scrollY")
    yield
    if expected:
        page.wait_for_function("(before) => scrollY > before", arg=before)
    # The page must come to rest before the next gesture.
    page.evaluate(f"async () => {{ let y; do {{ y = scrollY; await ({FRAMES})(6); }} while (y !== scrollY); }}")
    assert (page.evaluate("scrollY") > before) == expected


def test_wheel_and_keys_are_the_pages_until_a_click_and_after_escape(embed, pythonless):
    (figure,) = embed(pythonless, f"<em-lab></em-lab>{GAP}")
    page = figure.page
    page.evaluate("globalThis.keys = []; addEventListener('keydown', (event) => keys.push(event.key))")
    size = figure.scene["brush"]["size"]
    page.mouse.move(*figure.at(0.9, 0.1))
    with scrolling(page, True):
        page.mouse.wheel(0, 40)
    assert figure.scene["brush"]["size"] == size

    page.mouse.click(*figure.at(0.9, 0.1))
    with scrolling(page, False):
        page.mouse.wheel(0, 40)
        for key in ("ArrowDown", "."):
            page.keyboard.press(key)
    assert figure.scene["brush"]["size"] < size

    page.keyboard.press("Escape")
    with scrolling(page, True):
        page.mouse.wheel(0, 40)
    with scrolling(page, True):
        page.keyboard.press("ArrowDown")
    assert page.evaluate("keys") == ["Escape", "ArrowDown"]


def test_a_finger_scrolls_until_a_tap_and_again_after_a_tap_elsewhere(embed, pythonless):
    (figure,) = embed(pythonless, f"<em-lab></em-lab>{GAP}", viewport=(390, 844), touch=True)
    page = figure.page
    device = page.context.new_cdp_session(page)

    def swipe():
        x, y = figure.at(0.95, 0.05)
        for kind, rise in [("touchStart", 0), *(("touchMove", step) for step in range(10, 60, 10))]:
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
            page.evaluate(FRAMES, 3)
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    with scrolling(page, True):
        swipe()
    page.touchscreen.tap(*figure.at(0.95, 0.05))
    expect(figure.element.locator(".stage")).to_have_attribute("data-engaged", "")
    assert len(figure.scene["points"]) == 240
    with scrolling(page, False):
        swipe()
    assert len(figure.scene["points"]) > 240
    page.touchscreen.tap(200, 800)
    expect(figure.element.locator(".stage")).not_to_have_attribute("data-engaged", "")
    with scrolling(page, True):
        swipe()


def test_a_src_that_fails_says_why_keeps_the_picture_and_can_be_tried_again(page, serve, pythonless):
    host = serve({"index.html": article(pythonless, "<em-lab></em-lab>"), "cut.json": '{"version": 1, "poi'})
    host.intercept = lambda path, _: path == "slow.json" and host.closing.wait()
    closed = serve({"scene.json": "{}"})
    page.clock.install()
    page.goto(host.url)
    figure = Figure(page)
    figure.ask("el.addEventListener('em-error', (event) => { globalThis.told = event.detail.message; })")
    figure.ask("el.setAttribute('src', 'slow.json')")
    for src, words in [
        (closed.url + "scene.json", "Access-Control-Allow-Origin"),
        ("cut.json", "not valid JSON"),
        ("scene.json", "answered 404"),
    ]:
        figure.ask("el.setAttribute('src', arg)", src)
        expect(figure.element.get_by_role("alert")).to_contain_text(words)
        assert words in page.evaluate("told") and len(figure.scene["points"]) == 240
    host.files["scene.json"] = json.dumps({"version": 1, "points": SAVED["points"][:9]})
    figure.press("Retry")
    figure.wait_until("el.scene.points.length === 9")
    figure.ask("(el.removeAttribute('src'), el.setAttribute('preset', 'fathful'))")
    alert = figure.element.get_by_role("alert").filter(has_text='no preset "fathful"')
    offered = re.split(", | or ", alert.inner_text().partition("Use ")[2].partition(".")[0])
    manual = (ROOT / "docs" / "reference" / "examples.md").read_text("utf-8")
    assert "faithful" in offered and all(f"`{preset}`" in manual for preset in offered)

    figure.ask("el.setAttribute('src', 'slow.json')")
    page.clock.fast_forward(21_000)
    expect(figure.element.get_by_text("slow.json could not be fetched: nothing arrived")).to_be_visible()
