"""How a reader opens each of the lab's tabs and dialogs."""

import re

from playwright.sync_api import Locator, expect

from bundling.catalogue import Panel

SCREENS = {"desktop": (1280, 800), "phone": (390, 844)}

TWO_FRAMES = "() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
AWAITED = re.compile("Working…|appears once Python")
# Long enough for a tab's first study on a busy machine.
WORK_TIMEOUT_MS = 90_000


def open_panel(figure: Locator, panel: Panel) -> Locator:
    """Open a panel of the whole lab with clicks, wait until its code has arrived, and return its body."""
    dialog = figure.locator("dialog[open]")
    if dialog.is_visible():
        dialog.locator("> .dialog-head").get_by_role("button", name="Close").click()
        expect(dialog).to_be_hidden()
    if panel.kind == "tab":
        figure.locator(f"#tab-{panel.id}").click()
        body = figure.locator(f'.tab-body[data-tab="{panel.id}"]')
    else:
        opener = figure.locator(".header").get_by_role("button", name=panel.label, exact=True)
        if not opener.is_visible():
            figure.locator(".header .more > summary").click()
        opener.click()
        body = figure.locator(f'dialog[data-dialog="{panel.id}"] > .dialog-body')
    expect(body).to_be_visible()
    expect(body.get_by_text("Loading…", exact=True)).to_have_count(0, timeout=WORK_TIMEOUT_MS)
    figure.evaluate(TWO_FRAMES)
    return body


def wait_until_drawn(figure: Locator) -> None:
    """Wait until Python has answered all that the figure has asked, and the answers are on the screen."""
    figure.evaluate("(figure) => figure.ready")
    figure.evaluate(TWO_FRAMES)
    stop = figure.get_by_role("button", name="Stop", exact=True, disabled=False)
    working = figure.locator('[aria-busy="true"]').or_(figure.get_by_text(AWAITED)).or_(stop)
    # One answer may lead to the next question, with an idle frame between them.
    for _ in range(2):
        expect(working.filter(visible=True)).to_have_count(0, timeout=WORK_TIMEOUT_MS)
        figure.evaluate(TWO_FRAMES)
