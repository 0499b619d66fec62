"""A download that fails or stalls, and the Retry that mends it."""

import threading

import pytest
from playwright.sync_api import expect

from tests.browser.figure import Figure

CACHED = {"Cache-Control": "max-age=3600"}
HOLD_STALL_TIMERS = """() => {
  const [set, clear] = [setTimeout, clearTimeout];
  self.stallTimers = new Map();
  self.setTimeout = (run, ms) => {
    const id = set(run, ms);
    if (ms === 20_000) stallTimers.set(id, run);
    return id;
  };
  self.clearTimeout = (id) => (stallTimers.delete(id), clear(id));
}"""


@pytest.fixture
def server(serve, site_files):
    figures = '<em-lab controls="compare"></em-lab><em-lab controls="why-landscape"></em-lab><em-lab></em-lab>'
    return serve(
        {**site_files, "post.html": f'<!doctype html><script type="module" src="em-lab.js"></script>{figures}'}
    )


def alert(figure, words):
    return figure.element.get_by_role("alert").filter(has_text=words).first


def open_post(page, server):
    page.set_viewport_size({"width": 900, "height": 2400})
    page.goto(f"{server.url}post.html")
    return [Figure(page, page.locator("em-lab").nth(index)) for index in range(3)]


def test_retry_passes_the_cache_by_and_brings_back_scripts_python_compare_and_the_landscape(page, server):
    parts = (path for path, content in server.files.items() if "part-" in path and b"Same points, same" in content)
    broken = (*parts, "assets/worker-", "assets/python-")
    server.intercept = lambda path, handler: path.startswith(broken) and handler.reply("Gone", 404, CACHED)
    compare, landscape, _ = open_post(page, server)
    expect(alert(compare, "A part of EM Lab could not be fetched")).to_be_visible()
    expect(alert(landscape, "404 for")).to_be_visible()

    # The first failure goes, and another takes its place while Python is up.
    broken = ("assets/more-",)
    compare.button("Retry").last.click()
    for figure in (compare, landscape):
        expect(alert(figure, "404 for more-")).to_be_visible()

    server.intercept = None
    for figure in (compare, landscape):
        figure.button("Retry").first.click()
    expect(compare.element.locator(".lanes .status").first).to_have_text("start")
    expect(landscape.element.locator(".why-picture svg").first).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_stalled_package_holds_up_no_other_figure_and_gets_a_message_and_retry(page, server):
    server.intercept = lambda path, handler: path.startswith("assets/more-") and handler.reply("Busy", 503)
    _, landscape, plain = open_post(page, server)
    failure = landscape.element.get_by_role("alert")
    expect(failure).to_contain_text("503 for more-")
    (worker,) = (it for it in page.workers if "assets/worker-" in it.url)
    worker.evaluate(HOLD_STALL_TIMERS)

    stalled = threading.Event()
    server.intercept = lambda path, _: path.startswith("assets/more-") and (stalled.set() or server.closing.wait())
    landscape.button("Retry").click()
    assert stalled.wait(30)
    plain.ask("el.step()")
    assert plain.result["iterations"] == 1
    expect(failure).to_have_count(0)

    worker.evaluate("stallTimers.forEach((run) => run())")
    expect(failure).to_contain_text("The download of Python stalled")
    server.intercept = None
    landscape.button("Retry").click()
    expect(landscape.element.locator(".why-picture svg").first).to_be_visible()
