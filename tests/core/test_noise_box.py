"""A few far rows must not thin the noise out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core


@pytest.fixture
def cluttered(points):
    return np.vstack([points, np.random.default_rng(1).uniform(-14, 14, size=(70, 2))])


def box_of(points, **settings):
    return em_core.fit(points, 1, noise=True, start="kmeans", max_iter=0, **settings).history[0]["noise_bounds"]


@pytest.mark.parametrize("far", [[[999, 999]], [[-80, 0]], [[1e4, 0], [0, -999], [0, -999], [300, 1]]], ids=str)
def test_far_rows_are_noise_and_leave_the_rest_of_the_fit_as_it_was(cluttered, far, short_search):
    without = em_core.fit(cluttered, 3, noise=True)
    result = em_core.fit(np.vstack([cluttered, far]), 3, noise=True)
    assert result.noise_weight == pytest.approx(without.noise_weight, abs=0.02) and result.noise_weight > 0.2
    assert_allclose(result.means, without.means, atol=0.02)
    assert (result.labels[len(cluttered) :] == -1).all()
    assert any("251" in note and "box leaves" in note for note in result.notes)


def test_samples_and_saved_models_use_the_same_box(cluttered, tmp_path):
    rows = np.vstack([cluttered, [999, 999]])
    result = em_core.fit(rows, 3, noise=True, start="points", max_iter=0)
    result.save(tmp_path / "model.json")
    assert_allclose(em_core.load(tmp_path / "model.json").score_samples(rows), result.score_samples())
    drawn, labels = result.sample(500)
    assert 12 < np.abs(drawn[labels == -1]).max() < 14


def test_the_box_leaves_out_only_a_few_rows_beyond_a_wide_gap():
    assert box_of([*range(20), 99]) == [[0, 19]]
    assert box_of([*range(20), 4_000], family="poisson") == [[0, 19]]
    assert box_of([*range(20), 99], noise_box="all") == [[0, 99]]
    assert box_of([*range(20), 30]) == [[0, 30]]
    assert box_of([*range(20), *[99] * 10]) == [[0, 99]]
    assert box_of([*range(20), 99], sample_weight=[1] * 20 + [10]) == [[0, 99]]
    assert box_of([0] * 50 + [1]) == [[0, 1]]
