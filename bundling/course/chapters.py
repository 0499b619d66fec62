"""The list of chapters, and the stretch of an article that each one covers."""

import re
import tomllib
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bundling.stages import BuildError

CONTENTS = "course.html"
LIST = Path(__file__).with_name("chapters.toml")


@dataclass(frozen=True)
class Chapter:
    number: int
    page: str
    section: str
    title: str
    summary: str
    example: str
    question: str

    @property
    def siblings(self) -> list["Chapter"]:
        """All the chapters of its page."""
        return chapters_of(self.page)

    @property
    def address(self) -> str:
        return self.page if self == self.siblings[0] else f"{self.page}#{self.section}"


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    about: str
    chapters: list[Chapter]


def read_parts() -> list[Part]:
    numbers = count(1)
    return [
        Part(part["name"], part["title"], part["about"], [Chapter(next(numbers), **it) for it in part["chapter"]])
        for part in tomllib.loads(LIST.read_text("utf-8"))["part"]
    ]


PARTS = read_parts()
CHAPTERS = [chapter for part in PARTS for chapter in part.chapters]


def chapters_of(page: str) -> list[Chapter]:
    return [chapter for chapter in CHAPTERS if chapter.page == page]


def find_section(chapter: Chapter, html: str) -> int:
    found = re.search(rf'<section id="{re.escape(chapter.section)}"', html)
    if not found:
        raise BuildError(
            f'{LIST.name} begins a chapter at "{chapter.section}", but {chapter.page} has no such section.'
        )
    return found.start()


def find_stretch(chapter: Chapter, html: str) -> slice:
    """Find a chapter in its page: from its first section's opening tag, up to its last one's closing tag."""
    first, *_ = siblings = chapter.siblings
    later = siblings[siblings.index(chapter) + 1 :]
    start = html.index("<section") if chapter == first else find_section(chapter, html)
    limit = find_section(later[0], html) if later else len(html)
    if limit <= find_section(chapter, html):
        raise BuildError(f"{LIST.name} must list the chapters of {chapter.page} in the order of its sections.")
    return slice(start, html.rindex("</section>", start, limit))
