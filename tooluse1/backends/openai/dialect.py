"""What to send. Servers differ, so this starts from the form that fails loudly and learns from their refusals."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tooluse1.backends.openai import responses, tool_calls
from tooluse1.backends.openai.errors import ServerError
from tooluse1.backends.roles import fold_roles
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest, Message
from tooluse1.core.errors import InputError

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_RESERVED = ("model", "messages", "prompt", "tools", "functions", "stream", "n", "chat_template")
# Fields that change even a greedy model's output, with the value at which they do not.
_STEERING = {
    **dict.fromkeys(("frequency_penalty", "presence_penalty", "min_tokens", "no_repeat_ngram_size"), 0),
    **dict.fromkeys(("repetition_penalty", "repeat_penalty", "num_beams", "best_of"), 1),
    **dict.fromkeys(("logit_bias", "stop", "stop_token_ids", "bad_words", "ignore_eos", "use_beam_search"), None),
    **dict.fromkeys(("grammar", "json_schema", "regex", "ebnf", "structured_outputs", "allowed_token_ids"), None),
    **dict.fromkeys(("guided_json", "guided_regex", "guided_choice", "guided_grammar"), None),
    **dict.fromkeys(("generation_config", "options", "mirostat", "dry_multiplier"), None),
    "response_format": {"type": "text"},
    "tool_choice": "auto",
}
_NO_SYSTEM_ROLE = re.compile(
    r"(system|developer).(role|message|prompt|instruction).{0,40}not (supported|enabled)|support the system role", re.I
)


@dataclass(frozen=True, slots=True)
class Variant:
    """Another way to put a request, for a server that refuses every request without saying why."""

    bare: bool = False
    """Without the switches for thinking."""
    folded: bool = False
    """With the system message in the user's turn."""


