"""The reference path: transformers' own `generate` on left-padded batches."""

from collections import Counter, deque
from collections.abc import Sequence

import torch
from transformers import GenerationConfig, LogitsProcessorList, PreTrainedModel

from tooluse1.backends.transformers.engine.jobs import Finished, Job, is_out_of_memory
from tooluse1.backends.transformers.engine.logits import require_finite
from tooluse1.backends.transformers.engine.support import rope_switches


class PaddedEngine:
    def __init__(
        self, model: PreTrainedModel, stop_tokens: Sequence[int], batch_size: int, temperature: float = 0.0
    ) -> None:
        self.batch_size = batch_size
        self.counters: Counter[str] = Counter()
        self._model = model
        self._stop_tokens = list(stop_tokens)
        self._pad = stop_tokens[0] if stop_tokens else 0
        self._sampling = {"do_sample": True, "temperature": temperature, "top_k": 0} if temperature > 0 else {}
        self._rope_switches = rope_switches(model.config.get_text_config())
        self._waiting: deque[Job] = deque()
        self._config = GenerationConfig(do_sample=False, eos_token_id=self._stop_tokens or None, pad_token_id=self._pad)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def add(self, job: Job) -> None:
        self._waiting.append(job)

    def step(self) -> list[Finished]:
        jobs = [self._waiting.popleft()]
        while self._waiting and len(jobs) < self.batch_size and self._compatible(jobs[0], self._waiting[0]):
            jobs.append(self._waiting.popleft())
        try:
            return list(zip(jobs, self._generate(jobs), strict=True))
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        self.counters["out_of_memory"] += 1
        if len(jobs) == 1:
            return [(jobs[0], None)]
        self.batch_size = len(jobs) // 2
        self._waiting.extendleft(reversed(jobs))
        return []

    def _compatible(self, first: Job, other: Job) -> bool:
        """No row may carry another past the end of the context, or into another scale of positions."""
        shorter, longer = sorted((len(first.prompt), len(other.prompt)))
        return first.max_new_tokens == other.max_new_tokens and all(
            shorter > switch or longer + first.max_new_tokens <= switch for switch in self._rope_switches
        )

    @torch.inference_mode()
    def _generate(self, jobs: list[Job]) -> list[list[int]]:
        width = max(len(job.prompt) for job in jobs)
        ids = [[self._pad] * (width - len(job.prompt)) + job.prompt for job in jobs]
        mask = [[0] * (width - len(job.prompt)) + [1] * len(job.prompt) for job in jobs]
        # `generate` fills every unset field from the model's own config, repetition penalties and beams included.
        own, self._model.generation_config = self._model.generation_config, self._config
        try:
            sequences = self._model.generate(
                input_ids=torch.tensor(ids, device=self._model.device),
                attention_mask=torch.tensor(mask, device=self._model.device),
                max_new_tokens=jobs[0].max_new_tokens,
                use_cache=True,
                logits_processor=LogitsProcessorList([self._check_logits]),
                **self._sampling,
            )
        finally:
            self._model.generation_config = own
        return [self._until_stop(tokens) for tokens in sequences[:, width:].tolist()]

    def _check_logits(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        require_finite(scores.amax(-1), self._model.dtype)
        return scores

    def _until_stop(self, tokens: list[int]) -> list[int]:
        return next((tokens[: i + 1] for i, token in enumerate(tokens) if token in self._stop_tokens), tokens)
