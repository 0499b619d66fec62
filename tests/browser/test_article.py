"""The articles, as a reader meets them."""

import re

from playwright.sync_api import expect

import em_core
from tests.browser.figure import Figure, axe_violations

# Notes the run on show when the title's tally first moves.
WATCH_TALLY = """
customElements.whenDefined("em-lab").then(() => {
  const el = document.querySelector("em-lab");
  new MutationObserver(() => {
    const [, collapsed, runs] = el.shadowRoot.querySelector(".tally")?.textContent.match(/(\\d+) of (\\d+)/) ?? [];
    if (runs) window.counted ??= { collapsed: +collapsed, runs: +runs, scene: el.scene };
  }).observe(el.shadowRoot, { subtree: true, childList: true, characterData: true });
});
"""

HEIGHTS = "[...document.querySelectorAll('em-lab')].map((el) => el.offsetHeight)"

CRAMPED = """[...document.querySelectorAll('em-lab')].filter((el) =>
  [...el.shadowRoot.querySelectorAll('.frame, .model')].some((part) => part.scrollHeight > part.clientHeight + 1)
).map((el) => el.parentElement.id)"""


def test_the_title_runs_from_fresh_starts_and_tallies_how_they_really_end(new_page, site):
    page = new_page(viewport=(400, 500))
    page.add_init_script(WATCH_TALLY)
    page.goto(site + "learn.html")
    assert page.locator("em-lab").first.evaluate("el => el.getAttributeNames()") == ["autoplay", "loop"]
    # The first run goes straight to its end. tests/web/player.test.js follows the loop over many.
    title = Figure(page)
    title.ask("el.seek(1000).then(() => el.play())")
    counted = page.wait_for_function("window.counted").json_value()
    scene = counted.pop("scene")
    collapsed = em_core.fit(scene["points"], **scene["settings"]).status == "collapsed"
    assert counted == {"collapsed": collapsed, "runs": 1}
    title.wait_until("String(el.scene.settings.start.means) !== String(arg)", scene["settings"]["start"]["means"])


def test_it_reads_on_a_phone_without_javascript(new_page, site):
    page = new_page(viewport=(360, 800), java_script_enabled=False)
    page.goto(site + "learn.html")
    expect(page.get_by_role("heading", name="Why the likelihood cannot fall")).to_be_visible()
    figures = page.locator("figure")
    assert figures.count() == page.locator("figure > figcaption:visible").count()
    assert page.locator("em-lab").count() == page.locator("em-lab > p:visible").count() > 10
    assert max(page.evaluate(HEIGHTS)) < 250

    assert page.evaluate("[...document.fonts].find((font) => font.family.includes('Math')).status") == "loaded"
    edges = page.locator("math, table").evaluate_all(
        "(all) => all.map((it) => it.getBoundingClientRect()).map(({left, right}) => [left, right])"
    )
    assert [(left, right) for left, right in edges if not 10 < left < right < 350] == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_figure_starts_in_its_place_on_one_worker_with_the_controls_that_the_prose_names(new_page, site):
    page = new_page(reduced_motion=True)
    page.add_init_script("window.complaints = []; addEventListener('em-error', (e) => complaints.push(e.detail))")
    page.goto(site + "learn.html")
    expect(page.get_by_text("Press the play button to begin")).to_be_visible()
    reserved = page.evaluate(HEIGHTS)
    results = page.locator("em-lab").evaluate_all(
        "(all) => Promise.all(all.map((el) => el.ready.then(() => el.result?.status)))"
    )
    assert set(results[:-1]) == {"running", "converged"}  # The last is the empty canvas.
    assert len(page.workers) == 1

    # The outlier's figure offers a distance only for k-medoids.
    Figure(page, page.locator("#outlier em-lab")).choose("Algorithm", "k-medoids")
    for figure in page.locator("figure:has(em-lab)").all():
        names = figure.evaluate(
            """(figure) => [figure.previousElementSibling.closest('.try'), figure]
                .flatMap((part) => [...(part?.querySelectorAll('b') ?? [])].map((name) => name.textContent))"""
        )
        for name in names:
            expect(figure.locator("em-lab .frame")).to_contain_text(name)

    breakers = Figure(page, page.locator("#breakers em-lab"))
    before = breakers.scene["points"]
    page.get_by_role("radio", name="Stretched").check()
    expect(page.locator(".hints > :visible")).to_have_text(re.compile("cut across"))
    assert breakers.ready().scene["points"] != before
    truth = breakers.scene["truth"]["labels"]

    def agreement():
        breakers.wait_until("el.result?.status === 'converged'")
        return em_core.adjusted_rand_index(
            truth, em_core.fit(breakers.scene["points"], **breakers.scene["settings"]).labels
        )

    assert agreement() > 0.95
    breakers.element.get_by_text("One round shape", exact=True).click()
    assert agreement() < 0.1

    assert page.evaluate(HEIGHTS) == reserved
    assert page.evaluate(CRAMPED) == []
    assert axe_violations(page) == []

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator('em-lab .root:not([data-theme="dark"])')).to_have_count(0)
    assert page.evaluate(CRAMPED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert axe_violations(page) == []
    assert page.evaluate("complaints") == []


def see_the_statistic(figure):
    figure.press("Run")
    expect(figure.element.get_by_text("Twice the gain in log-likelihood is")).to_be_visible()
    figure.press("Stop")


def see_the_profiles(figure):
    figure.press("Cluster profiles")
    expect(figure.element.get_by_role("region", name="Cluster 2")).to_be_visible()


def test_each_figure_of_the_second_article_shows_the_numbers_that_its_prose_quotes(new_page, site):
    page = new_page(reduced_motion=True)
    page.goto(site + "beyond.html")
    reserved = page.evaluate(HEIGHTS)
    # What the prose asks for, besides looking at the start and the end: an iteration, or a change of model.
    asks = {
        "coins": lambda it: it.ask("el.seek(10)"),
        "notices": lambda it: it.ask("el.seek(20)"),
        "tails": lambda it: it.choose("Family", "Gaussian"),
        "clutter": lambda it: it.element.get_by_text("Noise").first.click(),
        "gaps": lambda it: it.choose("Empty cells", "Drop the row"),
        "chance": see_the_statistic,
        "described": see_the_profiles,
    }
    for place in page.locator("figure").all():
        place.scroll_into_view_if_needed()
        figure, frame = Figure(page, place.locator("em-lab")).ready(), place.locator("em-lab .frame")
        prose = place.locator("xpath=preceding-sibling::*[1]")
        for name in prose.locator("b").all_inner_texts():
            expect(frame).to_contain_text(name)
        if place.get_attribute("id") == "coins":
            expect(frame).to_contain_text("21.3")
        shown = frame.inner_text()
        figure.ask("el.seek(5000)")
        shown += frame.inner_text()
        asks.get(place.get_attribute("id"), Figure.ready)(figure)
        figure.ready()
        shown += frame.inner_text() + "".join(place.locator("dialog[open]").all_inner_texts())
        page.keyboard.press("Escape")
        quoted = re.findall(r"−?\d+\.\d+|\d[\d,]*(?=\siterations)", prose.inner_text())
        assert quoted
        assert [number for number in quoted if number.replace(",", "") not in shown] == []

    assert page.evaluate(HEIGHTS) == reserved
    assert page.evaluate(CRAMPED) == []
    assert axe_violations(page) == []
    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function(f"{CRAMPED}.length === 0 && document.documentElement.scrollWidth === 360")
