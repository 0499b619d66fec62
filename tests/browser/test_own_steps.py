"""While the reader's code drives, each feature either follows that code or says that it uses the library."""

import csv
import json

import numpy as np
from playwright.sync_api import expect

import em_core
from tests.browser.coding import Coding
from tests.browser.figure import open_lab
from tests.browser.hosting import fragment_of

POINTS = np.random.default_rng(0).normal([[0, 0, 0], [6, 6, 6]] * 20).round(2).tolist()
START = {"weights": [0.5, 0.5], "means": [[0, 0, 0], [6, 6, 6]], "covariances": [np.eye(3).tolist()] * 2}
# This E-step gives each row to the farther mean, so every label is the opposite of the library's.
CONTRARY = """
import numpy as np

def e_step(x, weights, means, covariances):
    return np.eye(2)[((x[:, None] - means) ** 2).sum(axis=2).argmax(axis=1)]

def m_step(x, resp, weights, means, covariances):
    return weights, means, covariances
"""
NOTE = "the library's steps, not your code"


def clusters_in(saved):
    return [int(row["cluster"]) for row in csv.DictReader(saved.decode("utf-8-sig").splitlines())]


def test_each_feature_follows_the_readers_e_step_or_says_that_it_does_not(new_page, site, tmp_path):
    scene = {"version": 2, "points": POINTS, "settings": {"start": START}, "code": {"source": CONTRARY}}
    page = new_page(reduced_motion=True)
    figure = open_lab(page, site + fragment_of(scene))
    Coding(figure).run_to_end()
    dialog = figure.element.get_by_role("dialog").first

    figure.press("Export")
    assert clusters_in(figure.download(figure.button("Labelled rows as CSV"))) == [2, 1] * 20
    expect(dialog).to_contain_text("labels other tables with the library's E-step")
    (tmp_path / "model.json").write_bytes(model := figure.download(figure.button("Model as JSON")))
    assert "library's E-step" in json.loads(model)["note"]
    assert em_core.load(tmp_path / "model.json").predict(POINTS).tolist() == [0, 1] * 20
    page.keyboard.press("Escape")

    figure.press("Least likely rows")
    expect(dialog.locator("tbody tr")).to_have_count(10)
    for row in dialog.locator("tbody tr").all():
        number, cluster = (int(cell) for cell in row.locator("th, td").all_inner_texts()[:2])
        assert cluster == (2 if number % 2 else 1)
    page.keyboard.press("Escape")

    figure.press("How sure is the fit?")
    expect(dialog.get_by_role("note")).to_contain_text(NOTE)
    assert clusters_in(figure.download(figure.button("Rows with stability"))) == [1, 2] * 20
    page.keyboard.press("Escape")

    for name in ("Label a file", "Share"):
        figure.press(name)
        expect(dialog.get_by_role("note")).to_contain_text(NOTE)
        page.keyboard.press("Escape")
    for name in ("Restarts", "Compare", "Choose k"):
        expect(figure.tab(name).get_by_role("note")).to_contain_text(NOTE)
    why = figure.tab("Why it works")
    for name, words in [("Bound", "library's E-step"), ("Landscape", "library's steps"), ("Speed", "library's run")]:
        why.get_by_role("button", name=name, exact=True).click()
        expect(why).to_contain_text(words)

    figure.choose("Axes", "discriminant axes")
    expect(figure.element.get_by_role("note")).to_contain_text(NOTE)
    figure.press("Use the library")
    expect(figure.element.get_by_role("note")).to_have_count(0)
