"""Where the site listens and who may write to it. The store and the worker have their own settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tooluse1.errors import InputError

TOKEN_VARIABLE = "TOOLUSE1_WRITE_TOKEN"
MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True, slots=True)
class SiteSettings:
    host: str = "127.0.0.1"
    port: int | None = None
    """None takes the first free port from 7860 up."""
    write_token: str | None = field(default=None, repr=False)
    on_space: bool = False

    @classmethod
    def from_env(cls, env: Mapping[str, str]) -> "SiteSettings":
        on_space = bool(env.get("SPACE_ID"))
        host = env.get("GRADIO_SERVER_NAME", "").strip() or ("0.0.0.0" if on_space else "127.0.0.1")
        return cls(host.strip("[]"), _port(env.get("GRADIO_SERVER_PORT")), _token(env.get(TOKEN_VARIABLE)), on_space)


def _port(text: str | None) -> int | None:
    if text is None:
        return None
    digits = text.strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 5 and 0 < int(digits) < 65536):
        raise InputError("invalid_setting", f"GRADIO_SERVER_PORT is {text!r}. Set it to a number from 1 to 65535.")
    return int(digits)


def _token(text: str | None) -> str | None:
    token = (text or "").strip()
    if token and not (len(token) >= MIN_TOKEN_LENGTH and token.isascii() and token.isprintable()):
        raise InputError(
            "invalid_setting",
            f"{TOKEN_VARIABLE} needs at least {MIN_TOKEN_LENGTH} printable ASCII characters. "
            'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"',
        )
    return token or None
