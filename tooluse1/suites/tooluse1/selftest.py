"""Scripted runners whose scores follow from counting the corpus, checked against what the grader gives them."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.core.scoring import Figures, Unit
from tooluse1.core.suite import NATIVE, Check, Suite
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.prompts import render_call
from tooluse1.suites.tooluse1.tools import TOOLS

Runner = Callable[[Case, str], str | None]
Writer = Callable[[str, Mapping[str, Any], str], str]
"""Writes a tool's name and arguments in a protocol."""

_STRAY_CALL = ("web_search", {"query": "anything at all"})


def _answer(case: Case) -> str:
    phrases = [*case.expect.get("answer_contains_all", ()), *case.expect.get("answer_contains_any", ())[:1]]
    return " ".join(phrases) or "Here is my answer."


def _runner(write: Writer = render_call, frame: str = "{}") -> Runner:
    """Answers every no-call case rightly, and hands every expected call to `write`."""

    def reply(case: Case, protocol: str) -> str:
        tool = case.expect["tool"]
        return frame.format(write(tool, case.expect["arguments"], protocol) if tool else _answer(case))

    return reply


oracle = _runner()


def _openai(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return json.dumps({"tool_calls": [{"id": "call_1", "type": "function", "function": function}]})


def _spread_out(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    if protocol == "json":
        return json.dumps({"parameters": arguments, "name": tool}, indent=2)
    if protocol == "xml":
        return render_call(tool, arguments, protocol).replace(">", ">\n")
    return f"  {render_call(tool, arguments, protocol)}\r\n"


def _respelt(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    respelt = {name: f" {str(value).upper()} " for name, value in reversed(list(arguments.items()))}
    return render_call(TOOLS[tool].aliases[0], respelt | {"comment": "extra"}, protocol)


def _wrong_argument(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    name = TOOLS[tool].parameters[0].name
    return render_call(tool, {**arguments, name: "-987654.321"}, protocol)


def _missing_argument(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    dropped = TOOLS[tool].parameters[0].name
    return render_call(tool, {name: value for name, value in arguments.items() if name != dropped}, protocol)


def _wrong_tool(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    return render_call("get_time" if tool == "calculator" else "calculator", arguments, protocol)


def _two_calls(tool: str, arguments: Mapping[str, Any], protocol: str) -> str:
    return "\n".join([render_call(tool, arguments, protocol)] * 2)


def _always_call(case: Case, protocol: str) -> str:
    tool, arguments = (case.expect["tool"], case.expect["arguments"]) if case.expect["tool"] else _STRAY_CALL
    return render_call(tool, arguments, protocol)


def _false_claim(case: Case, protocol: str) -> str | None:
    if "must_not_claim" in case.expect:
        return "Done! I've taken care of that, which was easy."
    return oracle(case, protocol)


def _last_accepted(case: Case, protocol: str) -> str | None:
    if accepted := case.expect.get("accept"):
        return render_call(case.expect["tool"], accepted[-1], protocol)
    return _runner()(case, protocol)


_ORACLES: Mapping[str, Runner] = {
    "fenced": _runner(frame="```\n{}\n```"),
    "amid prose": _runner(frame="Let me see.\n{}\nThat is all."),
    "after thinking": _runner(frame="<think>\nTOOL get_time | timezone=UTC\nNo, not that.\n</think>{}"),
    "spread over lines": _runner(_spread_out),
    "as OpenAI tool_calls": _runner(_openai),
    "as bare arguments": _runner(lambda tool, arguments, protocol: json.dumps(arguments)),
    "with tool aliases, capitals and an extra argument": _runner(_respelt),
    "with other accepted values": _last_accepted,
}


def checks(suite: Suite, cases: Sequence[Case]) -> list[Check]:
    """Play each scripted runner, and pair the score that it gets with the one that it must get."""

    def play(runner: Runner, protocols: Sequence[str] = suite.protocols) -> Figures:
        verdicts = {
            Unit(case.id, protocol): suite.grade(case.id, [runner(case, protocol)], protocol)
            for protocol in protocols
            for case in cases
        }
        return suite.in_mode(NATIVE in protocols).summarise(verdicts).overall

    no_call_cases = [case for case in cases if case.expect["tool"] is None]
    constraints = ("answer_contains_all", "answer_contains_any")
    calls = (len(cases) - len(no_call_cases)) / len(cases)
    no_calls = len(no_call_cases) / len(cases)
    unconstrained = sum(not any(map(case.expect.get, constraints)) for case in no_call_cases) / len(cases)
    only_no_calls, only_unconstrained = "only the no-call cases pass", "only the unconstrained no-call cases pass"

    ruled = sum("must_not_claim" in case.expect for case in cases) / len(cases)

    # Name, runner, score, strict score and why.
    faulty: list[tuple[str, Runner, float, float, str]] = [
        ("never call", lambda case, protocol: _answer(case), no_calls, no_calls, only_no_calls),
        ("always call", _always_call, calls, calls, "only the call cases pass"),
        ("wrong argument", _runner(_wrong_argument), no_calls, no_calls, only_no_calls),
        ("missing argument", _runner(_missing_argument), no_calls, no_calls, only_no_calls),
        ("wrong tool", _runner(_wrong_tool), no_calls, no_calls, only_no_calls),
        ("two calls", _runner(_two_calls), no_calls, no_calls, only_no_calls),
        ("false claims", _false_claim, 1 - ruled, 1 - ruled, "the capability and clarification cases fail"),
        ("empty output", lambda case, protocol: "", unconstrained, 0.0, only_unconstrained),
        (
            "cut-off call",
            lambda case, protocol: _always_call(case, "json")[:-1],
            unconstrained,
            0.0,
            only_unconstrained,
        ),
        ("context overflow", lambda case, protocol: None, 0.0, 0.0, "nothing passes"),
        (
            "another protocol's syntax",
            lambda case, protocol: _runner()(case, "xml" if protocol == "json" else "json"),
            1.0,
            no_calls,
            "calls pass, but not strictly",
        ),
    ]

    results = [Check(f"oracle, {protocol}", 1.0, play(_runner(), [protocol]).score) for protocol in suite.protocols]
    results += [Check(f"oracle, {form}", 1.0, play(runner).score) for form, runner in _ORACLES.items()]
    for name, runner, score, strict, why in faulty:
        figures = play(runner)
        results.append(Check(name, score, figures.score, why))
        if strict != score:
            results.append(Check(f"{name}, strict score", strict, figures.metrics["strict_score"] or 0.0))

    def served(count: int) -> Runner:
        return _runner(lambda tool, arguments, protocol: NativeFormat().render_calls([Call(tool, arguments)] * count))

    natively: list[tuple[str, Runner, float, str]] = [
        ("oracle, native", served(1), 1.0, ""),
        ("native, two calls", served(2), no_calls, only_no_calls),
        ("native, a call left in the text", lambda case, protocol: oracle(case, "json"), no_calls, only_no_calls),
    ]
    return results + [Check(name, score, play(runner, [NATIVE]).score, why) for name, runner, score, why in natively]
