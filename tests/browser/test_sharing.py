"""Links, scene files and the Share dialog."""

import json
from urllib.parse import quote

import numpy as np
from playwright.sync_api import expect

import em_core
from tests.browser.dialogs import copied
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import (
    FROZEN,
    HEAD,
    NUMBERS,
    SAVED,
    SAVED_LINK,
    article,
    assert_numbers,
    fragment_of,
    scene_in,
    wait_for_picture,
    wait_for_points,
)
from tests.browser.servers import CORS


def test_a_link_opened_in_a_fresh_browser_gives_the_same_numbers(new_page, site):
    lab = open_lab(new_page(permissions=["clipboard-read", "clipboard-write"]), site)
    lab.choose("Remedy", "Ridge")
    lab.paint(0.2, 0.8, 20)
    lab.ask("el.step(6)")
    scene, result = lab.scene, lab.result
    lab.press("Share")
    copied(lab, "Link")
    lab.press("Copy link")
    expect(lab.element.get_by_text("Copied.")).to_be_visible()
    link = lab.page.evaluate("navigator.clipboard.readText()")
    assert scene_in(link) == json.loads(lab.download(lab.button("Save scene file"))) == scene

    other = open_lab(new_page(), link)
    assert result["iterations"] == 6
    assert other.ask("el.result") == result
    assert other.scene == scene


def test_frozen_scenes_and_links_give_their_numbers(page, site, serve):
    files = {path.name: path.read_bytes() for path in FROZEN.glob("*.json")}
    sources = ["v1-saved.json", SAVED_LINK, "v1-kmeans.json", "v1-minimal.json"]
    body = "".join(f'<em-lab src="{src}"></em-lab>' for src in sources)
    page.goto(serve(files | {"index.html": article(site, body)}).url)
    saved, linked, kmeans, minimal = (Figure(page, element) for element in page.locator("em-lab").all())
    for figure in (saved, linked):
        assert_numbers(figure.result)
        whole = figure.scene
        for key in SAVED.keys() - {"version", "position", "settings", "unused"}:
            assert whole[key] == SAVED[key]
        assert whole["settings"].items() >= SAVED["settings"].items()
    assert_numbers(kmeans.result, "v1-kmeans")
    minimal.ask("el.step(500)")
    np.testing.assert_allclose(sorted(minimal.result["means"]), NUMBERS["v1-minimal"]["means"], rtol=1e-6)


def test_the_settings_of_a_saved_scene_run_the_same_fit_in_the_library():
    assert_numbers(em_core.fit(SAVED["points"], **SAVED["settings"] | {"max_iter": 4}).to_dict())


def test_links_survive_their_travels_and_bad_ones_lose_nothing(page, pythonless):
    page.goto(pythonless + "?preset=Faithful")
    lab = Figure(page)
    lab.wait_until("el.scene.points.length === 272")
    faithful = lab.scene["points"]

    middle = len(SAVED_LINK) // 2
    flipped = SAVED_LINK[:middle] + ("B" if SAVED_LINK[middle] == "A" else "A") + SAVED_LINK[middle + 1 :]
    for fragment, words in [
        (SAVED_LINK[:middle], "link is damaged"),
        (fragment_of(SAVED | {"version": 99}), "version 99, newer"),
        (SAVED_LINK[:-3], "link is damaged"),
        (fragment_of(" " * 40_000_000), "larger than the limit of 10 MB"),
        (flipped, "link is damaged"),
        (fragment_of(SAVED | {"settings": {"k": "<img src=x>"}}), 'the setting "k"'),
        ("#s=", "link is damaged"),
    ]:
        page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
        expect(lab.element.get_by_role("alert")).to_contain_text(words)
        lab.press("Dismiss")
        assert lab.scene["points"] == faithful

    for fragment in [
        SAVED_LINK + "#?secret=Ab3dE9",
        "#" + quote(SAVED_LINK[1:] + "#?secret=Ab3dE9", safe=""),
        SAVED_LINK[:70] + "%0D%0A" + SAVED_LINK[70:] + ").",
    ]:
        page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
        wait_for_points(lab, SAVED["points"])
        lab.press("Undo")
        assert lab.scene["points"] == faithful
        assert page.url == pythonless


