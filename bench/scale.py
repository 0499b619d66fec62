"""Many points: painting among 100,000 and panning over 1,000,000 while they play, and the one beside the other."""

import math
import time
from collections.abc import Iterator
from statistics import median
from typing import Literal

from playwright.sync_api import Browser, Page

from bench.lab import open_lab
from bench.report import Row, in_turn

DRAG_SECONDS = 4
REACH = {"left": 50, "middle": 200}
"""How far the pointer swings, in pixels. A pan goes past the plot's spare bins, so the rows are counted again."""
LOAD_PLAY_PAUSE = """async (n) => {
    const scene = bench.scene(n, 10);
    return bench.milliseconds(async () => {
        await el.load(scene);
        await new Promise((resolve) => {
            el.addEventListener("em-step", ({ detail }) => detail.iteration >= 20 && resolve());
            el.play();
        });
        el.pause();
        await el.ready;
    });
}"""


def set_speed(page: Page) -> None:
    page.get_by_title("Pace").click()
    page.get_by_role("combobox", name="Speed").select_option(label="30 a second")
    page.keyboard.press("Escape")


def measure(browser: Browser, repeats: int = 3) -> Iterator[Row]:
    with open_lab(browser) as page:
        at_rest = "the page at rest", 1000 / page.evaluate("bench.idleFrame()")
        set_speed(page)
        for k in (3, 10):
            frame_rates, long_tasks = zip(*(_paint_while_playing(page, k) for _ in range(repeats)), strict=True)
            # A count over a few seconds can fall a frame short of the display's 60.
            what = f"Painting while playing, N = 100,000, K = {k}"
            yield Row(what, "frames/s", median(frame_rates), *at_rest, least=59 / 60)
            yield Row(
                f"Main-thread tasks over 50 ms, in {repeats * DRAG_SECONDS} s of it", "tasks", sum(long_tasks), most=0
            )

    with open_lab(browser) as page:
        set_speed(page)
        for k in (3, 10):
            frame_rates, pictures = zip(*(_pan_while_playing(page, k) for _ in range(repeats)), strict=True)
            what = f"Panning while playing, N = 1,000,000, K = {k}"
            yield Row(what, "frames/s", median(frame_rates), *at_rest, least=30 / 60)
            what = "Of those, frames in which the plot was drawn anew"
            yield Row(what, "frames/s", median(pictures), *at_rest, least=30 / 60)

    heaps: list[float] = []

    def play(n: int) -> float:
        with open_lab(browser) as page:
            set_speed(page)
            spent: float = page.evaluate(LOAD_PLAY_PAUSE, n)
            heaps.append(page.evaluate("engine.heapBytes()") / 2**20)
            return spent

    large, small = in_turn([lambda: play(1_000_000), lambda: play(100_000)], repeats)
    yield Row("1,000,000 points, K = 10: load, play 20 iterations, pause", "ms", large, "100,000 points", small, 12)
    yield Row("Its WebAssembly heap", "MiB", max(heaps), most=256)


def _paint_while_playing(page: Page, k: int) -> list[float]:
    frame_rate, long_tasks, _ = _drag_while_playing(page, 100_000, k, "left")
    assert page.evaluate("el.result.n") > 100_100, "It has to have painted"
    return [frame_rate, long_tasks]


def _pan_while_playing(page: Page, k: int) -> list[float]:
    frame_rate, _, pictures = _drag_while_playing(page, 1_000_000, k, "middle")
    assert page.evaluate("el.result.n") == 1_000_000, "It must not have painted"
    return [frame_rate, pictures]


def _drag_while_playing(page: Page, n: int, k: int, button: Literal["left", "middle"]) -> list[float]:
    page.evaluate("async ([n, k]) => { await el.load(bench.scene(n, k)); await el.step(2); el.play(); }", [n, k])
    box = page.locator("[part=plot]").bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.evaluate("() => { window.stop = bench.watchFrames(el); }")
    page.mouse.down(button=button)
    began = time.perf_counter()
    while (spent := time.perf_counter() - began) < DRAG_SECONDS:
        page.mouse.move(x + REACH[button] * math.sin(3 * spent), y + REACH[button] * math.sin(2 * spent))
    figures: list[float] = page.evaluate("stop()")
    page.mouse.up(button=button)
    iterations = page.evaluate("async () => { el.pause(); await el.ready; return el.result.iterations; }")
    assert iterations > 4, "It has to have played"
    return figures
