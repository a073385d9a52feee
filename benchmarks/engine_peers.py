"""What `benchmarks.engine` measures against: transformers' two ways of generating, and the arithmetic floor."""

import statistics
import time
from collections.abc import Sequence
from typing import Any

import torch
from transformers import ContinuousBatchingConfig, GenerationConfig

from tooluse1.backends.transformers.engine.jobs import Job
from tooluse1.backends.transformers.engine.scheduler import PackedEngine
from tooluse1.backends.transformers.loading import Checkpoint
from tooluse1.backends.transformers.padded import PaddedEngine

Outputs = dict[int, list[int]]

# On a CPU every query meets the keys of its whole batch under a mask, so small batches do best.
CPU_BATCHING = {"page_size": 32, "max_batch_tokens": 256, "max_requests_per_batch": 8, "max_memory_percent": 0.2}
_NEIGHBOURS = {"page_size": (16, 128), "max_batch_tokens": (64, 1024), "max_requests_per_batch": (4, 16)}
BATCHING_TRIALS = [{}, CPU_BATCHING, *(CPU_BATCHING | {name: n} for name, ns in _NEIGHBOURS.items() for n in ns)]
_PACE_SECONDS = 60
_WAKE_SECONDS = 1.5
_PACE_PRODUCTS = 5


class Pace:
    """The machine's matrix-multiply rate in the course of one timing, since a shared host's changes by the minute."""

    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        size = 1536 if device.type == "cpu" else 8192
        self._matrix = torch.randn(size, size, device=device, dtype=dtype)
        self._last = -float("inf")
        self.rates: list[float] = []
        self.paused = 0.0
        """The seconds that measuring took, which do not belong to the timing."""

    @property
    def due(self) -> bool:
        return time.perf_counter() - self._last > _PACE_SECONDS

    @property
    def rate(self) -> float:
        return statistics.mean(self.rates)

    def measure(self) -> None:
        """The median of a few large square products, once awake: threads that slept run at half speed for a second."""
        start = time.perf_counter()
        while time.perf_counter() - start < _WAKE_SECONDS:
            self._time_product()
        seconds = statistics.median(self._time_product() for _ in range(_PACE_PRODUCTS))
        self.rates.append(2 * len(self._matrix) ** 3 / seconds)
        self._last = time.perf_counter()
        self.paused += self._last - start

    def _time_product(self) -> float:
        start = time.perf_counter()
        (self._matrix @ self._matrix)[0, 0].item()
        return time.perf_counter() - start


def time_engine(engine: PaddedEngine | PackedEngine, jobs: Sequence[Job], pace: Pace) -> tuple[float, Outputs]:
    start = time.perf_counter() - pace.paused
    outputs = {}
    for job in jobs:
        engine.add(job)
    while engine.busy:
        if pace.due:
            pace.measure()
        for job, tokens in engine.step():
            if tokens is None:
                raise SystemExit("An engine ran out of memory, so its time would mean nothing.")
            outputs[job.ticket] = tokens
    return time.perf_counter() - pace.paused - start, outputs


def time_generate_batch(checkpoint: Checkpoint, jobs: Sequence[Job], options: dict[str, Any]) -> tuple[float, Outputs]:
    stop_tokens = checkpoint.stop_tokens
    config = GenerationConfig(
        do_sample=False, max_new_tokens=jobs[0].max_new_tokens, eos_token_id=stop_tokens, pad_token_id=stop_tokens[0]
    )
    start = time.perf_counter()
    results = checkpoint.model.generate_batch(
        [job.prompt for job in jobs], config, ContinuousBatchingConfig(**options), progress_bar=False
    )
    seconds = time.perf_counter() - start
    # Failed requests are only logged, and would make the peer look fast.
    if len(results) != len(jobs) or any(result.error for result in results.values()):
        raise SystemExit("generate_batch lost requests, so its time would mean nothing.")
    return seconds, {job.ticket: result.generated_tokens for job, result in zip(jobs, results.values(), strict=True)}


def unavoidable_flops(checkpoint: Checkpoint, jobs: Sequence[Job], outputs: Outputs) -> int:
    """For a dense model: each distinct prompt prefix once, each output token once, and logits for outputs alone."""
    model, config = checkpoint.model, checkpoint.model.config.get_text_config()
    head = model.get_output_embeddings()
    layers = sum(m.weight.numel() for m in model.modules() if isinstance(m, torch.nn.Linear) and m is not head)
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    per_key = 4 * config.num_hidden_layers * config.num_attention_heads * width
    trie: dict[int, Any] = {}
    flops = 0
    for job in jobs:
        node = trie
        for position, token in enumerate(job.prompt, 1):
            if token not in node:
                flops += 2 * layers + per_key * position
            node = node.setdefault(token, {})
        generated = len(outputs[job.ticket])
        flops += 2 * head.weight.numel() * generated
        flops += sum(2 * layers + per_key * (len(job.prompt) + n) for n in range(1, generated))
    return flops


@torch.inference_mode()
def gap_at_divergence(checkpoint: Checkpoint, prompt: list[int], ours: list[int], theirs: list[int]) -> float:
    """How far apart the stock model's logits put the two tokens at which two outputs part."""
    at = next(i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    ids = torch.tensor([prompt + ours[:at]], device=checkpoint.model.device)
    logits = checkpoint.model(input_ids=ids, logits_to_keep=1).logits[0, -1].float()
    return abs((logits[ours[at]] - logits[theirs[at]]).item())
