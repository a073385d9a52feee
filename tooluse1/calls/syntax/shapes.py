"""Reads the calls that follow an opening mark, in each of the five shapes."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tooluse1.calls.formats import json_values
from tooluse1.calls.syntax.marks import Marks, pattern, source
from tooluse1.calls.syntax.reader import BrokenCallError, Reader
from tooluse1.calls.tool import Tool, Toolbox

Attempt = tuple[str, dict[str, Any] | None]
"""A name and its arguments, which are None if they are no object."""

_MAX_HEADER = 400
_CDATA = "<![CDATA[", "]]>"
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def json_attempt(data: Any, marks: Marks) -> Attempt:
    if not isinstance(data, dict):
        raise BrokenCallError
    if marks.name_key:
        name, arguments = data.get(marks.name_key), data.get(marks.arguments_key, data.get("arguments"))
    else:
        name, arguments = next(iter(data.items())) if len(data) == 1 else (None, None)
    if not isinstance(name, str) or not name:
        raise BrokenCallError
    arguments = json_values.decode(arguments) if isinstance(arguments, str) else arguments
    return name, arguments if isinstance(arguments, dict) else None


def _json(reader: Reader, marks: Marks, tools: Toolbox) -> Iterator[Attempt]:
    data = reader.json()
    for item in data if isinstance(data, list) else [data]:
        yield json_attempt(item, marks)


def _name_then_object(reader: Reader, marks: Marks, tools: Toolbox) -> Iterator[Attempt]:
    name = reader.name()
    if marks.header:
        name = name.partition(":")[0]
        reader.until(pattern(marks.name_close), _MAX_HEADER)
    else:
        reader.expect(marks.name_close)
    arguments = reader.value() if marks.shape == "gemma" else reader.json()
    yield name, arguments if isinstance(arguments, dict) else None


def _python(reader: Reader, marks: Marks, tools: Toolbox) -> Iterator[Attempt]:
    def call() -> Attempt:
        name, arguments = reader.name(), {}
        reader.expect("(")
        for _ in reader.items(")"):
            key = reader.name()
            reader.expect("=")
            arguments[key] = reader.value() if marks.escapes else reader.unescaped_value()
        return name, arguments

    if reader.take("["):
        yield from (call() for _ in reader.items("]"))
        return
    yield call()
    while not reader.finished and not pattern(marks.close).match(reader.text, reader.position):
        reader.take(",")
        yield call()


def _tagged(reader: Reader, marks: Marks, tools: Toolbox) -> Iterator[Attempt]:
    name, arguments = reader.name(), {}
    reader.expect(marks.name_close)
    closing = marks.close.split()[0]
    key_close = re.compile(f"({source(marks.typed_key_close) or '(?!)'})|{source(marks.key_close)}")
    # Nothing is escaped, so a value's closing tag is the one that the next argument or the call's end follows.
    value_close = re.compile(rf"{source(marks.value_close)}(?=\s*+(?:{source(marks.key_open)}|{source(closing)}))")
    while reader.take(marks.key_open):
        key, end = reader.until(key_close, _MAX_HEADER)
        key, text = key.strip(), reader.until(value_close)[0]
        if marks.padded:
            text = text.removeprefix("\n").removesuffix("\n")
        if marks.cdata and text.startswith(_CDATA[0]) and text.endswith(_CDATA[1]):
            arguments[key] = text.removeprefix(_CDATA[0]).removesuffix(_CDATA[1])
        elif marks.typed_key_close:
            arguments[key] = reader.literal(text) if end[1] else text
        else:
            arguments[key] = _typed(reader, text, _allowed_types(tools.get(name), key))
    if not reader.text.startswith(closing, reader.skip_space()):
        raise BrokenCallError
    yield name, arguments


def _typed(reader: Reader, text: str, allowed: set[str]) -> Any:
    """A tagged value is text, and only the schema says whether `7` is a number."""
    if allowed == {"string"}:
        return text
    try:
        value = reader.literal(text)
    except BrokenCallError:
        return text
    kind = _TYPES.get(type(value), "null")
    return text if kind == "string" or ("string" in allowed and kind not in allowed) else value


def _allowed_types(tool: Tool | None, key: str) -> set[str]:
    """The JSON types that the schema names for an argument. It is empty where the schema does not say."""
    if tool is None:
        return set()
    definitions = {
        f"#/{section}/{name}": part
        for section in ("$defs", "definitions")
        if isinstance(tool.schema.get(section), Mapping)
        for name, part in tool.schema[section].items()
    }
    found: set[str] = set()
    pending = [tool.schema.get("properties", {}).get(key)]
    while pending:
        if not isinstance(schema := pending.pop(), Mapping):
            continue
        found.update("number" if kind == "integer" else str(kind) for kind in _listed(schema.get("type")))
        values = [*_listed(schema.get("enum")), *([schema["const"]] if "const" in schema else [])]
        found.update(_TYPES.get(type(value), "null") for value in values)
        pending += [part for word in ("anyOf", "oneOf", "allOf") for part in _listed(schema.get(word))]
        pending.append(definitions.pop(str(schema.get("$ref")), None))
    return found


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


READERS: Mapping[str, Callable[[Reader, Marks, Toolbox], Iterator[Attempt]]] = {
    "json": _json,
    "name_json": _name_then_object,
    "gemma": _name_then_object,
    "tagged": _tagged,
    "python": _python,
}
