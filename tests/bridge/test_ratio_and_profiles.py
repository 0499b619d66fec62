"""The ops of the likelihood-ratio test and of the profiles."""

import numpy as np

import em_core
from tests.bridge.every_model import Page

GROUP = np.arange(60) % 2
POINTS = np.column_stack([9.0 * GROUP + np.random.default_rng(0).normal(size=60), GROUP])


def test_replicates_that_two_workers_do_in_any_order_give_the_librarys_test():
    points = POINTS[:, :1].copy()
    pages = [Page({"k": 1}, points), Page({"k": 1}, points)]
    gains = [pages[number % 2].ask("ratio.replicate", replicate=number)["gain"] for number in range(18, -1, -1)]
    observed = pages[0].ask("ratio.observe")["observed"]
    answer = pages[1].ask("ratio.answer", observed=observed, replicates=19, gains=gains[::-1])
    wanted = em_core.likelihood_ratio_test(points, 1, 19, start="kmeans", max_iter=4, tol=0)
    assert len(set(gains)) == 19
    assert answer["simulated"] == wanted.simulated.tolist()
    assert (answer["statistic"], answer["p_value"]) == (wanted.statistic, wanted.p_value)


def test_points_with_no_file_are_described_with_their_true_groups():
    page = Page({}, POINTS[:, :1].copy(), start={"means": [[0], [9]]})
    groups = {"origins": memoryview(GROUP.astype(np.int32).tobytes()), "group_names": ["low", "high"]}
    view = page.ask("profiles.describe", state=page.history[-1], file=None, **groups)["view"]
    assert 'true group "high" (100% against 0%)' in view["cards"][1]["sentence"]
    assert {block["column"]: block["fitted"] for block in view["blocks"]} == {"a": True, "true group": False}
