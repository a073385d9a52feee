"""Reading a completion: its text, its thoughts, and how it ended."""

import re
from typing import Any

from tooluse1.backends.openai import tool_calls
from tooluse1.calls.formats import served, thinking
from tooluse1.calls.formats.extraction import extract_unparsed
from tooluse1.core.backend import Reply
from tooluse1.core.episodes import ChatRequest

ORDINARY_ENDINGS = frozenset(
    ("stop", "length", "tool_calls", "tool_use", "function_call", "eos", "eos_token", "end_turn", "stop_sequence")
)
_CUT = re.compile(r"length|max_\w*tokens|context_window", re.I)
_FAILED = re.compile(r"error|abort|fail|cancel|time.?out|insufficient|overload|unavailable|interrupt", re.I)
_THOUGHT_PARTS = ("thinking", "reasoning", "reasoning_text", "thought")
_EMPTY_BLOCK_TOKENS = 4


def first_choice(data: Any) -> dict[str, Any]:
    choices = data.get("choices") if isinstance(data, dict) else None
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def ending(choice: dict[str, Any]) -> str:
    """The finish reason. A gateway may give an ordinary one beside the provider's own failure."""
    own = choice.get("native_finish_reason")
    if isinstance(own, str) and (failed(own) or "malformed" in own.lower()):
        return own
    reason = str(choice.get("finish_reason") or "stop")[:80]
    return "length" if _CUT.search(reason) else reason


def failed(finish_reason: str) -> bool:
    return _FAILED.search(finish_reason) is not None


def read_reply(data: Any, request: ChatRequest) -> Reply | None:
    """None when `data` is not a chat completion."""
    choice = first_choice(data)
    try:
        message = choice["message"]
        text, thoughts = _content(message.get("content"))
        called = {**message, "tool_calls": message.get("tool_calls") or _calls_elsewhere(data)}
        text = served.join(text or _content(message.get("refusal"))[0], tool_calls.incoming(called, request))
    except (KeyError, TypeError, AttributeError):
        return None
    apart = (message.get(key) for key in ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks"))
    reasoning = next((found for found in (*map(_thought, apart), thoughts) if thinking.is_thought(found)), None)
    return Reply(text, ending(choice), None, reasoning, *usage(data))


def _calls_elsewhere(data: Any) -> list[Any]:
    """Gateways to Anthropic's models may leave calls among the content's parts, or put them in further choices."""
    messages = [choice.get("message") or {} for choice in data["choices"]]
    parts = content if isinstance(content := messages[0].get("content"), list) else []
    calls = [
        {"id": part.get("id"), "type": "function", "function": {"name": part["name"], "arguments": part["input"]}}
        for part in parts
        if part.get("type") == "tool_use"
    ]
    return calls or [call for message in messages[1:] for call in message.get("tool_calls") or ()]


def lost_call(reply: Reply) -> bool:
    """Whether the server says that the model called a tool, and gives no sign of the call."""
    if reply.finish_reason not in ("tool_calls", "tool_use", "function_call"):
        return False
    text, calls = served.split(reply.text or "")
    return not calls and not extract_unparsed(text, {}).malformed


def usage(data: Any) -> tuple[int | None, int | None]:
    """The tokens of the prompt and of the completion."""
    return _count(data, "usage", "prompt_tokens"), _count(data, "usage", "completion_tokens")


def thought_unseen(data: Any) -> bool:
    """OpenAI returns no thoughts, but counts them. Others also count the marks of an empty block, which they return."""
    message = first_choice(data).get("message") or {}
    returned = any(isinstance(message.get(key), str) for key in ("reasoning", "reasoning_content"))
    counted = _count(data, "usage", "completion_tokens_details", "reasoning_tokens") or 0
    return counted > (_EMPTY_BLOCK_TOKENS if returned else 0)


def _content(content: Any) -> tuple[str, str]:
    """The answer and the thoughts in a message's content, which may be a list of parts."""
    if content is None or isinstance(content, str):
        return content or "", ""
    thoughts = [part for part in content if part.get("type") in _THOUGHT_PARTS or part.get("thought") is True]
    text = "".join(part.get("text") or part.get("refusal") or "" for part in content if part not in thoughts)
    return text, _thought(thoughts)


def _thought(node: Any, depth: int = 0) -> str:
    if isinstance(node, dict):
        node = [node.get(key) for key in ("thinking", "reasoning", "text", "summary", "content")]
    if isinstance(node, list) and depth < 4:
        return "".join(_thought(item, depth + 1) for item in node)
    return node if isinstance(node, str) else ""


def _count(data: Any, *keys: str) -> int | None:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if type(data) is int else None
