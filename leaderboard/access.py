"""Who may write. One rule covers the API, Gradio's own routes and the handlers behind the forms."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.requests import cookie_parser

from leaderboard.settings import TOKEN_VARIABLE, SiteSettings
from tooluse1.errors import InputError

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
    """Refuse what a page on another origin made a browser send. Other clients send neither header."""
    if site := headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        foreign = "origin" in headers and _split(headers["origin"])[0] != headers.get("host", "?").lower()
    if foreign:
        raise InputError("cross_site", "A page on another site cannot write to this board. Use the board's own forms.")


class Access:
    def __init__(self, settings: SiteSettings) -> None:
        self._settings = settings

    def refusal(self, headers: Headers) -> InputError | None:
        """Why this visitor may not write, or None when they may."""
        settings = self._settings
        if settings.on_space:
            return InputError(
                "read_only",
                "This Space is read-only, because it has no sign-in to tell who is writing. "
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

    def accepts(self, token: str) -> bool:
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
