"""The HTTP API. Handlers that touch the service run in threads, so the event loop never waits on it."""

from fastapi import FastAPI

from leaderboard.api import compare, reading, writing
from leaderboard.http import errors
from submissions.service import Service
from tooluse1 import __version__


def build_api(service: Service) -> FastAPI:
    api = FastAPI(
        title="ToolUse.1 leaderboard",
        version=__version__,
        description="Reading is open. Writing is open on loopback, and elsewhere needs `Authorization: Bearer TOKEN`. "
        "On a Space it needs a sign-in, or a pull request (`tooluse1 submit`).",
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
