"""The worker's side of stepping and colouring."""

import json

import numpy as np
import pytest

import em_core
from em_core.lab.bridge import handle

POINTS = np.concatenate([np.random.default_rng(0).normal(centre, 0.05, (40, 2)) for centre in (0.3, 0.7)])
SETTINGS = {"k": 2, "start": "random", "remedy": "none", "seed": 3}
VIEWPORT = {"box": [0, 1, 0, 1], "width": 300, "height": 300}


def ask(op, settings=SETTINGS, points=POINTS, **args):
    request = {"op": op, "slot": 900, "table": {"id": 1, "columns": ["x", "y"]}, "settings": settings, **args}
    reply, arrays = handle(json.dumps(request), {} if points is None else {"points": memoryview(points.tobytes())})
    return json.loads(reply), arrays


def test_a_run_in_slices_is_the_run_of_the_library():
    reply, _ = ask("run.advance", start=None, steps=0)
    history = [reply["begun"]]
    while history[-1]["status"] == "running":
        history += ask("run.advance", points=None, resume=history[-1], steps=5, ms=0)[0]["states"]
    expected = em_core.fit(POINTS, **{**SETTINGS, "start": reply["start"]}).to_dict()["history"]
    assert len(history) > 3
    assert [entry["objective"] for entry in history] == [entry["objective"] for entry in expected]


def test_a_worker_that_lacks_the_points_says_so_and_then_carries_on():
    whole, _ = ask("run.advance", start=None, steps=3, ms=10_000)
    handle(json.dumps({"op": "session.release", "slot": 900}), {})
    assert ask("run.advance", points=None, resume=whole["states"][1], steps=1)[0] == {"missing": True}
    again, _ = ask("run.advance", resume=whole["states"][1], steps=1)
    assert again["states"][0]["objective"] == pytest.approx(whole["states"][2]["objective"], rel=1e-12)


def test_a_search_reports_progress_until_it_has_the_start_of_the_best_fit():
    settings = {**SETTINGS, "start": "auto"}
    replies = [ask("run.advance", settings, start=None, steps=0, ms=0)[0]]
    while "searching" in replies[-1]:
        replies.append(ask("run.advance", settings, points=None, start=None, steps=0, ms=0)[0])
    assert len(replies) > 2
    replayed = em_core.fit(POINTS, 2, remedy="none", start=replies[-1]["start"])
    assert replayed.log_likelihood == pytest.approx(em_core.fit(POINTS, **settings).log_likelihood, rel=1e-9)


def test_the_best_fit_of_a_cluster_thinner_than_the_floor_comes_with_the_floor_that_replays_it():
    points = np.concatenate([POINTS, np.random.default_rng(1).normal(0.5, 1e-6, (40, 2))])
    settings = {"k": 3, "start": "auto", "remedy": "floor"}
    reply, _ = ask("run.advance", settings, points, start=None, steps=1000, ms=60_000)
    replayed = em_core.fit(points, 3, start=reply["start"], strength=reply["strength"])
    assert replayed.degenerate == []
    assert replayed.log_likelihood == pytest.approx(em_core.fit(points, 3).log_likelihood, rel=1e-9)


def test_a_refusal_is_a_message():
    reply, _ = ask("run.advance", points=np.column_stack([POINTS[:, 0], np.ones(80)]), start=None, steps=0)
    assert 'olumn "y" has the same value' in reply["error"]["message"]


def test_the_field_is_the_posterior_with_its_top_row_first():
    start = {"weights": [0.25, 0.75], "means": [[0.5, 0.9], [0.5, 0.1]], "covariances": [(np.eye(2) / 9).tolist()] * 2}
    reply, arrays = ask("run.advance", start=start, steps=0, frame={"always": True, "viewport": VIEWPORT})

    def first(y):
        return 1 / (1 + 3 * np.exp(4.5 * ((y - 0.9) ** 2 - (y - 0.1) ** 2)))

    np.testing.assert_allclose(arrays["responsibilities"][0], 255 * first(POINTS[:, 1]), atol=0.51)
    np.testing.assert_allclose(arrays["field"][0, :, 7], 255 * first(np.linspace(1, 0, reply["grid"][1])), atol=0.51)


def test_the_cells_of_k_means_meet_halfway_between_the_centres():
    means = np.array([[0.21, 0.33], [0.74, 0.62]])
    frame = {"always": True, "viewport": VIEWPORT}
    _, arrays = ask(
        "run.advance", {"k": 2, "algorithm": "kmeans"}, start={"means": means.tolist()}, steps=0, frame=frame
    )
    ends = arrays["edges"].reshape(-1, 2)
    assert np.ptp(ends[:, 1]) == pytest.approx(1)
    np.testing.assert_allclose(*(np.linalg.norm(ends - mean, axis=1) for mean in means), rtol=1e-9)


def test_the_field_of_counts_is_blank_where_there_are_none():
    counts, start = np.array([[0.0, 0], [2, 9], [9, 3], [4, 4]]), {"weights": [0.5, 0.5], "rates": [[2, 5], [6, 5]]}
    wanted = {"always": True, "viewport": {**VIEWPORT, "box": [-20, 20, -20, 20]}}
    reply, arrays = ask("run.advance", {"k": 2, "family": "poisson"}, counts, start=start, steps=0, frame=wanted)
    xs, across = np.linspace(-20, 20, reply["grid"][0]), arrays["field"][0, reply["grid"][1] * 2 // 5]
    assert not across[(xs < -0.5) | (xs > 9.5)].any()
    inside = (xs >= 0) & (xs <= 9)
    np.testing.assert_allclose(across[inside], 255 / (1 + np.exp(-4) * 3 ** xs[inside]), atol=0.51)


def test_a_chain_begins_from_a_mixtures_start_and_runs_as_in_the_library():
    settings = {**SETTINGS, "model": "hmm", "sequences": [0] * 50 + [1] * 30}
    start = ask("run.advance", start=None, steps=0)[0]["start"]
    reply, _ = ask("run.advance", settings, start=start, steps=4, ms=10_000)
    expected = em_core.fit(POINTS, **{**settings, "start": start}, max_iter=4)
    assert reply["start"]["transitions"] == [start["weights"]] * 2
    np.testing.assert_allclose(reply["states"][-1]["transitions"], expected.transitions, atol=1e-12)
    earlier = reply["states"][1]
    shown, arrays = ask("run.frame", settings, colour=earlier, summarize=earlier, of_points=True, viewport=VIEWPORT)
    posteriors = em_core.fit(POINTS, **{**settings, "start": earlier}, max_iter=0).predict_proba()
    np.testing.assert_allclose(arrays["responsibilities"].reshape(2, -1).T / 255, posteriors, atol=0.003)
    assert shown["summary"]["n_parameters"] == 13
