"""The site's JavaScript and CSS, and the data that Python writes for them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from bundling.stages import BUNDLING, ROOT, Files, read_files, run, stage, write_files
from bundling.tools import node

WEB = ROOT / "web"
BUNDLER = BUNDLING / "bundle_scripts.mjs"
BUNDLER_INPUTS = (BUNDLER, BUNDLING / "scope_styles.mjs", BUNDLING / "oldest_browsers.json", ROOT / "package-lock.json")

# The engine has its own entry, so that tests and benchmarks can import the same instance that the element uses.
ENTRIES = {"element": "web/element/em-lab.js", "engine": "web/transport/worker-engine.js"}


@dataclass(frozen=True)
class Bundle:
    url: str
    imports: list[str]
    """Every chunk that it needs before it can run, directly or through another chunk."""


@dataclass(frozen=True)
class Scripts:
    files: Files
    element: Bundle
    page_bundles: dict[str, Bundle]
    """By the name under which a page refers to its script or stylesheet."""
    classic_element: str
    file_fallback: str
    sources: list[str]
    """Every source file that was bundled."""


def write_generated() -> None:
    """Write web/generated: what Python knows and the page needs before Python has loaded."""

    def make(folder: Path) -> None:
        from bundling.own_examples import describe_own
        from bundling.presets import preset_files
        from bundling.protocol import declarations
        from bundling.rules import rule_files
        from bundling.suggestions import suggestions
        from em_core.lab.code.exercises import describe_exercises

        tables = {"exercises": describe_exercises(), **preset_files(), **rule_files()}
        tables["own-texts"] = describe_own()
        tables["suggestions"] = suggestions()
        (folder / "presets").mkdir()
        for name, content in tables.items():
            (folder / f"{name}.json").write_text(json.dumps(content, allow_nan=False, separators=(",", ":")))
        (folder / "protocol.d.ts").write_text(declarations(), "utf-8")

    inputs = [read_files(ROOT / "em_core", "*.py"), read_files(BUNDLING, "*.py"), read_files(BUNDLING / "data")]
    generated = read_files(stage("generated", inputs, "", make))
    if generated != read_files(WEB / "generated"):
        write_files(WEB / "generated", generated)


def bundle_scripts(assets: dict[str, Any], page_sources: Iterable[str]) -> Scripts:
    """Bundle the element, the workers, and those of `page_sources`, in web/pages, that are scripts or stylesheets.

    `assets` is what web/transport/assets.js tells them of the site's other files. The caller has written web/generated.
    """
    entries: dict[str, dict[str, str]] = {".js": dict(ENTRIES), ".css": {}}
    names = {}
    for source in map(PurePosixPath, sorted(page_sources)):
        if source.suffix in entries:
            names[source] = "-".join(("page", *source.with_suffix("").parts))
            entries[source.suffix][names[source]] = f"web/pages/{source}"
    plan = json.dumps({"runtime": assets, "modules": entries[".js"], "styles": entries[".css"]})

    def make(folder: Path) -> None:
        (folder / "plan.json").write_text(plan)
        run([node(), BUNDLER, folder], "The scripts did not bundle: see above.")

    folder = stage("scripts", [plan, read_files(WEB), *BUNDLER_INPUTS], "Bundling the scripts", make)
    result = json.loads((folder / "result.json").read_text("utf-8"))

    def bundle(kind: str, name: str) -> Bundle:
        return Bundle(result[kind][name]["url"], result[kind][name]["imports"])

    return Scripts(
        files={f"assets/{name}": content for name, content in read_files(folder / "assets").items()},
        element=bundle("modules", "element"),
        page_bundles={
            str(source): bundle("modules" if source.suffix == ".js" else "styles", name)
            for source, name in names.items()
        },
        classic_element=bundle("classic", "element-classic").url,
        file_fallback=bundle("classic", "file-fallback").url,
        sources=result["sources"],
    )
