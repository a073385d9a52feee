"""Continuous batching: at every step finished rows leave, waiting ones join, and spare room goes to drafts."""

from collections import Counter, deque
from collections.abc import Collection

import numpy as np
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.cache import Node, best_shared_length
from tooluse1.backends.transformers.engine.draft import Drafter, Grams, prompt_grams
from tooluse1.backends.transformers.engine.jobs import Finished, Job, is_out_of_memory
from tooluse1.backends.transformers.engine.limits import Limits
from tooluse1.backends.transformers.engine.logits import choose_tokens
from tooluse1.backends.transformers.engine.plan import Span
from tooluse1.backends.transformers.engine.workspace import Workspace

_HEADROOM = 128  # slots kept for each running row's output; a row that needs more may push the newest one out
_ROW_COST = 0.15  # reading a row's own keys, counted in tokens; a draft shares that read
_STEP_SHARE = 0.4  # how much of a step's cost drafts can save, given that a run lasts as long as its slowest row


class _Row:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.tokens = list(job.prompt)
        self.end = len(job.prompt) + job.max_new_tokens
        self.grams: Grams = {}
        self.streak = 0
        """How many of the last tokens the drafter would have guessed."""
        self.path: list[Node] = []
        """The leading tokens, which are in the trie. The others' slots are the row's own."""
        self.slots = np.empty(0, np.int64)
        self.stored = 0
        """How many tokens have a slot."""

    @property
    def reserved(self) -> int:
        return min(self.end, len(self.tokens) + _HEADROOM) - self.stored


