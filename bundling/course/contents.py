"""The contents page, with a picture of each chapter's example."""

import json
from html import escape
from pathlib import Path

from bundling.course.chapters import CHAPTERS, CONTENTS, PARTS, Chapter, Part, find_stretch
from bundling.course.navigation import in_the_lab, link
from bundling.scripts import WEB
from bundling.stages import Files, Input, hashed_name, read_files, run, stage
from bundling.tools import node

DRAWER = Path(__file__).with_name("draw_pictures.mjs")
WIDTH, HEIGHT = 208, 130


def draw_pictures() -> Files:
    """Draw EXAMPLE-light.svg and EXAMPLE-dark.svg for each chapter. The caller has written web/generated."""
    plan = json.dumps({"examples": [it.example for it in CHAPTERS], "size": {"width": WIDTH, "height": HEIGHT}})

    def make(folder: Path) -> None:
        run([node(), DRAWER, folder, plan], "The chapters' pictures were not drawn: see above.")

    sources: list[Input] = [read_files(WEB / part) for part in ("generated", "plot", "state", "kit/styles")]
    return read_files(stage("chapter-pictures", [plan, DRAWER, *sources], "", make))


def card(chapter: Chapter, pages: dict[str, str], urls: dict[str, str]) -> str:
    html = pages[chapter.page]
    figures = html[find_stretch(chapter, html)].count("<em-lab")
    light, dark = (urls[f"{chapter.example}-{theme}.svg"] for theme in ("light", "dark"))
    return f"""<li id="chapter-{chapter.number}">
<div class="chapter">
<picture><source srcset="{dark}" media="(prefers-color-scheme: dark)">
<img src="{light}" alt="" width="{WIDTH}" height="{HEIGHT}" loading="lazy"></picture>
<small>Chapter {chapter.number} · {figures} live figure{"" if figures == 1 else "s"}</small>
<h3>{link(chapter.address, escape(chapter.title))}</h3>
<p>{escape(chapter.summary)}</p>
</div>
<p class="question">{escape(chapter.question)}
{link(in_the_lab(chapter), "Try it", f' aria-label="Try it: the question of chapter {chapter.number}"')}</p>
</li>"""


def write_contents(pages: dict[str, str]) -> tuple[str, Files]:
    """Give the finished contents page and its pictures. The caller holds the build lock."""
    pictures = draw_pictures()
    urls = {name: hashed_name(f"chapter-{name}", content) for name, content in pictures.items()}

    def section(part: Part) -> str:
        cards = "\n".join(card(chapter, pages, urls) for chapter in part.chapters)
        return f"""<section id="{part.name.lower()}">
<h2>{escape(part.title)}</h2>
<p>{escape(part.about)}</p>
<ol class="chapters" start="{part.chapters[0].number}">{cards}</ol>
</section>"""

    html = pages[CONTENTS].replace("<!-- parts -->", "\n".join(map(section, PARTS)))
    return html, {urls[name]: content for name, content in pictures.items()}
