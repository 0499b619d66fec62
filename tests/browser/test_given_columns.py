"""Models that are given a column: binomial counts out of each row's trials, and lines that predict the response."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core
from tests.browser.dialogs import export, give, plot
from tests.browser.figure import axe_violations, open_lab
from tests.browser.hosting import fragment_of


def test_a_column_of_trials_is_chosen_and_kept_in_a_link_and_an_export(page, site):
    rng = np.random.default_rng(0)
    tries = rng.integers(5, 80, 120)
    table = pd.DataFrame({"tries": tries, "hits": rng.binomial(tries, np.tile([0.2, 0.6], 60))})
    lab = open_lab(page, site)
    give(lab, "shots.csv", table.to_csv(index=False))
    plot(lab)
    lab.choose("Family", "Binomial")
    lab.choose("Out of", "tries")
    lab.wait_until("el.scene.settings.trials === 'tries'")
    lab.ask("el.step(3)")
    lab.wait_until("el.result?.iterations === 3")
    scene = lab.scene
    expected = em_core.fit(table, **scene["settings"] | {"max_iter": 3})
    labelled = pd.read_csv(io.BytesIO(export(lab, "Labelled rows as CSV")))
    assert labelled[["tries", "hits"]].equals(table)
    assert (labelled["cluster"] - 1).tolist() == expected.labels.tolist()

    lab.press("Close")
    lab.press("Clear")
    page.goto(f"{site}{fragment_of(scene)}")
    lab.wait_until("el.result?.iterations === 3")
    assert lab.result["probabilities"] == pytest.approx(expected.probabilities)


def test_label_a_file_predicts_the_response_of_lines(page, site, tmp_path):
    rng = np.random.default_rng(1)
    dose = rng.uniform(0, 10, 80)
    y = np.where(np.arange(80) % 2, 20 - dose, 2 * dose) + rng.normal(size=80)
    fit = em_core.fit(pd.DataFrame({"dose": dose, "y": y}), 2, family="lines")
    fit.save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("name,dose\na,1\nb,7.5\n")
    lab = open_lab(page, site)
    lab.press("Label a file")
    for button, name in (("Choose a model", "model.json"), ("Choose a table", "new.csv")):
        with page.expect_file_chooser() as choosing:
            lab.press(button)
        choosing.value.set_files(tmp_path / name)
        expect(lab.element.get_by_role("dialog")).to_contain_text("It needs dose, and predicts y.")
    expect(lab.element.get_by_role("dialog")).to_contain_text("y predicted for 2 rows")
    assert axe_violations(page) == []
    saved = pd.read_csv(io.BytesIO(lab.download(lab.button("Save labelled rows"))))
    lines = fit.intercepts + np.array([[1], [7.5]]) * fit.slopes.T
    assert saved[["y_line_1", "y_line_2"]].values == pytest.approx(lines)
    assert saved["y_predicted"].values == pytest.approx(lines @ fit.weights)
    assert saved["cluster"].isna().all()
