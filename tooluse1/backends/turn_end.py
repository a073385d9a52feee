"""Finds the token that ends the model's turn in its chat template. Fine-tunes often leave it out of every config."""

from collections.abc import Collection
from typing import Any

_QUESTION, _THOUGHT, _ANSWER, _FOLLOW_UP = "probe-question", "probe-thought", "probe-answer", "probe-follow-up"


def turn_end(tokenizer: Any, declared: Collection[int]) -> int | None:
    """The token with which the template closes an assistant's turn, or None if it closes it with plain text.

    Args:
        tokenizer: A transformers tokenizer with a chat template.
        declared: The end tokens that the checkpoint's configs name.
    """
    answer = {"role": "assistant", "content": _ANSWER}
    exchange = [{"role": "user", "content": _QUESTION}, answer]
    last = _render(tokenizer, exchange)
    continued = _render(tokenizer, [*exchange, {"role": "user", "content": _FOLLOW_UP}])
    thinking = _render(tokenizer, [exchange[0], answer | {"reasoning_content": _THOUGHT, "thinking": _THOUGHT}])
    # Some templates leave the last turn open, and the next role's token ends it.
    closing = _marks(tokenizer, last, _ANSWER) or _marks(tokenizer, continued, _ANSWER, _FOLLOW_UP)
    # A token that also closes a thought would stop the model before its answer.
    inside = _marks(tokenizer, thinking, _THOUGHT, _ANSWER)
    closing = [token for token in closing if token not in inside]
    # An answer may have a closing tag of its own, inside the one that ends every turn.
    ends_turns = {*declared, *_marks(tokenizer, last, _QUESTION, _ANSWER)[:1]}
    return next((token for token in closing if token in ends_turns), closing[0] if closing else None)


def _render(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    try:
        return tokenizer.apply_chat_template(messages, tokenize=False)
    except Exception:  # a template is a program, and may fail in any way
        return ""


def _marks(tokenizer: Any, text: str, after: str, before: str | None = None) -> list[int]:
    """The added tokens between two probes, apart from whitespace, which some tokenizers list among them."""
    between = text.partition(after)[2]
    between = between.partition(before)[0] if before else between
    added = tokenizer.added_tokens_decoder
    tokens = tokenizer.encode(between, add_special_tokens=False)
    return [t for t in tokens if t in added and added[t].content.strip()]
