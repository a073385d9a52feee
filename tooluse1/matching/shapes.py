"""The many ways of writing a call, and the messages of vendors and frameworks that hold calls, read into one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import thinking
from tooluse1.calls.formats.extraction import extract
from tooluse1.calls.tool import toolbox
from tooluse1.core.text import field_path, quoted

NAME_KEYS = ("tool", "name", "function", "tool_name", "toolName")
ARGUMENT_KEYS = ("args", "arguments", "parameters", "input", "params", "tool_input", "tool_kwargs")
UNPARSED = "(unparsed)"
"""Holds arguments that are not a JSON object, so that the call counts as wrong rather than as empty."""

_CALL_TYPE = re.compile(
    r"function|custom|dynamic-tool|(?:\w+[_-])?(?:tool[_-]?(?:call|use)|function[_-]?call)|mcp_call"
)
_OTHER_TYPE = re.compile(
    r"(?:\w+_)?text|reasoning|thinking|message|tool|retry-prompt|mcp_(?:list_tools|approval_\w+)|item_reference"
    r"|[\w-]+[_-](?:output|result|response|return|error|approval-request)"
)
_CALL_LISTS = ("tool_calls", "toolCalls", "toolInvocations", "function_call", "functionCall")
_CALL_HOLDERS = ("functionCall", "function_call", "toolUse", "toolInvocation")
_BLOCK_LISTS = ("content", "parts", "blocks")
_ALTERNATIVES = ("choices", "candidates")
_ENVELOPES = ("message", "response", "body", "result", "output", "data", "kwargs")
_MODEL_ROLES = ("assistant", "model", "ai", "gpt", "agent", "bot", "chatbot", "aimessage", "aimessagechunk")
_CALL_ROLES = ("function_call", "tool_call", "function-call")
_TYPES_AS_ROLES = (*_MODEL_ROLES, "human", "user", "system", "developer", "chat", "tool")
_CALL_MARK = re.compile(
    r"<\|?(?:\w+:)?(?:tool[_▁]?calls?|function[_ ]?calls?|function=|invoke |python_tag)|\[TOOL_CALLS\]"
    r"|\bto=functions\.|```tool_code|(?m:^Action Input:)|\A\s*\[[\w.]+\(\w*[=)]"
)
_CALL_LIKE_KEY = re.compile(
    r"(?:tool|function)s?[_.-]?(?:call(?:ed)?|used?|invocation|request)s?$|^gen_ai\.|^actions?$", re.I
)
_NO_CALLS_INSIDE = re.compile(r"usage|metadata|^tools$|^tool_choice$|result|response|logprobs", re.I)
_MAX_DEPTH = 16


class TextCall(Call):
    """A call that a message holds in its text, where the agent's runtime may never have seen it."""


def as_calls(side: Any) -> list[Call]:
    """Read a sequence of calls or chat messages, or an object with `.steps` or `.trajectory.steps`.

    A message that seems to hold calls in a shape that is not read here raises `TypeError`.
    """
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


def role_of(item: Mapping[str, Any]) -> str | None:
    """Who speaks: `role`, ShareGPT's `from` or LangChain's `type`."""
    role = item.get("role") or ("value" in item and item.get("from"))
    if not role and "content" in item and _type_of(item) in _TYPES_AS_ROLES:
        role = _type_of(item)
    return role.lower() if isinstance(role, str) else None


def is_message(item: Mapping[str, Any]) -> bool:
    """A chat message, a completion, or an item of a response that is not itself a call."""
    kind = _type_of(item)
    if any(key in item for key in (*_CALL_LISTS, *_ALTERNATIVES, "toolUse", "jsonrpc")):
        return True
    if role_of(item) in ("tool", "function") or (kind == "function" and "content" in item):
        return True
    if _CALL_TYPE.fullmatch(kind):
        return False
    if "tool" in item or any(key in item for key in ARGUMENT_KEYS):
        return item.get("object") == "response" or (kind != "tool" and _OTHER_TYPE.fullmatch(kind) is not None)
    if "role" in item or role_of(item) or _OTHER_TYPE.fullmatch(kind) or kind.endswith("_call"):
        return True
    holds = any(isinstance(item.get(key), Mapping | list) for key in (*_BLOCK_LISTS, *_ENVELOPES))
    return holds and not any(key in item for key in NAME_KEYS)


