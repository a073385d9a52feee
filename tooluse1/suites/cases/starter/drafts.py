"""A first case for each tool, made from its description and its schema."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tooluse1.suites.cases import values
from tooluse1.suites.cases.examples import Examples
from tooluse1.suites.cases.schemas import ArgumentSchema

TAGS = {"status": "draft"}


def literal(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as an expectation, with any `$` key in them taken as data."""

    def has_operator(value: Any) -> bool:
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return bool(values.operator(value)) or any(map(has_operator, items))

    return {name: {"$exactly": value} if has_operator(value) else value for name, value in arguments.items()}


def cases(tools: Sequence[Mapping[str, Any]], schemas: Mapping[str, ArgumentSchema]) -> Iterator[dict[str, Any]]:
    for function in (tool["function"] for tool in tools):
        name, schema = function["name"], schemas[function["name"]]
        request = " ".join(function["description"].split()).partition(". ")[0][:200] or name.replace("_", " ")
        arguments = Examples(schema).arguments({})
        invalid = {error.absolute_path[0] for error in schema.errors(arguments) if error.absolute_path}
        given = {key: value for key, value in arguments.items() if key not in invalid}
        facts = [f"{key} is {json.dumps(value, ensure_ascii=False)}" for key, value in given.items()]
        facts += [f"choose a valid {key}" for key in arguments if key not in given]
        user = f"{request.rstrip('.')}{': ' * bool(facts)}{', '.join(facts)}."
        call = {"name": name} | ({"arguments": literal(given)} if given else {})
        yield {"id": name[:190], "user": user, "tags": TAGS, "expect": {"calls": [call]}}
    yield {"id": "no-call-needed", "user": "Thanks, that is all.", "tags": TAGS, "expect": {"calls": []}}
