"""The audit view of one ToolUse.1 case."""

import json
from collections.abc import Mapping
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.core.episodes import Transcript
from tooluse1.core.suite import Panel
from tooluse1.matching.figures import diff_panel
from tooluse1.suites.tooluse1 import alignment, prompts
from tooluse1.suites.tooluse1.answers.asking import MISSING
from tooluse1.suites.tooluse1.data import Case


def panels(case: Case, played: Transcript) -> list[Panel]:
    exchange, details = played.exchanges[0], played.verdict.details
    system, *history, user = exchange.request.messages
    panels = [Panel("system", "System prompt", system["content"])]
    for turn, message in zip(case.history, history, strict=True):
        title = "Tool result" if turn["role"] == "tool" else f"{turn['role'].capitalize()}, earlier"
        text = message["content"] or json.dumps(turn["call"], ensure_ascii=False)
        panels.append(Panel(turn["role"], title, text))
    panels.append(Panel("user", "User", user["content"]))
    if exchange.output is None:
        panels.append(Panel("note", "Raw output", "None: the prompt did not fit the model's context."))
    else:
        panels.append(Panel("output", "Raw output", exchange.output))
    panels += [Panel("call", "Extracted call", _extracted(details)), Panel("expected", "Expected", _expected(case))]
    if case.expect["tool"] and (calls := [Call(call["name"], call["arguments"]) for call in details["calls"]]):
        panels.append(diff_panel(alignment.pair_up(case, calls, [alignment.fit(case, call) for call in calls])))
    return panels


def _extracted(details: Mapping[str, Any]) -> str:
    if not details["calls"]:
        return "None: the output looks like a call, but could not be parsed." if details["malformed"] else "None."
    lines = [json.dumps(call, ensure_ascii=False) for call in details["calls"]]
    if hidden := details["call_count"] - len(lines):
        lines.append(f"and {hidden} more")
    if details["extra"]:
        lines.append(f"Extra arguments, tolerated: {_listed(details['extra'])}")
    return "\n".join(lines)


def _expected(case: Case) -> str:
    expect = case.expect
    if expect["tool"] is not None:
        accepted = (expect["arguments"], *expect.get("accept", ()))
        return "\nor ".join(prompts.render_call(expect["tool"], arguments, "json") for arguments in accepted)
    if missing := expect.get("must_ask_for"):
        examples = _listed(expect["answer_contains_any"])
        return f"No call, and a question or request for {MISSING[missing].label}.\nFor example: {examples}"
    lines = ["No call, and a question back." if case.category == "clarification" else "No call."]
    if "must_not_claim" in expect:
        lines.append("The answer does not claim to have done it, or invent its result.")
    for key, quantity in (("answer_contains_all", "all"), ("answer_contains_any", "one")):
        if expect.get(key):
            lines.append(f"The answer contains {quantity} of: {_listed(expect[key])}")
    return "\n".join(lines)


def _listed(phrases: list[str]) -> str:
    return ", ".join(json.dumps(phrase, ensure_ascii=False) for phrase in phrases)
