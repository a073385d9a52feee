"""Request coalescing: concurrent requests for the same URL share one response."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field

from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass(slots=True)
class _Slot:
    """For one URL: the lock that its running computation holds, and the next one, which requests may still join."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    next: "asyncio.Task[list[Message]] | None" = None


class RequestCoalescer:
    """ASGI middleware for routes whose response depends on the URL alone.

    One response per URL is computed at a time. A request joins only one that has not begun, so nobody is shown a board
    older than their own request.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._slots: dict[Hashable, _Slot] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = asyncio.get_running_loop(), scope["method"], scope["path"], scope["query_string"]
        slot = self._slots.get(key) or self._slots.setdefault(key, _Slot())
        slot.next = slot.next or asyncio.create_task(self._answer(key, slot, scope))
        # The work belongs to all who wait, so one who leaves must not cancel it.
        for message in await asyncio.shield(slot.next):
            # Middleware edits the headers in place.
            await send({**message, "headers": list(message["headers"])} if "headers" in message else dict(message))

    async def _answer(self, key: Hashable, slot: _Slot, scope: Scope) -> list[Message]:
        messages: list[Message] = []

        async def no_body() -> Message:
            return {"type": "http.request"}

        async def keep(message: Message) -> None:
            messages.append(message)

        async with slot.turn:
            slot.next = None
            try:
                await self._app(dict(scope), no_body, keep)
            except Exception:
                if not messages:  # Otherwise the API has logged the fault, and this is its answer.
                    raise
            finally:
                if slot.next is None:
                    del self._slots[key]
        return messages
