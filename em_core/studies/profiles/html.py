"""Profiles as HTML with no script and no outside file. Styles are inline, since a notebook may drop a style sheet."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from em_core.studies.profiles.layout import ProfileBlock, ProfileCell

GREY = "#8a9099"
RULE = "1px solid #8a909944"
QUIET = "opacity: 0.7; font-size: 0.88em; font-weight: 400"
CELL = "padding: 4px 22px 4px 0; text-align: left; vertical-align: middle; background: none"
KEY = (
    "A number is a median, beside its quartiles. Its bar spans the quartiles, and "
    "the line the range, short of far outliers. "
    "A level's share is of the rows that have a value. Bold marks what most sets a cluster apart."
)
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2.5rem auto; padding: 0 1rem }}
h1 {{ font-size: 1.5rem; margin: 0 0 0.3rem; overflow-wrap: anywhere }}
table {{ width: 100% }}
tbody {{ break-inside: avoid }}
* {{ print-color-adjust: exact; -webkit-print-color-adjust: exact }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


class Card(NamedTuple):
    """What is said of one cluster."""

    title: str
    size: str
    sentence: str
    colour: str


def page(title: str, body: str) -> str:
    return PAGE.format(title=escape(title), body=body)


def fragment(heading: str, cards: Sequence[Card], blocks: Sequence[ProfileBlock], notes: Sequence[str]) -> str:
    """Write the cards, then the table, then the notes. The classes keep MathJax from reading a name as a formula."""
    colours = [*(card.colour for card in cards), GREY]
    titles = [*(f"{_dot(card.colour)}{escape(card.title)}" for card in cards), "All rows"]
    head = "".join(f'<th scope="col" style="{CELL}; min-width: 7.5em">{title}</th>' for title in titles)
    grid = "display: grid; grid-template-columns: repeat(auto-fit, minmax(14em, 1fr)); gap: 16px; margin: 16px 0 24px"
    return "\n".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore" style="font-variant-numeric: tabular-nums">',
            f'<p style="margin: 0">{escape(heading)}</p>',
            f'<div style="{grid}">{"".join(map(_card, cards))}</div>',
            '<div style="overflow-x: auto"><table style="border-collapse: collapse; table-layout: auto">',
            f'<thead><tr><td colspan="2"></td>{head}</tr></thead>',
            *(_block(block, colours) for block in blocks),
            "</table></div>",
            *(f'<p style="{QUIET}">{escape(text)}</p>' for text in (KEY, *notes)),
            "</div>",
        ]
    )


def _dot(colour: str) -> str:
    shape = "display: inline-block; width: 0.7em; height: 0.7em; border-radius: 50%; margin-right: 0.4em"
    return f'<span style="{shape}; background: {colour}"></span>'


def _card(card: Card) -> str:
    return (
        f'<div style="border-top: 3px solid {card.colour}; padding-top: 6px; overflow-wrap: anywhere">'
        f'<b>{escape(card.title)}</b> <span style="{QUIET}">{escape(card.size)}</span>'
        f"<div>{escape(card.sentence)}</div></div>"
    )


def _block(block: ProfileBlock, colours: Sequence[str]) -> str:
    wrapping = "max-width: 14em; overflow-wrap: break-word"
    unfitted = "" if block["fitted"] else f'<div style="{QUIET}">not fitted</div>'
    name = (
        f'<th scope="rowgroup" rowspan="{len(block["lines"])}" style="{CELL}; vertical-align: top; {wrapping}">'
        f"{escape(block['column'])}{unfitted}</th>"
    )
    rows: list[str] = []
    for line in block["lines"]:
        look = "font-weight: 400" if line["is_level"] else f"{QUIET}; font-style: italic"
        title = f'<th scope="row" style="{CELL}; {wrapping}; {look}">{escape(line["title"])}</th>'
        cells = "".join(map(_cell, line["cells"], colours))
        rows.append(f'<tr style="background: none">{"" if rows else name}{title}{cells}</tr>')
    return f'<tbody style="border-top: {RULE}">{"".join(rows)}</tbody>'


def _cell(cell: ProfileCell, colour: str) -> str:
    text = f"<b>{escape(cell['text'])}</b>" if cell["marked"] else escape(cell["text"])
    content = ""
    if len(cell["bar"]) == 1:
        track = _track(_stretch(0, 1, 8, f"{GREY}22"), _stretch(0, cell["bar"][0], 8, colour))
        content = (
            f'<div style="display: flex; align-items: center"><span style="width: 3.6em">{text}</span>{track}</div>'
        )
    elif cell["bar"]:
        least, first, median, third, most = cell["bar"]
        parts = _stretch(least, most, 1, colour), _stretch(first, third, 8, f"{colour}88"), _tick(median, colour)
        content = f'{text} <span style="{QUIET}">{escape(cell["detail"])}</span>{_track(*parts)}'
    return f'<td style="{CELL}; white-space: nowrap">{content}</td>'


def _track(*parts: str) -> str:
    return f'<div style="position: relative; height: 14px; flex: 1">{"".join(parts)}</div>'


def _stretch(start: float, end: float, height: int, colour: str) -> str:
    place = f"left: {start:.1%}; width: {end - start:.1%}; top: {7 - height / 2:g}px; height: {height}px"
    return f'<div style="position: absolute; {place}; border-radius: 2px; background: {colour}"></div>'


def _tick(at: float, colour: str) -> str:
    place = f"left: {at:.1%}; margin-left: -1px; width: 3px; height: 14px"
    return f'<div style="position: absolute; {place}; background: {colour}"></div>'
