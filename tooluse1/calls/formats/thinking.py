"""Remove what is not the model's answer: its thinking, and end-of-turn tokens that a server left in."""

import re

_TAG = r"(?i:(?:[a-z]{1,16}:)?think(?:ing)?)"
_FINAL_CHANNEL = "<|channel|>final<|message|>"
_THINKING = re.compile(
    rf"(<{_TAG}>|\[THINK\]|◁think▷)"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<?[｜|]end▁of▁thinking[｜|]>?|{re.escape(_FINAL_CHANNEL)}"
)
_END_OF_TURN = re.compile(
    r"(?:(?:<\|(?:im_end|endoftext|eot_id|eom_id|end_of_text|end|return)\|>"
    r"|</s>|<eos>|<end_of_turn>|<｜end▁of▁sentence｜>)\s*+)++\Z"
)
_TAIL = 200


def strip(text: str) -> str:
    text = text.removeprefix("\ufeff")
    if "<" in text and (token := _END_OF_TURN.search(text, max(len(text) - _TAIL, 0))):
        text = text[: token.start()]
    if "hink" not in text and "HINK" not in text and _FINAL_CHANNEL not in text:
        return text

    kept: list[str] = []
    position, inside = 0, False
    for tag in _THINKING.finditer(text):
        if not tag[1]:
            if not inside:  # The chat template opened the block, so everything so far was thinking.
                kept.clear()
            position, inside = tag.end(), False
        elif not inside:
            kept.append(text[position : tag.start()])
            inside = True
    return "".join(kept) + ("" if inside else text[position:])
