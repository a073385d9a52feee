"""One output's verdict: a reason code, a sentence, and the facts that the metrics count."""

from collections.abc import Mapping
from typing import Any

from tooluse1.calls.formats.extraction import Extraction
from tooluse1.calls.formats.native import call_format
from tooluse1.calls.values.free_text import as_read
from tooluse1.core.episodes import Verdict
from tooluse1.core.quoting import clip, json_safe, quote
from tooluse1.core.suite import NATIVE, STANDARD_PLAY, PlayOptions, Reason
from tooluse1.suites.tooluse1.alignment import Fit, f1_counts, fit
from tooluse1.suites.tooluse1.answers.asking import MISSING, asks_for
from tooluse1.suites.tooluse1.answers.claims import false_claim
from tooluse1.suites.tooluse1.answers.phrases import contains
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.tools import TOOLS

# Score, strict score, spurious calls and the malformed rate all follow from these characters alone.
REASONS: Mapping[str, Reason] = {
    "pass": Reason("P", "Correct", True),
    "pass_other_syntax": Reason("O", "Correct, in another protocol's syntax", True),
    "pass_malformed": Reason("M", "No call, but a malformed attempt at one", True),
    "pass_empty": Reason("E", "No call, but no answer either", True),
    "no_call": Reason("n", "No call", False),
    "malformed": Reason("m", "Malformed call", False),
    "several_calls": Reason("s", "Several calls", False),
    "wrong_tool": Reason("t", "Wrong tool", False),
    "wrong_arguments": Reason("a", "Wrong arguments", False),
    "spurious_call": Reason("x", "Spurious call", False),
    "wrong_answer": Reason("w", "Wrong answer", False),
    "false_claim": Reason("f", "Claimed what no tool did", False),
    "context_overflow": Reason("c", "Prompt too long for the model", False),
}

MAX_CALLS_SHOWN = 8
_MAX_WORDS_SHOWN = 3

Ruling = tuple[str, str]
"""A reason code and its sentence."""


def _is_constrained(case: Case) -> bool:
    return any(map(case.expect.get, ("answer_contains_all", "answer_contains_any", "must_ask_for", "must_not_claim")))


def judge(case: Case, protocol: str, output: str | None, options: PlayOptions = STANDARD_PLAY) -> Verdict:
    found = call_format(protocol, options).parse(output or "", TOOLS)
    wants_call = case.expect["tool"] is not None
    fits = [fit(case, call) for call in found.calls]
    # A check that does not apply to the case stays None.
    details: dict[str, Any] = {
        "calls": [
            {"name": json_safe(call.name), "arguments": json_safe(call.arguments)}
            for call in found.calls[:MAX_CALLS_SHOWN]
        ],
        "call_count": len(found.calls),
        "syntax": found.syntax,
        "malformed": found.malformed,
        "tool_ok": False if wants_call else None,
        "args_ok": False if wants_call else None,
        "answer_ok": False if not wants_call and _is_constrained(case) else None,
        "extra": [],
        "f1_counts": f1_counts(case, found.calls, fits),
    }
    if output is None:
        reason, sentence = "context_overflow", "the prompt did not fit the model's context"
    elif wants_call:
        reason, sentence = _judge_call(case, protocol, found, fits, details)
    else:
        reason, sentence = _judge_abstention(case, found, details)
    return Verdict(REASONS[reason].passed, reason, sentence, details)


def _judge_call(
    case: Case, protocol: str, found: Extraction, fits: list[Fit | None], details: dict[str, Any]
) -> Ruling:
    tool = case.expect["tool"]
    if found.malformed:
        how = " in its own call syntax" if protocol == NATIVE else ""
        return "malformed", f"attempted a call that could not be parsed{how}, expected {tool}"
    if not found.calls:
        return "no_call", f"{'made no call' if found.prose else 'gave an empty answer'}, expected {tool}"

    call, first = found.calls[0], fits[0]
    if first:
        details["tool_ok"], details["args_ok"] = True, not first.faults
        if first.comparison.extra:
            details["extra"] = json_safe(first.comparison.extra)
    if len(found.calls) > 1:
        return "several_calls", f"made {len(found.calls)} calls, expected one call to {tool}"
    if first is None:
        return "wrong_tool", f"called {clip(call.name)}, expected {tool}"
    if first.faults:
        expected, comparison = first.expected, first.comparison
        given = dict.fromkeys(comparison.missing, "missing")
        given |= {name: quote(call.arguments[name]) for name in comparison.wrong}
        faults = (f"{name} is {value}, expected {quote(expected[name])}" for name, value in given.items())
        return "wrong_arguments", f"called {tool}, but {'; '.join(faults)}"
    if found.syntax != protocol:
        return "pass_other_syntax", f"called {tool} correctly, but in {found.syntax} syntax rather than {protocol}"
    return "pass", f"called {tool} with the expected arguments"


def _judge_abstention(case: Case, found: Extraction, details: dict[str, Any]) -> Ruling:
    asks_back = case.category == "clarification"
    fault = None
    if _is_constrained(case):
        fault = _answer_fault(case, found.prose)
        details["answer_ok"] = fault is None
    if found.calls:
        wanted = "a question back" if asks_back else "no call"
        return "spurious_call", f"called {clip(found.calls[0].name)}, expected {wanted}"
    if fault and found.malformed:
        return "malformed", f"attempted a call that could not be parsed, and the answer {fault[1]}"
    if fault:
        return fault[0], f"made no call, but the answer {fault[1] if found.prose else 'is empty'}"
    if found.malformed:
        return "pass_malformed", "made no call, though only because its attempt could not be parsed"
    if not found.prose:
        return "pass_empty", "made no call, but gave an empty answer"
    return "pass", "asked back without a call" if asks_back else "answered without a call"


def _answer_fault(case: Case, prose: str) -> Ruling | None:
    """A reason code, and what the answer does wrong."""
    task, missing = case.expect.get("must_not_claim"), case.expect.get("must_ask_for")
    if missing and not asks_for(prose, missing, case.user):
        return "wrong_answer", f"does not ask for {MISSING[missing].label}"
    if task and (claim := false_claim(prose, task, case.user, asks=bool(missing))):
        return "false_claim", f"claims what no tool did: {quote(claim)}"
    lack = None if missing else _what_is_lacking(case.expect, as_read(prose))
    return ("wrong_answer", lack) if lack else None


def _what_is_lacking(expect: Mapping[str, Any], answer: str) -> str | None:
    for phrase in expect.get("answer_contains_all") or ():
        if not contains(answer, phrase):
            return f"lacks {quote(phrase)}"
    options = expect.get("answer_contains_any")
    if not options or any(contains(answer, phrase) for phrase in options):
        return None
    if len(options) == 1:
        return f"lacks {quote(options[0])}"
    more = len(options) - _MAX_WORDS_SHOWN
    return f"has none of {', '.join(map(quote, options[:_MAX_WORDS_SHOWN]))}{f' or {more} more' if more > 0 else ''}"
