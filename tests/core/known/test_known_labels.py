"""Known labels. The expected values come from SciPy's densities."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

import em_core
from em_core.algorithms.em import EM
from em_core.kernels.base import Kernel
from em_core.runs.preparation import prepare
from em_core.runs.starts import start_mixture
from em_core.settings.checked import make_settings

RNG = np.random.default_rng(5)
GROUPS = np.repeat([0, 1, 2], 40)
# The alphabet runs from right to left, against the order in which a search numbers free components.
POINTS = np.array([[9.0, 0], [4.5, 3], [0, 0]])[GROUPS] + RNG.normal(size=(120, 2))
NAMES = np.array(["ant", "bee", "cat"], dtype=object)
KNOWN = np.where(np.arange(120) % 20 == 0, NAMES[GROUPS], None)
IS_KNOWN = np.arange(120) % 20 == 0
GAPPY = np.where((np.arange(120) % 10 == 0)[:, None] & [True, False], np.nan, POINTS)
COUNTS = np.round(np.abs(POINTS) * 3)


def test_a_known_row_adds_the_density_of_its_own_component_alone():
    known = KNOWN.copy()
    known[1] = "cat"  # A wrong one.
    fit = em_core.fit(POINTS, 3, known=known)
    parts = zip(fit.weights, fit.means, fit.covariances, strict=True)
    joint = np.array([np.log(w) + stats.multivariate_normal(m, c).logpdf(POINTS) for w, m, c in parts])
    rows = [logsumexp(joint[:, i]) if it is None else joint[list(NAMES).index(it), i] for i, it in enumerate(known)]
    assert fit.log_likelihood == pytest.approx(sum(rows), rel=1e-10)
    assert fit.cluster_names == ["ant", "bee", "cat"]
    assert fit.predict_proba()[1].tolist() == [0, 0, 1]
    assert fit.predict(POINTS)[1] == joint[:, 1].argmax() == 0
    assert (fit.labels == GROUPS).mean() > 0.9
    assert em_core.lower_bound(POINTS, fit, fit, known=known) == pytest.approx(fit.log_likelihood)


@pytest.mark.parametrize(
    ("points", "settings"),
    [
        (POINTS, {}),
        (POINTS, {"noise": True, "sample_weight": np.arange(120) % 7}),
        (POINTS, {"algorithm": "hard-em", "covariance": "diag"}),
        (POINTS, {"family": "student-t"}),
        (POINTS, {"family": "lines"}),
        (GAPPY, {"missing": "keep"}),
        (COUNTS, {"family": "poisson"}),
    ],
)
@pytest.mark.parametrize("known", [KNOWN, GROUPS], ids=["some", "all"])
def test_every_fast_kernel_gives_the_textbooks_sums(points, settings, known):
    checked = make_settings(3, known=known, start="points", **settings)
    em = EM(prepare(points, checked), checked)
    start = start_mixture(em.data, checked)
    plain = Kernel(em.family, em.kernel.hard)
    fast, slow = em.kernel.expect(start), plain.expect(start)
    assert not fast.exact
    for found, expected in zip(fast.arrays(), list(slow.arrays())[:-1], strict=False):
        np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-10)
    assert np.abs(em.kernel.responsibility_bytes(start).astype(int) - plain.responsibility_bytes(start)).max() <= 1


def test_a_few_labels_among_many_rows_decide_the_numbers_of_the_components():
    rng = np.random.default_rng(0)
    groups = rng.integers(4, size=8_000)
    points = np.array([[0.0, 0], [8, 0], [16, 0], [24, 0]])[groups] + rng.normal(size=(8_000, 2))
    known = [None] * 8_000
    known[int((groups == 3).argmax())] = 2
    known[int((groups == 1).argmax())] = 10
    fit = em_core.fit(points, 4, known=known)
    assert fit.means[:, 0].round().tolist() == [24, 8, 0, 16]
    assert fit.cluster_names == ["2", "10", "component 3", "component 4"]


def test_labels_as_people_type_them_give_the_fit_of_clean_ones(tmp_path):
    frame = pd.DataFrame({"x": POINTS[:, 0], "kind": KNOWN, "y": POINTS[:, 1]})
    frame.loc[[20, 21, 22], "kind"] = [" Ant", "", "n/a"]
    fit = em_core.fit(frame, 3, known="kind")
    assert fit.log_likelihood == em_core.fit(POINTS, 3, known=KNOWN).log_likelihood
    assert "differ only in letter case or spaces" in fit.notes[0]
    fit.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json")
    assert model.cluster_names == ["ant", "bee", "cat"]
    assert model.predict(frame).tolist() == fit.predict(frame).tolist()


@pytest.mark.parametrize(
    ("k", "settings", "words"),
    [
        (2, {"known": KNOWN}, "3 different known labels.*Raise k to 3"),
        (3, {"known": KNOWN[1:]}, "119 labels for 120 rows"),
        (3, {"known": "kind"}, "no column of that name"),
        (3, {"known": KNOWN, "algorithm": "kmeans"}, 'known does not go with the algorithm "kmeans"'),
    ],
)
def test_labels_that_cannot_be_used_are_refused(k, settings, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(POINTS, k, **settings)


def test_the_studies_keep_to_the_labels():
    chosen = em_core.select(POINTS, 4, known=KNOWN)
    assert [row.k for row in chosen.rows] == [3, 4]
    fit = chosen.rows[0].fit
    assert (em_core.bootstrap(fit, 50).stability[IS_KNOWN] == 1).all()
    assert em_core.census(POINTS, 3, 10, known=KNOWN).optima[0].objective == pytest.approx(fit.log_likelihood)
