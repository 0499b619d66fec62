"""The analyst's job in the page, as docs/guide/analyse.md tells it."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import em_core
from tests.browser.dialogs import export, give, plot
from tests.browser.figure import axe_violations, open_lab
from tests.wine import write_wine_files


def choose_file(lab, button, path):
    with lab.page.expect_file_chooser() as choosing:
        lab.press(button)
    choosing.value.set_files(path)


def by_scikit(result):
    model = GaussianMixture(result["k"])
    model.weights_, model.means_ = np.array(result["weights"]), np.array(result["means"])
    model.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(result["covariances"]))
    return model


def test_wine_is_fitted_seen_and_saved_and_its_model_labels_a_later_batch(page, new_page, site, tmp_path):
    wine_file, later_file = write_wine_files(tmp_path)
    wine, later = pd.read_csv(wine_file), pd.read_csv(later_file)
    names = list(wine.columns[:13])
    lab = open_lab(page, site)
    dialog = give(lab, "wine.csv", wine_file.read_bytes())
    lab.choose("True groups", "cultivar")
    plot(lab)
    expect(lab.control("combobox", "Axes")).to_have_value("principal")

    lab.choose("Covariance", "Diagonal")
    lab.press("Best fit")
    expect(lab.element.locator(".transport .status")).to_have_text("converged")
    fitted = by_scikit(lab.result)
    assert adjusted_rand_score(wine["cultivar"], fitted.predict(wine[names].values)) > 0.9

    # See the clusters.
    assert b"principal axis 1 (36% of the variance)" in export(lab, "Plot alone as SVG")
    lab.press("Close")
    lab.choose("Axes", "discriminant axes")
    lab.element.get_by_text("Which columns separate the clusters?").click()
    ranked = lab.element.get_by_role("table", name="Columns by separation").get_by_role("rowheader")
    expect(ranked.last).to_have_text("ash")
    assert set(ranked.all_inner_texts()[:3]) == {"od280/od315_of_diluted_wines", "flavanoids", "proline"}
    assert b"discriminant axis 1 (91% between clusters)" in export(lab, "Plot alone as SVG")
    lab.press("Close")
    assert axe_violations(page) == []
    lab.press("Plot the best pair")
    expect(lab.control("combobox", "Up").locator("option:checked")).to_have_text("proline")

    # Find anomalies.
    densities = fitted.score_samples(wine[names].values)
    lab.press("Least likely rows")
    expect(dialog.get_by_role("rowheader")).to_have_text([str(row + 2) for row in np.argsort(densities)[:10]])
    lab.press("Ring them on the plot")
    labelled = pd.read_csv(io.BytesIO(export(lab, "Labelled rows as CSV")))
    assert labelled["log_density"].values == pytest.approx(densities, rel=1e-8)
    lab.press("Close")

    # Ask how sure it is.
    lab.press("How sure is the fit?")
    expect(dialog).to_contain_text("95% intervals from 200 refits")
    counts = pd.crosstab(wine["cultivar"], labelled["cluster"])
    groups = dialog.get_by_role("group", name="Rows by true group and cluster")
    expect(groups.get_by_role("rowheader")).to_have_text(list(counts.index))
    expect(groups.get_by_role("cell")).to_have_text([str(count) for count in counts.values.flat])
    alcohol = dialog.get_by_role("row", name="mean of alcohol").get_by_role("cell").all_inner_texts()[:3]
    estimates, lows, highs = np.array([re.findall(r"[\d.]+", cell) for cell in alcohol], dtype=float).T
    assert estimates == pytest.approx(fitted.means_[:, 0], abs=0.006)
    # The textbook's interval for a mean of so many rows.
    errors = np.sqrt(labelled.groupby("cluster")["alcohol"].var() / counts.sum()).values
    assert (highs - lows) / 2 == pytest.approx(1.96 * errors, rel=0.35)
    assert axe_violations(page) == []
    stable = pd.read_csv(io.BytesIO(lab.download(lab.button("Rows with stability"))))
    shakiest = dialog.get_by_role("table", name="The least stable rows").get_by_role("rowheader").first
    expect(shakiest).to_have_text(str(stable["stability"].idxmin() + 2))
    assert stable["stability"].median() == 1 and stable["cluster"].equals(labelled["cluster"])
    lab.press("Close")
    expect(lab.tab("Choose k")).to_contain_text('The column "proline" has')
    lab.tab("Log")

    # Save the model, and label the later batch in a page that has never seen the first.
    (model_file := tmp_path / "wine-model.json").write_bytes(export(lab, "Model as JSON"))
    assert json.loads(model_file.read_text())["settings"]["covariance"] == "diag"
    lab = open_lab(new_page(), site)
    dialog, points = lab.element.get_by_role("dialog"), lab.scene["points"]
    lab.press("Label a file")
    choose_file(lab, "Choose a model", model_file)
    expect(dialog).to_contain_text("k = 3, diag covariance, fitted to 160 rows")
    choose_file(lab, "Choose a table", later_file)
    expect(dialog.get_by_role("row").nth(1)).to_have_text(re.compile(r"^\s*5\s.*alcohol = 140\s*$", re.S))
    assert axe_violations(lab.page) == []
    batch = pd.read_csv(io.BytesIO(lab.download(lab.button("Save labelled rows"))))
    assert batch[later.columns].equals(later)
    assert (batch["cluster"] - 1).tolist() == fitted.predict(later[names].values).tolist()
    assert batch["log_density"].values == pytest.approx(fitted.score_samples(later[names].values), rel=1e-8)
    assert em_core.load(model_file).predict(later).tolist() == (batch["cluster"] - 1).tolist()

    # A column under another name is asked for, and a model that is cut short leaves the good one in place.
    later.rename(columns={"hue": "tint"}).to_csv(tmp_path / "renamed.csv", index=False, sep=";", decimal=",")
    choose_file(lab, "Choose a table", tmp_path / "renamed.csv")
    expect(dialog.get_by_role("alert")).to_contain_text('lacks the model\'s column "hue"')
    (tmp_path / "cut.json").write_bytes(model_file.read_bytes()[:500])
    choose_file(lab, "Choose a model", tmp_path / "cut.json")
    expect(dialog.get_by_role("alert")).to_contain_text("cut.json is damaged")
    lab.choose("hue", "tint")
    again = pd.read_csv(io.BytesIO(lab.download(lab.button("Save labelled rows"))), sep=";", decimal=",")
    assert again["log_density"].equals(batch["log_density"]) and lab.scene["points"] == points
