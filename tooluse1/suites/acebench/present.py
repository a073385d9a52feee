"""The audit view: a question with its output and gold answer, or a rollout as the conversation that it was."""

import json
from collections.abc import Iterable
from contextlib import suppress

from tooluse1.calls import Call, CallFormat
from tooluse1.core.episodes import Transcript
from tooluse1.core.suite import Panel
from tooluse1.matching.figures import diff_panel, pair_up
from tooluse1.suites.acebench import native, questions, strict
from tooluse1.suites.acebench.data import AGENT, SPECIAL, Case
from tooluse1.suites.acebench.parse import FormatError, decode_message, milestone_calls, render

NO_OUTPUT = "(no output: the prompt outgrew the context)"
_MAX_CALLS = 200
"""Bounds the time that pairing takes. No task needs a tenth of them."""

_GOAL = "The simulated user's goal"
_STRICT_NOTES = {
    "official_only": "This output counts towards the score, but not towards strict accuracy: the official checker "
    "never compares a top-level boolean or number, takes a substring for a string, and ignores omitted options.",
    "strict_only": "This output is the gold answer, and counts towards strict accuracy. The official checker rejects "
    "it, so it does not count towards the score.",
}
_ENDINGS = {
    "finished": 'The last message says "finish conversation".',
    "turn_limit": "The conversation reached the turn limit.",
    "context": "The agent's prompt outgrew its context.",
    "simulator_context": "The simulated user's prompt outgrew its context, so the state reached by then was judged.",
}


def panels(case: Case, played: Transcript, form: CallFormat | None = None) -> list[Panel]:
    """`form` is the format of a native run."""
    return (_rollout if case.category in AGENT else _question)(case, played, form)


def _question(case: Case, played: Transcript, form: CallFormat | None) -> list[Panel]:
    (exchange,) = played.exchanges
    system, *_, user = exchange.request.messages
    output = exchange.output
    shown = [
        Panel("system", "System prompt", system["content"]),
        Panel("user", "User", case.row["question"] if form else user["content"]),
        Panel("output", "Raw output", NO_OUTPUT if output is None else output),
    ]
    if case.category in SPECIAL:
        return [*shown, Panel("expected", "Must contain each of", "\n".join(questions.required_texts(case)))]
    officially, strictly = questions.readings(case, output or "", form)
    answers = [render(strict.gold_calls(answer, case.row["function"])) for answer in case.answers]
    shown += [
        Panel("call", "Calls, as officially read", render(officially) if isinstance(officially, list) else "(none)"),
        Panel("expected", "Expected", "\nor\n".join(answers)),
        diff_panel(questions.pairing(case, strictly), "Argument by argument, strictly compared"),
    ]
    if note := _STRICT_NOTES.get(played.verdict.reason):
        shown.append(Panel("note", "Official and strict rules differ", note))
    return shown


def _rollout(case: Case, played: Transcript, form: CallFormat | None) -> list[Panel]:
    details = played.verdict.details
    with_user = case.category == "agent_multi_turn"
    shown = []
    if first := next((turn.request for turn in played.exchanges if turn.request.speaker == "model"), None):
        system, user = first.messages
        shown.append(Panel("system", "System prompt", system["content"]))
        if not form:
            shown.append(Panel("system", "First prompt, with the APIs", user["content"]))
    question = case.row["question"]
    shown.append(Panel("expected", _GOAL, question) if with_user else Panel("user", "User", question))
    replies = iter(details.get("replies", ()))
    executed = []
    for turn in played.exchanges:
        by_user = turn.request.speaker == "user"
        title = "Simulated user" if by_user else "Agent"
        if turn.output is None:
            shown.append(Panel("note", title, NO_OUTPUT))
            continue
        shown.append(Panel("user" if by_user else "assistant", title, turn.output))
        if not by_user and (reply := next(replies)) is not None:
            shown.append(Panel("tool", "Execution", reply))
            executed.append(turn.output)
    if ending := details.get("ending"):
        shown.append(
            Panel("note", "How it ended", f"{_ENDINGS[ending]} Process accuracy: {details['process_acc']:.3f}.")
        )
    calls = _calls(case, executed, form)
    if pairings := [
        pair_up(calls, [call for step in path for call in milestone_calls(step)]) for path in case.milestones
    ]:
        title, refused = "Argument by argument, against the milestones", details.get("refused", {})
        shown.append(diff_panel(questions.nearest(pairings), title, lambda call: refused.get(repr(call))))
    if state := details.get("end_state"):
        shown.append(Panel("call", "End state reached", state))
    return [
        *shown,
        Panel("expected", "Milestones", "\nor\n".join("\n".join(path) for path in case.milestones)),
        Panel("expected", "Expected end state", json.dumps(case.gold, ensure_ascii=False, indent=1)),
    ]


def _calls(case: Case, messages: Iterable[str], form: CallFormat | None) -> list[Call]:
    calls = []
    for message in messages:
        with suppress(FormatError):
            calls += form.parse(message, native.tools(case)).calls if form else decode_message(message.strip())
    return calls[:_MAX_CALLS]
