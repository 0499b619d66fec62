"""The part of the site that embedded figures need: all that the script and the iframe's page can ever fetch."""

import re
from collections.abc import Mapping
from posixpath import basename

ENTRIES = ("em-lab.js", "embed.html", "licenses.txt")

# The scripts put a recording's name together from its key, so no file spells it out.
RECORDINGS = "assets/run-"
FILE_NAME = re.compile(rb"[\w.-]+")

# A second build of the whole element, which serves only to say that Python cannot start from file://.
FILE_FALLBACK = re.compile(rb'<script defer src="assets/file-fallback-.*?</script>\n')


def runtime_of(site: Mapping[str, bytes]) -> dict[str, bytes]:
    """The entries, and every asset that they name, directly or through another. An asset's name is unique."""
    runtime = {path: content for path, content in site.items() if path in ENTRIES or path.startswith(RECORDINGS)}
    runtime["embed.html"] = FILE_FALLBACK.sub(b"", runtime["embed.html"])
    # A figure's Share button makes links to the folder itself, so a page there has to open them.
    index = runtime["embed.html"].replace(b'data-page="embed"', b'data-page="index"')
    runtime["index.html"] = index.replace(b"<em-lab>", b'<em-lab controls="full">')

    unnamed = {basename(path).encode(): path for path in site if path.startswith("assets/")}
    unread = list(runtime)
    while unread:
        if (path := unread.pop()).endswith((".html", ".js", ".css")):
            for name in unnamed.keys() & FILE_NAME.findall(runtime[path]):
                asset = unnamed.pop(name)
                runtime[asset] = site[asset]
                unread.append(asset)
    return runtime
