"""Prove that an installed em-lab works offline, away from the checkout. `.ci/run` gives it the environment's folder.

The command runs with nothing on PATH, so it can call neither Node nor pip, and with an audit hook that fails any
connection or name look-up. The browser can reach only loopback.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from bundling.browser import launch_browser
from bundling.stages import read_files
from tests.browser.servers import FileServer

OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen"):
        raise RuntimeError(f"em-lab is not self-contained: {event} {arguments}")

sys.addaudithook(refuse)
"""
STEP = """async () => {
  await customElements.whenDefined("em-lab");
  const lab = document.querySelector("em-lab");
  await lab.ready;
  await lab.step();
  return lab.result.iterations;
}"""


def take_a_step(browser, url):
    with browser.new_context() as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(url)
        assert page.evaluate(STEP) == 1
        assert [other for other in requests if other.startswith("http") and not other.startswith(url)] == []


def check(browser, command, folder):
    (folder / "sitecustomize.py").write_text(OFFLINE)
    offline = {"cwd": folder, "env": {"PATH": "", "PYTHONPATH": str(folder)}}

    subprocess.run([command, "site", "public"], check=True, **offline)
    with FileServer(read_files(folder / "public"), prefix="/any/path/") as server:
        take_a_step(browser, server.url)
    print("em-lab site: the exported lab took a step")

    serve = [command, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, **offline) as server:
        try:
            take_a_step(browser, re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
    print("em-lab serve: the served lab took a step")


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name:
        check(launch_browser(playwright), Path(sys.argv[1]) / "bin" / "em-lab", Path(name))
