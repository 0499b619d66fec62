"""Every kernel against its family's textbook steps, on the inputs that make fast sums lose digits."""

import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from em_core.algorithms.em import EM
from em_core.algorithms.loop import advance, advance_many, iterate
from em_core.data import arrays
from em_core.data.scores import keep_to_known
from em_core.families.moments import Moments
from em_core.kernels import features, nearest
from em_core.kernels.base import Kernel
from em_core.kernels.categorical import CategoricalKernel
from em_core.kernels.chain.kernel import ChainKernel
from em_core.kernels.chain.linear import MomentForm, StatisticsForm
from em_core.kernels.holding import HoldingKernel
from em_core.kernels.incomplete import IncompleteKernel, PatternKernel
from em_core.kernels.known import KnownKernel
from em_core.kernels.mixed import MixedKernel, SimdMixedKernel
from em_core.kernels.moments import FeatureKernel, LinearKernel, MomentKernel
from em_core.kernels.negative_binomial import NegativeBinomialKernel
from em_core.kernels.quadratic_forms import FormKernel
from em_core.kernels.scattered_gaps import GroupKernel, ScatteredGapsKernel, StudentGapsKernel
from em_core.kernels.simd_moments import (
    SimdGaussianKernel,
    SimdIncompleteKernel,
    SimdKernel,
    SimdLinearKernel,
    SimdStatisticsKernel,
)
from em_core.kernels.statistics import DensityKernel, StatisticsKernel
from em_core.kernels.student_t import StudentKernel
from em_core.kernels.two_columns import TwoColumnKernel
from em_core.models import chain
from em_core.models.mixture import Mixture, e_step, m_step
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.preparation import prepare, settle
from em_core.settings.checked import make_settings

KERNELS = [
    (Kernel, {"covariance": "tied"}),
    *((MomentKernel, {"covariance": structure}) for structure in ("full", "diag", "tied", "spherical")),
    (MomentKernel, {"algorithm": "hard-em"}),
    (MomentKernel, {"noise": True}),
    (MomentKernel, {"family": "lines"}),
    (StatisticsKernel, {"family": "poisson"}),
    (StatisticsKernel, {"family": "poisson", "missing": "keep"}),
    (DensityKernel, {"family": "poisson"}),
    (StatisticsKernel, {"family": "binomial", "trials": 50, "algorithm": "hard-em"}),
    (FormKernel, {}),
    (FormKernel, {"covariance": "tied", "noise": True, "algorithm": "hard-em"}),
    (FormKernel, {"family": "lines"}),
    (TwoColumnKernel, {}),
    (StudentKernel, {"family": "student-t"}),
    (StudentKernel, {"family": "student-t", "dof": 3, "covariance": "diag"}),
    (PatternKernel, {"family": "lines", "missing": "keep"}),
    (StudentGapsKernel, {"family": "student-t", "missing": "keep"}),
    (StudentGapsKernel, {"family": "student-t", "missing": "keep", "covariance": "diag", "noise": True}),
    (NegativeBinomialKernel, {"family": "negative-binomial"}),
    (NegativeBinomialKernel, {"family": "negative-binomial", "missing": "keep", "algorithm": "hard-em"}),
    (IncompleteKernel, {"missing": "keep"}),
    (IncompleteKernel, {"missing": "keep", "covariance": "diag", "noise": True}),
    (ScatteredGapsKernel, {"missing": "keep"}),
    (ScatteredGapsKernel, {"missing": "keep", "covariance": "diag", "noise": True}),
]
SIMD_KERNELS = [
    *((SimdGaussianKernel, {"covariance": structure}) for structure in ("full", "diag", "tied", "spherical")),
    (SimdGaussianKernel, {"algorithm": "hard-em"}),
    (SimdKernel, {"noise": True}),
    (SimdKernel, {"family": "lines"}),
    (SimdStatisticsKernel, {"family": "poisson"}),
    (SimdStatisticsKernel, {"family": "poisson", "missing": "keep"}),
    (SimdStatisticsKernel, {"family": "binomial", "trials": 50, "algorithm": "hard-em"}),
    (SimdIncompleteKernel, {"missing": "keep"}),
]
"""These run only in the page's Python, where tests/bundle runs this file."""

