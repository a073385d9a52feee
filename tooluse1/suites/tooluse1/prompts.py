"""ToolUse.1's prompts, and a call as each protocol writes it.

Tools are listed as plain lines and the format is shown on a made-up tool with real values: small models echo JSON
schemas and copy placeholders, which would measure the prompt rather than the model.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tooluse1.calls.tool import Tool
from tooluse1.core.episodes import Message

PROTOCOLS = ("json", "xml", "plain")

_FORMATS = {
    "json": "one JSON object with the tool's name and its arguments",
    "xml": "one tool_call block with the tool's name and one parameter tag per argument",
    "plain": "one line with the word TOOL, the tool's name and its arguments",
}

_SYSTEM = """\
You are an assistant that can call tools.

To call a tool, reply with {format}, and nothing else. \
For example, if there were a tool named book_table, a call to it would be:
{example}

Rules:
- When one of the tools below does what the user asks, call it, even for simple arithmetic, conversions and \
translations, unless the user tells you not to.
- Make exactly one call. Copy any text that the user quotes exactly, without the quotation marks.
- When no tool is needed (common knowledge, small talk) or no tool fits, reply in plain text without a call.
- When a required argument is missing and cannot be inferred, do not guess: ask the user for it, without a call.
- Reply in the user's language.

Tools:
{tools}"""


def render_call(name: str, arguments: Mapping[str, Any], protocol: str) -> str:
    if protocol == "json":
        return json.dumps({"name": name, "arguments": dict(arguments)}, ensure_ascii=False)
    if protocol == "xml":
        parameters = "".join(f"<parameter={key}>{value}</parameter>" for key, value in arguments.items())
        return f"<tool_call><function={name}>{parameters}</function></tool_call>"
    if protocol == "plain":
        return " | ".join([f"TOOL {name}", *(f"{key}={value}" for key, value in arguments.items())])
    raise ValueError(f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")


def _describe(tool: Tool) -> str:
    parameters = "; ".join(
        f"{p.name} ({'' if p.required else 'optional '}{p.type}, {p.description})" for p in tool.parameters
    )
    return f"- {tool.name}: {tool.description} Arguments: {parameters}."


def system_prompt(tools: Sequence[Tool], protocol: str) -> str:
    return _SYSTEM.format(
        format=_FORMATS[protocol],
        example=render_call("book_table", {"restaurant": "Old Mill", "guests": 4}, protocol),
        tools="\n".join(map(_describe, tools)),
    )


def build_messages(
    tools: Sequence[Tool], history: Sequence[Mapping[str, Any]], user: str, protocol: str
) -> list[Message]:
    """The chat for one case. Tool results travel as user turns, since many chat templates have no `tool` role."""
    messages: list[Message] = [{"role": "system", "content": system_prompt(tools, protocol)}]
    for turn in history:
        if turn["role"] == "tool":
            messages.append({"role": "user", "content": f"Tool result from {turn['name']}: {turn['content']}"})
        elif call := turn.get("call"):
            messages.append({"role": "assistant", "content": render_call(call["name"], call["arguments"], protocol)})
        else:
            messages.append({"role": turn["role"], "content": turn["content"]})
    messages.append({"role": "user", "content": user})
    return messages
