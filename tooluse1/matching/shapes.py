"""The many ways of writing a call, read into one."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call

NAME_KEYS = ("tool", "name", "function", "tool_name")
ARGUMENT_KEYS = ("args", "arguments", "parameters", "input", "params", "tool_input")
UNPARSED = "(unparsed)"
"""Holds arguments that are not a JSON object, so that the call counts as wrong rather than as empty."""

_CALL_TYPES = ("function", "function_call", "tool_call", "tool_use")


def as_calls(side: Any) -> list[Call]:
    """Read a sequence of calls or chat messages, or an object with `.steps` or `.trajectory.steps`."""
    if not isinstance(side, list):
        side = getattr(getattr(side, "trajectory", side), "steps", side)
        if isinstance(side, str | bytes | Mapping) or not isinstance(side, Iterable):
            raise TypeError(f"expected a sequence of calls, got {type(side).__name__}; put a single call in a list")
    calls = []
    for item in side:
        if isinstance(item, Call):
            calls.append(item)
        else:
            calls.extend(_read(item))
    return calls


def is_message(item: Mapping[str, Any]) -> bool:
    """A chat message, a completion, or an item of a response that is not itself a call."""
    if any(key in item for key in ("tool_calls", "function_call", "choices")):
        return True
    if item.get("role") in ("tool", "function"):
        return True
    if "tool" in item or any(key in item for key in ARGUMENT_KEYS) or item.get("type") in _CALL_TYPES:
        return False
    return "role" in item or item.get("type") in ("text", "reasoning", "function_call_output", "tool_result", "tool")


def _read(item: Any) -> Iterator[Call]:
    if hasattr(item, "model_dump"):  # the vendors' client libraries return pydantic objects
        item = item.model_dump()
    if isinstance(item, str):
        yield Call(item, {})
    elif isinstance(item, Mapping):
        if is_message(item):
            yield from _read_message(item)
        else:
            yield _read_mapping(item)
    elif isinstance(item, Sequence) and item:
        yield Call(str(item[0]), item[1] if len(item) > 1 and isinstance(item[1], Mapping) else {})
    elif hasattr(item, "tool") and hasattr(item, "args"):
        yield Call(str(item.tool), _arguments(item.args))
    elif hasattr(item, "name") and hasattr(item, "arguments"):
        yield Call(str(item.name), _arguments(item.arguments))
    else:
        raise TypeError(f"{item!r:.60} is not a call: give a name, [name, arguments] or a mapping with both")


def _read_message(message: Mapping[str, Any]) -> Iterator[Call]:
    if choices := message.get("choices"):
        # Further choices are alternatives to the first, not further calls.
        first = choices[0] if isinstance(choices, list) else None
        if not isinstance(first, Mapping) or not isinstance(first.get("message"), Mapping):
            raise TypeError('"choices" holds no "message": join streamed chunks into whole messages first')
        yield from _read_message(first["message"])
    elif message.get("tool_calls"):
        yield from as_calls(message["tool_calls"])
    elif message.get("function_call"):
        yield from _read(message["function_call"])
    elif isinstance(message.get("content"), list):
        for block in message["content"]:
            if isinstance(block, Mapping) and block.get("type") in _CALL_TYPES:
                yield _read_mapping(block)


def _read_mapping(item: Mapping[str, Any]) -> Call:
    if isinstance(item.get("function"), Mapping):
        item = item["function"]
    name = next((item[key] for key in NAME_KEYS if key in item), None)
    arguments = next((item[key] for key in ARGUMENT_KEYS if key in item), None)
    return Call("" if name is None else str(name), _arguments(arguments))


def _arguments(given: Any) -> Mapping[str, Any]:
    value = given
    if isinstance(given, str):
        try:
            value = json.loads(given) if given.strip() else None
        except (ValueError, RecursionError):
            return {UNPARSED: given}
    if value is None:
        return {}
    return value if isinstance(value, Mapping) else {UNPARSED: given}
