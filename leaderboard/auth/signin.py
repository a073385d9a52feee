"""Sign in with Hugging Face, by OpenID Connect.

Gradio's own routes are not used: off a Space they sign anyone in, and they keep the visitor's access token in a cookie.

In the Hub's frame the sign-in opens in a new tab, whose cookies the frame may not see. The frame therefore sends a
random key along, and exchanges it for a cookie of its own once the tab has finished.
"""

import logging
import re
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import BaseModel
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from leaderboard.auth.access import is_loopback
from leaderboard.auth.sessions import SessionCookies
from leaderboard.http.body import read_json
from leaderboard.http.errors import error_response
from leaderboard.settings import OpenId
from tooluse1.core.errors import InputError

log = logging.getLogger(__name__)

START, CALLBACK, FRAME, SIGN_OUT = "/login/huggingface", "/login/callback", "/login/frame", "/logout"

_ATTEMPT_SECONDS = 900
_MAX_WAITING_FRAMES = 10_000
# Hub names have no brackets, so nobody can sign in as "(local)", who has no quota.
_USER_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,95}", re.ASCII)
_FRAME_KEY = re.compile(r"[0-9a-f]{32}")


class _FrameKey(BaseModel):
    key: str


class SignIn:
    """The routes for signing in and out."""

    def __init__(self, openid: OpenId, sessions: SessionCookies) -> None:
        from authlib.integrations.starlette_client import OAuth  # Slow to load, and needed only on a Space.

        self._openid = openid
        self._sessions = sessions
        self._frames: dict[str, tuple[str, float]] = {}
        self._provider = OAuth().register(
            "huggingface",
            client_id=openid.client_id,
            client_secret=openid.client_secret,
            server_metadata_url=f"{openid.provider}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid profile", "code_challenge_method": "S256", "timeout": 15},
        )
        host = openid.hosts[0]
        self._origin = f"{'http' if is_loopback(urlsplit(f'//{host}').hostname or '') else 'https'}://{host}"

    def routes(self) -> list[Route]:
        attempt = Middleware(
            SessionMiddleware,
            secret_key=self._openid.client_secret,
            session_cookie="__Host-tooluse1_attempt",
            max_age=_ATTEMPT_SECONDS,
            https_only=True,
        )
        return [
            Route(START, self._start, middleware=[attempt]),
            Route(CALLBACK, self._finish, middleware=[attempt]),
            Route(FRAME, self._admit_frame, methods=["POST"]),
            Route(SIGN_OUT, self._sign_out, methods=["POST"]),
        ]

    async def _start(self, request: Request) -> Response:
        view = {name: value[:40] for name, value in request.query_params.items() if name in ("tab", "suite")}
        if request.headers.get("host") in self._openid.hosts[1:]:
            # The provider returns to the Space's own host, so that is where the attempt's cookie has to be.
            return RedirectResponse(f"{self._origin}{START}?{urlencode(view)}")
        key = request.query_params.get("frame", "")
        # A link on another site must not name the key, or that site could collect the visitor's session.
        ours = request.headers.get("sec-fetch-site") == "same-origin" and _FRAME_KEY.fullmatch(key)
        request.session.clear()
        request.session.update(view=urlencode(view), frame=key if ours else None)
        try:
            return await self._provider.authorize_redirect(request, self._origin + CALLBACK)
        except Exception as error:
            return _failed(request, error)

    async def _finish(self, request: Request) -> Response:
        try:
            token = await self._provider.authorize_access_token(request)
            user = token["userinfo"]["preferred_username"]
            if not _USER_NAME.fullmatch(user):
                raise ValueError("not a user name")
        except Exception as error:
            return _failed(request, error)
        if key := request.session.get("frame"):
            self._frames[key] = user, time.monotonic() + _ATTEMPT_SECONDS
            if len(self._frames) > _MAX_WAITING_FRAMES:
                del self._frames[next(iter(self._frames))]
        response = _back(request)
        self._sessions.open(response, user, framed=False)
        return response

    async def _admit_frame(self, request: Request) -> Response:
        """Exchange the iframe's key for a session cookie. 202 until the sign-in in the other tab has finished."""
        try:
            key = (await read_json(request, _FrameKey, '{"key": "..."}')).key
        except InputError as error:
            return error_response(error)
        user, deadline = self._frames.pop(key, (None, 0.0))
        if user is None or time.monotonic() > deadline:
            return Response(status_code=202)
        response = Response(status_code=204)
        self._sessions.open(response, user, framed=True)
        return response

    async def _sign_out(self, request: Request) -> Response:
        response = Response(status_code=204)
        self._sessions.end(request.headers.get("cookie", ""))
        self._sessions.close(response)
        return response


def _failed(request: Request, error: Exception) -> Response:
    from authlib.integrations.starlette_client import OAuthError

    known = {"access_denied": "declined", "mismatching_state": "expired", "invalid_grant": "expired"}
    outcome = known.get(error.error, "failed") if isinstance(error, OAuthError) else "failed"
    if outcome == "failed":
        # The error's own text may quote the provider's reply, tokens included.
        log.warning("A sign-in failed with %s.", type(error).__name__)
    return _back(request, signin=outcome)


def _back(request: Request, **more: str) -> Response:
    """End the attempt on the page where it began."""
    view = {"tab": "upload", **dict(parse_qsl(request.session.get("view", ""))), **more}
    request.session.clear()
    return RedirectResponse(f"/?{urlencode(view)}", 303, {"Cache-Control": "no-store"})
