"""What the model receives: the `json` protocol, or native tool calling."""

import json
import re
from collections.abc import Sequence
from typing import Any

from tooluse1.calls import Call, NativeFormat
from tooluse1.core.episodes import Message
from tooluse1.suites.tooltalk.data import Conversation, Data, Step, Tool

# The conversation's facts follow this text, so that all 78 conversations share it as a prefix.
_INSTRUCTIONS = """\
You can call these tools:
{tools}

To call a tool, reply with one JSON object with the tool's name and its arguments, and nothing else. \
For example, if there were a tool named BookTable, a call to it would be:
{{"name": "BookTable", "arguments": {{"restaurant": "Old Mill", "guests": 4}}}}
You then get the tool's result, and can call another tool. \
When you are done, or need to ask the user something, reply in plain text without a call.

"""
_NATIVE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def _line(tool: Tool, documented: bool) -> str:
    """A plain line, because small models echo JSON schemas."""
    arguments = []
    for name, schema in tool.parameters.items():
        kind = "array of strings" if schema["type"] == "array" else schema["type"]
        facts = [kind if schema["required"] else f"optional {kind}"]
        if "enum" in schema:
            facts.append(" or ".join(schema["enum"]))
        if documented:
            facts.append(schema["description"].rstrip("."))
        arguments.append(f"{name} ({', '.join(facts)})")
    description = f" {tool.description}" if documented else ""
    return f"- {tool.name}:{description} Arguments: {'; '.join(arguments) or 'none'}."


def instructions(data: Data, documented: bool) -> str:
    return _INSTRUCTIONS.format(tools="\n".join(_line(tool, documented) for tool in data.tools.values()))


def native_tools(data: Data, documented: bool) -> list[dict[str, Any]]:
    """Upstream's documents as OpenAI `tools`, with `required` where JSON Schema looks for it."""
    blank = {} if documented else {"description": ""}
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description if documented else "",
                "parameters": {
                    "type": "object",
                    "properties": {
                        name: {key: value for key, value in schema.items() if key != "required"} | blank
                        for name, schema in tool.parameters.items()
                    },
                    "required": [name for name, schema in tool.parameters.items() if schema["required"]],
                },
            },
        }
        for tool in data.tools.values()
    ]


def facts(data: Data, conversation: Conversation) -> str:
    """Upstream's system message, which prints a missing username as None."""
    return data.system_prompt.format_map({"username": None, **conversation.metadata})


def call_text(step: Step) -> str:
    # ASCII escapes, as upstream has them, also keep a model's lone surrogates away from tokenizers.
    return json.dumps({"name": step.tool, "arguments": step.arguments})


def result_text(step: Step) -> str:
    return json.dumps({"response": step.response, "exception": step.exception})


def _safe_name(step: Step) -> str:
    """Servers refuse a history whose tool names break their rules, whoever wrote them."""
    return step.tool if _NATIVE_NAME.fullmatch(step.tool) else "unknown"


def step_messages(steps: Sequence[Step], native: bool, position: int, served: Sequence[Any] = ()) -> list[Message]:
    """One output's calls and their results, as they follow `position` earlier messages.

    `served` holds what a server sent for each call, whose ids and signatures it needs back.
    """
    if native:
        sent = [entry if isinstance(entry, dict) else None for entry in served] or [None] * len(steps)
        calls = [Call(_safe_name(step), step.arguments or {}, entry) for step, entry in zip(steps, sent, strict=False)]
        return NativeFormat().exchange(calls, [result_text(step) for step in steps], position)
    return [
        message
        for step in steps
        for message in (
            {"role": "assistant", "content": call_text(step)},
            {"role": "user", "content": f"Tool result from {_safe_name(step)}: {result_text(step)}"},
        )
    ]
