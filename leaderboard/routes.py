"""What is served beside Gradio's own routes, and the guard in front of them all."""

from typing import Any

from pydantic import BaseModel
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard import pages
from leaderboard.access import COOKIE, Access, require_same_site
from leaderboard.api import build_api
from leaderboard.api.body import read_json
from leaderboard.api.errors import error_response
from leaderboard.views import Visit
from submissions.service import Service
from tooluse1.errors import InputError

UNLOCK = "/_site/unlock"


class Guard:
    """Lets anyone read, and only a writer do anything else, which includes Gradio's file uploads and events."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent["X-Content-Type-Options"] = "nosniff"
                if self._access.refusal(headers) is None:
                    # In a frame, another site could steer a writer's clicks.
                    sent["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        app = self._app
        try:
            if scope["path"] == UNLOCK:
                require_same_site(headers)
            elif scope["method"] not in ("GET", "HEAD", "OPTIONS"):
                self._access.require_writer(headers)
        except InputError as error:
            app = error_response(error)
        await app(scope, receive, send_guarded)


class Unlock(BaseModel):
    token: str


def app_arguments(service: Service, access: Access, *, checked_by_default: bool = False) -> dict[str, Any]:
    """The `routes` and `middleware` for Gradio's web application."""
    api = build_api(service)

    def view(request: Request) -> Response:
        visit = Visit(service, dict(request.query_params), access.refusal(request.headers), checked_by_default)
        html, status = pages.show(visit)
        return HTMLResponse(html, status, {"Content-Security-Policy": "default-src 'none'; sandbox"})

    async def unlock(request: Request) -> Response:
        try:
            if not access.accepts((await read_json(request, Unlock, '{"token": "..."}')).token):
                raise InputError("token_required", "That is not this board's write token.")
        except InputError as error:
            return error_response(error)
        response = Response(status_code=204)
        response.set_cookie(
            COOKIE, access.cookie(), httponly=True, samesite="strict", secure=request.url.scheme == "https"
        )
        return response

    routes = [
        *(Route(path, api) for path in ("/api", "/api/{rest:path}", "/healthz", "/openapi.json")),
        Route("/_site/view", view),
        Route(UNLOCK, unlock, methods=["POST"]),
    ]
    return {"routes": routes, "middleware": [Middleware(Guard, access=access)]}
