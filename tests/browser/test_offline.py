"""The offline copy: made after one visit, replaced whole, and kept away from all that is not the site's own."""

import threading
import time

import pytest
from playwright.sync_api import expect

from bundling.offline import with_offline_copy
from em_core.cli.serve import LabServer
from em_core.cli.site import OFFLINE_WORKER
from tests.browser.coding import Coding
from tests.browser.dialogs import give, plot
from tests.browser.figure import Figure
from tests.browser.servers import CORS

# The page waits for three quiet seconds before it makes its copy. These tests need not.
HURRY = "{ const real = setTimeout; setTimeout = (call, ms, ...rest) => real(call, ms === 3000 ? 0 : ms, ...rest) }"
NOTE_REGISTRATIONS = """if (isSecureContext) {
  window.registered = [];
  const { register } = ServiceWorkerContainer.prototype;
  ServiceWorkerContainer.prototype.register = function (...given) {
    registered.push(given[0]);
    return register.apply(this, given);
  };
}"""
FETCH = "(url) => fetch(url).then((response) => response.ok ? response.text() : response.status, () => 'no network')"
UPDATE = """async () => {
  const registration = await navigator.serviceWorker.ready;
  await registration.update();
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (!["activated", "redundant"].includes(worker.state)) await new Promise((done) => (worker.onstatechange = done));
  return worker.state;
}"""


@pytest.fixture
def page(new_page):
    page = new_page(service_workers="allow")
    page.context.add_init_script(HURRY + NOTE_REGISTRATIONS)
    return page


@pytest.fixture
def release(site_files):
    """`release(name)` is a site of one page, with the real scripts for the offline copy, and three files of its own."""
    script = next(path for path in site_files if path.startswith("assets/page-offline-"))
    scripts = {path: text for path, text in site_files.items() if path.startswith("assets/part-") and len(text) < 20e3}

    def make(name):
        html = f'<!doctype html><head><title>{name}</title><script type="module" src="{script}"></script></head>'
        own = {f"assets/{part}-{name}.bin": f"{part} {name}".encode() for part in ("early", "later", "large")}
        files = {**scripts, script: site_files[script], **own, "index.html": html.encode(), "em-lab.js": b""}
        return with_offline_copy(files, large=[f"assets/large-{name}.bin"])

    return make


def cut(server):
    """Drop every connection. The browser's own switch for this does not reach all workers."""
    server.intercept = lambda _path, _handler: True


def visit(page, url):
    page.goto(url)
    page.wait_for_function("navigator.serviceWorker.controller?.state === 'activated'")


def until(page, promise):
    """Playwright's own wait would take any promise for true."""
    deadline = time.monotonic() + 30
    while not page.evaluate(f"{promise}.then(Boolean)"):
        assert time.monotonic() < deadline, promise
        page.wait_for_timeout(20)


def caches(page):
    return page.evaluate("caches.keys()")


def settle(page):
    """Outlast a timer that the page set as it loaded, and the look-up that follows it."""
    page.evaluate("new Promise((done) => setTimeout(done, 300)).then(() => navigator.serviceWorker.getRegistrations())")


def test_after_one_visit_the_lab_and_the_articles_work_with_no_network(page, serve, site_files):
    server = serve(site_files, CORS, "/courses/em/")
    visit(page, server.url)
    archives = [at for at, path in enumerate(server.requests) if path.startswith("assets/libraries-")]
    assert archives[0] < server.requests.index(OFFLINE_WORKER)
    cut(server)

    # The page that made the copy goes on, with parts that it has never fetched.
    lab = Figure(page).ready()
    give(lab, "table.csv", "Größe;Maß\n1,5;2\n3;4,5\n5;1\n2;7\n".encode("cp1252"))
    assert plot(lab)["points"][0] == [1.5, 2]

    page.goto(f"{server.url}course.html")
    page.locator("#chapter-1 img").evaluate("(picture) => picture.decode()")
    page.goto(f"{server.url}learn")
    expect(page.locator("math").first).to_be_visible()
    assert page.evaluate("document.fonts.ready.then((all) => [...all].every((font) => font.status !== 'error'))")
    # This figure's curves come from the part of the core that is fetched after the first step.
    bound = page.locator("em-lab[controls*=why-bound]")
    bound.scroll_into_view_if_needed()
    Figure(page, bound).ask("el.step()")
    expect(bound.locator(".why-drawing svg").first).to_be_visible()
    page.goto(f"{server.url}beyond.html#top")
    coins = Figure(page, page.locator("em-lab[preset=two-coins]"))
    assert coins.ask("(await el.step(2), el.result)") == coins.result
    assert coins.result["iterations"] == 2

    page.goto(f"{server.url}?from=a-bookmark")
    lab = Figure(page).ready()
    lab.ask("el.setAttribute('preset', 'two-coins')")
    lab.wait_until("el.scene.settings.family === 'binomial'")
    lab.ask("el.step()")
    assert lab.result["iterations"] == 1
    lab.tab("Code")
    assert Coding(lab).run_to_end()["status"] == "converged"

    needed = [path for path in site_files if path.startswith("assets/") and "element-classic" not in path]
    assert all(page.evaluate("(paths) => Promise.all(paths.map(async (it) => (await fetch(it)).ok))", needed))