def test_the_snippets_work_as_copied_and_hold_their_place_before_the_script_comes(new_page, serve, site_files):
    mirror = serve(site_files, CORS)
    name = '"><img src=x onerror=alert(1)> & </em-lab>'
    lab = open_lab(new_page(), mirror.url + fragment_of(SAVED | {"name": name}))
    lab.ask("el.addEventListener('em-step', () => { globalThis.heard = true; })")
    lab.press("Share")
    dialog = lab.element.get_by_role("dialog").first
    for extra in ("Chart", "Parameters"):
        dialog.get_by_role("checkbox", name=extra).check()
    preview = Figure(lab.page, dialog.locator("em-lab"))
    expect(preview.element.get_by_role("table")).to_be_visible()
    assert_numbers(preview.result)
    preview.ask("el.step()")
    assert lab.page.evaluate("globalThis.heard") is None
    assert not axe_violations(lab.page)
    body = f"{copied(lab, 'Script snippet')}{copied(lab, 'Iframe snippet')}<p id=after>After"
    host = serve({"index.html": f"{HEAD}<title>Host</title>{body}"})
    lab.page.close()

    for options in ({"viewport": (360, 2000), "touch": True}, {"viewport": (800, 1400)}):
        # Python need start only once for each snippet.
        held = options.get("touch")
        mirror.intercept = lambda path, _, held=held: held and "/worker-" in path and mirror.closing.wait()
        scriptless = new_page(java_script_enabled=False, **options)
        scriptless.goto(host.url)
        expect(scriptless.locator("em-lab")).to_contain_text(name)
        assert scene_in(scriptless.get_by_role("link").get_attribute("href"))["points"] == SAVED["points"]
        page = new_page(**options)
        page.goto(host.url)
        figures = [Figure(page), Figure(page, page.frame_locator("iframe").locator("em-lab"))]
        for figure in figures:
            wait_for_picture(figure)
            assert figure.element.locator(".stage").bounding_box()["height"] >= 270
            assert figure.element.locator(".frame").evaluate("(it) => it.scrollHeight <= it.clientHeight")
        assert page.locator("#after").bounding_box() == scriptless.locator("#after").bounding_box()
        assert page.locator("iframe").get_attribute("title").startswith(name)
    for figure in figures:
        assert_numbers(figure.result)


def test_the_dialog_offers_the_preset_the_file_and_a_way_round_the_clipboard(new_page, serve, pythonless):
    page = new_page(viewport=(390, 844), color_scheme="dark")
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto(pythonless)
    lab = Figure(page)
    lab.press("Share")
    expect(lab.element.get_by_text("runs on your own computer")).to_be_visible()
    lab.element.get_by_label("Address of the published site").fill("example.org/stats/index.html")
    script = lab.element.get_by_label("Script snippet")
    lab.wait_until(
        "el.shadowRoot.querySelector('#copy-script').value.includes(arg)", "https://example.org/stats/em-lab.js"
    )
    assert 'preset="three-clusters"' in script.input_value()
    lab.press("Copy script")
    expect(script).to_be_focused()
    assert script.evaluate("(it) => it.selectionEnd - it.selectionStart === it.value.length")
    expect(lab.element.get_by_text("Copy it with Ctrl+C")).to_be_visible()
    assert lab.element.get_by_role("dialog").first.evaluate("(it) => it.scrollWidth <= it.clientWidth")
    assert not axe_violations(page)

    points = np.random.default_rng(0).random((4000, 2)).tolist()
    page.evaluate("(fragment) => { location.hash = fragment; }", fragment_of({"version": 1, "points": points}))
    lab.wait_until("el.scene.points.length === 4000")
    lab.press("Share")
    expect(lab.element.get_by_text("too much for a link")).to_be_visible()
    expect(lab.button("Copy link")).to_have_count(0)
    lab.element.get_by_label("Address of the published site").fill("")
    saved = lab.download(lab.button("Save the file"))
    assert "src=em-lab-scene.json" in copied(lab, "Iframe snippet")
    page.goto(serve({"index.html": HEAD + copied(lab, "Script snippet"), "em-lab-scene.json": saved}).url)
    wait_for_points(Figure(page), points)


def test_loop_repeats_the_authors_run_unless_new_starts_are_asked_for(new_page, serve, pythonless):
    lab = Figure(new_page())
    lab.page.goto(pythonless)
    start = lab.scene["settings"]["start"]
    lab.press("Share")
    for name in ("Autoplay", "Loop"):
        lab.element.get_by_role("switch", name=name).check()
    lab.wait_until("/loop.*#s=/.test(el.shadowRoot.querySelector('#copy-script').value)")
    snippet = copied(lab, "Script snippet")
    lab.element.get_by_role("switch", name="New starts").check()
    expect(lab.element.get_by_text("Counting the runs that collapse")).to_be_visible()
    lab.element.get_by_label("Caption", exact=True).fill("This run finds all three.")
    expect(lab.element.get_by_role("switch", name="New starts")).to_have_count(0)

    page = new_page()
    page.goto(serve({"index.html": HEAD + snippet}).url)
    figure = Figure(page)
    figure.wait_until("el.result?.status === 'converged'")
    figure.wait_until("el.result?.iterations < 3")
    assert figure.scene["settings"]["start"] == start