COLUMNS = {0: "categorical", 1: "0 or gamma", 2: "poisson"}
SOME_KNOWN = {"rows": [[0, 1], [30], [89, 5]]}
CHOSEN_KERNELS = [
    (CategoricalKernel, {"family": "categorical"}),
    (CategoricalKernel, {"family": "categorical", "missing": "keep", "algorithm": "hard-em"}),
    (SimdMixedKernel if sys.platform == "emscripten" else MixedKernel, {"family": COLUMNS}),
    (KnownKernel, {"known": SOME_KNOWN}),
    (KnownKernel, {"known": SOME_KNOWN, "missing": "keep"}),
    (KnownKernel, {"known": SOME_KNOWN, "family": "poisson", "algorithm": "hard-em"}),
    (KnownKernel, {"known": SOME_KNOWN, "family": COLUMNS}),
]
"""These need a table or labels of their own, so they are tested as `kernel_for` makes them."""
CHAIN_FORMS = [
    (MomentForm, {}),
    (MomentForm, {"family": "lines", "known": SOME_KNOWN}),
    (StatisticsForm, {"family": "poisson", "missing": "keep"}),
    (type(None), {"family": COLUMNS, "known": SOME_KNOWN}),
]


@pytest.fixture(params=["plain", "collapsing", "tight", "outlier", "far outlier", "offset", "far apart", "wide"])
def case(request, blobs, start_on):
    """Points and a start."""
    points, _ = blobs(gap=1e6 if request.param == "far apart" else 3, d=13 if request.param == "wide" else 2)
    noise = np.random.default_rng(0).normal(size=(6, 2))
    extra = {
        "collapsing": [[1, 7.5]] * 3,
        "tight": [9, 9] + 1e-5 * noise,
        "outlier": [[300, -200]],
        "far outlier": [[3e4, 1.0]],
    }.get(request.param, points[:0])
    points = np.vstack([points, extra]) + 1.7e9 * (request.param == "offset")
    return points, start_on(points, [0, 60, -1 if request.param in ("collapsing", "tight") else 120], 4.0)


def assert_same_components(got, want):
    for own, plain in zip(got.arrays(), want.arrays(), strict=True):
        assert_allclose(own, plain, rtol=1e-7, atol=1e-12)


def assert_same_mixture(got, want):
    """To 1e-9 of each component's own width, which is far stricter than 1e-9 of the data's."""
    assert_allclose(got.weights, want.weights, rtol=1e-9)
    got, want = got.components, want.components
    if not isinstance(want, Moments):
        assert_same_components(got, want)
        return
    for name in want.as_dict().keys() - {"means", "covariances"}:
        assert_allclose(getattr(got, name), getattr(want, name), rtol=1e-7, atol=1e-12)
    deviations, difference = want.deviations, got.covariances.values - want.covariances.values
    assert (np.abs(got.means - want.means) <= 1e-9 * deviations + 1e-15 * np.abs(want.means)).all()
    assert (np.abs(difference) <= 1e-9 * want.covariances.outer(deviations)).all()


def assert_textbook_run(em):
    """Each step, and the scores of each state both alone and in a batch."""
    states = list(iterate(em, first_state(em)))
    together = em.kernel.expect_many(Mixture.stack([state.fit.mixture for state in states]))
    for index, (state, after) in enumerate(zip(states, [*states[1:], None], strict=True)):
        shares, *scores = e_step(em.family, state.fit.mixture, hard=em.kernel.hard)
        assert [state.fit.log_likelihood, state.objective] == pytest.approx(scores, rel=1e-9)
        assert [together.log_likelihood[index], together.objective[index]] == pytest.approx(scores, rel=1e-9)
        assert_allclose(together.counts[index], shares.sum(axis=1), atol=1e-7)
        responsibilities = np.hstack([block for _, block in em.kernel.responsibilities(state.fit.mixture)])
        assert_allclose(responsibilities[: len(shares)] * em.data.row_weights, shares, atol=1e-9)
        assert_allclose(em.kernel.responsibility_bytes(state.fit.mixture), 255 * responsibilities, atol=0.500001)
        if after and after.status != "collapsed":
            assert_same_mixture(after.fit.mixture, m_step(em.family, shares, state.fit.mixture))


