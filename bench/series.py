"""A chain in the page: drawing on 10,000 rows while they play, and panning over 1,000,000."""

import math
import time
from collections.abc import Iterator
from statistics import median
from typing import Literal

from playwright.sync_api import Browser, Page

from bench.lab import open_lab
from bench.report import Row
from bench.scale import DRAG_SECONDS, set_speed


def measure(browser: Browser, repeats: int = 3) -> Iterator[Row]:
    with open_lab(browser) as page:
        at_rest = "the page at rest", 1000 / page.evaluate("bench.idleFrame()")
        set_speed(page)
        frame_rates, long_tasks, _ = zip(*(drag(page, 10_000, "left") for _ in range(repeats)), strict=True)
        what = "Drawing a series while playing, N = 10,000, K = 3"
        yield Row(what, "frames/s", median(frame_rates), *at_rest, least=59 / 60)
        yield Row(
            f"Main-thread tasks over 50 ms, in {repeats * DRAG_SECONDS} s of it", "tasks", sum(long_tasks), most=0
        )
        pictures = [drag(page, 1_000_000, "middle")[2] for _ in range(repeats)]
        what = "Panning a series while playing, N = 1,000,000, K = 3"
        yield Row(what, "frames/s", median(pictures), *at_rest, least=30 / 60)


def drag(page: Page, n: int, button: Literal["left", "middle"]) -> list[float]:
    """Give the frames a second, the long tasks, and the frames a second in which the plot was drawn anew."""
    page.evaluate("async (n) => { await el.load(bench.series(n, 3)); await el.step(1); el.play(); }", n)
    box = page.locator("[part=plot]").bounding_box()
    assert box
    left, middle = box["x"] + 0.1 * box["width"], box["y"] + 0.35 * box["height"]
    page.mouse.move(left, middle)
    page.evaluate("() => { window.stop = bench.watchFrames(el); }")
    page.mouse.down(button=button)
    began = time.perf_counter()
    # The pen writes each step once, so it goes one way.
    while (share := (time.perf_counter() - began) / DRAG_SECONDS) < 1:
        page.mouse.move(left + 0.7 * share * box["width"], middle + 60 * math.sin(12 * share))
    figures: list[float] = page.evaluate("stop()")
    page.mouse.up(button=button)
    page.evaluate("async () => { el.pause(); await el.ready; }")
    assert page.evaluate("el.result.iterations") > (4 if button == "left" else 1), "It has to have played"
    if button == "left":
        assert page.evaluate("el.scene.position.first") > 1, "It has to have drawn"
    return figures
