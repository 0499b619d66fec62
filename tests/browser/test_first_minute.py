"""What a newcomer meets: the first screen, the guided path, a phone, and a lecture hall."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.boxes import IS_ON_TOP
from tests.browser.figure import axe_violations, open_lab

PHONE = (390, 844)

# All that can be pressed, typed in or focused within the window, whether it is enabled or not.
CONTROLS = """[document, el.shadowRoot]
  .flatMap((root) => [...root.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex]")])
  .filter((it) => it.checkVisibility() && it.getBoundingClientRect().top < innerHeight)
  .map((it) => it.ariaLabel ?? it.textContent.trim())"""


def test_the_first_screen_has_at_most_thirty_controls_and_the_newest_lines_of_the_log(page, site):
    lab = open_lab(page, site)
    expect(lab.button("Go to iteration 0")).to_be_in_viewport()
    names = lab.ask(CONTROLS)
    assert {"Play", "Step", "Examples", "Guide", "Learn", "Log"} <= set(names)
    assert all(names) and len(names) <= 30, names
    expect(page.get_by_text("Press and hold to paint")).to_be_in_viewport()
    lab.ask("el.step(9)")
    for iteration in (7, 8, 9):
        expect(lab.button(f"Go to iteration {iteration}")).to_be_in_viewport(ratio=1)
        assert lab.button(f"Go to iteration {iteration}").evaluate(IS_ON_TOP)

    chart = page.locator(".chart").bounding_box()["height"]
    lab.control("combobox", "Covariance")
    assert page.locator(".chart").bounding_box()["height"] == chart

    lab.control("slider", "Size").press("Escape")
    expect(page.get_by_role("slider", name="Size")).to_have_count(0)
    expect(page.get_by_title("Tools")).to_be_focused()
    lab.press("Examples")
    expect(lab.button("Old Faithful")).to_have_text("Old Faithful")
    assert axe_violations(page) == []

    # The same page goes on to the lecture hall.
    lab.press("Three clusters")
    small = lab.button("Step").bounding_box()["height"]
    lab.press("Present")
    lab.wait_until("document.fullscreenElement === el")
    expect(lab.button("Stop presenting")).to_be_visible()
    page.get_by_role("combobox", name="Beside the plot").focus()
    for key, iteration in (("PageDown", 1), ("PageDown", 2), ("PageUp", 1)):
        page.keyboard.press(key)
        assert lab.result["iterations"] == iteration
    assert lab.button("Step").bounding_box()["height"] > 1.4 * small
    assert lab.plot.locator("canvas").evaluate("(it) => it.width >= it.getBoundingClientRect().width - 1")
    lab.paint(0.9, 0.85, 1)
    assert lab.scene["truth"]["sources"][-1]["mean"] == pytest.approx([0.9, 0.85], abs=0.01)
    assert axe_violations(page) == []
    page.keyboard.press("Escape")
    lab.wait_until("!document.fullscreenElement")
    expect(lab.button("Share")).to_be_visible()
    page.keyboard.press("PageDown")
    assert lab.result["iterations"] == 1


def test_the_guided_path_by_keyboard_can_be_left_and_found_again(new_page, site):
    page = new_page(reduced_motion=True)
    lab, keys, guide = open_lab(page, site), page.keyboard, page.get_by_role("region", name="Guide")

    def finish(title, button="Next"):
        expect(guide.get_by_role("heading")).to_contain_text(f"Done: {title}")
        lab.button(button).press("Enter")

    def paint():
        lab.plot.locator("canvas").focus()
        keys.down("Enter")
        expect(guide).to_contain_text("Done")
        keys.up("Enter")

    lab.button("Guide").press("Enter")
    expect(guide).to_be_focused()
    expect(guide).to_contain_text("1/5 Paint")
    paint()
    finish("Paint")
    lab.button("Close the guide").press("Enter")
    expect(guide).to_have_count(0)
    expect(lab.button("Guide")).to_be_focused()
    keys.press("Enter")
    expect(guide).to_contain_text("2/5 Shape the brush")
    for _ in range(4):
        keys.press("}")
    expect(guide).to_contain_text("Now paint")
    paint()
    finish("Shape the brush")
    for words in ("three times", "twice more", "once more"):
        expect(guide).to_contain_text(words)
        keys.press(".")
    finish("Step")
    lab.button("Open an example").press("Enter")
    expect(guide).to_contain_text("Press Play")
    assert axe_violations(page) == []
    lab.ask("el.step(100)")
    finish("Make it collapse")
    lab.button("Why?").press("Enter")
    expect(lab.button("Ridge")).to_have_attribute("title", re.compile(r"Add [\d.]+(e\u2212[1-9]\d*)? to"))
    lab.button("Floor").press("Enter")
    expect(guide).to_contain_text("Try another cure")
    lab.button("Lower k").press("Enter")
    finish("Cure it", "Finish")
    expect(guide).to_have_count(0)
    assert (lab.result["status"], lab.result["degenerate"]) == ("converged", [])


def test_on_a_phone_the_plot_stays_in_view_and_no_control_moves_under_the_finger(new_page, site):
    page = new_page(viewport=PHONE, touch=True, reduced_motion=True)
    lab = open_lab(page, site + "?preset=collapse-line")

    def use(control, act=lambda it: it.tap()):
        control.evaluate("(node) => node.scrollIntoView({block: 'nearest'})")
        before = control.bounding_box()
        assert control.evaluate(IS_ON_TOP)
        act(control)
        lab.ready()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert control.bounding_box() == pytest.approx(before, abs=1)
        expect(lab.plot).to_be_in_viewport(ratio=0.99)
        assert lab.plot.evaluate(IS_ON_TOP)

    lab.button("Guide").tap()
    for name in ("Next", "Next", "Step"):
        use(lab.button(name))
    expect(page.get_by_role("region", name="Guide")).to_contain_text("twice more")
    lab.button("Close the guide").tap()
    lab.ask("el.step(100)")
    callout, tools = (page.locator(part).bounding_box() for part in (".callout", ".tools"))
    assert callout["x"] >= tools["x"] + tools["width"]
    lab.button("Why?").tap()
    for cure in ("Floor", "Prior", "Lower k"):
        use(lab.element.locator(".cures button", has_text=cure))
    assert page.evaluate("scrollY") > 300
    for name in ("Choose k", "Log"):
        use(page.get_by_role("tab", name=name, exact=True))
    use(lab.control("combobox", "Remedy"), lambda it: it.select_option(label="Ridge"))
    use(lab.control("combobox", "Algorithm"), lambda it: it.select_option(label="k-medoids"))
    use(lab.button("More components"))
    use(lab.control("slider", "Elongation"))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]


def test_while_presenting_space_plays_unless_the_control_was_reached_with_tab(page, site):
    lab = open_lab(page, site + "?preset=overlap")
    lab.press("Present")
    expect(lab.button("Stop presenting")).to_be_visible()
    lab.press("Restart")
    seed = lab.ready().scene["settings"]["seed"]
    for shown in ("Pause", "Play"):
        page.keyboard.press("Space")
        expect(lab.button(shown)).to_be_visible()
    assert lab.scene["settings"]["seed"] == seed

    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    lab.wait_until("el.scene.settings.seed !== arg", seed)


def test_when_the_last_point_is_erased_the_plot_offers_the_brush(page, site):
    lab = open_lab(page, site)
    lab.load([[0.5, 0.5]])
    prompt = lab.element.locator(".problem")
    lab.press("Erase")
    page.mouse.move(*lab.at(0.5, 0.5))
    page.mouse.down()
    lab.wait_until("!el.scene.points.length")
    page.mouse.up()
    expect(prompt).to_have_text("No points yet. Paint with the brush")
    lab.press("Paint with the brush")
    expect(prompt).to_have_text("No points yet. Press and hold here to paint some.")
    lab.paint(0.5, 0.5, 3)
