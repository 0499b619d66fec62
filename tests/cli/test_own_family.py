"""--family FILE.py:CLASS fits, compares, saves and predicts with a family that the user wrote."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def files(em_lab):
    shutil.copy(Path(__file__).parents[1] / "toy_families.py", "mine.py")
    rng = np.random.default_rng(0)
    np.savetxt("values.csv", np.r_[rng.logistic(0, 1, 60), rng.logistic(15, 2, 60)], header="x", comments="")


def test_a_saved_model_labels_rows_only_when_its_family_is_named_again(em_lab):
    fitted = json.loads(em_lab("fit values.csv -k 2 --family mine.py:Logistic --save model.json --json").out)
    assert np.allclose(fitted["centre"], [[0], [15]], atol=1.5)
    refused = em_lab("predict model.json values.csv")
    assert refused.code
    assert "--family" in refused.err
    predicted = json.loads(em_lab("predict model.json values.csv --family mine.py:Logistic --json").out)
    assert predicted["labels"] == fitted["labels"]


@pytest.mark.parametrize(
    ("value", "words"),
    [("mine.py:Other", "It has Logistic"), ("mine.py", "Write FILE.py:CLASS"), ("none.py:A", "could not be run")],
)
def test_a_class_that_is_not_there_is_named_with_the_way_out(em_lab, value, words):
    done = em_lab(f"fit values.csv -k 2 --family {value}")
    assert done.code
    assert words in " ".join(done.err.split())
