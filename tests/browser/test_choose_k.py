import random
import re

import pytest
from playwright.sync_api import expect
from sklearn.mixture import GaussianMixture

from tests.browser.figure import axe_violations, open_lab
from tests.browser.studies import blobs, load_many, open_article, requests_during_a_run, wait_until_done


def set_highest_k(figure, k):
    box = figure.element.get_by_role("spinbutton", name="Highest k")
    box.fill(str(k))
    box.press("Enter")


def number_in(row, column):
    return float(re.match(r"[−\d.]+", row.get_by_role("cell").nth(column).inner_text())[0].replace("−", "-"))


def test_old_faithful_gets_scikit_learns_criteria_and_a_click_loads_the_fit(page, site):
    figure = open_lab(page, site)
    figure.press("Old Faithful")
    tab = figure.tab("Choose k")
    set_highest_k(figure, 3)
    # A table begins with all the structures.
    for structure in ("Diagonal", "Tied", "Spherical"):
        expect(tab.get_by_role("checkbox", name=structure)).to_be_checked()
        tab.get_by_role("checkbox", name=structure).uncheck()
    expect(figure.button("Load k = 1")).to_be_visible()
    page.workers[0].evaluate("self.close()")
    wait_until_done(figure)
    expect(tab.locator(".finding")).to_contain_text("k = 2 by BIC, ICL, silhouette and elbow")
    points, rows = figure.scene["points"], tab.locator("tbody tr")
    peer = GaussianMixture(2, tol=1e-9, reg_covar=0, random_state=0).fit(points)
    deviance = -2 * len(points) * peer.score(points)
    assert deviance == pytest.approx(2 * 1130.264, abs=0.01)
    assert number_in(rows.nth(1), 2) == pytest.approx(deviance + 2 * 11, abs=0.06)

    asked = tab.locator("tbody").inner_text()
    figure.button("Load k = 3").press("Enter")
    assert figure.result["bic"] == pytest.approx(number_in(rows.nth(2), 1), abs=0.051)
    assert (figure.result["status"], len(figure.result["means"])) == ("converged", 3)
    expect(rows.nth(2)).to_have_attribute("aria-current", "true")
    tab.get_by_role("img", name="BIC against k").first.click()
    assert figure.result["log_likelihood"] == pytest.approx(-1130.264, abs=1e-3)
    assert tab.locator("tbody").inner_text() == asked
    assert not axe_violations(page)

    # Three components that share one covariance do better still.
    tab.get_by_role("checkbox", name="Tied").check()
    expect(tab.locator('[data-criterion="bic"] .pick')).to_have_text("k = 3, tied", timeout=180_000)
    figure.press("Load k = 3, tied")
    first, *others = figure.result["covariances"]
    assert others == [first, first]
    expect(rows).to_have_count(6)

    figure.choose("Algorithm", "k-means")
    expect(tab).to_contain_text("BIC, AIC and ICL need a likelihood")
    expect(tab.get_by_role("columnheader")).to_have_text(["k", "Explained", "Silhouette"])
    figure.press("Best fit for k = 3")
    assert (figure.scene["restart"]["start"], figure.result["status"]) == ("auto", "converged")


def test_collapsed_fits_never_win_and_large_data_wait_for_a_press(new_page, site, serve):
    page = new_page(viewport=(390, 844), color_scheme="dark", touch=True)
    figure = open_article(page, site, serve, 'controls="choose-k"', gap=3000)
    figure.load([[0], [1], [5]] * 5, k=1, remedy="floor", max_iter=19)
    set_highest_k(figure, 4)
    wait_until_done(figure)
    panel = figure.element.locator(".choose-k")
    expect(panel.locator('[data-criterion="bic"] [data-name="collapsed"]')).to_have_count(2)
    figure.button("Table").tap()
    rows = panel.locator("tbody tr")
    expect(figure.button("Load k = 3, collapsed")).to_be_visible()
    assert number_in(rows.nth(2), 1) < number_in(rows.nth(0), 1)
    expect(panel.locator(".finding")).to_have_text("k = 1 by BIC, AIC and ICL")
    expect(panel.locator(".note")).to_contain_text("k = 1 wins only by default")
    expect(rows.nth(3)).to_contain_text("cannot be fitted")
    expect(panel).to_contain_text("only 3 distinct rows")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not axe_violations(page)

    # One cluster is thinner than the floor, so the fit has to be loaded with a lower one.
    set_highest_k(figure, 2)
    figure.load(blobs(60, [0]) + [[8 + 1e-5 * x] for (x,) in blobs(20, [0])], k=1, remedy="floor")
    figure.button("Load k = 2").tap()
    assert figure.result["bic"] == pytest.approx(number_in(rows.nth(1), 1), abs=0.051)
    assert figure.scene["settings"]["strength"] < 1e-7
    assert requests_during_a_run(figure) == 0
    expect(rows.nth(1)).to_have_attribute("aria-current", "true")

    set_highest_k(figure, 8)
    load_many(figure, blobs(20_000, [0, 0], [6, 0]), k=2, start="kmeans")
    expect(panel).to_contain_text(re.compile("Out of date.*On 20,000 points this takes"))
    assert requests_during_a_run(figure) == 0
    figure.button("Run").tap()
    expect(panel).not_to_contain_text("Out of date")
    expect(figure.button("Load k = 1")).to_be_visible()
    figure.button("Stop").tap()
    expect(panel).to_contain_text("Stopped")
    assert requests_during_a_run(figure) == 0


def test_all_14_structures_are_ranked_and_a_row_loads_its_structure(page, site):
    figure = open_lab(page, site)
    figure.press("Old Faithful")
    tab = figure.tab("Choose k")
    set_highest_k(figure, 2)
    expect(tab.get_by_role("checkbox")).to_have_count(4)
    figure.press("More models")
    figure.press("All 14")
    rows = tab.locator("tbody tr")
    expect(rows).to_have_count(28)
    wait_until_done(figure)
    expect(tab.locator(".best-model")).to_contain_text("BIC picks VVE with k = 2.")
    figure.button("Load k = 2, VVE").press("Enter")
    assert figure.scene["settings"]["covariance"] == "VVE"
    assert figure.result["bic"] == pytest.approx(number_in(rows.first, 1), abs=0.051)
    assert not axe_violations(page)
    figure.press("Usual four")
    expect(rows).to_have_count(8)


def test_families_of_one_kind_are_compared_and_a_row_loads_its_family(page, site, serve):
    rng = random.Random(0)
    figure = open_article(page, site, serve, 'controls="choose-k"')
    figure.load([[rng.expovariate(rate)] for rate in [1, 1, 0.04] * 60], k=1, remedy="floor", dof=3)
    set_highest_k(figure, 3)
    figure.press("More models")
    families = figure.element.get_by_role("group", name="Families")
    expect(families).not_to_contain_text(re.compile("Poisson|Binomial|Lines"))
    families.get_by_role("checkbox", name="Exponential").check()
    expect(figure.element.locator(".best-model")).to_contain_text("BIC picks Exponential with k = 2.", timeout=120_000)
    figure.press("Table")
    figure.press("Load k = 2, Exponential")
    assert figure.scene["settings"]["family"] == "exponential"
    loaded = figure.element.locator('tbody tr[aria-current="true"]')
    assert figure.result["bic"] == pytest.approx(number_in(loaded, 1), abs=0.051)
    assert requests_during_a_run(figure) == 0
    figure.press("Load k = 3, Gaussian")
    assert len(figure.result["covariances"]) == 3
