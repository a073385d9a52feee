"""ToolUse.1's system prompt, and the chat for one case."""

from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats.prompted import FORMATS, PromptedFormat
from tooluse1.calls.tool import Tool
from tooluse1.core.episodes import Message

PROTOCOLS = ("json", "xml", "plain")


_SYSTEM = """\
You are an assistant that can call tools.

{instructions}

Rules:
- When one of the tools below does what the user asks, call it, even for simple arithmetic, conversions and \
translations, unless the user tells you not to.
- Make exactly one call. Copy any text that the user quotes exactly, without the quotation marks.
- When no tool is needed (common knowledge, small talk) or no tool fits, reply in plain text without a call.
- When a required argument is missing and cannot be inferred, do not guess: ask the user for it, without a call.
- Reply in the user's language.

Tools:
{tools}"""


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
    form = call_format(protocol)
    return _SYSTEM.format(instructions=form.instructions(), tools=form.render_tools(tools))


def build_messages(
    tools: Sequence[Tool], history: Sequence[Mapping[str, Any]], user: str, protocol: str
) -> list[Message]:
    """The chat for one case."""
    messages: list[Message] = [{"role": "system", "content": system_prompt(tools, protocol)}]
    for turn in history:
        if turn["role"] == "tool":
            messages.append(call_format(protocol).render_result(turn["name"], turn["content"]))
        elif call := turn.get("call"):
            messages.append({"role": "assistant", "content": render_call(call["name"], call["arguments"], protocol)})
        else:
            messages.append({"role": turn["role"], "content": turn["content"]})
    messages.append({"role": "user", "content": user})
    return messages
