"""Timing engines side by side, and what ours is measured against: other engines and the arithmetic floor."""

import json
import statistics
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import ContinuousBatchingConfig, GenerationConfig, PreTrainedModel

from benchmarks.engine_workloads import BATCH, Workload
from tooluse1.backends.transformers.engine.jobs import Engine, Finished, Job
from tooluse1.backends.transformers.padded import PaddedEngine

Clock = Callable[[], float]
Outputs = dict[int, list[int]]

_NEAR_TIE = {torch.float32: 1e-3, torch.float16: 0.05, torch.bfloat16: 0.25}
"""The logit gap within which rounding may decide between two tokens."""
# On a CPU every query meets the keys of its whole batch under a mask, so small batches do best.
_CPU_BATCHING = {"page_size": 32, "max_batch_tokens": 256, "max_requests_per_batch": 8, "max_memory_percent": 0.2}
_TURN_SECONDS = 2


class Contender:
    """An engine with its jobs, and the time that its steps have taken."""

    def __init__(
        self,
        engine: Engine,
        jobs: Sequence[Job],
        clock: Clock,
        next_turn: Callable[[Job, list[int]], Job | None] | None = None,
    ) -> None:
        self.engine, self.jobs, self.seconds = engine, list(jobs), 0.0
        self.outputs: Outputs = {}
        self._clock, self._next_turn = clock, next_turn
        for job in jobs:
            engine.add(job)

    def step(self) -> None:
        start = self._clock()
        finished = self.engine.step()
        self.seconds += self._clock() - start
        for job, tokens in finished:
            if tokens is None:
                raise SystemExit("An engine ran out of memory, so its time would mean nothing.")
            self.outputs[job.ticket] = tokens
            if self._next_turn and (following := self._next_turn(job, tokens)):
                self.jobs.append(following)
                self.engine.add(following)


def race(contenders: Sequence[Contender], model: PreTrainedModel, clock: Clock) -> float:
    """Run all to the end, in short turns, since hosts drift. Returns the median FLOPS of a product between turns."""
    size = 1024 if model.device.type == "cpu" else 8192
    matrix, rates = torch.randn(size, size, device=model.device, dtype=model.dtype), []
    while busy := [contender for contender in contenders if contender.engine.busy]:
        behind = min(busy, key=lambda contender: (len(contender.outputs) + BATCH / 2) / len(contender.jobs))
        until = behind.seconds + _TURN_SECONDS
        while behind.engine.busy and behind.seconds < until:
            behind.step()
        start = clock()
        (matrix @ matrix)[0, 0].item()
        rates.append(2 * size**3 / max(clock() - start, 1e-9))
    return statistics.median(rates)


