"""The ops of the likelihood-ratio test and of the profiles."""

import numpy as np

from tests.bridge.every_model import Page

GROUP = np.arange(60) % 2
POINTS = np.column_stack([9.0 * GROUP + np.random.default_rng(0).normal(size=60), GROUP])


def test_a_test_that_goes_on_in_another_session_has_the_replicates_of_one_that_was_not_stopped():
    points = POINTS[:, :1].copy()
    whole = Page({"k": 1}, points).ask("ratio.run", replicates=19, gains=[], failed=0)["answer"]
    resumed = Page({"k": 1}, points).ask("ratio.run", replicates=19, gains=whole["gains"][:7], failed=0)["answer"]
    assert len(set(whole["gains"])) == 19 and resumed == whole


def test_points_with_no_file_are_described_with_their_true_groups():
    page = Page({}, POINTS[:, :1].copy(), start={"means": [[0], [9]]})
    groups = {"origins": memoryview(GROUP.astype(np.int32).tobytes()), "group_names": ["low", "high"]}
    view = page.ask("profiles.describe", state=page.history[-1], file=None, **groups)["view"]
    assert 'true group "high" (100% against 0%)' in view["cards"][1]["sentence"]
    assert {block["column"]: block["fitted"] for block in view["blocks"]} == {"a": True, "true group": False}
