"""The audit view of one case."""

import json
from typing import Any

from tooluse1.core.episodes import Message, Transcript
from tooluse1.core.suite import Panel
from tooluse1.suites.cases.definition import Expect

_TITLES = {"system": "System prompt", "user": "User", "assistant": "Assistant, earlier", "tool": "Tool result"}


def panels(expect: Expect, played: Transcript) -> list[Panel]:
    found: list[Panel] = []
    shown = 0
    for exchange in played.exchanges:
        messages = exchange.request.messages
        # After the first turn, the news is the model's own output, which is shown raw, and then the results.
        found += [_panel(message, result=bool(shown)) for message in messages[shown + bool(shown) :]]
        shown = len(messages)
        if exchange.output is None:
            found.append(Panel("note", "Raw output", "None: the prompt did not fit the model's context."))
        else:
            found.append(Panel("output", "Raw output", exchange.output))
    details = played.verdict.details
    calls = list(map(_json, details["calls"]))
    if hidden := details["call_count"] - len(calls):
        calls.append(f"and {hidden} more")
    found += [
        Panel("call", "Extracted calls", "\n".join(calls) or "None."),
        Panel("expected", "Expected", _expected(expect)),
    ]
    return found + ([Panel("note", "Argument by argument", details["diff"])] if "diff" in details else [])


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _panel(message: Message, result: bool) -> Panel:
    role = "tool" if result else message["role"]
    calls = (f"{call['function']['name']} {call['function']['arguments']}" for call in message.get("tool_calls", ()))
    return Panel(role, _TITLES[role], "\n".join(filter(None, [message["content"], *calls])))  # type: ignore[arg-type]


def _expected(expect: Expect) -> str:
    lines = [_json(call.model_dump(exclude_defaults=True)) for call in expect.wanted]
    remarks = {
        "Any valid calls." if expect.any_calls else "No call.": not lines,
        "In this order.": expect.ordered,
        f"May also call: {', '.join(expect.allow)}": expect.allow,
        f"Never calls: {', '.join(expect.never)}": expect.never,
        "A question back.": expect.asks,
        f"The answer contains: {', '.join(map(_json, expect.says))}": expect.says,
    }
    return "\n".join([*lines, *(remark for remark, applies in remarks.items() if applies)])
