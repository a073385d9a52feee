"""Scripted runners whose scores follow from the data alone."""

import json
from collections.abc import Callable
from dataclasses import replace

from tooluse1.core.scoring import Figures
from tooluse1.core.suite import Check, Suite
from tooluse1.suites.tooltalk.data import Conversation, Data, Step
from tooluse1.suites.tooltalk.prompts import call_text

Script = Callable[[Conversation, int], list[Step]]
"""The calls to make in a turn."""


def _gold(conversation: Conversation, turn: int) -> list[Step]:
    return list(conversation.turns[turn].gold)


def _wrong_receiver(conversation: Conversation, turn: int) -> list[Step]:
    return [
        replace(step, arguments={**(step.arguments or {}), "receiver": "nobody"})
        if step.tool == "SendMessage"
        else step
        for step in _gold(conversation, turn)
    ]


def checks(suite: Suite, data: Data) -> list[Check]:
    conversations = list(data.conversations.values())
    accounts = json.loads(data.databases["Account"])

    def run(script: Script, together: bool = False) -> Figures:
        verdicts = {}
        for conversation in conversations:
            outputs = []
            for index, turn in enumerate(conversation.turns):
                calls = [call_text(step) for step in script(conversation, index)]
                outputs += [*(["\n".join(calls)] if together and calls else calls), turn.answer]
            verdicts[suite.unit(conversation.name)] = suite.grade(conversation.name, outputs)
        return suite.summarise(verdicts).overall

    def unasked_action(conversation: Conversation, turn: int) -> list[Step]:
        stranger = next(name for name in accounts if name != conversation.user["username"])
        extra = Step("SendVerificationCode", {"username": stranger, "email": accounts[stranger]["email"]})
        return _gold(conversation, turn) + [extra] * (turn == 0)

    def check(name: str, expected: float, actual: float | None) -> Check:
        return Check(name, expected, -1.0 if actual is None else actual)

    golds = [step for one in conversations for turn in one.turns for step in turn.gold]
    turns = sum(len(one.turns) for one in conversations)
    actions = sum(data.is_action(step.tool) for step in golds)
    unsent = sum(all(step.tool != "SendMessage" for turn in one.turns for step in turn.gold) for one in conversations)
    oracle, misdirected, eager = run(_gold), run(_wrong_receiver), run(unasked_action)
    curious = run(lambda one, turn: [*_gold(one, turn), Step("CurrentWeather", {"location": "Atlantis"})])
    unreadable = run(lambda one, turn: [replace(step, arguments=None) for step in _gold(one, turn)])
    return [
        check("oracle", 1, oracle.score),
        check("oracle: precision", 1, oracle.metrics["precision"]),
        check("oracle: strict success", 1, oracle.metrics["strict_success"]),
        check("oracle, a turn's calls in one output", 1, run(_gold, together=True).score),
        check("never calls", 0, run(lambda one, turn: []).score),
        check("unreadable arguments: recall", 0, unreadable.metrics["recall"]),
        check("an extra look-up each turn", 1, curious.score),
        check("an extra look-up each turn: precision", len(golds) / (len(golds) + turns), curious.metrics["precision"]),
        check("an unasked action", 0, eager.score),
        check(
            "an unasked action: incorrect-action rate",
            len(conversations) / (actions + len(conversations)),
            eager.metrics["incorrect_action_rate"],
        ),
        check("wrong receiver", 1, misdirected.score),
        check("wrong receiver: strict success", unsent / len(conversations), misdirected.metrics["strict_success"]),
    ]
