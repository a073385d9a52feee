"""The routes that are served beside Gradio's own."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from leaderboard import pages
from leaderboard.api import build_api
from leaderboard.auth import signin, unlocking
from leaderboard.auth.access import AccessPolicy
from leaderboard.http.body import read_fields
from leaderboard.http.errors import error_response
from leaderboard.http.origin import origin_of
from leaderboard.http.queues import FileQueues
from leaderboard.pages.views import PageContext
from leaderboard.web.coalescing import RequestCoalescer
from leaderboard.web.guard import VIEW, AccessGuard
from submissions.service import Service
from tooluse1.core.errors import InputError, UnavailableError

_MAX_FORM_BYTES = 2 * 2**20


def app_arguments(
    service: Service,
    access: AccessPolicy,
    *,
    checked_by_default: bool = False,
    reading: Mapping[str, int] | None = None,
) -> dict[str, Any]:
    """The `routes` and `middleware` for Gradio's web application. `reading` is as `AccessGuard` takes it."""
    api, queues = build_api(service), FileQueues()

    async def show(request: Request, query: dict[str, str], *, full_page: bool = False) -> tuple[str, int]:
        refusal, user = access.refusal(request.headers), access.user(request.headers)
        ctx = PageContext(service, query, refusal, checked_by_default, origin_of(request), user, full_page)
        ctx = replace(ctx, unlocked=access.unlocked(request.headers), closed=access.closed)
        if ctx.get("tab") not in pages.GRADING:
            return await run_in_threadpool(pages.show, ctx)
        try:
            return await queues.run(*await run_in_threadpool(pages.graded_by, ctx), partial(pages.show, ctx))
        except UnavailableError as error:
            return await run_in_threadpool(pages.problem, ctx, error)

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

    compressed = [Middleware(GZipMiddleware, compresslevel=3)]
    routes = [
        Route("/", first_view, middleware=compressed),
        Route("/api/v1/boards/{suite}", RequestCoalescer(api), methods=["GET"]),
        *(Route(path, api) for path in ("/api", "/api/{rest:path}", "/healthz", "/openapi.json")),
        Route(VIEW, view, methods=["GET", "POST"], middleware=compressed),
        *unlocking.routes(access),
        *(signin.SignIn(access.openid, access.sessions).routes() if access.openid and access.sessions else ()),
    ]
    return {
        "routes": routes,
        "middleware": [Middleware(AccessGuard, access=access, service=service, reading=reading or {})],
    }
