"""The audit view: a question with its output and gold answer, or a rollout as the conversation that it was."""

import json

from tooluse1.episodes import Replay
from tooluse1.matching.audit import diff_panel
from tooluse1.suites.acebench import questions, strict
from tooluse1.suites.acebench.data import AGENT, SPECIAL, Case
from tooluse1.suites.acebench.parse import render
from tooluse1.suites.base import Panel

NO_OUTPUT = "(no output: the prompt outgrew the context)"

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


def panels(case: Case, played: Replay) -> list[Panel]:
    return _rollout(case, played) if case.category in AGENT else _question(case, played)


def _question(case: Case, played: Replay) -> list[Panel]:
    (exchange,) = played.exchanges
    system, user = exchange.request.messages
    output = exchange.output
    shown = [
        Panel("system", "System prompt", system["content"]),
        Panel("user", "User", user["content"]),
        Panel("output", "Raw output", NO_OUTPUT if output is None else output),
    ]
    if case.category in SPECIAL:
        return [*shown, Panel("expected", "Must contain each of", "\n".join(questions.required_texts(case)))]
    officially, strictly = questions.readings(case, output or "")
    answers = [render(strict.gold_calls(answer, case.row["function"])) for answer in case.answers]
    shown += [
        Panel("call", "Calls, as officially read", render(officially) if isinstance(officially, list) else "(none)"),
        Panel("expected", "Expected", "\nor\n".join(answers)),
        diff_panel(questions.pairing(case, strictly), "Argument by argument, strictly compared"),
    ]
    if note := _STRICT_NOTES.get(played.verdict.reason):
        shown.append(Panel("note", "Official and strict rules differ", note))
    return shown


def _rollout(case: Case, played: Replay) -> list[Panel]:
    details = played.verdict.details
    with_user = case.category == "agent_multi_turn"
    shown = []
    if first := next((turn.request for turn in played.exchanges if turn.request.speaker == "model"), None):
        system, user = first.messages
        shown += [
            Panel("system", "System prompt", system["content"]),
            Panel("system", "First prompt, with the APIs", user["content"]),
        ]
    question = case.row["question"]
    shown.append(Panel("note", "The simulated user's goal", question) if with_user else Panel("user", "User", question))
    replies = iter(details.get("replies", ()))
    for turn in played.exchanges:
        text = NO_OUTPUT if turn.output is None else turn.output
        if turn.request.speaker == "user":
            shown.append(Panel("user", "Simulated user", text))
            continue
        shown.append(Panel("assistant", "Agent", text))
        if (reply := next(replies)) is not None:
            shown.append(Panel("tool", "Execution", reply))
    if ending := details.get("ending"):
        shown.append(
            Panel("note", "How it ended", f"{_ENDINGS[ending]} Process accuracy: {details['process_acc']:.3f}.")
        )
    return [
        *shown,
        Panel("expected", "Milestones", "\nor\n".join("\n".join(path) for path in case.milestones)),
        Panel("expected", "Expected end state", json.dumps(case.gold, ensure_ascii=False, indent=1)),
    ]
