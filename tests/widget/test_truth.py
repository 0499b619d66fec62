"""A lab takes true groups, shows them in the page, and gives them back."""

import numpy as np
import pandas as pd
import pytest

import em_core
from em_core.widget import Lab

FRAME = pd.DataFrame({"x": [0, 1, 2, 8, 9, 10.5], "kind": [7, 7, None, 3, 3, 7]}, index=list("abcdef"))


def test_a_column_of_groups_is_not_fitted_and_comes_back_with_its_index():
    lab = Lab(FRAME.astype({"kind": "Int64"}), 2, truth="kind")
    assert list(lab.points.columns) == ["x"]
    assert lab.truth.to_dict() == {"a": 7, "b": 7, "c": None, "d": 3, "e": 3, "f": 7}
    description, arrays = lab._document.table.for_page()
    assert (description["truth"], arrays["labels"].tolist()) == ({"names": ["7", "3"]}, [0, 0, -1, 1, 1, 0])


def test_setting_the_groups_keeps_the_run_and_wrong_ones_change_nothing():
    lab = Lab(FRAME[["x"]], 2, start={"means": [[0], [1]]})
    lab.step(2)
    assert lab.truth is None
    lab.truth = np.array(list("uuuvvv"))
    for wrong in (["u"], FRAME["kind"][::-1], "kind"):
        with pytest.raises(em_core.InputError):
            lab.truth = wrong
    assert (lab.result.iterations, "".join(lab.truth)) == (2, "uuuvvv")
