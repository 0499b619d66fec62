"""What Python gives the page to draw a family with, and to move its components by."""

import math

import numpy as np
import pytest

from em_core.families import FAMILIES, bind
from em_core.lab.bridge.densities import densities_of
from em_core.runs.preparation import prepare
from em_core.settings.checked import make_settings
from tests.bridge.study_line import Line
from tests.toy_families import Bell, Waiting

COUNTS = np.random.default_rng(0).poisson(np.repeat([[4, 30], [25, 6]], 40, axis=0)) + 1.0
DECLARED = [name for name, it in FAMILIES.items() if not (it.chooses_structure or it.conditional or it.options)]


def traced(family, state, columns, points=COUNTS):
    settings = make_settings(len(state["weights"]), family=family)
    return densities_of(bind(prepare(points, settings), settings), state, columns)


def test_a_curve_is_the_density_of_its_own_column():
    [[(knots, logs)]] = traced(Waiting(), {"weights": [1], "rate": [[0.5, 0.05]]}, [1])["curves"]
    np.testing.assert_allclose(np.exp(logs), 0.05 * np.exp(-0.05 * np.array(knots)), rtol=1e-4, atol=1e-15)


def test_the_contours_of_a_gaussian_lie_at_one_and_two_deviations():
    # With a third column they come from the two curves. In just two, a user's own family is traced on a grid.
    points = np.column_stack([COUNTS, COUNTS[::-1, 0]])
    found = traced(Bell(), {"weights": [1], "centre": [[15, 19, 9]], "width": [[11, 12, 5]]}, [0, 1], points)
    peak = -math.log(2 * math.pi * 11 * 12)
    np.testing.assert_allclose(found["levels"], [[peak - 0.5, peak - 2]], atol=0.04)


@pytest.mark.parametrize("family", DECLARED)
def test_every_curve_holds_all_of_its_component_and_has_its_mean(family):
    line, settings = Line(COUNTS), {"k": 2, "family": family, "start": "kmeans"}
    found = line.ask("densities.trace", settings, state=line.replay(settings, None), columns=[1, 0])
    for curves, means in zip(found["curves"], found["means"], strict=True):
        for (knots, logs), mean in zip(curves, means[::-1], strict=True):
            step = 1.0 if FAMILIES[family].discrete else mean / 2000
            xs = np.arange(knots[0], knots[-1] + step / 2, step)
            masses = step * np.exp(np.interp(xs, knots, logs))
            assert masses.sum() == pytest.approx(1, abs=0.01)
            assert masses @ xs == pytest.approx(mean, rel=0.015)


@pytest.mark.parametrize("family", DECLARED)
def test_a_moved_component_lands_where_it_was_put_and_the_other_keeps_its_numbers(family):
    line, settings = Line(COUNTS), {"k": 2, "family": family, "start": "kmeans"}
    start = line.ask("run.advance", settings, steps=0)["start"]
    means = line.ask("densities.trace", settings, state=start, columns=[0, 1])["means"]
    means[1] = [2.0, 50.0]
    placed = line.ask("densities.place", settings, start={**start, "means": means})["start"]
    assert {name: values[0] for name, values in placed.items()} == {name: it[0] for name, it in start.items()}
    np.testing.assert_allclose(line.ask("densities.trace", settings, state=placed, columns=[0, 1])["means"], means)
