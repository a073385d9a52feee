"""From the text of a Java or JavaScript argument to a value. Text that does not fit its declared type stays text."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

MAX_LENGTH = 600
"""Longer text is not converted. It is twice the longest right answer, and bounds the patterns below."""

_WHOLE, _DECIMAL = r"(-?\d+)", r"(-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)"
_TRUTH = (r"(true|false)\Z", "true".__eq__)
_SCALARS: dict[str, dict[str, tuple[str, Callable[[str], Any]]]] = {
    "java": {
        "integer": (_WHOLE, int),
        "long": (_WHOLE + "[lL]", int),
        "float": (_DECIMAL + "[fF]", float),
        "double": (_DECIMAL, float),
        "boolean": _TRUTH,
    },
    "javascript": {"integer": (_WHOLE, int), "float": (r"(-?\d+(?:\.\d+)?)", float), "Boolean": _TRUTH},
}
_NEW_LIST = r"new\s+ArrayList<\w*>\("
_NEW_MAP = r"new\s+HashMap<(?s:.*?)>\s*\(\)"


def convert(text: str, language: str, kind: str, item_kind: str = "") -> Any:
    """The value of an argument whose declared type is `kind`, with `item_kind` for a list's elements."""
    if len(text) > MAX_LENGTH:
        return text
    if kind in _SCALARS[language]:
        pattern, read = _SCALARS[language][kind]
        return read(found[1]) if (found := re.match(pattern + "$", text)) else text
    match language, kind:
        case "java", "Array" if found := re.search(r"new\s+\w+\[\]\s*\{(.*?)\}", text):
            return [convert(item, language, item_kind) for item in _items(found[1]) if item]
        case "java", "ArrayList" if (items := _java_list(text)) is not None:
            return [
                item[1:-1] if item_kind in ("char", "String") else convert(item, language, item_kind) for item in items
            ]
        case "java", "HashMap" if found := re.search(_NEW_MAP + r"\s*\{([^}]*)\}", text):
            return {key: _java_value(code.strip()) for key, code in re.findall(r'put\("(.*?)",\s*(.*?)\)', found[1])}
        case "java", "HashMap" if re.search(_NEW_MAP, text):
            return {}
        case "javascript", "String":
            return _unquoted(text, "\"'")
        case "javascript", "array":
            return _javascript_array(text.strip(), item_kind)
        case "javascript", "dict":
            return _javascript_object(text.strip())
    return text


def _items(text: str) -> list[str]:
    """Officially every comma separates, inside quotes too."""
    return [item.strip() for item in text.split(",")]


def _java_list(text: str) -> list[str] | None:
    if found := re.search(_NEW_LIST + r"Arrays\.asList\((.+?)\)\)", text):
        return _items(found[1])
    if found := re.search(_NEW_LIST + r"\)\s*\{\{(.+?)\}\}", text, re.DOTALL):
        return [item.strip() for item in re.findall(r"add\((.+?)\)", found[1])]
    return [] if re.search(_NEW_LIST + r"\)", text) else None


def _java_value(text: str) -> Any:
    for kind in ("long", "float"):
        if not isinstance(value := convert(text, "java", kind), str):
            return value
    return _untyped(text, '"')


def _javascript_array(text: str, item_kind: str = "") -> Any:
    if found := re.match(r"\[\s*\[.*?\]\s*\]|new\s+Array\(\s*\[.*?\]\s*\)", text):
        rows = [row.strip() for row in re.findall(r"\[(.*?)\]", found[0])]
        return [[_untyped(item) for item in _items(row)] for row in (rows[0].removeprefix("["), *rows[1:])]
    if not (found := re.match(r"\[(.*?)\]|new\s+Array\((.*?)\)", text)):
        return text
    inside = (found[1] or found[2] or "").strip()
    items = _items(inside) if inside else []
    return [convert(item, "javascript", item_kind) if item_kind else _untyped(item) for item in items]


def _javascript_object(text: str) -> Any:
    """Officially an object ends at its first closing brace, so none holds another."""
    if not (found := re.match(r"\{(.*?)\}", text)):
        return text
    entries = {}
    for key, code in re.findall(r"([^:]+):\s*+(.*?)(?:,\s*(?=[^,]+:)|$)", found[1]):
        code = code.strip()
        listed = code.startswith("[") and code.endswith("]")
        entries[key.strip().strip("'\"")] = _javascript_array(code) if listed else _untyped(code.strip("'\"").strip())
    return entries


def _untyped(text: str, quotes: Iterable[str] = "\"'") -> Any:
    if text in ("true", "false"):
        return text == "true"
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return _unquoted(text, quotes)


def _unquoted(text: str, quotes: Iterable[str]) -> str:
    return text[1:-1] if any(text.startswith(quote) and text.endswith(quote) for quote in quotes) else text
