"""Profiles of the clusters, and the test of their number."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.dialogs import give, plot
from tests.browser.figure import axe_violations, open_lab

MARKUP = "<img src=x onerror=alert(1)>"


def saved(figure, button):
    with figure.page.expect_download() as download:
        figure.element.get_by_role("dialog").get_by_role("button", name=button).click()
    return download.value.path().read_text("utf-8")


def test_profiles_have_the_columns_that_were_not_fitted_and_are_saved_with_their_names(page, site):
    rng, group = np.random.default_rng(0), np.arange(90) % 3
    table = pd.DataFrame(rng.normal(size=(90, 2)).round(2) + 9 * group[:, None], columns=["a", "b"])
    table["town"] = np.where(group, MARKUP, "Oslo")
    figure = open_lab(page, site)
    dialog = give(figure, "people.csv", table.to_csv(index=False).encode())
    plot(figure)
    figure.press("Best fit")
    expect(figure.element.locator(".transport .status")).to_have_text("converged")
    figure.element.locator(".judging summary").click()
    figure.element.locator(".judging").get_by_role("button", name="Cluster profiles").click()
    expect(dialog.get_by_role("rowheader", name="town not fitted")).to_be_visible()
    expect(dialog.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    dialog.get_by_role("textbox", name="Name of cluster 1").press_sequentially("Home")
    assert axe_violations(page) == []

    found = pd.read_csv(io.StringIO(saved(figure, "CSV"))).query("column == 'a'").dropna(subset="cluster")
    assert found["median"].tolist() == pytest.approx(table.groupby(group)["a"].median().tolist())
    assert found["name"].iloc[0] == "Home"
    text = saved(figure, "Page")
    assert "1. Home" in text and "&lt;img" in text and "<img" not in text


def test_a_stopped_ratio_test_says_so_and_goes_on(page, site):
    figure = open_lab(page, site)
    figure.press("Old Faithful")
    tab = figure.tab("Choose k")
    figure.press("Test")
    box = tab.get_by_role("spinbutton", name="k to test")
    box.fill("1")
    box.press("Enter")
    expect(tab).to_contain_text("against 2")
    figure.press("Run")
    count = tab.get_by_text("Twice the gain in log-likelihood is")
    # From mclust's log-likelihoods, -1289.797 and -1130.264.
    expect(count).to_contain_text("is 319.07.")
    figure.press("Stop")
    expect(tab).to_contain_text("of 99 replicates")
    expect(tab.locator('[data-name="observed"]')).to_be_attached()
    assert axe_violations(page) == []
    before = count.inner_text()
    figure.press("Continue")
    expect(count).not_to_have_text(before)
    expect(count).to_contain_text("0 gained as much")
