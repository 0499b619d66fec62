"""Studies on real extra workers. tests/web/spread.test.js has their deaths, and the rules for starting them."""

import re

from playwright.sync_api import expect

from em_core.settings.checked import make_settings
from em_core.studies.ratio_result import RatioTest
from em_core.studies.ratio_test import run_ratio_test
from tests.browser.figure import open_lab
from tests.browser.studies import blobs, load_many

NOTE_REPLICATES = """
    window.replicates = new Map();
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, ...rest) {
        const { replicate } = JSON.parse(message?.request ?? "{}");
        if (replicate !== undefined) replicates.set(this, (replicates.get(this) ?? new Set()).add(replicate));
        return post.call(this, message, ...rest);
    };
"""


def test_on_two_cores_a_second_worker_shares_the_ratio_test_and_the_numbers_are_the_librarys(new_page, site):
    page = new_page(cores=2)
    page.add_init_script(NOTE_REPLICATES)
    figure = open_lab(page, site)
    points = blobs(60, (0, 0))
    load_many(figure, points, k=1)
    tab = figure.tab("Choose k")
    figure.press("Test")
    figure.choose("Replicates", "999")
    figure.press("Run")
    figure.wait_until("[...replicates.values()][1]?.size >= 3")
    first_of_second_worker = figure.ask("Math.min(...[...replicates.values()][1])")
    count = tab.get_by_text("Twice the gain in log-likelihood is")
    figure.wait_until(f"el.shadowRoot.textContent.match(/Of (\\d+) tables drawn/)?.[1] > {first_of_second_worker}")
    figure.press("Stop")
    expect(tab).to_contain_text("of 999 replicates")
    assert figure.ask("replicates.size") == 2

    shown = count.inner_text()
    tables = int(re.search(r"Of (\d+) tables", shown)[1])
    tests = (news for news in run_ratio_test(points, make_settings(1), 999) if isinstance(news, RatioTest))
    wanted = next(test for test in tests if len(test.simulated) == tables)
    assert shown == wanted._heading()[1]
