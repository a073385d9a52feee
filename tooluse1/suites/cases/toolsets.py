"""A list of tools as OpenAI, Anthropic or MCP writes it, read into OpenAI's shape."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from tooluse1.calls import Tool
from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted
from tooluse1.suites.cases.mistakes import Mistake, Steps
from tooluse1.suites.cases.schemas import ArgumentSchema

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_KEYS = ("name", "description", "function", *_SCHEMA_KEYS)
_OTHER_KEYS = ("type", "title", "outputSchema", "output_schema", "input_examples", "annotations", "execution")
_MISPLACED = ("schema", "args_schema", "args", "arguments", "params", "properties")


def unwrapped(value: Any) -> tuple[Any, Steps]:
    """The list in a tools file, and the way to it: a request or an MCP reply holds it under `tools`."""
    steps: Steps = ()
    for key in ("result", "tools"):
        if isinstance(value, dict) and key in value:
            value, steps = value[key], (*steps, key)
    return value, steps


class Toolset:
    """Tools in OpenAI's shape with their checked schemas, and the mistakes that kept others out."""

    def __init__(self, given: list[Any]) -> None:
        self.entries: list[dict[str, Any]] = []
        self.schemas: dict[str, ArgumentSchema] = {}
        self.mistakes: list[Mistake] = []
        for index, entry in enumerate(given):
            try:
                self._add(entry, ("tools", index))
            except Mistake as mistake:
                self.mistakes.append(mistake)

    def _add(self, entry: Any, steps: Steps) -> None:
        if not isinstance(entry, dict):
            raise Mistake(steps, f"is {quoted(entry)}. Describe a tool as OpenAI, Anthropic or MCP lists it.")
        if isinstance(entry.get("function"), dict):
            entry, steps = entry["function"], (*steps, "function")
        for mistake in _mistyped(entry, steps):
            raise mistake
        try:
            tool = Tool.of(entry)
        except InputError as error:
            raise Mistake(steps, f"is not a tool. {error.message}") from None
        if tool.name in self.schemas:
            raise Mistake((*steps, "name"), f"is a duplicate: an earlier tool is named {tool.name}. Rename one.")
        steps = (*steps, *(key for key in _SCHEMA_KEYS if key in entry))
        if tool.schema.get("type", "object") not in ("object", ["object"]):
            raise Mistake(steps, f'of {tool.name} must have the type "object", since arguments are named.')
        try:
            self.schemas[tool.name] = ArgumentSchema(tool.schema)
        except ValueError as error:
            raise Mistake(steps, f"of {tool.name} {error}") from None
        self.entries.append(tool.to_openai())
        if entry.get("strict") is True:
            self.entries[-1]["function"]["strict"] = True


def _mistyped(entry: dict[str, Any], steps: Steps) -> Iterator[Mistake]:
    """Vendors keep adding keys, so only one that looks like a slip is refused. It would drop a tool's parameters."""
    absent = [key for key in _KEYS[:3] if key not in entry]
    if no_schema := entry.keys().isdisjoint(_SCHEMA_KEYS):
        absent += _SCHEMA_KEYS
    for key in entry:
        if key not in (*_KEYS, *_OTHER_KEYS):
            close = ["parameters"] if no_schema and key in _MISPLACED else get_close_matches(key[:50], absent, 1, 0.75)
            if close:
                yield Mistake((*steps, key), f"is not a key of a tool. Did you mean {close[0]}?")
