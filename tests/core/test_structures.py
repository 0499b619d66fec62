"""The 14 covariance structures: each keeps its constraint, is a maximum under it, and never lets the objective fall."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.families.covariance import Matrices
from em_core.families.structures import STRUCTURES

CODES = [structure.code for structure in STRUCTURES.values()]
BY_CODE = {structure.code: structure for structure in STRUCTURES.values()}


@pytest.fixture
def tilted():
    """Three groups in three columns, which differ in volume, shape and orientation."""
    rng = np.random.default_rng(4)
    return np.vstack([rng.normal(size=(50, 3)) @ rng.normal(size=(3, 3)) + 4 * rng.normal(size=3) for _ in range(3)])


def assert_structure(code, covariances):
    volume, shape, orientation = code
    d = covariances.shape[-1]
    volumes = np.linalg.det(covariances) ** (1 / d)
    shapes = covariances / volumes[:, None, None]
    lengths, slack = np.linalg.eigvalsh(shapes), 1e-6 * np.abs(shapes).max()
    if volume == "E":
        assert_allclose(volumes, volumes[0], rtol=1e-6)
    if shape != "V":
        assert np.abs(lengths - (lengths[0] if shape == "E" else 1)).max() < slack
    if orientation == "I":
        assert not (shapes * (1 - np.eye(d))).any()
    if orientation == "E":
        assert np.abs(shapes @ shapes[0] - shapes[0] @ shapes).max() < slack * np.abs(shapes).max()


def test_the_parameters_are_counted_as_mclust_counts_them():
    # Table 3 of Scrucca, Fop, Murphy and Raftery (2016) gives the formulas. These are for 3 components and 4 columns.
    counts = {"EII": 1, "VII": 3, "EEI": 4, "VEI": 6, "EVI": 10, "VVI": 12, "EEE": 10}
    counts |= {"VEE": 12, "EVE": 16, "VVE": 18, "EEV": 22, "VEV": 24, "EVV": 28, "VVV": 30}
    assert {code: structure.count(3, 4) for code, structure in BY_CODE.items()} == counts


@pytest.mark.parametrize(("code", "name"), [("VVV", "full"), ("VVI", "diag"), ("EEE", "tied"), ("VII", "spherical")])
def test_a_code_is_another_name_for_a_usual_structure(tilted, code, name):
    by_code, by_name = (em_core.fit(tilted, 2, covariance=it, start="kmeans") for it in (code, name))
    assert by_code.to_dict() == by_name.to_dict()


@pytest.mark.parametrize("code", CODES)
def test_no_nearby_covariances_of_the_structure_are_likelier(code):
    rng, structure, counts = np.random.default_rng(1), BY_CODE[code], np.array([30.0, 50.0, 20.0])
    roots = rng.normal(size=(3, 3, 6))
    free = Matrices(roots @ roots.swapaxes(1, 2))

    def loss(covariances):
        whole = Matrices(covariances.matrices)
        return counts @ (whole.log_determinants + whole.traces(free))

    fitted = structure.fit(free, counts)
    for _ in range(100):
        fitted = structure.fit(free, counts, fitted)
    assert_structure(code, fitted.matrices)
    for _ in range(20):
        shaken = roots + 0.02 * rng.normal(size=roots.shape)
        assert loss(structure.fit(Matrices(shaken @ shaken.swapaxes(1, 2)), counts, fitted)) > loss(fitted)


@pytest.mark.parametrize(("remedy", "strength"), [("none", None), ("floor", None), ("floor", 0.05), ("prior", None)])
@pytest.mark.parametrize("code", CODES)
def test_the_objective_never_falls_and_every_iteration_keeps_the_structure(tilted, code, remedy, strength):
    points = np.vstack([tilted[::3], [[9, 9, 9]] * 4, [[-9, 0, it] for it in range(4)]])
    for seed in range(2):
        settings = {"covariance": code, "remedy": remedy, "strength": strength, "seed": seed}
        result = em_core.fit(points, 5, start="kmeans++", max_iter=20, **settings)
        objectives = np.array([entry["objective"] for entry in result.history])
        assert np.diff(objectives).min() > -1e-8 * np.abs(objectives).max()
        for entry in result.history[:: 1 if remedy != "none" else 100]:
            assert_structure(code, np.array(entry["covariances"]))


@pytest.mark.slow
def test_the_objective_does_not_fall_while_common_axes_turn_to_a_flat_component():
    rng = np.random.default_rng(5)
    points = np.vstack([rng.normal(size=(38, 3)) * [1, 2, 5], rng.normal(20, 3, (2, 3))])
    for algorithm in ("em", "hard-em"):
        result = em_core.fit(points, 2, algorithm=algorithm, covariance="VVE", start={"means": points[[0, -1]]})
        assert result.degenerate
        assert np.diff([entry["objective"] for entry in result.history]).min() > -1e-7


def test_axes_are_not_turned_among_columns_of_vastly_different_units(tilted):
    with pytest.raises(em_core.InputError, match="standardize"):
        em_core.fit(tilted * [1e-5, 1, 1e5], 2, covariance="VEV")
    assert not em_core.fit(tilted * [1e-5, 1, 1e5], 2, covariance="VEV", standardize=True, start="kmeans").degenerate


@pytest.mark.parametrize("code", ["VEI", "VEE", "VVE", "VEV"])
def test_a_component_that_the_floor_holds_is_named(tilted, code):
    points = np.vstack([tilted[:50], [[30, 30, 30]] * 5])
    result = em_core.fit(points, 2, covariance=code, start={"means": points[[0, -1]]})
    assert [(fault.component, fault.kind) for fault in result.degenerate] == [(1, "point")]


@pytest.mark.parametrize("code", CODES)
def test_a_saved_model_scores_as_the_fit_did(tilted, code, tmp_path):
    result = em_core.fit(tilted * [1, 10, 100], 3, covariance=code, start="kmeans", max_iter=5)
    result.save(tmp_path / "model.json")
    scores = em_core.load(tmp_path / "model.json").score_samples(tilted * [1, 10, 100])
    assert scores.sum() == pytest.approx(result.log_likelihood, rel=1e-10)
