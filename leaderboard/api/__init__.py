"""The HTTP API. Handlers that touch the service run in threads, so the event loop never waits on it."""

import json
from typing import Any

from fastapi import FastAPI

from leaderboard.api import compare, reading, writing
from leaderboard.http import errors
from submissions.service import Service
from tooluse1 import __version__

# FastAPI names a schema after its class. These two were published under names that classes of the harness have.
_PUBLISHED_NAMES = {"JobFailure": "Failure", "ComparisonResponse": "Comparison"}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        text = json.dumps(super().openapi())
        for name, published in _PUBLISHED_NAMES.items():
            text = text.replace(f'{name}"', f'{published}"')
        return json.loads(text)


def build_api(service: Service) -> FastAPI:
    """The API as an ASGI application. It checks no rights: `web.guard.AccessGuard` does that in front of it."""
    api = _Api(
        title="ToolUse.1 leaderboard",
        version=__version__,
        description="Send a board's read or write token, if it has one, as `Authorization: Bearer TOKEN`. Without one, "
        "anyone reads, and only loopback writes. On a Space, writing needs a sign-in, or a pull request "
        "(`tooluse1 submit`).",
        # FastAPI's documentation pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        responses={
            "4XX": {"model": errors.Error, "description": "The request has to change."},
            503: {"model": errors.Error, "description": "Our fault. Try again after Retry-After seconds."},
        },
    )
    errors.install(api)
    api.include_router(reading.router(service))
    api.include_router(compare.router(service))
    api.include_router(writing.router(service))
    return api
