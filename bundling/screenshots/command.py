"""Write contact sheets of the tabs, the dialogs and the articles' figures, on each screen and in each theme."""

import argparse
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page, sync_playwright

from bundling.browser import launch_browser
from bundling.catalogue import Panel, list_panels
from bundling.screenshots.panels import SCREENS, open_panel, wait_until_drawn
from bundling.screenshots.sheets import Shot, write_sheets
from bundling.site import build_site
from bundling.stages import BUILD, ROOT
from em_core.cli.serve import LabServer

Theme = Literal["light", "dark"]
THEMES: tuple[Theme, ...] = ("light", "dark")
EXAMPLES = ROOT / "web" / "generated" / "presets.json"
# The shot of a figure that is taller than the window comes out shifted.
ARTICLE_WINDOW_HEIGHT = 2400
# Where the plot stays pinned, as on a phone, a reader scrolls the tabs up to it.
IS_STICKY = "(pinned) => getComputedStyle(pinned).position === 'sticky'"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python build.py screenshots", description=__doc__)
    parser.add_argument(
        "parts",
        metavar="PART",
        nargs="*",
        help="tabs, dialogs or articles, or one of them, such as choose-k, share or learn (default: all)",
    )
    parser.add_argument("--screen", choices=SCREENS, help="only this screen")
    parser.add_argument("--theme", choices=THEMES, help="only this theme")
    parser.add_argument("--example", metavar="ID", help="the example that the lab shows, such as waiting-times")
    parser.add_argument("--out", metavar="DIR", type=Path, default=BUILD / "screenshots", help="where to write")
    return parser


def run(arguments: list[str]) -> int:
    parser = make_parser()
    given = parser.parse_args(arguments)
    if given.out.is_file():
        parser.error(f"{given.out} is a file. Name a folder.")
    site = build_site()
    panels = list_panels()
    articles = [name.removesuffix(".html") for name in site if name.endswith(".html") and b"<figure" in site[name]]

    known = ["tabs", "dialogs", "articles", *(panel.id for panel in panels), *articles]
    for part in given.parts:
        if part not in known:
            parser.error(f"There is no part {part!r}. Choose from: {', '.join(known)}.")
    examples = [example["id"] for example in json.loads(EXAMPLES.read_text("utf-8"))]
    if given.example and given.example not in examples:
        parser.error(f"There is no example {given.example!r}. Choose from: {', '.join(examples)}.")
    wanted = set(given.parts or known)
    panels = [panel for panel in panels if wanted & {f"{panel.kind}s", panel.id}]
    articles = [article for article in articles if wanted & {"articles", article}]

    given.out.mkdir(parents=True, exist_ok=True)
    screens = [given.screen] if given.screen else list(SCREENS)
    themes = [given.theme] if given.theme else list(THEMES)
    with serving(LabServer(0, site, None)) as url, sync_playwright() as playwright:
        browser = launch_browser(playwright)
        for screen, theme in product(screens, themes):
            with new_page(browser, screen, theme) as page:
                groups = shoot_panels(page, url, panels, given.example)
                page.set_viewport_size({"width": SCREENS[screen][0], "height": ARTICLE_WINDOW_HEIGHT})
                groups |= {article: shoot_figures(page, f"{url}{article}.html") for article in articles}
            for group, shots in groups.items():
                for path in write_sheets(shots, given.out, f"{group}-{screen}-{theme}"):
                    print(f"Wrote {path}", flush=True)
    return 0


@contextmanager
def serving(server: LabServer) -> Iterator[str]:
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def new_page(browser: Browser, screen: str, theme: Theme) -> Iterator[Page]:
    width, height = SCREENS[screen]
    with browser.new_context(
        viewport={"width": width, "height": height},
        color_scheme=theme,
        has_touch=screen == "phone",
        is_mobile=screen == "phone",
        reduced_motion="reduce",
        service_workers="block",
    ) as context:
        yield context.new_page()


def shoot_panels(page: Page, url: str, panels: list[Panel], example: str | None) -> dict[str, list[Shot]]:
    """Shoot the first screen, and then the screen with each panel open on a run that has ended."""
    groups: dict[str, list[Shot]] = {"tabs": [], "dialogs": []}
    if not panels:
        return groups
    page.goto(url)
    figure = page.locator("em-lab").first
    wait_until_drawn(figure)
    if example:
        figure.evaluate("(figure, id) => figure.setAttribute('preset', id)", example)
        wait_until_drawn(figure)
    if any(panel.kind == "tab" for panel in panels):
        groups["tabs"].append(Shot("The first screen", page.screenshot()))
    figure.evaluate("(figure) => figure.step(1000)")
    for panel in panels:
        open_panel(figure, panel)
        wait_until_drawn(figure)
        if panel.kind == "tab" and figure.locator(".pinned").evaluate(IS_STICKY):
            figure.locator(".tabs").evaluate("(tabs) => tabs.scrollIntoView()")
        groups[f"{panel.kind}s"].append(Shot(panel.label, page.screenshot()))
    return groups


def shoot_figures(page: Page, url: str) -> list[Shot]:
    page.goto(url)
    shots = []
    for number, figure in enumerate(page.locator("figure:visible").all(), start=1):
        figure.scroll_into_view_if_needed()
        for live in figure.locator("em-lab").all():
            wait_until_drawn(live)
        shots.append(Shot(f"{number}. {figure.get_attribute('id') or ''}", figure.screenshot()))
    return shots
