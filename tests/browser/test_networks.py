"""The article on networks, whose figures are the lab's examples."""

from playwright.sync_api import expect

from tests.browser.figure import Figure
from tests.browser.test_article import CRAMPED


def test_the_figures_show_what_the_prose_quotes(new_page, site):
    page = new_page(reduced_motion=True)
    page.goto(site + "networks.html")

    def figure(name, iteration):
        element = page.locator(f"#{name} em-lab")
        element.scroll_into_view_if_needed()
        Figure(page, element).ready().ask("el.seek(arg)", iteration)
        return element

    for cell in figure("waves", 1000).locator(".parameters tbody td:last-child").all():
        expect(page.locator("#waves figcaption")).to_contain_text(cell.inner_text())

    # A curve can be taken only once Python has traced it.
    waves = Figure(page, page.locator("#waves em-lab"))
    before = waves.result
    waves.plot.locator("canvas").press("m")
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    start = waves.ready().scene["settings"]["start"]
    assert start["biases"] == before["biases"] and start["offsets"][1] == before["offsets"][1]
    assert 0 < start["offsets"][0] - before["offsets"][0] < 0.2

    words = figure("partway", 1).get_by_text("The M-step stopped short")
    share = words.inner_text().partition("this one took ")[2].split()[0]
    expect(page.locator("#generalised .try")).to_contain_text(f"this is {share} of that")

    expect(figure("too-large", 1000).get_by_text("That is overfitting")).to_be_visible()
    assert page.evaluate(CRAMPED) == []
