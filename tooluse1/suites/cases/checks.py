"""The mistakes that a definition's types do not show: names that refer to nothing, and cases that cannot be passed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from jsonschema import ValidationError
from jsonschema.exceptions import best_match

from tooluse1.core.text import quoted
from tooluse1.suites.cases import mocks, prompts, values
from tooluse1.suites.cases.definition import Case, ExpectedCall
from tooluse1.suites.cases.mistakes import Mistake, Steps, suggestion
from tooluse1.suites.cases.schemas import ArgumentSchema, describe

Schemas = Mapping[str, ArgumentSchema]

_FREE = object()
"""Stands for a value that a matcher leaves open."""
_NEED_ALL_ARGUMENTS = ("required", "minProperties", "dependentRequired", "dependencies", "not", "oneOf")
_NEED_ALL_VALUES = ("enum", "const", "uniqueItems", "contains", "not", "oneOf")
_OTHER_PROPERTIES = (
    "additionalProperties",
    "patternProperties",
    "unevaluatedProperties",
    "allOf",
    "anyOf",
    "oneOf",
    "if",
)


def case_mistakes(cases: Iterable[tuple[int, Case]], schemas: Schemas, expectations: bool) -> Iterator[Mistake]:
    """Takes cases with their indexes. With `expectations`, expected calls are also validated under their schemas."""
    first_use: dict[str, int] = {}
    for index, case in cases:
        steps: Steps = ("cases", index)
        if first_use.setdefault(case.id, index) != index:
            yield Mistake((*steps, "id"), f"is a duplicate: case number {first_use[case.id] + 1} has it. Rename one.")
        yield from prompts.mistakes(case, steps)
        yield from _names(case, schemas, steps)
        yield from _contradictions(case, steps)
        for name, mock in (case.results or {}).items():
            yield from mocks.mistakes(mock, (*steps, "results", name))
        for number, call in enumerate(case.expect.wanted):
            at = (*steps, "expect", "calls", number, "arguments")
            found = [m for name, value in call.arguments.items() for m in values.mistakes(value, (*at, name))]
            yield from found
            if expectations and not found and call.name in schemas:
                yield from _misfits(call, schemas[call.name], at)


def _names(case: Case, known: Collection[str], steps: Steps) -> Iterator[Mistake]:
    expect = case.expect
    called = {("expect", "calls", index, "name"): call.name for index, call in enumerate(expect.wanted)}
    named: dict[Any, str] = {**called, **{("results", name): name for name in case.results or ()}}
    for at, names in (
        (("tools",), case.tools),
        (("expect", "never"), expect.never),
        (("expect", "allow"), expect.allow),
    ):
        named |= {(*at, index): name for index, name in enumerate(names or ())}
    for place, name in named.items():
        if name not in known:
            yield Mistake((*steps, *place), f"names the unknown tool {quoted(name)}. {suggestion(name, known)}")
        elif place in called and case.tools is not None and name not in case.tools:
            yield Mistake((*steps, *place), f"is {name}, which the case does not offer. Add it to its tools.")


def _contradictions(case: Case, steps: Steps) -> Iterator[Mistake]:
    expect, at = case.expect, (*steps, "expect")
    if expect.any_calls and not (expect.never or expect.says):
        yield Mistake(at, "expects nothing. Give it calls, which is [] for no call.")
    for name in {*expect.never} & {*expect.allow, *(call.name for call in expect.wanted)}:
        yield Mistake((*at, "never"), f"forbids {name}, which the case also expects or allows. Keep one.")
    if expect.wanted and (expect.asks or expect.says) and case.results is None:
        yield Mistake(at, "wants a reply after the calls, but the case ends with them. Give it results.")
    if "protocol" in case.tags or "" in case.tags:
        yield Mistake((*steps, "tags"), "has a tag named protocol, or with no name. Rename it.")


def _misfits(call: ExpectedCall, schema: ArgumentSchema, steps: Steps) -> Iterator[Mistake]:
    root = schema.resolved(schema.schema)
    declared = root.get("properties", {})
    for name, value in call.arguments.items():
        if name not in declared and not any(root.get(key, False) is not False for key in _OTHER_PROPERTIES):
            yield Mistake((*steps, name), f"is not a parameter of {call.name}. {suggestion(name, declared)}")
            return
        if values.operator(value) == "$absent" and name in root.get("required", ()):
            yield Mistake((*steps, name), f"is required by {call.name}, so it cannot be absent.")
        kind = schema.resolved(declared.get(name, {})).get("type")
        if values.operator(value) == "$contains" and kind in ("integer", "number", "boolean"):
            yield Mistake((*steps, name), f"is of type {kind}, which contains nothing. Give the value itself.")
    for sample in _object_samples(call.arguments):
        if errors := [error for error in schema.errors(sample) if not _excused(error)]:
            error = best_match(errors)
            hint = _hint(error)
            at = (*steps, *list(error.absolute_path)[:1])
            yield Mistake(at, f"breaks the schema of {call.name} ({describe(error)}). {hint}")
            return


def _hint(error: ValidationError) -> str:
    wanted = error.validator_value if error.validator == "type" else None
    if wanted == "string" and isinstance(error.instance, int | float):
        return "Put it in quotes."
    if wanted == "boolean":
        return "Write true or false."
    if wanted in ("integer", "number") and isinstance(error.instance, str):
        return "Write a number without quotes or leading zeros."
    return "Correct the one or the other."


def _samples(value: Any) -> Iterator[Any]:
    """Values that match, so that each alternative of each `$one_of` is in at least one."""
    name = values.operator(value)
    if name == "$one_of":
        for option in value[name]:
            yield from _samples(option)
    elif name:
        yield {"$exactly": value[name], "$absent": values.ABSENT}.get(name, _FREE)
    elif isinstance(value, dict):
        yield from _object_samples(value)
    elif isinstance(value, list):
        yield from (list(sample.values()) for sample in _object_samples(dict(enumerate(value))))
    else:
        yield value


def _object_samples(expected: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    options = {key: list(_samples(value)) for key, value in expected.items()}
    for turn in range(max(map(len, options.values()), default=1)):
        sample = {key: found[turn % len(found)] for key, found in options.items()}
        yield {key: value for key, value in sample.items() if value is not values.ABSENT}


def _excused(error: ValidationError) -> bool:
    """Whether an error may be due only to what the case leaves open."""
    if error.instance is _FREE:
        return error.schema is not False
    if error.context:
        branches = defaultdict(list)
        for inner in error.context:
            branches[next(iter(inner.relative_schema_path), None)].append(inner)
        return any(all(map(_excused, branch)) for branch in branches.values())
    if not error.absolute_path:
        return error.validator in _NEED_ALL_ARGUMENTS
    return error.validator in _NEED_ALL_VALUES and _is_open(error.instance)


def _is_open(sample: Any) -> bool:
    items = sample.values() if isinstance(sample, dict) else sample if isinstance(sample, list) else ()
    return sample is _FREE or any(map(_is_open, items))
