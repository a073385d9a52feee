"""Listing an MCP server's tools through the official SDK. No tool is ever called."""

import asyncio
import logging
import os
import shlex
import tempfile
from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import IO, Any
from urllib.parse import urlsplit

import anyio
import httpx
from mcp import ClientSession, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.secrets import mask
from tooluse1.suites.cases.limits import MAX_TOOLS


def list_tools(server: str, headers: Mapping[str, str], timeout: float) -> list[dict[str, Any]]:
    """The tools of the server at a URL, or of the one that a command starts."""
    # The SDK logs a traceback for what it then raises.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return asyncio.run(_list(server, headers, timeout, log))
        except Exception as error:
            log.seek(0)
            raise _explained(error, _is_url(server), timeout, log.read().strip()[-400:]) from None


def _is_url(server: str) -> bool:
    return server.lower().startswith(("http://", "https://"))


async def _list(server: str, headers: Mapping[str, str], timeout: float, log: IO[str]) -> list[dict[str, Any]]:
    async with AsyncExitStack() as stack:
        read, write, *_ = await _connect(stack, server, dict(headers), timeout, log)
        session = await stack.enter_async_context(ClientSession(read, write))
        with anyio.fail_after(timeout):
            if (await session.initialize()).capabilities.tools is None:
                return []
            page = await session.list_tools()
            tools = list(page.tools)
            while page.nextCursor and len(tools) <= MAX_TOOLS:
                page = await session.list_tools(params=types.PaginatedRequestParams(cursor=page.nextCursor))
                tools += page.tools
    return [tool.model_dump(include={"name", "description", "inputSchema"}) for tool in tools]


async def _connect(stack: AsyncExitStack, server: str, headers: dict[str, str], timeout: float, log: Any) -> Any:
    if not _is_url(server):
        # On Windows a backslash is part of a path, and `shlex` then keeps the quotes.
        words = (
            [word.strip('"') for word in shlex.split(server, posix=False)] if os.name == "nt" else shlex.split(server)
        )
        started = StdioServerParameters(command=words[0], args=words[1:], env=dict(os.environ))
        return await stack.enter_async_context(stdio_client(started, log))
    if urlsplit(server).path.rstrip("/").endswith("/sse"):
        return await stack.enter_async_context(sse_client(server, headers, timeout, timeout))
    client = await stack.enter_async_context(httpx.AsyncClient(headers=headers, timeout=timeout, follow_redirects=True))
    return await stack.enter_async_context(streamable_http_client(server, http_client=client))


def _explained(error: BaseException, by_url: bool, timeout: float, log: str) -> ToolUseError:
    """No message repeats the address, which may hold a key."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    said = f" It wrote: {mask(log)}" if log else ""
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        message = f"The MCP server listed no tools within {timeout:g} seconds. Check --mcp, or raise --timeout.{said}"
        return UnavailableError("mcp_timeout", message)
    if isinstance(error, httpx.HTTPStatusError):
        status = error.response.status_code
        step = 'Give --header "Authorization: Bearer TOKEN"' if status in (401, 403) else "Check the URL"
        return InputError("mcp_refused", f"The MCP server answered with status {status}. {step}.")
    if isinstance(error, httpx.TransportError):
        return UnavailableError("mcp_unreachable", "The MCP server cannot be reached. Start it, and check the URL.")
    if by_url:
        return InputError("mcp_failed", "No MCP server answers at this URL. Check its path, which is often /mcp.")
    if isinstance(error, OSError):
        message = f"The MCP server cannot be started: {error.strerror}. Give its whole command, or a URL with http://."
        return InputError("mcp_failed", message)
    cause = mask(str(error))[:200] or "it closed the connection"
    return InputError("mcp_failed", f"The command is no working MCP server ({cause}). Run it alone to see why.{said}")
