"""A chat-completions server on loopback whose every answer a test decides."""

import gzip
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tooluse1.core.backend import Reply
from tooluse1.core.episodes import ChatRequest

REQUEST = ChatRequest([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}], 256)
OK = Reply("ok", "stop")


@dataclass
class Raw:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    cut: bool = False
    """Close the connection halfway through the body."""


HANG = Raw()
"""Never answer."""


def completion(content="Hello.", finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice], "usage": usage})


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def in_turn(*answers):
    """An `answer` that gives these in order, and then the last for ever."""
    return lambda body, number: answers[min(number, len(answers)) - 1]


def ask(backend, times=1, request=REQUEST):
    for ticket in range(times):
        backend.submit(ticket, request)
    answers = {}
    while len(answers) < times:
        answers.update(backend.collect())
    return answers[0] if times == 1 else list(answers.values())


class StandIn:
    """`answer(body, number)` returns a `Raw` or the reply's text; requests are numbered from 1."""

    def __init__(self):
        self.answer = lambda body, number: "Hello."
        self.bodies, self.headers, self.paths = [], [], []
        self._changed = threading.Condition()
        self._closing = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(OSError, json.JSONDecodeError):  # The client was killed, or gave up.
                    outer._serve(self)

            def log_message(self, *args):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def _serve(self, request):
        sent = request.rfile.read(int(request.headers["Content-Length"]))
        body = json.loads(gzip.decompress(sent) if request.path.endswith("/submissions") else sent)
        with self._changed:
            self.bodies.append(body)
            self.headers.append(request.headers)
            self.paths.append(request.path)
            number = len(self.bodies)
            self._changed.notify_all()
        answer = self.answer(body, number)
        if answer is HANG:
            self._closing.wait()
            return
        answer = completion(answer) if isinstance(answer, str) else answer
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        request.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}.items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(data[: len(data) // 2] if answer.cut else data)

    def wait_for(self, requests):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.bodies) >= requests, timeout=120)

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
