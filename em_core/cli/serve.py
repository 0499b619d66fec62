"""Serve the lab to this machine alone, and open it in a browser."""

import argparse
import contextlib
import sys
import threading
import webbrowser
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from em_core.cli.site import OFFLINE_WORKER, Site, packaged_site
from em_core.cli.terminal import write_output
from em_core.io.parser.text import MAX_BYTES, check_size
from em_core.messages import Template, refusal

LOOPBACK = "127.0.0.1"
# Browsers keep the lab's saved work by address, so the usual port has to be the same from run to run.
USUAL_PORT = 8642
OPENED_FILE = "opened-file"
# This server needs no network, and a copy in the browser would go on answering at its address after it has stopped.
NO_OFFLINE_COPY = b'addEventListener("install", () => void registration.unregister());\n'

# Not `mimetypes`, which on Windows asks the registry, where scripts are often text/plain.
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".woff2": "font/woff2",
}

BAD_PORT = Template("There is no port {port}. Give a number from 0 to 65535.")
PORT_TAKEN = Template("Cannot listen on port {port}: {cause}. Give another with --port, or 0 for any free one.")
FILE_UNREADABLE = Template("Cannot read {path}: {cause}.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a table or a scene to open in the lab")
    parser.add_argument("--port", metavar="N", type=int, help=f"default: {USUAL_PORT} or the next free one; 0 for any")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: argparse.Namespace, get_site: Callable[[], Site] | None = None) -> int:
    if arguments.port is not None and not 0 <= arguments.port <= 65535:
        raise refusal(BAD_PORT, port=arguments.port)
    opened = read_opened_file(arguments.file) if arguments.file else None
    with listen(arguments.port, (get_site or packaged_site)(), opened) as server:
        url = f"http://{LOOPBACK}:{server.server_address[1]}/"
        if arguments.file:
            url += f"?open={quote(arguments.file.name, errors='replace')}"
        with contextlib.suppress(OSError):  # It can serve with no standard output.
            write_output([f"EM Lab is at {url}\nPress Ctrl+C to stop.\n"])
        if not arguments.no_browser:
            # With some browsers this call lasts until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
    return 0


def read_opened_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # A pipe has no size until it is read.
    except OSError as error:
        raise refusal(FILE_UNREADABLE, path=path, cause=error.strerror) from None
    check_size(len(content), str(path))
    return content


def content_type(name: str) -> str:
    return CONTENT_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")


class LabServer(ThreadingHTTPServer):
    # On Windows this option would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 64

    def __init__(self, port: int, site: Site, opened: bytes | None) -> None:
        super().__init__((LOOPBACK, port), Handler)
        self.site = {**site, OFFLINE_WORKER: NO_OFFLINE_COPY}
        self.opened = opened

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that is closed in mid-download is not worth a traceback."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def listen(port: int | None, site: Site, opened: bytes | None) -> LabServer:
    for candidate in [*range(USUAL_PORT, USUAL_PORT + 10), 0] if port is None else [port]:
        try:
            return LabServer(candidate, site, opened)
        except OSError as error:
            reason = error.strerror
    raise refusal(PORT_TAKEN, port=candidate, cause=reason)


class Handler(BaseHTTPRequestHandler):
    server: LabServer

    def do_GET(self) -> None:
        name = unquote(urlsplit(self.path).path).removeprefix("/") or "index.html"
        if name == OPENED_FILE and self.server.opened is not None:
            # Another site can point its own name at this machine, and would then count as the same origin.
            if self.headers.get("Host", "").rsplit(":", 1)[0] not in (LOOPBACK, "localhost"):
                return self.send_error(HTTPStatus.FORBIDDEN, f"Open the lab at {LOOPBACK} or localhost")
            private = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}
            return self.send(name, self.server.opened, private)
        if name not in self.server.site:
            return self.send_error(HTTPStatus.NOT_FOUND)
        cache = "max-age=31536000, immutable" if name.startswith("assets/") else "no-cache"
        # The site is no secret, and a draft of a blog post on another port may embed it.
        return self.send(name, self.server.site[name], {"Cache-Control": cache, "Access-Control-Allow-Origin": "*"})

    do_HEAD = do_GET

    def send(self, name: str, content: bytes, headers: dict[str, str]) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type(name))
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Content-Type-Options", "nosniff")
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The address stays the last thing on the terminal."""
