"""Each call of the library on each model, beside the same call on the plain Gaussian mixture."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row
from bench.survey.models import SIZES, K, Model, models

PATIENCE = 2.0
"""After so many seconds a call is stopped, and its whole time is estimated from the progress that it reports."""
STARTS = 20
"""The runs of a census end together, so its progress is no guide. It is short, and is timed whole."""


class OutOfPatience(Exception):
    pass


def measure() -> Iterator[Row]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for n in SIZES:
            plain: dict[str, float] = {}
            for model in models(n):
                for call, seconds in times(model):
                    what = f"Library, {n:,} rows, {model.name}: {call}"
                    yield Row(what, "s", seconds, "Gaussian", plain.setdefault(call, seconds))


def times(model: Model) -> Iterator[tuple[str, float]]:
    """Time each call that takes this model."""
    points, settings = model.points, model.settings
    em_core.fit(points, K, **settings, start="points", max_iter=1)  # This loads the model's code.
    began = time.perf_counter()
    fit = em_core.fit(points, K, **settings)
    yield "fit", time.perf_counter() - began
    jobs: dict[str, Callable[..., Any]] = {
        "select": partial(em_core.select, points, **settings),
        f"census of {STARTS} starts": lambda progress: em_core.census(points, K, STARTS, **settings),
        "bootstrap": partial(em_core.bootstrap, fit),
        "likelihood_ratio_test": partial(em_core.likelihood_ratio_test, points, K, **settings),
        "profile": partial(em_core.profile, fit),
        "predict_proba": lambda progress: fit.predict_proba(points),
    }
    for call, job in jobs.items():
        with suppress(em_core.InputError):
            yield call, _seconds(job)


def _seconds(job: Callable[..., Any]) -> float:
    began = time.perf_counter()
    done = 1.0

    def watch(fraction: float) -> None:
        nonlocal done
        if time.perf_counter() - began > PATIENCE:
            done = fraction
            raise OutOfPatience

    with suppress(OutOfPatience):
        job(progress=watch)
    return (time.perf_counter() - began) / done
