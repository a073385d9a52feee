"""Teacher forcing: what the model thinks of tokens that are already known."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import Pool, UnsupportedModelError, run_step
from tooluse1.backends.transformers.engine.cache import Node, PrefixCache, best_shared_length
from tooluse1.backends.transformers.engine.jobs import is_out_of_memory
from tooluse1.backends.transformers.engine.limits import Limits, size_limits
from tooluse1.backends.transformers.engine.linears import PackedLinears, copyable_bytes
from tooluse1.backends.transformers.engine.logits import require_finite
from tooluse1.backends.transformers.engine.plan import Span, make_plan
from tooluse1.backends.transformers.engine.support import examine, rope_switches
from tooluse1.core.errors import UnavailableError
from tooluse1.verify.following import Choice

NOISE = 1 / 32
"""The tolerance, as a share of the logits' scale. `benchmarks/replay.py` measures what honest runs need."""
_RIVALS = 16


@dataclass(slots=True)
class Question:
    ticket: int
    tokens: list[int]
    first: int
    """Every token from this index on is judged, given those before it."""
    choices: list[Choice] = field(default_factory=list)

    @property
    def known(self) -> int:
        """How many leading tokens are needed only for their keys and values."""
        return self.first + len(self.choices) - 1


def judge(logits: torch.Tensor, tokens: list[int], dtype: torch.dtype) -> list[Choice]:
    """One choice for each row of `logits`, about the token that was recorded there."""
    logits = logits.float()
    best, rivals = logits.topk(min(_RIVALS, logits.shape[-1]))
    top = best[:, 0]
    gaps = top - logits.gather(1, torch.tensor(tokens, device=logits.device)[:, None])[:, 0]
    # Rounding errs in proportion to a logit's size, and the layers' errors in proportion to the logits' spread.
    tolerances = NOISE * torch.maximum(top.abs(), top - logits.mean(-1))
    require_finite(tolerances, dtype)
    columns = (gaps, tolerances, rivals, top[:, None] - best)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [Choice(gap, tolerance, dict(zip(ids, behind, strict=True))) for gap, tolerance, ids, behind in rows]


class Scorer:
    """Answers questions on the packed engine where that is exact, and otherwise one at a time on the stock model."""

    def __init__(self, model: PreTrainedModel, budget: int) -> None:
        self._model = model
        self._packed: deque[Question] = deque()
        self._stock: deque[Question] = deque()
        self._longest = 0.0
        try:
            support = examine(model)
        except UnsupportedModelError:
            return
        self._longest = support.max_length or float("inf")
        limits = size_limits(
            model.device, budget, support.slot_bytes, support.vocabulary, None, copyable_bytes(model), support.max_step
        )
        self._linears = PackedLinears(model, limits.copy_bytes)
        self._restart(limits)

    def add(self, question: Question, *, urgent: bool = False) -> None:
        """An urgent question goes on from one that was just answered, whose keys and values are still there."""
        queue = self._packed if len(question.tokens) <= self._longest else self._stock
        (queue.appendleft if urgent else queue.append)(question)

    def answers(self) -> Iterator[Question]:
        """Questions may be added while this runs."""
        while self._packed or self._stock:
            packed = bool(self._packed)
            try:
                answered = self._packed_step() if packed else [self._stock_step()]
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if not packed or self._limits.step_tokens == 1:
                    raise _too_large() from error
                self._restart(self._limits.halved())
            else:
                yield from answered

    def _restart(self, limits: Limits) -> None:
        if not limits.copy_bytes:
            self._linears = PackedLinears(self._model, 0)
        self._limits, self._cache, self._pool = limits, PrefixCache(limits.slots), Pool(limits.slots)

    @torch.inference_mode()
    def _stock_step(self) -> Question:
        question = self._stock.popleft()
        # Tokens before a switch of position scale were chosen under the earlier scale, so they get a pass of their own.
        ends = [switch + 1 for switch in rope_switches(self._model.config.get_text_config())]
        for end in (*ends, len(question.tokens)):
            if judged := question.tokens[question.known + 1 : end]:
                ids = torch.tensor([question.tokens[:end][:-1]], device=self._model.device)
                logits = self._model(input_ids=ids, use_cache=False, logits_to_keep=len(judged)).logits
                question.choices += judge(logits[0, -len(judged) :], judged, self._model.dtype)
        return question

    def _packed_step(self) -> list[Question]:
        if (needed := len(self._packed[0].tokens)) > self._limits.slots:
            if (larger := self._limits.holding(needed)) is None:
                raise _too_large()
            self._restart(larger)
        rows = self._schedule()
        spans = [
            replace(span, shared=best_shared_length(path, len(span.slots) - len(span.tokens))) for _, path, span in rows
        ]
        with self._linears.installed():
            logits = run_step(self._model, make_plan(spans, self._limits.tiling, self._model.device), self._pool)
        judged = [token for question, _, span in rows for token in question.tokens[question.known + 1 :][: span.scored]]
        choices = iter(judge(logits, judged, self._model.dtype) if judged else ())
        answered = []
        for question, path, span in rows:
            question.choices += [next(choices) for _ in range(span.scored)]
            self._keep(path, question.tokens[: len(span.slots)], span.slots.tolist())
            if question.known == len(question.tokens) - 1:
                answered.append(self._packed.popleft())
        return answered

    def _schedule(self) -> list[tuple[Question, list[Node], Span]]:
        """Fill a step from the front of the queue. Only its last question can be left unfinished."""
        rows: list[tuple[Question, list[Node], Span]] = []
        room = self._limits.step_tokens
        for question in self._packed:
            path = self._cache.match(question.tokens[: question.known])
            self._cache.hold(path)
            tokens = question.tokens[len(path) : -1][:room]
            if not tokens or len(tokens) > self._cache.available:
                self._cache.release(path)
                break
            slots = self._cache.allocate(len(tokens))
            every = np.array([node.slot for node in path] + slots)
            context = min(len(tokens), question.known - len(path))
            self._cache.extend(path, tokens[:context], slots[:context])
            rows.append((question, path, Span(every, tokens, scored=len(tokens) - context)))
            room -= len(tokens)
        return rows

    def _keep(self, path: list[Node], tokens: list[int], slots: list[int]) -> None:
        """Leave a row's tokens in the trie. Those that were computed only for their logits may be there already."""
        stored = self._cache.match(tokens)
        self._cache.hold(stored[len(path) :])
        self._cache.free(slots[len(path) : len(stored)])
        self._cache.extend(stored, tokens[len(stored) :], slots[len(stored) :])
        self._cache.release(stored)


def _too_large() -> UnavailableError:
    return UnavailableError(
        "out_of_memory", "A prompt does not fit in memory even alone. Raise --memory-gb, or use a larger device."
    )
