"""The `openai` backend, aimed at a server of its own."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tooluse1.backends.gguf import GgufOptions
from tooluse1.backends.gguf.server import serve
from tooluse1.backends.gguf_header import read_header
from tooluse1.backends.openai.backend import OpenAIBackend, RetryPolicy
from tooluse1.backends.openai.opening import dialect_for
from tooluse1.backends.sources import fingerprint
from tooluse1.core.backend import Failure, OpenRequest, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError

_DEFAULT_CONTEXT = 32_768
"""For all requests in flight together. A model's whole context can take more memory than its weights."""


class GgufBackend(OpenAIBackend):
    def __init__(self, request: OpenRequest) -> None:
        options: GgufOptions = request.options
        self._path = path = Path(request.model).expanduser().absolute()
        self._header = header = read_header(path)
        chat = request.tokenizer is None
        if chat and not header.has_chat_template:
            raise InputError("no_chat_template", f"{path.name} has no chat template. Name one with --tokenizer.")
        name = f"local/{path.name}"
        dialect = dialect_for(name, request)
        whole = (header.context or _DEFAULT_CONTEXT) * options.concurrency
        self._context = options.context_size or min(whole, _DEFAULT_CONTEXT)
        request.notify(f"Loading {path.name} ({header.file_type}) in llama-server.")
        with ExitStack() as stack:
            self._server = server = stack.enter_context(serve(path, name, options.concurrency, self._context, chat))
            takes_tools = server.properties.get("chat_template_caps", {}).get("supports_tools", True)
            if request.native_tools and chat and not takes_tools:
                raise InputError(
                    "no_native_tools", f"The chat template of {path.name} ignores tools. Leave out --native-tools."
                )
            super().__init__(
                name,
                server.url,
                api_key=server.key,
                concurrency=options.concurrency,
                patience=RetryPolicy.waiting(options.timeout),
                notify=request.notify,
                dialect=dialect,
                weights=header.settings(),
            )
            self._stop_server = stack.pop_all().close

    def identity(self) -> dict[str, Any]:
        return {"id": self._model, "fingerprint": fingerprint([self._path])}

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"backend": "gguf"}

    def environment(self) -> dict[str, Any]:
        build = self._server.properties.get("build_info")
        return super().environment() | {"llama_server": build, "context_size": self._context}

    def close(self) -> None:
        super().close()
        self._stop_server()

    def _ask(self, request: ChatRequest) -> Reply | Failure:
        answer = super()._ask(request)
        if isinstance(answer, Failure) or self._context >= (self._header.context or 0):
            return answer
        stopped_short = answer.finish_reason == "length" and (answer.completion_tokens or 0) < self._dialect.limit(
            request
        )
        if answer.finish_reason != "context" and not stopped_short:
            return answer
        # The model would have had room, so this is not its failure.
        return Failure(
            "context_size",
            f"A request outgrew the {self._context} tokens that llama-server was given, though the model takes "
            f"{self._header.context}. Raise --context-size.",
        )
