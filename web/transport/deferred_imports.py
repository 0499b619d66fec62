"""The start-up archives hold only the modules that a first step needs. This fetches any other on first use."""

import json
import marshal
import os
import sys
import zlib
from collections.abc import Callable
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from io import BytesIO
from typing import Any

PACKED = ("more_libraries", "more_core")
"""The packages that are not zip files, since zipfile is in one of them. See `packed` in bundling/archives.py."""


class NotFetched(BaseException):
    """A package has not arrived. This is no `Exception`, or a library might catch it and go on without the module."""


@cache
def index(owner: str) -> dict[str, tuple[str, str, str]]:
    """For each module that was left out: its package, its name inside that package, and the folder it belongs in."""
    with open(f"{os.path.dirname(__file__)}/deferred_{owner}.json", "rb") as file:
        modules: dict[str, tuple[str, str, str]] = json.load(file)
    return modules


class DeferredFinder:
    """The last finder on `sys.meta_path`, so it hears only of imports that would otherwise fail."""

    def __init__(self, download: Callable[[str], Any]) -> None:
        self.download = download
        self.packages: dict[str, Any] = {}

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        place = index("core" if name.startswith("em_core.") else "libraries").get(name)
        if place is None:
            return None
        package, member, folder = place
        archive, path = self.open(package), os.path.join(folder, member)
        if package in PACKED:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(archive[member])
        elif name == "chardet":  # It reads tables that stand beside its modules, so it is unpacked whole.
            archive.extractall(folder, [it for it in archive.namelist() if "chardet/" in it])
        else:
            archive.extract(member, folder)
        return spec_from_file_location(name, path)

    def open(self, package: str) -> Any:
        if package not in self.packages:
            fetched = self.download(package)
            if fetched is None:
                raise NotFetched(package)
            content = fetched.to_bytes()
            if package in PACKED:
                self.packages[package] = marshal.loads(zlib.decompress(content))
            else:
                from zipfile import ZipFile

                self.packages[package] = ZipFile(BytesIO(content))
        return self.packages[package]


def install(download: Callable[[str], Any]) -> None:
    """`download(package)` returns the bytes of that package as a JavaScript typed array, or nothing as yet."""
    sys.meta_path.append(DeferredFinder(download))
