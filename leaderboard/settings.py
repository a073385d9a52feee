"""Where the site listens and who may use it. The store and the worker have their own settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tooluse1.core.errors import InputError

TOKEN_VARIABLE = "TOOLUSE1_WRITE_TOKEN"
READ_TOKEN_VARIABLE = "TOOLUSE1_READ_TOKEN"
MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True, slots=True)
class OpenId:
    """The OpenID Connect settings that `hf_oauth: true` gives a Space."""

    provider: str
    client_id: str
    client_secret: str = field(repr=False)
    hosts: tuple[str, ...]
    """The Space's own host, then its custom domains."""


@dataclass(frozen=True, slots=True)
class SiteSettings:
    """The web server's settings."""

    host: str = "127.0.0.1"
    port: int | None = None
    """None takes the first free port from 7860 up."""
    write_token: str | None = field(default=None, repr=False)
    on_space: bool = False
    openid: OpenId | None = None
    """Set only on a Space."""
    read_token: str | None = field(default=None, repr=False)
    """With one, the board is closed to anyone who has neither token."""

    @classmethod
    def from_env(cls, env: Mapping[str, str]) -> "SiteSettings":
        on_space = bool(env.get("SPACE_ID"))
        host = env.get("GRADIO_SERVER_NAME", "").strip() or ("0.0.0.0" if on_space else "127.0.0.1")
        port = _port(env.get("GRADIO_SERVER_PORT"))
        write_token, read_token = _token(env, TOKEN_VARIABLE), _token(env, READ_TOKEN_VARIABLE)
        if on_space and read_token:
            raise InputError(
                "invalid_setting",
                f"{READ_TOKEN_VARIABLE} cannot close a Space, whose dataset can be read without it. "
                "Remove it, and make the Space and its dataset private.",
            )
        return cls(host.strip("[]"), port, write_token, on_space, _openid(env) if on_space else None, read_token)


def _openid(env: Mapping[str, str]) -> OpenId | None:
    names = ("OPENID_PROVIDER_URL", "OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET", "SPACE_HOST")
    provider, client_id, secret, hosts = (env.get(name, "").strip() for name in names)
    if not (provider and client_id and secret and hosts):
        return None
    return OpenId(provider.rstrip("/"), client_id, secret, tuple(host.strip() for host in hosts.split(",")))


def _port(text: str | None) -> int | None:
    if text is None:
        return None
    digits = text.strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 5 and 0 < int(digits) < 65536):
        raise InputError("invalid_setting", f"GRADIO_SERVER_PORT is {text!r}. Set it to a number from 1 to 65535.")
    return int(digits)


def _token(env: Mapping[str, str], name: str) -> str | None:
    token = env.get(name, "").strip()
    if token and not (len(token) >= MIN_TOKEN_LENGTH and token.isascii() and token.isprintable()):
        raise InputError(
            "invalid_setting",
            f"{name} needs at least {MIN_TOKEN_LENGTH} printable ASCII characters. "
            'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"',
        )
    return token or None