class PackedEngine:
    def __init__(
        self, model: PreTrainedModel, stop_tokens: Collection[int], limits: Limits, temperature: float = 0.0
    ) -> None:
        self._first_limits = limits
        self.counters: Counter[str] = Counter()
        self._model = model
        self._stop_tokens = frozenset(stop_tokens)
        self._temperature = temperature
        self._space = Workspace(model, limits)
        self._drafter = Drafter()
        self._arrived: list[_Row] = []
        self._waiting: deque[_Row] = deque()
        self._running: list[_Row] = []

    @property
    def limits(self) -> Limits:
        return self._space.limits

    @property
    def busy(self) -> bool:
        return bool(self._arrived or self._waiting or self._running)

    def add(self, job: Job) -> None:
        self._arrived.append(_Row(job))

    def step(self) -> list[Finished]:
        # Newcomers go first: they are the next turns of episodes whose earlier prompts are still cached.
        self._waiting.extendleft(reversed(self._arrived))
        self._arrived.clear()
        self._make_room()
        if not self._running and self._waiting and not self._space.make_room(self._waiting[0].end):
            return [(self._waiting.popleft().job, None)]
        if not (spans := self._schedule()):
            return []
        try:
            choices = choose_tokens(self._space.run(spans), self._temperature, self._model.dtype)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            return self._recover()
        return self._advance(spans, choices)

    def _restart(self, limits: Limits) -> None:
        """Drop every stored key and value. Running rows keep their tokens and wait again."""
        while self._running:
            self._push_out()
        self._space.reset(limits)

    def _recover(self) -> list[Finished]:
        self.counters["out_of_memory"] += 1
        if self.limits.step_tokens > 1 or self.limits.copy_bytes or self.limits.slots > self._running[-1].end:
            self._restart(self.limits.halved())
            return []
        hopeless = self._running.pop()
        # The batch shrank for that row's sake, and the others should not pay for it.
        self._restart(self._first_limits.frugal())
        return [(hopeless.job, None)]

    def _make_room(self) -> None:
        while self._space.cache.available < sum(len(row.tokens) - row.stored for row in self._running):
            self._push_out()
            self.counters["pushed_out"] += 1

    def _push_out(self) -> None:
        row = self._running.pop()
        self._vacate(row)
        self._waiting.appendleft(row)

    def _vacate(self, row: _Row) -> None:
        self._space.cache.free(row.slots[len(row.path) : row.stored].tolist())
        self._space.cache.release(row.path)
        row.path, row.stored = [], 0

    def _schedule(self) -> list[Span]:
        """One span for each running row, in their order.

        A row joins only while the step has room left, so all earlier prompts are stored by the end of this step. That
        makes it safe to share them at once, and leaves at most the newest row in the middle of its prompt.
        """
        room = self.limits.step_tokens
        counts: list[int] = []
        while room > 0 and (len(counts) < len(self._running) or self._admit()):
            row = self._running[len(counts)]
            counts.append(min(room, len(row.tokens) - row.stored))
            self._store(row, counts[-1])
            room -= counts[-1]
        room = min(room, self._space.cache.available)
        worthwhile = 1 / (1 + _ROW_COST + _STEP_SHARE * self.limits.step_cost / max(1, sum(counts)))
        spans = []
        for row, count in zip(self._running, counts, strict=True):
            start = row.stored - count
            tokens, scored = row.tokens[start : row.stored], 0
            if row.stored == len(row.tokens):
                longest = min(room, self.limits.draft_tokens, row.end - len(row.tokens) - 1)
                draft = self._drafter.draft(row.grams, row.tokens, longest, worthwhile, row.streak)
                self._store(row, len(draft))
                room -= len(draft)
                tokens, scored = tokens + draft, 1 + len(draft)
            spans.append(Span(row.slots[: row.stored], tokens, best_shared_length(row.path, start), scored))
        return spans

    def _admit(self) -> bool:
        if not self._waiting or len(self._running) >= self.limits.rows:
            return False
        row = self._waiting[0]
        # The last prompt token is always computed, for its logits.
        path = self._space.cache.match(row.job.prompt[:-1])
        needed = row.reserved - sum(node.users > 0 for node in path)
        if (
            row.end > self.limits.slots
            or needed + sum(other.reserved for other in self._running) > self._space.cache.available
        ):
            return False
        self._space.cache.hold(path)
        row.path, row.stored, row.grams = path, len(path), prompt_grams(row.tokens)
        row.slots = np.empty(row.end, np.int64)
        row.slots[: len(path)] = [node.slot for node in path]
        self._running.append(self._waiting.popleft())
        self.counters["reused_tokens"] += len(path)
        return True

    def _store(self, row: _Row, count: int) -> None:
        slots = self._space.cache.allocate(count)
        row.slots[row.stored : row.stored + count] = slots
        if shareable := row.job.prompt[row.stored : min(row.stored + count, len(row.job.prompt) - 1)]:
            self._space.cache.extend(row.path, shareable, slots[: len(shareable)])
        row.stored += count

    def _advance(self, spans: list[Span], choices: list[int]) -> list[Finished]:
        self.counters["steps"] += 1
        finished: list[Finished] = []
        running, offset = [], 0
        for row, span in zip(self._running, spans, strict=True):
            self.counters["computed_tokens"] += len(span.tokens)
            chosen, offset = choices[offset : offset + span.scored], offset + span.scored
            if chosen and self._accept(row, chosen, span.tokens[len(span.tokens) - span.scored + 1 :]):
                self._drafter.finished(row.tokens, len(row.job.prompt))
                self._vacate(row)
                finished.append((row.job, row.tokens[len(row.job.prompt) :]))
            else:
                running.append(row)
        self._running = running
        return finished

    def _accept(self, row: _Row, chosen: list[int], draft: list[int]) -> bool:
        """Take the model's tokens up to the first that the draft missed, and say whether the row is done."""
        self.counters["drafted_tokens"] += len(draft)
        for token, guess in zip(chosen, [*draft, None], strict=True):
            row.tokens.append(token)
            row.streak = self._drafter.observe(row.grams, row.tokens, row.streak)
            if token in self._stop_tokens or len(row.tokens) == row.end:
                return True
            if token != guess:
                break
            self.counters["accepted_tokens"] += 1
        valid = len(row.tokens) - 1
        self._space.cache.free(row.slots[valid : row.stored].tolist())
        row.stored = valid
        return False
