"""Each example does what its caption says."""

import numpy as np
import pytest

import em_core
from bundling.presets import arguments_of, build_presets, table_of

SCENES = {preset["id"]: preset["scene"] for preset in build_presets()}


def run(name, **changes):
    return em_core.fit(table_of(SCENES[name]), **arguments_of({**SCENES[name]["settings"], **changes}))


def agreement(name, **changes):
    return em_core.adjusted_rand_index(SCENES[name]["truth"]["labels"], run(name, **changes).labels)


def test_most_wide_starts_find_the_three_clusters():
    assert agreement("three-clusters") == 1
    assert sum(agreement("three-clusters", start="random", seed=seed) > 0.95 for seed in range(40)) >= 34


def test_the_penguins_start_finds_the_species_and_the_best_fit_splits_by_sex():
    scene, best = SCENES["penguins"], run("penguins", start="auto")
    assert agreement("penguins") > 0.9
    assert best.log_likelihood > run("penguins").log_likelihood
    sex = np.array(scene["points"], float)[:, -1]
    rows = ~np.isnan(sex) & (np.array(scene["truth"]["labels"]) != scene["truth"]["names"].index("Gentoo"))
    assert em_core.adjusted_rand_index(sex[rows], best.labels[rows]) > 0.6


def test_most_narrow_starts_collapse_and_wide_ones_hardly_ever():
    def collapses(spread):
        starts = [{"start": "random", "seed": seed, "start_spread": spread} for seed in range(100)]
        return sum(run("narrow-starts", **start).status == "collapsed" for start in starts)

    assert collapses(SCENES["narrow-starts"]["settings"]["start_spread"]) > 50
    assert collapses(0.25) < 5


@pytest.mark.parametrize("name", ["unequal-variances", "unequal-sizes", "stretched"])
def test_even_the_best_k_means_is_wrong_where_em_is_right(name):
    assert agreement(name) < 0.8
    assert agreement(name, start="auto") < 0.8
    assert agreement(name, algorithm="em") > 0.95


def test_standardising_cures_the_unscaled_axes():
    assert agreement("unscaled", start="auto") < 0.1
    assert agreement("unscaled", start="kmeans", standardize=True) > 0.95


def test_the_outlier_drags_a_mean_out_of_its_cluster_but_not_a_medoid():
    cluster = np.array(SCENES["outlier"]["points"][9:18])
    radius = np.linalg.norm(cluster - cluster.mean(axis=0), axis=1).max()
    mean, medoid = (run("outlier", algorithm=name).means[1] for name in ("kmeans", "kmedoids"))
    assert np.linalg.norm(medoid - cluster.mean(axis=0)) < radius < np.linalg.norm(mean - cluster.mean(axis=0))


def test_dropping_the_pupils_who_skipped_a_test_raises_its_mean():
    truth = SCENES["missing-values"]["truth"]
    mean = np.mean([truth["sources"][label]["mean"][1] for label in truth["labels"]])
    kept, dropped = (run("missing-values", missing=rule) for rule in ("keep", "drop"))
    assert abs(kept.weights @ kept.means[:, 1] - mean) < 1.5
    assert dropped.weights @ dropped.means[:, 1] - mean > 7


def test_two_exponentials_beat_any_number_of_gaussians_on_the_waiting_times():
    result, points = run("waiting-times"), SCENES["waiting-times"]["points"]
    assert result.status == "converged" and result.scales.ravel() == pytest.approx([2, 12], rel=0.25)
    assert result.bic < run("waiting-times", k=1, start="kmeans").bic - 10
    gaussians = em_core.select(points, 7, start="kmeans", tol=1e-5).best["bic"]
    assert result.bic < gaussians.bic - 10
    assert any('"exponential"' in note for note in gaussians.fit.notes)


@pytest.mark.parametrize("name", SCENES)
def test_no_example_is_told_to_try_a_skewed_family(name):
    assert not [note for note in run(name).notes if '"exponential"' in note or '"negative-binomial"' in note]


def test_the_coins_reach_the_published_probabilities_in_ten_steps():
    assert run("two-coins", max_iter=10).probabilities.round(2).tolist() == [[0.8], [0.52]]


@pytest.mark.parametrize("name", ["quiz", "digits"])
def test_each_true_group_of_yes_and_no_answers_gets_a_component(name):
    truth, found = np.array(SCENES[name]["truth"]["labels"]), run(name).labels
    claims = np.array([np.bincount(found[truth == group], minlength=3) for group in np.unique(truth)])
    assert sorted(claims.argmax(axis=1)) == [0, 1, 2]
    assert claims.max(axis=1).sum() > 0.85 * len(truth)


def test_the_death_notices_take_over_a_thousand_steps_to_the_published_estimates():
    result = run("death-notices")
    assert result.status == "converged"
    assert result.iterations > 1000
    np.testing.assert_allclose([result.weights[0], *result.rates.ravel()], [0.3599, 1.2561, 2.6634], atol=2e-3)


def test_far_points_swell_gaussians_and_hardly_move_the_other_models():
    for name, change in (("heavy-tails", {"family": "gaussian"}), ("noise", {"noise": False})):
        true = sum(np.trace(source["covariance"]) for source in SCENES[name]["truth"]["sources"])
        robust, plain = run(name), run(name, start="auto", **change)
        assert np.einsum("kii->", robust.covariances) < 1.5 * true
        assert np.einsum("kii->", plain.covariances) > 3 * true
    assert (run("noise").labels[140:] == -1).mean() > 0.75


def test_most_random_starts_untangle_the_crossing_lines():
    def finds(**changes):
        slopes = np.ravel(run("crossing-lines", **changes).to_dict()["slopes"])
        return np.allclose(sorted(slopes), np.tan(np.radians([-28, 38])), atol=0.05)

    assert finds()
    assert sum(finds(start="random", seed=seed) for seed in range(20)) >= 16


def test_a_line_collapses_onto_the_two_stray_points_and_a_prior_prevents_it():
    result = run("collapse-two-points").to_dict()
    assert (result["status"], result["degenerate"]) == (
        "collapsed",
        [{"component": 1, "kind": "flat", "rows": [70, 71]}],
    )
    assert run("collapse-two-points", remedy="prior").status == "converged"


def test_spare_components_fade_unless_the_concentration_is_high():
    assert len(set(run("variational").labels)) == 3
    assert len(set(run("variational", concentration=1000).labels)) > 3


def test_standardised_old_faithful_has_the_clusters_of_the_plain_one():
    points = np.array(SCENES["faithful-standardised"]["points"])
    assert (points.mean(axis=0), points.std(axis=0)) == (pytest.approx([0, 0], abs=1e-5), pytest.approx([1, 1]))
    assert em_core.adjusted_rand_index(run("faithful").labels, run("faithful-standardised").labels) == 1


def test_the_local_optimum_converges_with_two_clusters_merged_and_the_best_fit_parts_them():
    stuck, best = run("local-optimum"), run("local-optimum", start="auto")
    assert stuck.status == "converged" and not stuck.degenerate and len(set(stuck.labels[:120])) == 1
    assert best.log_likelihood > stuck.log_likelihood and agreement("local-optimum", start="auto") == 1


def test_the_likelier_fit_merges_the_two_clusters_that_the_start_finds():
    found, best = run("likelier-but-worse"), run("likelier-but-worse", start="auto")
    assert found.labels[:180].tolist() == [0] * 90 + [1] * 90
    assert best.log_likelihood > found.log_likelihood and len(set(best.labels[:180])) == 1