class Dialect:
    """Requests to the chat-completions route, and its replies."""

    route = "chat/completions"

    def __init__(
        self, model: str, decoding: Decoding, extra_body: Mapping[str, Any], notify: Callable[[str], None]
    ) -> None:
        _check(extra_body)
        self._model, self._decoding, self._extra, self._notify = model, decoding, dict(extra_body), notify
        self._lock = threading.Lock()
        # Ollama silently ignores the other name, whereas OpenAI says when it wants it.
        self._limit_field = "max_completion_tokens" if extra_body.get("max_completion_tokens") else "max_tokens"
        self._fixed_limit = self._extra.get("max_completion_tokens") or self._extra.get("max_tokens")
        # No one switch for thinking works everywhere, so both are sent until the server objects.
        self._hints: dict[str, Any] = {
            "chat_template_kwargs": {"enable_thinking": decoding.thinking, "thinking": decoding.thinking},
            "reasoning_effort": "medium" if decoding.thinking else "none",
        }
        if _asks_for_thinking(extra_body):
            self._hints = {}
        # Once they are known to be accepted, a request that is still trying variants must not drop them.
        self._hints_accepted = False
        self._required: set[str] = set()
        self.dropped: list[str] = []
        self.observed: dict[str, Any] = {}
        """Settings that the server imposed."""

    def settings(self) -> dict[str, Any]:
        extra = self._extra
        temperature = extra.get("temperature", self._decoding.temperature)
        settings = {
            "do_sample": temperature != 0 or bool(extra.get("do_sample")),
            "temperature": temperature,
            "thinking": self._decoding.thinking or _asks_for_thinking(extra),
        }
        if self._fixed_limit:
            settings["max_new_tokens"] = self._fixed_limit
        if steering := [name for name, neutral in _STEERING.items() if extra.get(name) and extra[name] != neutral]:
            settings["decoding_overrides"] = steering
        return settings | ({"extra_body": extra} if extra else {})

    def limit(self, request: ChatRequest) -> int:
        return self._fixed_limit or request.max_new_tokens

    def objection(self, request: ChatRequest) -> Failure | None:
        """Why this request cannot be put at all, if it cannot."""
        return None

    def variants(self, request: ChatRequest) -> list[Variant]:
        """In the order to try them. Folding changes the prompt, so the plain form gets a second chance before it."""
        folded = [Variant(), Variant(folded=True), Variant(bare=True, folded=True)]
        return [Variant(bare=True), *(folded if request.messages[0]["role"] == "system" else ())]

    def adopt(self, variant: Variant) -> None:
        """Put every later request as this one, which was answered."""
        with self._lock:
            self._hints_accepted |= not variant.bare
            if not self._hints_accepted:
                self._drop(list(self._hints))
            if variant.folded:
                self.observed |= {"system_role": "folded"}

    def read(self, data: Any, request: ChatRequest) -> Reply | None:
        return responses.read_reply(data, request)

    def is_empty(self, choice: Mapping[str, Any]) -> bool:
        return not choice.get("message")

    def prompt(self, request: ChatRequest, variant: Variant) -> dict[str, Any]:
        """The fields that carry the conversation."""
        messages, tools = tool_calls.outgoing(request, self._required)
        system_role = "folded" if variant.folded else self.observed.get("system_role")
        return {"messages": _recast(messages, system_role), "tools": tools or None}

    def body(self, request: ChatRequest, limit: int, variant: Variant) -> dict[str, Any]:
        with self._lock:
            hints = {} if variant.bare and not self._hints_accepted else self._hints
            body = {"model": self._model, **self.prompt(request, variant), "temperature": self._decoding.temperature}
            body |= hints
            for name, value in self._extra.items():
                hint = hints.get(name)
                if name not in LIMIT_FIELDS:
                    body[name] = hint | value if isinstance(hint, dict) and isinstance(value, dict) else value
            body[self._limit_field] = limit
            if "temperature" in self.dropped:
                body["temperature"] = None
            return {name: value for name, value in body.items() if value is not None}

    def learn(self, error: ServerError, body: Mapping[str, Any]) -> None:
        """Stop sending what the server objects to in `body`."""
        late_system = any(message["role"] == "system" for message in body.get("messages", [])[1:])
        with self._lock:
            self._required |= {name for name in (tool_calls.SIGNATURE, tool_calls.REASONING) if error.names(name)}
            if hints := [name for name in self._hints if error.names(name)]:
                self._drop(hints)
            elif any(error.names(name) for name in self.dropped):
                pass  # Another request in flight has already taught this.
            elif error.names("max_tokens") and error.unsupported:
                self._limit_field = "max_completion_tokens"
            elif error.names("temperature") and error.unsupported:
                self.dropped.append("temperature")
                self.observed |= {"do_sample": True, "temperature": None}
                self._notify("The server refuses the temperature, so it samples: the run goes in the open division.")
            elif _NO_SYSTEM_ROLE.search(error.text):
                self.observed |= {"system_role": "folded"}
            elif error.about_roles and late_system:
                self.observed.setdefault("system_role", "first_only")

    def saw_thinking(self) -> None:
        with self._lock:
            if not self.settings()["thinking"]:
                self.observed |= {"thinking": True}

    def _drop(self, names: list[str]) -> None:
        self.dropped += names
        self._hints = {name: value for name, value in self._hints.items() if name not in names}


def _check(extra: Mapping[str, Any]) -> None:
    if reserved := [name for name in _RESERVED if name in extra]:
        raise InputError("bad_flag", f"--extra-body may not set {reserved[0]!r}, which the harness fixes. Remove it.")
    for name in LIMIT_FIELDS:
        if name in extra and not (type(extra[name]) is int and 0 < extra[name] < 2**31):
            raise InputError("bad_flag", f"{name} in --extra-body must be a whole number above 0.")
    temperature = extra.get("temperature")
    if temperature is not None and not (type(temperature) in (int, float) and 0 <= temperature <= 100):
        raise InputError("bad_flag", "temperature in --extra-body must be a number from 0 up, or null.")


def _asks_for_thinking(extra: Mapping[str, Any]) -> bool:
    def on(value: Any) -> bool:
        if isinstance(value, dict):
            return bool(value) and all(on(value[key]) for key in ("type", "enabled", "effort") if key in value)
        return bool(value) and value not in ("none", "disabled")

    template = extra.get("chat_template_kwargs")
    return any(
        on(fields.get(name))
        for fields in (extra, template if isinstance(template, dict) else {})
        for name in ("reasoning_effort", "reasoning", "thinking", "think", "enable_thinking")
    )


def _recast(messages: Sequence[Message], system_role: str | None) -> list[Message]:
    """The chat for a template that takes a system message only at the start, or not at all."""
    if system_role is None:
        return list(messages)
    return fold_roles(messages, system_role=system_role == "first_only", late_system=False)
