"""Where the Code tab's editor lies. Playwright scrolls to what it clicks, so only its box shows that it can be seen."""

import pytest
from playwright.sync_api import expect

from tests.browser.coding import Coding
from tests.browser.figure import Figure
from tests.browser.hosting import article

DESKTOP, PHONE = (1280, 800), (390, 844)


def edges(locator):
    box = locator.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("embedded", [False, True], ids=["page", "embed"])
def test_the_editor_lies_within_its_tab_and_in_view(new_page, serve, pythonless, viewport, embedded):
    page = new_page(viewport, touch=viewport == PHONE, reduced_motion=True)
    host = article(pythonless, '<em-lab controls="full"></em-lab>')
    page.goto(serve({"index.html": host}).url if embedded else pythonless)
    figure = Figure(page)
    tab = figure.tab("Code")
    expect(Coding(figure).editor).to_contain_text("def e_step")
    editor = tab.locator(".cm-editor")

    left, top, right, bottom = edges(editor)
    for around in (tab, figure.element):
        outer_left, outer_top, outer_right, outer_bottom = edges(around)
        assert outer_left <= left and right <= outer_right
        assert outer_top <= top and bottom <= outer_bottom
    assert right - left > 300 and bottom - top > 300
    assert left >= 0 and right <= viewport[0]
    # On a phone or in an article the reader scrolls to the row of tabs. The desktop's page has room as it is.
    if embedded or viewport == PHONE:
        figure.element.locator(".tabs").evaluate("(tabs) => tabs.scrollIntoView()")
    expect(editor).to_be_in_viewport(ratio=0.5)
