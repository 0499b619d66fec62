"""The notebook's script against a real `Lab`, with this test as the host. compat/notebooks has real hosts."""

import json
from base64 import b64decode, b64encode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core
from em_core.widget import Lab
from tests.browser.figure import Figure
from tests.browser.hosting import FROZEN
from tests.toy_families import Logistic

JUPYTERS_LIMIT = 10 * 2**20
HOST = """async (script) => {
  const events = new Map();
  const state = {};
  const emit = (name, ...args) => events.get(name)?.forEach((listener) => listener(...args));
  const view = (text) => new DataView(Uint8Array.fromBase64(text).buffer);
  let unsaved = {};
  window.outbox = [];
  window.deliver = (json) => {
    const { state: changes, content, buffers } = JSON.parse(json);
    if (content) return emit("msg:custom", content, buffers.map(view));
    Object.assign(state, changes);
    for (const name in changes) emit(`change:${name}`);
  };
  const listed = (_, it) => (it instanceof ArrayBuffer ? { bytes: new Uint8Array(it).toBase64() } : it);
  const post = (message) => outbox.push(JSON.stringify(message, listed));
  const model = {
    get: (name) => state[name],
    set: (name, value) => (state[name] = unsaved[name] = value),
    save_changes: () => { post({ state: unsaved }); unsaved = {}; },
    on: (name, listener) => events.set(name, [...(events.get(name) ?? []), listener]),
    off: () => {},
    send: (content, _, buffers) => post({ content, buffers }),
  };
  const widget = (await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })))).default;
  window.show = () => void widget.render({ model, el: document.body.appendChild(document.createElement("div")) });
}"""


class Host:
    """The kernel hears the page only while `serve_until` runs, so at other times it is busy."""

    def __init__(self, page, lab):
        self.page, self.lab = page, lab
        page.evaluate(HOST, lab._esm)
        lab._send = self.deliver
        assert lab.model_id
        self.deliver({"state": lab.get_state()})
        page.evaluate("show()")

    def deliver(self, message, buffers=None):
        parts = {**message, "buffers": [b64encode(it).decode() for it in buffers or ()]}
        self.page.evaluate("(json) => deliver(json)", json.dumps(parts))

    def serve_until(self, condition):
        for _ in range(1500):
            for text in self.page.evaluate("outbox.splice(0)"):
                message = json.loads(text, object_hook=lambda it: b64decode(it["bytes"]) if "bytes" in it else it)
                if "state" in message:
                    self.lab.set_state(message["state"])
                else:
                    assert len(json.dumps(message["content"])) + sum(map(len, message["buffers"])) < JUPYTERS_LIMIT
                    self.lab._handle_custom_msg(message["content"], message["buffers"])
            if condition():
                return
            self.page.wait_for_timeout(20)
        pytest.fail("The page and Python never got there.")


@pytest.fixture
def url(page, serve):
    address = serve({"index.html": b"<!doctype html><title>Notebook</title><link rel=icon href=data:,>"}).url
    page.goto(address)
    return address


def show(page, lab):
    host, figure = Host(page, lab), Figure(page)
    host.serve_until(lambda: figure.element.count() and figure.ask("!!el.result"))
    return host, figure


def test_the_page_and_python_follow_each_other_with_nothing_fetched(page, url, watch):
    points = np.random.default_rng(0).uniform(0.2, 0.8, size=(60, 2))
    lab = Lab(points, k=2)
    host, figure = show(page, lab)
    expect(figure.element.get_by_role("tab", name="Explain")).to_be_visible()
    expect(figure.element.get_by_role("tab", name="Code")).to_have_count(0)

    # While the kernel is busy the picture follows Python's own parameters. A request that is lost is made again.
    lab.step(3)
    assert figure.scene["position"]["shown"]["means"] == lab.result.means.tolist()
    page.wait_for_function("outbox.some((text) => text.includes('run.advance'))")
    page.evaluate("outbox.length = 0")
    expect(figure.element).to_contain_text("Waiting for the kernel")
    host.serve_until(lambda: figure.ask("el.result.iterations") == 3)
    assert figure.ask("el.result.objective") == pytest.approx(
        em_core.fit(points, 2, start="kmeans", max_iter=3).objective
    )

    figure.paint(0.3, 0.3, count=5)
    figure.press("Step")
    host.serve_until(lambda: figure.ask("el.result.iterations") == 4 and lab._document.iteration == 4)
    assert lab.points.tolist() == figure.scene["points"] and len(lab.points) >= 65
    assert lab.result.objective == pytest.approx(figure.ask("el.result.objective"))

    # A second view opens where the first stands, and both follow Python.
    page.evaluate("show()")
    second = Figure(page, page.locator("em-lab").nth(1))
    host.serve_until(second.element.count)
    assert second.scene["position"]["iteration"] == 4
    lab.settings["k"] = 3
    host.serve_until(lambda: all(it.ask("el.result?.k") == 3 for it in (figure, second)))
    assert second.scene["points"] == figure.scene["points"]
    assert [other for other in watch.requests if other.startswith("http")] == [url]


