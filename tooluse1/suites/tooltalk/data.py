"""The pack's files as records."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_SUBSETS = {"data/easy": "easy", "data/tooltalk": "hard"}


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, dict[str, Any]]
    """Each a JSON Schema, with a `required` flag of its own."""
    is_action: bool
    requires_auth: bool


@dataclass(frozen=True, slots=True)
class Step:
    """A call and what came of it: a response, or else an exception."""

    tool: str
    arguments: dict[str, Any] | None
    """None when they could not be read. They hold the session's token where the tool needs a login."""
    response: Any = None
    exception: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """An assistant turn of the ground truth, with what the user said before it."""

    user: str
    gold: tuple[Step, ...]
    answer: str


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str
    subset: str
    metadata: dict[str, str]
    user: dict[str, str]
    turns: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class Data:
    system_prompt: str
    tools: dict[str, Tool]
    conversations: dict[str, Conversation]
    databases: dict[str, bytes]
    """Unparsed, since each turn needs a fresh copy and parsing is the quickest way to one."""

    def is_action(self, tool: str) -> bool:
        return tool in self.tools and self.tools[tool].is_action


def read(files: Mapping[str, bytes]) -> Data:
    literals = json.loads(files["literals.json"])
    tools = {
        tool["name"]: Tool(
            tool["name"], tool["description"], tool["parameters"], tool["is_action"], tool["requires_auth"]
        )
        for tool in literals["tools"]
    }
    conversations, databases = {}, {}
    for path in sorted(files):
        folder, _, name = path.removesuffix(".json").rpartition("/")
        if folder in _SUBSETS:
            conversations[name] = _conversation(json.loads(files[path]), _SUBSETS[folder])
        elif folder == "data/databases":
            databases[name] = files[path]
    return Data(literals["system_prompt"], tools, conversations, databases)


def _conversation(source: dict[str, Any], subset: str) -> Conversation:
    turns, said = [], []
    for turn in source["conversation"]:
        if turn["role"] == "user":
            said.append(turn["text"])
            continue
        gold = tuple(
            Step(call["request"]["api_name"], call["request"]["parameters"], call["response"], call["exception"])
            for call in turn.get("apis", ())
        )
        # Two user turns in a row are joined, because many chat templates insist that roles alternate.
        turns.append(Turn("\n\n".join(said), gold, turn["text"]))
        said = []
    return Conversation(source["name"], subset, source["metadata"], source["user"], tuple(turns))