def test_every_kernel_is_listed():
    def kinds(kind):
        return {kind}.union(*map(kinds, kind.__subclasses__()))

    listed = {kind for kind, _ in KERNELS + SIMD_KERNELS + CHOSEN_KERNELS + CHAIN_FORMS}
    with_own_test = {ChainKernel, HoldingKernel}
    abstract = {FeatureKernel, GroupKernel, LinearKernel, SimdLinearKernel}
    on_other_platform = {MixedKernel, SimdMixedKernel} - listed
    assert kinds(Kernel) - listed - with_own_test - abstract == on_other_platform


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("kind", "raw"), KERNELS + SIMD_KERNELS * (sys.platform == "emscripten"))
def test_every_step_is_the_textbook_step(case, kind, raw, weighted):
    points, start = case
    if kind is TwoColumnKernel:
        points, start = points[:, :2], {"means": start["means"][:, :2]}
    if raw.get("family") in ("poisson", "binomial", "negative-binomial"):
        points, start = np.floor(np.abs(3 * points) % 50), "points"
    if "missing" in raw:
        points = np.where(np.random.default_rng(2).random(points.shape) < 0.5 / points.shape[1] ** 2, np.nan, points)
    weights = np.random.default_rng(1).uniform(0.5, 3, len(points)) if weighted else None
    settings = make_settings(3, start=start, remedy="none", sample_weight=weights, max_iter=12, **raw)
    em = EM(prepare(points, settings), settings)
    em.kernel = kind(em.family, em.kernel.hard)
    assert_textbook_run(em)


