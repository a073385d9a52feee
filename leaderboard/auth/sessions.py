"""Sessions. A cookie holds a signed name and never a token, and counts only while this process remembers it.

So signing out ends every copy of a cookie, and a restart signs everyone out.
"""

import hashlib
import hmac
import secrets
import threading
import time

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import cookie_parser
from starlette.responses import Response

# Browsers take a cookie with this prefix from our own host only, so a neighbouring Space cannot plant one.
COOKIE = "__Host-tooluse1_user"
LIFETIME_SECONDS = 8 * 3600


class Sessions:
    """The open sessions behind one cookie. Those of one name end together."""

    def __init__(self, cookie: str, secret: str) -> None:
        self._cookie = cookie
        self._signer = URLSafeTimedSerializer(secret, salt=cookie, signer_kwargs={"digest_method": hashlib.sha256})
        self._keys: dict[str, tuple[str, float]] = {}
        self._changing = threading.Lock()

    def begin(self, name: str) -> str:
        """The cookie's value for a new session."""
        with self._changing:
            now = time.monotonic()
            self._keys = {other: held for other, held in self._keys.items() if held[1] > now}
            key = self._keys[name][0] if name in self._keys else secrets.token_hex(16)
            self._keys[name] = key, now + LIFETIME_SECONDS
        return f"{self._signer.dumps(name)}.{key}"

    def user(self, cookie_header: str) -> str | None:
        """The name of the open session that the header carries, if it carries one."""
        signed, _, key = cookie_parser(cookie_header).get(self._cookie, "").rpartition(".")
        try:
            name = str(self._signer.loads(signed, max_age=LIFETIME_SECONDS))
        except (BadData, ValueError):
            return None
        held = self._keys.get(name)
        return name if held and key.isascii() and hmac.compare_digest(key, held[0]) else None

    def end(self, cookie_header: str) -> None:
        if name := self.user(cookie_header):
            with self._changing:
                self._keys.pop(name, None)


class SessionCookies(Sessions):
    """The sessions of people who have signed in with Hugging Face."""

    def __init__(self, secret: str) -> None:
        super().__init__(COOKIE, secret)

    def open(self, response: Response, user: str, *, framed: bool) -> None:
        """Sign `user` in. `framed` is for the site inside the Hub's iframe."""
        _set_cookie(response, self.begin(user), LIFETIME_SECONDS, framed)

    def close(self, response: Response) -> None:
        for framed in (False, True):
            _set_cookie(response, "", 0, framed)


def _set_cookie(response: Response, value: str, seconds: int, framed: bool) -> None:
    # A partitioned cookie works in the Hub's frame where third-party cookies are blocked, and in no other site's.
    # The header is written out because Starlette needs Python 3.14 for that attribute.
    scope = "SameSite=None; Partitioned" if framed else "SameSite=Lax"
    response.headers.append("Set-Cookie", f"{COOKIE}={value}; Max-Age={seconds}; Path=/; Secure; HttpOnly; {scope}")
