"""Readers who ask for the same thing at the same time share one answer."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field

from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass(slots=True)
class _Line:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    next: "asyncio.Task[list[Message]] | None" = None


class Crowd:
    """For routes whose answer depends on the address alone. One answer to an address is worked out at a time.

    A reader only ever joins one that has not begun, so nobody is shown a board older than their own request.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._lines: dict[Hashable, _Line] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = asyncio.get_running_loop(), scope["method"], scope["path"], scope["query_string"]
        line = self._lines.get(key) or self._lines.setdefault(key, _Line())
        line.next = line.next or asyncio.create_task(self._answer(key, line, scope))
        # The work belongs to all who wait, so one who leaves must not cancel it.
        for message in await asyncio.shield(line.next):
            # Middleware edits the headers in place.
            await send({**message, "headers": list(message["headers"])} if "headers" in message else dict(message))

    async def _answer(self, key: Hashable, line: _Line, scope: Scope) -> list[Message]:
        messages: list[Message] = []

        async def no_body() -> Message:
            return {"type": "http.request"}

        async def keep(message: Message) -> None:
            messages.append(message)

        async with line.turn:
            line.next = None
            try:
                await self._app(dict(scope), no_body, keep)
            except Exception:
                if not messages:  # Otherwise the API has logged the fault, and this is its answer.
                    raise
            finally:
                if line.next is None:
                    del self._lines[key]
        return messages
