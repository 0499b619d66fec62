"""The articles: their placeholders filled from em_core's results, and their TeX set as MathML."""

import json
import re
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from bundling.article.measurements import Measurements
from bundling.stages import BUNDLING, ROOT, BuildError, read_files, run, stage
from bundling.tools import node

HERE = Path(__file__).parent
LOCK = ROOT / "package-lock.json"
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")

ARTICLES = {
    "learn.html": "experiments",
    "beyond.html": "other_models",
    "networks.html": "networks",
    "photo.html": "photo",
    "sequences.html": "sequences",
    "own-model.html": "own_model",
}
"""Each article's page, and the module here that runs its experiments."""


def compute_findings(page: str) -> Measurements:
    """Run an article's experiments, unless they were last run with the same source."""

    def make(folder: Path) -> None:
        findings = import_module(f"{__name__}.{ARTICLES[page]}").run_experiments()
        (folder / "findings.json").write_text(json.dumps(asdict(findings)), "utf-8")

    parts = "data", "families", "models", "kernels", "algorithms", "search"
    numerics = [read_files(ROOT / "em_core" / part, "*.py") for part in parts]
    own = [read_files(BUNDLING, "*.py"), read_files(BUNDLING / "data"), read_files(ROOT / "em_core" / "lab", "*.py")]
    folder = stage(f"findings-{Path(page).stem}", [*numerics, *own], f"Running the experiments of {page}", make)
    return Measurements(**json.loads((folder / "findings.json").read_text("utf-8")))


def fill(source: str, values: dict[str, str]) -> str:
    """Replace each {{name}} by its value, which is HTML."""
    if unknown := sorted(set(PLACEHOLDER.findall(source)) - set(values)):
        raise BuildError(f"An article quotes {', '.join(unknown)}, which bundling/article does not compute.")
    return PLACEHOLDER.sub(lambda match: values[match[1]], source)


def typeset(page: str, html: str) -> str:
    def make(folder: Path) -> None:
        (folder / "page.html").write_text(html, "utf-8")
        run([node(), HERE / "typeset.mjs", folder / "page.html"], "The article's TeX has an error: see above.")

    folder = stage(f"typeset-{Path(page).stem}", [html, HERE / "typeset.mjs", LOCK], "", make)
    return (folder / "page.html").read_text("utf-8")


def cut_font(html: str) -> None:
    """Write the font that learn.css names: STIX Two Math, with only the signs that this HTML uses."""
    signs = "".join(sorted(set("".join(re.findall(r"<math.*?</math>", html, re.DOTALL)))))

    def make(folder: Path) -> None:
        (folder / "signs.txt").write_text(signs, "utf-8")
        run([node(), HERE / "cut_font.mjs", folder], "The article's maths font could not be made: see above.")

    stage("font", [signs, HERE / "cut_font.mjs", LOCK], "", make)


def write_articles(sources: dict[str, str]) -> dict[str, str]:
    """The finished articles, from the sources of all pages. The caller holds the build lock."""
    return {page: typeset(page, fill(sources[page], compute_findings(page).values)) for page in ARTICLES}
