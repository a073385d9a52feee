"""Calls in Python's syntax, for the benchmarks that ask for it. Text is parsed and never evaluated."""

import ast
import re
import threading
import warnings
from collections.abc import Iterable

from tooluse1.calls.call import Call

MAX_DEPTH = 64
MAX_MARKS = 8_000
MAX_BRACES = 500
"""Far more punctuation than real calls hold. Python takes quadratic time over the fields of an f-string."""
MAX_INTEGER = 10**600
"""Python refuses to print longer integers, at a length that each installation may lower to 640 digits."""

_FILENAME = "<model output>"
_WORDS = re.compile(r"[\w\s]+")
_parser_lock = threading.Lock()


class FormatError(ValueError):
    """The text is not a list of calls. The message completes "an output that ..."."""


def render(calls: Iterable[Call]) -> str:
    """Calls as a model should write them."""
    spelt = (
        f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})" for name, arguments in calls
    )
    return f"[{', '.join(spelt)}]"


def expression(text: str) -> ast.expr:
    """The syntax tree of one expression."""
    if text.count("{") > MAX_BRACES or (len(text) > MAX_MARKS and len(_WORDS.sub("", text)) > MAX_MARKS):
        raise FormatError("has far more punctuation than any answer")
    # The parser warns about text such as '\d', which would be printed, or under `-W error` change the verdict.
    # `catch_warnings` would disturb other threads, so a filter for our file name alone is kept in front instead.
    with _parser_lock:
        warnings.filterwarnings("ignore", module=_FILENAME)
        try:
            return ast.parse(text, _FILENAME, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise FormatError("is not valid Python syntax") from None


def callee(node: ast.Call) -> str:
    """The dotted name that is called."""
    path, part = [], node.func
    while isinstance(part, ast.Attribute):
        path.append(part.attr)
        part = part.value
    if isinstance(part, ast.Name):
        path.append(part.id)
    return ".".join(reversed(path))
