"""The page: Best fit on each model beside the native library, and every tab and dialog on a run that has ended."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from playwright.sync_api import Browser, Page
from threadpoolctl import threadpool_limits

import em_core
from bench.lab import open_lab
from bench.report import Row, milliseconds
from bench.survey.models import SIZES, K, Model, models
from bundling.catalogue import list_panels
from bundling.screenshots.panels import open_panel, wait_until_drawn

WITH_PANELS = ("Gaussian", "a chain")
BEST_FIT = """async (text) => {
    const scene = JSON.parse(text.replaceAll("NaN", "null"));
    return bench.milliseconds(async () => {
        await el.load(scene);
        await el.step(1000);
    });
}"""


def measure(browser: Browser) -> Iterator[Row]:
    for n in SIZES:
        with open_lab(browser) as page, threadpool_limits(1):
            for model in (it for it in models(n) if it.is_plain_json):
                native = milliseconds(partial(em_core.fit, model.points, K, **model.settings))
                yield Row(f"Page, {n:,} rows, {model.name}: Best fit", "ms", _best_fit(page, model), "library", native)
        for model in (it for it in models(n) if it.name in WITH_PANELS):
            yield from _panels(browser, model)


def _best_fit(page: Page, model: Model) -> float:
    settings = {"k": K, "start": "auto", "remedy": "floor", **model.settings}
    scene = {"version": 3, "points": model.points.tolist(), "settings": settings}
    return float(page.evaluate(BEST_FIT, json.dumps(scene)))


def _panels(browser: Browser, model: Model) -> Iterator[Row]:
    """Time each from the click until its work is done. A long study of a large table only waits for Start."""
    with open_lab(browser) as page:
        _best_fit(page, model)
        figure = page.locator("em-lab").first
        for panel in list_panels():
            began = time.perf_counter()
            open_panel(figure, panel)
            with suppress(AssertionError):  # It is still at work after the longest wait.
                wait_until_drawn(figure)
            yield Row(
                f"Page, {len(model.points):,} rows, {model.name}: {panel.label}", "s", time.perf_counter() - began
            )
