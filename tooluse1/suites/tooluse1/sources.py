"""Turn the YAML sources in `data/cases/`, one file per category, into corpus rows.

A source is a list of cases. Each has an `id` (language, category and number), a `difficulty` and a `user` utterance,
and may have a `history`. It offers all the tools unless `tools` lists some or `without` withholds some.

- A call case has `arguments`, and a `tool` if that is not its category. Each entry of `accept` names the arguments
  that differ in another right call.
- A no-call case may have `answer_contains_all` and `answer_contains_any`, whose nested lists are flattened.
  A negative case has a `kind`.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from tooluse1.core.errors import InputError
from tooluse1.suites.tooluse1.answers.asking import MISSING
from tooluse1.suites.tooluse1.answers.tasks import TASKS
from tooluse1.suites.tooluse1.data import DIFFICULTIES, KINDS, LANGUAGES
from tooluse1.suites.tooluse1.tools import TOOLS

Row = dict[str, Any]

_NO_CALL_CATEGORIES = ("negative", "clarification")
_CONSTRAINTS = ("answer_contains_all", "answer_contains_any")
_RULES = {"must_ask_for": MISSING, "must_not_claim": TASKS}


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
    required, optional = ["id", "difficulty", "user"], ["tools", "without", "history"]
    if category in _NO_CALL_CATEGORIES:
        required.append("kind" if category == "negative" else "answer_contains_any")
        optional += [*_CONSTRAINTS, *_RULES]
    else:
        required.append("arguments")
        optional += ["accept"]
    if category == "multi_step":
        required += ["tool", "history"]
    _check_keys(source, "the case", required, optional)

    slug = category.replace("_", "-")
    named = re.fullmatch(rf"({'|'.join(LANGUAGES)})-{slug}-[0-9]{{2}}", _text(source["id"], "id"))
    if not named:
        raise ValueError(f"the id must look like en-{slug}-01")
    tools = _offered(source)
    return {
        "id": source["id"],
        "lang": named[1],
        "category": category,
        **({"kind": _choice(source["kind"], "kind", KINDS)} if "kind" in source else {}),
        "difficulty": _choice(source["difficulty"], "difficulty", DIFFICULTIES),
        "tools": tools,
        "user": _text(source["user"], "user"),
        "history": _history(source["history"], tools) if "history" in source else [],
        "expect": _no_call(source) if category in _NO_CALL_CATEGORIES else _call(source, category, tools),
    }


def _offered(source: Row) -> list[str]:
    listed, withheld = (
        [_choice(name, f"a name in {key}", TOOLS) for name in _list(source[key], key)] if key in source else default
        for key, default in (("tools", list(TOOLS)), ("without", []))
    )
    return [name for name in TOOLS if name in listed and name not in withheld]


def _call(source: Row, category: str, tools: list[str]) -> Row:
    tool = source.get("tool", category)
    expect = {"tool": tool, "arguments": _arguments(tool, source["arguments"], tools)}
    if "accept" in source:
        changes = [_mapping(change, "an entry of accept") for change in _list(source["accept"], "accept")]
        expect["accept"] = [_arguments(tool, source["arguments"] | change, tools) for change in changes]
    return expect


def _no_call(source: Row) -> Row:
    phrases = {key: list(_phrases(source[key], key)) for key in _CONSTRAINTS if key in source}
    rules = {key: _choice(source[key], key, names) for key, names in _RULES.items() if key in source}
    return {"tool": None} | phrases | rules


def _phrases(value: Any, what: str) -> Iterator[str]:
    for item in _list(value, what):
        if isinstance(item, list):
            yield from _phrases(item, what)
        else:
            yield _text(item, f"an entry of {what}")


def _arguments(tool: Any, given: Any, offered: list[str]) -> Row:
    if tool not in offered:
        raise ValueError(f"the tool {tool!r} is not among those offered ({', '.join(offered)})")
    parameters = TOOLS[tool].parameters
    _check_keys(given, f"the call to {tool}", [p.name for p in parameters if p.required], [p.name for p in parameters])
    return {
        p.name: (_number if p.type == "number" else _text)(given[p.name], p.name) for p in parameters if p.name in given
    }


def _history(value: Any, offered: list[str]) -> list[Row]:
    """Chat templates insist on alternating roles, and a tool result is sent as a user turn."""
    turns: list[Row] = []
    for turn in _list(value, "history"):
        called = turns[-1].get("call") if turns else None
        role = "assistant" if len(turns) % 2 else "tool" if called else "user"
        what = f"history turn {len(turns) + 1}"
        if _mapping(turn, what).get("role") != role:
            raise ValueError(f"{what} must have the role {role}")
        if role == "assistant" and "call" in turn:
            _check_keys(turn, what, ["role", "call"])
            _check_keys(turn["call"], f"the call in {what}", ["name", "arguments"])
            name = turn["call"]["name"]
            arguments = _arguments(name, turn["call"]["arguments"], offered)
            turns.append({"role": role, "call": {"name": name, "arguments": arguments}})
            continue
        keys = ["role", "name", "content"] if called else ["role", "content"]
        _check_keys(turn, what, keys)
        if called and turn["name"] != called["name"]:
            raise ValueError(f"{what} must be the result of {called['name']}")
        turns.append({key: _text(turn[key], f"{key} in {what}") for key in keys})
    if len(turns) % 2 or "call" in turns[-1]:
        raise ValueError("the history must end with the assistant's reply in words")
    return turns


def _check_keys(value: Any, what: str, required: Collection[str], optional: Collection[str] = ()) -> None:
    keys = _mapping(value, what)
    if missing := [key for key in required if key not in keys]:
        raise ValueError(f"{what} lacks {', '.join(missing)}")
    if unknown := [key for key in keys if key not in required and key not in optional]:
        raise ValueError(f"{what} does not take {', '.join(unknown)}")


def _mapping(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a mapping")
    return value


def _list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise ValueError(f"{what} must be a list with at least one entry")
    return value


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{what} must be text, and not empty")
    return value.strip()


def _choice(value: Any, what: str, choices: Collection[str]) -> str:
    if _text(value, what) not in choices:
        raise ValueError(f"{what} is {value!r}; choose from {', '.join(choices)}")
    return value.strip()


def _number(value: Any, what: str) -> int | float:
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", _text(value, what)):
        raise ValueError(f"{what} must be a number such as 12 or -0.5, not {value!r}")
    return float(value) if "." in value else int(value)
