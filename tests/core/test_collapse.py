import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core

pytestmark = pytest.mark.usefixtures("short_search")


@pytest.fixture
def trap(blobs, start_on):
    """Makes two clusters with some further rows, and a start whose third component is on those."""

    def make(extra, mean=None):
        points = np.vstack([blobs(k=2)[0], np.reshape(extra, (-1, 2))])
        start = start_on(points, [0, 60, -1])
        if mean is not None:
            start["means"][2] = mean
        return points, start

    return make


POINT, COPIES, LINE = [[0, 20]], [[0, 20]] * 5, [[0, 20], [1, 21], [2, 22], [0.5, 20.5]]


@pytest.mark.parametrize(("extra", "kind"), [(POINT, "point"), (COPIES, "point"), (LINE, "flat")])
@pytest.mark.parametrize("algorithm", ["em", "hard-em"])
def test_without_a_remedy_a_collapse_ends_the_run_and_is_named(trap, log_joint, extra, kind, algorithm):
    points, start = trap(extra)
    result = em_core.fit(points, 3, start=start, remedy="none", algorithm=algorithm)
    assert result.status == "collapsed"
    assert result.to_dict()["degenerate"] == [{"component": 2, "kind": kind, "rows": list(range(120, len(points)))}]
    assert any(note.startswith("Component 3 collapsed") for note in result.notes)
    joint = log_joint(points, result.weights, result.means, result.covariances)
    assert result.log_likelihood == pytest.approx(np.logaddexp.reduce(joint).sum())
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_component_that_no_row_wants_is_empty(trap):
    points, start = trap([], mean=[500, 500])
    result = em_core.fit(points, 3, start=start, remedy="none")
    assert (result.status, result.degenerate) == ("collapsed", [(2, "empty", ())])


@pytest.mark.parametrize("remedy", ["floor", "ridge"])
@pytest.mark.parametrize(("extra", "kind"), [(COPIES, "point"), (LINE, "flat")])
def test_a_component_that_is_held_up_is_still_degenerate(trap, remedy, extra, kind):
    points, start = trap(extra)
    result = em_core.fit(points, 3, start=start, remedy=remedy)
    assert result.status == "converged"
    assert result.degenerate == [(2, kind, tuple(range(120, len(points))))]
    assert any(f"Component 3 is held up by the {remedy}" in note for note in result.notes)
    assert {"kind": remedy, "component": 2} in result.history[-1]["events"]


def test_the_floor_follows_the_units_and_the_ridge_does_not(trap):
    points, start = trap(COPIES)
    small = {**start, "means": start["means"] / 100, "covariances": np.array(start["covariances"]) / 1e4}
    floors = em_core.fit(points, 3, start=start), em_core.fit(points / 100, 3, start=small)
    assert_allclose(floors[0].covariances[2].diagonal(), 1e4 * floors[1].covariances[2].diagonal(), rtol=1e-6)
    ridge = em_core.fit(points / 100, 3, start=small, remedy="ridge", strength=1e-7)
    assert_allclose(ridge.covariances[2], 1e-7 * np.eye(2), atol=1e-15)


def test_the_prior_gives_the_map_estimate_of_mclust(trap):
    points, start = trap(COPIES)
    result = em_core.fit(points, 3, start=start, remedy="prior")
    offset = np.array([0, 20]) - points.mean(axis=0)
    scatter = np.cov(points.T) / 3 + 0.01 * 5 / 5.01 * np.outer(offset, offset)
    assert not result.degenerate
    assert_allclose(result.covariances[2], scatter / (4 + 5 + 2 + 2), rtol=1e-6)
    assert_allclose(result.means[2], (5 * np.array([0, 20]) + 0.01 * points.mean(axis=0)) / 5.01, atol=1e-6)


def test_reseeding_says_when_it_acted(blobs, start_on):
    points, truth = blobs()
    start = start_on(points, [0, 60, 61])
    start["means"][2] = [500, 500]
    result = em_core.fit(points, 3, start=start, remedy="reseed")
    assert result.history[1]["events"] == [{"kind": "reseed", "component": 2}]
    assert (result.status, result.degenerate) == ("converged", [])
    assert any("reseeded" in note for note in result.notes)
    assert len(set(result.labels[truth == 0].tolist())) == 1


def test_reseeding_gives_up_when_every_try_collapses():
    result = em_core.fit([[0, 0], [1, 0], [0, 1]] * 9, 3, start="points", remedy="reseed")
    assert result.status == "collapsed"
    assert any("That is the limit" in note for note in result.notes)


@pytest.mark.parametrize("remedy", ["none", "floor"])
@pytest.mark.parametrize("start", ["auto", "kmeans"])
def test_healthy_clusters_that_are_very_far_apart_are_not_a_collapse(blobs, remedy, start):
    points, truth = blobs(gap=1e7)
    result = em_core.fit(points, 3, remedy=remedy, start=start)
    assert (result.status, result.degenerate) == ("converged", [])
    assert em_core.adjusted_rand_index(result.labels, truth) == 1
    assert_allclose(result.covariances[result.labels[0]], np.cov(points[:60].T, bias=True), rtol=1e-7)


def test_a_slight_component_that_labels_no_row_is_named(blobs, start_on):
    points, _ = blobs(k=1, size=4_000)
    start = {**start_on(points, [0, 1]), "weights": [0.997, 0.003], "means": [points.mean(axis=0)] * 2}
    result = em_core.fit(points, 2, start=start, max_iter=3)
    assert "Component 2 is slight, and the likeliest for no row" in result.notes[-1]


def test_components_that_coincide_are_named(points, start_on):
    result = em_core.fit(points, 3, start=start_on(points, [0, 60, 0]))
    assert "Components 1 and 3 are practically the same" in result.notes[-1]


def test_a_component_on_a_few_rows_that_happen_to_line_up_is_doubted(trap):
    points, start = trap([[0, 20], [1, 21.004], [2, 22]])
    result = em_core.fit(points, 3, start=start, remedy="none")
    assert not result.degenerate
    assert any("Component 3 rests on the weight of only 3.0 rows" in note for note in result.notes)
