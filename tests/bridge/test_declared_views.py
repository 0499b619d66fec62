"""What Explain, Why it works and Work it by hand make of a family's declaration and of a structure."""

import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from em_core.families.covariance import Matrices
from em_core.families.structures import STRUCTURES
from em_core.lab.call import Call
from em_core.lab.code.service import Service
from em_core.lab.homework.m_step import DIFFERS_IN_RUN
from em_core.lab.why.choices import axes_of
from em_core.lab.why.path import between
from em_core.lab.why.surface import repeated, surface_of
from em_core.messages import Message
from em_core.settings.checked import check_family
from tests.bridge.every_model import MODELS, VIEWPORT, Page
from tests.toy_families import Logistic

WAITS = np.array([[1.0], [2.0], [6.0]])


def text_of(sentences):
    return " ".join("".join(part if isinstance(part, str) else "#" for part in it) for it in sentences)


def lines_of(sheet, component=0):
    return {line["symbol"]: line for line in sheet["equations"][component]}


@pytest.mark.parametrize("name", MODELS)
def test_the_bound_touches_the_objective_and_stays_below_it_on_every_kind_of_slice(name):
    page = Page(MODELS[name])
    own = page.step()
    kinds = {axis["kind"]: axis["id"] for axis in own["axes"]}
    for picture in (own, *(page.step(axis=it) for it in kinds.values())):
        objective, bound = (np.array(it, dtype=float) for it in (picture["objective"], picture["bounds"][1]))
        assert objective[picture["old"]] == pytest.approx(page.history[1]["objective"])
        assert bound[picture["old"]] == pytest.approx(objective[picture["old"]])
        assert not (bound > objective + 1e-7 * np.abs(objective)).any()
        assert bound[picture["new"]] >= bound[picture["old"]] - 1e-9
    assert own["objective"][own["new"]] == pytest.approx(page.history[2]["objective"])


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        ({"family": "exponential"}, ["ln(scale 1, a)", "ln(scale 1, b)", "weight 1"]),
        ({"family": "poisson"}, ["rate 1, a", "rate 1, b", "weight 1"]),
        ({"family": Logistic()}, ["centre 1, a", "centre 1, b", "weight 1", "ln(width 1, a)", "ln(width 1, b)"]),
        ({"covariance": "VEV"}, ["mean 1, a", "mean 1, b", "log-volume 1", "weight 1"]),
        ({"covariance": "EVI"}, ["mean 1, a", "mean 1, b", "log-variance, a", "log-variance, b", "weight 1"]),
    ],
)
def test_the_axes_are_the_parameters_that_the_model_has(model, labels):
    assert [axis["label"] for axis in Page(model).step()["axes"] if axis["component"] == 0] == labels


def test_half_way_from_one_scale_to_another_is_their_geometric_mean():
    start = {"weights": [0.5, 0.5], "scales": [[1, 2], [4, 8]]}
    page = Page({"family": "exponential"}, start=start)
    plane = {"first": page.history[0], "anchor": page.history[0], "x": "", "y": "", "ridges": False, "plotted": [0, 1]}
    assert_allclose(page.ask("landscape.start", place=[0.5, -0.5], **plane)["start"]["scales"], [[2, 4], [0.5, 1]])


@pytest.mark.parametrize("covariance", STRUCTURES)
def test_slices_stay_inside_the_structure_also_on_a_floor(covariance):
    page = Page({"covariance": covariance, "remedy": "floor", "strength": 0.01})
    call = Call(page.session)
    surface, structure = surface_of(call.algorithm), call.settings.structure
    old, new = (call.algorithm.restore(it).mixture for it in page.history[:2])
    batches = [between(surface, old, new, np.array([-0.8, 0.5, 2.4]))]
    for axis in axes_of(surface, old, [0, 1]).values():
        batches.append(surface.legal(axis.move(repeated(old[None], 3), np.linspace(*axis.span, 3))))
    for covariances in (batch.components.covariances for batch in batches):
        refitted = structure.fit(Matrices(covariances.matrices), np.ones((3, 2)))
        assert_allclose(refitted.matrices, covariances.matrices, rtol=1e-6, atol=1e-9)
        assert covariances.pressure(call.algorithm.remedy.limit).max() < 1 + 1e-6


@pytest.mark.parametrize("remedy", ["none", "prior", "ridge"])
@pytest.mark.parametrize("name", [name for name in MODELS if "prior" in name])
def test_the_working_by_hand_ends_in_the_parameters_of_the_run(name, remedy):
    page = Page(MODELS[name] | {"remedy": remedy, "strength": 0.5})
    sheet, after = page.ask("by_hand.sheet", state=page.history[1]), page.history[2]
    listed = [key for key, parameter in page.family.parameters.items() if parameter.listed]
    for key in page.family.parameters.keys() - listed:
        assert page.family.parameters[key].noun in " ".join(sheet["m_notes"])
    for component, lines in enumerate(sheet["equations"]):
        assert str(Message(DIFFERS_IN_RUN)) not in [line["remark"] for line in lines]
        shown = np.array([line["value"] for line in lines])
        for value in np.hstack([np.ravel(after[it][component]) for it in listed]):
            assert value == 0 or np.isclose(shown, value, rtol=1e-6, atol=0).any()


def test_a_gamma_is_worked_from_the_means_of_its_statistics():
    page = Page({"family": "gamma", "k": 1}, WAITS, {"shapes": [[1]], "scales": [[1]]})
    sheet = page.ask("by_hand.sheet", state=page.history[0])
    assert {it["formula"]: it["totals"] for it in sheet["sums"]} == {
        "∑ r": [3],
        "∑ r x": [9],
        "∑ r ln x": [pytest.approx(math.log(12))],
    }
    lines = lines_of(sheet)
    assert lines["α"]["value"] * lines["θ"]["value"] == pytest.approx(3)


