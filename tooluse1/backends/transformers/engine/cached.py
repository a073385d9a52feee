"""Continuous batching on the model's own cache, for architectures that the packed engine cannot serve."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass

import torch
from transformers import DynamicCache, PreTrainedModel

from tooluse1.backends.transformers.engine.jobs import Finished, Job, is_out_of_memory
from tooluse1.backends.transformers.engine.limits import Limits
from tooluse1.backends.transformers.engine.logits import choose_tokens
from tooluse1.backends.transformers.engine.prefixes import SNAPSHOT_SHARE, PromptReader
from tooluse1.backends.transformers.engine.states import Batch

_HEADROOM = 128  # tokens allowed for when a row joins; rows that write more may push others out
_BATCH_SHARE = (1 - SNAPSHOT_SHARE) / 2  # joining holds the old batch and the new one


@dataclass(slots=True)
class _Row:
    job: Job
    tokens: list[int]


class CachedEngine:
    def __init__(
        self, model: PreTrainedModel, stop_tokens: Collection[int], limits: Limits, temperature: float = 0.0
    ) -> None:
        self._first_limits = limits
        self._model = model
        self._stop_tokens = frozenset(stop_tokens)
        self._temperature = temperature
        self._reader = PromptReader(model, limits)
        self.counters = self._reader.counters
        self._batch = Batch(model)
        self._arrived: list[_Row] = []
        self._waiting: deque[_Row] = deque()
        self._joining: list[tuple[_Row, DynamicCache]] = []
        self._running: list[_Row] = []

    @property
    def limits(self) -> Limits:
        return self._reader.limits

    @property
    def busy(self) -> bool:
        return bool(self._arrived or self._waiting or self._joining or self._running)

    def add(self, job: Job) -> None:
        self._reader.expect(job.prompt)
        self._arrived.append(_Row(job, list(job.prompt)))

    @torch.inference_mode()
    def step(self) -> list[Finished]:
        """Read one more prompt, or else give every running row a token."""
        # Newcomers go first: they are the next turns of episodes, whose snapshots are still there.
        self._waiting.extendleft(reversed(self._arrived))
        self._arrived.clear()
        try:
            return self._read_prompt() if self._admits() else self._decode()
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        return self._recover()

    def _fits(self, rows: int, width: int) -> bool:
        slots = rows * (width + self.limits.state_slots)
        return rows == 1 or (rows <= self.limits.rows and slots <= self.limits.slots * _BATCH_SHARE)

    def _admits(self) -> bool:
        """Joining copies the batch, so rows wait until there is room for a quarter as many again."""
        if not self._waiting:
            return False
        rows = self._running + [row for row, _ in self._joining]
        more = 1 if self._joining else min(len(self._waiting), max(1, len(rows) // 4))
        return self._fits(len(rows) + more, max(len(row.tokens) for row in (*rows, self._waiting[0])) + _HEADROOM)

    def _read_prompt(self) -> list[Finished]:
        ((cache, logits),) = self._reader.read(self._waiting[0].tokens, 1)
        (token,) = choose_tokens(logits, self._temperature, self._model.dtype)
        row = self._waiting.popleft()
        if self._append(row, token):
            return [_finished(row)]
        self._joining.append((row, cache))
        return []

    def _decode(self) -> list[Finished]:
        if self._joining:
            rows, caches = zip(*self._joining, strict=True)
            self._running, self._joining = [*self._running, *rows], []
            self._batch.join(caches, [len(row.tokens) - 1 for row in rows])
        while not self._fits(len(self._running), max(len(row.tokens) for row in self._running)):
            self._waiting.appendleft(self._leave(len(self._running) - 1))
            self.counters["pushed_out"] += 1
        with self._reader.linears.installed():
            logits = self._batch.step([row.tokens[-1] for row in self._running])
        tokens = choose_tokens(logits, self._temperature, self._model.dtype)
        self.counters.update(steps=1, computed_tokens=len(tokens))
        done = [index for index, token in enumerate(tokens) if self._append(self._running[index], token)]
        return [_finished(self._leave(index)) for index in reversed(done)]

    def _append(self, row: _Row, token: int) -> bool:
        """Whether the row is done with this token."""
        row.tokens.append(token)
        return token in self._stop_tokens or len(row.tokens) == len(row.job.prompt) + row.job.max_new_tokens

    def _leave(self, index: int) -> _Row:
        self._batch.remove(index)
        self._running[index], self._running[-1] = self._running[-1], self._running[index]
        return self._running.pop()

    def _recover(self) -> list[Finished]:
        """A failed step leaves the states half updated, so its rows keep their tokens and wait again."""
        self.counters["out_of_memory"] += 1
        self._waiting.extendleft(reversed(self._running + [row for row, _ in self._joining]))
        self._running, self._joining, self._batch = [], [], Batch(self._model)
        if self.limits.rows > 1 or self.limits.step_tokens > 1 or self.limits.copy_bytes:
            self._reader.reset(self.limits.halved())
            return []
        # The batch shrank for that row's sake, and the others should not pay for it.
        self._reader.reset(self._first_limits.frugal())
        return [(self._waiting.popleft().job, None)]


def _finished(row: _Row) -> Finished:
    return row.job, row.tokens[len(row.job.prompt) :]
