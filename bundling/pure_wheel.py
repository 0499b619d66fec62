"""The wheel for micropip: the library alone, without the command or the site that the full wheel carries."""

import base64
import hashlib
import tomllib

from bundling.archives import zipped
from bundling.stages import ROOT, Files, read_files

NAME = "em-lab"
"""This wheel is installed by its address on the site, which holds the name. It never goes to an index."""


def library_files(for_lab: bool = True) -> Files:
    """All of em_core that can run in a browser. The lab itself has neither matplotlib nor scikit-learn."""
    left_out = ("cli/", "widget/", "__main__", *(("pictures/", "estimators/") if for_lab else ()))
    files = read_files(ROOT / "em_core")
    wanted = (name for name in files if name.endswith((".py", "py.typed")))
    return {f"em_core/{name}": files[name] for name in wanted if not name.startswith(left_out)}


def pure_wheel() -> tuple[str, bytes]:
    """The wheel's file name and contents."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    stem = f"{NAME.replace('-', '_')}-{project['version']}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {project['version']}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        "License-File: LICENSE",
        f"Requires-Python: {project['requires-python']}",
        # Only the command and the page read files, so the library itself does not need chardet.
        *(f"Requires-Dist: {it}" for it in project["dependencies"] if not it.startswith("chardet")),
    ]
    info = f"{stem}.dist-info"
    files = library_files(for_lab=False) | {
        f"{info}/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/METADATA": "".join(f"{line}\n" for line in metadata).encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: em-lab\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "".join(f"{name},sha256={record_hash(content)},{len(content)}\n" for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def record_hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
