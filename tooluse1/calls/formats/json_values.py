"""Find the JSON objects, and arrays of objects, that lie anywhere in a text.

Decoding from every `{` is quadratic, and recurses as deep as the text likes. So brackets are paired first, each one
once, and only a balanced slice of modest depth goes to the decoder.
"""

import json
import re
from typing import Any, NamedTuple

from tooluse1.calls.formats.spans import Span

MAX_DEPTH = 64
_MAX_INTEGER_DIGITS = 600  # Below the lowest limit that an interpreter can be configured with.

_START = re.compile(r'\{(?=\s*+")|\[(?=\s*+\{)')
# Only JSON's own characters may stand between strings, which also keeps out NaN and Infinity.
_NEXT_BRACKET = re.compile(r'(?:[ \t\r\n0-9,:.+\-Eaeflnrstu]++|"(?:[^"\\\n]++|\\.)*+")*+[{}\[\]]')
_AFTER_KEY = re.compile(r"""["']\s*+:\s*+\Z""")
_DECODER = json.JSONDecoder(parse_int=lambda digits: (int if len(digits) <= _MAX_INTEGER_DIGITS else float)(digits))


class Value(NamedTuple):
    data: Any
    span: Span
    fragment: bool
    """A whole value inside a broken one."""


def find(text: str) -> list[Value]:
    """The outermost values that are valid JSON, in order."""
    if "{" not in text:
        return []
    values = []
    ends: dict[int, int | None] = {}
    position = fault = 0
    while opener := _START.search(text, position):
        start, position = opener.span()
        enclosed = start in ends
        if not enclosed:
            _pair_brackets(text, start, ends)
        end = ends[start]
        if end is None or start < fault < end:  # Whatever encloses a known fault would only fail on it again.
            continue
        try:
            data, length = _DECODER.raw_decode(text[start:end])
        except json.JSONDecodeError as error:
            fault = start + error.pos
            continue
        position = start + length
        fragment = enclosed or bool(_AFTER_KEY.search(text, max(start - 16, 0), start))
        values.append(Value(data, (start, position), fragment))
    return values


def at(text: str, start: int) -> Value | None:
    """The object or array that begins at `start`, if a valid one does."""
    ends: dict[int, int | None] = {}
    if text.startswith(("{", "["), start):
        _pair_brackets(text, start, ends)
    if (end := ends.get(start)) is None:
        return None
    try:
        return Value(_DECODER.decode(text[start:end]), (start, end), False)
    except json.JSONDecodeError:
        return None


def decode(text: str) -> Any:
    """The object that is the whole of `text`, or None."""
    text = text.strip()
    value = at(text, 0) if text.startswith("{") else None
    return value.data if value and value.span[1] == len(text) else None


def _pair_brackets(text: str, start: int, ends: dict[int, int | None]) -> None:
    """Record where the bracket at `start` and each one inside it ends; None if it never does, or nests too deep."""
    ends[start] = None
    unclosed = [start]
    too_deep = 0  # This many of the outermost unclosed brackets hold more than MAX_DEPTH levels.
    position = start + 1
    while unclosed and (bracket := _NEXT_BRACKET.match(text, position)):
        position = bracket.end()
        if text[position - 1] in "{[":
            ends[position - 1] = None
            unclosed.append(position - 1)
            too_deep = max(too_deep, len(unclosed) - MAX_DEPTH)
        elif len(unclosed) > too_deep:
            ends[unclosed.pop()] = position
        else:
            unclosed.pop()
            too_deep -= 1
