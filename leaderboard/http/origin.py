"""The public address of the site, for links that leave it."""

import os
import re

from starlette.requests import Request


def origin_of(request: Request) -> str:
    """The board's address as outsiders reach it, with a closing slash."""
    if hosts := os.environ.get("SPACE_HOST"):
        return f"https://{hosts.split(',')[0].strip()}/"
    host = request.headers.get("x-forwarded-host", request.headers.get("host", "")).split(",")[0].strip()
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    # The result is pasted into Markdown and YAML, so only the characters of a host name pass.
    host = host if re.fullmatch(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?", host, re.ASCII) else "localhost"
    return f"{'https' if secure else 'http'}://{host}/"
