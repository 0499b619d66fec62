"""The size of the likelihood-ratio test: how often it rejects a k that is true. It should be 5% of the time."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

import em_core
from bench.report import Row
from em_core.data.arrays import Array
from em_core.settings.checked import make_settings
from em_core.studies.census import wilson_interval
from em_core.studies.ratio_result import RatioTest
from em_core.studies.ratio_test import run_ratio_test

Draw = Callable[[np.random.Generator], Array]
BRIEF = {"start": "kmeans", "max_iter": 15}
"""The size must hold for any effort, and this one leaves time for thousands of fits."""


def counts(rng: np.random.Generator) -> Array:
    return rng.poisson(4, (100, 1)).astype(float)


def two_groups(rng: np.random.Generator) -> Array:
    return rng.normal(size=(150, 2)) + 4 * (rng.random((150, 1)) < 0.4)


def one_group(rng: np.random.Generator) -> Array:
    return rng.normal(size=(100, 1))


def measure() -> Iterator[Row]:
    yield _row("one Poisson rate, brief fits", rejections(counts, 1, 300, family="poisson", **BRIEF))
    yield _row("two Gaussians, brief fits", rejections(two_groups, 2, 200, **BRIEF))
    yield _row("one Gaussian, the default search, pooled replicates", pooled_rejections(one_group, 1, 100))


def rejections(draw: Draw, k: int, tables: int, **settings: Any) -> list[bool | None]:
    """Test each of so many tables, whose seeds count from 0, with 19 replicates. None is a table with no verdict."""
    verdicts: list[bool | None] = []
    for seed in range(tables):
        try:
            points = draw(np.random.default_rng(seed))
            verdicts.append(em_core.likelihood_ratio_test(points, k, 19, seed=seed, **settings).rejected)
        except em_core.InputError:  # One of the table's own fits is degenerate.
            verdicts.append(None)
    return verdicts


def pooled_rejections(draw: Draw, k: int, tables: int) -> list[bool | None]:
    """Draw one replicate for each table, and judge every table by them all (Giacomini, Politis and White, 2013)."""
    tests = []
    for seed in range(tables):
        work = run_ratio_test(draw(np.random.default_rng(seed)), make_settings(k, seed=seed), 19)
        with suppress(em_core.InputError):
            tests.append(next(news for news in work if isinstance(news, RatioTest) and news.done))
    simulated = np.concatenate([test.simulated for test in tests])
    p_values = [((simulated >= test.statistic).sum() + 1) / (len(simulated) + 1) for test in tests]
    return [*(bool(p <= 0.05) for p in p_values), *[None] * (tables - len(tests))]


def _row(name: str, verdicts: list[bool | None]) -> Row:
    rejected, judged = verdicts.count(True), len(verdicts) - verdicts.count(None)
    low, high = wilson_interval(rejected, judged)
    counted = f"{judged} of {len(verdicts)} tables with a verdict"
    what = f"Size of the 5% test, {name}, {counted} (95% interval {low:.1%} to {high:.1%})"
    return Row(what, "%", 100 * rejected / judged)
