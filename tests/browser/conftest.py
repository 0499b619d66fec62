"""Chromium, the built site on a loopback port, and pages that fail their test on an error or a foreign request."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from bundling.browser import launch_browser
from tests.browser.servers import CORS, FileServer

# Long enough for Python to start on a busy machine. Only a failing test waits this long.
TIMEOUT_MS = 45_000
expect.set_options(timeout=TIMEOUT_MS)


class Watch:
    """What went wrong in a test's pages. A test that expects an entry removes it."""

    def __init__(self):
        self.errors = []
        self.requests = []
        self.hosts = set()

    def allow(self, url):
        """Count the origin of `url` as one of the test's own."""
        self.hosts.add(urlsplit(url).netloc)

    def foreign_requests(self):
        remote = (url for url in self.requests if url.startswith(("http:", "https:")))
        return [url for url in remote if urlsplit(url).netloc not in self.hosts]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # Optimising the interpreter's WebAssembly afresh for each page costs more than a short test gets back.
        yield launch_browser(playwright, "--js-flags=--liftoff-only")


@pytest.fixture(scope="session")
def site(site_files):
    """The site's URL, with a final slash. It lies under a sub-path and allows CORS, as on GitHub Pages."""
    with FileServer(site_files, CORS, prefix="/courses/em/") as server:
        yield server.url


@pytest.fixture
def watch(site):
    watch = Watch()
    watch.allow(site)
    return watch


@pytest.fixture
def serve(watch):
    """`serve(files, headers)` starts a FileServer on another origin, for the length of the test."""
    with ExitStack() as servers:

        def start(files=(), headers=(), prefix="/"):
            server = servers.enter_context(FileServer(files, headers, prefix))
            watch.allow(server.url)
            return server

        yield start


@pytest.fixture
def pythonless(serve, site_files):
    """The URL of a site whose Python never arrives. What needs none is tested sooner there, and shown to need none."""
    server = serve(site_files, CORS)
    server.intercept = lambda path, _: path.startswith("assets/worker-") and server.closing.wait()
    return server.url


@pytest.fixture
def new_page(browser, watch, serve):
    """`new_page(...)` opens a blank page in a fresh context. Further options are those of `browser.new_context`."""
    contexts = []

    def open_page(viewport=(1280, 800), color_scheme="light", touch=False, reduced_motion=False, cores=1, **options):
        context = browser.new_context(
            viewport={"width": viewport[0], "height": viewport[1]},
            color_scheme=color_scheme,
            reduced_motion="reduce" if reduced_motion else "no-preference",
            # Only the tests of the offline copy pay for making it.
            **{"has_touch": touch, "is_mobile": touch, "service_workers": "block", **options},
        )
        contexts.append(context)
        # With one core the page starts no extra workers, which would take their time from the tests that run beside it.
        context.add_init_script(f"Object.defineProperty(navigator, 'hardwareConcurrency', {{value: {cores}}})")
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda event: watch.errors.append(event.error.stack or event.error.message))
        context.on("request", lambda request: watch.requests.append(request.url))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not watch.errors, "A page raised an error"
    assert not watch.foreign_requests(), "A page contacted another origin"


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def engine_path(site_files):
    """Where, under the site, the module is that exports the very `engine` that the element uses."""
    return next(path for path in site_files if path.startswith("assets/engine-"))
