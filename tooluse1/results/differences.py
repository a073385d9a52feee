"""What two runs did differently: their settings and, for users' own suites, their definitions."""

import json
from collections.abc import Mapping
from typing import Any

from tooluse1.core.text import quoted, some
from tooluse1.results.grading import Graded

Definition = Mapping[str, Any]

_SETTINGS = ("backend", "dtype", "quantization", "temperature", "thinking", "max_new_tokens", "user_model")
# A case's system prompt and its choice of tools are, like the suite's, what is being tried out.
_NOT_THE_TASK = ("tags", "system", "tools")


def same_cases(a: Definition, b: Definition) -> set[str]:
    """The ids of the cases that ask and expect the same in both."""
    first, second = _tasks(a), _tasks(b)
    return {case for case, task in first.items() if second.get(case) == task}


def differences(a: Graded, b: Graded) -> list[str]:
    """A phrase for each thing that B changed."""
    found = []
    if (first := a.results.suite.definition) and (second := b.results.suite.definition):
        found += _definition_changes(first, second)
    models = a.results.model, b.results.model
    if models[0].id != models[1].id:
        found.append("the model")
    elif models[0].revision != models[1].revision:
        found.append("the model's revision")
    for name in _SETTINGS:
        before, after = (getattr(run.results.settings, name, None) for run in (a, b))
        if before != after and (name == "quantization" or None not in (before, after)):
            found.append(f"{name} ({quoted(before, 40)} to {quoted(after, 40)})")
    return found


def _tasks(definition: Definition) -> dict[str, str]:
    # As text, because Python takes True for 1.
    return {
        case["id"]: json.dumps({key: value for key, value in case.items() if key not in _NOT_THE_TASK}, sort_keys=True)
        for case in definition["cases"]
    }


def _definition_changes(a: Definition, b: Definition) -> list[str]:
    tools = [{tool["function"]["name"]: tool["function"] for tool in side["tools"]} for side in (a, b)]
    cases = [{case["id"]: case for case in side["cases"]} for side in (a, b)]
    same = same_cases(a, b)

    def edited(sides: list[dict[str, Any]], key: str) -> list[str]:
        return [
            name for name, part in sides[0].items() if name in sides[1] and sides[1][name].get(key) != part.get(key)
        ]

    lists = {
        "the description of": edited(tools, "description"),
        "the parameters of": edited(tools, "parameters"),
        "tools added:": [name for name in tools[1] if name not in tools[0]],
        "tools removed:": [name for name in tools[0] if name not in tools[1]],
        "the system prompt of": edited(cases, "system"),
        "the tools offered in": edited(cases, "tools"),
        "cases edited, and so left out:": [case for case in cases[0] if case in cases[1] and case not in same],
        "cases added:": [case for case in cases[1] if case not in cases[0]],
        "cases removed:": [case for case in cases[0] if case not in cases[1]],
    }
    found = ["the system prompt"] if a.get("system") != b.get("system") else []
    if tools[0].keys() == tools[1].keys() and list(tools[0]) != list(tools[1]):
        found.append("the order of the tools")
    return found + [f"{label} {some(names)}" for label, names in lists.items() if names]
