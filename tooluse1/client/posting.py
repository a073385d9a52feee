"""Posting files to a self-hosted board. Its write token is the only credential that is ever sent."""

import gzip
import logging
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import httpx

from tooluse1 import __version__
from tooluse1.client.checks import Checked
from tooluse1.client.receipts import Receipt
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.secrets import mask

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "TOOLUSE1_WRITE_TOKEN"
_ROUTE = "/api/v1/submissions"
_AGAIN = "Sending a file again is harmless."


def post_files(address: str, files: Sequence[Checked]) -> Iterator[Receipt]:
    """One receipt a file. One that is refused does not hold the others back."""
    try:
        url = httpx.URL(address)
        board = str(url.copy_with(query=None, fragment=None)).rstrip("/").removesuffix(_ROUTE)
    except (httpx.InvalidURL, UnicodeError):
        raise InputError("bad_flag", "--to is not a valid address. It looks like http://127.0.0.1:7860.") from None
    local, token = url.host in ("localhost", "127.0.0.1", "::1", "0.0.0.0"), _write_token()
    if token and url.scheme == "http" and not local:
        log.warning("The write token travels unencrypted, because the address starts with http://.")
    headers = {"User-Agent": f"tooluse1/{__version__}"} | ({"Authorization": f"Bearer {token}"} if token else {})
    # A proxy set for the internet cannot reach this machine's own servers.
    with httpx.Client(headers=headers, timeout=httpx.Timeout(300, connect=10), trust_env=not local) as client:
        for file in files:
            try:
                yield _post(client, board, token, file)
            except ToolUseError as error:
                yield Receipt(file, "failed", error=error)


def _write_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[ -~]*", token):
        raise InputError("invalid_setting", f"{TOKEN_VARIABLE} holds characters that no token has. Copy it again.")
    if re.fullmatch(r"hf_\w{30,}", token) or (token and token == os.environ.get("HF_TOKEN", "").strip()):
        raise InputError(
            "invalid_setting",
            f"{TOKEN_VARIABLE} holds a Hugging Face token, which is never sent to a board. "
            "Set it to the write token that the board's operator gave you.",
        )
    return token


def _post(client: httpx.Client, board: str, token: str, file: Checked) -> Receipt:
    try:
        response = client.post(board + _ROUTE, content=gzip.compress(file.raw, 6))
    except (httpx.HTTPError, UnicodeError) as error:
        raise UnavailableError(
            "board_unreachable",
            f"{board} did not answer ({type(error).__name__}). Check the address, and that the board is up. {_AGAIN}",
        ) from None
    status, body = response.status_code, _object(response)
    if status in (200, 201) and body.get("id") == file.id:
        rank = body["rank"] if isinstance(body.get("rank"), int) else None
        return Receipt(file, "published" if status == 201 else "held", f"{board}/?tab=audit&id={file.id}", rank)

    def quoted(text: object) -> str:
        return mask(str(text).replace(token, "[hidden]") if token else str(text))[:1000]

    code, message = quoted(body.get("error", "")), quoted(body.get("message", ""))
    if response.is_redirect:  # Following it could hand the token and the file to another host.
        moved = quoted(response.headers.get("location", "")).partition("?")[0].removesuffix(_ROUTE)
        raise InputError("bad_flag", f"{board} redirects to {moved}. If that is the board, name it with --to.")
    if status >= 500:
        wait = response.headers.get("retry-after", "")
        when = f"in {wait} seconds" if wait.isdecimal() else "later"
        cause = message or f"{board} answered HTTP {status}."
        raise UnavailableError(code or "board_unavailable", f"{cause} Repeat the command {when}. {_AGAIN}")
    if code == "token_required":
        fault = "did not accept the token in" if token else "needs its write token. Ask its operator, and put it in"
        raise InputError(code, f"{board} {fault} {TOKEN_VARIABLE}.")
    if status >= 400 and code and message:
        raise InputError(code, message)
    raise InputError("not_a_board", f"{board} answered HTTP {status}, and not as a ToolUse.1 board. Check the address.")


def _object(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}
