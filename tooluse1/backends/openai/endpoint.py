"""The server's address and key, and one HTTP exchange with it."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any

import httpx

from tooluse1 import __version__
from tooluse1.core.backend import Failure
from tooluse1.core.errors import InputError
from tooluse1.core.secrets import mask

_MAX_REPLY_BYTES = 32 * 2**20


def read_json(body: bytes | str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


class Endpoint:
    def __init__(self, base_url: str, api_key: str | None, timeout: float, route: str) -> None:
        try:
            url = httpx.URL(base_url.strip())
        except (httpx.InvalidURL, UnicodeError):
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise InputError("bad_flag", "The base URL is not an http(s) URL. It looks like http://localhost:8000/v1.")
        key = (api_key or "").strip()
        if not re.fullmatch(r"[ -~]*", key):
            raise InputError("bad_key", "The API key holds characters that no key has. Copy it again.")
        path = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/completions")
        self._url = url.copy_with(path=f"{path}/{route}")
        self._secrets = [secret for secret in (key, url.password, *url.params.values()) if len(secret) >= 6]
        self._timeout = timeout
        self.address = f"{url.scheme}://{url.netloc.decode()}{path}"
        """For messages: without the password or query that a URL may carry."""
        self._root = url.copy_with(path=f"{path.removesuffix('/v1')}/")
        self.has_key = bool(key)
        self.is_local = url.host in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
        self._client = httpx.Client(
            headers={"Content-Type": "application/json", "User-Agent": f"tooluse1/{__version__}"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10.0)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            # A proxy set for the internet cannot reach this machine's own servers.
            trust_env=not self.is_local,
        )

    def post(self, body: Mapping[str, Any]) -> tuple[httpx.Response, bytes]:
        # httpx times each read, so a server that trickles bytes would never time out.
        deadline = time.monotonic() + self._timeout
        with self._client.stream("POST", self._url, content=json.dumps(body).encode()) as response:
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("timed out")
                if len(content) > _MAX_REPLY_BYTES:
                    raise httpx.ReadError("the reply has no end")
        return response, bytes(content)

    def properties(self) -> dict[str, Any]:
        """What a llama-server says of itself, if it does."""
        try:
            data = read_json(self._client.get(self._root.join("props"), timeout=10).content)
        except httpx.HTTPError:
            return {}
        return data if isinstance(data, dict) else {}

    def failure(self, error: httpx.HTTPError) -> Failure:
        reason = self.quote(str(error))
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return Failure(
                "unreachable",
                f"Cannot connect to {self.address}: {reason}. Check the URL, and that the server is up.",
            )
        if isinstance(error, httpx.TimeoutException):
            return Failure(
                "timeout",
                f"The server timed out after {self._timeout:g} s. Raise --timeout, or lower --concurrency.",
            )
        return Failure("connection_lost", f"The connection broke: {reason}.")

    def quote(self, text: str) -> str:
        """A server's words, fit for a message. Some servers echo the key."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return " ".join(mask(text).split())[:300].rstrip(".") or "no reason given"

    def close(self) -> None:
        self._client.close()
