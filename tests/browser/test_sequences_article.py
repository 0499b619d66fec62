"""The article on hidden Markov models, whose figures do what its prose says."""

from playwright.sync_api import expect

from bundling.article import compute_findings
from bundling.stages import build_lock
from tests.browser.figure import Figure
from tests.browser.test_article import CRAMPED


def test_the_figures_show_what_the_prose_quotes(new_page, site):
    with build_lock():
        quoted = compute_findings("sequences.html").values
    page = new_page(reduced_motion=True)
    page.goto(site + "sequences.html")

    def figure(name):
        element = page.locator(f"#{name} em-lab")
        element.scroll_into_view_if_needed()
        return Figure(page, element).ready()

    quakes = figure("quakes")
    expect(quakes.element).to_contain_text(quoted["mixture_end"])
    quakes.press("Hidden Markov")
    quakes.ask("el.seek(1000)")
    expect(quakes.element).to_contain_text(quoted["chain_end"])

    sweeps = figure("sweeps")
    sweeps.press("Step")
    sweeps.press("Backward")
    expect(sweeps.button("Backward")).to_have_attribute("aria-pressed", "true")

    expect(figure("witnesses").element.locator(".working td:last-child").first).to_have_text(quoted["year_posterior"])

    learning = figure("learning")
    learning.ask("el.seek(1000)")
    assert str(learning.result["iterations"]) == quoted["quakes_iterations"]

    sensor = figure("sensor")
    sensor.ask("el.seek(1000)")
    assert (sensor.result["status"], str(sensor.result["iterations"])) == ("collapsed", quoted["stuck_iterations"])

    assert page.evaluate(CRAMPED) == []
    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function(f"{CRAMPED}.length === 0 && document.documentElement.scrollWidth === 360")
