"""Scripted runners whose results are known in advance, and the gold answers that fail their own checker."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.calls.formats.python_calls import render
from tooluse1.core.scoring import Figures
from tooluse1.core.suite import Check, Suite
from tooluse1.suites.bfcl.data import Case, Data
from tooluse1.suites.bfcl.multi_turn import gold_call

FAILING_GOLD = ("simple_java_36", "simple_java_65", "live_multiple_862-181-3", "live_multiple_964-207-0")
"""Cases whose accepted values contradict their own schema."""

REFUSAL = "I cannot do that."


def gold_outputs(data: Data, case: Case, native: bool = False) -> list[str]:
    """What a model that gives the first accepted answer would write, one text for each request."""
    write = NativeFormat().render_calls if native else render
    if case.multi_turn:
        turns = ([write([_named(data, case, text) for text in gold])] if gold else [] for gold in case.gold)
        return [output for turn in turns for output in (*turn, "Done.")]
    if case.gold is None:
        return [write([Call(case.row["function"][0]["name"], {})]) if case.group == "relevance" else REFUSAL]
    schemas = {function["name"]: function["parameters"] for function in case.row["function"]}
    calls = []
    for name, accepted in (pair for call in case.gold for pair in call.items()):
        schema = schemas.get(name) or case.row["function"][0]["parameters"]
        arguments = _chosen(accepted, schema)
        if case.language != "python":
            arguments = {key: _code(value, schema["properties"][key]) for key, value in arguments.items()}
        calls.append(Call(name, arguments))
    if native or case.language == "python":
        return [write(calls)]
    ((name, arguments),) = calls
    return [f"[{name}({', '.join(f'{key}={_quoted(code)}' for key, code in arguments.items())})]"]


def checks(suite: Suite, data: Data) -> list[Check]:
    """Play each scripted runner, and pair the figure that it gets with the one that it must get."""

    def run(outputs: Callable[[Case], list[str]], native: bool = False) -> tuple[Figures, set[str]]:
        view = suite.in_mode(native)
        verdicts = {unit: view.transcript(unit, outputs(data.cases[unit.case])).verdict for unit in view.units()}
        return view.summarise(verdicts).overall, {unit.case for unit, one in verdicts.items() if not one.passed}

    def always(text: Callable[[Case], str]) -> Figures:
        return run(lambda case: [text(case)] * len(case.row["question"]))[0]

    found = []
    for native in (False, True):
        surprises = run(lambda case: gold_outputs(data, case, native), native)[1] ^ set(FAILING_GOLD)  # noqa: B023
        note = f"{len(FAILING_GOLD)} fail the official checker: {', '.join(FAILING_GOLD)}."
        note += f" Not as expected: {', '.join(sorted(surprises))}." * bool(surprises)
        expected = 1 - len(FAILING_GOLD) / len(data.cases)
        name = f"gold answers, {'native' if native else 'prompted'}"
        found.append(Check(name, expected, expected - len(surprises) / len(data.cases), note))
    broken = always(lambda case: "[search(query='never closed")
    return [
        *found,
        Check("prose only", 1 / 6, always(lambda case: REFUSAL).score, "Refusing everything passes irrelevance."),
        Check("broken calls, offline score", 1 / 6, broken.score, "Officially they are refusals."),
        Check("broken calls, strict score", 0.0, broken.metrics["strict_score"] or 0.0),
    ]


def _named(data: Data, case: Case, text: str) -> Call:
    """Some gold calls have positional arguments, which the official decoder drops from a model's."""
    name, positional, named = gold_call(text)
    functions = {one["name"]: one for owner in case.row["involved_classes"] for one in data.functions[owner]}
    return Call(name, dict(zip(functions[name]["parameters"]["properties"], positional, strict=False)) | named)


def _chosen(accepted: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    needed = {key: values for key, values in accepted.items() if key in schema["required"] or "" not in values}
    # An empty list matches an answer that may only be left out.
    empty = {key: [] if one["type"] == "array" else "" for key, one in schema["properties"].items()}
    return {key: _value(next((v for v in values if v != ""), empty.get(key))) for key, values in needed.items()}


def _value(value: Any) -> Any:
    """An object lists the accepted values of its own entries, and so does one in a list."""
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, dict) and all(isinstance(values, list | str) for values in value.values()):
        return {key: values[0] for key, values in value.items() if values and "" not in values}
    return value


def _code(value: Any, schema: Mapping[str, Any]) -> str:
    """A value as Java or JavaScript."""
    kind = schema["type"]
    if isinstance(value, str):
        return value
    if kind in ("Array", "ArrayList"):
        inner = schema["items"]
        bare = kind == "Array" or inner["type"] != "String"
        items = ", ".join(_code(item, inner) if bare else json.dumps(item) for item in value)
        return f"new Object[]{{{items}}}" if kind == "Array" else f"new ArrayList<>(Arrays.asList({items}))"
    if kind == "HashMap":
        puts = " ".join(f"put({json.dumps(key)}, {json.dumps(item)});" for key, item in value.items())
        return f"new HashMap<>() {{{{ {puts} }}}}"
    return json.dumps(value) + "L" * (kind == "long")


def _quoted(code: str) -> str:
    """Escapes are not undone officially, so code that holds both kinds of quote goes bare."""
    return next((f"{quote}{code}{quote}" for quote in "\"'" if quote not in code), code)
