"""A placeholder server on the app's port until the store can be read. A Space whose port stays closed is failed."""

import json
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from leaderboard.settings import SiteSettings
from tooluse1.core.errors import UnavailableError

_FIRST_PORT = 7860
_RETRY_SECONDS = 10
_MOST_BYTES = 2**27
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="{seconds}"><title>ToolUse.1</title>
<body style="font: 1rem/1.5 system-ui; max-width: 40rem; margin: 4rem auto; padding: 0 1rem">
<h1>ToolUse.1</h1><p role="status">{message}</p><p>This page reloads by itself.</p></body></html>"""


@contextmanager
def serve_while_waiting(settings: SiteSettings) -> Iterator[Callable[[UnavailableError], None]]:
    """Yields a function to call with each reason for waiting. The placeholder is served from its first call."""
    with ExitStack() as held:
        server: _StartupServer | None = None

        def tell(error: UnavailableError) -> None:
            nonlocal server
            if server is not None:
                server.error = error
                return
            with suppress(OSError):  # With no port set, the first one may be taken. The log has the reason too.
                server = held.enter_context(_StartupServer(settings, error))
                threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
                held.callback(server.shutdown)

        yield tell


class _StartupServer(ThreadingTCPServer):
    allow_reuse_address = os.name != "nt"  # On Windows it would take a port that is in use.
    daemon_threads = True

    def __init__(self, settings: SiteSettings, error: UnavailableError) -> None:
        self.error = error
        self.closed = settings.read_token is not None
        self.address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        super().__init__((settings.host, settings.port or _FIRST_PORT), _StartupHandler)

    def handle_error(self, *_: Any) -> None:
        """A visitor has left."""


class _StartupHandler(BaseHTTPRequestHandler):
    server: _StartupServer
    timeout = 30

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        # A client that is still sending would see a broken connection, and not the answer.
        length = self.headers.get("Content-Length", "")
        left = min(int(length), _MOST_BYTES) if length.isdecimal() else 0
        while left and (chunk := self.rfile.read(min(left, 2**16))):
            left -= len(chunk)
        error, path = self.server.error, self.path.partition("?")[0]
        cause = "Its log says why." if self.server.closed else error.message
        message = f"The board is starting, and cannot read its store yet. {cause}"
        if path == "/":
            # Not an error, which a host's start-up check might hold against the app.
            status, kind, text = 200, "text/html", _PAGE.format(seconds=_RETRY_SECONDS, message=escape(message))
        else:
            health = {"store_reachable": False} if path == "/healthz" else {}
            status, kind, text = 503, "application/json", json.dumps({"error": error.code, "message": message} | health)
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body := text.encode())))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Retry-After", str(getattr(error, "retry_after", _RETRY_SECONDS)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET
