"""The manual: each Markdown file of docs/ as a page of the site."""

from pathlib import Path

from bundling.stages import ROOT, read_files, run, stage
from bundling.tools import node

HERE = Path(__file__).parent
DOCS = ROOT / "docs"
TEMPLATE = ROOT / "web" / "pages" / "manual.html"


def write_manual() -> dict[str, str]:
    """The manual's pages, by file name. The caller holds the build lock."""

    def make(folder: Path) -> None:
        run([node(), HERE / "write_pages.mjs", DOCS, TEMPLATE, folder], "The manual has an error: see above.")

    inputs = [read_files(DOCS, "*.md"), read_files(HERE, "*.mjs")]
    folder = stage("manual", [*inputs, TEMPLATE, ROOT / "package-lock.json"], "", make)
    return {name: html.decode() for name, html in read_files(folder).items()}
