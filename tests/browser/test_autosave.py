"""What the browser keeps: through reloads, in several tabs on one store, and where it keeps nothing."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.figure import Figure, axe_violations
from tests.browser.hosting import SAVED, fragment_of, wait_for_points
from tests.browser.storage import open_tab, painted, saved

SAFARI = (
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.0 Safari/605.1.15"
)


def assert_reload_shows(lab, points):
    lab.page.bring_to_front()
    lab.page.reload()
    wait_for_points(lab, points)


def test_no_tab_overwrites_the_work_of_another(page, pythonless):
    a = open_tab(page, pythonless)
    b = open_tab(page.context.new_page(), pythonless)
    example, first = saved(b), painted(a, 0.1, 0.1)
    b.page.bring_to_front()
    b.press("Zoom in")
    saved(b)
    assert_reload_shows(a, first)
    assert_reload_shows(b, example)

    # A new tab opens what was edited last, and what it then does is its own.
    c = Figure(page.context.new_page())
    c.page.goto(pythonless)
    wait_for_points(c, first)
    c.press("Clear")
    second = painted(c, 0.5, 0.5)
    assert_reload_shows(a, first)

    # The work of a closed tab is listed once, however often that tab was reloaded.
    a.page.close()
    assert_reload_shows(c, second)
    c.press("Open")
    listed = c.element.get_by_role("region", name="Your other work").get_by_role("listitem")
    expect(listed).to_have_count(1)
    assert not axe_violations(c.page)
    listed.get_by_role("button", name=f"{len(first)} points").click()
    wait_for_points(c, first)
    c.press("Open")
    expect(listed).to_contain_text(f"{len(second)} points")
    c.press("Delete")
    c.press("Delete for good")
    expect(listed).to_have_count(0)


def test_a_duplicated_tab_leaves_the_original_alone(page, pythonless):
    original = open_tab(page, pythonless)
    points = painted(original, 0.1, 0.1)
    # Like a duplicate, a window that a page opens gets a copy of its sessionStorage.
    with page.expect_popup() as opening:
        page.evaluate("open(location.href)")
    copy = Figure(opening.value)
    copy.page.wait_for_load_state()
    wait_for_points(copy, points)
    more = painted(copy, 0.9, 0.9)
    assert_reload_shows(original, points)
    assert_reload_shows(copy, more)


def test_own_work_stays_one_undo_behind_links_and_reloads(page, pythonless):
    lab = open_tab(page, pythonless)
    own = painted(lab, 0.8, 0.8)
    # More links in a row than Undo keeps after a reload, each in a page of its own.
    for count in range(10, 14):
        page.goto("about:blank")
        page.goto(pythonless + fragment_of({"version": 1, "points": SAVED["points"][:count]}))
        wait_for_points(lab, SAVED["points"][:count])
        if count == 10:
            expect(lab.button("Return to it")).to_be_visible()
        saved(lab)
    assert_reload_shows(lab, SAVED["points"][:13])
    assert "#s=" in page.url
    lab.press("Undo")
    assert lab.scene["points"] == own
    lab.press("Redo")

    assert_reload_shows(lab, painted(lab, 0.5, 0.5))
    lab.press("Undo")
    assert lab.scene["points"] == own


def test_a_reload_keeps_the_switches_and_the_speed(page, pythonless):
    lab = open_tab(page, pythonless + "?preset=overlap")
    switches = {"E and M apart": True, "True shapes": True, "Posterior field": False}
    for name, on in switches.items():
        lab.switch(name, on)
    lab.choose("Speed", "fastest")
    page.reload()
    expect(lab.control("combobox", "Speed")).to_have_value("Infinity")
    for name, on in switches.items():
        expect(lab.control("switch", name)).to_be_checked(checked=on)


@pytest.mark.parametrize(
    "refusal",
    [
        "for (const name of ['indexedDB', 'sessionStorage']) Object.defineProperty(window, name, { get: refuse })",
        "IDBObjectStore.prototype.put = refuse",
    ],
    ids=["blocked", "full"],
)
def test_a_browser_that_stores_nothing_gets_a_warning_and_the_file(page, pythonless, refusal):
    page.add_init_script(f"const refuse = () => {{ throw new DOMException('No'); }}; {refusal}")
    lab = open_tab(page, pythonless)
    notice = page.locator(".notice")
    expect(notice).to_contain_text("not storing your work")
    lab.press("Dismiss")
    lab.paint(0.5, 0.9, 3)
    expect(notice).to_contain_text("not storing your work")
    assert json.loads(lab.download(lab.button("Save as a file")))["points"] == lab.scene["points"]


def test_safari_is_told_once_of_its_seven_days_when_there_is_work_to_lose(new_page, pythonless):
    safari, other = (open_tab(new_page(**options), pythonless) for options in ({"user_agent": SAFARI}, {}))
    notice = safari.page.locator(".notice")
    saved(safari)
    expect(notice).to_have_count(0)
    points = painted(safari, 0.5, 0.9)
    expect(notice).to_contain_text("after seven days")
    assert json.loads(safari.download(safari.button("Save as a file")))["points"] == points
    for lab in (safari, other):
        painted(lab, 0.2, 0.9)
        expect(lab.page.locator(".notice")).to_have_count(0)
