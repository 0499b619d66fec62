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


def test_select_compares_it_with_a_built_in_family(em_lab):
    rows = json.loads(em_lab("select values.csv -k 2,2 --family Gaussian,mine.py:Logistic --json").out)["rows"]
    assert [row["family"].lower() for row in rows] == ["gaussian", "logistic"]


def test_select_reads_the_trials_column_whichever_family_comes_first(em_lab):
    Path("shots.csv").write_text("hits,tries\n1,10\n5,50\n16,20\n80,100\n")
    refused = em_lab("select shots.csv -k 1 --columns hits --family poisson,binomial --trials tries")
    assert "BIC cannot rank" in refused.err
