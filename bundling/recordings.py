"""The runs of the presets and of the articles' figures, recorded so that they play before Python has loaded."""

import json
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundling.runtime import Runtime, run_in_bundle
from bundling.stages import BUNDLING, ROOT, BuildError, Files, Input, digest, read_files, stage
from bundling.tools import PYODIDE

RECORDER = BUNDLING / "record_runs.mjs"
STATE = ROOT / "web" / "state"

CORE = (
    *("data/", "families/", "settings/", "models/", "kernels/", "algorithms/", "runs/", "results/", "messages.py"),
    *("lab/call.py", "lab/bridge/frames.py", "lab/bridge/run.py", "lab/expected_counts/ops.py"),
    *("lab/bridge/densities.py", "lab/bridge/curves.py", "lab/bridge/responses.py"),
)
"""The parts of em_core that a run's numbers, colours, shapes and notes come from."""


@dataclass(frozen=True)
class Recordings:
    files: Files
    core: str
    """A hash of the code that made them. It is part of each run's key, so another core's recordings never match."""

    def describe(self) -> dict[str, Any]:
        return {
            "core": self.core,
            "keys": [path.removeprefix("assets/run-").removesuffix(".bin") for path in self.files],
        }


def hash_of_core(runtime: Runtime) -> str:
    sources = {name: content for name, content in read_files(ROOT / "em_core").items() if name.startswith(CORE)}
    libraries: list[Input] = [PYODIDE / "package.json", runtime.packages["numpy"]]
    return digest([sources, *libraries, STATE / "recorder.js", STATE / "recording.js"])[:12]


def scenes_in(pages: Iterable[str]) -> list[str]:
    """The packed scenes that these pages' figures can show."""
    return sorted({packed for html in pages for packed in re.findall(r'(?:src|value)="#s=([\w-]+)"', html)})


def record_runs(runtime: Runtime, pages: Iterable[str]) -> Recordings:
    """The caller holds the build lock, and has written web/generated."""
    core = hash_of_core(runtime)
    plan = json.dumps({"core": core, "scenes": scenes_in(pages)})

    def make(folder: Path) -> None:
        (folder / "plan.json").write_text(plan)
        done = run_in_bundle(
            runtime, [str(RECORDER), str(folder)], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if done.returncode:
            raise BuildError(f"{done.stdout.decode(errors='replace').strip()}\n\nA run was not recorded: see above.")

    generated = read_files(STATE.parent / "generated", "*.json")
    examples = {name: content for name, content in generated.items() if name.startswith(("presets", "options"))}
    scripts = [STATE / f"{name}.js" for name in ("player", "scene", "settings")]
    inputs: list[Input] = [plan, examples, RECORDER, *scripts]
    folder = stage("recordings", inputs, "Recording the examples' runs", make)
    return Recordings({f"assets/{name}": content for name, content in read_files(folder, "*.bin").items()}, core)
