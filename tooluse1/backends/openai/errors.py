"""Reading a server's error, in its many shapes. Codes and fields are searched together with the wording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tooluse1.backends.openai.endpoint import read_json

_MAX_TEXT = 4000
_MAX_DEPTH = 8
# Gateways nest the provider's error. Other keys, such as FastAPI's `input`, echo our own request.
_NESTING = ("error", "errors", "detail", "details", "metadata", "raw", "innererror", "inner_error", "cause", "message")
_LABELS = ("code", "type", "param", "status", "reason", "loc", "msg")


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.I)


_TRANSIENT = _pattern(
    r"out of memory|\boom\b|overloaded|rate.?limit|timed? ?out|deadline|temporar|unavailable|crashed|unloaded",
    r"insufficient.(system.)?resource|internal.(server.)?error",
    r"context size has been exceeded",  # llama.cpp's shared cache is full: it is not about this prompt.
)
_OVERFLOW = _pattern(
    r"(exceed|overflow|longer than|larger than|greater than|too (long|large|many)|not fit).{0,80}context",
    r"context.{0,40}(exceed|overflow|too (small|short))|max(imum)?.(context|prompt|model|input|sequence).len",
    r"context.(length|window|size) (is|of) only|(prompt|input)( length)? is too long|exceeds? .{0,30}model length",
    r"(input|prompt).token.{0,40}exceed|`inputs` tokens \+|`inputs` must have less|prompt has \d+ tokens, but",
    r"reduce the length of the (messages|prompt|input)|range of input length|exceeded model token limit",
)
_CONTEXT_SIZE = _pattern(r"context (?:length|size|window|limit) (?:is |of |\()?(?:only )?(\d{1,9})")
_PROMPT_SIZE = _pattern(r"(\d{1,9}) (?:in the messages|in your prompt|input tokens|tokens from the in|of text input)")
_UNSUPPORTED = _pattern(
    r"unsupported|not support|unrecognized|unknown|unexpected|not permitted|not allowed|only the default|deprecated"
)
_NO_TOOLS = _pattern(
    r"not support (tools|tool.(use|call)|function.call)|(tool.use|(tool|function).calling|tools) (is|are) not "
    r"(supported|enabled)|requires --(jinja|enable-auto-tool-choice)|no endpoints found that support tool"
)
_UNKNOWN_MODEL = _pattern(
    r"model_not_(found|supported)|\bmodel\b.{0,200}(not found|does not exist)|(unknown|invalid) model|pinned to"
)
_ROLES = _pattern(r"(system|developer).(role|message|prompt|instruction)|role\W+system|roles? must alternate")
_REFUSALS = {
    "parser": _pattern(
        r"((pars(e|ing)|malformed).{0,30}|invalid.|unexpected.)(tool|function).?call|tool_use_failed|output_parse_failed",
        r"failed to parse input|does not match the expected .{0,40}format|(tool|function).?call.{0,40}pars(e|ing)",
    ),
    "filter": _pattern(
        r"content.?(filter|policy|management)|responsible.?ai|moderation|flagged|guardrail|safety|prohibited",
        r"recitation|blocklist|\bspii\b|^(sensitive|refusal)$|data.?inspection",
    ),
    "output_limit": _pattern(r"(output|token).limit.{0,20}reached|reached.{0,30}(output|token).limit"),
}


def refusal_cause(text: str) -> str | None:
    """The key of `core.refusals.CAUSES` that an error or a finish reason names."""
    return next((cause for cause, pattern in _REFUSALS.items() if pattern.search(text)), None)


@dataclass(frozen=True, slots=True)
class ServerError:
    status: int
    message: str
    text: str
    """The message with its codes and nested causes: what is searched."""
    output: str | None = None
    """What the model wrote, if the error carries it."""

    def names(self, field: str) -> bool:
        return re.search(rf"\b{field}\b", self.text) is not None

    @property
    def unsupported(self) -> bool:
        return _UNSUPPORTED.search(self.text) is not None

    @property
    def transient(self) -> bool:
        """Whether it is about the server's state, whatever the status says."""
        return self.status in (408, 409, 429) or _TRANSIENT.search(self.text) is not None

    @property
    def cause(self) -> str | None:
        """Why the request was refused for its content, if the server says that it was."""
        cause = refusal_cause(self.text)
        # A parser's error quotes the model's output, which may hold any words.
        if cause == "parser":
            return cause if self.status != 429 else None
        return cause if self.status < 500 and not self.transient else None

    @property
    def garbled_output(self) -> str | None:
        """llama.cpp answers an output that is not valid UTF-8 with an error that quotes it."""
        found = re.match(r"Failed to parse input at pos \d+: (.*)", self.message, re.S)
        return found[1] if found and "\ufffd" in found[1] else None

    @property
    def overflow(self) -> bool:
        return not self.transient and self.cause != "parser" and _OVERFLOW.search(self.text) is not None

    @property
    def room(self) -> int | None:
        """The context's size less the prompt's, if it gives both. vLLM's is an upper bound."""
        context, prompt = _CONTEXT_SIZE.search(self.text), _PROMPT_SIZE.search(self.text)
        return int(context[1]) - int(prompt[1]) if context and prompt else None

    @property
    def about_roles(self) -> bool:
        return _ROLES.search(self.text) is not None

    @property
    def no_tools(self) -> bool:
        return _NO_TOOLS.search(self.text) is not None

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or re.search("insufficient_quota|credit balance is too low", self.text) is not None

    @property
    def unknown_model(self) -> bool:
        return self.status in (400, 404) and _UNKNOWN_MODEL.search(self.text) is not None


def read_error(status: int, data: Any) -> ServerError:
    """`data` is the parsed body, or its text if it is not JSON."""
    fields = list(_fields(data, "message", 0))
    if status < 300:
        codes = (value for key, value in fields if key == "code" and type(value) is int and 400 <= value < 600)
        status = next(codes, status)
    words = [(key, str(value)[:_MAX_TEXT]) for key, value in fields if key != "failed_generation"]
    message = "; ".join(text for key, text in words if key in (*_NESTING, "loc", "msg")) or str(data)[:_MAX_TEXT]
    output = next((value for key, value in fields if key == "failed_generation" and isinstance(value, str)), None)
    text = " ".join(text for _, text in words) or message
    return ServerError(status, message[:_MAX_TEXT], text[: 2 * _MAX_TEXT], output)


def _fields(node: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > _MAX_DEPTH or not node:
        return
    if isinstance(node, str) and isinstance(nested := read_json(node), dict | list):
        node = nested
    if isinstance(node, list):
        for item in node[:20]:
            yield from _fields(item, key, depth + 1)
    elif isinstance(node, dict):
        for name, value in node.items():
            if name in _NESTING:
                yield from _fields(value, name, depth + 1)
            elif value and name in (*_LABELS, "failed_generation"):
                yield name, value
    else:
        yield key, node
