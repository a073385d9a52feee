"""From a file or from dicts to a checked definition, or to one error that lists each mistake with its line."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from tooluse1 import suites
from tooluse1.calls import Tool
from tooluse1.core.errors import InputError
from tooluse1.core.text import field_path, quoted, well_formed
from tooluse1.suites.cases import checks, documents, toolsets
from tooluse1.suites.cases.definition import Case, Definition, Expect, ExpectedCall, Message
from tooluse1.suites.cases.documents import Document
from tooluse1.suites.cases.limits import MAX_BYTES, MAX_CASES, MAX_TOOLS, check_plain
from tooluse1.suites.cases.mistakes import Mistake, Steps, suggestion
from tooluse1.suites.cases.schemas import ArgumentSchema

_MAX_SHOWN = 20
_RECORDS: Mapping[Any, Any] = {"cases": Case, "expect": Expect, "calls": ExpectedCall, "messages": Message}
_EXPECTED = {
    "missing": "is missing.",
    "string_type": "must be text.",
    "string_too_short": "must not be empty.",
    "too_short": "must not be empty.",
    "list_type": "must be a list.",
    "dict_type": "must be a mapping of names to values.",
    "model_type": "must be a mapping of keys to values.",
    "bool_parsing": "must be true or false.",
}


class Checked(NamedTuple):
    spec: Definition
    schemas: dict[str, ArgumentSchema]
    definition: dict[str, Any]
    """`spec` as JSON, with no path in it."""


def from_file(path: Path) -> Checked:
    if path.suffix.lower() in documents.JSON_LINES and path.is_file():
        raise InputError(
            "invalid_suite",
            f"{path} can hold only cases, and a suite also needs tools. Write a suite.yaml with the two lines "
            f"`tools: tools.json` and `cases: {path.name}`, and give that as --suite.",
        )
    document = documents.read(path)
    if not isinstance(document.value, dict) or not {"tools", "cases"} & document.value.keys():
        raise InputError(
            "invalid_suite", f"{path} is not a suite, which has `tools` and `cases`. `tooluse1 init` writes one."
        )
    named = document.value | ({} if document.value.get("name") else {"name": name_from(path)})
    return _Loader(named, path.parent, {(): (document, ())}).load()


def from_dicts(given: Mapping[str, Any]) -> Checked:
    """Paths in it are relative to the working folder."""
    value = {"name": "cases", **given}
    if isinstance(value.get("tools"), list | tuple):
        value["tools"] = [tool if isinstance(tool, dict) else Tool.of(tool).to_openai() for tool in value["tools"]]
    return _Loader(value, Path()).load()


def carried(definition: Mapping[str, Any]) -> Checked:
    """A definition that was checked when it ran. It may come from a stranger, so it can name no file."""
    return _Loader(dict(definition), None).load()._replace(definition=dict(definition))


def name_from(path: Path) -> str:
    """The name of a suite that does not give one."""
    name = path.stem[:90]
    return f"{name}-cases" if _is_taken(name) else name


def safe_name(name: str) -> str:
    """A suite's name as file names and addresses can hold it.

    >>> safe_name("shop"), safe_name("My shop"), safe_name("../up"), safe_name("Магазин")
    ('shop', 'My-shop', 'up', 'suite-694d19e2')
    """
    kept = re.sub(r"[^A-Za-z0-9_.-]+", "-", name)[:64].strip("_.-")
    return kept if kept and name.isascii() else f"{kept or 'suite'}-{zlib.crc32(ascii(name).encode()):08x}"


def _is_taken(name: str) -> bool:
    return safe_name(name).lower() in (*suites.BUILT_IN, "all")


@dataclass(slots=True)
class _Loader:
    value: dict[str, Any]
    folder: Path | None
    files: dict[Steps, tuple[Document, Steps]] = field(default_factory=dict)
    """For the whole and for `tools` and `cases`: the file that holds it, and the way to it there."""

    def load(self) -> Checked:
        # `x-` keys are a place for YAML anchors.
        self.value = {k: v for k, v in self.value.items() if k != "$schema" and not str(k).startswith("x-")}
        try:
            for key, limit in (("tools", MAX_TOOLS), ("cases", MAX_CASES)):
                self._include(key)
                if isinstance(items := self.value.get(key), list | tuple) and len(items) > limit:
                    text = f"has {len(items):,} entries, and the limit is {limit:,}. Split the suite."
                    raise Mistake((key,), text, "too_large")
            check_plain(self.value)
        except Mistake as mistake:
            raise self._error([mistake]) from None
        # A copy that shares nothing with the caller's, and reads back from a results file as it is.
        value = self.value = json.loads(well_formed(json.dumps(self.value, ensure_ascii=False)))
        tools = toolsets.Toolset(value["tools"] if isinstance(value.get("tools"), list) else [])
        if tools.mistakes:
            raise self._error(tools.mistakes)
        try:
            spec = Definition.model_validate(value | ({"tools": tools.entries} if tools.entries else {}))
        except ValidationError as error:
            raise self._error(self._with_other_cases(list(_type_mistakes(error)), tools.schemas)) from None
        found = checks.case_mistakes(enumerate(spec.cases), tools.schemas, expectations=self.folder is not None)
        mistakes = list(islice(found, _MAX_SHOWN + 1))
        if self.folder is not None and _is_taken(spec.name):
            mistakes.append(Mistake(("name",), "belongs to a built-in suite. Choose another."))
        if mistakes:
            raise self._error(mistakes)
        return Checked(spec, tools.schemas, spec.to_json())

    def _include(self, key: str) -> None:
        name = self.value.get(key)
        if self.folder is None or not isinstance(name, str | os.PathLike):
            return
        path = self.folder / os.path.expanduser(name)  # noqa: PTH111 (`Path.expanduser` raises for an unknown user)
        try:
            document = documents.read(path, MAX_BYTES - sum(document.size for document, _ in self.files.values()))
        except InputError as error:
            if error.code != "unreadable_file":
                raise
            raise Mistake((key,), f"names a file. {error.message}", error.code) from None
        self.value[key], inner = toolsets.unwrapped(document.value) if key == "tools" else (document.value, ())
        self.files[key,] = document, inner

    def _with_other_cases(self, mistakes: list[Mistake], schemas: checks.Schemas) -> list[Mistake]:
        """Add the mistakes of the cases whose types are right, so that one run of `selftest` shows all."""
        broken, given = {mistake.steps[:2] for mistake in mistakes}, self.value.get("cases")
        if not schemas or not isinstance(given, list) or len(mistakes) > _MAX_SHOWN:
            return mistakes
        cases = ((i, Case.model_validate(case)) for i, case in enumerate(given) if ("cases", i) not in broken)
        mistakes += islice(checks.case_mistakes(cases, schemas, self.folder is not None), _MAX_SHOWN + 1)
        return sorted(mistakes, key=lambda mistake: mistake.steps[1] if mistake.steps[1:] else -1)

    def _error(self, mistakes: list[Mistake]) -> InputError:
        shown = mistakes[:_MAX_SHOWN]
        places = self._places([mistake.steps for mistake in shown])
        lines = [f"{places.get(mistake.steps, '')}{self._subject(mistake.steps)} {mistake.text}" for mistake in shown]
        if len(mistakes) > 1:
            count = f"more than {_MAX_SHOWN}" if len(mistakes) > _MAX_SHOWN else len(mistakes)
            lines.insert(0, f"The suite has {count} mistakes.")
        return InputError(mistakes[0].code, "\n".join(lines))

    def _places(self, wanted: list[Steps]) -> dict[Steps, str]:
        found: dict[Steps, str] = {}
        for start in sorted(self.files, key=len, reverse=True):
            document, inner = self.files[start]
            own = {s: inner + s[len(start) :] for s in wanted if s[: len(start)] == start and s not in found}
            lines = document.lines_of(set(own.values())) if own else {}
            found |= {steps: f"{document.path}:{lines[place]}: " for steps, place in own.items()}
        return found

    def _subject(self, steps: Steps) -> str:
        if len(steps) < 2 or steps[0] != "cases" or not isinstance(steps[1], int):
            return field_path(steps) or "The suite"
        case = self.value["cases"][steps[1]]
        name = case.get("id") if isinstance(case, dict) else None
        subject = f"case {quoted(name)}" if isinstance(name, str | int) else f"case number {steps[1] + 1}"
        return f"{subject}: {field_path(steps[2:])}" if steps[2:] else subject


def _type_mistakes(error: ValidationError) -> Iterator[Mistake]:
    seen: set[Steps] = set()
    problems: Iterable[Any] = error.errors(include_url=False, include_input=False)
    for problem in problems:
        steps, kind = problem["loc"], problem["type"]
        text = _EXPECTED.get(kind) or f"is not valid. {problem['msg']}."
        if steps[2:3] == ("tags",) and len(steps) > 4:  # What follows names a branch of the union.
            steps, text = steps[:4], "must be text or a list of texts."
        elif kind == "extra_forbidden":
            owner = next((step for step in reversed(steps[:-1]) if isinstance(step, str)), None)
            text = f"is not a known key. {suggestion(steps[-1], _RECORDS.get(owner, Definition).model_fields)}"
        if steps not in seen:
            seen.add(steps)
            yield Mistake(steps, text)
