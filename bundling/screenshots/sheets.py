"""Lay screenshots side by side, at their own size so that their text can be read."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

MOST_WIDTH = 2700
ROWS = 2
GAP = 16
TITLE_HEIGHT = 28
GROUND = "#6b7078"


@dataclass(frozen=True)
class Shot:
    title: str
    png: bytes


def write_sheets(shots: list[Shot], folder: Path, name: str) -> list[Path]:
    """Write NAME-1.png, NAME-2.png and so on, as many as the shots fill."""
    if not shots:
        return []
    pictures = [(shot.title, Image.open(BytesIO(shot.png))) for shot in shots]
    cell_width = max(picture.width for _, picture in pictures) + GAP
    columns = max(1, min(len(pictures), MOST_WIDTH // cell_width))
    rows = [pictures[first : first + columns] for first in range(0, len(pictures), columns)]
    paths = []
    for number, first in enumerate(range(0, len(rows), ROWS), start=1):
        on_sheet = rows[first : first + ROWS]
        heights = [TITLE_HEIGHT + max(picture.height for _, picture in row) + GAP for row in on_sheet]
        sheet = Image.new("RGB", (GAP + columns * cell_width, sum(heights)), GROUND)
        pen = ImageDraw.Draw(sheet)
        top = 0
        for row, height in zip(on_sheet, heights, strict=True):
            for column, (title, picture) in enumerate(row):
                left = GAP + column * cell_width
                pen.text((left, top + 4), title, fill="white", font_size=18)
                sheet.paste(picture, (left, top + TITLE_HEIGHT))
            top += height
        paths.append(folder / f"{name}-{number}.png")
        sheet.save(paths[-1])
    return paths
