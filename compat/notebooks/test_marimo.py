"""The lab in marimo, where a cell that reads a lab runs again when the lab changes."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.figure import Figure

NOTEBOOK = """
import marimo

app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo
    import numpy as np
    from em_core.widget import Lab
    return Lab, mo, np

@app.cell
def _(Lab, mo):
    painted = mo.ui.anywidget(Lab(k=2))
    painted
    return (painted,)

@app.cell
def _(mo, painted):
    _result = painted.result
    _result and mo.md(f"Python has {len(painted.points)} points at {_result.iterations}: {_result.objective}")
    return

@app.cell
def _(Lab, np):
    large = Lab(np.random.default_rng(0).normal(size=(140_000, 10)), start="points")
    large
    return (large,)

@app.cell
def _(large, mo):
    step = mo.ui.button(label="Step in Python", on_click=lambda _: large.step(2))
    step
    return
"""


@pytest.fixture
def figures(start_server, tmp_path, page):
    (tmp_path / "lab.py").write_text(NOTEBOOK)
    (tmp_path / ".marimo.toml").write_text('[runtime]\nauto_instantiate = true\n[display]\ntheme = "system"\n')
    with start_server(tmp_path, "marimo", "edit", "lab.py", "--headless", "--no-token", "--host=127.0.0.1") as url:
        page.goto(url)
        expect(page.locator("em-lab")).to_have_count(2)
        yield [Figure(page, page.locator("em-lab").nth(index)) for index in (0, 1)]


def test_two_labs_go_both_ways_and_follow_the_theme(figures, page):
    painted, large = figures
    painted.ready().paint(0.4, 0.4)
    painted.paint(0.6, 0.6)
    painted.ready().press("Step")
    painted.wait_until("el.result?.iterations === 1")
    said = page.get_by_text(re.compile(f"Python has {len(painted.scene['points'])} points at 1:"))
    assert float(said.inner_text().split(":")[1]) == pytest.approx(painted.result["objective"], rel=1e-12)

    page.get_by_role("button", name="Step in Python").click()
    large.plot.scroll_into_view_if_needed()
    large.wait_until("el.result?.iterations === 2")
    assert (large.result["n"], painted.result["iterations"]) == (140_000, 1)

    expect(painted.tab("Explain")).to_contain_text("iteration 1")
    page.emulate_media(color_scheme="dark")
    expect(painted.element.locator(".root")).to_have_attribute("data-theme", "dark")
