"""Loads the named weights and follows every recorded output through them."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from huggingface_hub.utils import validate_repo_id
from jinja2 import TemplateError

from tooluse1.backends.templates import ChatTemplate
from tooluse1.backends.transformers.device import memory_budget
from tooluse1.backends.transformers.loading import Checkpoint, declared_stop_tokens, open_checkpoint
from tooluse1.core.episodes import Exchange
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.text import quoted, well_formed
from tooluse1.results.grading import Graded
from tooluse1.verify.claims import benefit_of_doubt, misread, named_revision, other_weights
from tooluse1.verify.evidence import CLEAR, Evidence, Finding
from tooluse1.verify.following import NARROW, Ask, Choice, Followed, Follower, Gap
from tooluse1.verify.narrowing import has_experts, unrounded
from tooluse1.verify.scoring import Question, Scorer
from tooluse1.verify.spelling import Speller


@dataclass(frozen=True, slots=True)
class _Turn:
    unit: Unit
    index: int
    prompt: list[int]
    limit: int
    follow: Callable[[], Generator[Ask, list[Choice], Followed]]


def load_named(
    graded: Graded,
    *,
    model: str | None = None,
    revision: str | None = None,
    device: str = "auto",
    dtype: str = "auto",
    notify: Callable[[str], None] = lambda message: None,
) -> Checkpoint:
    """The weights that the file names, unless `model` or `revision` says otherwise."""
    named = graded.results.model
    if model is None:
        _require_hub_id(named.id)
    if revision is None and not (model and Path(model).expanduser().is_dir()):
        revision = named_revision(graded.results)
    return open_checkpoint(model or named.id, revision, device, dtype, notify)


def replay(
    graded: Graded,
    checkpoint: Checkpoint,
    *,
    memory_gb: float | None = None,
    progress: Callable[[int], None] = lambda records: None,
    narrow: bool = False,
) -> Evidence:
    """`progress` is told how many records are done. `narrow` says that the file is known to show no rounding."""
    started, results, model = time.perf_counter(), graded.results, checkpoint.model
    template = ChatTemplate(checkpoint.tokenizer, results.thinking_requested, results.native)
    declared = declared_stop_tokens(model, checkpoint.tokenizer)
    outdated = None if declared == checkpoint.stop_tokens else declared
    checkpoint = replace(checkpoint, stop_tokens=template.stop_tokens(checkpoint.stop_tokens))
    turns = list(_turns(graded, checkpoint, template))
    left, found = Counter(turn.unit for turn in turns), []
    scorer = Scorer(model, memory_budget(model, memory_gb))
    done = len(graded.records) - len(left)
    progress(done)
    for finding in _follow(turns, scorer):
        found.append(finding)
        left[finding.unit] -= 1
        done += not left[finding.unit]
        progress(done)
    rescaled = _rescaled(checkpoint, turns)
    repeatable = model.dtype == torch.float32 and not rescaled and not has_experts(dict(model.named_parameters()))
    if narrow := narrow or (repeatable and unrounded(finding.followed for finding in found)):
        found = _look_closer(found, turns, scorer)
    source, remarks = checkpoint.source, []
    base_commit = checkpoint.base.commit if source.adapter else None
    if other_weights(results, source.name, source.commit):
        remarks.append("These are not the weights that the file names.")
    if user_turns := any(record.user_outputs for record in graded.records.values()):
        remarks.append("The simulated user's turns are the file's own, and were not checked.")
    return Evidence.of(
        found,
        model=source.name,
        revision=source.commit,
        dtype=str(model.dtype).removeprefix("torch."),
        uploaded_user_turns=user_turns,
        seconds=time.perf_counter() - started,
        doubt=benefit_of_doubt(results, source.commit, template.digest, base_commit, outdated) or rescaled,
        narrow=narrow,
        misread=misread(graded, template.support.syntax) if template.support else None,
        remarks=tuple(remarks),
    )


def _look_closer(found: list[Finding], turns: list[_Turn], scorer: Scorer) -> list[Finding]:
    """Gaps between the two tolerances are followed anew: the first search took any tokenisation within the wide one."""
    by_turn = {(finding.unit, finding.turn): finding for finding in found}
    suspects = [turn for turn in turns if NARROW < by_turn[turn.unit, turn.index].excess <= 1]
    for again in _follow(suspects, scorer, narrowed=True):
        known = by_turn[again.unit, again.turn].narrow()
        by_turn[again.unit, again.turn] = min(known, again, key=lambda finding: finding.excess)
    return list(by_turn.values())


def _rescaled(checkpoint: Checkpoint, turns: list[_Turn]) -> str | None:
    """Past a certain length, LongRoPE changes every position's scale, and for a whole padded batch at once."""
    rope = getattr(checkpoint.model.config.get_text_config(), "rope_parameters", None) or {}
    longest = max((len(turn.prompt) + turn.limit for turn in turns), default=0)
    if rope.get("rope_type") == "longrope" and longest > (switch := rope["original_max_position_embeddings"]):
        return f"Beyond {switch} tokens this model's outputs depend on how they were batched."
    return None