def refuse_hidden_calls(item: Mapping[str, Any]) -> None:
    """Raise `TypeError` if something that gave no call looks as if it holds one."""
    if (steps := _call_like(item, 0)) is not None:
        raise TypeError(
            f"{quoted(dict(item))} seems to hold a call{f' at {field_path(steps)}' if steps else ''}, in a shape that "
            'cannot be read. Write its calls as "tool_calls": [{"name": ..., "arguments": {...}}]'
        )


def _type_of(item: Mapping[str, Any]) -> str:
    kind = item.get("type") or item.get("part_kind") or item.get("block_type")
    return kind.lower() if isinstance(kind, str) else ""


def _read(item: Any) -> list[Call]:
    if hasattr(item, "model_dump"):  # the vendors' client libraries return pydantic objects
        item = item.model_dump()
    if isinstance(item, str):
        return [Call(item, {})]
    if isinstance(item, Mapping):
        return _read_message(item) if is_message(item) else [_read_call(item)]
    if isinstance(item, Sequence) and item:
        return [Call(str(item[0]), item[1] if len(item) > 1 and isinstance(item[1], Mapping) else {})]
    if hasattr(item, "tool") and hasattr(item, "args"):
        return [Call(str(item.tool), _arguments(item.args))]
    if hasattr(item, "name") and hasattr(item, "arguments"):
        return [Call(str(item.name), _arguments(item.arguments))]
    raise TypeError(f"{item!r:.60} is not a call: give a name, [name, arguments] or a mapping with both")


def _read_message(message: Mapping[str, Any]) -> list[Call]:
    if "jsonrpc" in message:
        return [_read_call(message.get("params") or {})] if message.get("method") == "tools/call" else []
    if key := next((key for key in _ALTERNATIVES if message.get(key)), None):
        return _read_first(message[key], key)
    role = role_of(message)
    body = next((message[key] for key in (*_BLOCK_LISTS, "value") if message.get(key)), None)
    # LangChain repeats a call in its blocks and in `additional_kwargs`, so only the first place that has any counts.
    if calls := _listed(message) or (_blocks(body) if isinstance(body, list) else []):
        return calls
    if isinstance(extra := message.get("additional_kwargs"), Mapping) and (calls := _listed(extra)):
        return calls
    if role in _MODEL_ROLES and str(recipient := message.get("recipient")).startswith("functions."):
        return [Call(str(recipient).removeprefix("functions."), _arguments(body))]
    if role in _CALL_ROLES:
        return _serialised(body)
    if role is None and body is None:
        if _OTHER_TYPE.fullmatch(_type_of(message)) and "message" not in message and "data" not in message:
            return []
        if calls := _blocks([message]) or _enclosed(message):
            return calls
    if role is None or role in _MODEL_ROLES:
        if role and (calls := _in_text(body)):
            return calls
        refuse_hidden_calls(message)
    return []


def _read_first(alternatives: Any, key: str) -> list[Call]:
    """Further choices are alternatives to the first, not further calls."""
    first = alternatives[0] if isinstance(alternatives, list) else None
    message = first.get("message" if key == "choices" else "content") if isinstance(first, Mapping) else None
    if isinstance(message, Mapping):
        return _read_message({"role": "assistant", **message})
    if key == "choices":
        raise TypeError('"choices" holds no "message": join streamed chunks into whole messages first')
    return []


def _enclosed(envelope: Mapping[str, Any]) -> list[Call]:
    """The calls of a response object, a batch's line or a serialised message."""
    for key in _ENVELOPES:
        inner = envelope.get(key)
        if isinstance(inner, list):
            return [call for item in inner if not isinstance(item, str) for call in _read(item)]
        if isinstance(inner, Mapping):
            return _read_message({"type": envelope.get("type"), **inner} if key == "data" else inner)
    return []