def em_on_counts(shift=0, **raw):
    """Set up a run on 90 rows of small whole numbers in three groups, which any family can take."""
    rng = np.random.default_rng(3)
    points = shift + rng.poisson(np.outer(1 + np.arange(90) // 30, [0.5, 2, 3, 4, 5])).astype(float)
    if "missing" in raw:
        points[np.arange(0, 90, 9), np.arange(10) % 5] = np.nan
    table, settings, columns = settle(points, 3, None, {"start": "kmeans", "remedy": "none", "max_iter": 4, **raw})
    return algorithm_for(prepare(table, settings, columns), settings)


@pytest.mark.parametrize("weights", [None, 1 + np.arange(90) % 4], ids=["plain", "weighted"])
@pytest.mark.parametrize(("kind", "raw"), CHOSEN_KERNELS)
def test_categories_mixed_columns_and_known_labels_take_the_textbook_step(kind, raw, weights):
    em = em_on_counts(sample_weight=weights, **raw)
    assert type(em.kernel) is kind
    assert_textbook_run(em)


@pytest.mark.parametrize("largest", [20, 10**6])
@pytest.mark.parametrize("raw", [{"remedy": "prior", "missing": "keep"}, {"known": SOME_KNOWN}], ids=str)
def test_negative_binomials_take_the_textbook_step_on_small_and_large_counts(raw, largest):
    rng = np.random.default_rng(4)
    points = rng.poisson(rng.gamma(3, np.outer(1 + np.arange(90) // 30, [0.02, 0.1]) * largest)).astype(float)
    points[:90:9, 0] = np.nan if "missing" in raw else 0
    table, settings, _ = settle(points, 3, None, {"family": "negative-binomial", "start": "kmeans", **raw})
    em = algorithm_for(prepare(table, settings), settings)
    assert type(em.kernel) is NegativeBinomialKernel
    mixture = first_state(em).fit.mixture
    found, plain = em.kernel.expect(mixture), Kernel(em.family, False).expect(mixture)
    assert found.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-9)
    assert_same_components(found.components, plain.components)


@pytest.mark.parametrize(("kind", "raw"), [(FormKernel, {}), (KnownKernel, {"known": SOME_KNOWN})])
def test_tilted_components_in_many_columns_take_the_textbook_step(blobs, start_on, kind, raw):
    points, _ = blobs(gap=2, d=34, size=150)
    start = start_on(points, [0, 150, 300], 30.0)
    table, settings, _ = settle(points, 3, None, {"start": start, "remedy": "none", "max_iter": 2, **raw})
    em = algorithm_for(prepare(table, settings), settings)
    assert type(em.kernel) is kind
    assert_textbook_run(em)


@pytest.mark.parametrize("length", [50, 7], ids=["linked lanes", "whole sequences in each lane"])
@pytest.mark.parametrize(("form", "raw"), CHAIN_FORMS)
def test_a_chain_takes_the_step_of_the_plain_forward_backward(form, raw, length):
    em = em_on_counts(model="hmm", sequences=np.arange(90) // length, **raw)
    assert em.kernel.sequences.lanes.linked == (length == 50)
    assert type(em.kernel) is ChainKernel and type(em.kernel.form) is form
    states = list(iterate(em, first_state(em)))
    assert len(states) > 1
    for state, after in pairwise(states):
        old, new = state.fit.mixture, after.fit.mixture
        scores = keep_to_known(em.family.log_density(em.data.observed, old.components), em.data.known)
        passes = [
            chain.e_step(part, old.initial, old.transitions) for part in np.hsplit(scores, range(length, 90, length))
        ]
        posteriors, moves, log_likelihoods = zip(*passes, strict=True)
        assert state.fit.log_likelihood == pytest.approx(sum(log_likelihoods), rel=1e-9)
        assert_allclose(new.initial, np.mean([it[:, 0] for it in posteriors], axis=0), atol=1e-9)
        assert_allclose(new.transitions, sum(moves) / sum(moves).sum(axis=1, keepdims=True), atol=1e-9)
        assert_same_components(new.components, em.family.maximize(np.hstack(posteriors), old.components))


def test_beside_a_pinned_shape_a_scale_is_the_weighted_mean_over_the_shape():
    em = em_on_counts(shift=1, family="gamma", pins={"shapes": [[2] * 5]}, sample_weight=1 + np.arange(90) % 4)
    assert type(em.kernel) is HoldingKernel
    before = first_state(em)
    shares, log_likelihood, _ = e_step(em.family, before.fit.mixture)
    got, free = advance(em, before).fit.mixture, m_step(em.family, shares, before.fit.mixture)
    assert before.fit.log_likelihood == pytest.approx(log_likelihood, rel=1e-9)
    assert_allclose(got.weights, free.weights, rtol=1e-9)
    assert_same_components(got.components[1:], free.components[1:])
    assert_allclose(got.components.as_dict()["scales"][0], np.average(em.data.observed, 1, shares[0]) / 2, rtol=1e-4)


@pytest.mark.parametrize(
    "raw",
    [{}, {"covariance": "diag"}, {"covariance": "tied", "noise": True}, {"algorithm": "hard-em", "known": SOME_KNOWN}],
    ids=str,
)
def test_gaps_in_many_patterns_get_the_textbook_steps_and_values(blobs, start_on, raw):
    points, _ = blobs(gap=3, d=7, size=40)
    start = start_on(points, [0, 40, 80], 4.0) if not raw.get("noise") else "points"
    points[np.random.default_rng(3).random(points.shape) < 0.25] = np.nan
    points, settings, _ = settle(points, 3, None, {"start": start, "missing": "keep", "max_iter": 2, **raw})
    em = EM(prepare(points, settings), settings)
    assert type(em.kernel) is ScatteredGapsKernel
    assert_textbook_run(em)
    mixture, x = first_state(em).fit.mixture, em.data.observed
    shares = np.hstack([block for _, block in em.kernel.responsibilities(mixture)])[:3]
    got, want = em.kernel.impute(x, mixture, shares), em.family.impute(x, mixture.components, shares)
    assert_allclose(got[np.isnan(x)], want[np.isnan(x)], atol=1e-10)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_wide_diagonal_fit_keeps_its_digits_beside_a_tight_component(weighted):
    rng = np.random.default_rng(4)
    points = rng.normal(size=(600, 120))
    points[:300] += 0.5
    points[:5] = 40 + 1e-6 * points[:5]
    weights = 1.0 + np.arange(600) % 3 * weighted
    means = [points[0], np.zeros(120), np.full(120, 0.5)]
    settings = make_settings(
        3, start={"means": means}, covariance="diag", remedy="none", max_iter=3, sample_weight=weights
    )
    em = EM(prepare(points, settings), settings)
    *_, before, after = iterate(em, first_state(em))
    offsets = em.data.x - before.fit.means[..., None]
    variances = before.fit.moments.covariances.values[..., None]
    scores = np.log(before.fit.weights)[:, None] - (offsets**2 / variances + np.log(2 * np.pi * variances)).sum(1) / 2
    evidence = np.logaddexp.reduce(scores)
    assert before.objective == pytest.approx((evidence - em.data.log_volume) @ weights, rel=1e-10)
    em.kernel.expect(before.fit.mixture)
    responsibilities = np.hstack([block for _, block in em.kernel.responsibilities(before.fit.mixture)])
    assert_allclose(responsibilities, np.exp(scores - evidence), atol=1e-9)
    wanted = [np.cov(em.data.x, aweights=it * weights, ddof=0).diagonal() for it in np.exp(scores - evidence)]
    assert_allclose(after.fit.moments.covariances.values, wanted, rtol=1e-7)


@pytest.mark.parametrize("gap", [3, 1e6])
@pytest.mark.parametrize("d", [2, 3])
def test_sums_taken_a_block_at_a_time_are_the_same(blobs, start_on, monkeypatch, gap, d):
    monkeypatch.setattr(features, "KEPT_FEATURES", 0)
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 1)
    points, _ = blobs(size=301, gap=gap, d=d)
    settings = make_settings(3, start=start_on(points, [0, 400, 800]), remedy="none", max_iter=3)
    assert_textbook_run(EM(prepare(points, settings), settings))


@pytest.mark.parametrize("algorithm", ["em", "hard-em"])
@pytest.mark.parametrize(("n", "d", "k"), [(7, 1, 1), (63, 1, 2), (64, 2, 2), (129, 3, 2), (642, 10, 3), (1001, 2, 30)])
def test_the_kernel_that_is_chosen_takes_any_shape_and_any_layout_in_memory(n, d, k, algorithm):
    rng = np.random.default_rng(n)
    points = rng.normal(size=(n, d)) + 3 * rng.normal(size=(k, d))[np.arange(n) % k]
    settings = make_settings(k, algorithm=algorithm, start={"means": points[:k]}, remedy="none", max_iter=3)
    data = prepare(points, settings)
    assert_textbook_run(EM(data, settings))
    weights = np.tile([3.0, 9.0, 1.0, 9.0], n)[: 2 * n][::-2]
    strided = replace(data, x=np.asfortranarray(data.x), weights=weights, total=weights.sum(), memo={})
    assert_textbook_run(EM(strided, settings))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("algorithm", ["em", "hard-em", "variational", "kmeans"])
def test_the_colours_of_a_step_are_its_responsibilities(blobs, algorithm, weighted):
    points, _ = blobs(gap=2, size=67)
    weights = 1 + np.arange(len(points)) % 3 if weighted else None
    settings = make_settings(3, algorithm=algorithm, start="points", sample_weight=weights)
    algorithm = algorithm_for(prepare(points, settings), settings)
    first = first_state(algorithm)
    for earlier in (False, True):
        algorithm.will_colour()
        second = advance(algorithm, first)
        fit = (first if earlier else second).fit
        responsibilities = np.hstack([block for _, block in algorithm.responsibilities(fit)])
        assert_allclose(algorithm.responsibility_bytes(fit), 255 * responsibilities, atol=0.500001)


@pytest.mark.parametrize("remedy", ["none", "floor", "reseed", "ridge", "prior"])
def test_a_kernel_that_spares_the_checks_of_a_step_misses_no_event(blobs, remedy):
    points, events = np.vstack([blobs(gap=3, size=20)[0], [[1, 9]] * 3, [[40, -30]]]) + 1e6, 0
    for seed in range(12):
        settings = make_settings(4, start="random", start_spread=8, seed=seed, remedy=remedy, max_iter=15)
        quick, plain = (EM(prepare(points[: 60 + seed % 5], settings), settings) for _ in range(2))
        plain.kernel = Kernel(plain.family, hard=False)
        for state in list(iterate(quick, first_state(quick)))[:-1]:
            got, want = advance(quick, state), advance(plain, state._replace(fit=replace(state.fit, expectation=None)))
            assert (got.degenerate, got.events) == (want.degenerate, want.events)
            assert got.status == want.status or abs(want.gain) < 1e-9
            assert got.objective == pytest.approx(want.objective, rel=1e-9)
            events += bool(got.degenerate or got.events)
    assert events or remedy == "prior"


@pytest.mark.parametrize(
    "raw",
    [
        {"remedy": "none"},
        {"remedy": "floor", "covariance": "diag"},
        {"remedy": "ridge", "covariance": "tied"},
        {"remedy": "prior", "algorithm": "hard-em"},
        {"remedy": "reseed", "covariance": "spherical"},
    ],
    ids=lambda raw: raw["remedy"],
)
def test_a_batch_takes_the_steps_that_each_run_takes_alone(case, raw):
    settings = make_settings(3, start="points", start_spread=0.3, **raw)
    data = prepare(case[0], settings)
    algorithms = [EM(data, replace(settings, seed=seed)) for seed in range(10)]
    states = [first_state(algorithm) for algorithm in algorithms]
    for _ in range(8):
        alone, states = list(map(advance, algorithms, states)), advance_many(algorithms, states)
        for got, want in zip(states, alone, strict=True):
            assert (got.iteration, got.degenerate, got.events) == (want.iteration, want.degenerate, want.events)
            assert got.status == want.status or abs(want.gain) < 1e-9
            assert got.objective == pytest.approx(want.objective, rel=1e-9)
            assert_same_mixture(got.fit.mixture, want.fit.mixture)


@pytest.mark.parametrize("weighted", [False, True])
def test_quick_kmeans_is_kmeans_by_differences(case, weighted):
    points, start = case
    weights = 1 + np.arange(len(points)) % 3 * weighted
    data = prepare(points, make_settings(3, algorithm="kmeans", sample_weight=weights if weighted else None))
    means = data.inward(start["means"])
    for _ in range(4):
        squares = ((data.x.T[:, None] - means) ** 2).sum(axis=2)
        members = squares.argmin(axis=1)
        counts, means, within = nearest.assign(data, means)
        assert counts.tolist() == np.bincount(members, weights, minlength=3).tolist()
        assert within == pytest.approx(squares.min(axis=1) @ weights, rel=1e-9)
        assert_allclose(means, [np.average(data.x, 1, weights * (members == it)) for it in range(3)], rtol=1e-9)


def test_the_first_of_two_equally_near_centres_gets_the_row():
    data = prepare(np.arange(5.0)[:, None], make_settings(3, algorithm="kmeans"))
    assert nearest.assign(data, data.inward(np.array([[3.0], [1.0], [3.0]])))[0].tolist() == [3, 2, 0]
