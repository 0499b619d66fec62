"""A file server on a loopback port, which a test can make misbehave."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from em_core.cli.serve import content_type

CORS = {"Access-Control-Allow-Origin": "*"}


class FileServer(ThreadingHTTPServer):
    """Serves `files`, {path: text or bytes}, at `url`, each with `headers`. Both may be changed while it runs.

    `requests` lists the paths asked for. `intercept(path, handler)`, if set, sees each request first and returns
    true if it has dealt with it, say by `handler.reply(body, status, headers)` or by waiting for `closing`.
    """

    request_queue_size = 64

    def __init__(self, files=(), headers=(), prefix="/"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = dict(files)
        self.headers = dict(headers)
        self.prefix = prefix
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.url = self.origin + prefix
        self.requests = []
        self.intercept = None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        path = unquote(urlsplit(self.path).path)
        self.name = (path.removeprefix(server.prefix) or "index.html") if path.startswith(server.prefix) else path
        server.requests.append(self.name)
        if server.intercept and server.intercept(self.name, self):
            return
        if self.name in server.files:
            self.reply(server.files[self.name])
        else:
            self.reply("Not found", 404)

    do_HEAD = do_GET

    def reply(self, body, status=200, headers=()):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        usual = {"Content-Type": content_type(self.name.replace(".mjs", ".js")), "Content-Length": str(len(body))}
        for header in (usual | self.server.headers | dict(headers)).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass
