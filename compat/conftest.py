import io
import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from compat.__main__ import ROOT, WORK
from compat.browsers import BROWSERS
from compat.figure import TIMEOUT_SECONDS, Figure

browser_versions = set()


class Handler(SimpleHTTPRequestHandler):
    """A plain file server that allows CORS, as GitHub Pages does."""

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        for header in self.server.headers.items():
            self.send_header(*header)
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """`serve(folder, headers)` gives the URL of a new loopback origin."""
    with ExitStack() as servers:

        def start(folder, headers=()):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)))
            server.headers = dict(headers)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}/"

        yield start


@pytest.fixture
def site(serve):
    return serve(WORK / "site")


@pytest.fixture
def recipe(serve, tmp_path):
    """`recipe(name, folder)` copies a recipe and adds the lab. It gives the copy, its output folder and its URL."""

    def copy(name, folder):
        source = shutil.copytree(ROOT / "recipes" / name, tmp_path / name)
        shutil.copytree(WORK / "runtime", source / folder / "em-lab")
        return source, tmp_path / "public" / "blog", serve(tmp_path / "public") + "blog/"

    return copy


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def driver(request, downloads):
    """A new browser for each file of tests, since WebKit's list of downloads takes more and more of its window."""
    with BROWSERS[request.param](downloads) as driver:
        driver.set_window_size(1280, 960)
        driver.set_script_timeout(TIMEOUT_SECONDS)
        browser_versions.add(f"{request.param} {driver.capabilities['browserVersion']}")
        yield driver


@pytest.fixture
def figure(driver, request):
    """Saves a screenshot at the end of each test."""
    yield Figure(driver)
    driver.switch_to.default_content()
    (WORK / "screenshots").mkdir(exist_ok=True)
    driver.save_screenshot(WORK / "screenshots" / f"{request.node.name}.png")
    driver.get("about:blank")


@pytest.fixture
def save(figure, downloads):
    """`save(button)` gives the name and the contents of the file that the browser wrote to disk."""

    def finished(_driver):
        files = list(downloads.iterdir())
        partial = [file for file in files if file.suffix in (".part", ".wkdownload") or not file.stat().st_size]
        return not partial and files

    def press(button):
        figure.press(button)
        (file,) = WebDriverWait(figure.driver, 20, poll_frequency=0.1).until(finished, f"{button} saved nothing")
        content = file.read_bytes()
        file.unlink()
        return file.name, io.BytesIO(content)

    return press


@pytest.fixture
def visit(figure, serve, tmp_path):
    def open_page(body, headers=()):
        (tmp_path / "index.html").write_text(f"<!doctype html><meta charset=utf-8><title>Host</title>{body}")
        figure.driver.get(serve(tmp_path, headers))

    return open_page


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Browsers: {', '.join(sorted(browser_versions))}. Screenshots: {WORK / 'screenshots'}")
