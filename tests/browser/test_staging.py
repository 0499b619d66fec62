"""What an author sets up reaches the reader: the staging, a caption, names, and words in another language."""

import json
import re
from html import escape
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.dialogs import copied, export
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import article

GERMAN = {
    "restart": "Neu starten",
    "play": "Abspielen",
    "back": "Zurück",
    "step": "Schritt",
    "iteration": "Durchgang",
    "clear": "<b>Leeren</b>",
    "collapsed": "zusammengefallen",
    "collapsed_onto_point": "liegt auf einem Punkt",
}


def test_a_link_and_an_embed_keep_the_staging_the_caption_and_the_names(page, new_page, site, serve):
    lab = open_lab(page, site)
    lab.ask("el.seek(1000)")
    switches = {"E and M apart": True, "True shapes": True, "Posterior field": False}
    for name, on in switches.items():
        lab.switch(name, on)
    lab.tab("Why it works").get_by_role("button", name="Speed").click()
    lab.press("Share")
    lab.control("textbox", "Caption").fill("<i>Three</i> kinds")
    lab.control("textbox", "Name of cluster 2").fill("Gentoo & co")
    assert axe_violations(page) == []
    link, snippet, named = copied(lab, "Link"), copied(lab, "Script snippet"), lab.result["means"][1]

    reader = open_lab(new_page(), link)
    for name, on in switches.items():
        expect(reader.control("switch", name)).to_be_checked(checked=on)
    reader.fold_away()
    expect(reader.element.get_by_role("group", name="How fast the run closes in")).to_be_visible()
    assert b">Gentoo &#38; co<" in export(reader, "Plot alone as SVG")

    page.goto(serve({"index.html": f"<!doctype html><title>Post</title>{snippet}"}).url)
    embed = Figure(page).ready()
    expect(embed.element.locator(".caption")).to_contain_text("<i>Three</i> kinds")
    assert embed.scene["staging"] == reader.scene["staging"]

    # The name stays with its cluster when other starts number it otherwise.
    reader.press("Close")
    reader.press("Best fit")
    means = reader.result["means"]
    number = 1 + min(range(3), key=lambda j: abs(means[j][0] - named[0]))
    expect(reader.plot.locator("canvas")).to_have_attribute("aria-label", re.compile(f"{number} is Gentoo & co$"))


def test_a_figure_takes_its_own_words_and_the_numbers_of_the_language_around_it(new_page, site, serve):
    figure = '<em-lab preset="collapse-point" controls="compact parameters" words="{}"></em-lab>'.format
    body = f"""<script type="application/json" id="de">{json.dumps(GERMAN)}</script>
        <main><div lang="de">{figure("#de")}</div>{figure(escape('{"step": "Onward"}'))}{figure("{step}")}</main>"""
    page = new_page(viewport=(390, 844), touch=True)
    page.goto(serve({"index.html": article(site, body)}).url)
    german, english, broken = (Figure(page, element) for element in page.locator("em-lab").all())
    expect(german.button("Abspielen")).to_be_visible()
    expect(german.button("<b>Leeren</b>")).to_be_visible()
    german.press("Schritt")
    german.ask("el.seek(1000)")
    expect(german.element.locator(".timeline")).to_have_text(re.compile(r"Durchgang \d+\s+zusammengefallen"))
    expect(german.element.locator(".callout")).to_contain_text("liegt auf einem Punkt")
    weight = f"{german.result['weights'][0]:.3f}"
    expect(german.element.locator(".parameters")).to_contain_text(weight.replace(".", ","))
    step, frame = german.button("Schritt").bounding_box(), german.element.bounding_box()
    assert step["x"] + step["width"] < frame["x"] + frame["width"]

    english.ask("el.seek(1000)")
    expect(english.button("Onward")).to_be_visible()
    expect(english.element.locator(".parameters")).to_contain_text(weight)
    page.evaluate("document.documentElement.lang = 'fr'")
    expect(english.element.locator(".parameters")).to_contain_text(weight.replace(".", ","))

    expect(broken.element.get_by_role("alert")).to_contain_text('"words" must be JSON')
    expect(broken.button("Step")).to_be_visible()
    assert axe_violations(page) == []


def test_the_manual_lists_every_key_that_a_control_asks_for():
    root = Path(__file__).parents[2]
    source = "".join(path.read_text("utf-8") for path in (root / "web" / "shell").glob("*.js"))
    asked = set(re.findall(r'words\.say\(\s*"(\w+)"', source))
    manual = (root / "docs" / "reference" / "embedding.md").read_text("utf-8").partition("## In another language")[2]
    assert len(asked) > 15 and asked <= set(re.findall(r"`(\w+)`", manual))
