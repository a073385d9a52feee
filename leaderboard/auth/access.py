"""Authorisation. One policy covers the pages, the API, Gradio's own routes and the handlers behind the forms."""

import hmac
import ipaddress
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from leaderboard.auth.sessions import SessionCookies, Sessions
from leaderboard.settings import TOKEN_VARIABLE, SiteSettings
from submissions.store.records import LOCAL
from tooluse1.core.errors import InputError

COOKIE = "tooluse1_writer"
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")

Headers = Mapping[str, str]
"""Request headers, by lower-case name."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _split(url: str) -> tuple[str, str]:
    """The host and port as written, and the bare host name. Both are empty when the URL is broken."""
    try:
        parts = urlsplit(url)
        return parts.netloc.lower(), parts.hostname or ""
    except ValueError:
        return "", ""


def require_same_site(headers: Headers) -> None:
    """CSRF protection: refuse what a page on another origin made a browser send. Other clients send neither header."""
    if site := headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        foreign = "origin" in headers and _split(headers["origin"])[0] != headers.get("host", "?").lower()
    if foreign:
        raise InputError(
            "cross_site",
            "A page on another site cannot use this board. Use the board's own pages. "
            "A proxy in front of it has to pass on the Host header.",
        )


class AccessPolicy:
    """Decides who may read and write.

    Anyone reads, unless a read token closes the board. On a Space a signed-in user writes. Elsewhere a holder of the
    write token does or, only while no token is set, whoever is on this machine.
    """

    def __init__(self, settings: SiteSettings, read_only: str | None = None) -> None:
        """`read_only` is why the store takes no writes, if it takes none."""
        self._settings = settings
        self._read_only = read_only
        self.openid = settings.openid if settings.on_space else None
        self.sessions = SessionCookies(self.openid.client_secret) if self.openid else None
        self.closed = settings.read_token is not None
        self._unlocked = Sessions(COOKIE, secrets.token_hex(32))

    def user(self, headers: Headers) -> str | None:
        """The Hub name of a visitor who has signed in."""
        return self.sessions.user(headers.get("cookie", "")) if self.sessions else None

    def require_reader(self, headers: Headers) -> None:
        if not self.closed:
            return
        if self._right(headers) is None:
            raise InputError(
                "token_required",
                "This board is closed. Ask the operator for a token, and send it as `Authorization: Bearer TOKEN`.",
            )
        # Gradio's CORS rules would let a script on a neighbouring host read with the visitor's cookie.
        if "origin" in headers:
            require_same_site(headers)

    def refusal(self, headers: Headers) -> InputError | None:
        """Why this visitor may not write, or None when they may."""
        settings = self._settings
        if self._read_only:
            return InputError("read_only", self._read_only)
        if self.user(headers):
            return None
        if self.openid:
            return InputError(
                "sign_in_required",
                "Writing to this Space needs a Hugging Face sign-in, and it accepts no tokens. Sign in on its Upload "
                "page, or open a pull request on its dataset with `tooluse1 submit FILE --to ORG/NAME`.",
            )
        if settings.on_space:
            return InputError(
                "read_only",
                "This Space is read-only, because it has no sign-in to tell who is writing. "
                "Its operator can add `hf_oauth: true` to its README. "
                "To rank your own results, run the board on your machine with `python app.py`.",
            )
        # A proxy that adds no header looks just like this machine, so a token that is set is always required.
        if settings.write_token is None:
            if not self.closed and self._is_local(headers):
                return None
            served = "is closed" if self.closed else "is served beyond its own machine"
            return InputError(
                "read_only",
                f"This board is read-only, because it {served} and has no write token. "
                f"Its operator can set {TOKEN_VARIABLE} to allow uploads and requests.",
            )
        if self._right(headers) != "write":
            return InputError(
                "token_required",
                "Writing to this board needs its write token. Ask the operator for it, "
                "and send it as `Authorization: Bearer TOKEN` or enter it on the Upload page.",
            )
        return None

    def require_writer(self, headers: Headers) -> None:
        require_same_site(headers)
        if refusal := self.refusal(headers):
            raise refusal

    def submitter(self, headers: Headers) -> str:
        """The name that a write is recorded and counted under. Raises if this visitor may not write."""
        self.require_writer(headers)
        if self.openid is None:
            return LOCAL
        # Asked again with no fallback, so that a session which has just expired never becomes LOCAL.
        if user := self.user(headers):
            return user
        raise InputError("sign_in_required", "Your sign-in has expired. Sign in again on the Upload page.")

    def frame_policy(self, headers: Headers) -> tuple[str, str] | None:
        """The header that protects a page from clickjacking, or None when the visitor has no rights to abuse."""
        if self.refusal(headers) and not self.closed:
            return None
        if self.openid:
            return "Content-Security-Policy", f"frame-ancestors 'self' {self.openid.provider}"
        return "X-Frame-Options", "SAMEORIGIN"

    def unlock(self, token: str, headers: Headers) -> str:
        """What a browser keeps in place of a token. Raises unless the token adds to what the visitor may do."""
        right = self._right_of(token)
        if right is None or (right == "read" and self._right(headers)):
            wanted = "token" if self.closed and self._right(headers) is None else "write token"
            raise InputError("token_required", f"That is not this board's {wanted}.")
        self.lock(headers)
        return self._unlocked.begin(f"{right}:{secrets.token_hex(8)}")

    def unlocked(self, headers: Headers) -> bool:
        """Whether this browser has been given a token, and can be locked again."""
        return self._unlocked.user(headers.get("cookie", "")) is not None

    def lock(self, headers: Headers) -> None:
        self._unlocked.end(headers.get("cookie", ""))

    def _right(self, headers: Headers) -> str | None:
        """What the visitor's token or cookie allows: "write", "read" or nothing."""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._right_of(token)
        session = self._unlocked.user(headers.get("cookie", ""))
        return session and session.partition(":")[0]

    def _right_of(self, token: str) -> str | None:
        if _same(token.strip(), self._settings.write_token):
            return "write"
        return "read" if _same(token.strip(), self._settings.read_token) else None

    def _is_local(self, headers: Headers) -> bool:
        # A rebound DNS name and a reverse proxy both arrive on loopback. Only these headers give them away.
        return (
            is_loopback(self._settings.host)
            and is_loopback(_split("//" + headers.get("host", ""))[1])
            and not any(name in headers for name in _PROXY_HEADERS)
        )


def _same(given: str, secret: str | None) -> bool:
    return secret is not None and given.isascii() and hmac.compare_digest(given, secret)