def _listed(message: Mapping[str, Any]) -> list[Call]:
    given: Any = next((message[key] for key in _CALL_LISTS if message.get(key)), [])
    invalid = message.get("invalid_tool_calls") or []
    return _serialised(given) + [_invalid(entry) for entry in invalid]


def _serialised(given: Any) -> list[Call]:
    """One call or a list of them, perhaps as JSON text."""
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return [Call(*call) for call in _in_text(given)] or [Call("", {UNPARSED: given})]
    entries = given if isinstance(given, list | tuple) else [given or {}]
    return [
        call for entry in entries for call in ([_read_call(entry)] if isinstance(entry, dict) else as_calls([entry]))
    ]


def _invalid(entry: Any) -> Call:
    name = entry.get("name") if isinstance(entry, Mapping) else None
    return Call(str(name or ""), {UNPARSED: entry.get("args") if isinstance(entry, Mapping) else entry})


def _blocks(blocks: list[Any]) -> list[Call]:
    return [call for block in blocks if isinstance(block, Mapping) for call in _block(block)]


def _block(block: Mapping[str, Any]) -> Iterator[Call]:
    kind = _type_of(block)
    if held := next((block[key] for key in _CALL_HOLDERS if isinstance(block.get(key), Mapping)), None):
        yield _read_call(held)
    elif kind == "invalid_tool_call":
        yield _invalid(block)
    elif _CALL_TYPE.fullmatch(kind):
        yield _read_call(block)
    elif kind.startswith("tool-") and "state" in block:  # Vercel's UI messages put the name in the type.
        yield Call(block["type"].removeprefix("tool-"), _arguments(block.get("input")))
    elif kind.endswith("_call"):  # A tool that OpenAI hosts, such as `web_search_call`.
        yield Call(kind.removesuffix("_call"), _arguments(block.get("action")))
    elif not _OTHER_TYPE.fullmatch(kind) and re.search("tool|function", kind):
        raise TypeError(f'a block of type {quoted(kind)} cannot be read. Write its call with "type": "tool_use"')


def _in_text(body: Any) -> list[Call]:
    """Calls as a model writes them, as in `<tool_call>` tags. One that is marked as such but broken is a wrong call."""
    if isinstance(body, list):
        blocks = (block for block in body if isinstance(block, Mapping) and not block.get("thought"))
        texts = (block.get("text") or block.get("content") for block in blocks if _type_of(block)[-4:] in ("", "text"))
        body = "\n".join(text for text in (*texts, *body) if isinstance(text, str))
    if not isinstance(body, str):
        return []
    if calls := extract(body, toolbox(()), bare_arguments=False).calls:
        return [TextCall(*call) for call in calls]
    return [TextCall("", {UNPARSED: body})] if _CALL_MARK.search(thinking.strip(body)) else []


def _call_like(value: Any, depth: int) -> list[str | int] | None:
    """The path to the first part of `value` that has a call's keys, or lies under a key that names calls."""
    if depth > _MAX_DEPTH or not isinstance(value, Mapping | list):
        return None
    if isinstance(value, Mapping):
        if depth and (role_of(value) not in (None, *_MODEL_ROLES) or _OTHER_TYPE.fullmatch(_type_of(value))):
            return None
        if all(any(value.get(key) is not None for key in keys) for keys in (NAME_KEYS, ARGUMENT_KEYS)):
            return []
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        if _NO_CALLS_INSIDE.search(str(key)):
            continue
        if item and not isinstance(item, bool | int) and _CALL_LIKE_KEY.search(str(key)):
            return [key]
        if (steps := _call_like(item, depth + 1)) is not None:
            return [key, *steps]
    return None


def _read_call(item: Mapping[str, Any]) -> Call:
    item = next((item[key] for key in ("function", "custom") if isinstance(item.get(key), Mapping)), item)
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
