"""A conversation as the audit view shows it, turn by turn."""

from typing import Any

from tooluse1.calls import Call
from tooluse1.core.episodes import Transcript
from tooluse1.core.suite import Panel
from tooluse1.matching.figures import diff_panel, pair_up
from tooluse1.suites.tooltalk.data import Conversation, Data, Step, Turn
from tooluse1.suites.tooltalk.dialogue import MAX_CALLS, PlayedTurn, play_again
from tooluse1.suites.tooltalk.prompts import call_text, result_text
from tooluse1.suites.tooltalk.verdicts import MAX_REJECTED_CHARACTERS, REASONS, metric_calls

_UNCOMPARED = (
    f"Similarity had already rejected {MAX_REJECTED_CHARACTERS:,} characters in this conversation, so only an equal "
    "text could match. Upstream might count this call as a match; the conversation fails either way."
)


def panels(data: Data, conversation: Conversation, replay: Transcript) -> list[Panel]:
    first, details = replay.exchanges[0].request, replay.verdict.details
    shown = [Panel("system", "System prompt", first.messages[0]["content"])]
    # A verdict does not carry the tools' replies, which can be large.
    outputs = (exchange.output for exchange in replay.exchanges)
    played = play_again(data, conversation, outputs, first.tools, replay.call_syntax)
    if played is None:
        raise ValueError("the replay is not a whole conversation")
    for number, parts in enumerate(zip(conversation.turns, played, details["turns"], strict=True), 1):
        shown += _turn(number, *parts)
    counts = (
        "{matches} of {ground_truths} ground-truth calls matched. Calls made: {predictions}. Actions: {actions}, "
        "of which incorrect: {bad_actions}."
    ).format_map(details)
    strict = "yes" if details["strict_success"] else "no"
    return [*shown, Panel("note", "Whole conversation", f"{counts} Strict success: {strict}.")]


def _turn(number: int, turn: Turn, played: PlayedTurn, details: dict[str, Any]) -> list[Panel]:
    label = f"Turn {number}"
    shown = [Panel("user", f"{label}: user", turn.user)]
    calls = iter(details["calls"])
    for output, steps in played.outputs:
        if output is None:
            shown.append(Panel("note", f"{label}: no output", "The prompt outgrew the model's context."))
        else:
            shown.append(Panel("output", f"{label}: model output", output))
        for step in steps:
            shown += _call(number, step, next(calls))
    if details["capped"]:
        shown.append(Panel("note", f"{label}: cut short", f"The turn was ended by its {MAX_CALLS}th call."))
    answered = any(output is not None for output, _ in played.outputs)
    outcomes = {True: "matched; ", False: "not matched; " if answered else ""}
    expected = [
        f"{call_text(step)}\n    {outcomes[matched]}recorded result: {result_text(step)}"
        for step, matched in zip(turn.gold, details["gold_matched"], strict=True)
    ]
    shown.append(Panel("expected", f"{label}: expected calls", "\n".join(expected) or "None."))
    if turn.gold or played.steps:
        made = metric_calls(played.steps)

        def refusal(call: Call) -> str | None:
            errors = [step.exception for other, step in zip(made, played.steps, strict=True) if other == call]
            return errors[0] if errors and all(errors) else None

        title = f"{label}: argument by argument, as written"
        shown.append(diff_panel(pair_up(made, metric_calls(turn.gold)), title, refusal))
    if details["error"]:
        shown.append(Panel("note", f"{label}: error type", REASONS[details["error"]].label))
    return [*shown, Panel("assistant", f"{label}: ground-truth answer, which later turns see", turn.answer)]


def _call(number: int, step: Step, details: dict[str, Any]) -> list[Panel]:
    if details["match"]:
        gold_turn = details["gold_turn"] + 1
        outcome = "matched" if gold_turn == number else f"matched a call of turn {gold_turn}"
    else:
        outcome = "incorrect action" if details["bad_action"] else "failed" if details["failed"] else "not matched"
    shown = [
        Panel("call", f"Turn {number}: call ({outcome})", call_text(step)),
        Panel("tool", f"Turn {number}: result", result_text(step)),
    ]
    if details["uncompared"]:
        shown.append(Panel("note", f"Turn {number}: text not compared", _UNCOMPARED))
    pair = "{argument}, with cosine {cosine:.3f} (needs {threshold})\nmodel:    {predicted}\nexpected: {expected}"
    title = f"Turn {number}: matched only by similarity"
    return shown + [Panel("note", title, pair.format_map(texts)) for texts in details["similar"]]
