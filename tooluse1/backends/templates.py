"""Turns messages into prompt tokens with the checkpoint's own chat template."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from tooluse1.core.episodes import Message
from tooluse1.core.errors import InputError

TEMPLATE_DATE = datetime(2026, 1, 1, 12)
"""What a template gets for "now", so that a prompt is the same on every day."""


def _fixed_clock() -> str:
    """A macro that shadows `strftime_now`. Template variables cannot, as transformers passes only plain data."""
    fields = {f"%{letter}": TEMPLATE_DATE.strftime(f"%{letter}") for letter in "aAbBcdDeFGHIjmMpRSTuUVwWxXyYzZ"}
    fields |= {f"%-{letter}": str(int(fields[f"%{letter}"])) for letter in "dHIjmMS"}
    filters = "".join(f" | replace({field!r}, {value!r})" for field, value in fields.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}\n"


class ChatTemplate:
    def __init__(self, tokenizer: Any, thinking: bool) -> None:
        source = tokenizer.get_chat_template()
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

    def encode(self, messages: Sequence[Message]) -> list[int]:
        return self._tokenizer.encode(self._render(self._adapt(messages)), add_special_tokens=False)

    def _render(self, messages: Sequence[Message]) -> str:
        return self._tokenizer.apply_chat_template(
            list(messages), chat_template=self._source, tokenize=False, add_generation_prompt=True, **self._variables
        )

    def _shows(self, messages: list[Message]) -> bool:
        """A template may refuse a role, or drop it without a word."""
        try:
            text = self._render(messages)
        except Exception:  # a template is a program, and may fail in any way
            return False
        return all(message["content"] in text for message in messages)

    def _adapt(self, messages: Sequence[Message]) -> list[Message]:
        """Fold what the template cannot take into the neighbouring turn, joined by a blank line."""
        adapted: list[Message] = []
        folding = False
        for message in messages:
            role = message["role"]
            if role == "system" and adapted and not self._takes_late_system:
                role = "assistant"  # a simulated user is shown its own earlier words as system messages
            if is_folded := role == "system" and not self.has_system_role:
                role = "user"
            if adapted and adapted[-1]["role"] == role and (folding or not self._takes_repeated_roles):
                adapted[-1] = {"role": role, "content": f"{adapted[-1]['content']}\n\n{message['content']}"}
            else:
                adapted.append({**message, "role": role})
            folding = is_folded
        return adapted
