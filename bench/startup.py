"""What a user waits for: the bytes before painting, and the bytes and time before the first EM step.

Both sides are timed from the start of navigation, in a fresh browser context, over loopback without compression.
Sizes are those of the files that the server was really asked for, gzipped at level 6.

For the second visit and the phone, the server gzips each file and lets it be cached, as a public host would. The second
visit finds the files in the browser's memory. It has no offline copy, and no compiled WebAssembly from the first.

The floor is our worker on an empty page: nothing is drawn, and the step is not coloured. Its stages are those of the
progress bar, and each time is from the start of navigation.

The phone is Chromium under DevTools' throttling. That slows the page's own thread, and every download, the workers'
too. It does not slow a worker's computing or the compiling of WebAssembly, so Python starts as fast as on this machine.
A real phone takes longer on both sides.
"""

import gzip
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from bench.report import Row, medians
from bundling.site import build_site
from bundling.stages import Files, read_files
from bundling.tools import PYODIDE
from tests.browser.servers import FileServer

HERE = Path(__file__).parent
LAB = "(await customElements.whenDefined('em-lab'), document.querySelector('em-lab'))"
# A recording may answer the step. Once the figure is ready, Python has taken it.
OUR_STEP = f"async () => {{ const el = {LAB}; await el.step(); await el.ready; return performance.now() }}"
STOCK_STEP = """(message) => new Promise((resolve, reject) => {
  const worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(performance.now()));
  worker.postMessage(message);
})"""
BARE_STEP = """async (path) => {
  const { engine } = await import(path);
  const reached = {};
  engine.subscribe(({ label }) => (reached[label] ??= performance.now()));
  const points = Float64Array.from({ length: 480 }, (_, i) => Math.sin(i * i));
  const table = { id: 1, columns: ["x", "y"] };
  await engine.call("run.advance", { slot: 1, table, settings: { k: 3, start: "random" }, steps: 1 }, { points });
  return [reached["Starting Python"], reached["Loading NumPy"], reached.Ready, performance.now()];
}"""
STAGES = ("fetched and compiled", "the interpreter is up", "NumPy and em_core are imported", "the first step")
STOCK = "stock Pyodide and NumPy"

PHONE_BYTES_A_SECOND = 10e6 / 8
PHONE_LATENCY_MS = 100
PHONE_SLOWDOWN = 4
PHONE_REPEATS = 3


def measure(browser: Browser, repeats: int = 7) -> list[Row]:
    """Times are medians of `repeats` visits to each side, taken in turn. The phone's are slow, so they are fewer."""
    site = build_site()
    numpy = next(path for path in site if path.endswith(".whl") and "/numpy-" in path)
    peer = read_files(PYODIDE) | {
        "index.html": b"<!doctype html><title>Stock Pyodide</title>",
        "worker.js": (HERE / "stock_worker.js").read_bytes(),
        numpy: site[numpy],
    }
    engine = next(f"./{path}" for path in site if path.startswith("assets/engine-"))
    empty = {"empty.html": b"<!doctype html><title>The worker alone</title>"}
    with FileServer(site | empty) as ours, FileServer(peer) as stock:
        step = (HERE / "stock_step.py").read_text("utf-8")
        message = {"pyodideUrl": stock.url, "numpyUrl": stock.url + numpy, "step": step}
        sides = [(ours.url, OUR_STEP, None), (stock.url, STOCK_STEP, message)]
        our_time, stock_time, *floor = medians(
            [*(cold_start(browser, *side) for side in sides), *bare_start(browser, f"{ours.url}empty.html", engine)]
            for _ in range(repeats)
        )
        our_bytes, stock_bytes = gzipped(site, ours.requests) / 1e6, gzipped(peer, stock.requests) / 1e6
        for server in (ours, stock):
            serve_as_a_host(server)
        our_second, stock_second = medians([second_visit(browser, *side) for side in sides] for _ in range(repeats))
        rounds = range(min(repeats, PHONE_REPEATS))
        our_phone, stock_phone = medians([on_a_phone(browser, *side) for side in sides] for _ in rounds)
    to_paint = bytes_to_paint(browser, site) / 1e3
    return [
        Row("Script and styles to draw and paint", "KB gzip", to_paint, most=100),
        Row("Bytes before the first EM step", "MB gzip", our_bytes, most=5.5),
        Row("The same", "MB gzip", our_bytes, STOCK, stock_bytes),
        Row("Cold start to the first step", "ms", our_time, STOCK, stock_time, 0.3),
        *(Row(f"The floor: {stage}", "ms", it, STOCK, stock_time) for stage, it in zip(STAGES, floor, strict=True)),
        Row("Second visit to the first step", "ms", our_second, STOCK, stock_second),
        Row("Cold start on a throttled phone", "ms", our_phone, STOCK, stock_phone),
    ]


