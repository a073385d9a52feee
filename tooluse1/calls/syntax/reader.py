"""A cursor over an output that reads marks and literal values: JSON, Python's, and Gemma's."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from tooluse1.calls.formats import json_values
from tooluse1.calls.syntax.marks import pattern

MAX_ITEMS = 10_000
"""Calls, arguments and values read from one output. No real output nears it, and it bounds a forged syntax's cost."""

_SPACE = re.compile(r"\s*+")
_NAME = re.compile(r"""[^\s<>\[\]{}()"',=]{1,256}+""")
_BARE_KEY = re.compile(r"[^:{}\[\],\n]{1,256}+(?=:)")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,599}+)((?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)(?![\w.])")
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
_CONSTANT = re.compile(rf"(?:{'|'.join(_CONSTANTS)})\b")
_STRING = re.compile(r"""'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)\"""", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\x[0-9a-fA-F]{2}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\.", re.DOTALL)
_ESCAPED = {"\\": "\\", "'": "'", '"': '"', "/": "/", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
# Where quotes are not escaped, only what follows tells the last one from the others.
_LAST_QUOTE = {quote: re.compile(quote + r"(?=, ?[^\s=,]{1,64}+=|\))") for quote in "'\""}


class BrokenCallError(Exception):
    """The text at the cursor does not follow the syntax."""


class Reader:
    """Every method skips whitespace first, and raises `BrokenCallError` unless it finds what it reads."""

    def __init__(self, text: str, quote: str = "") -> None:
        self.text, self.position = text, 0
        self._quote = quote
        self._items = 0

    def skip_space(self) -> int:
        self.position = _SPACE.match(self.text, self.position).end()  # type: ignore[union-attr]
        return self.position

    @property
    def finished(self) -> bool:
        return self.skip_space() == len(self.text)

    def take(self, mark: str) -> bool:
        """Move past `mark` if it is next."""
        return self._take(pattern(mark)) is not None

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise BrokenCallError

    def until(self, end: re.Pattern[str], within: int | None = None) -> tuple[str, re.Match[str]]:
        """The text up to `end`, whitespace included, and the match of `end`."""
        self._count()
        start = self.position
        found = end.search(self.text, start, len(self.text) if within is None else start + within)
        if found is None:
            raise BrokenCallError
        self.position = found.end()
        return self.text[start : found.start()], found

    def name(self) -> str:
        self._count()
        if found := self._take(_NAME):
            return found[0]
        raise BrokenCallError

    def json(self) -> Any:
        """A JSON object or array."""
        self._count()
        found = json_values.at(self.text, self.skip_space())
        if found is None:
            raise BrokenCallError
        self.position = found.span[1]
        return found.data

    def items(self, close: str) -> Iterator[None]:
        """Yield before each item of a comma-separated list, up to and past `close`."""
        while not self.take(close):
            yield
            if not self.take(","):
                return self.expect(close)

    def unescaped_value(self) -> Any:
        """A keyword argument's value, from a model that writes strings as they are between quotes."""
        quote = self.text[self.skip_space() : self.position + 1]
        if quote not in _LAST_QUOTE:
            return self.value()
        self.position += 1
        return self.until(_LAST_QUOTE[quote])[0]

    def value(self, depth: int = 0) -> Any:
        self._count()
        if depth > json_values.MAX_DEPTH:
            raise BrokenCallError
        if self._quote and self.take(self._quote):
            return self.until(pattern(self._quote))[0]
        if found := self._take(_STRING):
            return _ESCAPE.sub(_unescape, found[1] or found[2] or "")
        if (found := self._take(_NUMBER)) and math.isfinite(float(found[0]) if found[1] else 0):
            return float(found[0]) if found[1] else int(found[0])
        if found is None and (found := self._take(_CONSTANT)):
            return _CONSTANTS[found[0]]
        for opening, closing in ("[]", "()"):
            if self.take(opening):
                return [self.value(depth + 1) for _ in self.items(closing)]
        self.expect("{")
        return {self._key(depth): self.value(depth + 1) for _ in self.items("}")}

    def _key(self, depth: int) -> str:
        bare = self._quote and not self.text.startswith((self._quote, '"'), self.skip_space())
        key = found[0].strip() if bare and (found := self._take(_BARE_KEY)) else self.value(depth + 1)
        self.expect(":")
        return key if isinstance(key, str) else json.dumps(key)

    def _take(self, wanted: re.Pattern[str]) -> re.Match[str] | None:
        if found := wanted.match(self.text, self.skip_space()):
            self.position = found.end()
        return found

    def _count(self) -> None:
        self._items += 1
        if self._items > MAX_ITEMS:
            raise BrokenCallError

    def literal(self, text: str) -> Any:
        """The value that is the whole of `text`, counted against this reader's limit."""
        inner = Reader(text)
        inner._items = self._items
        try:
            value = inner.value()
        finally:
            self._items = inner._items
        if not inner.finished:
            raise BrokenCallError
        return value


def _unescape(escape: re.Match[str]) -> str:
    text = escape[0]
    if len(text) == 2:
        return _ESCAPED.get(text[1], text)
    return json.loads(f'"{text}"') if text[1] == "u" else chr(int(text[2:], 16))
