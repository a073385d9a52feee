"""The strict rule: the calls are the gold calls, one for one, with every value equal."""

from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.suites.acebench.official import Schema, function_name, names_mismatch, nearest
from tooluse1.suites.acebench.verdicts import Finding, clip, show

_JSON_WORDS = {"true": True, "false": False, "null": None}


def gold_calls(answer: Mapping[str, Any], schemas: Sequence[Schema]) -> list[Call]:
    """An answer as calls. Unlike the official checker, this knows that a real name may end in a number."""
    offered = {schema["name"] for schema in schemas}
    return [Call(key if key in offered else function_name(key), arguments) for key, arguments in answer.items()]


def mismatch(calls: Sequence[Call], answer: Mapping[str, Any], schemas: Sequence[Schema]) -> Finding | None:
    """Why `calls` are not one right answer, or None if they are."""
    expected = gold_calls(answer, schemas)
    if repr(calls) == repr(expected):
        return None
    if finding := names_mismatch([call.name for call in calls], [call.name for call in expected]):
        return finding
    # Sameness is an equivalence here, so pairing each gold call with the first equal call loses nothing.
    left = [(call, comparable(call, schemas)) for call in calls]
    unpaired = []
    for gold in expected:
        wanted = comparable(gold, schemas)
        index = next((i for i, (_, given) in enumerate(left) if given == wanted), None)
        if index is None:
            unpaired.append(gold)
        else:
            del left[index]
    if not unpaired:
        return None
    gold = unpaired[0]
    return _difference(nearest([call for call, _ in left if call.name == gold.name], gold.arguments), gold, schemas)


def comparable(call: Call, schemas: Sequence[Schema]) -> Call:
    """The call in a form that `==` compares. An argument at its schema's default is the same as none."""
    schema = next((schema for schema in schemas if schema["name"] == call.name), {})
    properties = schema.get("parameters", {}).get("properties", {})
    arguments = {}
    for key, value in call.arguments.items():
        declared = properties.get(key, {})
        if "default" not in declared or not same(declared["default"], value):
            arguments[key] = _canonical(value)
    return Call(call.name, arguments)


def same(first: Any, second: Any) -> bool:
    return bool(_canonical(first) == _canonical(second))


def _difference(call: Call, gold: Call, schemas: Sequence[Schema]) -> Finding:
    given, wanted = comparable(call, schemas).arguments, comparable(gold, schemas).arguments
    key = next(key for key in {**wanted, **given} if key not in given or key not in wanted or given[key] != wanted[key])
    if key not in call.arguments:
        return Finding("missing_argument", f"called {call.name} without {key}")
    if key not in gold.arguments:
        return Finding("unexpected_argument", f"called {call.name} with {clip(key)}, which is not expected")
    return Finding(
        "wrong_value",
        f"called {call.name} with {key}={show(call.arguments[key])}, expected {show(gold.arguments[key])}",
    )


def _canonical(value: Any) -> Any:
    if isinstance(value, str):
        # The parser cannot tell JSON's bare `true` from the string, so both stand for the boolean.
        value = _JSON_WORDS.get(value, value.casefold())
    if isinstance(value, bool):
        return ("bool", value)  # In Python, True equals 1.
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    return value
