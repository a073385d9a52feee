"""Reading a prompted output as upstream's decoder does. Where that calls `eval`, this does bounded arithmetic."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import thinking
from tooluse1.calls.formats.python_calls import MAX_DEPTH, MAX_INTEGER, FormatError, callee, expression

MAX_ITEMS = 10_000
"""The longest string or list that arithmetic may build."""

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SEQUENCES = (str, bytes, list, tuple)


class TooCostly(Exception):
    """Carrying out what the model wrote would pass a fixed limit. The message says what it asked for."""


def decode(output: str, language: str = "python") -> list[Call]:
    """The calls of an output. Fences and missing square brackets are forgiven, and nothing else around them."""
    text = thinking.strip(output).strip("`\n ")
    text = "[" * (not text.startswith("[")) + text
    text += "]" * (not text.endswith("]"))
    if language != "python":
        from tooluse1.suites.bfcl import parse_code

        return parse_code.decode(text[1:-1], language)
    tree = expression(text)
    _check_size(tree)
    if not isinstance(tree, ast.List | ast.Tuple):
        raise FormatError("is not a list of calls")
    if not all(isinstance(node, ast.Call) for node in tree.elts):
        raise FormatError("lists something that is not a call")
    try:
        return [_call(node) for node in tree.elts if isinstance(node, ast.Call)]
    except (TypeError, ArithmeticError):
        raise FormatError("has a value that cannot be worked out") from None


def _check_size(tree: ast.AST) -> None:
    """A fixed depth keeps the verdict from depending on how much stack is left."""
    level = [tree]
    for _ in range(MAX_DEPTH):
        for node in level:
            if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value >= MAX_INTEGER:
                raise TooCostly("an integer of more than 600 digits")
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return
    raise FormatError(f"nests values more than {MAX_DEPTH} deep")


def _call(node: ast.Call) -> Call:
    """Positional arguments are dropped unseen, as they are officially."""
    return Call(callee(node), {keyword.arg or "**": _value(keyword.value) for keyword in node.keywords})


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=value):
            return "..." if value is ... else value
        case ast.Name(id=name):
            return name
        case ast.UnaryOp(operand=ast.Constant(value=value)):
            return _OPERATORS[ast.USub](value)  # Officially, every unary operator is a minus.
        case ast.BinOp():
            return _computed(node)
        case ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item) for item in items)
        case ast.Dict(keys=keys, values=values):
            return {_value(key): _value(item) for key, item in zip(keys, values, strict=True)}
        case ast.Call(keywords=[_, *_]):
            call = _call(node)
            return {call.name: call.arguments}
        case ast.Call():
            return _source(node)
        case ast.Subscript(value=container, slice=index):
            return f"{_source(container)}[{_source(index)}]"
    raise FormatError("has an expression where a plain value belongs")


def _source(node: ast.expr) -> str:
    try:
        return ast.unparse(node)
    except ValueError:  # Some f-strings cannot be written back.
        raise FormatError("has an expression where a plain value belongs") from None


def _computed(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.List(elts=items):
            return [_computed(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_computed(item) for item in items)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _OPERATORS[type(sign)](_computed(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _applied(op, _computed(left), _computed(right))
    raise FormatError("has a name or a call inside arithmetic")


def _applied(op: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Mod) and isinstance(left, _SEQUENCES):
        raise FormatError("formats a string with %")
    if isinstance(left, int) and isinstance(right, int):
        bits = {ast.Pow: (left.bit_length() - 1) * right, ast.LShift: right}.get(type(op), 0)
        if bits > MAX_INTEGER.bit_length():
            raise TooCostly("an integer of more than 600 digits")
    elif isinstance(op, ast.Mult):
        for items, times in ((left, right), (right, left)):
            if isinstance(items, _SEQUENCES) and isinstance(times, int) and _length(items) * times > MAX_ITEMS:
                raise TooCostly(f"a value of more than {MAX_ITEMS:,} items")
    try:
        value = _OPERATORS[type(op)](left, right)
    except ValueError:
        raise FormatError("has a value that cannot be worked out") from None
    if isinstance(value, int) and abs(value) >= MAX_INTEGER:
        raise TooCostly("an integer of more than 600 digits")
    return value


def _length(value: Any) -> int:
    """Counts what is nested too, since repeating a list repeats all that it holds."""
    if isinstance(value, list | tuple):
        return sum(max(_length(item), 1) for item in value)
    return len(value) if isinstance(value, _SEQUENCES) else 1
