"""What replies give away about a server: which model answers, how it is quantised, and whether it passes tools on."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tooluse1.backends.openai.endpoint import Endpoint
from tooluse1.backends.openai.names import public_name, same_model
from tooluse1.core.backend import Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError

# About 4,096 tokens, which is Ollama's context on most machines.
_OLLAMA_CONTEXT_BYTES = 12_000
_LLAMA_CPP = re.compile(r"b\d+-[0-9a-f]+")
_FILE_TYPE = re.compile(r"[-._](I?Q\d(?:_[0-9A-Z]{1,3}){1,2})(?:-\d+-of-\d+)?\.gguf\Z", re.I)
_MAX_NAMES = 10
_BLIND_REPLIES = 20


class Signs:
    def __init__(self, model: str, endpoint: Endpoint, say_once: Callable[[str, str], None]) -> None:
        self._model, self._endpoint, self._say_once = model, endpoint, say_once
        self._lock = threading.Lock()
        self._names: frozenset[str] = frozenset()
        self._weights: dict[str, str] | None = None
        self._blind_prompts: list[int] | None = []

    @property
    def observed(self) -> dict[str, Any]:
        names = {"served_models": sorted(self._names)} if self._names - {public_name(self._model)} else {}
        return {**names, **(self._weights or {})}

    def note(self, request: ChatRequest, reply: Reply, data: dict[str, Any]) -> None:
        engine = str(data.get("system_fingerprint"))
        with self._lock:
            if isinstance(name := data.get("model"), str) and name and len(self._names) < _MAX_NAMES:
                self._note_name(name)
            if self._weights is None and _LLAMA_CPP.fullmatch(engine):
                self._weights = self._served_weights()
            if request.tools:
                self._check_tools_are_shown(request, reply)
        if engine == "fp_ollama":
            size = sum(len(str(part).encode(errors="replace")) for part in (*request.messages, *request.tools))
            if size > _OLLAMA_CONTEXT_BYTES:
                self._say_once(
                    "ollama",
                    "Warning: Ollama silently shortens prompts that outgrow its context, often 4,096 tokens, and these "
                    "are long. Start it with a larger OLLAMA_CONTEXT_LENGTH if you have not.",
                )

    def _note_name(self, name: str) -> None:
        shown = self._endpoint.quote(public_name(name))
        self._names |= {shown}
        if not same_model(self._model, name):
            self._say_once(
                f"served {shown}",
                f"Warning: the server answers as {shown!r}, not as {public_name(self._model)!r}. If that is "
                "another model, stop and correct --model or the server.",
            )

    def _served_weights(self) -> dict[str, str]:
        """llama-server names its file. The header is read if that is on this machine; otherwise the name may tell."""
        from tooluse1.backends.gguf_header import read_header

        path = self._endpoint.properties().get("model_path")
        if not isinstance(path, str):
            return {}
        with suppress(InputError, OSError):
            if self._endpoint.is_local and Path(path).is_absolute() and Path(path).is_file():
                return read_header(Path(path)).settings()
        return {"quantization": found[1].upper()} if (found := _FILE_TYPE.search(path)) else {}

    def _check_tools_are_shown(self, request: ChatRequest, reply: Reply) -> None:
        """A template that ignores `tools` gives prompts of fewer tokens than the request has words."""
        if self._blind_prompts is None:
            return
        said = " ".join(str(message.get("content") or "") for message in request.messages)
        words = len(said.split()) + sum(len(text.split()) for text in _texts(list(request.tools)))
        names = (tool["function"]["name"] for tool in request.tools)
        if any(name in (reply.text or "") and name not in said for name in names):
            self._blind_prompts = None
            return
        if reply.prompt_tokens and reply.prompt_tokens < words:
            self._blind_prompts.append(reply.prompt_tokens)
        # One count for every prompt is no count.
        if len(self._blind_prompts) >= _BLIND_REPLIES and len(set(self._blind_prompts)) > 1:
            raise InputError(
                "no_native_tools",
                f"{self._endpoint.address} does not show the tools to the model: its prompts are too short to hold "
                "them, and no reply names one. Serve a chat template that takes tools, or leave out --native-tools.",
            )


def _texts(node: Any) -> Iterator[str]:
    """The names and descriptions in tool schemas, which any template that takes tools shows."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from _texts(value)
        elif key in ("name", "description") and isinstance(value, str):
            yield value