def _require_hub_id(name: str) -> None:
    """A file is someone else's, so its model id never names a folder here."""
    try:
        validate_repo_id(name)
    except ValueError:
        problem = "is not a Hub id"
    else:
        if name.startswith("local/"):
            problem = "was run from a folder"
        elif Path(name).is_dir():
            problem = "is also the name of a folder here, which would be loaded in its place"
        else:
            return
    raise InputError("model_not_found", f"The file's model, {quoted(name)}, {problem}. Name its weights with --model.")


def _turns(graded: Graded, checkpoint: Checkpoint, template: ChatTemplate) -> Iterator[_Turn]:
    suite, settings = graded.suite, graded.results.settings
    vocabulary = checkpoint.model.get_input_embeddings().num_embeddings
    speller = Speller(checkpoint.tokenizer, checkpoint.stop_tokens, vocabulary)
    # Another limit is no way round the check: it moves the file to the open division, where the limit is shown.
    override = None if settings.max_new_tokens == suite.standard_max_new_tokens else settings.max_new_tokens
    for unit, record in graded.records.items():
        played = suite.transcript(unit, record.outputs, record.user_outputs, settings.play_options)
        claimed = getattr(record, "token_ids", None)
        ids = dict(enumerate(claimed)) if isinstance(claimed, list) else {}
        for index, exchange in enumerate(e for e in played.exchanges if e.request.speaker == "model"):
            prompt = _prompt(template, exchange, checkpoint)
            limit = checkpoint.room(prompt, override or exchange.request.max_new_tokens)
            follow = partial(_following, speller, exchange.output, ids.get(index), limit)
            yield _Turn(unit, index, prompt, limit, follow)


def _prompt(template: ChatTemplate, exchange: Exchange, checkpoint: Checkpoint) -> list[int]:
    try:
        return template.encode(exchange.request.messages, exchange.request.tools)
    except TemplateError as error:
        raise InputError(
            "no_chat_template",
            f"The chat template of {checkpoint.source.name} refuses one of the file's conversations ({error}), "
            "so the file cannot be replayed. Check that it names the right model.",
        ) from None


def _following(speller: Speller, text: str | None, ids: object, limit: int) -> Generator[Ask, list[Choice], Followed]:
    if text is not None and limit > 0:
        return (yield from Follower(speller, well_formed(text), ids, limit, CLEAR).follow())
    # An output is null exactly when its prompt fills the context.
    return Followed(Gap("context", 0.0 if text is None and limit <= 0 else None), exhaustive=True)


def _follow(turns: list[_Turn], scorer: Scorer, *, narrowed: bool = False) -> Iterator[Finding]:
    followers = [turn.follow() for turn in turns]

    def advance(ticket: int, choices: list[Choice] | None) -> Iterator[Finding]:
        turn, follower = turns[ticket], followers[ticket]
        if narrowed and choices:
            choices = [replace(choice, tolerance=NARROW * choice.tolerance) for choice in choices]
        try:
            tokens, first = next(follower) if choices is None else follower.send(choices)
        except StopIteration as stop:
            yield Finding(turn.unit, turn.index, stop.value, narrowed)
        else:
            scorer.add(Question(ticket, turn.prompt + tokens, len(turn.prompt) + first), urgent=choices is not None)

    for ticket in range(len(turns)):
        yield from advance(ticket, None)
    for question in scorer.answers():
        yield from advance(question.ticket, question.choices)
