"""The bootstrap likelihood-ratio test of k against k + 1."""

import json

import numpy as np
import pytest
from scipy import stats

import em_core
from em_core.data.work import drain
from em_core.settings.checked import make_settings
from em_core.studies.replicates import design_of

BRIEF = {"start": "kmeans", "max_iter": 4}
RNG = np.random.default_rng(0)
APART = np.concatenate([RNG.normal(0, 1, 40), RNG.normal(9, 1, 40)])


def replicate_of(points, k=1, **settings):
    design = design_of(points, make_settings(k, **BRIEF, **settings), None)
    return design.draw(drain(design.fit(design.observed, k)), 0)


def test_p_values_are_uniform_when_k_is_true():
    tables = np.random.default_rng(1).poisson(6, (30, 40))
    tests = [
        em_core.likelihood_ratio_test(it, 1, 19, family="poisson", seed=at, **BRIEF) for at, it in enumerate(tables)
    ]
    assert sum(test.rejected for test in tests) <= stats.binom.ppf(0.99, 30, 0.05)
    # A gain of 0 ties with many replicates, which makes large p-values larger. So only the lower half is held.
    low, high = stats.binom.interval(0.99, 30, 0.3)
    assert low <= sum(test.p_value <= 0.3 for test in tests) <= high


def test_two_groups_far_apart_beat_every_replicate():
    test = em_core.likelihood_ratio_test(APART, 1, 19, **BRIEF)
    one = stats.norm.logpdf(APART, APART.mean(), APART.std()).sum()
    two = sum(stats.norm.logpdf(it, it.mean(), it.std()).sum() + 40 * np.log(0.5) for it in (APART[:40], APART[40:]))
    assert test.statistic == pytest.approx(2 * (two - one), abs=0.01)
    assert (test.p_value, test.rejected, test.stopped) == (1 / 20, True, False)
    assert json.loads(json.dumps(test.to_dict(), allow_nan=False))["exceeding"] == 0


def test_a_replicate_keeps_the_gaps_the_counts_and_the_given_columns():
    points = RNG.normal(size=(30, 2))
    points[::3, 0] = np.nan
    counts = np.arange(30) % 4
    drawn = replicate_of(points, missing="keep", sample_weight=counts)
    assert np.array_equal(np.isnan(drawn), np.isnan(np.repeat(points, counts, axis=0)))
    assert len(np.unique(drawn[:, 1])) == counts.sum()
    assert len(replicate_of(points, missing="drop")) == 20

    line = RNG.normal(size=(30, 2))
    drawn = replicate_of(line, family="lines")
    assert drawn[:, 0] == pytest.approx(line[:, 0]) and not np.isclose(drawn[:, 1], line[:, 1]).any()
    trials = RNG.integers(1, 50, 30)
    drawn = replicate_of(RNG.binomial(trials, 0.4), family="binomial", trials=trials)
    assert drawn[:, 1].tolist() == trials.tolist() and (drawn[:, 0] <= trials).all()


def test_a_table_of_frequencies_has_the_statistic_of_its_rows():
    values, counts = np.arange(9), np.array([30, 25, 10, 4, 6, 9, 9, 6, 3])
    test = em_core.likelihood_ratio_test(values, 1, 19, family="poisson", sample_weight=counts, **BRIEF)
    rows = np.repeat(values, counts)
    assert test.log_likelihoods[0] == pytest.approx(stats.poisson.logpmf(rows, rows.mean()).sum())
    assert test.rejected


def test_an_interrupt_gives_the_first_replicates_and_says_so():
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    whole = em_core.likelihood_ratio_test(APART, 1, 19, **BRIEF)
    part = em_core.likelihood_ratio_test(APART, 1, 19, progress=interrupt, **BRIEF)
    assert (part.stopped, part.done, part.rejected) == (True, 9, None)
    assert part.simulated.tolist() == whole.simulated[:9].tolist()
    assert "after 9 of 19 replicates" in str(part) and "no verdict" in str(part)


def test_degenerate_replicates_are_counted_and_bound_the_p_value():
    test = em_core.likelihood_ratio_test([0, 0.4, 1, 5, 5.5, 6.2], 1, 39, start="kmeans", remedy="none")
    assert test.failed and len(test.simulated) == 39 - test.failed
    assert f"p would be {(test.exceeding + test.failed + 1) / 40:.3g}" in str(test)


@pytest.mark.parametrize(
    ("points", "settings", "words"),
    [
        (APART, {"algorithm": "kmeans"}, "maxima of the likelihood"),
        (APART, {"fix_weights": True}, "held parameters"),
        (APART, {"sample_weight": np.full(80, 1.5)}, "whole counts"),
        (APART, {"sample_weight": np.full(80, 1e9)}, "the limit is"),
        ([0, 0, 0, 0, 1, 1, 1, 1], BRIEF, "k = 2 is degenerate"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_reason(points, settings, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.likelihood_ratio_test(points, 1, **settings)


def test_entropy_and_the_adjusted_bic_follow_their_definitions():
    points, weights = APART / 3 + RNG.normal(size=80), np.arange(80) % 3 + 1
    fit = em_core.fit(points, 2, sample_weight=weights, **BRIEF)
    doubt = stats.entropy(np.repeat(fit.predict_proba(), weights, axis=0), base=2, axis=1)
    assert fit.entropy == pytest.approx(1 - doubt.mean())
    assert fit.sabic == pytest.approx(-2 * fit.log_likelihood + 5 * np.log((weights.sum() + 2) / 24))
    choice = em_core.select(APART, 3, **BRIEF)
    assert choice.rows[0].entropy is None and choice.best["entropy"].k == 2
    assert choice.best["sabic"].sabic == min(row.fit.sabic for row in choice.rows)


def test_latent_classes_with_gaps_are_tested_as_any_family_is():
    classes = np.arange(120) % 2
    answers = np.where(RNG.random((120, 4)) < 0.1 + 0.8 * classes[:, None], "yes", "no").astype(object)
    answers[::7, 0] = None
    test = em_core.likelihood_ratio_test(answers, 1, 19, family="categorical", missing="keep", **BRIEF)
    counts = [np.array([(column == level).sum() for level in ("yes", "no")]) for column in answers.T]
    assert test.log_likelihoods[0] == pytest.approx(sum(it @ np.log(it / it.sum()) for it in counts))
    assert test.rejected and not test.failed


def test_a_replicate_of_a_chain_keeps_its_sequences_and_its_unobserved_steps():
    # Each sequence has five low steps and then five high ones, so the fitted chain begins low and never falls.
    points = np.tile(np.repeat([0.0, 50.0], 5), 3) + RNG.normal(size=30)
    points[12] = np.nan
    order = {"sequences": np.arange(30) // 10, "sample_weight": np.repeat([2, 1, 3], 10)}
    drawn = replicate_of(points, 2, model="hmm", missing="keep", **order).reshape(6, 10)
    assert np.argwhere(np.isnan(drawn)).tolist() == [[2, 2]]
    assert (drawn[:, 0] < 25).all() and (drawn[:, -1] > 25).any() and not (np.diff(drawn) < -25).any()
    test = em_core.likelihood_ratio_test(points, 1, 19, model="hmm", missing="drop", **order, **BRIEF)
    assert test.rejected and not test.failed
