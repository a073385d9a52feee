"""Turn the YAML sources in `data/cases/`, one file per category, into corpus rows.

A source is a list of cases. Each has an `id` (language, category and number), a `difficulty` and a `user` utterance,
and may have a `history`. It offers all the tools unless `tools` lists some or `without` withholds some.

- A call case has `arguments`, and a `tool` if that is not its category. Each entry of `accept` names the arguments
  that differ in another right call.
- A no-call case may have `answer_contains_all` and `answer_contains_any`, whose nested lists are flattened.
  A negative case has a `kind`. `must_not_claim` and `must_ask_for` name rules in `answers/`.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    create_model,
    model_validator,
)

from tooluse1.core.errors import InputError
from tooluse1.core.text import field_path
from tooluse1.suites.tooluse1.answers.asking import MISSING
from tooluse1.suites.tooluse1.answers.tasks import TASKS
from tooluse1.suites.tooluse1.data import DIFFICULTIES, KINDS, LANGUAGES
from tooluse1.suites.tooluse1.tools import TOOLS

Row = dict[str, Any]

_PROBLEMS = {
    "missing": "{owner} lacks {key}",
    "extra_forbidden": "{owner} does not take {key}",
    "string_type": "{place} must be text, and not empty",
    "string_too_short": "{place} must be text, and not empty",
    "string_pattern_mismatch": "{place} must be a number such as 12 or -0.5, not {given!r}",
    "list_type": "{place} must be a list with at least one entry",
    "too_short": "{place} must be a list with at least one entry",
    "model_type": "{place} must be a mapping",
    "dict_type": "{place} must be a mapping",
}


def _one_of(choices: Collection[str]) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"is {value!r}; choose from {', '.join(choices)}")
        return value

    return AfterValidator(check)


def _flattened(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [phrase for item in value for phrase in (_flattened(item) if isinstance(item, list) else [item])]


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Number = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^-?[0-9]+(\.[0-9]+)?$"),
    AfterValidator(lambda text: float(text) if "." in text else int(text)),
]
_Phrases = Annotated[list[_Text], BeforeValidator(_flattened), Field(min_length=1)]
_ToolNames = Annotated[list[Annotated[_Text, _one_of(TOOLS)]], Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _EarlierCall(_Strict):
    name: _Text
    arguments: Row


class _Turn(_Strict):
    role: Literal["user", "assistant", "tool"]
    name: _Text | None = None
    content: _Text | None = None
    call: _EarlierCall | None = None


class _Source(_Strict):
    id: _Text
    difficulty: Annotated[_Text, _one_of(DIFFICULTIES)]
    user: _Text
    tools: _ToolNames = list(TOOLS)
    without: _ToolNames = []
    history: Annotated[list[_Turn], Field(min_length=1)] = []

    @property
    def offered(self) -> list[str]:
        return [name for name in TOOLS if name in self.tools and name not in self.without]

    @model_validator(mode="after")
    def _roles_alternate(self) -> Self:
        """Chat templates insist on alternating roles, and a tool result is sent as a user turn."""
        called = None
        for number, turn in enumerate(self.history, 1):
            role = "tool" if called else "user" if number % 2 else "assistant"
            keys = ["name", "content"] if called else ["call"] if role == "assistant" and turn.call else ["content"]
            if turn.role != role:
                raise ValueError(f"history turn {number} must have the role {role}")
            if turn.model_fields_set != {"role", *keys}:
                raise ValueError(f"history turn {number} must have a role and {' and '.join(keys)}, and no more")
            if called and turn.name != called.name:
                raise ValueError(f"history turn {number} must be the result of {called.name}")
            called = turn.call
        if len(self.history) % 2 or called:
            raise ValueError("the history must end with the assistant's reply in words")
        return self


class _CallSource(_Source):
    arguments: Row
    accept: Annotated[list[Row], Field(min_length=1)] = []


class _MultiStepSource(_CallSource):
    tool: _Text
    history: Annotated[list[_Turn], Field(min_length=1)]


class _NoCallSource(_Source):
    answer_contains_all: _Phrases | None = None
    answer_contains_any: _Phrases | None = None
    must_ask_for: Annotated[_Text, _one_of(MISSING)] | None = None
    must_not_claim: Annotated[_Text, _one_of(TASKS)] | None = None


class _NegativeSource(_NoCallSource):
    kind: Annotated[_Text, _one_of(KINDS)]


class _ClarificationSource(_NoCallSource):
    answer_contains_any: _Phrases


_SOURCES: dict[str, type[_Source]] = {
    "multi_step": _MultiStepSource,
    "negative": _NegativeSource,
    "clarification": _ClarificationSource,
}


class _TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, so `no` is not false and `18:42` is not 1122. Tool schemas say what is a number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is repeated in this mapping", problem_mark=node.start_mark)
        return mapping


def read_category(folder: Path, category: str) -> list[Row]:
    name = f"{category}.yaml"
    try:
        sources = yaml.load((folder / name).read_text(encoding="utf-8"), _TextLoader)
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise InputError("bad_source", f"cannot read cases/{name}: {error}") from error
    if not isinstance(sources, list):
        raise InputError("bad_source", f"cases/{name} must hold a list of cases")
    rows = []
    for position, source in enumerate(sources, 1):
        try:
            rows.append(row_from_source(source, category))
        except ValueError as error:
            case = source.get("id", position) if isinstance(source, dict) else position
            raise InputError("bad_source", f"cases/{name}, case {case}: {error}") from error
    return rows


def row_from_source(source: Any, category: str) -> Row:
    """One case of a source as a corpus row. A `ValueError` says what is wrong with it."""
    try:
        case = _SOURCES.get(category, _CallSource).model_validate(source)
    except ValidationError as error:
        raise _explained(error, "the case") from None
    slug = category.replace("_", "-")
    if not (named := re.fullmatch(rf"({'|'.join(LANGUAGES)})-{slug}-[0-9]{{2}}", case.id)):
        raise ValueError(f"the id must look like en-{slug}-01")
    history = [turn.model_dump(exclude_none=True) for turn in case.history]
    for call in (turn["call"] for turn in history if "call" in turn):
        call["arguments"] = _arguments(call["name"], call["arguments"], case.offered)
    return {
        "id": case.id,
        "lang": named[1],
        "category": category,
        **({"kind": case.kind} if isinstance(case, _NegativeSource) else {}),
        "difficulty": case.difficulty,
        "tools": case.offered,
        "user": case.user,
        "history": history,
        "expect": _expectation(case, category),
    }


def _expectation(case: _Source, category: str) -> Row:
    if not isinstance(case, _CallSource):
        return {"tool": None} | case.model_dump(exclude={*_Source.model_fields, "kind"}, exclude_none=True)
    tool = case.tool if isinstance(case, _MultiStepSource) else category
    first, *others = (_arguments(tool, case.arguments | change, case.offered) for change in [{}, *case.accept])
    return {"tool": tool, "arguments": first} | ({"accept": others} if others else {})


def _arguments(tool: str, given: Row, offered: list[str]) -> Row:
    if tool not in offered:
        raise ValueError(f"the tool {tool!r} is not among those offered ({', '.join(offered)})")
    try:
        return {name: value for name, value in _arguments_model(tool).model_validate(given) if value is not None}
    except ValidationError as error:
        raise _explained(error, f"the call to {tool}") from None


@cache
def _arguments_model(tool: str) -> type[BaseModel]:
    fields: dict[str, Any] = {
        p.name: (_Number if p.type == "number" else _Text, ... if p.required else None) for p in TOOLS[tool].parameters
    }
    return create_model(tool, __base__=_Strict, **fields)


def _explained(error: ValidationError, whole: str) -> ValueError:
    sentences = []
    for problem in error.errors():
        steps = problem["loc"]
        if problem["type"] == "value_error":
            sentences.append(f"{field_path(steps)} {problem['ctx']['error']}".strip())
            continue
        places = {"place": field_path(steps) or whole, "owner": field_path(steps[:-1]) or whole}
        wording = _PROBLEMS.get(problem["type"], "{place}: {cause}")
        sentences.append(
            wording.format(**places, key=steps and steps[-1], given=problem["input"], cause=problem["msg"])
        )
    return ValueError("; ".join(sentences))
