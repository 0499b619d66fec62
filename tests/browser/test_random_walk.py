"""Five hundred actions at random, with Play running, must leave everything in agreement."""

import json
import random

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import softmax
from scipy.stats import multivariate_normal

from tests.browser.figure import example_titles, open_lab

BUTTONS = ["Restart", "Back", "Step", "Undo", "Undo", "Redo", "Fit to data"]
EXAMPLES = ["Three clusters", "Collapse onto a point", "Old Faithful", "An outlier", "One column", "Narrow starts"]
PLOT_KEYS = [["m", "ArrowLeft", "Enter"], ["b"], ["b"], ["e"], ["v"], ["]"], ["+"], ["-"], ["r"]]
OKABE_ITO = np.array([[0, 114, 178], [230, 159, 0], [0, 158, 115]])


# Where to click for a control: on it, or else on the closed fold that hides it. Null if there is no such control.
PLACE = """([el, name]) => {
  const nameOf = (it) => it.ariaLabel ?? it.textContent.trim();
  const control = [...el.shadowRoot.querySelectorAll("button, label")].find((it) => nameOf(it) === name);
  if (!control) return null;
  const target = control.closest("details:not([open])")?.querySelector("summary") ?? control;
  target.scrollIntoView({ block: "nearest" });
  const box = target.getBoundingClientRect();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  if (!target.contains(el.shadowRoot.elementFromPoint(x, y))) throw new Error(`"${name}" is covered`);
  return { x, y, folded: target !== control };
}"""
PLAY = """(el) => {
  for (const fold of el.shadowRoot.querySelectorAll(".fold[open]")) fold.open = false;
  el.play();
}"""


class Walker:
    """Finding a control by role costs more than the action, so this finds its place itself and clicks there."""

    def __init__(self, lab, seed):
        self.lab, self.page, self.rng = lab, lab.page, random.Random(seed)
        self.element = lab.element.element_handle()

    def ask(self, expression, argument=None):
        return self.element.evaluate(f"(el, arg) => {expression}", argument)

    def click(self, name):
        place = self.page.evaluate(PLACE, [self.element, name])
        if not place and name == "Undo":
            return
        assert place, f'There is no control "{name}"'
        self.page.mouse.click(place["x"], place["y"])
        if place["folded"]:
            self.click(name)

    def open_example(self):
        name = self.rng.choice(EXAMPLES)
        self.click("Examples")
        self.page.wait_for_function(PLACE, arg=[self.element, name])
        self.click(name)
        self.lab.wait_until(
            "el.scene.preset === arg && !el.shadowRoot.querySelector('dialog').open", example_titles()[name]
        )

    def drag(self):
        box = self.ask("(scrollTo(0, 0), el.shadowRoot.querySelector('[part=plot]').getBoundingClientRect().toJSON())")
        side = min(box["width"], box["height"])
        centre = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        start, end = ([middle + side * self.rng.uniform(-0.4, 0.4) for middle in centre] for _ in range(2))
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def select(self):
        name = self.rng.choice(["Algorithm", "Algorithm", "Start", "Speed", "its own", "its own"])
        if name == "its own":
            algorithm = self.ask("el.scene.settings.algorithm")
            name = {"kmeans": "Start", "variational": "Start", "kmedoids": "Distance"}.get(algorithm, "Remedy")
        control = self.page.wait_for_selector(f':is(.model, .transport) select[aria-label="{name}"]', state="attached")
        control.select_option(index=self.rng.randrange(control.evaluate("(it) => it.length")), force=True)

    def press(self, selector, keys):
        self.ask("el.shadowRoot.querySelector(arg).focus()", selector)
        for key in keys:
            self.page.keyboard.press(key)

    def act(self):
        choice = self.rng.choice
        actions = {
            self.drag: 20,
            self.select: 15,
            lambda: self.press("[part=plot] canvas", choice(PLOT_KEYS)): 15,
            lambda: self.click(choice(BUTTONS)): 24,
            self.open_example: 5,
            lambda: self.click("Clear"): 1,
            lambda: self.click(choice(["Log", "Log", "Explain", "Restarts", "Compare", "Choose k"])): 4,
            lambda: self.page.mouse.wheel(0, choice([-100, 100])): 3,
            lambda: self.click("E and M apart"): 3,
            lambda: self.press(".model .stepper input", [choice(["ArrowUp", "ArrowDown"])]): 6,
            lambda: self.press(".timeline input", ["Home"]): 4,
        }
        self.rng.choices(list(actions), list(actions.values()))[0]()
        self.element.evaluate(PLAY)


def joint(points, result):
    parts = zip(result["weights"], result["means"], result["covariances"], strict=True)
    return np.array([np.log(weight) + multivariate_normal(mean, cov).logpdf(points) for weight, mean, cov in parts])


def check_agreement(lab):
    lab.ask("el.pause()")
    lab.tab("Log")
    result, scene, page = lab.result, lab.scene, lab.page
    if result is None:
        expect(page.locator(".problem")).to_be_visible()
        return
    assert (result["n"], result["k"]) == (len(scene["points"]), scene["settings"]["k"])
    assert (
        result["iterations"]
        == scene["position"]["iteration"]
        == int(page.locator(".transport .counter b").inner_text())
    )
    logged = {entry["iteration"]: entry for entry in json.loads(lab.download(lab.button("JSON")))}[result["iterations"]]
    assert (logged["objective"], logged["means"]) == (result["objective"], result["means"])
    for shown in (page.locator(".log tr[aria-current] .objective"), page.locator(".chart-head b")):
        if scene["settings"]["algorithm"] == "variational" and result["iterations"] == scene["position"]["first"]:
            expect(shown).to_have_text("–")  # Its start has no bound.
            continue
        assert float(shown.inner_text().replace("−", "-")) == pytest.approx(result["objective"], rel=1e-3, abs=1e-3)
    # The scene holds nothing but points, settings and a start, so the same end proves that none of them is stale.
    lab.ask("el.load(arg)", scene)
    assert lab.result["objective"] == pytest.approx(result["objective"], rel=1e-6)
    lab.press("Undo")


def test_a_random_walk_of_500_actions_leaves_plot_log_and_result_in_agreement(new_page, site):
    page = new_page(reduced_motion=True)
    lab = open_lab(page, site)
    lab.ask("el.addEventListener('em-error', (event) => (window.errors ??= []).push(event.detail.message))")
    walker = Walker(lab, seed=1)
    for _ in range(5):
        for _ in range(100):
            walker.act()
        check_agreement(lab)
    assert not [message for message in page.evaluate("window.errors ?? []") if "Python failed" in message]

    # The plot itself: each point has the colour that the result's parameters give it.
    lab.switch("E and M apart", False)
    lab.press("Three clusters")
    lab.ask("el.step(3)")
    page.evaluate("scrollTo(0, 0)")
    points, result, box = np.array(lab.scene["points"]), lab.result, lab.plot.bounding_box()
    places = [[int(x - box["x"]), int(y - box["y"])] for x, y in zip(*lab.at(*points.T), strict=True)]
    pixels = lab.ask(
        """{
            const context = el.shadowRoot.querySelector("[part=plot] canvas").getContext("2d");
            return arg.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data.slice(0, 3)]);
        }""",
        places,
    )
    errors = np.abs(softmax(joint(points, result), axis=0).T @ OKABE_ITO - pixels).max(axis=1)
    assert np.mean(errors < 20) > 0.7, "Only the points under an outline, a number or a neighbour may differ"
