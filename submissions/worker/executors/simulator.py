"""A loopback proxy through which a job reaches the operator's user simulator without learning its address or key.

The job gets a token that is valid for that proxy alone, until the job ends.
"""

import hmac
import json
import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import httpx

from submissions.settings import ServiceSettings
from submissions.worker.executors.interface import JobFailed
from tooluse1.backends.openai.endpoint import Endpoint
from tooluse1.core.suite import Suite

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 280  # Under the job's own, so that it is the proxy that gives up.
_PASSED_ON = ("content-type", "retry-after", "retry-after-ms")
# How the harness ends a run that a server let down. A job talks to no other server.
_SERVER_FAULTS = {
    *("unreachable", "timeout", "connection_lost", "bad_reply", "server_error", "rate_limited", "request_refused"),
    *("quota", "unauthorized", "model_not_found", "wrong_url"),
}


@contextmanager
def proxy_for(settings: ServiceSettings, suite: Suite) -> Iterator["SimulatorProxy | None"]:
    """Serve a proxy during the block. None unless the suite has a simulated user and the operator has named one."""
    if not (settings.user_model and settings.user_base_url and "user_model" in suite.play_options):
        yield None
        return
    key = settings.user_api_key.get_secret_value()
    with (
        closing(Endpoint(settings.user_base_url, key, _TIMEOUT_SECONDS, "chat/completions")) as endpoint,
        SimulatorProxy(settings.user_model, endpoint, key) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class SimulatorProxy(ThreadingTCPServer):
    """Forwards one job's chat requests. `flags` and `environment` point `tooluse1 run` at it."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, model: str, endpoint: Endpoint, key: str) -> None:
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        self._model, self._endpoint, self._key = model, endpoint, key
        self._token = secrets.token_urlsafe()
        self._asked = False
        self.flags = ["--user-model", model, "--user-base-url", f"http://127.0.0.1:{self.server_address[1]}/v1"]
        self.environment = {"TOOLUSE1_USER_API_KEY": self._token}

    def admits(self, authorization: str) -> bool:
        return hmac.compare_digest(authorization.encode(errors="replace"), f"Bearer {self._token}".encode())

    def forward(self, body: dict[str, Any]) -> tuple[int, dict[str, str], bytes]:
        self._asked = True
        try:
            response, content = self._endpoint.post(body | {"model": self._model})
        except httpx.HTTPError as error:
            return _refusal(502, f"The relay got no answer ({type(error).__name__}).")
        # Some servers echo the key. A short one is a placeholder such as EMPTY, and could be a word of the reply.
        if len(self._key) >= 8:
            for spelling in (self._key, self._key.replace("/", "\\/")):
                content = content.replace(spelling.encode(), b"[hidden]")
        return response.status_code, {n: response.headers[n] for n in _PASSED_ON if n in response.headers}, content

    def failure_for(self, code: str, message: str) -> JobFailed | None:
        """The failure to publish if the simulator ended the run. Its message, which may be private, is only logged."""
        if not (self._asked and code in _SERVER_FAULTS):
            return None
        log.warning("The user simulator failed; check the TOOLUSE1_USER_* settings. %s", self._endpoint.quote(message))
        return JobFailed("simulator_failed", f"This board's user simulator failed ({code}). The model is not at fault.")


class _ProxyHandler(BaseHTTPRequestHandler):
    server: SimulatorProxy

    def do_POST(self) -> None:
        # The job may be stopped at any moment, and the endpoint is then closed under a request.
        with suppress(OSError, ValueError, RuntimeError):
            data = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), 2**26))
            if self.server.admits(self.headers.get("Authorization", "")):
                status, headers, content = self.server.forward(json.loads(data))
            else:
                status, headers, content = _refusal(401, "This relay serves one job.")
            self.send_response(status)
            for name, value in (headers | {"content-length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _refusal(status: int, message: str) -> tuple[int, dict[str, str], bytes]:
    return status, {"content-type": "application/json"}, json.dumps({"error": {"message": message}}).encode()
