"""Code in somebody's page: it waits for Run, is cut off from that page, and can always be stopped."""

import json
import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.coding import START_MS, Coding
from tests.browser.figure import Figure, axe_violations
from tests.code_tab.texts import MEAN, PLAIN, edited

POINTS = [[0.1 * i, 0.3 * (i % 3) + 0.05 * (i % 2)] for i in range(10)]

# Says what it can see of the page that it came with, and asks that page's own server for one file.
CURIOUS = """
import js
from pyodide.ffi import JsException

def attempt(name, action):
    try:
        print(name, action())
    except (AttributeError, JsException):
        print(name, "refused")

def get(url):
    request = js.XMLHttpRequest.new()
    request.open("GET", url, False)
    request.send()
    return request.responseText

attempt("origin", lambda: js.origin)
attempt("cookie", lambda: js.document.cookie)
attempt("localStorage", lambda: js.localStorage.length)
attempt("indexedDB", lambda: js.indexedDB.open("em-lab"))
attempt("private", lambda: get("HOST/private.txt"))
"""


def scene(source):
    return {"version": 1, "points": POINTS, "settings": {"k": 2}, "code": {"source": source}}


def article(script):
    return f"""<!doctype html><html lang="en"><title>A post</title><script type="module" src="{script}"></script>
        <main><em-lab src="scene.json" controls="transport chart code"></em-lab>
        <em-lab controls="transport"></em-lab>"""


def test_code_from_a_scene_waits_for_run_sees_nothing_of_the_page_and_stops_at_once(page, serve, site_files):
    # The site and the post share a plain file server, which sends no CORS header. Git has given the scripts CRLF.
    scripts = {
        path: text.replace(b"\n", b"\r\n") for path, text in site_files.items() if path.endswith((".js", ".mjs"))
    }
    host = serve(site_files | scripts | {"post.html": article("em-lab.js"), "private.txt": "a secret"})
    endless = edited(PLAIN, MEAN, "print('looping')\n        while True: pass") + CURIOUS.replace("HOST", host.origin)
    host.files["scene.json"] = json.dumps(scene(endless))
    page.goto(host.url + "post.html")
    page.evaluate("document.cookie = 'name=secret'; localStorage.name = 'secret'")
    figure, other = (Figure(page, element) for element in page.locator("em-lab").all())
    code = Coding(figure.ready())
    expect(page.get_by_text("This code came with the scene.")).to_be_visible()
    assert figure.ask("(await el.step(2), el.result.iterations)") == 2
    assert not [path for path in host.requests if "/code-" in path or path == "private.txt"]

    figure.press("Run")
    expect(code.output).to_contain_text("looping", timeout=START_MS)
    assert code.output.inner_text().splitlines() == [
        "origin null",
        *(f"{name} refused" for name in ("cookie", "localStorage", "indexedDB", "private")),
        "looping",
    ]
    # It could not read the answer, yet the request was made, as docs/reference/code.md warns.
    assert "private.txt" in host.requests
    assert other.ask("(await el.step(3), el.result.iterations)") == 3

    with next(worker for worker in page.workers if worker.url.startswith("data:text/javascript,import")).expect_event(
        "close"
    ):
        figure.press("Stop")
        expect(code.results).to_contain_text("Stopped.")
        assert figure.ask("(await el.step(1), el.result.iterations)") == 3
    assert (figure.scene["points"], figure.scene["code"]["source"]) == (POINTS, endless)

    code.write(PLAIN + "print('mine')")
    figure.press("Run")
    expect(code.output).to_have_text("mine", timeout=START_MS)
    expect(code.chip).to_be_visible()
    assert "your code" in figure.ask("(await el.step(1), el.result.notes.join())")
    figure.ask("el.load(arg)", scene(PLAIN + "print('theirs')"))
    assert "your code" not in figure.ask("(await el.step(1), el.result.notes.join())")
    expect(code.chip).to_have_count(0)
    expect(code.output).to_have_count(0)


def test_under_the_least_policy_the_editor_works_and_the_code_is_not_run(page, serve, site, watch):
    origin = "http://" + urlsplit(site).netloc
    policy = f"default-src 'none'; script-src {origin} 'wasm-unsafe-eval'; connect-src {origin} 'self'; "
    policy += f"worker-src blob: {origin}"
    files = {"index.html": article(site + "em-lab.js"), "scene.json": json.dumps(scene(PLAIN))}
    host = serve(files, {"Content-Security-Policy": policy})
    page.add_init_script(
        "blocked = []; addEventListener('securitypolicyviolation', (e) => blocked.push(e.effectiveDirective))"
    )
    page.goto(host.url)
    figure = Figure(page).ready()
    code = Coding(figure)
    code.editor.press("ControlOrMeta+End")
    page.keyboard.type("print('ran')")
    expect(page.locator(".cm-scroller")).to_have_css("display", "flex")
    assert "style-src" not in page.evaluate("blocked.join()")
    figure.press("Run")
    expect(code.results).to_contain_text(re.compile("was not run.*add data: to worker-src"))
    assert not [url for url in watch.requests if "/code-" in url and "/part-" not in url]

    # With that one word it runs, and the edit has survived the reload.
    host.headers["Content-Security-Policy"] = policy + " data:"
    page.reload()
    figure.wait_until("el.scene.code?.source.endsWith(arg)", "print('ran')")
    figure.press("Run")
    expect(code.output).to_have_text("ran", timeout=START_MS)
    assert axe_violations(page) == []
