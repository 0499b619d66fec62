"""What the build adds to the articles and the manual: the masthead, and the chapters' numbers and links."""

import re
from html import escape

from bundling.course.chapters import CHAPTERS, CONTENTS, PARTS, Chapter, chapters_of, find_section, find_stretch


def link(address: str, words: str, attributes: str = "") -> str:
    return f'<a href="{address}"{attributes}>{words}</a>'


def in_the_lab(chapter: Chapter) -> str:
    return f"./#preset={chapter.example}"


def masthead(page: str) -> str:
    def entry(address: str, words: str, is_current: bool) -> str:
        current = "page" if address == page else "true"
        return link(address, words, f' aria-current="{current}"' if is_current else "")

    site = [
        link("./", "Lab"),
        entry(CONTENTS, "Learn", page == CONTENTS or bool(chapters_of(page))),
        entry("manual.html", "Manual", page.startswith("manual")),
    ]
    parts = [entry(it.chapters[0].address, it.name, any(each.page == page for each in it.chapters)) for it in PARTS]
    return f"""<header class="masthead">
  <span class="name"><img src="favicon.svg" alt="" width="22" height="22">EM Lab</span>
  <nav aria-label="Site">{"".join(site)}</nav>
  <nav class="parts" aria-label="Parts of the course">{"".join(parts)}</nav>
</header>"""


def list_essays(pages: dict[str, str]) -> str:
    essays = dict.fromkeys(chapter.page for chapter in CHAPTERS)
    titles = (re.findall("<h1>(.*?)</h1>", pages[page])[0] for page in essays)
    return "".join(f"<li>{link(page, title)}</li>" for page, title in zip(essays, titles, strict=True))


def list_chapters(page: str) -> str:
    items = (f"<li>{link(f'#{it.section}', f'<b>{it.number}</b> {escape(it.title)}')}</li>" for it in chapters_of(page))
    return f'<nav class="contents" aria-label="Contents"><ol>{"".join(items)}</ol></nav>'


def place_in_course(page: str) -> str:
    first, last = chapters_of(page)[0].number, chapters_of(page)[-1].number
    words = f"Chapter {first}" if first == last else f"Chapters {first} to {last}"
    return f'<p class="place">{link(f"{CONTENTS}#chapter-{first}", f"{words} of {len(CHAPTERS)}")}</p>\n'


def ending(chapter: Chapter) -> str:
    def neighbour(number: int, relation: str, label: str) -> str:
        if not 1 <= number <= len(CHAPTERS):
            return link(CONTENTS, "<small>Contents</small> All the chapters", f' class="{relation}"')
        other = CHAPTERS[number - 1]
        words = f"<small>{label}</small> {escape(other.title)}"
        return link(other.address, words, f' class="{relation}" rel="{relation}"')

    return f"""<div class="chapter-end">
<p><b>A question to try.</b> {escape(chapter.question)} {link(in_the_lab(chapter), "Open the example")}</p>
<nav aria-label="After chapter {chapter.number}">{neighbour(chapter.number - 1, "prev", "Previous")}
{neighbour(chapter.number + 1, "next", "Next")}</nav>
</div>
"""


def with_number(chapter: Chapter, html: str) -> str:
    """Put a chapter's number over the heading of its first section, with its title if the heading is another."""
    start = html.index("<h2>", find_section(chapter, html))
    label = f"Chapter {chapter.number}"
    if not html.startswith(f"<h2>{chapter.title}</h2>", start):
        label += f" · {escape(chapter.title)}"
    return html[:start] + html[start:].replace("<h2>", f'<h2 data-chapter="{label}">', 1)


def as_chapters(page: str, html: str) -> str:
    for chapter in chapters_of(page):
        end = find_stretch(chapter, html).stop
        html = html[:end] + ending(chapter) + html[end:]
        if len(chapter.siblings) > 1:
            html = with_number(chapter, html)
    html = html.replace("<!-- contents -->", list_chapters(page))
    return html.replace("<h1>", place_in_course(page) + "<h1>", 1)


def add_navigation(pages: dict[str, str]) -> dict[str, str]:
    """Fill each page's comments `masthead`, `essays` and `contents`, and mark the chapters of the articles."""
    essays, finished = list_essays(pages), {}
    for page, source in pages.items():
        html = source.replace("<!-- masthead -->", masthead(page)).replace("<!-- essays -->", essays)
        finished[page] = as_chapters(page, html) if chapters_of(page) else html
    return finished
