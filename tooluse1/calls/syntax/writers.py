"""Writes calls where a chat template does not: by the repo's `response_template`, or else from a short table."""

import json
from collections.abc import Callable, Mapping, Sequence
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from tooluse1.calls.call import Call

Writer = Callable[[Sequence[Call]], str]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _object(call: Call) -> dict[str, Any]:
    return {"name": call.name, "arguments": dict(call.arguments)}


def _python(calls: Sequence[Call]) -> str:
    def value(data: Any) -> str:
        return _json(data) if isinstance(data, str) else repr(data)

    written = (f"{name}({', '.join(f'{key}={value(data)}' for key, data in given.items())})" for name, given in calls)
    return f"[{', '.join(written)}]"


_TABLE: Mapping[str, Writer] = {
    # SmolLM3, and fine-tunes that describe Hermes' syntax.
    "<tool_call>": lambda calls: "\n".join(f"<tool_call>\n{_json(_object(call))}\n</tool_call>" for call in calls),
    # Granite 3.
    "tools<|end_of_role|>": lambda calls: f"<|tool_call|>{_json([_object(call) for call in calls])}",
    # LFM2.
    "List of tools:": lambda calls: f"<|tool_call_start|>{_python(calls)}<|tool_call_end|>",
}
"""By what the prompt says when it offers tools."""


def from_table(prompt: str) -> Writer | None:
    return next((writer for sign, writer in _TABLE.items() if sign in prompt), None)


def from_response_template(template: Any) -> Writer:
    """Fill in the template's marks and patterns. The writer raises on a template that it does not understand."""

    def write(calls: Sequence[Call]) -> str:
        field = template["fields"]["tool_calls"]
        if field.get("repeats"):
            return "".join(_region(field, [call]) for call in calls)
        return _region(field, calls)

    return write


def _region(field: Mapping[str, Any], calls: Sequence[Call]) -> str:
    name, arguments = calls[0]
    opening, closing = (_mark(field, side, name) for side in ("open", "close"))
    if field.get("content") == "xml-inline":
        tag = field["content_args"]["tag_pattern"]
        texts = {key: value if isinstance(value, str) else _json(value) for key, value in arguments.items()}
        body = "".join(_example(tag, key=key, value=text) for key, text in texts.items())
    elif field.get("content") != "json":
        body = _python(calls)
    elif "<name>" in field.get("open_pattern", ""):
        body = _json(arguments)
    else:
        body = _json(_object(calls[0]) if field.get("repeats") else [_object(call) for call in calls])
    return opening + body + closing


def _mark(field: Mapping[str, Any], side: str, name: str) -> str:
    literal = field.get(side) or _example(field.get(f"{side}_pattern", ""), name=name)
    return literal if isinstance(literal, str) else literal[0]


def _example(pattern: str, **groups: str) -> str:
    """The shortest text of a regular expression, with its named groups filled in."""
    parsed = _parser.parse(pattern)
    filled = {number: groups[name] for name, number in parsed.state.groupdict.items() if name in groups}

    def text(nodes: Any) -> str:
        return "".join(part(str(kind), value) for kind, value in nodes)

    def part(kind: str, value: Any) -> str:
        if kind == "SUBPATTERN":
            return filled[value[0]] if value[0] in filled else text(value[3])
        if kind.endswith("_REPEAT"):
            return text(value[2]) if value[0] else ""
        if kind == "BRANCH":
            return text(value[1][0])
        return chr(value) if kind == "LITERAL" else " " if kind == "IN" else ""

    return text(parsed)
