"""Unlocking a board in a browser with one of its tokens, and locking it again."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from leaderboard.auth.access import COOKIE, AccessPolicy
from leaderboard.http.body import read_json
from leaderboard.http.errors import error_response
from leaderboard.http.origin import origin_of
from tooluse1.core.errors import InputError

UNLOCK, LOCK = "/_site/unlock", "/_site/lock"


class UnlockBody(BaseModel):
    token: str


def routes(access: AccessPolicy) -> list[Route]:
    async def unlock(request: Request) -> Response:
        try:
            token = (await read_json(request, UnlockBody, '{"token": "..."}')).token
            cookie = access.unlock(token, request.headers)
        except InputError as error:
            return error_response(error)
        response = Response(status_code=204)
        secure = origin_of(request).startswith("https:")
        # On a closed board, a link from a chat or a mail has to open without the token being asked for again.
        response.set_cookie(COOKIE, cookie, httponly=True, samesite="lax" if access.closed else "strict", secure=secure)
        return response

    async def lock(request: Request) -> Response:
        access.lock(request.headers)
        response = Response(status_code=204)
        response.delete_cookie(COOKIE)
        return response

    return [Route(UNLOCK, unlock, methods=["POST"]), Route(LOCK, lock, methods=["POST"])]
