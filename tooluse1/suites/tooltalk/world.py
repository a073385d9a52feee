"""The state that the tools act on during one turn."""

import json
from collections.abc import Mapping
from datetime import datetime
from random import Random
from typing import Any

from tooluse1.suites.tooltalk.data import Conversation

Record = dict[str, Any]

STAMP = "%Y-%m-%d %H:%M:%S"
CLOCK = "%H:%M:%S"
_SEED = 489


class ToolError(Exception):
    """A call failed. The model reads the message, so it is part of the prompt and must not vary between Pythons."""


def shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 80 else text[:80] + "..."


def parse_time(value: Any, name: str, pattern: str = STAMP) -> datetime:
    try:
        return datetime.strptime(value, pattern)
    except (TypeError, ValueError):
        raise ToolError(f"{name} must have the format {pattern}, but is {shown(value)}.") from None


def parse_range(pattern: str = STAMP, *, optional: bool = False, **bounds: Any) -> tuple[datetime, datetime]:
    """Two named times, in order. An optional one that is absent leaves its end of the range open."""
    start, end = (
        open_end if optional and value is None else parse_time(value, name, pattern)
        for (name, value), open_end in zip(bounds.items(), (datetime.min, datetime.max), strict=True)
    )
    if start > end:
        raise ToolError(" must not be later than ".join(bounds) + ".")
    return start, end


class World:
    def __init__(self, databases: Mapping[str, bytes], conversation: Conversation) -> None:
        self._sources = databases
        self._databases: dict[str, dict[Any, Any]] = {}
        self._generators: dict[str, Random] = {}
        self.now = datetime.strptime(conversation.metadata["timestamp"], STAMP)
        user = conversation.user
        self.token: str | None = user.get("session_token")
        self.username: Any = user["username"] if self.token else None
        if "verification_code" in user:
            self.accounts[user["username"]]["verification_code"] = user["verification_code"]

    def database(self, name: str) -> dict[Any, Any]:
        if name not in self._databases:
            self._databases[name] = json.loads(self._sources[name])
        return self._databases[name]

    @property
    def accounts(self) -> dict[Any, Record]:
        return self.database("Account")

    @property
    def account(self) -> Record:
        """That of the session's user."""
        return self.accounts[self.username]

    def table(self, database: str) -> dict[Any, Record] | None:
        """The user's records by id. Having no table differs from having an empty one."""
        return self.database(database).get(self.username)

    def writable_table(self, database: str) -> dict[Any, Record]:
        return self.database(database).setdefault(self.username, {})

    def record(self, database: str, kind: str, key: Any) -> Record:
        table = self.table(database) or {}
        if key not in table:
            raise ToolError(f"There is no {kind} with the id {shown(key)}.")
        return table[key]

    def generator(self, tool: str) -> Random:
        """Each tool draws from its own, so that the ids in the ground truth come out again."""
        if tool not in self._generators:
            self._generators[tool] = Random(_SEED)
        return self._generators[tool]

    def new_id(self, tool: str, *widths: int) -> str:
        generator = self.generator(tool)
        return "-".join(f"{generator.randint(0, 16**width - 1):0{width}x}" for width in widths)
