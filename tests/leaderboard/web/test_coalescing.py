import asyncio

import pytest

from leaderboard.web.coalescing import RequestCoalescer


class Slow:
    """Answers with the query and the version that it saw when it began."""

    def __init__(self):
        self.version, self.calls, self.begun, self.go = 1, 0, asyncio.Event(), asyncio.Event()

    async def __call__(self, scope, receive, send):
        self.calls += 1
        seen = self.version
        self.begun.set()
        await self.go.wait()
        if not seen:
            raise OSError("broken")
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": (scope["query_string"], seen)})


def ask(coalescer, query=b""):
    async def reader():
        sent = []

        async def send(message):
            message.get("headers", []).append("added by middleware")
            sent.append(message)

        await coalescer({"method": "GET", "path": "/", "query_string": query}, None, send)
        assert len(sent[0]["headers"]) == 1
        return sent[1]["body"]

    return asyncio.create_task(reader())


def test_readers_share_an_answer_but_never_one_that_began_before_they_asked():
    async def scenario():
        coalescer = RequestCoalescer(app := Slow())
        early = [ask(coalescer) for _ in range(3)]
        await app.begun.wait()
        app.version = 2
        late, other = [ask(coalescer) for _ in range(3)], ask(coalescer, b"q=1")
        await asyncio.sleep(0)
        early.pop(0).cancel()
        app.go.set()
        assert await asyncio.gather(*early, *late, other) == [(b"", 1)] * 2 + [(b"", 2)] * 3 + [(b"q=1", 2)]
        assert app.calls == 3 and not coalescer._slots

    asyncio.run(scenario())


def test_a_failure_is_not_kept():
    async def scenario():
        coalescer = RequestCoalescer(app := Slow())
        app.go.set()
        app.version = 0
        with pytest.raises(OSError, match="broken"):
            await ask(coalescer)
        app.version = 1
        assert await ask(coalescer) == (b"", 1)

    asyncio.run(scenario())
