"""EM in the page beside the npm package gaussian-mixture-model, on the same points from the same start.

What that package is not timed on, k-means and ten columns, is measured against the page without its SIMD kernel.

Our time is that of `el.step(n)`, divided by n. It includes the requests, and colouring and drawing the last step.
A single Step is counted in frames of the same page at rest.
"""

from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Browser

from bench.lab import open_lab
from bench.report import Row, medians

TIME_BOTH = """async ([n, k, iterations]) => {
    const scene = bench.scene(n, k);
    await el.load(scene);
    // Wait for the ellipses to move to the new start. That animation is not part of an iteration.
    await new Promise((resolve) => setTimeout(resolve, 400));
    const ours = (await bench.milliseconds(() => el.step(iterations))) / iterations;
    const { means } = el.result;
    const theirs = await bench.peer(scene, iterations);
    return [[ours, theirs.ms], means, theirs.means];
}"""
TIME_OURS = """async ([n, k, d, algorithm, iterations, known]) => {
    const { points } = bench.scene((n * d) / 2, k);
    // Each further pair of columns comes from a row of the same cluster.
    const rows = points.slice(0, n).map((_, i) => Array.from({ length: d / 2 }, (_, j) => points[i + j * n]).flat());
    const settings = { k, algorithm, known, start: { means: rows.slice(0, k) }, tol: 0, max_iter: 100_000 };
    await el.load({ version: 1, points: rows, settings });
    await new Promise((resolve) => setTimeout(resolve, 400));
    const spent = await bench.milliseconds(() => el.step(iterations));
    return [spent / iterations, el.result.iterations, el.result.objective];
}"""


def measure(browser: Browser) -> Iterator[Row]:
    yield from _against_the_peer(browser)
    yield from _single_steps(browser)
    yield from _against_numpy(browser)
    yield from _with_known_labels(browser)


def _with_known_labels(browser: Browser, repeats: int = 3) -> Iterator[Row]:
    with open_lab(browser) as page:
        jobs = [[100_000, 3, 2, "em", 60, known] for known in ({"rows": [[0], [1], [2]]}, None)]
        rounds = [[page.evaluate(TIME_OURS, job)[0] for job in jobs] for _ in range(repeats + 1)][1:]
        ours, plain = medians(rounds)
        yield Row("One iteration with three known labels, N = 100,000, K = 3", "ms", ours, "none known", plain, 3)


def _against_numpy(browser: Browser, repeats: int = 3) -> Iterator[Row]:
    with open_lab(browser) as with_simd, open_lab(browser, simd=False) as without:
        for name, d, algorithm, iterations in (("k-means", 2, "kmeans", 60), ("EM", 10, "em", 10)):
            job = [100_000, 10, d, algorithm, iterations]
            rounds = [[page.evaluate(TIME_OURS, job) for page in (with_simd, without)] for _ in range(repeats + 1)][1:]
            for _, *reached in rounds[0]:
                np.testing.assert_allclose(reached, [iterations, rounds[0][0][2]], rtol=1e-9)
            ours, theirs = medians([first[0], second[0]] for first, second in rounds)
            yield Row(f"One iteration of {name}, N = 100,000, K = 10, d = {d}", "ms", ours, "the NumPy kernel", theirs)


def _against_the_peer(browser: Browser, repeats: int = 7) -> Iterator[Row]:
    with open_lab(browser) as page:
        for n, iterations, targets in ((100_000, 30, (1 / 12, 1 / 10)), (1_000, 2_000, (1 / 3, 1 / 3))):
            for k, most in zip((3, 10), targets, strict=True):
                # The first round is not counted, because the browser is still optimising both programs.
                rounds = [page.evaluate(TIME_BOTH, [n, k, iterations]) for _ in range(repeats + 1)][1:]
                # The peer keeps its responsibilities in single precision.
                np.testing.assert_allclose(rounds[0][1], rounds[0][2], atol=1e-4)
                ours, theirs = medians(times for times, _, _ in rounds)
                yield Row(f"One iteration, N = {n:,}, K = {k}", "ms", ours, "gaussian-mixture-model", theirs, most)


def _single_steps(browser: Browser, repeats: int = 15) -> Iterator[Row]:
    with open_lab(browser) as page:
        frame = page.evaluate("bench.idleFrame()")
        for n, most in ((1_000, 2), (100_000, 4)):
            for k in (3, 10):
                page.evaluate("([n, k]) => el.load(bench.scene(n, k))", [n, k])
                drawn = median(page.evaluate("bench.pressStep(el)") for _ in range(repeats))
                assert page.evaluate("el.result.iterations") == repeats
                yield Row(f"One Step until drawn, N = {n:,}, K = {k}", "ms", drawn, "a frame", frame, most)
