"""Tell which JSON values are calls, which are failed attempts at one, and which are ordinary data."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import json_values
from tooluse1.calls.formats.json_values import Value
from tooluse1.calls.formats.spans import Found, Span
from tooluse1.calls.tool import Tool, Toolbox

_ARGUMENT_KEYS = ("arguments", "parameters", "args")
_NAME_KEYS = frozenset(
    {"name", "function", "tool", "tool_name", "function_name", "recipient_name", "action", "method", "call", "command"}
)
_FOREIGN_ARGUMENT_KEYS = frozenset({*_ARGUMENT_KEYS, "params", "input", "action_input", "tool_input"})
_WRAPPER_KEYS = ("tool_calls", "tool_call", "function_call")
_SCHEMA_TYPES = ("string", "number", "integer", "boolean", "array", "object", "str", "int", "float", "bool")
_SCHEMA_KEYS = frozenset({"type", "description", "enum", "required", "default", "items"})
_SNAKE_CASE = re.compile(r"[a-z]++(?:_[a-z]++)++")


@dataclass(slots=True)
class Objects:
    calls: list[Found] = field(default_factory=list)
    broken: list[Span] = field(default_factory=list)
    attempts: list[tuple[str, dict[str, Any] | None]] = field(default_factory=list)


def read(values: Iterable[Value], tools: Toolbox) -> Objects:
    objects = Objects()
    for value in values:
        _visit(value.data, value.span, tools, objects)
    return objects


def bare(values: Iterable[Value], tools: Toolbox) -> list[Found]:
    """Objects that stand alone and whose keys are the arguments of exactly one tool."""
    found = []
    for data, span, fragment in values:
        if isinstance(data, dict) and not fragment:
            fitting = [tool for tool in tools.values() if _fits(data.keys(), tool)]
            if len(fitting) == 1:
                found.append((Call(fitting[0].name, data), span))
    return found


def _fits(keys: Set[str], tool: Tool) -> bool:
    given = 0
    for parameter in tool.parameters:
        if parameter.name in keys:
            given += 1
        elif parameter.required:
            return False
    return given == len(keys)


def _visit(node: Any, span: Span, tools: Toolbox, objects: Objects) -> None:
    """Look through wrappers of any shape, but never inside a call's own arguments."""
    if isinstance(node, dict):
        name = node.get("name") or node.get("function")
        key = next(filter(node.__contains__, _ARGUMENT_KEYS), None)
        if key and isinstance(name, str) and name.strip():
            arguments = json_values.decode(node[key]) if isinstance(node[key], str) else node[key]
            described = key == "parameters" and "description" in node
            if isinstance(arguments, dict) and not _is_schema(arguments, described):
                objects.calls.append((Call(name, arguments), span))
                objects.attempts.append((name, arguments))
            elif key == "arguments" or isinstance(arguments, dict) or _looks_like_tool(name, tools):
                objects.broken.append(span)
                objects.attempts.append((name, None))
            return
        if _is_attempt(node, tools):
            objects.broken.append(span)
    for child in node.values() if isinstance(node, dict) else node:
        if isinstance(child, (dict, list)):
            _visit(child, span, tools, objects)


def _is_schema(arguments: dict[str, Any], described: bool) -> bool:
    """Whether these are declarations, not values. Beside a description of the tool, a type's name is enough."""
    if isinstance(arguments.get("properties"), dict) and (arguments.get("type") == "object" or "required" in arguments):
        return True
    for value in arguments.values():
        if isinstance(value, dict):
            declares = value.keys() <= _SCHEMA_KEYS and (value.get("type") in _SCHEMA_TYPES or "description" in value)
        else:
            declares = described and value in _SCHEMA_TYPES
        if not declares:
            return False
    return described or bool(arguments)


def _looks_like_tool(name: str, tools: Toolbox) -> bool:
    return name in tools or bool(_SNAKE_CASE.fullmatch(name)) or any(name in tool.aliases for tool in tools.values())


def _is_attempt(node: dict[str, Any], tools: Toolbox) -> bool:
    """Whether an object that is not a call was meant as one. A name alone is weak evidence unless it is a tool's."""
    if not tools.keys().isdisjoint(node) or any(map(node.get, _WRAPPER_KEYS)):
        return True
    if isinstance(node.get("arguments"), dict):
        return True
    if node.get("type") == "object" and isinstance(properties := node.get("properties"), dict) and properties:
        return any(_fits(properties.keys(), tool) for tool in tools.values())
    fields = {key.lower(): value for key, value in node.items()}
    has_arguments = not _FOREIGN_ARGUMENT_KEYS.isdisjoint(fields)
    for key, name in fields.items():
        if key in _NAME_KEYS and isinstance(name, str):
            if name.rpartition(".")[2].lower() in tools or name in tools or (has_arguments and "tool" in key):
                return True
            if (has_arguments or len(node) == 1) and _looks_like_tool(name, tools):
                return True
    return False
