"""NumPy's warnings must not reach the user."""

import numpy as np

from em_core.algorithms.em import EM
from em_core.results.notes import doubts
from em_core.runs.preparation import prepare
from em_core.settings.checked import make_settings


def test_a_line_that_has_collapsed_among_weighted_rows_warns_of_nothing():
    rows = np.array([[0, 1], [1, 1], [2, 1], [3, 1], [0, 4], [1, 7], [2, 5], [3, 9]])
    settings = make_settings(2, family="lines", sample_weight=np.full(8, 2))
    em = EM(prepare(rows, settings), settings)
    flat = em.mixture_of({"weights": [0.5, 0.5], "intercepts": [1, 4], "slopes": [[0], [1]], "variances": [0, 1]})
    with np.errstate(divide="raise"):
        assert 1 not in doubts(em, flat)
