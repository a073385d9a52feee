"""The audit view: a request with its output and the accepted values, or a conversation turn by turn."""

from collections.abc import Iterator, Sequence

from tooluse1.core.episodes import Message, Transcript
from tooluse1.core.suite import Panel
from tooluse1.suites.bfcl.data import Case
from tooluse1.suites.bfcl.prompts import Prompts

_NO_OUTPUT = "(no output)"
_NO_CALL = "No call."
_STRICT_NOTE = (
    "This counts towards the offline score, but not towards the strict one: officially, whatever cannot be decoded "
    "is a correct refusal."
)


def panels(case: Case, played: Transcript, prompts: Prompts, native: bool) -> list[Panel]:
    shown = list(_told(played.exchanges[0].request.messages))
    if case.multi_turn:
        return [*(panel for panel in shown if panel.kind == "system"), *_conversation(case, played, prompts, native)]
    output = played.exchanges[0].output
    shown.append(Panel("output", "Raw output", _NO_OUTPUT if output is None else output))
    if calls := played.verdict.details.get("calls"):
        shown.append(Panel("call", "Calls, as decoded", calls))
    shown.append(Panel("expected", "Expected", _expected(case)))
    if played.verdict.reason == "official_only":
        shown.append(Panel("note", "Official and strict rules differ", _STRICT_NOTE))
    return shown


def _told(messages: Sequence[Message], turn: str = "") -> Iterator[Panel]:
    titles = {"system": "System prompt", "user": f"User{turn}", "assistant": "Assistant, earlier"}
    return (Panel(message["role"], titles[message["role"]], message["content"]) for message in messages)


def _expected(case: Case) -> str:
    if case.gold is None:
        return "Any call." if case.group == "relevance" else _NO_CALL
    lines = []
    for name, accepted in (pair for call in case.gold for pair in call.items()):
        lines.append(name)
        for key, values in accepted.items():
            lines.append(f"  {key}: {' or '.join('left out' if value == '' else repr(value) for value in values)}")
    return "\n".join(lines)


def _conversation(case: Case, played: Transcript, prompts: Prompts, native: bool) -> Iterator[Panel]:
    details, outputs = played.verdict.details, [exchange.output for exchange in played.exchanges]
    for turn, gold in enumerate(case.gold):
        number, opening = turn + 1, prompts.opening(case, turn, prompts.offer(case), native)
        yield from _told([message for message in opening if message["role"] != "system"], f", turn {number}")
        steps = details["steps"][turn] if turn < len(details["steps"]) else []
        # The output that cut a conversation short has no step.
        for results in [*steps, []] if number == len(details["steps"]) else steps:
            if outputs:
                output = outputs.pop(0)
                yield Panel("output", f"Raw output, turn {number}", _NO_OUTPUT if output is None else output)
            if results:
                yield Panel("tool", "Results", "\n".join(results))
        yield Panel(
            "expected", f"Expected in turn {number}", "\n".join(gold) or f"{_NO_CALL} This turn is not checked."
        )
        if details.get("turn") == number:
            yield _failure(played, gold, number)


def _failure(played: Transcript, gold: list[str], number: int) -> Panel:
    details = played.verdict.details
    if "state" in details:
        lines = (f"{place}\n  is:       {found}\n  expected: {wanted}" for place, found, wanted in details["state"])
        return Panel("note", f"State that differs after turn {number}", "\n".join(lines))
    if "missing" in details:
        lines = (f"{gold[index]}\n  returns: {result}" for index, result in details["missing"])
        return Panel("note", f"Results still missing after turn {number}", "\n".join(lines))
    return Panel("note", f"Turn {number} fails", played.verdict.explanation)
