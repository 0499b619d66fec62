import numpy as np
import pytest

import em_core
from em_core import simd
from em_core.kernels import features
from em_core.results.fitted import run_of
from em_core.runs.preparation import prepare
from em_core.search.search import search
from em_core.settings.checked import make_settings


@pytest.fixture(scope="module")
def uneven():
    """Twelve clusters of very different sizes: most single starts put two components on a large one."""
    rng = np.random.default_rng(5)
    truth = np.repeat(np.arange(12), [150, 10, 12, 100, 15, 10, 12, 80, 10, 14, 11, 12])
    centres = 9.0 * np.column_stack([truth % 4, truth // 4])
    return centres + rng.normal(size=(len(truth), 2)), truth


def test_the_search_does_as_well_as_a_start_at_the_truth(uneven):
    points, truth = uneven
    means = [points[truth == cluster].mean(axis=0) for cluster in range(12)]
    told = em_core.fit(points, 12, start={"means": means}, start_spread=1.0)
    assert em_core.fit(points, 12).log_likelihood > told.log_likelihood - 1e-3
    assert em_core.fit(points, 12, start="points", max_iter=100).log_likelihood < told.log_likelihood - 10


def test_the_search_finds_clusters_that_kmeans_cuts_across():
    rng = np.random.default_rng(6)
    truth = np.repeat(np.arange(4), 60)
    along, across = 10 * rng.normal(size=240), truth + 0.1 * rng.normal(size=240)
    points = np.column_stack([along + across, along - across])
    assert em_core.adjusted_rand_index(em_core.fit(points, 4).labels, truth) > 0.98
    assert em_core.adjusted_rand_index(em_core.fit(points, 4, algorithm="kmeans").labels, truth) < 0.2


def test_the_search_is_short_where_the_fit_is_clear_and_long_where_a_component_is_spare(blobs):
    points, _ = blobs(k=3, gap=12)
    tried = {k: run_of(em_core.fit(points, k)).starts for k in (3, 4)}
    assert tried[3] <= 30 < 100 < tried[4]


def test_forty_clusters_are_all_found_though_one_is_thin():
    rng = np.random.default_rng(2)
    truth = np.repeat(np.arange(40), [58] + [120] * 39)
    offsets = rng.normal(size=(len(truth), 10))
    offsets[:58, 0] *= 0.025
    result = em_core.fit(4 * rng.normal(size=(40, 10))[truth] + offsets, 40)
    assert em_core.adjusted_rand_index(result.labels, truth) > 0.999
    assert not result.notes


def test_a_collapsed_fit_with_a_higher_likelihood_does_not_win(blobs, start_on):
    points, _ = blobs(k=2, size=40)
    points = np.vstack([points, [points[0]] * 6])
    start = start_on(points, [1, 40, 0])
    start["covariances"][2] = 1e-4 * np.eye(2)
    trapped, best = em_core.fit(points, 3, start=start), em_core.fit(points, 3)
    assert trapped.degenerate and not best.degenerate
    assert best.log_likelihood < trapped.log_likelihood


@pytest.mark.usefixtures("short_search")
def test_a_real_cluster_that_is_thinner_than_the_default_floor_is_kept(blobs):
    points, truth = blobs()
    points[:60] = points[0] + 1e-4 * (points[:60] - points[0])
    result = em_core.fit(points, 3)
    assert em_core.adjusted_rand_index(result.labels, truth) == 1
    assert not result.degenerate
    strength = run_of(result).settings.strength
    assert f"{strength:g}" in result.notes[0]
    again = em_core.fit(points, 3, start=result.history[0], strength=strength)
    assert again.objective == pytest.approx(result.objective)


def test_a_sound_fit_is_found_though_nearly_every_start_loses_a_component():
    rng = np.random.default_rng(8)
    points = np.repeat(30 * rng.normal(size=(20, 2)), [25] * 14 + [2] * 6, axis=0) + rng.normal(size=(362, 2))
    assert em_core.census(points, 20, 5, start="kmeans", remedy="none").collapse_rate == 1
    assert not em_core.fit(points, 20).degenerate


@pytest.mark.parametrize("table", [[[0, 0], [1, 0], [0, 1], [1, 2], [5, 3]], [[0, 0], [1, 0], [0, 1]] * 9])
@pytest.mark.usefixtures("short_search")
def test_when_no_start_is_sound_the_result_says_so(table):
    result = em_core.fit(table, 3)
    assert result.degenerate
    assert "led to a sound fit" in result.notes[-1]


@pytest.mark.parametrize(
    "settings",
    [{}, {"algorithm": "hard-em"}, {"algorithm": "kmeans"}, {"algorithm": "kmedoids"}, {"remedy": "prior"}],
    ids=str,
)
@pytest.mark.usefixtures("short_search")
def test_the_winner_replays_from_its_first_entry(blobs, settings):
    points, _ = blobs(gap=2.5, size=30)
    best = em_core.fit(points, 3, **settings)
    again = em_core.fit(points, 3, start=best.history[0], **settings)
    assert (best.status, again.status) == ("converged", "converged")
    assert again.objective == pytest.approx(best.objective, rel=1e-9)
    assert again.labels.tolist() == best.labels.tolist()


@pytest.mark.usefixtures("short_search")
def test_the_same_seed_gives_the_same_fit(blobs):
    points, _ = blobs(gap=2, size=20)
    assert em_core.fit(points, 2, seed=3).to_dict() == em_core.fit(points, 2, seed=3).to_dict()


def test_restarts_of_a_named_start_keep_the_best_seed(blobs):
    points, _ = blobs(k=5, size=20)
    each = [em_core.fit(points, 5, start="points", seed=seed, covariance="tied").objective for seed in range(7, 15)]
    assert max(each) > min(each) + 1
    assert em_core.fit(points, 5, start="points", seed=7, restarts=8, covariance="tied").objective == pytest.approx(
        max(each)
    )


def test_a_low_max_iter_is_kept_to(blobs):
    result = em_core.fit(blobs(gap=1.5)[0], 3, max_iter=2)
    assert (result.status, result.iterations) == ("max_iter", 2)


def test_large_data_are_read_a_bounded_number_of_times_and_a_rare_cluster_is_found(blobs, monkeypatch):
    points, _ = blobs(k=2, size=30_000)
    points[:25] = np.random.default_rng(0).normal([0, 60], 1, (25, 2))
    read, blocks = [], features.feature_blocks
    monkeypatch.setattr(simd, "library", lambda: None)
    monkeypatch.setattr(
        features,
        "feature_blocks",
        lambda data, height, *rest: read.append(data.n * height) or blocks(data, height, *rest),
    )
    result = em_core.fit(points, 3)
    assert np.flatnonzero(result.labels == result.labels[0]).tolist() == list(range(25))
    assert result.status == "converged"
    assert 0 < sum(read) < 3e8


def test_the_search_comes_in_many_slices_and_its_progress_never_falls(points):
    settings = make_settings(3)
    assert sum(1 for _ in search(prepare(points, settings), settings)) > 50
    seen = []
    em_core.fit(points, 3, progress=seen.append)
    assert len(seen) > 10 and seen == sorted(seen) and seen[-1] == 1


@pytest.mark.parametrize("weight", [1, 1000])
def test_a_few_rows_in_a_line_are_doubtful_whatever_their_weight(blobs, weight):
    points, _ = blobs(k=1, size=100)
    line = points.mean(axis=0) + np.array([[6, -6], [7, -4.999], [8, -4]])
    start = {
        "weights": [0.97, 0.03],
        "means": [points.mean(axis=0), line.mean(axis=0)],
        "covariances": [np.cov(points.T), np.cov(line.T)],
    }
    weights = np.full(103, weight)
    result = em_core.fit(np.vstack([points, line]), 2, start=start, remedy="none", sample_weight=weights)
    assert "Component 2 rests on the weight of only 3.0 rows" in " ".join(result.notes)


@pytest.mark.parametrize("family", ["gaussian", "student-t"])
def test_a_small_thin_cluster_that_lies_apart_is_not_taken_for_an_accident(family):
    rng = np.random.default_rng(7)
    truth = np.repeat([0, 1, 2], [200, 200, 15])
    points = rng.normal(size=(415, 4)) + np.array([[0, 0, 0, 0], [9, 0, 0, 0], [0, 15, 0, 0]])[truth]
    points[400:, 3] = 0.5 * points[400:, 2] + 0.025 * rng.normal(size=15)
    fit = em_core.fit(points, 3, family=family)
    assert em_core.adjusted_rand_index(fit.labels, truth) == 1
    assert "accident" not in " ".join(fit.notes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_student_t_finds_a_distant_group_that_is_smaller_than_its_outliers(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(4), [13_000, 13_000, 13_000, 100])
    centres = np.array([[0, 0, 0], [2, 0, 5], [0, 2, -4], [-18, -18, -8]])
    points = centres[truth] + rng.normal(size=(len(truth), 3)) / np.sqrt(rng.chisquare(1.5, (len(truth), 1)) / 1.5)
    assert np.abs(em_core.fit(points, 4, family="student-t").means - centres[3]).max(axis=1).min() < 0.5
