"""The site on a host that drops or adds a final slash, and drops the query when it redirects, as npm's `serve` does."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from em_core.cli.runtime import runtime_of
from tests.browser.dialogs import copied
from tests.browser.figure import Figure
from tests.browser.hosting import HEAD, SAVED, SAVED_LINK, wait_for_picture, wait_for_points
from tests.browser.servers import CORS

FAITHFUL_ROWS = 272


@pytest.fixture
def host(serve, site_files):
    """`host(ending)` serves the site, less Python, in /lab. It redirects each page to its bare name and `ending`."""

    def start(ending="", files=site_files, keeps_query=False):
        server = serve(files, CORS, "/lab/")

        def intercept(name, handler):
            address = urlsplit(handler.path)
            bare = re.sub(r"(/index)?(\.html)?/?$", "", address.path)
            page = f"{bare.removeprefix('/lab').lstrip('/') or 'index'}.html"
            if not bare.startswith("/lab") or page not in server.files:
                return name.startswith("assets/worker-") and server.closing.wait()
            if address.path == bare + ending:
                return handler.reply(server.files[page], headers={"Content-Type": "text/html"})
            query = f"?{address.query}" if keeps_query and address.query else ""
            return handler.reply("", 301, {"Location": bare + ending + query})

        server.intercept = intercept
        return server

    return start


def in_frame(page, server, markup):
    server.files["post.html"] = HEAD + markup
    page.goto(f"{server.url}post.html")
    return Figure(page, page.frame_locator("iframe").locator("em-lab:defined"))


def wait_for_faithful(figure):
    figure.wait_until("el.scene?.points.length === arg", FAITHFUL_ROWS)


@pytest.mark.parametrize("whole", [True, False])
def test_the_lab_opens_links_without_its_final_slash(page, host, site_files, whole):
    server = host(files=site_files if whole else runtime_of(site_files))
    page.goto(server.url + SAVED_LINK)
    wait_for_points(Figure(page), SAVED["points"])
    assert urlsplit(page.url).path == "/lab/"
    expect(page.get_by_text("add one")).to_be_hidden()
    with page.expect_event("load"):
        page.evaluate("location.hash = 'preset=faithful'")
    wait_for_faithful(Figure(page))


def test_a_lab_whose_inline_script_is_forbidden_asks_for_the_slash(page, host):
    server = host()
    server.headers["Content-Security-Policy"] = "script-src 'self'"
    page.goto(server.url)
    expect(page.get_by_text("does not end in a slash")).to_be_in_viewport()


@pytest.mark.parametrize("ending", ["", "/"])
def test_an_article_has_its_figures_and_its_link_opens_the_exercise(page, host, ending):
    page.goto(host(ending).url + "learn.html")
    Figure(page).element.scroll_into_view_if_needed()
    wait_for_picture(Figure(page))
    page.get_by_role("link", name="the M-step", exact=True).click()
    expect(page.get_by_role("tab", name="Code")).to_have_attribute("aria-selected", "true")


@pytest.mark.parametrize(("ending", "sandbox"), [("", ""), ("/", 'sandbox="allow-scripts"')])
def test_the_iframe_that_share_writes_shows_its_example(page, serve, host, ending, sandbox):
    page.goto(host(ending).url + "#preset=faithful")
    lab = Figure(page)
    wait_for_faithful(lab)
    lab.press("Share")
    wait_for_faithful(in_frame(page, serve(), copied(lab, "Iframe snippet").replace("<iframe", f"<iframe {sandbox}")))


def test_an_iframe_with_a_query_keeps_its_options_in_a_page_of_the_same_origin(page, host):
    figure = in_frame(page, host(), '<iframe src="embed.html?preset=faithful&theme=dark"></iframe>')
    wait_for_faithful(figure)
    expect(figure.element).to_have_attribute("theme", "dark")


def test_elsewhere_it_shows_its_scene_or_says_how_to_mend_it_and_never_another_example(page, serve, host):
    blog, embed = serve(), host().url + "embed.html"
    figure = in_frame(page, blog, f'<iframe src="{embed}?preset=faithful#?secret=Ab3" width=700 height=530></iframe>')
    expect(figure.element.get_by_role("alert").filter(has_text='to "embed.html#"')).to_be_in_viewport()
    assert not figure.scene["points"]
    wait_for_faithful(in_frame(page, blog, f'<iframe src="{embed}#preset=faithful#?secret=Ab3"></iframe>'))
    wait_for_points(in_frame(page, blog, f'<iframe src="{embed}?theme=dark{SAVED_LINK}"></iframe>'), SAVED["points"])


def test_an_iframe_with_no_options_shows_the_default_where_the_host_keeps_queries(page, serve, host):
    figure = in_frame(page, serve(), f'<iframe src="{host(keeps_query=True).url}embed.html"></iframe>')
    figure.wait_until("el.scene?.points.length > 0")


def test_the_address_of_a_scene_file_is_not_taken_for_a_packed_scene(page, host):
    server = host()
    server.files["scene.json"] = json.dumps(SAVED)
    page.goto(server.url + "embed.html#src=scene.json%3Fa%3D1%26s%3D2")
    wait_for_points(Figure(page), SAVED["points"])
