"""Teacher forcing: what the model thinks of tokens that are already known."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import UnsupportedModelError
from tooluse1.backends.transformers.engine.cache import Node, best_shared_length
from tooluse1.backends.transformers.engine.jobs import is_out_of_memory
from tooluse1.backends.transformers.engine.logits import require_finite
from tooluse1.backends.transformers.engine.plan import Span
from tooluse1.backends.transformers.engine.prefixes import PromptReader
from tooluse1.backends.transformers.engine.selection import select_engine
from tooluse1.backends.transformers.engine.support import rope_switches
from tooluse1.backends.transformers.engine.workspace import Workspace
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
    """Answers questions on the engine that `run` would pick, and beyond that one at a time on the stock model."""

    def __init__(self, model: PreTrainedModel, budget: int) -> None:
        self._model = model
        self._fast: deque[Question] = deque()
        self._stock: deque[Question] = deque()
        self._longest = 0.0
        self._engine: Workspace | PromptReader | None = None
        try:
            selection = select_engine(model, budget)
        except UnsupportedModelError:
            return
        self._longest = selection.max_length or float("inf")
        self._engine = (Workspace if selection.name == "packed" else PromptReader)(model, selection.limits)

    def add(self, question: Question, *, urgent: bool = False) -> None:
        """An urgent question goes on from one that was just answered, whose keys and values are still there."""
        queue = self._fast if len(question.tokens) <= self._longest else self._stock
        (queue.appendleft if urgent else queue.append)(question)
        if isinstance(self._engine, PromptReader):
            self._engine.expect(question.tokens[: question.known])

    def answers(self) -> Iterator[Question]:
        """Questions may be added while this runs."""
        while self._fast or self._stock:
            engine = self._engine if self._fast else None
            try:
                if isinstance(engine, Workspace):
                    answered = self._packed_step(engine)
                else:
                    answered = [self._cached_step(engine) if engine else self._stock_step()]
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if engine is None or engine.limits.step_tokens == 1:
                    raise _too_large() from error
                engine.reset(engine.limits.halved())
            else:
                yield from answered

    @torch.inference_mode()
    def _cached_step(self, reader: PromptReader) -> Question:
        question = self._fast[0]
        for _, logits in reader.read(question.tokens[:-1], len(question.tokens) - 1 - question.known):
            question.choices += judge(logits, question.tokens[question.known + 1 :][: len(logits)], self._model.dtype)
        return self._fast.popleft()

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

    def _packed_step(self, space: Workspace) -> list[Question]:
        if not space.make_room(len(self._fast[0].tokens)):
            raise _too_large()
        rows = self._schedule(space)
        logits = space.run([replace(span, shared=best_shared_length(path, span.start)) for _, path, span in rows])
        judged = [token for question, _, span in rows for token in question.tokens[question.known + 1 :][: span.scored]]
        choices = iter(judge(logits, judged, self._model.dtype) if judged else ())
        answered = []
        for question, path, span in rows:
            question.choices += [next(choices) for _ in range(span.scored)]
            self._keep(space, path, question.tokens[: len(span.slots)], span.slots.tolist())
            if question.known == len(question.tokens) - 1:
                answered.append(self._fast.popleft())
        return answered

    def _schedule(self, space: Workspace) -> list[tuple[Question, list[Node], Span]]:
        """Fill a step from the front of the queue. Only its last question can be left unfinished."""
        rows: list[tuple[Question, list[Node], Span]] = []
        room = space.limits.step_tokens
        for question in self._fast:
            path = space.cache.match(question.tokens[: question.known])
            space.cache.hold(path)
            tokens = question.tokens[len(path) : -1][:room]
            if not tokens or len(tokens) > space.cache.available:
                space.cache.release(path)
                break
            slots = space.cache.allocate(len(tokens))
            every = np.array([node.slot for node in path] + slots)
            context = min(len(tokens), question.known - len(path))
            space.cache.extend(path, tokens[:context], slots[:context])
            rows.append((question, path, Span(every, tokens, scored=len(tokens) - context)))
            room -= len(tokens)
        return rows

    def _keep(self, space: Workspace, path: list[Node], tokens: list[int], slots: list[int]) -> None:
        """Leave a row's tokens in the trie. Those that were computed only for their logits may be there already."""
        stored = space.cache.match(tokens)
        space.cache.hold(stored[len(path) :])
        space.cache.free(slots[len(path) : len(stored)])
        space.cache.extend(stored, tokens[len(stored) :], slots[len(stored) :])
        space.cache.release(stored)


def _too_large() -> UnavailableError:
    return UnavailableError(
        "out_of_memory", "A prompt does not fit in memory even alone. Raise --memory-gb, or use a larger device."
    )
