"""A definition cut down to each case's first turn, for trainers that take one completion."""

from collections.abc import Mapping
from typing import Any


def first_steps(definition: Mapping[str, Any]) -> dict[str, Any]:
    """A case with `results` then expects only its first call. One whose calls may come in any order is left out."""
    cases = []
    for case in definition["cases"]:
        expect, calls = case["expect"], case["expect"].get("calls")
        if "results" not in case:
            cases.append(case)
        elif calls and (len(calls) == 1 or expect.get("ordered")):
            first = {"calls": calls[:1], **{key: expect[key] for key in ("allow", "never") if key in expect}}
            cases.append({key: value for key, value in case.items() if key != "results"} | {"expect": first})
    return {**definition, "cases": cases}
