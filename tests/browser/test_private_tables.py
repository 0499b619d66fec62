"""A table that the user opens lasts as long as its tab, and the next person at the computer can read none of it."""

import json

import numpy as np
from playwright.sync_api import expect

from tests.browser.dialogs import give, plot
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import fragment_of, wait_for_points
from tests.browser.storage import DUMP, open_tab, other_work, painted, saved

ROWS = [[70001 + 7 * i % 23 + 500 * (i % 2), 31 + i * i % 17] for i in range(30)]
TABLE = "salary,absences\n" + "".join(f"{salary},{absences}\n" for salary, absences in ROWS)
SCENE = {"version": 1, "points": ROWS, "columns": ["salary", "absences"], "name": "payroll.csv"}
SECRETS = ["payroll", "salary", "absences", str(ROWS[1][0])]
KEEP = "Keep in this browser"

COUNT_SEALED = """await new Promise((resolve) => {
  indexedDB.open("em-lab").onsuccess = ({ target }) => {
    const keys = target.result.transaction("work").objectStore("work").getAllKeys();
    keys.onsuccess = () => resolve(keys.result.filter(([kind]) => kind === "sealed work").length);
  };
})"""


def readable(page):
    """The secrets that are in the browser's storage: as text, as numbers, or as the bytes of either."""
    stored = page.evaluate(DUMP)
    in_bytes = {secret: secret.encode() for secret in SECRETS} | {SECRETS[-1]: np.float64(ROWS[1][0]).tobytes()}
    return [
        secret
        for secret, raw in in_bytes.items()
        if (f",{secret}," if secret.isdigit() else secret) in stored or ",".join(map(str, raw)) in stored
    ]


def next_visit(page, url):
    """Close the tab, and open another."""
    other = page.context.new_page()
    page.goto("about:blank")
    page.close()
    return open_tab(other, url)


def test_a_table_survives_reloads_and_examples_but_not_its_tab(page, site):
    lab = open_lab(page, site)
    own = painted(lab, 0.8, 0.8)
    give(lab, "payroll.csv", TABLE)
    expect(lab.control("switch", KEEP)).not_to_be_checked()
    plot(lab)
    lab.press("Step")
    scene = lab.ready().scene
    page.reload()
    assert lab.ready().scene == scene

    # The Code tab stores the points that an exercise takes the place of.
    lab.tab("Code").get_by_role("combobox", name="Exercise").select_option(index=2)
    saved(lab.ready())
    page.reload()
    expect(other_work(lab.ready()).first).to_contain_text("in this tab only")
    page.keyboard.press("Escape")
    lab.press("Undo")
    assert lab.scene["points"] == ROWS
    lab.press("Brush")
    lab.paint(0.5, 0.5, 3)
    edited = lab.scene["points"]
    page.reload()
    wait_for_points(lab, edited)

    stranger = next_visit(page, site)
    assert readable(stranger.page) == []
    assert stranger.ready().scene["columns"] == ["x", "y"]
    expect(stranger.element).not_to_contain_text("payroll")
    stranger.press("Clear")
    expect(other_work(stranger)).to_contain_text([f"{len(own)} points"])
    expect(other_work(stranger)).to_have_count(1)


def test_a_table_that_the_user_keeps_opens_in_the_next_tab_until_they_think_again(page, site):
    lab = open_lab(page, site)
    give(lab, "payroll.csv", TABLE)
    lab.switch(KEEP)
    assert not axe_violations(page)
    plot(lab)
    saved(lab)
    lab = next_visit(page, site)
    wait_for_points(lab, ROWS)
    assert readable(lab.page) == SECRETS

    lab.press("Open")
    expect(lab.control("switch", KEEP)).to_be_checked()
    lab.switch(KEEP, on=False)
    lab.wait_until(f"!(await ({DUMP})()).includes('payroll')")
    lab.page.reload()
    wait_for_points(lab, ROWS)
    assert readable(lab.page) == []


def test_a_table_in_a_scene_file_or_a_link_is_for_its_tab_too_and_its_record_expires(page, pythonless):
    page.goto(pythonless + fragment_of(SCENE))
    lab = Figure(page)
    lab.wait_until(f"{COUNT_SEALED} === 1")
    lab = next_visit(page, pythonless)
    give(lab, "scene.json", json.dumps(SCENE))
    lab.wait_until(f"{COUNT_SEALED} === 2")
    lab = next_visit(lab.page, pythonless)
    assert readable(lab.page) == []

    lab.page.add_init_script("const now = Date.now; Date.now = () => now() + 31 * 24 * 3600 * 1000")
    lab.page.reload()
    lab.wait_until(f"{COUNT_SEALED} === 0")


def test_a_table_too_large_for_session_storage_survives_a_reload(page, pythonless):
    rows = np.random.default_rng(0).normal(size=(50_000, 8))
    lab = open_tab(page, pythonless)
    give(lab, "scene.json", json.dumps({"version": 1, "points": rows.tolist()}))
    last_row = "JSON.stringify(el.scene.points[49999]) === JSON.stringify(arg)"
    expect(lab.element.get_by_role("dialog")).to_be_hidden()
    lab.wait_until(f"{COUNT_SEALED} === 1")
    page.reload()
    Figure(page).wait_until(last_row, rows[-1].tolist())
    assert next_visit(page, pythonless).scene["columns"] == ["x", "y"]
