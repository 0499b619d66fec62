"""Nothing writes over the user's own work, and a reload brings back all of a run."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.coding import Coding
from tests.browser.dialogs import give
from tests.browser.figure import open_lab
from tests.browser.hosting import FROZEN, SAVED, wait_for_points
from tests.browser.storage import FILL, open_tab, other_work, painted, saved


def open_example(lab):
    lab.press("Collapse onto a point")


def follow_the_guide(lab):
    lab.press("Guide")
    for _ in range(3):
        lab.press("Next")
    lab.press("Open an example")


def clear(lab):
    lab.press("Clear")


def open_blank_canvas(lab):
    lab.press("Examples")
    lab.press("Blank canvas")


def open_scene_file(lab):
    give(lab, "scene.json", json.dumps(SAVED))


def open_exercise(lab):
    lab.tab("Code").get_by_role("combobox", name="Exercise").select_option(index=2)


def load_by_script(lab):
    lab.ask("void el.load(arg)", SAVED)


@pytest.mark.parametrize(
    "replace",
    [open_example, follow_the_guide, clear, open_blank_canvas, open_scene_file, open_exercise, load_by_script],
)
def test_painted_points_that_were_replaced_are_under_undo_and_open_after_a_reload(page, pythonless, replace):
    lab = open_tab(page, pythonless)
    lab.paint(0.8, 0.8, 5)
    own = lab.scene["points"]
    replace(lab)
    lab.wait_until("el.scene.points.length !== arg", len(own))
    other = saved(lab)
    page.reload()
    wait_for_points(lab, other)
    expect(other_work(lab)).to_contain_text([f"{len(own)} points"])
    page.keyboard.press("Escape")
    lab.press("Undo")
    assert lab.scene["points"] == own


def test_each_work_is_listed_once_however_often_it_is_left(page, pythonless):
    lab = open_tab(page, pythonless)
    painted(lab, 0.8, 0.8)
    open_example(lab)
    lab.press("Undo")
    first = painted(lab, 0.2, 0.8)
    clear(lab)
    second = painted(lab, 0.5, 0.5)
    # Undo goes past the second work, and the next stroke leaves no way to redo it.
    lab.press("Undo")
    lab.press("Undo")
    third = painted(lab, 0.1, 0.1)
    assert third[: len(first)] == first
    open_example(lab)
    listed = other_work(lab)
    expect(listed).to_contain_text([f"{len(third)} points", f"{len(second)} points"])
    expect(listed).to_have_count(2)


def test_code_is_kept_once_and_not_with_every_example_or_exercise_that_follows(page, pythonless):
    lab = open_tab(page, pythonless)
    lab.tab("Code")
    Coding(lab).write("# mine")
    open_example(lab)
    open_exercise(lab)
    expect(lab.button("Solution")).to_be_visible()
    clear(lab)
    expect(other_work(lab)).to_have_count(1)
    other_work(lab).get_by_role("button").first.click()
    lab.wait_until("el.scene.code?.source === '# mine'")


def test_a_reload_brings_back_the_cures_and_the_later_rows_of_the_log(page, site):
    lab = open_lab(page, site + "?preset=collapse-point")
    lab.play_to_end()
    lab.press("Why?")
    cures = lab.element.get_by_role("group", name="Cures")
    lab.press("Lower k")
    expect(cures).to_contain_text("Cured.")
    lab.press("Floor")
    expect(cures).to_contain_text("Still degenerate.")
    offered, ended = cures.inner_text(), lab.result
    for _ in range(3):
        lab.press("Back")
    shown = lab.result["iterations"]

    page.reload()
    assert lab.result["iterations"] == shown == ended["iterations"] - 3
    expect(cures).to_have_text(offered, use_inner_text=True)
    expect(lab.button("Floor")).to_have_attribute("aria-pressed", "true")
    lab.tab("Log")
    lab.press(f"Go to iteration {ended['iterations']}")
    assert lab.result["history"] == ended["history"]

    lab.tab("Explain")
    lab.press("No cure")
    lab.wait_until("el.result?.status === 'collapsed'")


@pytest.mark.parametrize("sample", ["autosave-one-record.json", "autosave-many-records.json"])
def test_what_each_release_stored_opens_whole(page, pythonless, sample):
    frozen = json.loads((FROZEN / sample).read_text("utf-8"))
    page.goto(pythonless + "licenses.txt")
    page.evaluate(FILL, json.dumps(frozen["stored"]))
    # The first visit may move the work to other records, and the second must find it there.
    for _ in range(2):
        lab = open_tab(page.context.new_page(), pythonless)
        wait_for_points(lab, frozen["latest"]["points"])
        assert_holds(lab.scene, frozen["latest"])
        saved(lab)
    lab.press("Undo")
    assert_holds(lab.scene, frozen["replaced"])


def assert_holds(scene, released):
    """A later release may write more keys and a newer version, but must have all that the earlier one had."""
    for key, value in released.items():
        if isinstance(value, dict):
            assert_holds(scene[key], value)
        elif key != "version":
            assert scene[key] == value, key
