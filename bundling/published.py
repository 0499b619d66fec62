"""`python build.py fetch-assets URL DIR`: copy the assets of a published site, for the next export to keep.

A reader's cached page may still name them after an update. A host that builds in an empty folder has no other copy.
"""

import json
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from bundling.stages import BuildError, write_files
from em_core import InputError
from em_core.cli.site import RECORD, fingerprint, read_record

TIMEOUT_SECONDS = 60


def fetch_assets(site: str, folder: Path) -> int:
    """Fill an empty folder with the site's record and assets. Return how many assets there are: 0 with no site."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BuildError(f"{folder} is not an empty folder. Name a new one.")
    if (record := download(site, RECORD)) is None:
        return 0
    write_files(folder, {RECORD: record})
    try:
        listed = read_record(folder)
    except InputError:
        raise BuildError(f"{RECORD} at {site} is not the record of an export. Check the address.") from None
    finally:
        (folder / RECORD).unlink()

    current, previous = ({name: tag for name, tag in it.items() if name.startswith("assets/")} for it in listed)
    assets = {}
    for name, tag in (current | previous).items():
        content = download(site, name)
        if content is None or fingerprint(content) != tag:
            raise BuildError(f"{name} at {site} is missing, or is not the file that {RECORD} lists.")
        assets[name] = content
    write_files(folder, assets | {RECORD: json.dumps({"current": current, "previous": previous}).encode()})
    return len(assets)


def download(site: str, name: str) -> bytes | None:
    """Fetch one file of the site. None if the server says that there is none."""
    address = f"{site.rstrip('/')}/{quote(name)}"
    try:
        with urlopen(address, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError) and error.code == HTTPStatus.NOT_FOUND:
            return None
        raise BuildError(f"Could not fetch {address}: {error}. Check the address and the connection.") from None
