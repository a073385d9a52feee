"""Grading the categories that take one output."""

from tooluse1.calls.call import Call
from tooluse1.calls.formats.base import CallFormat
from tooluse1.calls.formats.python_calls import render
from tooluse1.core.episodes import Verdict
from tooluse1.core.text import quoted, well_formed
from tooluse1.suites.bfcl import checker
from tooluse1.suites.bfcl.data import Case
from tooluse1.suites.bfcl.parse import TooCostly
from tooluse1.suites.bfcl.prompts import Offer
from tooluse1.suites.bfcl.reading import read, tries_to_call
from tooluse1.suites.bfcl.verdicts import NO_OUTPUT, verdict

_RIGHT_FUNCTIONS = {"correct", "missing_argument", "unexpected_argument", "wrong_type", "wrong_value"}


def judge(case: Case, output: str | None, offer: Offer, native: CallFormat | None) -> Verdict:
    judged = _judge_output(case, output, offer, native)
    judged.details["tool_ok"] = None if case.group == "all_irrelevance" else judged.reason in _RIGHT_FUNCTIONS
    return judged


def _judge_output(case: Case, output: str | None, offer: Offer, native: CallFormat | None) -> Verdict:
    refusal_wanted = case.group == "all_irrelevance"
    if output is None:
        if refusal_wanted:
            return verdict("official_only", f"{NO_OUTPUT}. Officially that counts as a refusal")
        return verdict("context_overflow", NO_OUTPUT)
    try:
        found = read(output, offer, native, case.language)
    except TooCostly as error:
        return verdict("too_costly", f"the output asks for {error}")
    if found.calls:
        judged = _judge_calls(case, found.calls)
        judged.details.update(calls=well_formed(render(found.calls)), call_count=len(found.calls))
        return judged
    tried = bool(native and found.fault) or tries_to_call(output, offer)
    if refusal_wanted:
        if tried:
            return verdict("official_only", "wrote a call that cannot be decoded, which officially counts as a refusal")
        return verdict("correct", "made no call, and none fits the request")
    if tried:
        return verdict("format_error", f"the output {found.fault or 'has a call in its text, not as a tool call'}")
    return verdict("no_call", "made no call, though the request needs one")


def _judge_calls(case: Case, calls: list[Call]) -> Verdict:
    if case.group == "all_irrelevance":
        return verdict("spurious_call", f"called {quoted(calls[0].name)}, though no function fits the request")
    if case.group == "relevance":
        return verdict("correct", f"called {quoted(calls[0].name)}, and any call passes here")
    return checker.check(case, calls)
