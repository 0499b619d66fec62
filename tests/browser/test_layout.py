"""Where things lie in every tab and dialog. Playwright scrolls to what it clicks, so only boxes show what is seen."""

import pytest
from playwright.sync_api import expect

from bundling.screenshots.panels import SCREENS, TWO_FRAMES, list_panels, open_panel
from tests.browser.figure import Figure, open_lab
from tests.browser.hosting import article

# Each control or picture of a panel that lies outside it, is clipped or is covered, as a line of text.
FAULTS = """(panel) => {
  const SLACK = 1.5;
  const root = panel.getRootNode();
  const faults = [];
  const parts = [...panel.querySelectorAll(
    "button, input, select, textarea, summary, a[href], canvas, img, svg:not(.icon, svg *), table, .cm-editor",
  )].filter((part) => {
    const { width, height } = part.getBoundingClientRect();
    return part.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && width > 2 && height > 2;
  });
  const sides = { X: ["left", "right"], Y: ["top", "bottom"] };

  function overflows(part, axis) {
    const [low, high] = sides[axis];
    let box = part.getBoundingClientRect();
    for (let around = part.parentElement; ; around = around.parentElement) {
      const overflow = getComputedStyle(around)[`overflow${axis}`];
      const outer = around.getBoundingClientRect();
      // What scrolls can be reached, if the box that scrolls it can.
      if (overflow === "auto" || overflow === "scroll") box = outer;
      const outside = box[low] < outer[low] - SLACK || box[high] > outer[high] + SLACK;
      if (around === panel) return outside && "lies outside its panel";
      if (outside && overflow !== "visible") return `is clipped by .${around.className}`;
    }
  }

  function covered(part) {
    const isOnTop = () => {
      const { x, y, width, height } = part.getBoundingClientRect();
      const top = root.elementFromPoint(x + width / 2, y + height / 2);
      return part.contains(top) || top?.contains(part) || part.closest("label")?.contains(top);
    };
    if (isOnTop()) return false;
    return ["center", "end"].every((block) => {
      part.scrollIntoView({ block, inline: "center" });
      return !isOnTop();
    }) && "is covered";
  }

  for (const part of parts) {
    const isControl = part.matches("button, input, select, textarea, summary");
    const fault = overflows(part, "X") || overflows(part, "Y") || (isControl && covered(part));
    const name = part.ariaLabel ?? part.textContent.trim().slice(0, 30);
    if (fault) faults.push(`<${part.localName} class="${part.getAttribute("class") ?? ""}"> ${name} ${fault}`);
  }
  const { left, right } = panel.getBoundingClientRect();
  if (left < 0 || right > document.documentElement.clientWidth) faults.push("the panel is wider than the window");
  return faults;
}"""

MAIN_PARTS = ".log, .cm-editor, .account, canvas, svg:not(.icon)"
# How many pixels of the height of a tab's first picture, table or editor are in the window, and how many it has.
MAIN_CONTENT = """(panel, selector) => {
  const main = [...panel.querySelectorAll(selector)]
    .map((part) => part.getBoundingClientRect())
    .find(({ width, height }) => width > 30 && height > 30);
  return [Math.min(main.bottom, innerHeight) - Math.max(main.top, 0), main.height];
}"""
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