def test_a_family_from_the_notebook_is_fitted_in_its_kernel(page, url):
    points = np.random.default_rng(0).uniform(0.2, 0.8, size=(60, 2))
    lab = Lab(points, k=2, family=Logistic())
    host, figure = show(page, lab)
    figure.press("Step")
    host.serve_until(lambda: figure.ask("el.result.iterations") == 1 and lab._document.iteration == 1)
    fitted = em_core.fit(points, 2, family=Logistic(), start="kmeans", max_iter=1)
    assert figure.ask("el.result.objective") == pytest.approx(fitted.objective) == lab.result.objective


def test_with_no_kernel_the_lab_says_so_and_shows_no_controls(page, url):
    Host(page, Lab())
    expect(page.get_by_text("In a saved notebook, run its cell again.")).to_be_visible()
    expect(page.locator("em-lab")).to_have_count(0)


def test_a_table_above_jupyters_limit_goes_both_ways(page, url):
    points = np.random.default_rng(0).normal(size=(140_000, 10))
    lab = Lab(points, k=1)
    host, figure = show(page, lab)
    assert figure.ask("el.result.objective") == pytest.approx(lab.result.objective, rel=1e-12)
    lab.points = points[:10, :2]
    host.serve_until(lambda: figure.ask("el.result?.n") == 10)
    figure.press("Undo")
    host.serve_until(lambda: len(lab.points) == 140_000)
    np.testing.assert_array_equal(lab.points, points)


def test_rows_keep_their_index_through_erasing_painting_undo_and_redo(page, url):
    # Each row is there twice. The first lies apart, to be erased.
    points = np.tile(
        [[0.5, 0.5], *np.random.default_rng(0).uniform(0, 1, size=(9, 2)).round() + np.eye(9, 2) / 9], (2, 1)
    )
    frame = pd.DataFrame(points, columns=["a", "b"], index=range(119, 99, -1))
    lab = Lab(frame, k=1)
    host, figure = show(page, lab)
    erased = frame.drop([119, 109])

    def settle():
        host.serve_until(lambda: np.asarray(lab.points).tolist() == figure.scene["points"])

    figure.press("Erase")
    figure.plot.click()
    settle()
    pd.testing.assert_frame_equal(lab.points, erased)
    figure.press("Brush")
    figure.paint(0.5, 0.5, count=3)
    settle()
    painted = lab.points
    assert painted.index.tolist() == [*erased.index, *range(-1, 17 - len(painted), -1)]

    lab.points = points[:5]
    settle()
    for button, expected in (("Undo", painted), ("Undo", erased), ("Undo", frame), ("Redo", erased)):
        figure.press(button)
        settle()
        pd.testing.assert_frame_equal(lab.points, expected, check_index_type=False)


@pytest.mark.parametrize("name", sorted(path.name for path in FROZEN.glob("v*.json") if "numbers" not in path.name))
def test_python_reads_a_scene_file_as_the_page_does(page, url, name):
    path = FROZEN / name
    host, figure = show(page, Lab(path))

    def at_rest(action):
        figure.ask(f"void (window.rested = false, {action}.then(() => (window.rested = true)))", scene)
        host.serve_until(lambda: page.evaluate("rested"))
        return figure.scene

    scene = json.loads(path.read_text("utf-8"))
    by_python, by_page = at_rest("el.ready"), at_rest("el.load(arg)")
    assert by_python == by_page


def test_a_scene_saved_under_each_algorithm_opens_where_it_stood(page, url, tmp_path):
    lab = Lab(np.random.default_rng(0).uniform(size=(60, 2)), k=2, start="points")
    host, figure = show(page, lab)
    for algorithm in ("kmeans", "kmedoids", "variational"):
        lab.settings["algorithm"] = algorithm
        lab.step()
        host.serve_until(lambda: figure.ask("el.result?.objective") == pytest.approx(lab.result.objective))
        (tmp_path / "scene.json").write_text(json.dumps(figure.scene))
        opened = Lab(tmp_path / "scene.json").result
        assert (opened.iterations, opened.objective) == (1, pytest.approx(lab.result.objective, rel=1e-12))
