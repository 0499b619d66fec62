"""A picture is redrawn as the library would assign its pixels, and a collapse is told in the picture's terms."""

import json

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from em_core.lab.bridge import handle
from tests.bridge.study_line import Line

SETTINGS = {"k": 2, "start": "kmeans", "seed": 0, "remedy": "floor"}
RNG = np.random.default_rng(0)
COLOURS = np.r_[RNG.normal([100, 90, 80], 20, (60, 3)), RNG.normal([150, 140, 160], 20, (60, 3))].round()
PIXELS = np.c_[RNG.integers(60, 200, (12, 3)), [0, 90, *[255] * 10]].astype(np.uint8)
ACROSS, DOWN = np.array([10.0, 90, 170, 250]), np.array([30.0, 110, 190])


def fitted(points, settings):
    line = Line(points)
    return line, line.replay(settings, None)


def redraw(line, settings, state, pixels=PIXELS, **look):
    request = {"op": "photo.redraw", "settings": settings, "state": state, "assigning": state, **line.common}
    buffers = {"pixels": pixels, "across": ACROSS, "down": DOWN}
    text, arrays = handle(
        json.dumps({"soft": False, "only": None, **request, **look}),
        {name: memoryview(it.tobytes()) for name, it in buffers.items()},
    )
    return json.loads(text) | arrays


@pytest.mark.parametrize("with_position", [False, True])
def test_hard_soft_and_masked_pixels_follow_bayes_rule_and_keep_their_transparency(with_position):
    sample, rows = COLOURS, PIXELS[:, :3].astype(float)
    if with_position:
        sample = np.c_[sample, sample[:, :2] + np.random.default_rng(1).normal(0, 60, (120, 2))]
        rows = np.c_[rows, np.tile(ACROSS, 3), np.repeat(DOWN, 4)]
    line, state = fitted(sample, SETTINGS)
    parts = zip(state["weights"], state["means"], state["covariances"], strict=True)
    joint = np.array([weight * multivariate_normal(mean, shape).pdf(rows[1:]) for weight, mean, shape in parts])
    shares, palette = joint / joint.sum(axis=0), np.round(state["means"])[:, :3]

    hard, soft = (redraw(line, SETTINGS, state, soft=soft) for soft in (False, True))
    assert hard["palette"] == palette.tolist()
    assert hard["shares"] == pytest.approx(shares.mean(axis=1))
    assert (hard["pixels"][1:, :3] == palette[shares.argmax(axis=0)]).all()
    assert hard["rms_error"] == pytest.approx(np.sqrt(((palette[shares.argmax(axis=0)] - rows[1:, :3]) ** 2).mean()))
    assert (soft["pixels"][1:, :3] == np.round(shares.T @ palette)).all()
    assert hard["pixels"][:, 3].tolist() == soft["pixels"][:, 3].tolist() == PIXELS[:, 3].tolist()

    alone = redraw(line, SETTINGS, state, soft=True, only=1)["pixels"]
    assert (alone[:, :3] == PIXELS[:, :3]).all()
    assert alone[:, 3].tolist() == [0, *np.round(PIXELS[1:, 3] * shares[1])]


@pytest.mark.parametrize(
    "model",
    [
        {"algorithm": "kmeans", "standardize": True},
        {"algorithm": "kmedoids"},
        {"algorithm": "variational"},
        {"family": "student-t"},
        {"family": "poisson"},
        {"family": "gamma"},
        {"noise": True},
    ],
    ids=str,
)
def test_other_models_draw_each_group_in_its_own_colour(model):
    settings = SETTINGS | model
    line, state = fitted(COLOURS, settings)
    pixels = np.array([[100, 90, 80, 255], [150, 140, 160, 255], [0, 0, 0, 255], [0, 0, 0, 0]], dtype=np.uint8)
    reply = redraw(line, settings, state, pixels, soft=True)
    assert np.abs(reply["pixels"][:2].astype(int) - pixels[:2]).max() < 15
    assert sum(reply["shares"]) == pytest.approx(1)
    assert not redraw(line, settings, state, np.zeros((4, 4), dtype=np.uint8))["pixels"].any()


def test_lines_say_that_they_have_no_colours():
    settings = SETTINGS | {"family": "lines"}
    line, state = fitted(COLOURS, settings)
    assert "no colour of their own" in redraw(line, settings, state)["error"]["message"]


@pytest.mark.parametrize(
    ("area", "words"),
    [
        (np.full((40, 3), 255), "40 pixels of the sample, or 25%, are exactly #ffffff"),
        (np.c_[RNG.integers(230, 255, (40, 2)), np.full(40, 255)], "all have blue at 255"),
        (np.repeat(RNG.integers(230, 255, (40, 1)), 3, axis=1), "pure greys"),
    ],
)
def test_explain_names_the_flat_area_only_for_pixels(area, words):
    settings = SETTINGS | {"k": 3}
    line, state = fitted(np.r_[COLOURS, area], settings)
    question = {"state": state, "previous": None, "start": None, "iteration": 1, "ms": 1e6}
    assert words in str(line.ask("explain.story", settings, **question, of_pixels=True))
    assert "picture" not in str(line.ask("explain.story", settings, **question))


def test_explain_names_both_a_white_sky_and_a_black_shadow():
    settings = SETTINGS | {"k": 4}
    line, state = fitted(np.r_[COLOURS, np.full((40, 3), 255), np.zeros((40, 3))], settings)
    question = {"state": state, "previous": None, "start": None, "iteration": 1, "ms": 1e6}
    story = str(line.ask("explain.story", settings, **question, of_pixels=True))
    assert "#ffffff" in story and "#000000" in story
