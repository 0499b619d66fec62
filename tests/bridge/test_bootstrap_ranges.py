"""The ops of the bootstrap."""

import numpy as np
import pytest

import em_core
from tests.bridge.bootstrapping import bootstrap_in_ranges
from tests.bridge.every_model import Page

POINTS = (2.5 * (np.arange(60) % 2) + np.random.default_rng(0).normal(size=60))[:, None]


def test_ranges_that_two_workers_refit_in_any_order_give_the_librarys_bootstrap():
    start = {"means": [[0], [2.5]]}
    pages = [Page({}, POINTS, start=start), Page({}, POINTS, start=start)]
    sure = bootstrap_in_ranges(pages, pages[0].history[-1], 50)
    wanted = em_core.bootstrap(em_core.fit(POINTS, 2, start=start, max_iter=4, tol=0), 50)
    assert wanted.stability.min() < 0.9
    assert sure["stability"].tolist() == wanted.stability.tolist()
    weights = wanted.intervals["weights"]
    assert sure["found"]["lines"][0]["values"] == pytest.approx(np.c_[weights.estimate, weights.low, weights.high])
