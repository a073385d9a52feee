"""ACEBench's cases as native tool calling poses them: JSON Schema tools, and a conversation of real messages.

The system prompts are ours. They keep the official rules and drop the call format and the list of APIs.
"""

import re
from collections.abc import Mapping
from typing import Any

from tooluse1.calls import CallSyntax, NativeFormat, Tool
from tooluse1.core.episodes import Message
from tooluse1.suites.acebench import prompts
from tooluse1.suites.acebench.data import SPECIAL, Case, Language

_TEXTS = {
    "en": {
        "task": "You are an assistant that can call tools. Call the tools that the user's last message needs, all in "
        "one turn.",
        "values": "Pass an optional parameter only if the user gave its value. Where a parameter's description sets "
        "no format, keep the user's own words.",
        "profile": "Values may also come from the user's profile:",
        "steps": "You are an assistant that can call tools. Carry out the user's task one call at a time, and let each "
        'result decide the next step. When the task is done, reply "finish conversation".',
        "dialogue": "You are an assistant that can call tools. Call one when you have all that it needs, and otherwise "
        "ask the user. Never answer in the user's place.",
    },
    "zh": {
        "task": "你是一个可以调用工具的助手。请在一轮中调用用户最后一条消息所需的全部工具。",
        "values": "可选参数只在用户给出取值时才传入。参数说明没有规定格式时，沿用用户的原话。",
        "profile": "参数取值也可以来自用户的资料：",
        "steps": "你是一个可以调用工具的助手。请逐次调用工具来完成用户的任务，根据每次的结果决定下一步。"
        '任务完成后，回复"finish conversation"。',
        "dialogue": "你是一个可以调用工具的助手。信息齐全时调用工具，否则向用户询问。不要替用户作答。",
    },
}
_TYPES = {"dict": "object", "list": "array", "float": "number", "bool": "boolean"}
_SPEAKER = re.compile(r"^(user|system):", re.MULTILINE)
_SET_PHRASES = re.compile(r"^2\.? (.*?)\s*\{time\}", re.MULTILINE | re.DOTALL)
# The paragraph on the call format, and a clause on it in the airline's rules.
_CALL_FORMAT = re.compile(r"^.*[:：]\n.*[:：] ?\[ApiName.*\n|[,，][^,，\n]*\[ApiName.*", re.MULTILINE)
_EARLIER_CALLS = CallSyntax(shape="python", open="<calls>")
_DONE = '{"status": "success"}'


def tools(case: Case) -> list[Tool]:
    """Some rows keep a function's schema under `arguments`, and one lists a function twice."""
    found: dict[str, Tool] = {}
    for function in case.row["function"]:
        schema = function.get("parameters") or function.get("arguments") or function.get("_arguments") or {}
        arguments: dict[str, Any] = {"properties": {}} | _json_schema(schema) | {"type": "object"}
        found.setdefault(function["name"], Tool.from_schema(function["name"], function["description"], arguments))
    return list(found.values())


def _json_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """With JSON Schema's names for Python's types, and the `items` that servers ask of every array."""
    converted = dict(schema)
    if "type" in schema:
        converted["type"] = _TYPES.get(schema["type"], schema["type"])
    if "properties" in schema:
        converted["properties"] = {name: _json_schema(part or {}) for name, part in schema["properties"].items()}
    if "items" in schema or converted.get("type") == "array":
        converted["items"] = _json_schema(schema.get("items") or {})
    if "required" in schema:
        converted["required"] = list(dict.fromkeys(schema["required"]))
    return converted


def question_messages(language: Language, case: Case) -> list[Message]:
    texts, row = _TEXTS[language.code], case.row
    parts = [f"{texts['task']} {texts['values']}"]
    if case.category in SPECIAL:
        parts += _SET_PHRASES.findall(language.template("SYSTEM_PROMPT_FOR_SPECIAL_DATA"))
    if "profile" in row:
        parts.append(f"{texts['profile']}\n{row['profile']}")
    messages: list[Message] = [{"role": "system", "content": "\n\n".join(filter(None, [*parts, row.get("time")]))}]
    _, *pieces = _SPEAKER.split(row["question"])
    for speaker, text in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        earlier = _EARLIER_CALLS.parse(_EARLIER_CALLS.open + text) if speaker == "system" and text[:1] == "[" else None
        if earlier and earlier.calls and not earlier.malformed:
            # The data has no results, only the assistant's account of them, which follows.
            messages += NativeFormat().exchange(earlier.calls, [_DONE] * len(earlier.calls), len(messages))
        else:
            messages.append({"role": "user" if speaker == "user" else "assistant", "content": text})
    return messages


def agent_prompt(language: Language, case: Case) -> str:
    texts = _TEXTS[language.code]
    if case.category != "agent_multi_turn":
        return f"{texts['steps']} {texts['values']}"
    return f"{texts['dialogue']} {texts['values']}\n\n{_CALL_FORMAT.sub('', prompts.domain_rules(language, case))}"
