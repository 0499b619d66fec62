"""The lab in JupyterLab and in Notebook."""

import json
import os
import re
import signal

import pytest
from playwright.sync_api import expect

from bundling.stages import ROOT
from compat.notebooks.jupyter import KERNEL, SET_UP


@pytest.mark.parametrize("app", ["lab", "notebook"])
def test_painting_reaches_python_and_python_moves_the_picture(notebook, app):
    book = notebook(SET_UP, "lab = Lab(k=2); lab", app=app)
    figure = book.figure()
    figure.paint(0.4, 0.4)
    figure.paint(0.6, 0.6)
    figure.ready().press("Step")
    figure.wait_until("el.result?.iterations === 1")
    book.wait_until("lab.result and lab.result.iterations == 1")
    assert book.value("lab.points.tolist()") == figure.scene["points"]
    assert book.value("lab.result.objective") == pytest.approx(figure.result["objective"], rel=1e-12)

    book.run("lab.points = pd.DataFrame(X, columns=['mass', '<b>height']); lab.settings['k'] = 3; lab.step(4)")
    figure.wait_until("el.result?.iterations === 4 && el.result.k === 3")
    assert figure.scene["columns"] == ["mass", "<b>height"]
    expected = book.value("em_core.fit(X, 3, start='kmeans', max_iter=4).objective")
    assert figure.result["objective"] == pytest.approx(expected, rel=1e-12)

    figure.choose("Algorithm", "k-means")
    book.wait_until("lab.settings['algorithm'] == 'kmeans'")
    assert book.value("lab.result.objective") == pytest.approx(figure.result["objective"], rel=1e-12)


def test_two_labs_are_independent_and_survive_a_reload(notebook, page):
    book = notebook(SET_UP, "a = Lab(X, k=2); a", "b = Lab(X[::2] * 10, k=3); b")
    for index in (0, 1, 0):
        book.figure(index).ask("el.step()")
    book.wait_until("(a.result.iterations, b.result.iterations) == (2, 1)")
    book.command("docmanager:save")
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    page.reload()
    for index, name in enumerate("ab"):
        assert book.figure(index).result["objective"] == pytest.approx(book.value(f"{name}.result.objective"))
    stored = "async () => [Object.keys(localStorage), (await indexedDB.databases()).map((it) => it.name)].join()"
    assert "em-lab" not in page.evaluate(stored)
    assert page.evaluate("navigator.serviceWorker.getRegistrations()") == []


def test_every_tab_and_dialog_works_and_no_code_is_run(notebook, page):
    book = notebook(SET_UP, "lab = Lab(X, k=2); lab.step(3); lab")
    figure = book.figure()
    names = figure.element.get_by_role("tab").all_inner_texts()
    assert "Explain" in names and "Code" not in names
    for name in names:
        expect(figure.tab(name)).not_to_contain_text(re.compile("Loading|could not be fetched"))
        expect(figure.ready().element.get_by_role("alert")).to_have_count(0)

    figure.press("Share")
    expect(figure.element.get_by_role("dialog")).to_contain_text("runs in a notebook")
    scene = json.loads(figure.download(figure.button("Save scene file")))
    assert scene["points"] == book.value("X.tolist()")
    figure.press("Close")
    book.run(f"open('saved.json', 'w').write({json.dumps(scene)!r}); again = Lab('saved.json')")
    assert book.value("again.result.objective") == pytest.approx(figure.result["objective"], rel=1e-12)

    def open_file(name, text):
        figure.press("Open")
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        figure.element.locator("input[type=file]").set_input_files(file)

    open_file("scene.json", json.dumps({**scene, "points": scene["points"][:99], "code": {"source": "ran = True"}}))
    book.wait_until("len(lab.points) == 99")
    assert not book.value("'ran' in globals()")
    open_file("sizes.csv", "width;depth\n" + "".join(f"{i},5;{i * i % 17}\n" for i in range(30)))
    figure.element.locator(".foot .primary").click()
    book.wait_until("lab.result.columns == ('width', 'depth') and lab.points[1, 0] == 1.5")


