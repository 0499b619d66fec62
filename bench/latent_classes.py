"""An iteration of a latent class fit beside one of StepMix, natively and on one thread."""

import time
import warnings
from functools import partial

import numpy as np
from stepmix.stepmix import StepMix
from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row, in_turn
from em_core.data.arrays import Array

QUESTIONS = 20
LEVELS = 4
CLASSES = 4
ITERATIONS = 10


def measure(repeats: int = 5, n: int = 100_000) -> list[Row]:
    answers = _survey(n)
    with threadpool_limits(1):
        ours, theirs = in_turn([partial(_ours, answers), partial(_stepmix, answers)], repeats)
    what = f"Native latent class iteration, N = {n:,}, {QUESTIONS} questions of {LEVELS} levels, K = {CLASSES}"
    return [Row(what, "ms", ours, "StepMix", theirs, 0.2)]


def _survey(n: int) -> Array:
    """Draw answers so varied that hardly two rows are the same, since we would take such rows only once."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.full(LEVELS, 3.0), (CLASSES, QUESTIONS))
    thresholds = chances.cumsum(axis=2)[rng.integers(CLASSES, size=n), :, :-1]
    return np.asarray((rng.random((n, QUESTIONS, 1)) > thresholds).sum(axis=2), dtype=np.float64)


def _ours(answers: Array) -> float:
    run = em_core.steps(answers, CLASSES, family="categorical", start="points", tol=0, max_iter=ITERATIONS + 1)
    next(run)
    began = time.perf_counter()
    for _ in range(ITERATIONS):
        next(run)
    return 1000 * (time.perf_counter() - began) / ITERATIONS


def _stepmix(answers: Array) -> float:
    """Take the difference between a long run and a short one, which leaves out its preparations too."""

    def seconds(iterations: int) -> float:
        model = StepMix(CLASSES, measurement="categorical", max_iter=iterations, abs_tol=0, rel_tol=0, progress_bar=0)
        with warnings.catch_warnings(action="ignore"):  # It warns that it has not converged.
            began = time.perf_counter()
            model.fit(answers.astype(int))
            return time.perf_counter() - began

    return 1000 * (seconds(ITERATIONS + 1) - seconds(1)) / ITERATIONS
