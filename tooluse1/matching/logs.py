"""Reading people's own agent logs, and weights, for `tooluse1 match`."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tooluse1.calls.call import Call
from tooluse1.core import decoding
from tooluse1.core.errors import InputError
from tooluse1.core.text import quoted, some
from tooluse1.matching.pairing import check_weights
from tooluse1.matching.shapes import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    TextCall,
    as_calls,
    is_message,
    refuse_hidden_calls,
    role_of,
)

MAX_BYTES = 256 * 2**20
_MAX_DEPTH = 64
_CASE_KEYS = ("calls", "messages", "steps", "trajectory", "conversations", "conversation", "contents")
_SHARED_KEYS = ("tool_calls", "output")
"""Keys of a case that a message has too."""
_REPLY_KEYS = ("response", "choices", "candidates")
_ID_KEYS = ("id", "case", "case_id", "custom_id")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_ARGUMENT_LIKE = re.compile(r"(?:args|arguments?|params|parameters|inputs?)(?:_?json)?$", re.IGNORECASE)
_FORMS = 'A log is a list of calls such as {"name": ..., "arguments": {...}} or of chat messages, or one on each line.'


class Case(NamedTuple):
    id: str | None
    calls: list[Call]


class Aligned(NamedTuple):
    cases: list[tuple[str, list[Call], list[Call]]]
    """Each with its label, its predicted calls and its gold calls."""
    warnings: list[str]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.code, f"{path}: {error.message}") from None
    except OSError as error:
        raise InputError("unreadable_file", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (TypeError, ValueError) as error:
        raise InputError("invalid_file", f"{path}: {error}.") from None


def _values(path: Path) -> list[Any]:
    """The JSON values in a file: one, one a line, or several indented ones in a row."""
    with path.open("rb") as file:
        data = decoding.inflate(file.read(MAX_BYTES + 1), MAX_BYTES)
    try:
        text = decoding.decode(data)
    except InputError as error:
        if error.code != "not_results":
            raise
        raise InputError("invalid_file", "This is an archive or a table. Use JSON or JSON Lines.") from None
    values, position, scanner = [], 0, json.JSONDecoder(parse_int=str)
    while (gap := _BETWEEN_VALUES.match(text, position)) and (start := gap.end()) < len(text):
        try:
            _, position = scanner.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error) from None
        except RecursionError:
            raise InputError("too_deep", f"The JSON is nested more than {_MAX_DEPTH} levels deep.") from None
        values.append(decoding.parse(text[start:position], _MAX_DEPTH))
    if not values:
        raise InputError("empty_file", "The file is empty. For a run that made no calls, write [].")
    return values


def syntax_cause(error: json.JSONDecodeError) -> str:
    """What is wrong with JSON that someone wrote or pasted."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith("```"):
        cause = "remove the Markdown fence"
    elif rest.startswith(("//", "/*", "#")):
        cause = "remove the comment"
    elif before.endswith(",") and rest.startswith(("]", "}")):
        cause = "remove the comma before the bracket"
    elif not rest or error.msg.startswith("Unterminated"):
        cause = "it is cut off, so copy it again"
    else:
        cause = f"{error.msg.removesuffix(' at').lower()}, found {quoted(rest[:20])}"
    return cause


def _syntax_error(error: json.JSONDecodeError) -> InputError:
    where = f"line {error.lineno}, column {error.colno}"
    return InputError("invalid_json", f"The file is not JSON or JSON Lines at {where}: {syntax_cause(error)}.")


def read_log(path: Path) -> list[Case]:
    entries = read_entries(path)
    with _naming(path):
        return [Case(name, _calls(entry)) for name, entry in entries]


def read_entries(path: Path) -> list[tuple[str | None, Any]]:
    """Each case of a log with its id, as it is written."""
    with _naming(path):
        items = _values(path)
        if len(items) == 1 and isinstance(items[0], list) and not _is_pair(items[0]):
            items = items[0]
        elif len(items) == 1 and _is_index(items[0]):
            return list(items[0].items())
        cases = [_is_case(item) for item in items]
        if items and all(cases):
            return [(_id_of(item), item) for item in items]
        if any(case and isinstance(item, dict) for case, item in zip(cases, items, strict=True)):
            raise InputError(
                "invalid_file",
                f"Entry {cases.index(True) + 1} is a whole case and entry {cases.index(False) + 1} is not. "
                'Give every case its "calls" or "messages", even if empty.',
            )
        return _grouped(items)


def _is_pair(item: list[Any]) -> bool:
    """[name, arguments], as opposed to a list of two calls."""
    if len(item) != 2 or not isinstance(item[0], str) or not isinstance(item[1], dict):
        return False
    return not (any(key in item[1] for key in NAME_KEYS) and any(key in item[1] for key in ARGUMENT_KEYS))


def _is_case(item: Any) -> bool:
    if isinstance(item, list):
        return not _is_pair(item)
    if not isinstance(item, dict) or "role" in item or role_of(item) or item.get("object") == "response":
        return False
    # Without an id or a role, {"tool_calls": [...]} is a message of the one case.
    listed = "tool_calls" in item or (isinstance(item.get("output"), list) and is_message(item) and "type" not in item)
    return any(key in item for key in _CASE_KEYS) or (listed and _id_of(item) is not None)


def _is_index(item: Any) -> bool:
    """An object that maps each case's id to the case."""
    if not isinstance(item, dict) or not item or _is_case(item) or is_message(item):
        return False
    return all(isinstance(case, list) or _is_case(case) for case in item.values())


def _id_of(item: Any, keys: tuple[str, ...] = _ID_KEYS) -> str | None:
    found = next((item[key] for key in keys if item.get(key) is not None), None) if isinstance(item, dict) else None
    return None if found is None else str(found)


def _grouped(items: list[Any]) -> list[tuple[str | None, Any]]:
    """Loose calls are one case, unless each names its own. A call's `id` is the call's, so it does not count."""
    groups: dict[str | None, list[Any]] = {}
    for item in items:
        groups.setdefault(_id_of(item, _ID_KEYS[1:]), []).append(item)
    if None in groups and len(groups) > 1:
        raise InputError("invalid_file", 'Only some entries name their "case". Name it in all, or in none.')
    return list(groups.items()) or [(None, [])]


def items_of(case: Any) -> list[Any]:
    """The calls or messages of an entry."""
    if isinstance(case, dict) and (keys := [key for key in (*_CASE_KEYS, *_SHARED_KEYS) if key in case]):
        items = items_of([] if case[keys[0]] is None else case[keys[0]])
        # A logged request has the earlier turns, with the reply beside them.
        replies = [{key: case[key]} for key in _REPLY_KEYS if isinstance(case.get(key), dict | list)]
        if keys[0] in ("messages", "contents"):
            items = items + replies[:1]
        others = (case[key] for key in keys[1:] if isinstance(case[key], list))
        return items if as_calls(items) else items + next(filter(_calls, others), [])
    if not isinstance(case, list):
        raise InputError("invalid_file", f"{quoted(case)} stands where a list of calls should. {_FORMS}")
    return case


def _calls(case: Any) -> list[Call]:
    calls = []
    for item in items_of(case):
        calls += as_calls([item])
        if isinstance(item, list) and not isinstance(item[0], str):
            raise InputError("invalid_file", f"{quoted(item)} names no tool. {_FORMS}")
        if isinstance(item, dict) and not is_message(item):
            _check_loose_call(item)
    return calls


def _check_loose_call(item: dict[str, Any]) -> None:
    """Refuse an object that is more likely of an unknown shape than a call."""
    if item.keys().isdisjoint([*NAME_KEYS, "custom"]) and not ("type" in item and "arguments" in item):
        raise InputError("invalid_file", f"{quoted(item)} names no tool. {_FORMS}")
    if item.keys().isdisjoint([*ARGUMENT_KEYS, "function", "custom"]):
        # Read as a call without arguments, it would match any other.
        if stray := next(filter(_ARGUMENT_LIKE.search, item), None):
            raise InputError("invalid_file", f'A call has {quoted(stray)}. Rename that key to "arguments".')
        refuse_hidden_calls(item)


def remarks(cases: list[tuple[str, list[Call], list[Call]]]) -> list[str]:
    """Warnings about how the calls were read. A gold call without a name is refused, since nothing could match it."""
    if broken := [quoted(name) for name, _, wanted in cases if not all(call.name for call in wanted)]:
        raise InputError("invalid_file", f"A gold call names no tool, in case {some(broken)}. Correct the gold file.")
    kinds = (
        ("a call without a readable name, which counts as wrong", lambda call: not call.name),
        (
            "a call written in a message's text, which counts although the agent may not have run it",
            lambda call: isinstance(call, TextCall),
        ),
    )
    found = (
        (what, [quoted(name) for name, made, wanted in cases if any(map(test, made + wanted))]) for what, test in kinds
    )
    return [f"There is {what}, in case {some(names)}." for what, names in found if names]


def align(pred: list[Case], gold: list[Case]) -> Aligned:
    """By id when every case has one, and otherwise by position."""
    if any(case.id is None for case in (*pred, *gold)) or len(pred) == len(gold) == 1:
        if len(pred) != len(gold):
            raise InputError(
                "case_mismatch",
                f"The predictions hold {len(pred)} cases and the gold file {len(gold)}. "
                'Give both the same cases in the same order, or give every case an "id".',
            )
        pairs = enumerate(zip(pred, gold, strict=True), 1)
        return Aligned([(g.id or p.id or str(number), p.calls, g.calls) for number, (p, g) in pairs], [])
    made, wanted = _by_id(pred, "predictions"), _by_id(gold, "gold file")
    if made.keys().isdisjoint(wanted):
        raise InputError(
            "case_mismatch",
            f"The files share no case id: the predictions start with {quoted(pred[0].id)} and the gold file with "
            f"{quoted(gold[0].id)}. Use the same ids, or remove them to pair the cases by position.",
        )
    warnings = [
        f"{len(names)} {remark}: {some(names)}."
        for remark, names in (
            ("gold cases have no prediction, and count as missed", [quoted(n) for n in wanted if n not in made]),
            (
                "predicted cases are not in the gold file, and count as extra",
                [quoted(n) for n in made if n not in wanted],
            ),
        )
        if names
    ]
    return Aligned([(name, made.get(name, []), wanted.get(name, [])) for name in wanted | made], warnings)


def _by_id(cases: list[Case], side: str) -> dict[str, list[Call]]:
    found: dict[str, list[Call]] = {}
    for case in cases:
        if str(case.id) in found:
            raise InputError("duplicate_case", f"The case {quoted(case.id)} appears twice in the {side}. Keep one.")
        found[str(case.id)] = case.calls
    return found


def read_weights(path: Path) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """{"tool_weights": {tool: W}, "arg_weights": {tool: {argument: w}}}, or just {tool: W}."""
    with _naming(path):
        given, *more = _values(path)
        if more or not isinstance(given, dict):
            raise ValueError('weights are one JSON object, with "tool_weights" and "arg_weights"')
        if not any(isinstance(value, dict) for value in given.values()):
            given = {"tool_weights": given}
        if unknown := [key for key in given if key not in ("tool_weights", "arg_weights")]:
            raise ValueError(f'unknown key {quoted(unknown[0])}; use "tool_weights" and "arg_weights"')
        tools, arguments = given.get("tool_weights") or {}, given.get("arg_weights") or {}
        check_weights(tools, "tool_weights")
        if not isinstance(arguments, dict):
            raise ValueError("arg_weights must map each tool to the weights of its arguments")
        for tool, weights in arguments.items():
            check_weights(weights, f"arg_weights[{quoted(tool)}]")
        return tools, arguments
