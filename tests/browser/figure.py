"""Drives an <em-lab> as a reader would."""

import json
import re
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

from bundling.tools import NODE_MODULES

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# A dialog that is offered in two menus is opened from the first.
HOLDS_THE_FIRST = "([first], fold) => fold.contains(first ?? null)"


@cache
def example_titles():
    """Each example's ID, by its title."""
    listed = Path(__file__).parents[2] / "web" / "generated" / "presets.json"
    return {preset["title"]: preset["id"] for preset in json.loads(listed.read_text("utf-8"))}


class Figure:
    def __init__(self, page, element=None):
        self.page = page
        self.element = element or page.locator("em-lab").first
        self.plot = self.element.locator('[part="plot"]')

    def ask(self, expression, argument=None):
        """The value of a JavaScript expression in `el` and `arg`."""
        return self.element.evaluate(f"async (el, arg) => {expression}", argument)

    def ready(self):
        """Wait until Python is up and all that was asked for is drawn."""
        self.ask("el.ready")
        return self

    @property
    def scene(self):
        return self.ask("el.scene")

    @property
    def result(self):
        return self.ready().ask("el.result")

    def load(self, points, **settings):
        self.ask("el.load(arg)", {"version": 1, "points": points, "settings": settings})

    def button(self, name):
        return self.element.get_by_role("button", name=name, exact=True)

    def control(self, role, name):
        """A control, after unfolding whatever hides it: the examples, or the folds that it lies in."""
        if name in example_titles() and self.button("Examples").count() and not self.button(name).count():
            self.button("Examples").click()
        found = self.element.get_by_role(role, name=name, exact=True)
        if not found.count():
            folded = self.element.locator("details").get_by_role(role, name=name, exact=True, include_hidden=True)
            found.or_(folded).first.wait_for(state="attached")
            for fold in self.element.locator("details:not([open])").element_handles():
                if folded.evaluate_all(HOLDS_THE_FIRST, fold):
                    fold.query_selector("summary").click()
        return found

    def fold_away(self):
        """Close the sheets, which may lie over the plot."""
        self.ask("el.shadowRoot.querySelectorAll('.fold[open]').forEach((it) => (it.open = false))")

    def press(self, name):
        self.control("button", name).click()
        if name in example_titles():
            expect(self.element.get_by_role("dialog")).to_be_hidden()
            self.wait_until("el.scene.preset === arg", example_titles()[name])
        self.fold_away()

    def choose(self, label, option):
        self.control("combobox", label).select_option(label=option)
        self.fold_away()

    def switch(self, name, on=True):
        self.control("switch", name).set_checked(on)
        self.fold_away()

    def step_k(self, by):
        self.control("spinbutton", "k").press("ArrowUp" if by > 0 else "ArrowDown")

    def tab(self, name):
        self.element.get_by_role("tab", name=name, exact=True).click()
        return self.element.get_by_role("tabpanel")

    def play_to_end(self):
        self.choose("Speed", "fastest")
        self.press("Play")
        expect(self.element.locator(".transport .status")).to_have_text(
            re.compile("converged|collapsed|degenerate|out of")
        )
        expect(self.button("Play")).to_be_visible()
        return self.result

    def at(self, x, y):
        """The place on the page of a point of the unit square, while the view is the canvas's own."""
        box = self.plot.bounding_box()
        side = min(box["width"], box["height"])
        return box["x"] + box["width"] / 2 + (x - 0.5) * side, box["y"] + box["height"] / 2 - (y - 0.5) * side

    def wait_until(self, condition, argument=None):
        """Wait for a JavaScript condition in `el` and `arg`."""
        self.element.evaluate(
            f"""async (el, arg) => {{
                const deadline = performance.now() + 30000;
                while (!({condition})) {{
                    if (performance.now() > deadline) throw new Error("Never true: " + {json.dumps(condition)});
                    await new Promise((resolve) => setTimeout(resolve, 16));
                }}
            }}""",
            argument,
        )

    def paint(self, x, y, count=40):
        """Hold the mouse still until there are at least `count` more points."""
        wanted = len(self.scene["points"]) + count
        self.page.mouse.move(*self.at(x, y))
        self.page.mouse.down()
        self.wait_until("el.scene.points.length >= arg", wanted)
        self.page.mouse.up()

    def download(self, button):
        """The bytes of the file that a button saves."""
        with self.page.expect_download() as saving:
            button.click()
        return saving.value.path().read_bytes()


def open_lab(page, url):
    page.goto(url)
    return Figure(page).ready()


def axe_violations(page):
    page.evaluate((NODE_MODULES / "axe-core" / "axe.min.js").read_text("utf-8"))
    found = page.evaluate("(values) => axe.run({runOnly: {type: 'tag', values}})", WCAG)["violations"]
    return [
        (violation["id"], node["target"], node["failureSummary"]) for violation in found for node in violation["nodes"]
    ]
