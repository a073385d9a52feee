"""The four uses as named Gradio endpoints. Each passes its call on to the HTTP API, and returns that JSON."""

import os
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr
import httpx
from anyio import open_file
from starlette.types import ASGIApp, Receive, Scope, Send

from leaderboard.api.writing import SUBMITTER
from leaderboard.auth.access import AccessPolicy
from tooluse1 import suites
from tooluse1.core.errors import InputError

_AT_ONCE = 32
_PAGE = 25
"""The most rows or cases in an answer. Gradio keeps thousands of answers that nobody collects."""


def add_endpoints(api: ASGIApp, access: AccessPolicy) -> dict[str, int]:
    """Add them to the Gradio app. Returns the name and index of those that only read."""
    uploads = Path(os.environ.get("GRADIO_TEMP_DIR") or Path(tempfile.gettempdir(), "gradio")).resolve()

    async def call(path: str, writer: gr.Request | None = None, **request: Any) -> dict[str, Any]:
        try:
            rights = {SUBMITTER: access.submitter(writer.headers)} if writer else {}
        except InputError as error:
            raise gr.Error(error.message, print_exception=False) from None

        async def as_caller(scope: Scope, receive: Receive, send: Send) -> None:
            await api({**scope, **rights}, receive, send)

        transport = httpx.ASGITransport(as_caller, raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://board/api/v1/") as client:
            response = await client.request("POST" if writer else "GET", path, **request)
        if not response.is_success:
            raise gr.Error(response.json()["message"], print_exception=False)
        return response.json()

    async def browse(
        suite: str = suites.DEFAULT, mode: str = "", division: str = "standard", limit: int = _PAGE, offset: int = 0
    ) -> dict[str, Any]:
        """A suite's board, best first. `mode` is prompted or native."""
        query = _page(limit, offset) | {"division": division} | ({"mode": mode} if mode else {})
        return await call(f"boards/{_segment(suite)}", params=query)

    async def audit(id: str, limit: int = _PAGE, offset: int = 0) -> dict[str, Any]:
        """A submission's record, with a verdict for each case."""
        path = f"submissions/{_segment(id)}"
        found = await call(f"{path}/cases", params=_page(limit, offset))
        cases = [{key: value for key, value in case.items() if key != "details"} for case in found["cases"]]
        return {"submission": await call(path), "cases": cases, "total": found["total"]}

    async def upload(file: gr.FileData, visitor: gr.Request) -> dict[str, Any]:
        """Re-grade a results file and publish it."""
        # Gradio checks a path only if the caller marks it as a file.
        path = Path(str(file.get("path") if isinstance(file, dict) else "")).resolve()
        if not (path.is_relative_to(uploads) and path.is_file()):
            raise gr.Error("Send the file itself, as gradio_client's handle_file() does.", print_exception=False)
        return await call("submissions", visitor, content=_chunks(path))

    async def request(
        visitor: gr.Request, model: str, suite: str = suites.DEFAULT, revision: str = "", dtype: str = "auto"
    ) -> dict[str, Any]:
        """Queue a Hub model for evaluation."""
        asked = {"model": model, "suite": suite, "revision": revision or None, "dtype": dtype}
        return await call("requests", visitor, json=asked)

    added = {use.__name__: gr.api(use, concurrency_limit=_AT_ONCE) for use in (browse, audit, upload, request)}
    return {name: added[name]["id"] for name in ("browse", "audit")}


def _page(limit: object, offset: object) -> dict[str, object]:
    return {"limit": min(limit, _PAGE) if isinstance(limit, int) else _PAGE, "offset": offset}


def _segment(name: object) -> str:
    if not name or "/" in str(name):
        raise gr.Error("Name a suite, or a submission's id.", print_exception=False)
    return quote(str(name), safe="").replace(".", "%2E")


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    async with await open_file(path, "rb") as file:
        while chunk := await file.read(2**20):
            yield chunk
