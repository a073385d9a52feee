"""The routes that are served beside Gradio's own, and the access check in front of them all."""

from typing import Any

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard import pages
from leaderboard.api import build_api
from leaderboard.api.writing import SUBMITTER
from leaderboard.auth import signin
from leaderboard.auth.access import COOKIE, AccessPolicy, require_same_site
from leaderboard.http.body import read_fields, read_json
from leaderboard.http.errors import error_response
from leaderboard.http.origin import origin_of
from leaderboard.pages.views import PageContext
from leaderboard.web.coalescing import RequestCoalescer
from submissions.service import Service
from tooluse1.core.errors import InputError

UNLOCK = "/_site/unlock"
VIEW = "/_site/view"

_OPEN_POSTS = (UNLOCK, VIEW, signin.FRAME, signin.SIGN_OUT)
"""These change nothing in the store, so the board's own pages may post to them for any visitor."""
_MAX_FORM_BYTES = 2 * 2**20


class WriteGuard:
    """ASGI middleware that lets anyone read, and only a writer do anything else, in Gradio's routes too."""

    def __init__(self, app: ASGIApp, access: AccessPolicy) -> None:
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
                if policy := self._access.frame_policy(headers):
                    sent.append(*policy)
            await send(message)

        app = self._app
        try:
            if scope["method"] not in ("GET", "HEAD", "OPTIONS"):
                if scope["path"] in _OPEN_POSTS:
                    require_same_site(headers)
                else:
                    scope[SUBMITTER] = self._access.submitter(headers)
        except InputError as error:
            app = error_response(error)
        await app(scope, receive, send_guarded)


class UnlockBody(BaseModel):
    token: str


def app_arguments(service: Service, access: AccessPolicy, *, checked_by_default: bool = False) -> dict[str, Any]:
    """The `routes` and `middleware` for Gradio's web application."""
    api = build_api(service)

    async def show(request: Request, query: dict[str, str], *, full_page: bool = False) -> tuple[str, int]:
        refusal, user = access.refusal(request.headers), access.user(request.headers)
        ctx = PageContext(service, query, refusal, checked_by_default, origin_of(request), user, full_page)
        return await run_in_threadpool(pages.show, ctx)

    async def first_view(request: Request) -> Response:
        # Names that start with two underscores are Gradio's and the Hub's. One is a signature, which no link may carry.
        query = {name: value for name, value in request.query_params.multi_items() if value and name[:2] != "__"}
        html = "" if request.method == "HEAD" else (await show(request, query, full_page=True))[0]
        # Always 200, or a host's start-up check would fail the app. The page says what is wrong.
        return HTMLResponse(html, headers={"Cache-Control": "private, no-cache"})

    async def view(request: Request) -> Response:
        query = dict(request.query_params)
        if request.method == "POST":  # For fields too long for an address, such as an output to grade.
            try:
                query |= await read_fields(request, _MAX_FORM_BYTES)
            except InputError as error:
                return error_response(error)
        html, status = await show(request, query)
        return HTMLResponse(html, status, {"Content-Security-Policy": "default-src 'none'; sandbox"})

    async def unlock(request: Request) -> Response:
        try:
            if not access.accepts((await read_json(request, UnlockBody, '{"token": "..."}')).token):
                raise InputError("token_required", "That is not this board's write token.")
        except InputError as error:
            return error_response(error)
        response = Response(status_code=204)
        response.set_cookie(
            COOKIE, access.cookie(), httponly=True, samesite="strict", secure=request.url.scheme == "https"
        )
        return response

    compressed = [Middleware(GZipMiddleware, compresslevel=3)]
    routes = [
        Route("/", first_view, middleware=compressed),
        Route("/api/v1/boards/{suite}", RequestCoalescer(api), methods=["GET"]),
        *(Route(path, api) for path in ("/api", "/api/{rest:path}", "/healthz", "/openapi.json")),
        Route(VIEW, view, methods=["GET", "POST"], middleware=compressed),
        Route(UNLOCK, unlock, methods=["POST"]),
        *(signin.SignIn(access.openid).routes() if access.openid else ()),
    ]
    return {"routes": routes, "middleware": [Middleware(WriteGuard, access=access)]}
