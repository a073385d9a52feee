"""Timeouts and a retry policy for calls through `huggingface_hub`.

Its client has no timeout, never retries a commit, and elsewhere sleeps for as long as a 429 says. Inside `fail_fast`, a
transient fault is raised at once instead, so that the caller decides how long to keep a visitor waiting.
"""

import hashlib
import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import httpx2
from huggingface_hub import HfApi, set_client_factory
from huggingface_hub.utils._http import hf_request_event_hook, parse_ratelimit_headers

from submissions.store.base import RetryLater
from tooluse1.core.errors import ToolUseError, UnavailableError
from tooluse1.core.retry import retry_after

T = TypeVar("T")

# A RuntimeError means that another thread's network fault has closed the library's shared client. The last four are
# what a reply that is not the Hub's, such as a proxy's page, turns into.
HUB_ERRORS = (
    *(httpx2.HTTPError, httpx2.InvalidURL, OSError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError),
)
"""What `huggingface_hub` raises when a call fails."""

_ATTEMPTS = 8
_FIRST_PAUSE, _LONGEST_PAUSE = 0.03, 2.0
_FALLBACK_TIMEOUT = 120
_timeout: ContextVar[float | None] = ContextVar("timeout", default=None)
_installing, _installed = threading.Lock(), threading.Event()


class TransientError(OSError):
    """A fault that a retry may not meet. Its text is a status or an exception's name, never a token or address."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait
        """The seconds that the Hub asked for."""


class HubRefusal(UnavailableError):
    """The Hub refused a call, and a retry would be refused too."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(code, message)
        self.status = status


class _FailFastClient(httpx2.Client):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if (seconds := _timeout.get()) is None:
            # Such as the threads that upload large files.
            if request.extensions.get("timeout", {}).get("read") is None:
                request.extensions["timeout"] = httpx2.Timeout(_FALLBACK_TIMEOUT).as_dict()
            return super().send(request, **options)
        request.extensions["timeout"] = httpx2.Timeout(seconds).as_dict()
        try:
            response = super().send(request, **options)
        except httpx2.TransportError as error:
            raise TransientError(type(error).__name__) from None
        if response.status_code in (408, 429) or response.status_code >= 500:
            response.close()
            raise TransientError(f"HTTP {response.status_code}", _requested_wait(response))
        return response


@contextmanager
def fail_fast(seconds: float) -> Iterator[None]:
    """This thread's calls time out after `seconds`, and raise `TransientError` on a network fault, 408, 429 or 5xx."""
    with _installing:
        if not _installed.is_set():
            hooks = {"request": [hf_request_event_hook]}
            set_client_factory(lambda: _FailFastClient(event_hooks=hooks, follow_redirects=True, timeout=None))
            _installed.set()
    before = _timeout.set(seconds)
    try:
        yield
    finally:
        _timeout.reset(before)


class HubRetryPolicy:
    """Retries a call with exponential backoff, for up to twice `timeout`.

    A rate limit longer than `longest_wait` seconds is not waited for: this call and later ones fail until it ends.
    """

    def __init__(self, timeout: float, longest_wait: float = 5) -> None:
        self._timeout = timeout
        self._longest_wait = longest_wait
        self._not_before, self._cause = 0.0, ""

    def call(self, action: Callable[[], T]) -> T:
        """The result of `action`. Raises `RetryLater` when the retries run out, and `HubRefusal` at once."""
        deadline, attempt = time.monotonic() + 2 * self._timeout, 0
        while (left := self._not_before - time.monotonic()) <= 0:
            try:
                return self._once(action)
            except TransientError as fault:
                attempt, wait = attempt + 1, fault.wait or 0
                if wait > self._longest_wait:
                    self._not_before, self._cause = time.monotonic() + wait, str(fault)
                    continue
                if attempt >= _ATTEMPTS or time.monotonic() >= deadline:
                    raise RetryLater(
                        "hub_unreachable", f"The Hub gave no usable answer ({fault}). Try again in a minute.", 60
                    ) from None
                deadline += wait
                time.sleep(wait + random.uniform(0.5, 1) * min(_FIRST_PAUSE * 2 ** (attempt - 1), _LONGEST_PAUSE))
        seconds = math.ceil(left)
        message = f"The Hub is limiting this board's calls ({self._cause}). Try again in {seconds} seconds."
        raise RetryLater("hub_rate_limit", message, seconds)

    def _once(self, action: Callable[[], T]) -> T:
        try:
            with fail_fast(self._timeout):
                return action()
        except (ToolUseError, TransientError):
            raise
        except HUB_ERRORS as error:
            if isinstance(error.__cause__, TransientError):
                raise error.__cause__ from None
            if (status := status_of(error)) is None:
                raise TransientError(type(error).__name__) from None
            remedy = "check that HF_TOKEN is valid and has access" if status in (401, 403) else "look at the repo"
            message = f"The Hub refused a call (HTTP {status}). The operator has to {remedy}."
            raise HubRefusal("hub_refused", message, status) from None


def hub_api(endpoint: str | None, token: str | None = None) -> HfApi:
    """A client for the Hub at `endpoint`, or for the library's default one."""
    return HfApi(endpoint=endpoint and endpoint.rstrip("/"), token=token)


def git_blob_id(data: bytes) -> str:
    """The id under which the Hub lists a file with these bytes."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def status_of(error: BaseException) -> int | None:
    """The HTTP status behind an error, if there is one."""
    return getattr(getattr(error, "response", None), "status_code", None)


def _requested_wait(response: httpx2.Response) -> float | None:
    limit, after = parse_ratelimit_headers(response.headers), retry_after(response.headers)
    if response.status_code == 429 and limit and limit.remaining == 0:
        return min(limit.reset_in_seconds, 3600)
    return None if after is None else min(after, 3600)
