"""Reading one of a suite's files: YAML, JSON or JSON Lines."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tooluse1.core import decoding
from tooluse1.core.errors import InputError
from tooluse1.matching.logs import syntax_cause
from tooluse1.suites.cases import yaml_values
from tooluse1.suites.cases.limits import MAX_BYTES, MAX_CASES, MAX_DEPTH
from tooluse1.suites.cases.mistakes import Steps

JSON_LINES = (".jsonl", ".ndjson")


@dataclass(frozen=True, slots=True)
class Document:
    """A file's value, with what is needed to find a line in it."""

    path: Path
    text: str
    value: Any
    size: int
    rows: list[int] | None = None
    """In JSON Lines, the line of each item."""

    def lines_of(self, places: Collection[Steps]) -> dict[Steps, int]:
        if self.rows is not None:
            return {place: self.rows[int(place[0])] if place else 1 for place in places}
        if self.path.suffix.lower() == ".json":
            # YAML's parser reads JSON too, but for tabs and escaped surrogates.
            return yaml_values.lines_of(self.text.replace("\t", " ").replace("\\ud", "\\u0"), places)
        return yaml_values.lines_of(self.text, places)


def read(path: Path, room: int = MAX_BYTES) -> Document:
    """Read a file of at most `room` bytes, in the syntax that its suffix names."""
    try:
        with path.open("rb") as file:
            data = file.read(room + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError("unreadable_file", f"Cannot read {path}: {cause}. Check the path.") from None
    if len(data) > room:
        limit = decoding.size(MAX_BYTES)
        raise InputError("too_large", f"{path}: a suite's files may hold {limit} in all. Split the suite.")
    try:
        text = decoding.decode(data) + "\n"
    except InputError:
        raise InputError("invalid_suite", f"{path} is not text. Save it as YAML or JSON, in UTF-8.") from None
    if text.isspace():
        raise InputError("empty_file", f"{path} is empty. Check the path.")
    suffix = path.suffix.lower()
    if suffix in JSON_LINES:
        rows = {number: line for number, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip()}
        if len(rows) > MAX_CASES:
            raise InputError("too_large", f"{path} has {len(rows):,} lines, and the limit is {MAX_CASES:,}. Split it.")
        values = [_json(line.lstrip("\ufeff"), path, number) for number, line in rows.items()]
        return Document(path, "", values, len(data), list(rows))
    return Document(path, text, _json(text, path) if suffix == ".json" else _yaml(text, path), len(data))


def _json(text: str, path: Path, line: int | None = None) -> Any:
    try:
        return json.loads(text, object_pairs_hook=decoding.unique_keys)
    except json.JSONDecodeError as error:
        hint = " Each line holds one whole JSON object." if line else ""
        problem = f"this is not JSON at column {error.colno}: {syntax_cause(error)}.{hint}"
        line = line or error.lineno
    except RecursionError:
        problem = f"this is nested more than {MAX_DEPTH} levels deep. Flatten it."
    except ValueError as error:
        problem = str(error)
    raise InputError("invalid_suite", f"{path}{f':{line}' if line else ''}: {problem}")


def _yaml(text: str, path: Path) -> Any:
    try:
        return yaml_values.load(text)
    except yaml.MarkedYAMLError as error:
        mark, problem = error.problem_mark, f"{error.problem}."
        if type(error) is not yaml.MarkedYAMLError:
            problem = f"this is not YAML: {problem} {_yaml_hint(text)}"
        raise InputError("invalid_suite", f"{path}:{mark.line + 1 if mark else 1}: {problem}") from None
    except yaml.YAMLError:
        raise InputError("invalid_suite", f"{path} holds a control character. Remove it.") from None


def _yaml_hint(text: str) -> str:
    if text.lstrip().startswith("```"):
        return "Remove the Markdown fence."
    if re.search(r"^[ -]*\xa0|:\xa0", text, re.MULTILINE):
        return "Replace the no-break spaces, which come with text from a web page."
    return "Indent with spaces, and quote text that holds `: ` or, inside braces, a comma or a question mark."
