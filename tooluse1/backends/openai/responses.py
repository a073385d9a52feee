"""Reading what servers send back: completions, and errors in their many shapes."""

import json
import re
from dataclasses import dataclass
from typing import Any

from tooluse1.backends.openai import tool_calls
from tooluse1.calls.formats import served
from tooluse1.core.backend import Reply
from tooluse1.core.episodes import ChatRequest

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length"
    r"|longer than the (model's context|maximum model)"
    r"|exceeds? (the )?(model's )?(available |maximum )?(context|model length)|prompt is too long"
    r"|`inputs` tokens \+ `max_new_tokens` must be|context length is only"
    r"|prompt has \d+ tokens, but",
    re.I,
)
_CONTEXT_SIZE = re.compile(r"context length (?:is|of) (?:only )?(\d{1,9})")
_PROMPT_SIZE = re.compile(r"(\d{1,9}) (?:in the messages|input tokens|tokens from the input)")
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecognized|unknown|unexpected|not permitted|not allowed|only the default|deprecated",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Refusal:
    status: int
    message: str
    text: str
    """The message with its code, type and parameter: what is searched."""

    def names(self, field: str) -> bool:
        return re.search(rf"\b{field}\b", self.text) is not None

    @property
    def unsupported(self) -> bool:
        return _UNSUPPORTED.search(self.text) is not None

    @property
    def overflow(self) -> bool:
        return self.status in (400, 413, 422, 500) and _OVERFLOW.search(self.text) is not None

    @property
    def room(self) -> int | None:
        """How many tokens would still fit, when it is only the token limit that overflows the context."""
        context, prompt = _CONTEXT_SIZE.search(self.text), _PROMPT_SIZE.search(self.text)
        left = int(context[1]) - int(prompt[1]) if context and prompt else 0
        return left if left > 0 else None

    @property
    def about_roles(self) -> bool:
        return (
            re.search(r"system (role|message|prompt)|role\W+system|roles? must alternate", self.text, re.I) is not None
        )

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.text

    @property
    def unknown_model(self) -> bool:
        pattern = (
            r"model_not_(found|supported)|\bmodel\b.{0,200}(not found|does not exist)|(unknown|invalid) model|pinned to"
        )
        return self.status in (400, 404) and re.search(pattern, self.text, re.I) is not None


def read_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def read_refusal(status: int, body: bytes) -> Refusal:
    data = read_json(body)
    error = (data.get("error") or data.get("detail") or data) if isinstance(data, dict) else data
    if isinstance(error, list):
        # FastAPI's validation errors. Their `input` echoes our request, which must not be mistaken for the complaint.
        error = "; ".join(f"{item.get('loc', '')} {item.get('msg', item)}" for item in error if isinstance(item, dict))
    if not isinstance(error, dict):
        message = str(error or body.decode(errors="replace"))[:2000]
        return Refusal(status, message, message)
    if status == 200 and type(error.get("code")) is int:
        status = error["code"]
    message = str(error.get("message") or error)[:2000]
    return Refusal(
        status, message, " ".join([message, *(str(error.get(key, "")) for key in ("code", "type", "param"))])
    )


def read_reply(data: Any, request: ChatRequest) -> Reply | None:
    """None when `data` is not a finished completion."""
    try:
        choice = data["choices"][0]
        message = choice["message"]
        finish_reason = str(choice.get("finish_reason") or "stop")
        if finish_reason in ("error", "abort") or not message:
            return None
        text = _text(message.get("content")) or _text(message.get("refusal"))
        text = served.join(text, tool_calls.incoming(message, request))
        reasoning = message.get("reasoning") or message.get("reasoning_content")
    except (KeyError, IndexError, TypeError, AttributeError):
        return None
    return Reply(
        text,
        finish_reason,
        reasoning=reasoning if isinstance(reasoning, str) and reasoning.strip() else None,
        prompt_tokens=_count(data, "usage", "prompt_tokens"),
        completion_tokens=_count(data, "usage", "completion_tokens"),
    )


def thought_unseen(data: Any) -> bool:
    """OpenAI returns no thoughts, but counts them."""
    return bool(_count(data, "usage", "completion_tokens_details", "reasoning_tokens"))


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part.get("text") or part.get("refusal") or "" for part in content)


def _count(data: Any, *keys: str) -> int | None:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if type(data) is int else None
