"""JupyterLab with its default limits, and a notebook in it."""

import json
import re
import secrets

import pytest

from tests.browser.figure import Figure

TOKEN = secrets.token_hex()
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    f"--IdentityProvider.token={TOKEN}",
    "--LabApp.expose_app_in_browser=True",
    "--JupyterNotebookApp.expose_app_in_browser=True",
    # The server would otherwise ask the web for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SET_UP = """
import numpy as np, pandas as pd, em_core
from em_core.widget import Lab
random = np.random.default_rng(0)
X = np.concatenate([random.normal(size=(150, 2)), random.normal(size=(150, 2)) + 2])
"""
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
EXECUTE = f"""async (code) => {{
  const future = {KERNEL}.requestExecute({{ code, stop_on_error: false }});
  let printed = "";
  future.onIOPub = ({{ content }}) => (printed += content.name === "stdout" ? content.text : "");
  const {{ content }} = await future.done;
  if (content.status !== "ok") throw new Error(content.traceback.join("\\n"));
  return printed;
}}"""


@pytest.fixture(scope="module")
def server(start_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    # Jupyter's question about news would cover a corner of the page.
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with start_server(folder, "jupyterlab", *OPTIONS) as url:
        yield folder, url


class Notebook:
    def __init__(self, page):
        self.page = page
        self.cells = page.locator(".jp-Notebook .jp-Cell")

    def command(self, name, **arguments):
        self.page.evaluate("([name, it]) => void jupyterapp.commands.execute(name, it)", [name, arguments])

    def run(self, code):
        return self.page.evaluate(EXECUTE, code)

    def value(self, expression):
        return json.loads(self.run(f"import json; print(json.dumps({expression}))"))

    def wait_until(self, condition):
        for _ in range(200):
            if self.value(f"bool({condition})"):
                return
            self.page.wait_for_timeout(100)
        pytest.fail(f"Never true in Python: {condition}")

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def figure(self, index=0):
        figure = Figure(self.page, self.page.locator(".jp-OutputArea-output em-lab").nth(index))
        figure.element.wait_for(state="attached")
        figure.plot.evaluate("(plot) => plot.scrollIntoView({ block: 'center' })")
        return figure.ready()


@pytest.fixture
def notebook(server, page, request):
    """`notebook(cell, ...)` opens a notebook with these cells, and runs them all."""
    folder, url = server
    name = re.sub(r"\W", "_", request.node.name)

    def open_and_run(*sources, app="lab", content=None):
        cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [{**cell, "source": source} for source in sources]
        made = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
        (folder / f"{name}.ipynb").write_text(content or json.dumps(made), "utf-8")
        route = f"lab/workspaces/{name}/tree" if app == "lab" else "notebooks"
        page.goto(f"{url}{route}/{name}.ipynb?token={TOKEN}")
        page.wait_for_function(f"window.jupyterapp && {KERNEL}?.status === 'idle'")
        opened = Notebook(page)
        opened.command("notebook:run-all-cells")
        return opened

    yield open_and_run
    page.evaluate(f"{KERNEL}?.shutdown()")
