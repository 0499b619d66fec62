"""The lecturer's job in the page, as docs/guide/teach.md tells it."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import norm

import em_core
from tests.browser.dialogs import copied, export
from tests.browser.figure import axe_violations, open_lab
from tests.browser.studies import blobs


def type_in(lab, cells):
    for name, text in cells.items():
        lab.control("textbox", name).fill(text)


def numbers_in(cells):
    return [float(text.replace("\N{MINUS SIGN}", "-")) for text in cells.all_inner_texts()]


def test_a_homework_is_made_worked_by_hand_pictured_and_handed_out(page, new_page, site):
    lab = open_lab(page, site)
    dialog = lab.element.get_by_role("dialog")
    lab.press("Generate points")
    lab.choose("Decimals", "1")
    assert axe_violations(page) == []
    # The last of these changes the table's height just before the click.
    for name, value in {"Points": "8", "Seed": "1", "Columns": "1"}.items():
        lab.control("spinbutton", name).fill(value)
    lab.press("Generate")
    expect(dialog).to_be_hidden()
    x = np.array(lab.ready().scene["points"])[:, 0]
    assert x.tolist() == em_core.generate({"means": [0, 4], "variances": [1, 1]}, 8, seed=1)[0].round(1)[:, 0].tolist()
    true_height = np.log((norm.pdf(x) + norm.pdf(x, 4)) / 2).sum()
    expect(lab.element.locator(".caption")).to_contain_text(f"log-likelihood of \N{MINUS SIGN}{-true_height:.3f}")

    lab.element.get_by_role("region", name="Parameters").get_by_role("cell").first.click()
    type_in(lab, {"weight 1": "1/2", "weight 2": "50%", "mean 1": "1", "mean 2": "2,0", "variance 1": "2^2"})
    type_in(lab, {"variance 2": "-4"})
    lab.press("Start here")
    expect(dialog.get_by_role("alert")).to_contain_text("The variance of component 2 is \N{MINUS SIGN}4.")
    expect(lab.control("textbox", "variance 2")).to_be_focused()
    assert axe_violations(page) == []
    type_in(lab, {"variance 2": "4"})
    page.keyboard.press("Enter")
    expect(dialog).to_be_hidden()
    assert lab.ready().scene["settings"]["start"]["means"] == [[1], [2]]

    # The pencil's own answer.
    r = 1 / (1 + np.exp(((x - 1) ** 2 - (x - 2) ** 2) / 8))
    mean = r @ x / r.sum()
    variance = r @ (x - mean) ** 2 / r.sum()
    lab.press("Work it by hand")
    shares = dialog.locator('[data-kind="share"]')
    expect(shares).to_have_count(16)
    assert numbers_in(shares)[::2] == pytest.approx(r, abs=5.1e-5)
    assert numbers_in(dialog.locator(".sum td"))[::2] == pytest.approx([r.sum(), r @ x, variance * r.sum()], rel=6e-4)
    first = dialog.get_by_role("group", name="Component 1")
    expect(first).to_contain_text(f"= X / N = {r @ x:#.4g} / {r.sum():#.4g} = {mean:#.4g}")
    assert axe_violations(page) == []
    dialog.get_by_role("button", name="Step").click()
    expect(dialog).to_contain_text("From iteration 1 to 2")
    lab.press("Close")
    assert (lab.result["means"][0][0], lab.result["covariances"][0][0][0]) == pytest.approx((mean, variance))

    lab.play_to_end()
    assert lab.result["means"][0] < lab.result["means"][1]
    table = lab.element.get_by_role("region", name="Parameters")
    assert numbers_in(table.get_by_role("row", name="True group B, which component 2").get_by_role("cell")) == [
        0.5,
        4,
        1,
    ]

    lab.choose("Colour", "not at all")
    lab.press("Export")
    dialog.get_by_text("Several iterations side by side").click()
    type_in(lab, {"Iterations": "0-2"})
    assert export(lab, "Strip as SVG").count(b">Iteration ") == 3
    lab.press("Close")

    lab.ask("el.seek(0)")
    lab.press("Share")
    type_in(lab, {"Caption": "Take one step <by hand>."})
    student = open_lab(new_page(), copied(lab, "Link"))
    expect(student.element.locator(".caption")).to_contain_text("Take one step <by hand>.")
    assert student.scene == lab.scene and student.scene["staging"]["colouring"] == "none"


def test_a_typed_start_keeps_to_the_structure_and_leaves_unlisted_columns_alone(page, site):
    lab = open_lab(page, site)
    lab.load(blobs(60, [0] * 5, [4] * 5), k=2, covariance="tied", start="kmeans")
    before = lab.result
    lab.press("Type a start")
    expect(lab.element.get_by_role("dialog").get_by_role("textbox")).to_have_count(2 * 3 + 3)
    type_in(lab, {"covariance 1, x1": "7", "covariance 1, x1 and x2": "1/4"})
    lab.press("Start here")
    expect(lab.element.get_by_role("dialog")).to_be_hidden()
    after = np.array(lab.result["covariances"])
    assert after[:, 0, 0] == pytest.approx(7) and after[:, 1, 0] == pytest.approx(0.25)
    assert after[:, 2:] == pytest.approx(np.array(before["covariances"])[:, 2:], rel=1e-12)
    lab.press("Undo")
    assert lab.result["covariances"] == before["covariances"]

    for family, name, text, key in (("Lines", "slope 1, x", "3", "slopes"), ("Poisson", "rate 1, x", "30", "rates")):
        lab.press("Generate points")
        lab.element.get_by_role("dialog").get_by_role("combobox", name="Family").select_option(label=family)
        type_in(lab, {name: text})
        lab.press("Generate")
        expect(lab.element.get_by_role("dialog")).to_be_hidden()
        lab.press("Best fit")
        assert np.max(lab.result[key]) == pytest.approx(float(text), rel=0.05)


def test_restarts_names_label_switching(page, site):
    lab = open_lab(page, site + "?preset=faithful-standardised")
    tab = lab.tab("Restarts")
    tab.scroll_into_view_if_needed()
    expect(tab).to_contain_text("Label switching: this is one fit, with its components numbered and coloured in 2 ways")
