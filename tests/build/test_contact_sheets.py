"""The contact sheets of `python build.py screenshots`."""

from io import BytesIO

from PIL import Image

from bundling.screenshots.sheets import Shot, write_sheets


def test_every_shot_is_on_a_sheet_at_its_own_size(tmp_path):
    colours = [(200, 40 * i, 0) for i in range(5)]
    shots = []
    for colour in colours:
        png = BytesIO()
        Image.new("RGB", (1280, 800), colour).save(png, "PNG")
        shots.append(Shot("A tab", png.getvalue()))

    paths = write_sheets(shots, tmp_path, "tabs")

    assert [path.name for path in paths] == ["tabs-1.png", "tabs-2.png"]
    pixels = {colour: count for path in paths for count, colour in Image.open(path).getcolors()}
    assert [pixels[colour] for colour in colours] == [1280 * 800] * 5
