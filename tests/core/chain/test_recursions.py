"""The recursions along lanes, held to the plain ones, and those to a sum over every path."""

from itertools import product

import numpy as np
import pytest

from em_core.data.timeline import make_timeline
from em_core.kernels.chain import forward_backward
from em_core.kernels.chain.lanes import Lanes
from em_core.kernels.chain.viterbi import likeliest_path
from em_core.models import chain


def assert_like_the_plain_way(log_density, initial, transitions, firsts):
    timeline = make_timeline(firsts, None)
    lanes = Lanes(timeline, len(initial))
    pieces = np.split(log_density, timeline.starts[1:], axis=1)
    posteriors, moves, totals = zip(*(chain.e_step(it, initial, transitions) for it in pieces), strict=True)
    found = forward_backward.smooth(lanes, log_density[None], initial[None], transitions[None])
    np.testing.assert_allclose(found.posteriors[0], np.hstack(posteriors), atol=1e-7)
    np.testing.assert_allclose(found.moves[0], sum(moves), atol=1e-7, rtol=1e-7)
    assert found.log_predictive.sum() == pytest.approx(sum(totals), rel=1e-10)
    path = np.concatenate([chain.viterbi(it, initial, transitions) for it in pieces])
    assert likeliest_path(lanes, log_density, initial, transitions).tolist() == path.tolist()


def test_the_plain_recursions_equal_a_sum_over_every_path():
    rng = np.random.default_rng(0)
    density, initial, transitions = rng.random((3, 5)), rng.dirichlet([1] * 3), rng.dirichlet([1] * 3, 3)
    paths = np.array(list(product(range(3), repeat=5)))
    chances = initial[paths[:, 0]] * transitions[paths[:, :-1], paths[:, 1:]].prod(1) * density[paths, range(5)].prod(1)
    posteriors, moves, log_likelihood = chain.e_step(np.log(density), initial, transitions)
    assert log_likelihood == pytest.approx(np.log(chances.sum()))
    np.testing.assert_allclose(posteriors, [chances @ (paths == state) / chances.sum() for state in range(3)])
    assert moves[0, 2] == pytest.approx(chances @ ((paths[:, :-1] == 0) & (paths[:, 1:] == 2)).sum(1) / chances.sum())
    assert chain.viterbi(np.log(density), initial, transitions).tolist() == paths[chances.argmax()].tolist()


@pytest.mark.parametrize("seed", range(36))
def test_lanes_give_the_plain_answer_with_zeros_breaks_and_far_rows(seed):
    rng = np.random.default_rng(seed)
    k, steps = rng.choice([1, 2, 3, 5, 26]), rng.choice([1, 7, 100, 257])
    firsts = rng.random(steps) < rng.choice([0, 0.01, 0.3])
    firsts[0] = True
    transitions = (rng.random((k, k)) + 1e-3) * [np.ones((k, k)), np.tri(k).T, np.eye(k)][seed % 3]
    initial = np.eye(k)[0] if seed % 2 else rng.dirichlet([1] * k)
    log_density = -rng.random((k, steps)) * rng.choice([1, 30, 2000])
    assert_like_the_plain_way(log_density, initial, transitions / transitions.sum(1, keepdims=True), firsts)


def test_a_state_that_underflows_in_both_directions_still_wins():
    favour = np.repeat([-10.0, 30.0, -10.0], 100)
    assert_like_the_plain_way(np.array([0 * favour, favour]), np.array([0.5, 0.5]), np.eye(2), np.arange(300) == 0)


@pytest.mark.parametrize(("stay", "contrast"), [(0.5, 3.0), (0.999, 0.05)], ids=["forgets", "remembers"])
def test_guessing_the_ends_of_lanes_changes_no_answer(monkeypatch, stay, contrast):
    monkeypatch.setattr("em_core.kernels.chain.lanes.LANE_CELLS", 36)
    log_density = contrast * np.random.default_rng(0).normal(size=(3, 1_000))
    firsts = np.isin(np.arange(1_000), [0, 250, 700])
    assert_like_the_plain_way(log_density, np.full(3, 1 / 3), stay * np.eye(3) + (1 - stay) / 3, firsts)


def test_past_times_present_times_future_is_the_posterior():
    rng = np.random.default_rng(1)
    log_density, initial, transitions = rng.normal(size=(2, 70)), np.array([0.3, 0.7]), rng.dirichlet([1, 1], 2)
    found = forward_backward.messages(
        Lanes(make_timeline(np.arange(70) == 0, None), 2), log_density, initial, transitions
    )
    forward = np.exp(chain.forward(log_density, initial, transitions))
    np.testing.assert_allclose(found.filtered, forward / forward.sum(0))
    whole = found.past * found.present * found.future
    np.testing.assert_allclose(whole / whole.sum(0), chain.e_step(log_density, initial, transitions)[0])


def test_the_long_run_of_a_cycle_and_of_a_chain_with_an_end():
    np.testing.assert_allclose(chain.stationary(np.array([1.0, 0]), np.array([[0, 1.0], [1, 0]])), [0.5, 0.5])
    ending = np.array([[0.75, 0.25], [0, 1]])
    np.testing.assert_allclose(chain.stationary(np.array([1.0, 0]), ending), [0, 1])
    assert chain.expected_stays(ending).tolist() == [4, np.inf]
