"""Principal and discriminant axes, and the ranking of columns, against scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import scale

import em_core
from em_core.results.axes import Separation, principal_axes
from em_core.results.fitted import run_of

WINE = load_wine()


def fit(points=WINE.data, k=3, **settings):
    return em_core.fit(points, k, **{"algorithm": "kmeans", "standardize": True, "start": "kmeans++", **settings})


def separation(result):
    return Separation(run_of(result).predictor)


def alike(ours, theirs):
    return [abs(np.corrcoef(a, b)[0, 1]) for a, b in zip(ours.T, theirs.T, strict=False)]


def shares_between(points, labels):
    f, k = f_classif(points, labels)[0], len(set(labels))
    return f * (k - 1) / (f * (k - 1) + len(points) - k)


def test_principal_axes_are_those_of_the_standardised_columns():
    plane = principal_axes(run_of(fit(standardize=False)).data)
    places = plane.place(WINE.data)
    assert places == pytest.approx(PCA(2).fit_transform(scale(WINE.data)), abs=1e-9)
    assert plane.names == ["principal axis 1 (36% of the variance)", "principal axis 2 (19% of the variance)"]
    assert plane.correlations == pytest.approx(np.corrcoef(places.T, WINE.data.T)[:2, 2:])
    assert pytest.approx(np.linalg.lstsq(places, WINE.data - WINE.data.mean(axis=0))[0].T) == plane.steps.T


@pytest.mark.parametrize("k", [2, 4])
def test_discriminant_axes_are_fishers_and_uncorrelated(k):
    result = fit(k=k)
    plane = separation(result).axes()
    places, theirs = plane.place(WINE.data), LinearDiscriminantAnalysis().fit_transform(WINE.data, result.labels)
    assert alike(places, theirs) == pytest.approx([1] * min(k - 1, 2))
    assert np.corrcoef(places.T)[0, 1] == pytest.approx(0, abs=1e-9)
    assert f"({shares_between(places, result.labels)[0]:.0%} between" in plane.names[0]
    assert (plane.names[1] == "principal axis of the rest") == (k == 2)


def test_columns_are_ranked_as_an_analysis_of_variance_ranks_them_and_the_best_pair_beats_all_78():
    result = fit(columns=WINE.feature_names)
    shares = shares_between(WINE.data, result.labels)
    assert dict(result.rank_columns()) == pytest.approx(dict(zip(WINE.feature_names, shares, strict=True)))
    assert [name for name, _ in result.rank_columns()] == [WINE.feature_names[at] for at in np.argsort(-shares)]
    centres = result.means[result.labels]

    def pillai(pair):
        return np.trace(np.linalg.solve(np.cov(WINE.data[:, pair].T), np.cov(centres[:, pair].T)))

    assert set(separation(result).best_pair()) == set(max(combinations(range(13), 2), key=pillai))


def test_a_weight_counts_as_so_many_rows():
    weights, start = np.arange(178) % 3, {"means": WINE.data[[1, 100, 170]]}
    weighted, repeated = fit(sample_weight=weights, start=start), fit(WINE.data.repeat(weights, axis=0), start=start)
    assert separation(weighted).shares == pytest.approx(separation(repeated).shares)
    assert separation(weighted).axes().directions == pytest.approx(separation(repeated).axes().directions)


def test_neither_gaps_nor_noise_change_what_a_column_is_worth():
    generator, groups = np.random.default_rng(0), np.arange(30_000) % 2
    points = generator.normal(size=(30_000, 3)) + groups[:, None] * [20, 2, 0]
    gappy = np.where((generator.random(30_000) < 0.7)[:, None] & [False, True, False], np.nan, points)
    noisy = np.vstack([points, generator.uniform(-300, 300, (300, 3))])
    start = {"weights": [0.5, 0.5], "means": [[0, 0, 0], [20, 2, 0]], "covariances": [np.eye(3)] * 2}
    for table, settings in ((gappy, {"missing": "keep"}), (noisy, {"noise": True})):
        result = em_core.fit(table, 2, start=start, max_iter=2, **settings)
        assert separation(result).shares == pytest.approx([100 / 101, 0.5, 0], abs=0.02)


@pytest.mark.parametrize(
    ("points", "k"),
    [
        (np.column_stack([WINE.data[:, :6], np.full(178, 0.1), 2 * WINE.data[:, 0]]), 3),
        (np.outer(np.arange(20.0), np.arange(1, 8)), 2),
        (np.random.default_rng(0).normal(size=(12, 40)), 3),
        (WINE.data * 1e-60 + 1e-52, 1),
    ],
    ids=["constant and repeated columns", "a line", "more columns than rows", "one cluster of tiny numbers"],
)
def test_an_awkward_table_has_axes_on_which_its_rows_lie_apart(points, k):
    found = separation(fit(points, k))
    plane = found.axes()
    assert all(np.isfinite(part).all() for part in plane[1:]) and ((found.shares >= 0) & (found.shares <= 1)).all()
    assert len(np.unique(plane.place(points)[:, 0].round(6))) == len(points)
    assert len(set(found.best_pair())) == 2


def test_a_plot_of_many_columns_is_on_their_axes():
    result, (left, right) = fit(), Figure().subplots(1, 2)
    assert result.plot(left).get_xlabel().startswith("principal axis 1")
    drawn = np.asarray(result.plot(right, view="discriminant").collections[0].get_offsets())
    theirs = LinearDiscriminantAnalysis().fit_transform(WINE.data, result.labels)
    assert np.sort(np.abs(drawn[:, 0])) == pytest.approx(np.sort(np.abs(scale(theirs)[:, 0])))
    for wrong in ({"view": "pca"}, {"view": "principal", "columns": [0, 1]}, {"columns": range(6)}):
        with pytest.raises(em_core.InputError):
            result.plot(left, **wrong)
