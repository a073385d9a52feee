"""The official checker of calls. Its leniencies and slips are kept, because published scores rest on them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.suites.acebench.verdicts import Finding, clip, show

Schema = Mapping[str, Any]

_TYPES = {"string": str, "integer": int, "number": int, "boolean": bool, "array": list, "object": dict}
_IGNORED = str.maketrans("'", '"', " ,./-_*^")


def function_name(key: str) -> str:
    """Repeated calls are told apart in an answer as `name_1`, `name_2`."""
    return re.sub(r"_\d+$", "", key)


def mismatch(calls: Sequence[Call], answer: Mapping[str, Any], schemas: Sequence[Schema]) -> Finding | None:
    """Why `calls` do not match one right answer, or None if they do."""
    if finding := names_mismatch([call.name for call in calls], [function_name(key) for key in answer]):
        return finding
    for key, gold in answer.items():
        name = function_name(key)
        schema = next((schema for schema in schemas if schema["name"] in key), None)
        if schema is None or schema["name"] != name:
            return Finding("wrong_function", f"called {name}, for which the official checker finds no schema")
        # A call is not used up: it may satisfy several gold calls, and leave another unchecked.
        candidates = [call for call in calls if call.name == name]
        findings = [_call_mismatch(call, gold, schema["parameters"]) for call in candidates]
        if all(findings):
            return findings[candidates.index(nearest(candidates, gold))]
    return None


def names_mismatch(called: list[str], expected: list[str]) -> Finding | None:
    if Counter(called) == Counter(expected):
        return None
    reason = "wrong_function" if set(called) - set(expected) else "wrong_call_count"
    return Finding(reason, f"called {_names(called) or 'nothing'}, expected {_names(expected)}")


def nearest(candidates: Sequence[Call], gold: Mapping[str, Any]) -> Call:
    """The call that was probably meant for `gold`, so that a sentence names the real mistake."""
    return max(candidates, key=lambda call: sum(call.arguments.get(key) == value for key, value in gold.items()))


def _names(names: Iterable[str]) -> str:
    return clip(", ".join(name if count == 1 else f"{name} {count} times" for name, count in Counter(names).items()))


def _call_mismatch(call: Call, gold: Mapping[str, Any], parameters: Schema) -> Finding | None:
    if not call.arguments:
        return Finding("missing_argument", f"called {call.name} with no named argument")
    for key in parameters.get("required", ()):
        if key not in call.arguments:
            return Finding("missing_argument", f"called {call.name} without {key}, which is required")
    for key, value in call.arguments.items():
        if key not in parameters["properties"] or key not in gold:
            return Finding("unexpected_argument", f"called {call.name} with {clip(key)}, which is not expected")
        if reason := _value_fault(_flag(value), gold[key], parameters["properties"][key]):
            sentence = f"called {call.name} with {key}={show(value)}, expected {show(gold[key])}"
            return Finding(reason, sentence)
    return None


def _value_fault(value: Any, gold: Any, schema: Schema) -> str | None:
    declared = _TYPES[schema["type"]]
    gold_type: type = type(gold)
    if type(value) not in (declared, gold_type):
        return None if value == gold else "wrong_type"
    if gold_type is not declared or declared in (bool, int):
        return None  # Officially, these values are never compared.
    if declared is str:
        same = _norm(gold) in _norm(value)
    elif not gold:
        same = False
    elif declared is dict:
        same = _objects_match(value, gold)
    elif schema.get("items", {}).get("type", "object") == "object":
        same = len(value) == len(gold) and all(map(_objects_match, value, gold))
    else:
        same = list(map(_norm, value)) == list(map(_norm, gold))
    return None if same else "wrong_value"


def _objects_match(value: Any, gold: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(gold, dict) and value.keys() == gold.keys()):
        return False
    return all(
        _objects_match(value[key], item)
        if isinstance(item, dict)
        else str(_norm(item)) in str(_norm(_flag(value[key])))
        for key, item in gold.items()
    )


def _norm(value: Any) -> Any:
    return value.translate(_IGNORED).lower() if isinstance(value, str) else value


def _flag(value: Any) -> Any:
    return value == "true" if value in ("true", "false") else value
