"""Write the lab as a static site, which works under any path of any file server."""

import argparse
import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path

from em_core.cli.runtime import runtime_of
from em_core.cli.terminal import write_output
from em_core.io.writing import write_file
from em_core.messages import Template, refusal

Site = Mapping[str, bytes]
"""Contents by relative path, with forward slashes."""

PACKAGED_SITE = Path(__file__).with_name("static")
RECORD = "em-lab-files.json"
OFFLINE_WORKER = "em-lab-offline.js"

SITE_IS_FILE = Template("{path} is a file. Name a folder for the site.")
NO_SITE = Template("This copy of EM Lab holds no built site. In a clone, run python build.py in place of em-lab.")
SITE_CLASH = Template(
    "{path} would replace something that EM Lab did not write, or that was edited since. Nothing was written. "
    "Move it away, or name a folder of its own, such as {suggestion}."
)
RECORD_DAMAGED = Template("{path}, the list of the files that EM Lab wrote, is damaged. Name an empty folder.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if need be; other files in it are left alone")
    parser.add_argument(
        "--runtime-only",
        action="store_true",
        help="write only what embedded figures need: no articles, manual, autosave or offline copy",
    )


def run(arguments: argparse.Namespace, get_site: Callable[[], Site] | None = None) -> int:
    folder: Path = arguments.folder
    if folder.exists() and not folder.is_dir():
        raise refusal(SITE_IS_FILE, path=folder)
    site = (get_site or packaged_site)()
    if arguments.runtime_only:
        site = runtime_of(site)
    write_site(folder, site)
    megabytes = sum(map(len, site.values())) / 1e6
    write_output([f"Wrote {len(site)} files, {megabytes:.0f} MB, to {folder}. Put that folder on any web server.\n"])
    return 0


def packaged_site() -> Site:
    """The site that was built into the wheel."""
    if not PACKAGED_SITE.is_dir():
        raise refusal(NO_SITE)
    paths = (path for path in PACKAGED_SITE.rglob("*") if path.is_file())
    return {path.relative_to(PACKAGED_SITE).as_posix(): path.read_bytes() for path in paths}


def write_site(folder: Path, site: Site) -> None:
    """Write `site`, replacing or removing only files that an earlier export wrote and nobody has changed since.

    The export before this one keeps its hashed assets, since readers' caches may hold a script that names them.
    """
    current, previous = read_record(folder)
    ours = {name for name, tag in (*previous.items(), *current.items()) if fingerprint_on_disk(folder / name) == tag}
    new = {name: fingerprint(content) for name, content in site.items()}
    changed = [name for name in site if fingerprint_on_disk(folder / name) != new[name]]
    if clashes := [name for name in changed if name not in ours and is_taken(folder, name)]:
        raise refusal(SITE_CLASH, path=folder / clashes[0], suggestion=folder / "em-lab")

    superseded = {name: tag for name, tag in current.items() if name.startswith("assets/") and name not in new}
    kept = superseded or {name: tag for name, tag in previous.items() if name not in new}
    # Assets first, so that a live site never names a file that is not there yet.
    for name in sorted(changed, key=lambda name: (not name.startswith("assets/"), name == OFFLINE_WORKER)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(folder / name, [site[name]])
    for name in ours - new.keys() - kept.keys():
        (folder / name).unlink()
        parent = (folder / name).parent
        if parent != folder and not any(parent.iterdir()):
            parent.rmdir()
    write_file(folder / RECORD, [json.dumps({"current": new, "previous": kept}, indent=1, sort_keys=True)])


def read_record(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The fingerprints of the last export's files, and of the assets kept from the one before."""
    path = folder / RECORD
    if not path.exists():
        return {}, {}

    def inside(files: dict[str, str]) -> dict[str, str]:
        return {name: tag for name, tag in files.items() if (folder / name).resolve().is_relative_to(folder.resolve())}

    try:
        record = json.loads(path.read_bytes())
        return inside(record["current"]), inside(record["previous"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise refusal(RECORD_DAMAGED, path=path) from None


def is_taken(folder: Path, name: str) -> bool:
    """Whether something stands where this file, or a folder above it, has to go."""
    path = folder / name
    return path.exists() or path.is_symlink() or any((folder / parent).is_file() for parent in Path(name).parents)


def fingerprint(content: bytes) -> str:
    # Git on Windows changes the line ends of a site that is committed, and that is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def fingerprint_on_disk(path: Path) -> str | None:
    return fingerprint(path.read_bytes()) if path.is_file() else None
