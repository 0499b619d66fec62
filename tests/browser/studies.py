"""What the tests of Restarts and of Choose k share."""

import json
import random

from playwright.sync_api import expect

from tests.browser.figure import Figure

COUNT_REQUESTS = """
    window.studyRequests = 0;
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
        if (/"op":"(restarts|selection)\\./.test(message?.request)) window.studyRequests++;
        return post.call(this, message, ...rest);
    };
"""


def open_article(page, site, serve, attributes, gap=0):
    """A page with one figure, `gap` pixels down, that counts the studies' requests to Python."""
    text = f"""<!doctype html><html lang="en"><title>Article</title>
        <meta name="viewport" content="width=device-width"><script type="module" src="{site}em-lab.js"></script>
        <main style="max-width: 700px; padding-top: {gap}px"><em-lab {attributes}></em-lab></main>"""
    page.add_init_script(COUNT_REQUESTS)
    page.goto(serve({"index.html": text}).url)
    return Figure(page).ready()


def requests_during_a_run(figure):
    """How many requests the studies make while the plot's own run takes many turns with the worker."""

    def count_after_some_turns():
        for iteration in (1, 0) * 3:
            figure.ask("el.seek(arg)", iteration)
            figure.ask("new Promise(requestAnimationFrame)")
        return figure.ask("studyRequests")

    # A slice that was under way takes a few requests to finish.
    before = count_after_some_turns()
    return count_after_some_turns() - before


def wait_until_done(figure):
    expect(figure.button("Done")).to_be_visible(timeout=180_000)


def load_many(figure, points, **settings):
    """As text, which crosses to the browser far faster than Playwright's own encoding of a long list."""
    figure.ask("el.load(JSON.parse(arg))", json.dumps({"version": 1, "points": points, "settings": settings}))


def blobs(rows, *centres):
    rng = random.Random(0)
    return [[round(rng.gauss(value, 1), 4) for value in centres[row % len(centres)]] for row in range(rows)]
