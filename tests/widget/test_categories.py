"""A lab on a table that holds text."""

import json

import numpy as np
import pandas as pd
import pytest

import em_core
from bundling.table_examples import survey
from em_core.widget import Lab
from tests.bridge.mixed_table import mixed_points

POINTS = mixed_points()
FRAME = pd.DataFrame(
    {
        "id": [f"p{row}" for row in range(120)],
        "height": POINTS[:, 0],
        "pet": ["Cat", *np.array(["cat", "dog", "fish"])[POINTS[1:, 1].astype(int)]],
        "smokes": POINTS[:, 5],
    }
)


def test_a_frame_with_text_is_fitted_as_the_library_fits_it_and_comes_back_as_text():
    lab = Lab(FRAME, 2, family="auto", covariance="diag")
    lab.step(5)
    fitted = em_core.fit(FRAME, 2, family="auto", covariance="diag", start="kmeans", max_iter=5)
    assert lab.result.log_likelihood == pytest.approx(fitted.log_likelihood)
    assert list(lab.result.levels[1]) == ["cat", "dog", "fish"]
    assert [note[:20] for note in lab.result.notes[:2]] == [note[:20] for note in fitted.notes[:2]]
    assert np.array_equal(lab.result.predict(FRAME), fitted.labels)
    pd.testing.assert_frame_equal(lab.points, FRAME.drop(columns="id").replace("Cat", "cat"))


def test_a_column_of_numbers_becomes_a_category_and_numbers_again():
    lab = Lab(FRAME, 2, family="auto")
    lab.settings["family"] = {"smokes": "categorical"}
    assert lab.settings["family"] == {"height": "gaussian", "pet": "categorical", "smokes": "categorical"}
    assert list(lab.result.levels[2]) == ["0", "1"]
    lab.settings["family"] = {"smokes": "binomial"}
    lab.points = FRAME.iloc[::2]
    assert list(lab.result.column_families) == ["gaussian", "categorical", "binomial"]


def test_a_scene_with_levels_opens_at_its_start_in_its_order_of_levels(tmp_path):
    scene = survey()
    tables = [[[1 / len(levels)] * len(levels)] * 2 for levels in scene["levels"]]
    path = tmp_path / "survey.json"
    path.write_text(json.dumps({"version": 3, **scene, "settings": {"start": {"probabilities": tables}}}))
    result = Lab(path).result
    assert [list(levels) for levels in result.levels] == scene["levels"]
    assert result.log_likelihood == pytest.approx(-944 * np.log(3**6 * 2))
