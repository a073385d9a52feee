"""The `transformers` backend: chat requests in, text out, on the fastest engine that is exact for the model."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import torch
from jinja2 import TemplateError

from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers.device import device_name, memory_budget
from tooluse1.backends.transformers.engine.attention import UnsupportedModelError
from tooluse1.backends.transformers.engine.jobs import Engine, Job
from tooluse1.backends.transformers.engine.selection import ENGINES, select_engine
from tooluse1.backends.transformers.loading import Checkpoint
from tooluse1.backends.transformers.padded import PaddedEngine
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest

_PADDED_BATCH = 8


class LocalBackend:
    def __init__(
        self,
        checkpoint: Checkpoint,
        *,
        engine: str,
        batch_size: int | None,
        memory_gb: float | None,
        decoding: Decoding,
        notify: Callable[[str], None],
        native_tools: bool = False,
    ) -> None:
        self.on_close = ExitStack()
        self._template = ChatTemplate(checkpoint.tokenizer, decoding.thinking, native_tools)
        self._checkpoint = checkpoint = replace(
            checkpoint, stop_tokens=self._template.stop_tokens(checkpoint.stop_tokens)
        )
        self._decoding = decoding
        self._notify = notify
        model, stop_tokens = checkpoint.model, checkpoint.stop_tokens
        self._ready: list[tuple[int, Reply | Failure]] = []
        self._served: Counter[str] = Counter()
        self._counters: dict[str, Counter[str]] = {}
        padded = PaddedEngine(model, stop_tokens, batch_size or _PADDED_BATCH, decoding.temperature)
        self._engines: dict[str, Engine] = {"padded": padded}
        self._preferred = "padded"
        self._max_length: int | None = None
        self._engine_settings: dict[str, Any] = {"engine": "padded", "batch_size": padded.batch_size}
        if engine == "auto":
            self._add_fast_engine(batch_size, memory_budget(model, memory_gb))

    def _add_fast_engine(self, batch_size: int | None, budget: int) -> None:
        model = self._checkpoint.model
        try:
            selection = select_engine(model, budget, batch_size)
        except UnsupportedModelError as error:
            self._engine_settings["engine_note"] = f"no fast engine can serve {error}"
            cause = f" The error was: {error.__cause__}" if error.__cause__ else ""
            self._notify(f"This model has {error}, so the run uses padded batches, which are slower.{cause}")
            return
        self._preferred = name = selection.name
        stop_tokens, temperature = self._checkpoint.stop_tokens, self._decoding.temperature
        self._engines[name] = ENGINES[name](model, stop_tokens, selection.limits, temperature)
        self._engine_settings = {"engine": name, "batch_size": batch_size or "auto"}
        if selection.note:
            self._engine_settings["engine_note"] = selection.note
        if selection.max_length is not None and selection.max_length < (self._checkpoint.context or float("inf")):
            self._max_length = selection.max_length
            self._engine_settings["engine"] = f"{name} up to {selection.max_length} tokens, padded beyond"

    def submit(self, ticket: int, request: ChatRequest) -> None:
        try:
            prompt = self._template.encode(request.messages, request.tools)
        except TemplateError as error:
            self._ready.append((ticket, Failure("chat_template", f"The chat template refused a conversation: {error}")))
            return
        limit = self._checkpoint.room(prompt, request.max_new_tokens)
        if limit <= 0:
            self._ready.append((ticket, Reply(None, "context", prompt_tokens=len(prompt))))
            return
        fits = self._max_length is None or len(prompt) + limit <= self._max_length
        name = self._preferred if fits else "padded"
        if not fits and not self._served["padded"]:
            self._notify(f"Beyond {self._max_length} tokens this model needs padded batches, which are slower.")
        self._served[name] += 1
        self._counters[name] = self._engines[name].counters
        self._engines[name].add(Job(ticket, prompt, limit))

    def render(self, request: ChatRequest) -> str:
        """The prompt as the model sees it."""
        return self._template.render(request.messages, request.tools)

    def collect(self) -> list[tuple[int, Reply | Failure]]:
        ready, self._ready = self._ready, []
        engine = next((engine for engine in self._engines.values() if engine.busy), None)
        if ready or engine is None:
            return ready
        shortages = engine.counters["out_of_memory"]
        finished = engine.step()
        if engine.counters["out_of_memory"] > shortages:
            torch.cuda.empty_cache()
            self._notify("Out of memory: going on with half the batch.")
        return [(job.ticket, self._reply(job, tokens)) for job, tokens in finished]

    def _reply(self, job: Job, tokens: list[int] | None) -> Reply | Failure:
        if tokens is None:
            return Failure(
                "out_of_memory",
                f"A prompt of {len(job.prompt)} tokens does not fit in memory even alone. "
                "Raise --memory-gb or use a larger device, then --resume.",
            )
        stopped = tokens[-1] in self._checkpoint.stop_tokens
        # Special tokens stay, since some models mark their calls and thoughts with them.
        text = self._checkpoint.tokenizer.decode(
            tokens[:-1] if stopped else tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False
        )
        reason = "stop" if stopped else "length"
        return Reply(text, reason, tokens, prompt_tokens=len(job.prompt), completion_tokens=len(tokens))

    def identity(self) -> dict[str, Any]:
        source, base = self._checkpoint.source, self._checkpoint.base
        return source.describe() if base is source else {**source.describe(), "base": base.describe()}

    def settings(self) -> dict[str, Any]:
        return {
            "backend": "transformers",
            "do_sample": self._decoding.temperature > 0,
            "temperature": self._decoding.temperature,
            "thinking": self._decoding.thinking,
            "dtype": str(self._checkpoint.model.dtype).removeprefix("torch."),
            **({"quantization": label} if (label := self._checkpoint.quantization) else {}),
            **self._engine_settings,
            "stop_token_ids": self._checkpoint.stop_tokens,
            **self._template.settings(),
        }

    def environment(self) -> dict[str, Any]:
        device = self._checkpoint.model.device
        return {
            "device": device.type,
            "hardware": device_name(device),
            "threads": torch.get_num_threads(),
            "libraries": {name: version(name) for name in ("torch", "transformers", "tokenizers")},
            "engines": {name: {"requests": n, **self._counters[name]} for name, n in self._served.items()},
        }

    def close(self) -> None:
        """Free the key-value pool and the copy of the weights, and give a model in memory back."""
        self._engines.clear()
        self.on_close.close()
