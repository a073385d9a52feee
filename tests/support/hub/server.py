"""The stand-in's HTTP side: routing, users and faults."""

import json
import random
import re
import secrets
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

Fault = int | bytes | str
"""A status; bytes sent as a 200; "hang"; "drop" (no reply); or "lost" and "lost-502", which serve the call first."""


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    match: re.Match[str]
    query: Mapping[str, str]
    body: bytes
    token: str | None
    user: str | None

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Reply:
    status: int = 200
    body: Any = b""
    """Bytes, or anything else as JSON."""
    headers: Mapping[str, str] = field(default_factory=dict)


def error(status: int, code: str = "", message: str = "Refused.") -> Reply:
    return Reply(status, {"error": message}, {"X-Error-Message": message} | ({"X-Error-Code": code} if code else {}))


class Server:
    """Use as a context manager; `url` is the value for HF_ENDPOINT."""

    def __init__(self) -> None:
        self.calls: list[tuple[str, str]] = []
        self.faults: dict[str, Fault] = {}
        """A part of a path, and what all such calls get."""
        self.injected: list[Fault] = []
        self.retry_after = 0
        """The seconds that a 429 asks for."""
        self.tokens: dict[str, str] = {}
        self.orgs: dict[str, list[str]] = {}
        self.closed = threading.Event()
        self._routes: list[tuple[str, re.Pattern[str], Callable[[Call], Reply]]] = []
        self._next: dict[str, list[Fault]] = {}
        self._rate, self._random = 0.0, random.Random()
        self._choosing = threading.Lock()
        self._server = _Listener(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def route(self, method: str, pattern: str, handler: Callable[[Call], Reply]) -> None:
        """The newest route that matches the whole path, still percent-encoded, wins. GET also answers HEAD."""
        self._routes.insert(0, (method, re.compile(pattern), handler))

    def add_user(self, name: str, orgs: Iterable[str] = ()) -> str:
        """Returns the user's token. Until there is a user, anyone may do anything."""
        token = f"hf_{secrets.token_hex(17)}"
        self.tokens[token], self.orgs[name] = name, list(orgs)
        return token

    def may_write(self, user: str | None, repo_id: str) -> bool:
        return not self.tokens or (user is not None and repo_id.split("/")[0] in (user, *self.orgs[user]))

    def fail_next(self, part: str, *faults: Fault) -> None:
        """One fault each for the next calls whose path holds `part`."""
        self._next.setdefault(part, []).extend(faults)

    def flaky(self, rate: float, seed: int = 0) -> None:
        """Fail this share of all calls with 429 or 5xx, and commits also with 412 or a lost reply."""
        self._rate, self._random = rate, random.Random(seed)

    def answer(self, method: str, target: str, token: str | None, body: bytes) -> Reply | None:
        """None closes the connection without a reply."""
        url = urlsplit(target)
        self.calls.append((method, url.path))
        fault = self._fault(url.path)
        if isinstance(fault, bytes):
            return Reply(200, fault)
        if fault == 429:
            return Reply(429, {"error": "Too many requests."}, {"RateLimit": f'"api";r=0;t={self.retry_after}'})
        if isinstance(fault, int):
            return Reply(fault)
        if fault == "hang":
            self.closed.wait(30)
        if fault in ("hang", "drop"):
            return None
        reply = Reply(404)
        for routed, pattern, handler in self._routes:
            if routed == method.replace("HEAD", "GET") and (match := pattern.fullmatch(url.path)):
                user = self.tokens.get(token or "")
                reply = handler(Call(method, url.path, match, dict(parse_qsl(url.query)), body, token, user))
                break
        return None if fault == "lost" else Reply(502) if fault == "lost-502" else reply

    def _fault(self, path: str) -> Fault | None:
        with self._choosing:
            fault = next((fault for part, fault in list(self.faults.items()) if part in path), None)
            if fault is None:
                fault = next((queue.pop(0) for part, queue in self._next.items() if queue and part in path), None)
            if fault is None and self._random.random() < self._rate:
                kinds: list[Fault] = [412, 429, 503, "lost", "lost-502"] if "/commit/" in path else [429, 500, 502, 503]
                fault = self._random.choice(kinds)
            if fault is not None:
                self.injected.append(fault)
            return fault


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, hub: Server) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.hub = hub

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # Clients time out, and get killed.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    disable_nagle_algorithm = True

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:
            return
        token = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        if (reply := self.server.hub.answer(self.command, self.path, token, body)) is None:
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": str(len(data)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
