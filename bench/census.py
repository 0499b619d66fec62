"""The Restarts tab's census of 200 starts on 300 points, beside native scikit-learn from the same starts.

Our time runs from the click on the tab until all 200 are in the gallery. It includes fetching the tab's code.
"""

import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from playwright.sync_api import Browser
from threadpoolctl import threadpool_limits

import em_core
from bench.lab import open_lab
from bench.native import scikit_mixture
from bench.report import Row, medians
from bundling.preset_data import CANVAS, Blob, drawn

STARTS = 200
POINTS = drawn(Blob(100, 0.35, 0.38, 0.035), Blob(100, 0.65, 0.4, 0.035), Blob(100, 0.5, 0.66, 0.035))["points"]
TIME_THE_CENSUS = """async (count) => {
    const began = performance.now();
    el.shadowRoot.getElementById("tab-restarts").click();
    const times = [];
    for (const enough of [1, count]) {
        while (el.shadowRoot.querySelectorAll(".restarts [role=option]").length < enough) {
            await new Promise(requestAnimationFrame);
        }
        times.push(performance.now() - began);
    }
    return times;
}"""


def measure(browser: Browser, repeats: int = 5) -> Iterator[Row]:
    for name, spread, most in (("wide", 0.25, 1.0), ("narrow", 0.02, 0.7)):
        settings: dict[str, Any] = {**CANVAS, "start_spread": spread}
        trials = em_core.census(POINTS, 3, STARTS, **settings).trials
        first, ours, theirs = medians([*_in_page(browser, settings), _scikit(trials)] for _ in range(repeats))
        yield Row(f"Census of {STARTS} {name} starts on 300 points", "ms", ours, "native scikit-learn", theirs, most)
        yield Row("Its first results on show", "ms", first)


def _in_page(browser: Browser, settings: dict[str, Any]) -> list[float]:
    with open_lab(browser) as page:
        page.evaluate("(scene) => el.load(scene)", {"version": 1, "points": POINTS, "settings": {"k": 3, **settings}})
        page.get_by_role("tablist").evaluate("(tabs) => tabs.scrollIntoView()")
        times: list[float] = page.evaluate(TIME_THE_CENSUS, STARTS)
        return times


def _scikit(trials: list[Any]) -> float:
    """scikit-learn gets the library's tolerance, but its rule stops sooner. It raises an error on a collapse."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        began = time.perf_counter()
        for trial in trials:
            with suppress(ValueError):
                scikit_mixture(trial.start, tol=1e-8, max_iter=1000).fit(POINTS)
        return 1000 * (time.perf_counter() - began)
