"""Playing a conversation: every turn starts from the ground truth's history, whatever the model did before."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tooluse1.calls import CallSyntax
from tooluse1.calls.tool import toolbox
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.suites.tooltalk import prompts
from tooluse1.suites.tooltalk.attempts import attempts, native_attempts
from tooluse1.suites.tooltalk.data import Conversation, Data, Step
from tooluse1.suites.tooltalk.execution import execute, world_before

MAX_NEW_TOKENS = 512
MAX_CALLS = 20
"""In one turn. Upstream has no limit, so a model can loop for ever there."""


@dataclass(slots=True)
class PlayedTurn:
    outputs: list[tuple[str | None, list[Step]]] = field(default_factory=list)
    """Each raw output, with the calls that it made."""

    @property
    def steps(self) -> list[Step]:
        return [step for _, steps in self.outputs for step in steps]

    @property
    def overflowed(self) -> bool:
        return any(output is None for output, _ in self.outputs)


def converse(
    data: Data,
    conversation: Conversation,
    system: str,
    tools: Sequence[Mapping[str, Any]] = (),
    syntax: CallSyntax | None = None,
) -> Generator[ChatRequest, str | None, list[PlayedTurn]]:
    """Returns one entry per assistant turn. Those after a prompt that outgrew the context stay empty."""
    played = [PlayedTurn() for _ in conversation.turns]
    offered = toolbox(tools) if syntax else {}
    history: list[Message] = [{"role": "system", "content": system}]
    for index, turn in enumerate(conversation.turns):
        history.append({"role": "user", "content": turn.user})
        messages, world, left = list(history), None, MAX_CALLS
        while left:
            output = yield ChatRequest(list(messages), MAX_NEW_TOKENS, tools=tools)
            steps: list[Step] = []
            played[index].outputs.append((output, steps))
            if output is None:
                return played
            tried, served = native_attempts(output, syntax, offered) if tools else (attempts(output), [])
            for name, arguments in tried[:left]:
                world = world or world_before(data, conversation, index)
                steps.append(execute(data, world, name, arguments))
            if not steps:
                break
            messages += prompts.step_messages(steps, bool(tools), len(messages), served)
            left -= len(steps)
        for step in turn.gold:
            history += prompts.step_messages([step], bool(tools), len(history))
        history.append({"role": "assistant", "content": turn.answer})
    return played


def play_again(
    data: Data,
    conversation: Conversation,
    outputs: Iterable[str | None],
    tools: Sequence[Mapping[str, Any]] = (),
    syntax: CallSyntax | None = None,
) -> list[PlayedTurn] | None:
    """What recorded outputs do, or None if they are too few for the conversation."""
    dialogue = converse(data, conversation, "", tools, syntax)
    try:
        next(dialogue)
        for output in outputs:
            dialogue.send(output)
    except StopIteration as stop:
        return stop.value
    return None
