"""Real notebook servers on loopback, each with a home folder of its own, and a Chromium that can reach nothing else."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from bundling.browser import launch_browser
from compat.notebooks.__main__ import WORK
from compat.notebooks.jupyter import notebook, server  # noqa: F401

TIMEOUT_MS = 40_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def page(browser, request):
    """Fails the test if the lab's script throws or fetches a part of the site. Saves a screenshot at the end."""
    with browser.new_context(viewport={"width": 1400, "height": 1300}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        errors, requests = [], []
        context.on("weberror", lambda event: errors.append(event.error.stack or ""))
        context.on("request", lambda sent: requests.append(sent.url))
        page = context.new_page()
        yield page
        page.screenshot(path=WORK / "screenshots" / f"{request.node.name}.png")
    assert not [stack for stack in errors if "blob:" in stack or "/@file/" in stack]
    assert not [url for url in requests if url.endswith((".wasm", ".bin", ".whl"))]


@pytest.fixture(scope="session")
def start_server():
    @contextmanager
    def start(folder, *arguments):
        """Runs `python -m ARGUMENTS --port N` in `folder`, and gives its address."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "JUPYTER_"))}
        environment = {**kept, "HOME": str(folder), "MARIMO_SKIP_UPDATE_CHECK": "1"}
        command = [sys.executable, "-m", *arguments, "--port", str(port)]
        with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL) as process:
            try:
                while not is_listening(port):
                    assert process.poll() is None, "The server did not start."
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}/"
            finally:
                process.terminate()

    return start


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