def test_keys_scrolling_and_theme_stay_the_notebooks(notebook, page):
    book = notebook(SET_UP, "lab = Lab(X, k=2); lab", "'next'", "print('\\n' * 90)")
    figure = book.figure()
    top = figure.plot.bounding_box()["y"]
    page.mouse.move(*figure.at(0.5, 0.5))
    page.mouse.wheel(0, 120)
    figure.wait_until("el.shadowRoot.querySelector('[part=plot]').getBoundingClientRect().y < arg - 50", top)

    # In the notebook, B adds a cell and M makes this one Markdown.
    page.mouse.click(*figure.at(0.1, 0.9))
    for key in "bm.":
        page.keyboard.press(key)
    figure.wait_until("el.result?.iterations === 1")
    expect(page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(4)
    book.run("old = lab")
    page.keyboard.press("Shift+Enter")
    book.wait_until("lab is not old")
    assert book.value("len(old.points)") == 300

    root = book.figure().element.locator(".root")
    for theme in ("Dark", "Light", "Dark"):
        book.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(root).to_have_attribute("data-theme", theme.lower())


def test_a_busy_kernel_and_a_restarted_one_are_said_plainly(notebook, page, server):
    book = notebook(SET_UP, "lab = Lab(X, k=2); lab")
    figure = book.figure()
    # A kernel that is stopped is as silent as one that is busy, whether or not it has threads for widgets.
    pid = book.value("__import__('os').getpid()")
    os.kill(pid, signal.SIGSTOP)
    try:
        figure.press("Step")
        expect(figure.element).to_contain_text("Waiting for the kernel")
    finally:
        os.kill(pid, signal.SIGCONT)
    figure.wait_until("el.result?.iterations === 1")
    expect(figure.element).not_to_contain_text("Waiting for the kernel")

    page.evaluate(f"{KERNEL}.restart()")
    expect(figure.element.get_by_role("alert")).to_contain_text("kernel was restarted")
    assert len(figure.scene["points"]) == 300


@pytest.mark.parametrize("shape", [(140_000, 10), (1_000_000, 5)], ids=str)
def test_a_table_up_to_the_limit_goes_both_ways_on_one_connection(notebook, page, shape):
    book = notebook(SET_UP, f"big = random.normal(size={shape}); lab = Lab(big, k=2, start='points'); lab")
    reconnections = []
    page.on("websocket", lambda line: "/kernels/" in line.url and reconnections.append(line.url))
    figure = book.figure()
    figure.ask("el.step(2)")
    book.wait_until("lab.result.iterations == 2")
    assert figure.ask("el.result.objective") == pytest.approx(book.value("lab.result.objective"), rel=1e-12)

    book.run("lab.points = X")
    figure.wait_until("el.result?.n === 300")
    figure.press("Undo")
    book.wait_until("np.array_equal(lab.points, big)")
    figure.wait_until("el.result?.n === arg", shape[0])
    assert not reconnections


def test_a_large_file_opened_in_the_page_reaches_python(notebook, tmp_path):
    book = notebook(SET_UP, "lab = Lab(X, k=2); lab")
    figure, path = book.figure(), tmp_path / "large.csv"
    book.run(
        f"big = pd.DataFrame(random.normal(size=(400_000, 2)), columns=['a', 'b']); big.to_csv('{path}', index=False)"
    )
    assert path.stat().st_size > 10 * 2**20
    figure.press("Open")
    figure.element.locator("input[type=file]").set_input_files(path)
    figure.element.locator(".foot .primary").click()
    book.wait_until("np.array_equal(lab.points, big)")


def test_labels_join_back_after_erasing_painting_a_reload_and_undo(notebook, page):
    made = "frame = pd.DataFrame(np.tile(X, (2, 1)), columns=['a', 'b'], index=[f'row {i}' for i in range(600)])"
    book = notebook(SET_UP, f"{made}; lab = Lab(frame, k=2); lab")
    figure = book.figure()
    figure.press("Erase")
    figure.plot.click()
    book.wait_until("len(lab.points) < 600")
    assert book.value("lab.points.equals(frame.loc[lab.points.index])")
    book.run("erased = lab.points")

    book.save()
    page.reload()
    figure = book.figure()
    figure.press("Brush")
    figure.paint(0.1, 0.9, count=3)
    book.wait_until("len(lab.points) > len(erased)")
    assert book.value("lab.points[:len(erased)].equals(erased) and lab.points.index[len(erased)] == 'new 1'")
    figure.press("Undo")
    book.wait_until("lab.points.equals(erased)")


def test_the_example_runs_and_shows_a_diagnosis(notebook, page):
    book = notebook(content=(ROOT / "examples" / "lab.ipynb").read_text("utf-8"))
    page.wait_for_function("jupyterapp.shell.currentWidget.content.widgets.at(-1).model.executionCount")
    page.evaluate("(it) => jupyterapp.shell.currentWidget.content.scrollToItem(it)", 99)
    expect(page.get_by_role("note")).to_contain_text("held up by the ridge")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    assert book.figure(-1).result["log_likelihood"] == pytest.approx(book.value("model.score(typed) * len(typed)"))
    page.get_by_role("note").scroll_into_view_if_needed()
