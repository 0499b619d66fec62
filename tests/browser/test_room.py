"""What was opened gets the room, and the divider shares it out otherwise."""

import pytest
from playwright.sync_api import expect

from tests.browser.boxes import IS_ON_TOP
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import fragment_of

PHONE = (390, 844)


def height_of(locator):
    return locator.bounding_box()["height"]


def test_a_tab_gets_the_room_and_the_divider_moves_by_mouse_and_by_keys(page, pythonless):
    page.goto(pythonless)
    lab, divider = Figure(page), page.get_by_role("separator", name="Height of the plot")
    expect(lab.plot).to_be_visible()
    expect(divider).to_have_count(0)
    for name in ("Restarts", "Compare", "Choose k", "Code"):
        assert lab.tab(name).bounding_box()["y"] < 800 - 350
        expect(page.locator(".parameters tbody tr").last).to_be_in_viewport(ratio=0.99)

    lab.press("Clear")
    undo, plot = lab.button("Undo").bounding_box(), lab.plot.bounding_box()
    assert undo["y"] + undo["height"] <= plot["y"] + plot["height"]

    usual = height_of(lab.plot)
    grip = divider.bounding_box()
    x, y = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 120, steps=3)
    page.mouse.up()
    assert height_of(lab.plot) == pytest.approx(usual + 120, abs=1)
    assert divider.bounding_box()["y"] == pytest.approx(grip["y"] + 120, abs=1)
    expect(divider).to_have_attribute("aria-valuenow", "380")

    divider.press("ArrowUp")
    assert height_of(lab.plot) == pytest.approx(usual + 100, abs=1)
    divider.press("End")
    expect(divider).to_be_in_viewport(ratio=1)
    expect(page.locator(".model .chart")).to_be_visible()
    divider.press("Enter")
    assert height_of(lab.plot) == usual

    lab.tab("Log")
    log = height_of(page.locator(".log"))
    divider.press("Home")
    assert height_of(page.locator(".log")) > log + 150
    expect(page.locator(".log")).to_be_in_viewport(ratio=1)
    expect(page.locator(".model .chart")).to_be_hidden()
    assert axe_violations(page) == []
    divider.dblclick()
    assert height_of(page.locator(".log")) == log


def test_the_log_shows_three_components_and_keeps_its_iterations_in_view(page, site):
    lab = open_lab(page, site)
    lab.ask("el.step(100)")
    log = page.locator(".log")
    assert log.evaluate("(log) => log.scrollWidth - log.clientWidth") == 0

    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    log.evaluate("(log) => log.scrollBy(500, 0)")
    assert log.evaluate("(log) => log.scrollLeft") == 500
    iteration = log.locator("tr[aria-current] th").bounding_box()
    assert iteration["x"] == pytest.approx(log.bounding_box()["x"], abs=2)


def test_on_a_phone_the_tags_keep_to_one_line_and_each_has_a_full_target(new_page, pythonless):
    page = new_page(PHONE, touch=True)
    settings = {"k": 2, "covariance": "tied", "fix_weights": True, "remedy": "ridge", "strength": 0.5, "max_iter": 2}
    page.goto(pythonless + fragment_of({"version": 1, "points": [[0, 0], [1, 2], [2, 1]], "settings": settings}))
    tags = page.locator(".in-force-tag")
    expect(tags).to_have_count(4)
    assert len({tag.bounding_box()["y"] for tag in tags.all()}) == 1

    tags.last.scroll_into_view_if_needed()
    box = tags.last.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] - 42, box["y"] + box["height"] / 2 + 20)
    expect(tags).to_have_count(3)


def test_while_presenting_the_clicker_steps_the_compared_runs(page, site):
    lab = open_lab(page, site)
    lab.tab("Compare")
    lab.press("Present")
    expect(lab.button("Stop presenting")).to_be_visible()
    expect(lab.button("Advance all")).to_be_enabled()
    for key, iteration in (("PageDown", "001"), ("PageDown", "002"), ("PageUp", "001")):
        page.keyboard.press(key)
        expect(page.locator(".compare .scrubber b")).to_have_text(iteration)
    assert lab.result["iterations"] == 0

    lab.choose("Beside the plot", "Model")
    page.keyboard.press("PageDown")
    assert lab.result["iterations"] == 1


def test_the_tools_stand_beside_their_tasks_and_a_picture_names_the_settings(page, site):
    lab = open_lab(page, site)
    judge, by_hand = page.get_by_title("Judge the fit"), lab.button("Work it by hand")
    expect(by_hand).to_have_count(0)
    lab.ask("el.step(1)")
    expect(by_hand).to_be_in_viewport(ratio=1)
    expect(judge).to_have_count(0)
    lab.button("Type a start").click()
    expect(page.get_by_role("dialog", name="Type a start")).to_be_visible()
    lab.press("Close")

    lab.switch("Hold weights")
    lab.ask("el.step(1000)")
    scrubber = page.get_by_role("slider", name="Iteration", exact=True)
    place = scrubber.bounding_box()
    scrubber.press("Home")
    expect(judge).to_be_hidden()
    assert scrubber.bounding_box() == place
    scrubber.press("End")
    judge.click()
    assert lab.button("Label a file").evaluate(IS_ON_TOP)
    assert axe_violations(page) == []
    lab.button("Least likely rows").click()
    expect(page.get_by_role("dialog", name="Least likely rows")).to_be_visible()
    lab.press("Close")
    expect(judge).to_be_focused()

    lab.press("Export")
    assert "Hold\N{NO-BREAK SPACE}weights" in lab.download(lab.button("Picture as SVG")).decode()
