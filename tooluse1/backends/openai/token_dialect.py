"""The server as a bare engine: the prompt is rendered here and sent as token ids, and its output comes back raw."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from tooluse1.backends.openai import responses
from tooluse1.backends.openai.dialect import Dialect, Variant
from tooluse1.backends.sources import Source, locate
from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.tokenizer import load_tokenizer, require_chat_template
from tooluse1.backends.turn_end import turn_end
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError, ToolUseError

_PLACEHOLDER = re.compile(r"(reserved|unused|special|placeholder)\w*\d", re.I)


class TokenDialect(Dialect):
    """Requests to the completions route, and its replies."""

    route = "completions"

    def __init__(
        self,
        model: str,
        decoding: Decoding,
        extra_body: Mapping[str, Any],
        notify: Callable[[str], None],
        tokenizer: Any,
        source: Source | None,
        native_tools: bool,
    ) -> None:
        super().__init__(model, decoding, extra_body, notify)
        require_chat_template(tokenizer, source.name if source else "The tokenizer")
        self._source, self._template = source, ChatTemplate(tokenizer, decoding.thinking, native_tools)
        self._stop_tokens = self._template.stop_tokens(_end_tokens(tokenizer, source))
        self._stops = [text for token in self._stop_tokens if (text := tokenizer.decode([token]))]
        special = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        # Calls and thoughts are often marked with special tokens, which engines drop unless they are told not to.
        self._hints = {
            "stop": self._stops,
            "stop_token_ids": self._stop_tokens,
            "skip_special_tokens": False,
            "spaces_between_special_tokens": False,
            "repetition_penalty": 1.0,
            "preserved_tokens": [text for text in special if text in self._stops or not _PLACEHOLDER.search(text)],
        }

    def settings(self) -> dict[str, Any]:
        source = self._source
        named = {"id": source.name} | ({"revision": source.commit} if source.commit else {}) if source else {}
        return (
            super().settings() | {"tokenizer": named, "stop_token_ids": self._stop_tokens} | self._template.settings()
        )

    def render(self, request: ChatRequest) -> str:
        return self._template.render(request.messages, request.tools)

    def objection(self, request: ChatRequest) -> Failure | None:
        try:
            self.render(request)
        except TemplateError as error:
            return Failure("chat_template", f"The chat template refused a conversation: {error}")
        return None

    def variants(self, request: ChatRequest) -> list[Variant]:
        return []

    def prompt(self, request: ChatRequest, variant: Variant) -> dict[str, Any]:
        return {"prompt": self._template.encode(request.messages, request.tools)}

    def is_empty(self, choice: Mapping[str, Any]) -> bool:
        return choice.get("text") is None

    def read(self, data: Any, request: ChatRequest) -> Reply | None:
        choice = responses.first_choice(data)
        if not isinstance(text := choice.get("text"), str):
            return None
        ends = [position for stop in self._stops if (position := text.find(stop)) >= 0]
        reason = "stop" if ends else responses.ending(choice)
        return Reply(text[: min(ends, default=len(text))], reason, None, None, *responses.usage(data))


def named_tokenizer(name: str) -> tuple[Source, Any]:
    folder = Path(name).expanduser()
    # A folder may hold the tokenizer's files alone.
    source = (
        Source(str(folder), f"local/{folder.resolve().name}", None, None) if folder.is_dir() else locate(name, None)
    )
    try:
        return source, load_tokenizer(source)
    except ModuleNotFoundError as error:
        message = f"--tokenizer needs {error.name}, though not torch. `pip install {error.name}` adds it."
        raise InputError("not_installed", message) from error
    except ToolUseError:
        raise
    except Exception as error:  # transformers and tokenizers raise many kinds for a damaged or missing file
        said = " ".join(str(error).split())[:200].rstrip(".")
        raise InputError(
            "bad_flag",
            f"--tokenizer {name} holds no tokenizer that loads: {said}. Name the model's own repo or folder.",
        ) from error


def _end_tokens(tokenizer: Any, source: Source | None) -> list[int]:
    """Every declared end of turn, and the template's."""
    found = [tokenizer.eos_token_id]
    for name in ("generation_config.json", "config.json"):
        if source and (path := source.file(name)):
            try:
                ids = json.loads(path.read_bytes()).get("eos_token_id")
            except (ValueError, AttributeError):
                raise InputError("bad_flag", f"The {name} of --tokenizer is not a JSON object. Correct it.") from None
            found += ids if isinstance(ids, list) else [ids]
    declared = {token for token in found if type(token) is int and 0 <= token < len(tokenizer)}
    closing = turn_end(tokenizer, declared)
    return sorted(declared if closing is None else {*declared, closing})
