"""A family that no JavaScript names goes through every tab and dialog of the catalogue."""

import re
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.browser.figure import open_lab

WEB = Path(__file__).parents[2] / "web"
FAMILY = "gamma"
POINTS = np.random.default_rng(5).gamma(6, np.repeat([[0.3, 0.3], [1.2, 1.0]], [12, 10], axis=0)).round(2).tolist()
EXPECTED = {
    "Explain": "Coefficient of variation",
    "Why it works": "In the M-step the bound rises",
    "Code": "The family “Gamma” has no code to change.",
    "Work it by hand": "∑ r ln x₁",
}
"""Words that only an answer for this family brings."""


def labels_in(listing):
    catalogue = (WEB / "shell" / "catalogue.js").read_text("utf-8")
    found = re.findall(r'label: "(.+?)"', re.search(rf"export const {listing} = .*?\n[\]}}];", catalogue, re.DOTALL)[0])
    assert len(found) > 5
    return found


def check(lab, panel, label):
    """Wait for all that the panel has asked for. None of it may be an error, or a number that is missing."""
    expect(panel).to_contain_text(EXPECTED.get(label, re.compile(r"\w")))
    lab.ready()
    expect(panel.locator('[aria-busy="true"]')).to_have_count(0)
    expect(panel).not_to_contain_text(re.compile(r"undefined|NaN|Traceback|Error\b|went wrong"))
    expect(lab.element.get_by_role("alert").filter(has_text=re.compile(r"\w"))).to_have_count(0)


def test_no_script_names_the_family():
    scripts = (path for path in WEB.rglob("*.js") if "generated" not in path.parts)
    assert [path.name for path in scripts if f'"{FAMILY}"' in path.read_text("utf-8")] == []


def test_every_tab_and_dialog_opens_without_an_error(new_page, site):
    lab = open_lab(new_page(reduced_motion=True), site)
    lab.load(POINTS, k=2, family=FAMILY)
    lab.ready().press("Step")
    for label in labels_in("TABS"):
        check(lab, lab.tab(label), label)

    why = lab.tab("Why it works")
    for figure, words in (("Landscape", "Only a slice"), ("Speed", "of the distance")):
        why.get_by_role("button", name=figure, exact=True).click()
        expect(why).to_contain_text(words)
    widths = lab.tab("Explain").locator(".readings")
    least = np.max(lab.result["shapes"], axis=1) ** -0.5
    expect(widths).to_have_text(re.compile(".*".join(f"{it:#.2g}" for it in least), re.DOTALL))

    dialog = lab.element.get_by_role("dialog")
    for label in labels_in("DIALOGS"):
        lab.press(label)
        check(lab, dialog, label)
        lab.page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()

    lab.page.set_viewport_size({"width": 390, "height": 844})
    code = lab.tab("Code")
    expect(code).to_contain_text(EXPECTED["Code"])
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390
    lab.press("Use Gaussians")
    expect(code).to_contain_text("def m_step(x, resp, weights, means, covariances)")
