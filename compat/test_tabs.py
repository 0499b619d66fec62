"""Every tab of the catalogue, and the figures that Why it works saves."""

from xml.etree import ElementTree

import pytest
from PIL import Image

from bundling.catalogue import list_panels
from tests.browser.boxes import FAULTS, MAIN_CONTENT, MAIN_PARTS

TABS = [panel for panel in list_panels() if panel.kind == "tab"]
COLLECT_ERRORS = """{
  window.errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
  addEventListener("em-error", (event) => errors.push(event.detail.message));
}"""


@pytest.fixture
def open_tab(figure, site):
    """`open_tab(label)` gives the tab's body, on a run that has ended. Any error of the page fails the test."""

    def open_on_a_fit(label):
        figure.driver.get(f"{site}?preset=faithful")
        figure.evaluate(COLLECT_ERRORS)
        figure.wait_for("el.ready.then(() => el.seek(1000)).then(() => true)")
        figure.press(label)
        return figure.part("[role=tabpanel]")

    yield open_on_a_fit
    assert figure.evaluate("errors") == []
    assert not figure.evaluate("el.shadowRoot.querySelector('[role=alert]')?.textContent.trim()")


@pytest.mark.parametrize("tab", TABS, ids=lambda tab: tab.id)
def test_a_tab_gets_its_content_and_holds_it_in_view(figure, open_tab, tab):
    body = open_tab(tab.label)
    # A study is not waited for to its end, which can take minutes.
    figure.wait_for(f"arg.querySelector({MAIN_PARTS!r}) && !arg.querySelector('[data-figure][aria-busy=true]')", body)
    seen, whole = figure.evaluate(f"({MAIN_CONTENT})(arg, {MAIN_PARTS!r})", body)
    assert seen >= min(whole - 1, 160)
    assert figure.evaluate(f"({FAULTS})(arg)", body) == []


@pytest.mark.parametrize("page", ["Bound", "Landscape", "Speed"])
def test_why_it_works_saves_its_figure_as_a_slide(figure, open_tab, save, page):
    open_tab("Why it works")
    figure.press(page)
    card = figure.part(f"[data-figure={page.lower()}][aria-busy=false]:has(svg path)")

    _, svg = save("SVG")
    drawing = ElementTree.parse(svg).getroot()
    assert card.get_attribute("aria-label") in "".join(drawing.itertext())
    assert len(drawing.findall(".//{*}path")) > 3

    _, png = save("PNG")
    picture = Image.open(png)
    assert picture.size == (1920, 1080)
    # Between the title and the caption, only the figure has any colour.
    saturation = picture.convert("HSV").crop((0, 150, 1920, 880)).getchannel("S")
    assert sum(saturation.histogram()[60:]) > 2000
