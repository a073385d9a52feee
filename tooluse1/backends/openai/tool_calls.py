"""Tools and calls on the wire: names that every server takes, and what a server needs back on later turns."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tooluse1.core.episodes import ChatRequest, Message

# OpenAI's rule, with Gemini's on the first character.
_PORTABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_DETAILS = "reasoning_details"
"""Where OpenRouter puts thought signatures: on the message. They are recorded with its first call."""
SIGNATURE = "thought_signature"
REASONING = "reasoning_content"
# The value that Google documents for a call that the model did not make itself.
_NO_SIGNATURE = {"google": {SIGNATURE: "skip_thought_signature_validator"}}


def wire_names(request: ChatRequest) -> dict[str, str]:
    """What is sent for each tool name that servers forbid. No two names get the same one.

    >>> wire_names(ChatRequest([], 8, tools=[{"function": {"name": "math.sum"}}, {"function": {"name": "find"}}]))
    {'math.sum': 'math_sum'}
    """
    called = [call for message in request.messages for call in message.get("tool_calls") or ()]
    names = dict.fromkeys(entry["function"]["name"] for entry in (*request.tools, *called))
    taken = {name for name in names if _PORTABLE.fullmatch(name)}
    mapped = {}
    for name in [name for name in names if name not in taken]:
        sent = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)
        if sent in taken or not _PORTABLE.fullmatch(sent):
            sent = f"{sent[:55]}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
        taken.add(sent)
        mapped[name] = sent
    return mapped


def outgoing(request: ChatRequest, required: Collection[str] = ()) -> tuple[list[Message], list[dict[str, Any]]]:
    """A request's messages and tools as they are sent. `required` has the fields that the server wants on calls."""
    names = wire_names(request)
    messages = []
    for original in request.messages:
        message = dict(original)
        if message["role"] == "tool" and message.get("name") in names:
            message["name"] = names[message["name"]]
        if message.get("tool_calls"):
            calls = message["tool_calls"] = [_renamed(call, names) for call in message["tool_calls"]]
            if _DETAILS in calls[0]:
                message[_DETAILS] = calls[0].pop(_DETAILS)
            if SIGNATURE in required:
                calls[0].setdefault("extra_content", _NO_SIGNATURE)
            if REASONING in required:
                message.setdefault(REASONING, " ")
        messages.append(message)
    return messages, [_renamed(tool, names) for tool in request.tools]


def incoming(message: Mapping[str, Any], request: ChatRequest) -> Sequence[Mapping[str, Any]]:
    """The calls of a reply's message as they are recorded: as they came, under the suite's own names."""
    calls = message.get("tool_calls") or []
    if not calls and message.get("function_call"):
        calls = [{"type": "function", "function": message["function_call"]}]
    if not request.tools:
        # Nothing goes back in a prompted run, and its extractor reads only these fields.
        functions = [call["function"] for call in calls]
        return [{"type": "function", "function": {k: f.get(k) for k in ("name", "arguments")}} for f in functions]
    names = {sent: name for name, sent in wire_names(request).items()}
    calls = [_renamed(call, names) for call in calls]
    if calls and message.get(_DETAILS):
        calls[0][_DETAILS] = message[_DETAILS]
    return calls


def _renamed(entry: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    function = entry.get("function")
    if isinstance(function, Mapping) and isinstance(name := function.get("name"), str) and name in names:
        return {**entry, "function": {**function, "name": names[name]}}
    return dict(entry)
