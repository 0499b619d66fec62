"""A row of weight w scores as w copies of it do."""

import numpy as np
import pytest

import em_core

POINTS = np.array([0, 1, 2, 3, 20, 21, 22, 23, 50.0])
TRUTH = np.array([0, 0, 1, 1, 1, 1, 0, 0, 2])
LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 1, 2])
COUNTS = np.array([90, 70, 1, 2, 80, 60, 3, 1, 0])


def written_out(values):
    return np.repeat(values, COUNTS)


def test_the_rand_index_is_that_of_the_rows_written_out():
    truth, labels = written_out(TRUTH), written_out(LABELS)
    pairs = np.triu_indices(len(truth), 1)
    in_truth, in_labels = ((it[:, None] == it)[pairs] for it in (truth, labels))
    chance = in_truth.mean() * in_labels.mean()
    expected = ((in_truth & in_labels).mean() - chance) / ((in_truth.mean() + in_labels.mean()) / 2 - chance)
    assert em_core.adjusted_rand_index(TRUTH, LABELS, sample_weight=COUNTS) == pytest.approx(expected, abs=1e-12)


def test_equal_shares_score_as_no_weights():
    found = em_core.adjusted_rand_index(TRUTH, LABELS, sample_weight=np.full(9, 1 / 9))
    assert found == pytest.approx(em_core.adjusted_rand_index(TRUTH, LABELS))


def test_the_silhouette_is_that_of_the_rows_written_out():
    expected = em_core.silhouette(written_out(POINTS), written_out(LABELS))
    assert em_core.silhouette(POINTS, LABELS, sample_weight=COUNTS) == pytest.approx(expected)


def test_select_scores_and_chooses_as_on_the_rows_written_out():
    weighted = em_core.select(POINTS, 2, labels=TRUTH, sample_weight=COUNTS)
    plain = em_core.select(written_out(POINTS), 2, labels=written_out(TRUTH))
    assert weighted.best["ari"].k == 2
    for name in ("ari", "silhouette", "variance_explained", "bic", "icl"):
        assert getattr(weighted.rows[1], name) == pytest.approx(getattr(plain.rows[1], name)), name


@pytest.mark.parametrize("weights", [[1, 2], [-1] * 9, [0] * 9, [np.nan] * 9])
def test_weights_that_cannot_be_used_are_refused(weights):
    with pytest.raises(em_core.InputError, match="sample_weight"):
        em_core.adjusted_rand_index(TRUTH, LABELS, sample_weight=weights)