def test_a_new_release_replaces_the_copy_and_an_open_page_keeps_its_own(page, serve, release):
    server = serve(release("one"))
    visit(page, server.url)
    first = caches(page)

    server.files = release("two")
    server.requests.clear()
    second = page.context.new_page()
    second.goto(server.url)
    assert second.title() == "two"
    assert second.evaluate(UPDATE) == "activated"
    assert not [path for path in server.requests if path.startswith("assets/part-")], "Unchanged files came again"

    cut(server)
    assert page.evaluate(FETCH, "assets/later-one.bin") == "later one"
    page.reload()
    assert page.title() == "two"
    assert page.evaluate(FETCH, "assets/later-two.bin") == "later two"
    until(page, "caches.keys().then((names) => names.length === 1)")
    assert caches(page) != first


def test_an_update_that_is_not_whole_leaves_the_old_release(page, serve, release):
    one, two = release("one"), release("two")
    server = serve(one)
    visit(page, server.url)
    later = "assets/later-two.bin"
    faults = [
        (later, lambda handler: handler.reply("Not found", 404)),
        (later, lambda handler: handler.reply(two[later][:4])),
        (later, lambda handler: handler.reply("<!doctype", headers={"Content-Type": "text/html"})),
        (later, lambda _: True),
        ("index.html", lambda handler: handler.reply(one["index.html"])),
    ]
    server.files = two
    for broken, reply in faults:
        server.intercept = lambda path, handler, broken=broken, reply=reply: path == broken and reply(handler)
        assert page.evaluate(UPDATE) == "redundant"
        cut(server)
        page.reload()
        assert (page.title(), page.evaluate(FETCH, "assets/later-one.bin")) == ("one", "later one")
        settle(page)

    server.intercept = None
    assert page.evaluate(UPDATE) == "activated"
    server.intercept = lambda _, handler: handler.reply("Down for repair", 503)
    page.reload()
    assert page.title() == "two"


def test_other_copies_and_other_sites_of_the_origin_are_left_alone(page, serve, release):
    inner = {f"old/{path}": content for path, content in release("inner").items()} | {"blog.html": "<title>blog"}
    server = serve(release("one") | inner)
    visit(page, f"{server.url}old/index.html")
    page.evaluate("caches.open('blog').then((cache) => cache.put('/post', new Response('kept')))")
    others = caches(page)
    visit(page, server.url)
    page.goto(f"{server.url}blog.html")
    server.files = release("two") | inner
    assert page.evaluate(UPDATE) == "activated"
    until(page, "caches.keys().then((names) => names.length === 3)")
    assert caches(page)[:2] == others

    cut(server)
    assert page.evaluate(FETCH, "blog.html") == "no network"
    page.goto(f"{server.url}old/")
    assert (page.title(), page.evaluate(FETCH, "assets/later-inner.bin")) == ("inner", "later inner")


def test_the_service_worker_of_another_site_in_the_same_folder_stays(page, serve, release):
    server = serve(release("one") | {"blog.html": "<title>blog", "blog.js": ""})
    page.goto(f"{server.url}blog.html")
    page.evaluate("navigator.serviceWorker.register('blog.js').then(() => navigator.serviceWorker.ready)")
    page.goto(server.url)
    settle(page)
    assert page.evaluate("registered") == []


def test_a_copy_that_was_emptied_is_made_again(page, serve, release):
    server = serve(release("one"))
    visit(page, server.url)
    page.evaluate("caches.keys().then(([name]) => caches.delete(name))")
    page.reload()
    until(page, "caches.match('index.html')")
    cut(server)
    page.reload()
    assert page.evaluate(FETCH, "assets/later-one.bin") == "later one"


def test_a_metered_connection_pays_only_once_python_is_wanted_and_not_for_the_code_tab(
    page, serve, site_files, engine_path
):
    page.context.add_init_script("Object.defineProperty(navigator, 'connection', { value: { type: 'cellular' } })")
    script = next(path for path in site_files if path.startswith("assets/page-offline-"))
    server = serve(site_files | {"text.html": f'<script type="module" src="{script}"></script>'})
    page.goto(f"{server.url}text.html")
    settle(page)
    assert page.evaluate("registered") == []

    page.evaluate("(path) => import(path).then(({ engine }) => engine.start())", f"./{engine_path}")
    page.wait_for_function("navigator.serviceWorker.controller")
    numpy = next(path for path in site_files if "/numpy-" in path)
    assert numpy not in server.requests
    assert any(path.startswith("assets/extras-") for path in server.requests)
    page.evaluate("(url) => fetch(url).then((response) => response.blob()).then(() => {})", numpy)
    until(page, f"caches.match('{numpy}')")


def test_an_embed_installs_nothing(page, serve, site_files, release):
    small = {f"small/{path}": content for path, content in release("one").items()}
    host = """<script type="module" src="em-lab.js"></script><em-lab preset="overlap"></em-lab>
        <iframe src="embed.html"></iframe><iframe src="small/index.html"></iframe>"""
    server = serve(site_files | small | {"post.html": host})
    page.goto(f"{server.url}post.html")
    Figure(page).ready()
    settle(page)
    assert [frame.evaluate("registered") for frame in page.frames] == [[], [], []]
    assert caches(page) == []


def test_the_local_server_leaves_no_copy_in_the_browser(page, watch, release):
    with LabServer(0, release("one"), b"private") as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        watch.allow(url := f"http://127.0.0.1:{server.server_address[1]}/")
        page.goto(url)
        page.wait_for_function("registered.length")
        settle(page)
        until(page, "navigator.serviceWorker.getRegistrations().then((all) => !all.length)")
        assert caches(page) == []
        server.shutdown()
