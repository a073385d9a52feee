"""Model text on its way into a verdict: short, printable, and safe for any strict JSON writer."""

import json
import math
from itertools import islice
from typing import Any

from tooluse1.core.text import well_formed

_MAX_QUOTE = 60
_MAX_TEXT = 500
_MAX_ITEMS = 16
_MAX_DEPTH = 4
_MAX_EXACT_INTEGER = 2**53


def clip(text: str, limit: int = _MAX_QUOTE) -> str:
    """One printable line for a sentence."""
    text = _shorten(text, limit)
    if text.isprintable():
        return text
    return _shorten("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), limit)


def quote(value: Any) -> str:
    if isinstance(value, str):
        return f'"{clip(value)}"'
    return clip(json.dumps(json_safe(value), ensure_ascii=False))


def json_safe(value: Any, depth: int = 0) -> Any:
    """A bounded copy of a decoded value, without infinities or lone surrogates."""
    if isinstance(value, str):
        if len(value) <= _MAX_TEXT and value.isprintable():
            return value
        return well_formed(_shorten(value, _MAX_TEXT))
    if depth == _MAX_DEPTH and isinstance(value, dict | list):
        return "…"
    if isinstance(value, dict):
        return {json_safe(key): json_safe(item, depth + 1) for key, item in islice(value.items(), _MAX_ITEMS)}
    if isinstance(value, list):
        return [json_safe(item, depth + 1) for item in value[:_MAX_ITEMS]]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int) and abs(value) > _MAX_EXACT_INTEGER:
        return json_safe(str(value))
    return value


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
