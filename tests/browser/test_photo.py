"""A picture of the user's own, from the file to the saved result, and the example in its article."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from bundling.photo_example import photograph
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.test_article import CRAMPED

RED, BLUE, SKY = (200, 40, 40), (30, 60, 180), (255, 255, 255)
TURNED = 6
"""The EXIF orientation of a camera that was held upright."""
PASTE = """([text, name]) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))], name));
  document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""
STORED = """async () => {
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const store = (await done(indexedDB.open("em-lab"))).transaction("work").objectStore("work");
  return JSON.stringify(await done(store.getAll()), (_, it) => (ArrayBuffer.isView(it) ? it.constructor.name : it));
}"""


def holiday():
    """Make a picture that is stored on its side. Upright it has a flat sky over red and blue, and a clear foot."""
    upright = np.zeros((900, 600, 4))
    upright[300:, :300, :3], upright[300:, 300:, :3] = RED, BLUE
    upright[..., :3] += np.random.default_rng(0).integers(-12, 13, (900, 600, 3))
    upright[:300, :, :3], upright[:800, :, 3] = SKY, 255
    exif = Image.Exif()
    exif[0x0112] = TURNED
    return encoded(Image.fromarray(np.rot90(upright).astype(np.uint8)), exif=exif, compress_level=1)


def encoded(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


def give(lab, name, content):
    if not lab.element.get_by_role("dialog").is_visible():
        lab.press("Open")
    lab.element.locator("[type=file]").set_input_files({"name": name, "mimeType": "image/png", "buffer": content})
    return lab.element.get_by_role("dialog")


def picture_of(lab, iteration):
    picture = lab.element.get_by_role("application", name="The picture")
    expect(picture).to_have_attribute("data-iteration", str(iteration))
    return picture


def test_a_picture_is_fitted_upright_saved_whole_and_kept_private(page, site):
    lab = open_lab(page, site)
    before = lab.scene
    for name, content, words in [
        ("notes.png", b"a,b\n1,2\n", "not a picture"),
        ("vast.png", encoded(Image.new("1", (9000, 9000))), "at most 50 megapixels"),
        ("blank.png", encoded(Image.new("RGBA", (9, 9))), "is transparent"),
    ]:
        expect(give(lab, name, content).get_by_role("alert")).to_contain_text(words)
    assert lab.scene == before

    file = holiday()
    expect(give(lab, "holiday.png", file)).to_be_hidden()
    assert not lab.play_to_end()["degenerate"]
    lab.control("spinbutton", "k").fill("3")
    page.keyboard.press("Enter")
    result = lab.play_to_end()
    assert np.abs(np.array(sorted(result["means"])) - sorted([RED, BLUE, SKY])).max() < 1.5
    picture = picture_of(lab, result["iterations"])
    expect(lab.element.locator(".words")).to_contain_text("2 bits a pixel instead of 24, or 12 : 1")

    picture.hover(position={"x": 20, "y": 10})
    expect(lab.element.locator(".words")).to_contain_text("Red 255, green 255, blue 255")
    expect(lab.element.locator(".words")).to_contain_text("100%")
    sky = lab.element.locator(".in-cloud").bounding_box()
    picture.focus()
    for _ in range(20):
        page.keyboard.press("ArrowDown")
    expect(lab.element.locator(".words")).not_to_contain_text("Red 255")
    assert lab.element.locator(".in-cloud").bounding_box()["y"] > sky["y"] + 100
    assert axe_violations(page) == []

    def check_saved():
        saved = np.asarray(Image.open(io.BytesIO(lab.download(lab.button("Picture")))), dtype=int)
        assert saved.shape == (900, 600, 4)
        assert (saved[:800, :, 3] == 255).all() and not saved[800:, :, 3].any()
        for area, colour in [(saved[:300], SKY), (saved[300:800, :300], RED), (saved[300:800, 300:], BLUE)]:
            assert np.abs(area[..., :3] - colour).max() <= 2

    check_saved()
    assert ",#ffffff,255,255,255,0.37" in lab.download(lab.button("Palette")).decode()

    lab.press("Share")
    expect(lab.button("Share the sampled pixels")).to_be_visible()
    expect(lab.element.get_by_role("textbox", name="Link")).to_have_count(0)
    lab.press("Close")
    scene = lab.scene
    assert scene["photo"] == {"width": 600, "height": 900}
    assert page.url == site

    page.reload()
    picture_of(lab.ready(), result["iterations"])
    stored = page.evaluate(STORED)
    assert "sealed" in stored
    assert not any(word in stored for word in ("holiday", "photo", "Int32Array"))

    # A file with no extension has no type either.
    lab.ask("el.load(arg)", scene)
    expect(lab.element.get_by_text("The picture is not here")).to_be_visible()
    page.evaluate(PASTE, [base64.b64encode(file).decode(), "holiday"])
    picture_of(lab, result["iterations"])
    check_saved()


def test_the_articles_figures_show_what_the_prose_quotes(new_page, site):
    page = new_page(reduced_motion=True)
    page.goto(site + "photo.html")

    def figure(name):
        element = page.locator(f"#{name} em-lab")
        element.scroll_into_view_if_needed()
        lab = Figure(page, element).ready()
        lab.ask("el.seek(1000)")
        return lab, lab.result["iterations"]

    lab, end = figure("shadow")
    picture_of(lab, end)
    expect(page.locator("#flat-areas .try")).to_contain_text(f"collapses at iteration {end}")
    count = lab.element.get_by_text("is a flat area").inner_text().partition("flat area: ")[2].split()[0]
    expect(page.locator("#flat-areas")).to_contain_text(f"Here {count} pixels")

    # The build's copy of the sample is what the page takes from the picture.
    lab, _ = figure("segments")
    lab.switch("Position", False)
    lab.switch("Position", True)
    assert np.abs(np.array(lab.scene["points"]) - photograph(position=True)["points"]).max() <= 2
    assert page.evaluate(CRAMPED) == []
