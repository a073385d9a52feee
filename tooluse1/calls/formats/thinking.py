"""Separate a model's answer from its thinking, and from end-of-turn tokens that a server left in."""

import re

_TAG = r"(?i:(?:[a-z]{1,16}:)?think(?:ing)?|thought)"
# gpt-oss writes messages, each on a channel. One on the analysis channel that names no recipient is a thought.
_NEXT_MESSAGE = r"<\|end\|>\s{0,8}<\|start\|>assistant"
_FINAL_CHANNEL = r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,16})?<\|message\|>"
_MARKS = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK\]|◁think▷|<\|channel>thought|<\|START_THINKING\|>|<\|inner_prefix\|>"
    r"|<\|channel\|>analysis<\|message\|>)"
    rf"|(?P<next>{_NEXT_MESSAGE})|(?P<final>{_FINAL_CHANNEL})"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<?[｜|]end▁of▁thinking[｜|]>?|<channel\|>|<\|END_THINKING\|>|<\|inner_suffix\|>"
)
_HINTS = ("hink", "HINK", "hought", "HOUGHT", "channel", "inner_")
_END_OF_TURN = re.compile(
    r"(?:(?:<\|(?:im_end|endoftext|eot_id|eom_id|end_of_text|end|return)\|>"
    r"|</s>|<eos>|<end_of_turn>|<turn\|>|<｜end▁of▁sentence｜>)\s*+)++\Z"
)
_TAIL = 200


def strip(text: str) -> str:
    """The answer alone."""
    return split(text)[0]


def has_thoughts(text: str) -> bool:
    """Whether the model thought in this output. An empty block is not a thought."""
    return bool(split(text)[1].strip())


def is_thought(reasoning: str) -> bool:
    """Whether what a server returned as reasoning holds more than an empty block."""
    return any(part.strip() for part in split(reasoning))


def split(text: str) -> tuple[str, str]:
    """The answer and the thoughts, both without their marks.

    >>> split("<|channel>thought It is a sum.<channel|>Four.")
    ('Four.', ' It is a sum.')
    """
    text = text.removeprefix("\ufeff")
    if "<" in text and (token := _END_OF_TURN.search(text, max(len(text) - _TAIL, 0))):
        text = text[: token.start()]
    if not any(map(text.__contains__, _HINTS)):
        return text, ""

    kept: list[str] = []
    thoughts: list[str] = []
    position, inside = 0, False
    for mark in _MARKS.finditer(text):
        if mark["next"] and not inside:
            continue
        before = text[position : mark.start()]
        if inside:
            thoughts.append(before.removesuffix("<|end|>"))
        elif mark["opens"]:
            kept.append(before)
        else:
            # The chat template opened the block, so everything so far was thinking. Not so a preamble to an answer.
            thoughts += [] if mark["final"] else [*kept, before]
            kept.clear()
        position, inside = mark.end(), bool(mark["opens"])
    (thoughts if inside else kept).append(text[position:])
    return "".join(kept), "".join(thoughts)