class Padded(PaddedEngine):
    """Padded `generate` on a sample, timing prompts and decoding apart so that a whole run's time can be told."""

    def __init__(self, workload: Workload, clock: Clock) -> None:
        super().__init__(workload.model, workload.stop_tokens, BATCH)
        self._clock = clock
        self._ticks: list[float] = []
        self._seconds = {"prompt": 0.0, "decoding": 0.0}

    def _compatible(self, first: Job, other: Job) -> bool:
        return True

    def _check_logits(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        scores = super()._check_logits(input_ids, scores)
        self._ticks.append(self._clock())
        return scores

    def _generate(self, jobs: list[Job]) -> list[list[int]]:
        # A batch runs until its longest answer ends, whether by a stop token or by a set length.
        limit, self._ticks = max(job.max_new_tokens for job in jobs), [self._clock()]
        outputs = super()._generate([replace(job, max_new_tokens=limit) for job in jobs])
        self._seconds["prompt"] += self._ticks[1] - self._ticks[0]
        self._seconds["decoding"] += self._ticks[-1] - self._ticks[1]
        self.counters.update(prompt=len(jobs) * max(len(job.prompt) for job in jobs), decoding=len(self._ticks) - 2)
        return [tokens[: job.max_new_tokens] for job, tokens in zip(jobs, outputs, strict=True)]

    def extrapolate(self, jobs: Sequence[Job], outputs: Outputs) -> float:
        """The seconds for all of `jobs`, at the sample's cost of a prompt token and of a decoding step."""
        work: Counter[str] = Counter()
        for batch in (jobs[start : start + BATCH] for start in range(0, len(jobs), BATCH)):
            work["prompt"] += len(batch) * max(len(job.prompt) for job in batch)
            work["decoding"] += max(len(outputs[job.ticket]) for job in batch) - 1
        return sum(seconds * work[part] / max(1, self.counters[part]) for part, seconds in self._seconds.items())


class GenerateBatch:
    """transformers' continuous batching, which takes all its jobs in one step."""

    def __init__(self, workload: Workload) -> None:
        self.counters: Counter[str] = Counter()
        self._workload = workload
        self._jobs: list[Job] = []

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def add(self, job: Job) -> None:
        self._jobs.append(job)

    def step(self) -> list[Finished]:
        jobs, self._jobs = self._jobs, []
        model, stops = self._workload.model, self._workload.stop_tokens
        config = GenerationConfig(max_new_tokens=jobs[0].max_new_tokens, eos_token_id=stops, pad_token_id=stops[0])
        batching = ContinuousBatchingConfig(**(_CPU_BATCHING if model.device.type == "cpu" else {}))
        results = model.generate_batch([job.prompt for job in jobs], config, batching, progress_bar=False)
        # Failed requests are only logged, and would make the peer look fast.
        if len(results) != len(jobs) or any(result.error for result in results.values()):
            raise SystemExit("generate_batch lost requests, so its time would mean nothing.")
        return [(job, result.generated_tokens) for job, result in zip(jobs, results.values(), strict=True)]


class OpenVino:
    """OpenVINO GenAI, run by the `python` of another environment on a `model` in its own format or GGUF."""

    def __init__(self, python: str, model: str, workload: Workload, clock: Clock) -> None:
        self.counters: Counter[str] = Counter()
        self._seconds = 0.0
        self._jobs: dict[int, Job] = {}
        self._new: list[Job] = []
        command = [python, "-I", str(Path(__file__).with_name("openvino_worker.py"))]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        dtype = str(workload.model.dtype).removeprefix("torch.")
        settings = {"model": model, "dtype": dtype, "threads": torch.get_num_threads(), "clock": clock.__name__}
        self._send(settings | {"stop_tokens": workload.stop_tokens})
        self._receive()  # while it loads, it would take a core from whichever contender goes first

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def clock(self) -> float:
        """The time that its steps have taken, as the other process measured it."""
        return self._seconds

    def add(self, job: Job) -> None:
        self._jobs[job.ticket] = job
        self._new.append(job)

    def step(self) -> list[Finished]:
        # It looks a prompt up in its prefix cache only on arrival, so jobs that came all at once would share nothing.
        self.counters["steps"] += 1
        count = {1: 1, 2: 0}.get(self.counters["steps"], BATCH)
        self._send([(job.ticket, job.prompt, job.max_new_tokens) for job in self._new[:count]])
        del self._new[:count]
        seconds, finished = self._receive()
        self._seconds += seconds
        return [(self._jobs.pop(ticket), tokens) for ticket, tokens in finished]

    def close(self) -> None:
        self._process.communicate()

    def _send(self, message: Any) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _receive(self) -> Any:
        assert self._process.stdout is not None
        if not (line := self._process.stdout.readline()):
            raise SystemExit("OpenVINO GenAI stopped.")
        return json.loads(line)


def unavoidable_flops(model: PreTrainedModel, jobs: Sequence[Job], outputs: Outputs) -> int:
    """For a dense model: each distinct prompt prefix once, each output token once, and logits for outputs alone."""
    config, head = model.config.get_text_config(), model.get_output_embeddings()
    layers = sum(m.weight.numel() for m in model.modules() if isinstance(m, torch.nn.Linear) and m is not head)
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    kinds = Counter(getattr(config, "layer_types", None) or ["full_attention"] * config.num_hidden_layers)
    window = getattr(config, "sliding_window", None) or 0

    def cost(position: int) -> int:
        keys = kinds["full_attention"] * position + kinds["sliding_attention"] * min(position, window)
        return int(2 * layers + 4 * config.num_attention_heads * width * keys)

    trie: dict[int, Any] = {}
    flops = 0
    for job in jobs:
        node = trie
        for position, token in enumerate(job.prompt, 1):
            if token not in node:
                flops += cost(position)
            node = node.setdefault(token, {})
        generated = len(outputs[job.ticket])
        flops += 2 * head.weight.numel() * generated + sum(cost(len(job.prompt) + n) for n in range(1, generated))
    return flops


@torch.inference_mode()
def gaps_at_divergence(model: PreTrainedModel, jobs: Sequence[Job], ours: Outputs, theirs: Outputs) -> list[float]:
    """For each job whose outputs differ, how far apart the stock model's logits put the two tokens where they part."""
    gaps = []
    for job in jobs:
        pairs = enumerate(zip(ours[job.ticket], theirs[job.ticket], strict=False))
        if parting := next(((at, pair) for at, pair in pairs if pair[0] != pair[1]), None):
            at, (one, other) = parting
            ids = torch.tensor([job.prompt + ours[job.ticket][:at]], device=model.device)
            logits = model(input_ids=ids, logits_to_keep=1).logits[0, -1].float()
            gaps.append(abs((logits[one] - logits[other]).item()))
    return gaps


def near_ties(gaps: Sequence[float], dtype: torch.dtype) -> bool:
    """Whether rounding explains the gaps. In half precision it can also reroute a token to another expert."""
    return not gaps or (max(gaps) if dtype == torch.float32 else statistics.median_low(gaps)) < _NEAR_TIE[dtype]
