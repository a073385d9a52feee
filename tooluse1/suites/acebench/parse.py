"""Read `[Api(key='value')]` as the official scorer does. Text is parsed and never evaluated."""

import ast
import re
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.python_calls import MAX_DEPTH, MAX_INTEGER, FormatError, callee, expression, render

__all__ = ["FormatError", "decode_message", "first_list", "milestone_calls", "parse_calls", "render"]

_BRACKET = re.compile(r"[][]")


def first_list(text: str) -> str:
    """From the first `[` to the `]` that balances it. Brackets in quotes count too, as they do officially."""
    start = text.find("[")
    if start < 0:
        raise FormatError("has no list in square brackets")
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return text[start : bracket.end()]
    raise FormatError("never closes its first square bracket")


def parse_calls(text: str) -> list[Call]:
    node = expression(text)
    if not isinstance(node, ast.List | ast.Tuple | ast.Set):
        raise FormatError("is not a list of calls")
    return _calls(node.elts)


def decode_message(text: str) -> list[Call]:
    """An agent's message in a rollout, where the brackets are optional and a bare word is zero calls."""
    node = expression(text.removeprefix(" ").strip("[]'"))
    if isinstance(node, ast.List | ast.Tuple):
        calls = _calls(node.elts)
    else:
        calls = [_call(node, 0)] if isinstance(node, ast.Call) else []
    if any(isinstance(value, dict) for call in calls for value in call.arguments.values()):
        raise FormatError("has an object as an argument")
    return calls


def milestone_calls(milestone: str) -> list[Call]:
    """Some milestones have a bare apostrophe inside single quotes, as in 'Domino's'."""
    try:
        return decode_message(re.sub(r"(?<=[A-Za-z])'(?=[a-z])", r"\\'", milestone).strip())
    except FormatError:
        return []


def _calls(nodes: list[ast.expr]) -> list[Call]:
    calls = []
    for node in nodes:
        if not isinstance(node, ast.Call):
            raise FormatError("lists something that is not a call")
        calls.append(_call(node, 0))
    return calls


def _call(node: ast.Call, depth: int) -> Call:
    arguments = {}
    for keyword in node.keywords:  # Positional arguments are dropped unseen, as they are officially.
        if keyword.arg is None:
            raise FormatError("unpacks arguments with **")
        arguments[keyword.arg] = _value(keyword.value, depth + 1)
    return Call(callee(node), arguments)


def _value(node: ast.expr | None, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise FormatError(f"nests values more than {MAX_DEPTH} deep")
    match node:
        case ast.Constant(value=value):
            if isinstance(value, int) and value >= MAX_INTEGER:
                raise FormatError("has an integer of more than 600 digits")
            return "..." if value is ... else value
        case ast.Name(id=name):
            return name
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() | complex()) as number):
            return -_value(number, depth)
        case ast.List(elts=items):
            return [_value(item, depth + 1) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item, depth + 1) for item in items)
        case ast.Dict(keys=keys, values=values):
            try:
                return {_value(k, depth + 1): _value(v, depth + 1) for k, v in zip(keys, values, strict=True)}
            except TypeError:
                raise FormatError("uses a list or an object as a key") from None
        case ast.Call():
            call = _call(node, depth)
            return {call.name: call.arguments}
    raise FormatError("has an expression where a plain value belongs")
