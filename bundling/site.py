"""The whole static site."""

from pathlib import PurePosixPath

from bundling.course.chapters import CONTENTS
from bundling.course.contents import write_contents
from bundling.notices import notices
from bundling.offline import with_offline_copy
from bundling.pages import ENTRY, entry_script, link_page, local_references, read_pages
from bundling.recordings import record_runs
from bundling.runtime import build_runtime
from bundling.scripts import bundle_scripts, write_generated
from bundling.stages import Files, build_lock


def build_site() -> Files:
    """Build what is out of date. The result is in memory, so a later build cannot change a running server or test."""
    with build_lock():
        runtime = build_runtime()
        pages = read_pages()
        write_generated()
        pages[CONTENTS], pictures = write_contents(pages)
        recordings = record_runs(runtime, pages.values())
        sources = {source for html in pages.values() for source in local_references(html)}
        scripts = bundle_scripts(runtime.describe() | {"recordings": recordings.describe()}, sources)
        site = runtime.files | recordings.files | scripts.files | pictures
        for name, html in pages.items():
            site |= link_page(name, html, scripts, runtime)
        site[ENTRY] = entry_script(scripts)
        site["licenses.txt"] = notices(runtime, scripts.sources)
    # Other people's Pyodide pages need an address for the wheel that does not change with every build.
    wheel = runtime.packages["em_lab"]
    site[f"wheels/{PurePosixPath(wheel).name}"] = site[wheel]
    return with_offline_copy(site, large=[runtime.packages[name] for name in ("stdlib", "numpy", "chardet")])