def test_the_prior_on_counts_is_one_more_row_in_the_working():
    page = Page({"family": "binomial", "k": 1, "remedy": "prior"}, WAITS)
    sheet = page.ask("by_hand.sheet", state=page.history[0])
    assert lines_of(sheet)["p"]["formula"] == "(X + ν × m) / (trials × (N + ν))"
    assert lines_of(sheet)["p"]["value"] == pytest.approx((9 + 0.5) / (30 + 1))


def test_a_family_with_only_a_density_says_that_it_has_no_working():
    page = Page({"family": Logistic()})
    assert "only their new values are given" in page.ask("by_hand.sheet", state=page.history[1])["m_notes"][0]


@pytest.mark.parametrize(("family", "fills"), [("gaussian", True), ("gamma", False), ("poisson", False)])
def test_only_a_family_that_fills_gaps_is_said_to(family, fills):
    page = Page({"family": family, "missing": "keep"})
    assert ("expects of a missing cell" in text_of(page.story(0)["lines"])) == fills
    assert page.step()["hidden"] == ["cells"] * fills


@pytest.mark.parametrize(
    ("family", "noun", "start"),
    [
        ("gamma", "coefficient of variation", {"shapes": [[3], [900]], "scales": [[1], [20 / 900]]}),
        (check_family(Logistic), "width", {"centre": [[3], [20]], "width": [[1], [0.3]]}),
    ],
)
def test_a_collapse_is_told_by_the_familys_own_width_and_each_cure_prevents_it(family, noun, start):
    points = np.r_[np.random.default_rng(0).gamma(3, 1, (30, 1)), [[20.0]]]
    model = {"family": family, "remedy": "none", "max_iter": 200, "tol": 1e-6}
    page = Page(model, points, {"weights": [0.9, 0.1], **start})
    story = page.story()
    assert story["title"] == "Collapsed" and f"took its {noun} from" in text_of(story["lines"])
    cures = {cure["label"]: cure for cure in story["cures"]}
    assert list(cures) == ["Floor", "Ridge", "Prior", "Reseed", "Wider start", "Lower k"]
    assert noun in cures["Floor"]["help"] and noun in cures["Ridge"]["help"]
    for label in ("Floor", "Ridge", "Prior", "Lower k"):
        cured = Page(model | cures[label]["settings"], points, cures[label].get("start", page.start))
        assert cured.history[-1]["status"] != "collapsed"
    assert page.step(at=len(page.history) - 2)["outcome"] == "collapses"


def test_the_width_of_a_gamma_is_its_coefficient_of_variation_where_that_is_least():
    page = Page({"family": "gamma"})
    state = {"shapes": [[4, 100], [25, 1]], "scales": [[1, 2], [3, 4]]}
    assert_allclose(page.ask("explain.widths", d=2, states=[state])["widths"], [0.1, 0.2])


@pytest.mark.parametrize("algorithm", ["em", "hard-em"])
@pytest.mark.parametrize("family", ["exponential", "gamma", "log-normal"])
def test_the_field_is_the_posterior_where_values_are_positive_and_blank_elsewhere(family, algorithm):
    page = Page({"family": family, "algorithm": algorithm})
    frame = page.ask("run.frame", colour=page.history[-1], viewport=VIEWPORT)
    (width, height), (left, right, bottom, top) = frame["grid"], VIEWPORT["box"]
    xs, ys = np.meshgrid(np.linspace(left, right, width), np.linspace(top, bottom, height))
    assert_allclose(frame["field"].sum(axis=0), 255 * ((xs > 0) & (ys > 0)), atol=1)
    assert (frame["edges"].reshape(-1, 4)[:, 2:] > 0).all()


def test_rounded_points_of_a_positive_family_can_be_fitted_by_it():
    page, typed = Page({}), {"weights": ["1"], "shapes": [["0.5"]], "scales": [["1"]]}
    points = page.ask("typed.generate", typed=typed, columns=["a"], family="gamma", n=50, seed=0, decimals=1)["points"]
    assert points.min() == pytest.approx(0.1)
    assert em_core.fit(points, 1, family="gamma").status == "converged"


def test_a_typed_scale_must_be_above_0():
    typed = {"weights": ["1/2", "1/2"], "scales": [["1", "2"], ["3", "0"]]}
    fault = Page({"family": "exponential"}).ask("typed.start", typed=typed)["fault"]
    assert fault["message"] == 'The scale of component 2 in "b" is 0. It must be above 0.'


@pytest.mark.parametrize("op", ["load", "check"])
def test_the_code_tab_says_that_a_family_has_no_plain_steps(op):
    request = json.dumps({"op": op, "source": "", "family": "gamma", "exercise": None})
    assert "has no steps in plain NumPy" in json.loads(Service(print).handle(request, {})[0])["fault"]["message"]


def test_a_row_with_a_gap_adds_none_of_its_trials_to_the_working_of_that_column():
    points = np.array([[1, 2, 10], [np.nan, 30, 40], [4, 1, 5]], dtype=float)
    page = Page({"family": "binomial", "trials": "c", "missing": "keep", "k": 1}, points)
    [lines] = page.ask("by_hand.sheet", state=page.history[1])["equations"]
    assert [line["value"] for line in lines] == pytest.approx([1, 5 / 15, 33 / 55])
