"""Where things lie in every tab and dialog. Playwright scrolls to what it clicks, so only boxes show what is seen."""

import pytest
from playwright.sync_api import expect

from bundling.catalogue import list_panels
from bundling.screenshots.panels import SCREENS, TWO_FRAMES, open_panel
from tests.browser.boxes import FAULTS, MAIN_CONTENT, MAIN_PARTS
from tests.browser.figure import Figure, open_lab
from tests.browser.hosting import article

LEAST_IN_VIEW = {"desktop": 160, "phone": 100}


@pytest.mark.parametrize("embedded", [False, True], ids=["page", "embed"])
def test_every_tab_and_dialog_shows_all_that_it_holds(new_page, site, serve, embedded):
    page = new_page(reduced_motion=True)
    host = article(site, '<em-lab controls="full"></em-lab>')
    lab = open_lab(page, serve({"index.html": host}).url if embedded else site)
    lab.ask("el.step(3)")
    faults = []
    for panel in list_panels():
        body = open_panel(lab.element, panel)
        if panel.kind == "tab":
            # A study is not waited for to its end, which would take most of this test's time.
            expect(body.locator(MAIN_PARTS).first).to_be_attached()
        for screen, (width, height) in SCREENS.items():
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate(TWO_FRAMES)
            place = f"{panel.label} on a {screen}"
            if panel.kind == "tab":
                # On a phone or in an article the reader scrolls to the row of tabs. The desktop's page has room.
                page.evaluate("scrollTo(0, 0)")
                if embedded or screen == "phone":
                    lab.element.locator(".tabs").evaluate("(tabs) => tabs.scrollIntoView()")
                seen, whole = body.evaluate(MAIN_CONTENT, MAIN_PARTS)
                if seen < min(whole - 1, LEAST_IN_VIEW[screen]):
                    faults.append(f"{place}: {seen:.0f} of the main content's {whole:.0f} pixels are in view")
            faults += [f"{place}: {fault}" for fault in body.evaluate(FAULTS)]
    assert faults == []


def test_the_class_of_a_popover_leaves_the_editor_alone_and_the_walk_would_find_its_rule(page, pythonless):
    page.goto(pythonless)
    tab = Figure(page).tab("Code")
    expect(tab.locator(".cm-editor")).to_contain_text("def e_step")
    assert tab.evaluate(FAULTS) == []
    tab.locator(".cm-editor").evaluate("(editor) => editor.parentElement.classList.add('sheet')")
    assert tab.evaluate(FAULTS) == []
    tab.locator(".editor-box").evaluate("(box) => Object.assign(box.style, {position: 'absolute', top: '100%'})")
    assert any("cm-editor" in fault and "lies outside" in fault for fault in tab.evaluate(FAULTS))
