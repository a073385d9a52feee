"""The session cookie. It holds a signed user name, and never a token."""

import hashlib

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import cookie_parser
from starlette.responses import Response

# Browsers take a cookie with this prefix from our own host only, so a neighbouring Space cannot plant one.
COOKIE = "__Host-tooluse1_user"
LIFETIME_SECONDS = 8 * 3600


class SessionCookies:
    """Sets, reads and clears the session cookie."""

    def __init__(self, secret: str) -> None:
        self._signer = URLSafeTimedSerializer(secret, salt=COOKIE, signer_kwargs={"digest_method": hashlib.sha256})

    def user(self, cookie_header: str) -> str | None:
        try:
            return str(self._signer.loads(cookie_parser(cookie_header).get(COOKIE, ""), max_age=LIFETIME_SECONDS))
        except (BadData, ValueError):
            return None

    def open(self, response: Response, user: str, *, framed: bool) -> None:
        """Sign `user` in. `framed` is for the site inside the Hub's iframe."""
        _set_cookie(response, self._signer.dumps(user), LIFETIME_SECONDS, framed)

    def close(self, response: Response) -> None:
        for framed in (False, True):
            _set_cookie(response, "", 0, framed)


def _set_cookie(response: Response, value: str, seconds: int, framed: bool) -> None:
    # A partitioned cookie works in the Hub's frame where third-party cookies are blocked, and in no other site's.
    # The header is written out because Starlette needs Python 3.14 for that attribute.
    scope = "SameSite=None; Partitioned" if framed else "SameSite=Lax"
    response.headers.append("Set-Cookie", f"{COOKIE}={value}; Max-Age={seconds}; Path=/; Secure; HttpOnly; {scope}")
