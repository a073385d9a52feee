"""Turns messages into prompt tokens with the checkpoint's own chat template."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from tooluse1.backends.roles import fold_roles
from tooluse1.calls.call import Call
from tooluse1.calls.formats import json_values
from tooluse1.calls.syntax.discovery import NoNativeToolsError, ToolSupport, tool_support
from tooluse1.core.episodes import Message
from tooluse1.core.errors import InputError
from tooluse1.core.text import well_formed

TEMPLATE_DATE = datetime(2026, 1, 1, 12)
"""What a template gets for "now", so that a prompt is the same on every day."""


def _fixed_clock() -> str:
    """A macro that shadows `strftime_now`. Template variables cannot, as transformers passes only plain data."""
    fields = {f"%{letter}": TEMPLATE_DATE.strftime(f"%{letter}") for letter in "aAbBcdDeFGHIjmMpRSTuUVwWxXyYzZ"}
    fields |= {f"%-{letter}": str(int(fields[f"%{letter}"])) for letter in "dHIjmMS"}
    filters = "".join(f" | replace({field!r}, {value!r})" for field, value in fields.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}\n"


class ChatTemplate:
    """A tokenizer's chat template, with each conversation put into the form that it takes.

    Args:
        tokenizer: A transformers tokenizer.
        thinking: Whether to ask the model to think.
        native_tools: Whether requests will carry `tools`. A template that cannot take them raises `InputError`.
    """

    def __init__(self, tokenizer: Any, thinking: bool, native_tools: bool = False) -> None:
        self.support = tool_support(tokenizer) if native_tools else None
        source = tokenizer.get_chat_template(tools=[{}] if native_tools else None)
        self.digest = "sha256:" + hashlib.sha256(source.encode()).hexdigest()
        self._source = _fixed_clock() + source if "strftime_now" in source else source
        self._tokenizer = tokenizer
        # Templates differ in what they call the switch, and ignore the name they do not know.
        self._variables = {"enable_thinking": thinking, "thinking": thinking}
        system, user = {"role": "system", "content": "probe-system"}, {"role": "user", "content": "probe-user"}
        self.has_system_role = self._shows([system, user])
        again = {"role": "user", "content": "probe-again"}
        self._takes_repeated_roles = self._shows([user, again])
        self._takes_late_system = self._shows([user, system, again])
        if not self.has_system_role and not self._shows([user]):
            raise InputError(
                "no_chat_template", "The chat template fails on a single user message. Correct chat_template.jinja."
            )

    def render(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] = ()) -> str:
        """The prompt as text. Raises `TemplateError` if the template refuses this conversation."""
        if self.support:
            messages = list(_with_calls(messages, self.support))
        elif tools:
            raise InputError("invalid_option", "This backend was opened without tools. Open it with native_tools=True.")
        folded = fold_roles(
            messages,
            system_role=self.has_system_role,
            late_system=self._takes_late_system,
            repeated_roles=self._takes_repeated_roles,
        )
        try:
            return well_formed(self._render(folded, tools))
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
            raise TemplateError(str(error)) from error

    def encode(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] = ()) -> list[int]:
        return self._tokenizer.encode(self.render(messages, tools), add_special_tokens=False)

    def stop_tokens(self, answer_ends: Sequence[int]) -> list[int]:
        """The tokens that end an answer, and the one that ends a turn of native calls."""
        mark = self.support and self.support.call_end
        call_end = self._tokenizer.encode(mark, add_special_tokens=False) if mark else []
        return sorted({*answer_ends, *call_end}) if len(call_end) == 1 else list(answer_ends)

    def settings(self) -> dict[str, Any]:
        """What a results file says of the template."""
        found: dict[str, Any] = {
            "chat_template_hash": self.digest,
            "system_prompt": "system role" if self.has_system_role else "folded into the first user turn",
            "template_date": TEMPLATE_DATE.date().isoformat(),
        }
        if self.support:
            return found | {"call_syntax": self.support.syntax.to_json()}
        try:
            tool_support(self._tokenizer)
        except NoNativeToolsError:
            return found | {"native_tools_supported": False}
        return found | {"native_tools_supported": True}

    def _render(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] = ()) -> str:
        # A template that is only for tool use may loop over `tools` without looking.
        offered = list(tools) if tools or self._needs_tools else None
        return self._tokenizer.apply_chat_template(
            list(messages),
            tools=offered,
            chat_template=self._source,
            tokenize=False,
            add_generation_prompt=True,
            **self._variables,
        )

    @property
    def _needs_tools(self) -> bool:
        return self.support is not None and self.support.needs_tools

    def _shows(self, messages: list[Message]) -> bool:
        """A template may refuse a role, or drop it without a word."""
        try:
            text = self._render(messages)
        except Exception:  # a template is a program, and may fail in any way
            return False
        return all(message["content"] in text for message in messages)


def _with_calls(messages: Sequence[Message], support: ToolSupport) -> Iterator[Message]:
    """Earlier calls and results, from OpenAI's shape to the one that the template takes."""
    names: dict[Any, str] = {}
    waiting: list[Message] = []
    for message in messages:
        message = {**message, "content": message.get("content") or ""}
        if entries := message.pop("tool_calls", None):
            calls = [_call(entry["function"]) for entry in entries]
            names |= {entry.get("id"): call.name for entry, call in zip(entries, calls, strict=True)}
            if support.writer:
                yield message | {"content": f"{message['content']}\n{support.writer(calls)}".lstrip()}
                continue
            entries = [_entry(entry, call, support) for entry, call in zip(entries, calls, strict=True)]
            if not support.several_calls:  # Each further call gets a turn of its own, just before its result.
                entries, waiting = entries[:1], entries[1:]
            yield message | {"tool_calls": entries}
        elif message["role"] == "tool":
            call_id = message.get("tool_call_id")
            if own := [entry for entry in waiting if entry.get("id") == call_id]:
                yield {"role": "assistant", "content": "", "tool_calls": own[:1]}
            named = {"name": names.get(call_id, "")} | message
            yield named if support.tool_role else {"role": "user", "content": message["content"]}
        else:
            yield message


def _call(function: Mapping[str, Any]) -> Call:
    arguments = function.get("arguments")
    return Call(function["name"], (json_values.decode(arguments) if isinstance(arguments, str) else arguments) or {})


def _entry(entry: Message, call: Call, support: ToolSupport) -> Message:
    arguments = json.dumps(call.arguments, ensure_ascii=False) if support.string_arguments else call.arguments
    return {**entry, "function": {"name": call.name, "arguments": arguments}}
