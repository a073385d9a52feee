"""The chat that a case starts with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from tooluse1.calls import Call, CallFormat, Tool
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.core.suite import NATIVE
from tooluse1.suites.cases import definition
from tooluse1.suites.cases.definition import Case
from tooluse1.suites.cases.mistakes import Mistake, Steps

_SYSTEM_ROLES = ("system", "developer")
_PROMPTED_RULES = "For several calls at once, write one on each line. When no call is needed, reply in plain text."


def system_of(case: Case, default: str) -> str:
    """A case's own system prompt, if it has one, takes the place of the suite's."""
    own = [message.content for message in takewhile(lambda m: m.role in _SYSTEM_ROLES, case.messages)]
    return "\n\n".join(filter(None, [case.system, *own])) if own or case.system is not None else default


def opening(form: CallFormat, system: str, tools: Sequence[dict[str, Any]], max_new_tokens: int) -> ChatRequest:
    """The request before any case's messages."""
    messages = [{"role": "system", "content": system}] if system else []
    if form.name == NATIVE or not tools:
        return ChatRequest(messages, max_new_tokens, tools=tools)
    request = form.request(messages, [Tool.from_openai(tool) for tool in tools], max_new_tokens)
    prompt = f"{request.messages[0]['content']}\n\n{_PROMPTED_RULES}"
    return replace(request, messages=[{"role": "system", "content": prompt}])


def conversation(case: Case, form: CallFormat) -> list[Message]:
    """The messages after the system prompt, with earlier calls and results in this format."""
    found: list[Message] = []
    for index, message in enumerate(case.messages):
        if message.tool_calls:
            calls = [Call(c.function.name, c.function.arguments, {"id": c.id}) for c in message.tool_calls]
            found += exchange(form, message.content, calls, _results(case.messages, index) or [], len(found))
        elif message.role in ("user", "assistant"):
            found.append({"role": message.role, "content": message.content})
    if not case.user:
        return found
    if form.name != NATIVE and case.messages and case.messages[-1].role == "tool":
        # A prompted result is a user's turn too, and many chat templates refuse two in a row.
        return [*found[:-1], {"role": "user", "content": f"{found[-1]['content']}\n\n{case.user}"}]
    return [*found, {"role": "user", "content": case.user}]


def exchange(
    form: CallFormat, said: str, calls: Sequence[Call], results: Sequence[str], position: int
) -> list[Message]:
    """A turn's calls and their results, with what the model said beside the calls."""
    turn, *answers = form.exchange(calls, results, position)
    if said:
        turn = {**turn, "content": "\n".join(filter(None, [said, turn["content"]]))}
    return [turn, *answers]


def _results(messages: Sequence[definition.Message], index: int) -> list[str] | None:
    """The result of each call in a message: by id, or else in order. None unless each has exactly one."""
    calls = messages[index].tool_calls
    answers = list(takewhile(lambda m: m.role == "tool", messages[index + 1 : index + len(calls) + 2]))
    if len(answers) != len(calls):
        return None
    by_id = {answer.tool_call_id: answer.content for answer in answers}
    if len(by_id) == len(calls) and by_id.keys() == {call.id for call in calls}:
        return [by_id[call.id] for call in calls]
    named = all(by_id) and all(call.id for call in calls) and len(by_id) == len(calls)
    return None if named else [answer.content for answer in answers]


def mistakes(case: Case, steps: Steps) -> Iterator[Mistake]:
    """What no chat template or server would take."""
    if not case.user and (not case.messages or case.messages[-1].role not in ("user", "tool")):
        yield Mistake(steps, "has nothing to answer. Give it user, or messages that end with a user's or a tool's.")
    for index, message in enumerate(case.messages):
        at, before = (*steps, "messages", index), case.messages[index - 1] if index else None
        if message.role in _SYSTEM_ROLES and before and before.role not in _SYSTEM_ROLES:
            yield Mistake(at, "is a system message after the start. Move it to the top.")
        elif message.tool_calls and message.role != "assistant":
            yield Mistake(at, "has tool_calls, so its role must be assistant.")
        elif message.tool_calls and _results(case.messages, index) is None:
            yield Mistake(at, "needs one tool message after it for each of its calls, with that call's id.")
        elif message.role == "tool" and not (before and (before.tool_calls or before.role == "tool")):
            yield Mistake(at, "is a tool's result that follows no call. Put a message with tool_calls before it.")
