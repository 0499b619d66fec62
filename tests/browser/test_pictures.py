"""Pictures as SVG, the strip of iterations, and what the colours stand for."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dialogs import export
from tests.browser.figure import axe_violations, open_lab
from tests.browser.studies import blobs, load_many

RASTER = """async (source) => {
    const image = Object.assign(new Image(), { src: "data:image/svg+xml;base64," + source });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""
BLUE, ORANGE = "#0072b2", "#e69f00"


def elements(svg, name):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{name}")


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def assert_the_svg_looks_like_the_png(lab, offer):
    """Returns the SVG. Both are compared at a sixth of their size, where the smoothing of edges no longer counts."""
    svg = export(lab, f"{offer} as SVG")
    files = export(lab, f"{offer} as PNG"), base64.b64decode(lab.page.evaluate(RASTER, base64.b64encode(svg).decode()))
    pixels, vectors = (np.asarray(Image.open(io.BytesIO(it)).convert("RGB").reduce(6), dtype=int) for it in files)
    errors = np.abs(pixels - vectors).max(axis=2)
    assert errors.mean() < 2.5 and np.mean(errors > 48) < 0.001, (errors.mean(), np.mean(errors > 48))
    lab.press("Close")
    return svg


def test_every_kind_of_plot_is_the_same_in_vectors_as_in_pixels(page, site):
    lab = open_lab(page, site)
    presets = "collapse-point", "one-column", "heavy-tails", "crossing-waves", "quiz", "digits", "missing-values"
    for i, preset in enumerate(presets):
        page.emulate_media(color_scheme=("light", "dark")[i % 2])
        lab.ask("el.setAttribute('preset', arg)", preset)
        lab.ready().ask("el.step(8)")
        svg = assert_the_svg_looks_like_the_png(lab, "Plot alone" if i else "Picture")
        assert not elements(svg, "image"), preset
        assert (elements(svg, "rect")[0].get("fill") == "#ffffff") == (i % 2 == 0), preset

    load_many(lab, blobs(10_001, (0, 0), (5, 3)), k=2, algorithm="kmeans")
    svg = assert_the_svg_looks_like_the_png(lab, "Plot alone")
    assert (len(elements(svg, "image")), elements(svg, "circle")) == (1, [])
    assert {"1", "2"} <= set(texts(svg))


def test_a_lecturer_shows_complete_and_incomplete_data_and_saves_a_strip(page, site):
    lab = open_lab(page, site)
    columns, name = ["</text><script>a()", 'b & "c" ]]>'], "<img src=x>\x0b&amp;"
    scene = {"version": 1, "points": blobs(40, (0, 0), (2, 1)), "columns": columns, "name": name}
    settings = {"k": 2, "start": "points", "tol": 0}
    lab.ask("el.load(arg)", {**scene, "truth": {"labels": [0] * 25 + [1] * 15}, "settings": settings})
    lab.ask("el.step(6)")

    def dots():
        svg = export(lab, "Plot alone as SVG")
        lab.press("Close")
        return svg, [[dot.get("fill") for dot in elements(svg, shape)] for shape in ("circle", "polygon")]

    svg, (discs, others) = dots()
    assert (len(discs), others) == (40, []) and len(set(discs)) > 5
    assert set(columns) <= set(texts(svg)) and not elements(svg, "script")
    assert elements(svg, "title")[0].text.startswith("<img src=x> &amp;")

    lab.choose("Colour", "by true group")
    expect(lab.element.locator(".caption")).to_contain_text("Complete data")
    svg, shapes = dots()
    assert shapes == [[BLUE] * 25, [ORANGE] * 15] and {"A", "B"} <= set(texts(svg))
    lab.choose("Colour", "not at all")
    expect(lab.element.locator(".caption")).to_contain_text("Incomplete data")
    assert len(set(dots()[1][0])) == 1

    lab.press("Export")
    lab.element.get_by_text("Several iterations side by side").click()
    chosen = lab.element.get_by_role("textbox", name="Iterations")
    chosen.fill("0, 7")
    expect(chosen).to_have_accessible_description(re.compile("no iteration 7.*iterations 0 to 6"))
    expect(lab.button("Strip as SVG")).to_be_disabled()
    chosen.fill("5, 0-1")
    expect(lab.element.get_by_role("img", name="Preview of iterations 0, 1, 5")).to_be_visible()
    assert axe_violations(page) == []
    svg, history = assert_the_svg_looks_like_the_png(lab, "Strip"), lab.result["history"]
    expected = [(f"Iteration {i}", f"Log-likelihood \N{MINUS SIGN}{-history[i]['objective']:.3f}") for i in (0, 1, 5)]
    assert [text for text in texts(svg) if text.startswith(("Iteration", "Log"))] == [*sum(expected, ())]
    assert len(elements(svg, "circle")) == 3 * 40

    lab.ask("el.load(arg)", {**scene, "settings": settings})
    lab.choose("Colour", "by true group")
    expect(lab.element.locator(".caption")).to_contain_text("These points have no true groups")
