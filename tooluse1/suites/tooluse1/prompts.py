"""ToolUse.1's system prompt, and the chat for one case."""

from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.calls.formats.prompted import FORMATS, PromptedFormat
from tooluse1.calls.tool import Tool
from tooluse1.core.episodes import Message
from tooluse1.core.suite import NATIVE

PROTOCOLS = ("json", "xml", "plain")


_OPENING = "You are an assistant that can call tools."
_RULES = """\
Rules:
- When one of {the_tools} does what the user asks, call it, even for simple arithmetic, conversions and \
translations, unless the user tells you not to.
- Make exactly one call. Copy any text that the user quotes exactly, without the quotation marks.
- When no tool is needed (common knowledge, small talk) or no tool fits, reply in plain text without a call.
- When a required argument is missing and cannot be inferred, do not guess: ask the user for it, without a call.
- Reply in the user's language."""


def call_format(protocol: str) -> PromptedFormat:
    if protocol not in FORMATS:
        raise ValueError(f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    return FORMATS[protocol]


def render_call(name: str, arguments: Mapping[str, Any], protocol: str) -> str:
    """A call as `protocol` writes it.

    >>> render_call("get_time", {"timezone": "UTC"}, "plain")
    'TOOL get_time | timezone=UTC'
    """
    return call_format(protocol).render_call(Call(name, arguments))


def system_prompt(tools: Sequence[Tool], protocol: str) -> str:
    """A native run keeps the rules, and leaves the call format and the list of tools to the chat template."""
    if protocol == NATIVE:
        return f"{_OPENING}\n\n{_RULES.format(the_tools='the tools')}"
    form, rules = call_format(protocol), _RULES.format(the_tools="the tools below")
    return f"{_OPENING}\n\n{form.instructions()}\n\n{rules}\n\nTools:\n{form.render_tools(tools)}"


def build_messages(
    tools: Sequence[Tool], history: Sequence[Mapping[str, Any]], user: str, protocol: str
) -> list[Message]:
    """The chat for one case."""
    messages: list[Message] = [{"role": "system", "content": system_prompt(tools, protocol)}]
    for index, turn in enumerate(history):
        if protocol == NATIVE and (call := turn.get("call")):
            result = history[index + 1]["content"]
            messages += NativeFormat().exchange([Call(call["name"], call["arguments"])], [result], len(messages))
        elif protocol == NATIVE and turn["role"] == "tool":
            continue
        elif turn["role"] == "tool":
            messages.append(call_format(protocol).render_result(turn["name"], turn["content"]))
        elif call := turn.get("call"):
            messages.append({"role": "assistant", "content": render_call(call["name"], call["arguments"], protocol)})
        else:
            messages.append({"role": turn["role"], "content": turn["content"]})
    messages.append({"role": "user", "content": user})
    return messages
