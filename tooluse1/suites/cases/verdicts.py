"""A case's verdict, as a production runtime would reach it: a reason code, a sentence and the facts behind them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tooluse1.calls import Extraction
from tooluse1.core.episodes import Verdict
from tooluse1.core.quoting import clip, json_safe, quote
from tooluse1.core.suite import Reason
from tooluse1.core.text import some
from tooluse1.matching import Matching, Pair
from tooluse1.matching.figures import diff_panel, f1_counts
from tooluse1.suites.cases import pairing
from tooluse1.suites.cases.definition import Expect
from tooluse1.suites.cases.pairing import Made
from tooluse1.suites.cases.schemas import ArgumentSchema
from tooluse1.suites.cases.values import has_phrase

REASONS: Mapping[str, Reason] = {
    "pass": Reason("P", "Correct", True),
    "forbidden_tool": Reason("f", "Forbidden tool", False),
    "unknown_tool": Reason("u", "Unknown tool", False),
    "malformed": Reason("m", "Malformed call", False),
    "invalid_arguments": Reason("i", "Invalid under the schema", False),
    "wrong_value": Reason("v", "Wrong value", False),
    "wrong_tool": Reason("t", "Wrong tool", False),
    "no_call": Reason("n", "No call", False),
    "missing_call": Reason("g", "Missing call", False),
    "extra_call": Reason("e", "Extra call", False),
    "spurious_call": Reason("x", "Spurious call", False),
    "wrong_order": Reason("o", "Wrong order", False),
    "no_question": Reason("q", "No question back", False),
    "wrong_answer": Reason("w", "Wrong answer", False),
    "endless": Reason("l", "Never stopped calling", False),
    "context_overflow": Reason("c", "Prompt too long for the model", False),
}

_CALLS_SHOWN = 8
_ASKS = re.compile(
    r"[?？؟](?![\w-]{1,40}=)|\b(?:please|kindly) (?:provide|specify|tell|give|share|send|confirm|clarify|enter)"
    r"|\b(?:let me know|tell me|need to know) (?:which|what|where|when|who|how|the|your)\b"
    r"|\bI(?:['’]ll| will| would)? need (?:the|your|an?|more)\b|\b(?:уточни|укажи|сообщи|подскажи|назови)(?:те)?\b"
    r"|\b(?:could|can|would) you (?:give|tell|provide|share|send|specify|confirm)\b"
    r"|(?:^|[.!] |\bjust )(?:type|paste|send|give|provide|specify|enter) (?:it|me|the|your)\b",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"\b(?:anything else|any (?:other|more) questions|(?:how|what) else|(?:что|чем)\S* ещ[её])\b[^.!?]{0,80}\?",
    re.IGNORECASE,
)

Ruling = tuple[str, str]
"""A reason code and its sentence."""


@dataclass(slots=True)
class Conduct:
    """What a model has done so far in one case."""

    expect: Expect
    offered: Mapping[str, ArgumentSchema]
    made: list[Made] = field(default_factory=list)
    reply: str = ""
    """The prose of its last turn."""
    stopped: Ruling | None = None
    """A fault that ends the case whatever else was right."""

    def add(self, turn: Extraction) -> None:
        made = [
            Made(call, self.offered[call.name].fault(call.arguments) if call.name in self.offered else "unknown tool")
            for call in turn.calls
        ]
        self.made += made
        self.reply = turn.prose
        if name := next((call.name for call in turn.calls if call.name in self.expect.never), None):
            self.stopped = "forbidden_tool", f"called {clip(name)}, which the case forbids"
        elif unknown := [call.name for call in turn.calls if call.name not in self.offered]:
            self.stopped = "unknown_tool", f"called {quote(unknown[0])}, which is not among the tools"
        elif turn.malformed:
            self.stopped = "malformed", "attempted a call that could not be parsed"
        elif invalid := next((one for one in made if one.fault), None):
            sentence = f"called {clip(invalid.call.name)} with invalid arguments: {clip(str(invalid.fault), 300)}"
            self.stopped = "invalid_arguments", sentence


def judge(conduct: Conduct) -> Verdict:
    expect, made = conduct.expect, conduct.made
    matching = pairing.pair(made, expect)
    reason, sentence = conduct.stopped or _judge_calls(conduct, matching) or _judge_reply(conduct) or _passed(conduct)
    details: dict[str, Any] = {
        "calls": [
            {"name": json_safe(one.call.name), "arguments": json_safe(one.call.arguments)}
            for one in made[:_CALLS_SHOWN]
        ],
        "call_count": len(made),
        "f1_counts": f1_counts(matching),
    }
    if not expect.any_calls:
        details["tool_ok"] = not (matching.unmatched_gold or matching.unmatched_pred) if expect.wanted else None
    if reason != "pass" and any(matching):
        details["diff"] = diff_panel(matching).text
    return Verdict(REASONS[reason].passed, reason, sentence, details)


def _names(calls: Any) -> str:
    return some([clip(call.name) for call in calls], 4)


def _judge_calls(conduct: Conduct, matching: Matching) -> Ruling | None:
    expect, (pairs, extra, missing) = conduct.expect, matching
    if extra and not expect.wanted:
        return "spurious_call", f"called {_names(extra)}, expected {'a question back' if expect.asks else 'no call'}"
    if missing and not conduct.made:
        return "no_call", f"{'made no call' if conduct.reply else 'gave an empty answer'}, expected {_names(missing)}"
    if missing and extra:
        return "wrong_tool", f"called {_names(extra)}, expected {_names(missing)}"
    if wrong := next((pair for pair in pairs if not pair.exact), None):
        return "wrong_value", f"called {clip(wrong.gold.name)}, but {_differences(wrong)}"
    if missing:
        return "missing_call", f"made {len(pairs)} of {len(expect.wanted)} calls, and left out {_names(missing)}"
    if extra:
        return "extra_call", f"made the expected calls, but also called {_names(extra)}"
    if expect.ordered and not pairing.in_order(conduct.made, expect.wanted):
        order = _names(one.call for one in conduct.made)
        return "wrong_order", f"made the right calls in the wrong order: {order}, expected {_names(expect.wanted)}"
    return None


def _differences(pair: Pair) -> str:
    given = pair.pred.arguments
    faults = [
        f"{clip(name)} is {quote(given[name]) if name in given else 'missing'}, expected {quote(value)}"
        for name, value in pair.gold.arguments.items()
        if name not in pair.equal
    ]
    return some(faults, 3, "; ")


def _judge_reply(conduct: Conduct) -> Ruling | None:
    expect, reply = conduct.expect, conduct.reply
    if expect.asks and not _ASKS.search(_COURTESY.sub("", reply)):
        return "no_question", "asked nothing, expected a question back"
    if not reply and not conduct.made:
        return "wrong_answer", "made no call, but gave an empty answer"
    if lacking := [quote(phrase) for phrase in expect.says if not has_phrase(reply, phrase)]:
        return "wrong_answer", f"the answer lacks {some(lacking, 3)}"
    return None


def _passed(conduct: Conduct) -> Ruling:
    if conduct.made:
        return "pass", f"called {_names(one.call for one in conduct.made)} as expected"
    return "pass", "asked back without a call" if conduct.expect.asks else "answered without a call"
