"""Authorisation of writes. One policy covers the API, Gradio's own routes and the handlers behind the forms."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.requests import cookie_parser

from leaderboard.auth.sessions import SessionCookies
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
        raise InputError("cross_site", "A page on another site cannot write to this board. Use the board's own forms.")


class AccessPolicy:
    """Decides who may write: a signed-in user on a Space, and elsewhere loopback or a holder of the write token."""

    def __init__(self, settings: SiteSettings, read_only: str | None = None) -> None:
        """`read_only` is why the store takes no writes, if it takes none."""
        self._settings = settings
        self._read_only = read_only
        self.openid = settings.openid if settings.on_space else None
        self._sessions = SessionCookies(self.openid.client_secret) if self.openid else None

    def user(self, headers: Headers) -> str | None:
        """The Hub name of a visitor who has signed in."""
        return self._sessions.user(headers.get("cookie", "")) if self._sessions else None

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
        if self._is_local(headers):
            return None
        if settings.write_token is None:
            return InputError(
                "read_only",
                "This board is read-only, because it is served beyond its own machine and has no write token. "
                f"Its operator can set {TOKEN_VARIABLE} to allow uploads and requests.",
            )
        if not self._has_token(headers):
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
        """The header that protects a writer's page from clickjacking, or None for a visitor who cannot write."""
        if self.refusal(headers):
            return None
        if self.openid:
            return "Content-Security-Policy", f"frame-ancestors 'self' {self.openid.provider}"
        return "X-Frame-Options", "SAMEORIGIN"

    def accepts(self, token: str) -> bool:
        """Whether this is the write token."""
        return _same(token.strip(), self._settings.write_token)

    def cookie(self) -> str:
        """What a browser keeps in place of the token. Changing the token signs everyone out."""
        return hmac.new((self._settings.write_token or "").encode(), COOKIE.encode(), hashlib.sha256).hexdigest()

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.accepts(token)
        return _same(cookie_parser(headers.get("cookie", "")).get(COOKIE, ""), self.cookie())

    def _is_local(self, headers: Headers) -> bool:
        # A rebound DNS name and a reverse proxy both arrive on loopback. Only these headers give them away.
        return (
            is_loopback(self._settings.host)
            and is_loopback(_split("//" + headers.get("host", ""))[1])
            and not any(name in headers for name in _PROXY_HEADERS)
        )


def _same(given: str, secret: str | None) -> bool:
    return secret is not None and given.isascii() and hmac.compare_digest(given, secret)
