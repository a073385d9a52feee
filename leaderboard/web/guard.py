"""The access check in front of every route, Gradio's own included."""

from collections.abc import Mapping

from pydantic import BaseModel, StrictInt, TypeAdapter, ValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from leaderboard import pages
from leaderboard.api.writing import SUBMITTER
from leaderboard.auth import signin, unlocking
from leaderboard.auth.access import AccessPolicy, require_same_site
from leaderboard.http.body import SMALL_BODY_BYTES, read_body
from leaderboard.http.errors import error_response
from submissions.service import Service
from tooluse1.core.errors import InputError

VIEW = "/_site/view"

_OPEN_POSTS = (unlocking.UNLOCK, unlocking.LOCK, VIEW, signin.FRAME, signin.SIGN_OUT)
"""These change nothing in the store, so the board's own pages may post to them for any reader."""
_NEVER_CLOSED = (unlocking.UNLOCK, unlocking.LOCK, "/gradio_api/startup-events")
"""Gradio calls the last one as it starts, with no credential. It answers true or false."""
_FONTS = "/static/fonts/"
_JOIN, _CALL, _CALL_V2 = "/gradio_api/queue/join", "/gradio_api/call/", "/gradio_api/call/v2/"
_Scalar = str | int | float | bool | None
_NamedArguments = TypeAdapter(dict[str, _Scalar])


class _PlainCall(BaseModel):
    """A call with no objects among its arguments. Gradio would take one for a file, and fetch its URL."""

    data: list[_Scalar]
    fn_index: StrictInt | None = None


class AccessGuard:
    """ASGI middleware that lets only a reader read, and only a writer do anything else."""

    def __init__(self, app: ASGIApp, access: AccessPolicy, service: Service, reading: Mapping[str, int]) -> None:
        """`reading` has the name and index of each Gradio endpoint that only reads, though it is called by POST."""
        self._reading = reading
        self._app = app
        self._access = access
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":  # The site has none.
            return await send({"type": "websocket.close"})
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"]

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent["X-Content-Type-Options"] = "nosniff"
                if policy := self._access.frame_policy(headers):
                    sent.append(*policy)
                if self._access.closed and not path.startswith(("/static/", "/assets/")):
                    sent["Cache-Control"] = "private, no-store"
            await send(message)

        app = self._app
        try:
            if path not in _NEVER_CLOSED and not (path.startswith(_FONTS) and ".." not in path):
                self._access.require_reader(headers)
            if scope["method"] not in ("GET", "HEAD", "OPTIONS"):
                reads = path in _OPEN_POSTS
                if path == _JOIN or path.removeprefix(_CALL_V2).removeprefix(_CALL).rstrip("/") in self._reading:
                    body = await read_body(Request(scope, receive), SMALL_BODY_BYTES)
                    reads, receive = self._only_reads(path, body), _replaying(body, receive)
                if reads:
                    require_same_site(headers)
                else:
                    scope[SUBMITTER] = self._access.submitter(headers)
        except InputError as error:
            app = self._refusal(Request(scope), error)
        await app(scope, receive, send_guarded)

    def _only_reads(self, path: str, body: bytes) -> bool:
        try:
            if path.startswith(_CALL_V2):
                _NamedArguments.validate_json(body)
                return True
            call = _PlainCall.model_validate_json(body)
        except ValidationError:
            return False
        return call.fn_index in self._reading.values() or (call.fn_index is None and path != _JOIN)

    def _refusal(self, request: Request, error: InputError) -> Response:
        path = request.scope["path"]
        if error.code == "token_required" and path in ("/", VIEW):
            page = pages.closed(self._service, error, full_page=path == "/")
            return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})
        return error_response(error)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Gives the application a body that has already been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
