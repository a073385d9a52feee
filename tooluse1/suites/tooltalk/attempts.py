"""The calls that an output tries to make, in order.

ToolUse.1's extractor drops a broken call that stands beside a whole one. Here each is a failed call in its place.
"""

import re
from collections.abc import Iterator
from typing import Any

from tooluse1.calls.formats import json_calls, json_values, served, thinking
from tooluse1.calls.formats.extraction import extract
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.calls.syntax.parsing import CallSyntax
from tooluse1.calls.tool import Tool, Toolbox
from tooluse1.suites.tooltalk.plugins import HANDLERS

Attempt = tuple[str, dict[str, Any] | None]
"""A tool's name, empty if none can be read, and the arguments, None if they cannot."""

# Names alone: they help to tell a broken call from prose. There are no aliases, and no bare arguments to identify.
_TOOLS = {name: Tool(name, "", ()) for name in HANDLERS}
_TOOL_NAME = re.compile(rf"\b(?:{'|'.join(HANDLERS)})\b")
_CALL_OPENING = re.compile(
    r"""\{\s*+["']name["']\s*+:\s*+["']([\w.-]{1,64}+)["']\s*+,\s*+["'](?:arguments|parameters|args)["']"""
)


def attempts(output: str) -> list[Attempt]:
    """Empty for prose, which ends the turn."""
    text = thinking.strip(output)
    found: list[Attempt] = []
    position = 0
    for value in json_values.find(text):
        found += _broken(text, position, value.span[0])
        found += _in_value(value.data)
        position = value.span[1]
    found += _broken(text, position, len(text))
    if found:
        return found
    extraction = extract(output, _TOOLS, bare_arguments=False)
    if extraction.malformed:
        return [(_named_in(text), None)]
    return [(call.name, dict(call.arguments)) for call in extraction.calls]


def native_attempts(output: str, syntax: CallSyntax | None, tools: Toolbox) -> tuple[list[Attempt], list[Any]]:
    """The same in a native run, with the entries of `tool_calls` if a server sent any."""
    entries = [] if syntax else served.split(output)[1]
    if not syntax and not entries:  # Released files hold a server's calls as the `json` protocol writes them.
        return attempts(output), []
    found = NativeFormat(syntax).parse(output, tools)
    read = list(found.json_attempts)
    if found.malformed and all(arguments is not None for _, arguments in read):
        read.append(("" if read else _named_in(thinking.strip(output)), None))
    return read, entries


def _broken(text: str, start: int, end: int) -> list[Attempt]:
    """Between valid JSON values, whatever opens like a call is a broken one."""
    return [(opening[1], None) for opening in _CALL_OPENING.finditer(text, start, end)]


def _in_value(node: Any) -> Iterator[Attempt]:
    if isinstance(node, dict) and isinstance(node.get("tool_calls"), list) and "name" not in node:
        node = node["tool_calls"]
    if isinstance(node, list):
        for item in node:
            yield from _in_value(item)
    elif isinstance(node, dict):
        objects = json_calls.read([json_values.Value(node, (0, 0), False)], _TOOLS)
        yield from ((call.name, dict(call.arguments)) for call, _ in objects.calls)
        if objects.broken and not objects.calls:
            named = node["function"] if isinstance(node.get("function"), dict) else node
            name = named.get("name")
            yield name if isinstance(name, str) else _named_in(str(node)), None


def _named_in(text: str) -> str:
    name = _TOOL_NAME.search(text)
    return name[0] if name else ""
