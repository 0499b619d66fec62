"""The curves that the page draws of networks are the library's own predictions."""

import numpy as np
import pytest

import em_core
from tests.bridge.study_line import Line

SETTINGS = {"k": 2, "family": "networks", "start": "points", "seed": 0, "max_iter": 20}


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), ([3_600, 1, 1e-6], [1.7e9, 0, 5])])
def test_a_traced_curve_is_the_prediction_with_the_other_columns_at_their_means(scale, origin):
    rng = np.random.default_rng(0)
    x, other = rng.uniform(0, 6, 120), rng.normal(2, 1, 120)
    points = np.c_[x, other, rng.choice([-1, 1], 120) * np.sin(x) + 0.3 * other] * scale + origin
    line = Line(points)
    state = line.replay(SETTINGS, None)
    names = ("weights", "offsets", "output_weights", "input_weights", "biases", "sigmas")
    fit = em_core.fit(points, 2, family="networks", start={name: state[name] for name in names}, max_iter=0)

    for columns in ([0, 2], [2, 1]):
        traced, column = line.ask("densities.trace", SETTINGS, state=state, columns=columns), min(columns)
        rows = np.tile(points.mean(axis=0), (len(points), 1))
        rows[:, column] = points[:, column]
        drawn = np.array([np.interp(rows[:, column], traced["along"], it) for it in traced["heights"]])
        assert np.abs(drawn.T - fit.predict_response(rows).components).max() < 0.002 * np.ptp(points[:, 2])
        assert traced["offsets"] == state["offsets"]
    assert "heights" not in line.ask("densities.trace", SETTINGS, state=state, columns=[0, 1])
