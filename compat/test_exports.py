"""Saved files and the clipboard, which each browser handles in its own way."""

import csv
import io
import json
import math

import pytest
from PIL import Image
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from compat.figure import TIMEOUT_SECONDS
from compat.test_jobs import LIKELIHOOD, LINK

DIALOG = "el.shadowRoot.querySelector('dialog')"
COLLAPSE_RED = (191, 36, 55)


@pytest.fixture
def export(figure, save):
    """`export(button)` gives the file that the dialog says it has saved."""

    def press(button):
        name, content = save(button)
        figure.wait_for(f"{DIALOG}.textContent.includes(arg)", f"Saved {name}")
        return content

    return press


def red_pixels(image):
    colours = image.convert("RGB").getcolors(image.width * image.height)
    return sum(count for count, colour in colours if math.dist(colour, COLLAPSE_RED) < 25)


def test_the_exported_numbers_are_those_of_the_page(figure, site, export):
    figure.driver.get(f"{site}?preset=faithful")
    figure.wait_for("el.seek(1000).then(() => true)")
    result, points = figure.result, figure.evaluate("el.scene.points")
    figure.press("Export")

    saved = json.load(export("Result as JSON"))
    assert saved["log_likelihood"] == pytest.approx(-1130.264, abs=1e-3)  # As mclust finds.
    assert saved["means"] == result["means"]
    _, *rows = csv.reader(io.TextIOWrapper(export("Points as CSV"), "utf-8-sig"))
    assert [list(map(float, row)) for row in rows] == points
    labelled = list(csv.DictReader(io.TextIOWrapper(export("Labelled rows as CSV"), "utf-8-sig")))
    assert [int(row["cluster"]) - 1 for row in labelled] == saved["labels"]
    assert b"GaussianMixture" in export("scikit-learn script as Python").read()


def test_the_picture_and_the_animation_show_the_collapse(figure, site, export):
    figure.driver.get(f"{site}?preset=collapse-point")
    figure.wait_for("el.seek(1000).then(() => true)")
    iterations = figure.result["iterations"]
    figure.press("Export")

    picture = Image.open(export("Picture as PNG"))
    assert picture.size == (1920, 1080)
    assert red_pixels(picture) > 500
    animation = Image.open(export("Animation as GIF"))
    assert (animation.size, animation.n_frames) == ((1280, 720), iterations + 1)
    assert red_pixels(animation) < 100
    animation.seek(iterations)
    assert red_pixels(animation) > 500


def test_a_copied_link_can_be_pasted_elsewhere_and_opens_the_same_run(figure, site, visit):
    figure.driver.get(site + LINK)
    assert figure.result["log_likelihood"] == pytest.approx(LIKELIHOOD, rel=1e-8)
    figure.press("Share")
    shown = figure.wait_for("el.shadowRoot.querySelector('[aria-label=Link]')?.value")
    figure.press("Copy link")
    figure.wait_for(f"{DIALOG}.textContent.includes('Copied.')")

    visit("<textarea></textarea>")
    field = figure.driver.find_element(By.TAG_NAME, "textarea")
    field.click()
    figure.press_with_control("v")
    pasted = WebDriverWait(figure.driver, TIMEOUT_SECONDS).until(lambda _: field.get_property("value"))
    assert pasted == shown
    figure.driver.get(pasted)
    assert figure.result["log_likelihood"] == pytest.approx(LIKELIHOOD, rel=1e-8)


def test_cells_copied_elsewhere_can_be_pasted_into_the_lab(figure, site, visit):
    points = [[row + 0.5, row * row % 11 + 0.25] for row in range(20)]
    cells = "".join(f"{height}\t{mass}\n" for height, mass in [("height", "mass"), *points])
    visit(f"<textarea>{cells}</textarea>")
    figure.driver.find_element(By.TAG_NAME, "textarea").click()
    figure.press_with_control("a")
    figure.press_with_control("c")

    figure.driver.get(site)
    figure.evaluate("el.ready")
    figure.press("Step")
    figure.press_with_control("v")
    figure.wait_for(f"{DIALOG}.textContent.includes('height')")
    figure.press("Plot 20 rows")
    figure.wait_for("el.scene.columns?.[0] === 'height'")
    assert figure.evaluate("el.scene.points") == points
