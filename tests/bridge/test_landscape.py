"""The map, its basins and its held runs, against real runs from the same places."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from em_core.lab.why import basins, landscape
from tests.bridge.why_line import COLUMN, MODELS, Tab

HELD = {"fix_weights": True, "fix_covariances": True}
EVEN = {"weights": [0.5, 0.5], "means": [[-1], [1]], "covariances": [[[1]], [[1]]]}


def heights_of(relief):
    return np.reshape(relief["heights"], (len(relief["ys"]), -1))


def likelihood(means):
    return np.log(norm.pdf(COLUMN, means).mean(axis=1)).sum()


@pytest.mark.parametrize("name", MODELS)
def test_a_height_is_the_objective_of_the_start_that_a_click_there_makes(name, monkeypatch):
    monkeypatch.setattr(landscape, "SIDES", (7,))
    monkeypatch.setattr(basins, "SIDES", (2,))
    points, settings = MODELS[name]
    tab = Tab(points, **settings)
    kinds = {it["kind"]: it["id"] for it in tab.map("relief", anchor=None)["relief"]["axes"]}
    for axes in (
        {},
        *({"x": "means.0.0", "y": it} if "means" in tab.history[0] else {"x": it} for it in kinds.values()),
    ):
        relief = tab.map("relief", **axes)["relief"]
        place = [relief["xs"][2], relief["ys"][5]]
        begun = Tab(points, tab.map("start", place=place, **axes)["start"], **settings, max_iter=0).history[0]
        if name not in ("variational", "kmedoids"):  # Their starts are no posterior, and are moved onto rows.
            assert abs(heights_of(relief)[5, 2]) == pytest.approx(abs(begun["objective"]))
        if name not in ("floor", "kmedoids"):
            assert tab.map("path", states=[begun], **axes)["places"][0] == pytest.approx(place)
    assert tab.basins(held=False)["runs"] == 4


def test_two_means_have_mirrored_summits_and_a_saddle_at_the_mean_of_the_data():
    relief = Tab(COLUMN, EVEN, **HELD).map("relief")["relief"]
    first, second, saddle = relief["landmarks"]
    assert [it["kind"] for it in relief["landmarks"]] == ["summit", "summit", "saddle"]
    assert (first["x"], first["y"]) == pytest.approx((second["y"], second["x"]))
    assert (saddle["x"], saddle["y"]) == pytest.approx([COLUMN.mean()] * 2, abs=0.03)
    assert np.abs(approx_fprime([first["x"], first["y"]], likelihood)).max() < 0.1
    assert heights_of(relief)[10, 70] == pytest.approx(likelihood([relief["xs"][70], relief["ys"][10]]))
    assert relief["holding"] == list(HELD)


def test_a_ridge_rises_over_each_row_as_the_variance_falls():
    points = COLUMN[::8]
    relief = Tab(points).map("relief", ridges=True)["relief"]
    assert relief["rug"] == pytest.approx(sorted(points[:, 0]))
    narrowest, wider = heights_of(relief)[:2, np.searchsorted(relief["xs"], relief["rug"])]
    # A lone row's density grows as one over the deviation.
    assert np.median(narrowest - wider) == pytest.approx((relief["ys"][1] - relief["ys"][0]) / 2, rel=0.1)
    assert (narrowest > wider).all()


def test_the_held_run_is_the_library_s_run_with_fixed_weights_and_covariances():
    real = Tab(COLUMN, EVEN, **HELD).history
    free = Tab(COLUMN, EVEN)
    path = free.map("held", anchor=free.history[0], place=[-1, 1])["path"]
    assert path["status"] == "converged"
    assert np.array(path["places"]) == pytest.approx(np.array([np.ravel(it["means"]) for it in real]), abs=1e-6)


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("kmedoids", "hard")])
def test_with_the_others_held_at_a_fit_a_run_from_nearby_returns_to_it(name):
    tab = Tab(MODELS[name][0], **MODELS[name][1])
    for ridges in (False, True):
        (end,) = np.array(tab.map("path", states=tab.history[-1:], ridges=ridges)["places"])
        path = tab.map("held", place=(end * 1.01 + 0.02).tolist(), ridges=ridges)["path"]
        assert path["places"][-1] == pytest.approx(end, abs=0.01)


@pytest.mark.parametrize("held", [False, True])
def test_the_basins_of_two_means_meet_on_the_diagonal(held, monkeypatch):
    monkeypatch.setattr(basins, "SIDES", (9, 17))
    tab = Tab(COLUMN, EVEN, **HELD)
    found = tab.basins(held)
    labels = np.reshape(found["labels"], (17, 17))
    ordered = np.array([end["x"] < end["y"] for end in found["ends"]])
    assert [end["objective"] for end in found["ends"]] == pytest.approx([tab.history[-1]["objective"]] * 2)
    assert (ordered[labels] == np.tri(17, dtype=bool)).all()
    assert found["runs"] < 17 * 17 * 0.6


def test_pieces_of_the_basins_can_be_run_in_any_order_and_an_end_that_several_find_counts_once(monkeypatch):
    monkeypatch.setattr(basins, "SIDES", (9, 17))
    tab = Tab(COLUMN, EVEN, **HELD)
    whole = tab.basins(held=False)
    monkeypatch.setattr(basins, "STARTS_A_PIECE", 20)
    forwards, backwards = (tab.basins(False, order) for order in (list, reversed))
    assert forwards == backwards
    sides = [
        [found["ends"][label]["x"] < found["ends"][label]["y"] for label in found["labels"]]
        for found in (whole, forwards)
    ]
    assert len(forwards["ends"]) == 2 and sides[0] == sides[1]


def test_work_comes_in_slices_and_the_coarsest_map_first():
    tab, sides = Tab(np.tile(COLUMN, (20, 1))), []
    while not sides:
        relief = tab.map("relief", ms=0)["relief"]
        sides += [(len(relief["xs"]), relief["sample"])] if relief else []
    assert sides == [(landscape.SIDES[0], 1000)]


def test_one_parameter_makes_no_map():
    assert "two parameters" in Tab(COLUMN, k=1, algorithm="kmeans").map("relief")["error"]["message"]
