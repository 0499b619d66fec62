"""What a notebook shows, and holds, once it is saved or exported."""

import json
import subprocess
import sys
from base64 import b64encode

import nbformat
import numpy as np
from playwright.sync_api import expect

from compat.notebooks.jupyter import KERNEL, SET_UP


def export(folder, *sources):
    """The HTML that `nbconvert --execute` makes of these cells."""
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "book.ipynb")
    subprocess.run(
        [sys.executable, "-m", "nbconvert", "--execute", "--to", "html", "book.ipynb"], cwd=folder, check=True
    )
    return (folder / "book.html").read_text("utf-8")


def test_a_saved_notebook_shows_the_lab_as_it_was_left(notebook, page, server):
    book = notebook(SET_UP, "lab = Lab(X, k=2, start='points'); lab", "lab.step(2)")
    figure, picture = book.figure(), page.locator(".jp-OutputArea img")
    expect(picture).to_have_attribute("alt", "300 points, k=2, iteration 2")
    figure.ask("void (window.before = el)")
    figure.press("Step")
    expect(picture).to_have_attribute("alt", "300 points, k=2, iteration 3")
    expect(picture).to_be_hidden()
    assert figure.ask("el === before")

    book.save()
    saved = json.loads((server[0] / page.evaluate("jupyterapp.shell.currentWidget.context.path")).read_text("utf-8"))
    assert "widgets" not in saved["metadata"]
    page.evaluate(f"{KERNEL}.restart()")
    page.reload()
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()
    expect(page.get_by_role("img", name="300 points, k=2, iteration 3")).to_be_visible()


def test_an_export_holds_nothing_of_a_lab_that_was_not_shown(tmp_path):
    exported = export(tmp_path, SET_UP, "lab = Lab(X, k=2); lab.step(2)")
    assert "widget-state" not in exported and "AnyModel" not in exported


def test_an_export_shows_a_picture_and_holds_no_rows(tmp_path, page):
    exported = export(tmp_path, SET_UP, "lab = Lab(X + 1234, k=2, start='points'); lab", "lab.step(2)")
    first_rows = np.random.default_rng(0).normal(size=(3, 2)) + 1234
    assert b64encode(first_rows.tobytes()).decode() not in exported
    state = exported.split('<script type="application/vnd.jupyter.widget-state+json">')[1].split("</script>")[0]
    models = json.loads(state)["state"].values()
    [lab] = [model["state"] for model in models if model["model_name"] == "AnyModel"]
    assert lab["_scene"] == {} and not any(model.get("buffers") for model in models)

    # The export asks other sites for its widgets' scripts.
    page.route("**/*", lambda route: route.abort())
    page.set_content(exported)
    expect(page.get_by_role("img", name="300 points, k=2, iteration 2")).to_be_visible()
