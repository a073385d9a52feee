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
from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.engine.limits import size_limits
from tooluse1.backends.transformers.engine.linears import copyable_bytes
from tooluse1.backends.transformers.engine.scheduler import PackedEngine
from tooluse1.backends.transformers.engine.support import examine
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
        self._engines: dict[str, PaddedEngine | PackedEngine] = {"padded": padded}
        self._packed_length: int | None = None
        self._engine_settings: dict[str, Any] = {"engine": "padded", "batch_size": padded.batch_size}
        if engine == "auto":
            self._add_packed_engine(batch_size, memory_budget(model, memory_gb))

    def _add_packed_engine(self, batch_size: int | None, budget: int) -> None:
        model = self._checkpoint.model
        try:
            support = examine(model)
        except UnsupportedModelError as error:
            self._engine_settings["engine_note"] = f"the packed engine cannot serve {error}"
            cause = f" The error was: {error.__cause__}" if error.__cause__ else ""
            self._notify(f"The fast engine cannot serve {error} exactly, so this run uses padded batches.{cause}")
            return
        copyable = copyable_bytes(model)
        limits = size_limits(
            model.device, budget, support.slot_bytes, support.vocabulary, batch_size, copyable, support.max_step
        )
        self._engines["packed"] = PackedEngine(model, self._checkpoint.stop_tokens, limits, self._decoding.temperature)
        self._engine_settings = {"engine": "packed", "batch_size": batch_size or "auto"}
        if support.max_length is not None and support.max_length < (self._checkpoint.context or float("inf")):
            self._packed_length = support.max_length
            self._engine_settings["engine"] = f"packed up to {support.max_length} tokens, padded beyond"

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
        fits = self._packed_length is None or len(prompt) + limit <= self._packed_length
        name = "packed" if fits and "packed" in self._engines else "padded"
        if not fits and not self._served["padded"]:
            self._notify(f"Beyond {self._packed_length} tokens this model needs padded batches, which are slower.")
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