def time_visit(page: Page, url: str, first_step: str, argument: object) -> float:
    page.goto(url)
    return float(page.evaluate(first_step, argument))


def cold_start(browser: Browser, url: str, first_step: str, argument: object = None) -> float:
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        return time_visit(context.new_page(), url, first_step, argument)


def bare_start(browser: Browser, url: str, engine: str) -> list[float]:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        times: list[float] = page.evaluate(BARE_STEP, engine)
        return times


def second_visit(browser: Browser, url: str, first_step: str, argument: object) -> float:
    """Time a new tab, after another has taken a step and closed."""
    with browser.new_context(viewport={"width": 1280, "height": 800}, service_workers="block") as context:
        with context.new_page() as first:
            time_visit(first, url, first_step, argument)
        return time_visit(context.new_page(), url, first_step, argument)


def on_a_phone(browser: Browser, url: str, first_step: str, argument: object) -> float:
    screen: dict[str, Any] = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 3, "is_mobile": True}
    with browser.new_context(**screen, service_workers="block") as context:
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": PHONE_SLOWDOWN})
        devtools.send("Network.enable")
        speeds = {"downloadThroughput": PHONE_BYTES_A_SECOND, "uploadThroughput": PHONE_BYTES_A_SECOND}
        devtools.send("Network.emulateNetworkConditions", {"offline": False, "latency": PHONE_LATENCY_MS, **speeds})
        return time_visit(page, url, first_step, argument)


def serve_as_a_host(server: FileServer) -> None:
    """Make the server gzip its files, and let browsers keep all but the page itself."""

    @cache
    def compressed(path: str) -> bytes:
        return gzip.compress(server.files[path], 6)

    def reply(path: str, handler: Any) -> bool:
        headers = {"Content-Encoding": "gzip", "Cache-Control": "no-cache" if path == "index.html" else "max-age=3600"}
        return path in server.files and handler.reply(compressed(path), headers=headers)

    # Compressing must not be timed.
    for path in set(server.requests) & server.files.keys():
        compressed(path)
    server.intercept = reply


def bytes_to_paint(browser: Browser, site: Files) -> int:
    """The scripts and styles that the lab has asked for once a stroke has added points, while Python is blocked."""
    with FileServer(site) as server, browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        # A recording would bring in the chart's code, which painting does not wait for.
        server.intercept = lambda path, _: path.startswith(("assets/worker-", "assets/run-")) and server.closing.wait()
        page = context.new_page()
        page.goto(server.url)
        plot = page.locator("[part=plot]")
        plot.wait_for()
        count = "document.querySelector('em-lab').scene.points.length"
        before = page.wait_for_function(count).json_value()
        plot.click(position={"x": 80, "y": 80}, delay=300)
        page.wait_for_function(f"{count} > {before}")
        wanted = (path for path in server.requests if path.endswith((".js", ".css")))
        return gzipped(site, (path for path in wanted if not path.startswith("assets/worker-")))


def gzipped(files: Mapping[str, bytes], paths: Iterable[str]) -> int:
    return sum(len(gzip.compress(files[path], 6)) for path in set(paths) & files.keys())
