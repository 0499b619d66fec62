import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(("typed", "name"), [("VEV", "VEV"), ("eii", "EII"), ("VVI", "diag"), ("TIED", "tied")])
def test_a_structure_is_named_in_any_case_and_its_saved_model_labels_alike(em_lab, typed, name):
    fitted = em_lab(f"fit iris.csv -k 2 --covariance {typed} --json --save model.json --labels fitted.csv")
    assert json.loads(fitted.out)["covariance"] == name
    assert f"{name} covariance" in em_lab("predict model.json iris.csv --labels predicted.csv").out
    assert Path("predicted.csv").read_text() == Path("fitted.csv").read_text()


def test_among_all_structures_iris_gets_the_choice_of_mclust(em_lab):
    out = em_lab("select iris.csv -k 2,3 --covariance all --start kmeans").out
    assert "By BIC, the choice is k = 2 with VEV covariance." in out
    assert "561.7" in out.splitlines()[3]


def test_lists_of_structures_and_families_are_read_in_any_case(em_lab):
    found = json.loads(em_lab("select faithful.csv -k 1 --family Gaussian,student-t --covariance Usual,vev --json").out)
    structures = ["full", "diag", "tied", "spherical", "VEV"]
    expected = [(family, structure) for family in ("gaussian", "student-t") for structure in structures]
    assert [(row["family"], row["covariance"]) for row in found["rows"]] == expected


def test_the_choice_names_its_family_and_one_that_was_left_out(em_lab):
    out = em_lab("select faithful.csv -k 2 --family poisson,student-t,gaussian --dof 3").out
    assert "k = 2 with the family gaussian and full covariance." in out
    assert "The family poisson was left out" in out and "--dof" not in out


def test_counts_are_not_ranked_against_a_density(em_lab):
    refused = em_lab("select faithful.csv --columns waiting --family poisson,gaussian")
    assert refused.code and "family: poisson gives probabilities of counts" in refused.err
