"""Comparing calls with lists of accepted values, by the official rules. An accepted "" marks what may be left out."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.core.episodes import Verdict
from tooluse1.core.text import quoted
from tooluse1.suites.bfcl import literals
from tooluse1.suites.bfcl.data import Case, Function
from tooluse1.suites.bfcl.verdicts import verdict

Accepted = Mapping[str, Sequence[Any]]

_TYPES: dict[str, type] = {
    **dict.fromkeys(("string", "String", "char", "any"), str),
    **dict.fromkeys(("integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("boolean", "Boolean"), bool),
    **dict.fromkeys(("array", "tuple", "Array", "ArrayList"), list),
    **dict.fromkeys(("dict", "HashMap"), dict),
}
_IGNORED = re.compile(r"[ ,./\-_*^]")


def check(case: Case, calls: Sequence[Call]) -> Verdict:
    """Each expected call takes the first call that fits it, in any order."""
    if len(calls) != len(case.gold):
        made = f"{len(calls)} call{'s' * (len(calls) != 1)}"
        return verdict("wrong_call_count" if calls else "no_call", f"made {made}, expected {len(case.gold)}")
    unmatched, functions = list(calls), case.row["function"]
    for expected in case.gold:
        ((name, accepted),) = expected.items()
        function = functions[0] if "simple" in case.category else next(f for f in functions if f["name"] == name)
        faults = [_fault(call, function, accepted, case.language) for call in unmatched]
        if None not in faults:
            return _nearest(unmatched, [fault for fault in faults if fault], accepted)
        del unmatched[faults.index(None)]
    return verdict("correct", "made the expected call" + "s" * (len(calls) > 1))


def _nearest(calls: Sequence[Call], faults: Sequence[Verdict], accepted: Accepted) -> Verdict:
    """The fault of the call that was most likely meant."""

    def likeness(index: int) -> tuple[bool, int]:
        same = (_plain(value) in map(_plain, accepted.get(key, ())) for key, value in calls[index].arguments.items())
        return faults[index].reason != "wrong_function", sum(same)

    return faults[max(range(len(calls)), key=likeness)]


def _fault(call: Call, function: Function, accepted: Accepted, language: str) -> Verdict | None:
    name, parameters = function["name"], function["parameters"]
    if call.name != name:
        return verdict("wrong_function", f"called {quoted(call.name)}, expected {name}")
    for key in parameters["required"]:
        if key not in call.arguments:
            return verdict("missing_argument", f"{name} lacks the required argument {key}")
    for key, given in call.arguments.items():
        if key not in parameters["properties"] or key not in accepted:
            return verdict("unexpected_argument", f"{name} was given {quoted(key)}, which is not expected")
        schema = parameters["properties"][key]
        if reason := _argument_fault(given, schema, accepted[key], language):
            wanted = " or ".join(quoted(value) for value in accepted[key][:4] if value != "") or "it to be left out"
            if reason == "wrong_type":
                wanted = f"{schema['type']}{'' if language == 'python' else ' as code in a string'}: {wanted}"
            return verdict(reason, f"{name} was given {key}={quoted(given)}, expected {wanted}")
    for key, values in accepted.items():
        if key not in call.arguments and "" not in values:
            return verdict("missing_argument", f"{name} lacks the argument {key}, which the request calls for")
    return None


def _argument_fault(value: Any, schema: Mapping[str, Any], accepted: Sequence[Any], language: str) -> str | None:
    declared, kind = schema["type"], _TYPES[schema["type"]]
    item_name = schema["items"]["type"] if kind is list else ""
    if language != "python":
        if not isinstance(value, str):
            return "wrong_type"
        value = literals.convert(value, language, declared, item_name)
    elif declared == "tuple" and type(value) is tuple:
        value = list(value)
    elif declared == "float" and type(value) is int and abs(value) < 1e300:
        value = float(value)
    if not _typed(value, kind, accepted) or (
        type(value) is kind is list and not _items_typed(value, item_name, accepted)
    ):
        return "wrong_type"
    # Where the answers are not of the declared type they name a variable, which must be matched to the letter.
    if type(value) is not kind or _answer_type(accepted) not in (None, kind):
        same = value in accepted
    elif kind is dict:
        same = any(_same_object(value, answer) for answer in accepted)
    elif kind is list:
        same = any(_same_list(value, answer, _TYPES[item_name] is dict) for answer in accepted)
    else:
        same = _plain(value) in map(_plain, accepted)
    return None if same else "wrong_value"


def _answer_type(accepted: Sequence[Any]) -> type | None:
    return next((type(answer) for answer in accepted if answer != ""), None)


def _typed(value: Any, kind: type, accepted: Sequence[Any]) -> bool:
    return type(value) in (kind, _answer_type(accepted))


def _items_typed(items: list[Any], name: str, accepted: Sequence[Any]) -> bool:
    """Only one level is looked at, and none if some answer is not a list."""
    return any(
        not isinstance(answer, list) or all(_typed(item, _TYPES[name], answer) for item in items) for answer in accepted
    )


def _same_list(value: Any, accepted: Any, of_objects: bool) -> bool:
    """An accepted "" has no items, so an empty list matches it."""
    if not isinstance(accepted, list | str) or len(value) != len(accepted):
        return False
    return all(map(_same_object, value, accepted)) if of_objects else [*map(_plain, value)] == [*map(_plain, accepted)]


def _same_object(value: Any, accepted: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(accepted, dict):
        return False
    given = all(key in accepted and _plain(item) in map(_plain, accepted[key]) for key, item in value.items())
    return given and all(key in value or "" in values for key, values in accepted.items())


def _plain(value: Any) -> Any:
    """Strings are compared without case, spaces and some punctuation. Those inside a list or an object are not."""
    return _IGNORED.sub("", value).lower().replace("'", '"') if isinstance(value, str) else value
