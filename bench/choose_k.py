"""The tab Choose k, for k from 1 to 8, beside native scikit-learn's best of ten starts for each of its fits.

Our time runs from the click on the tab until it says Done. It includes fetching the tab's code.
"""

import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from playwright.sync_api import Browser
from sklearn.datasets import load_wine
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from bench.lab import open_lab
from bench.report import Row, medians

PEER = "native GaussianMixture(n_init=10)"
STRUCTURES = ("full", "diag", "tied", "spherical")
ONE_CORE = "Object.defineProperty(navigator, 'hardwareConcurrency', { value: 1 })"
TIME_THE_TAB = """async () => {
    const began = performance.now();
    el.shadowRoot.getElementById("tab-choose-k").click();
    const all = (selector) => [...el.shadowRoot.querySelectorAll(`.choose-k ${selector}`)];
    while (!all("button").some((it) => it.textContent.trim() === "Done")) await new Promise(requestAnimationFrame);
    return [performance.now() - began, all("tbody tr").length];
}"""


def measure(browser: Browser, repeats: int = 3) -> Iterator[Row]:
    ours, theirs = medians(_both(browser, None, STRUCTURES[:1]) for _ in range(repeats))
    yield Row("Choose k in the page, the first example", "s", ours, PEER, theirs, 4)
    wines = {"version": 1, "points": load_wine().data.tolist(), "settings": {"k": 3}}
    ours, theirs, alone = medians(
        [*_both(browser, wines, STRUCTURES), _in_page(browser, wines, STRUCTURES, ONE_CORE)[0]] for _ in range(repeats)
    )
    yield Row("Choose k in the page, the wines with four structures", "s", ours, most=7)
    yield Row("The same", "s", ours, PEER, theirs)
    yield Row("The same", "s", ours, "no extra worker", alone)


def _both(browser: Browser, scene: dict[str, Any] | None, structures: Sequence[str]) -> list[float]:
    seconds, points = _in_page(browser, scene, structures)
    return [seconds, _scikit(points, structures)]


def _in_page(
    browser: Browser, scene: dict[str, Any] | None, structures: Sequence[str], init_script: str = ""
) -> tuple[float, Any]:
    with open_lab(browser, init_script=init_script) as page:
        if scene:
            page.evaluate("(scene) => el.load(scene)", scene)
        points = page.evaluate("el.scene.points")
        page.get_by_role("tablist").evaluate("(tabs) => tabs.scrollIntoView()")
        milliseconds, fits = page.evaluate(TIME_THE_TAB)
    assert fits == 8 * len(structures)
    return milliseconds / 1000, points


def _scikit(points: Any, structures: Sequence[str]) -> float:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        began = time.perf_counter()
        for structure in structures:
            for k in range(1, 9):
                GaussianMixture(k, covariance_type=structure, n_init=10, random_state=0).fit(points)
        return time.perf_counter() - began
