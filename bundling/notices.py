"""licenses.txt: the licence of everything that the site redistributes."""

import json
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZipFile

from bundling.runtime import Runtime
from bundling.stages import BUNDLING, ROOT, BuildError, read_files
from bundling.tools import NODE_MODULES

PACKAGE = re.compile(r"node_modules/((?:@[^/]+/)?[^/]+)/")
LICENCE_FILE = re.compile(r"^(licen[cs]e|copying)", re.IGNORECASE)

# The article's maths font is cut from this package before the bundler sees it.
ALWAYS = {"@fontsource/stix-two-math"}


def notices(runtime: Runtime, sources: Iterable[str]) -> bytes:
    """`sources` are the files that went into the scripts and stylesheets."""
    sections = [
        ("EM Lab", (ROOT / "LICENSE").read_bytes()),
        # Pyodide's npm package carries no licence text, for itself or for what is compiled into it.
        *((name.removesuffix(".txt"), text) for name, text in read_files(BUNDLING / "licenses").items()),
        *wheel_licences(runtime),
        *npm_licences({match[1] for source in sources if (match := PACKAGE.search(source))} | ALWAYS),
    ]
    rule = "=" * 80
    return b"\n\n".join(f"{rule}\n{title}\n{rule}\n\n".encode() + text.strip() for title, text in sections) + b"\n"


def wheel_licences(runtime: Runtime) -> Iterator[tuple[str, bytes]]:
    for package, path in runtime.packages.items():
        if path.endswith(".whl") and package != "em_lab":
            wheel = ZipFile(BytesIO(runtime.files[path]))
            for name in wheel.namelist():
                folder, found, member = name.partition(".dist-info/licenses/")
                if found and member and not member.endswith("/"):
                    yield f"{folder}: {member}", wheel.read(name)


def npm_licences(packages: set[str]) -> Iterator[tuple[str, bytes]]:
    for package in sorted(packages - {"pyodide"}):
        folder = NODE_MODULES / package
        texts = [path.read_bytes() for path in sorted(folder.iterdir()) if LICENCE_FILE.search(path.name)]
        if not texts:
            raise BuildError(f"The npm package {package} has no licence file to ship with it.")
        yield f"{package} {json.loads((folder / 'package.json').read_bytes())['version']}", b"\n".join(texts)
