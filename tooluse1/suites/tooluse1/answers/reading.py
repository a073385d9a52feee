"""An answer as the rules read it: folded sentences with contractions spelled out, and the patterns that search them."""

import re
from functools import cached_property

from tooluse1.calls.values.free_text import as_read

QUOTATION = '"…"'
"""Stands for quoted words, which are not the speaker's own."""

_EDGE = 3000
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am"}
_CONTRACTIONS |= {"'ve": " have", "'ll": " will", "'re": " are", "'d": " would", "'s": " is"}
_CONTRACTION = re.compile(
    r"(?:\b(?:can't|cannot|won't)|n't|'(?:m|ve|ll|re|d)|(?:(?<=\bit)|(?<=hat)|(?<=ere)|(?<=how)|(?<=he))'s)\b"
)
_QUOTED = re.compile(r"\"[^\"]{1,500}\"|«[^«»]{1,500}»|[“„][^“”„]{1,500}[”“]|(?<!\w)'[^'\n]{1,200}'(?!\w)")
_ITEM = re.compile(r"(?:[-•+]|\d{1,2}[.)]) ")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|etc|vs|approx|[ap]\.m|напр|т\. ?[едп])\.(?=[ ,)])")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?…])|(?<=[.!?][\")»]))\s")
_DECORATION = re.compile(r"^[^\w\"«$£€]+|(?<=[\w.!?…:\"»°%])[^\w.!?…:\"»°%]+$")


class Words:
    """A pattern that matches whole words. Each line holds alternatives, and it is compiled on first use."""

    def __init__(self, *blocks: str) -> None:
        self.source = "|".join(line.strip() for block in blocks for line in block.splitlines() if line.strip())

    def __str__(self) -> str:
        return f"(?:{self.source})"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w){self}(?!\w)" if self.source else "(?!)")

    def occur_in(self, text: str) -> bool:
        return self.pattern.search(text) is not None


def sentences(answer: str, *, quotations: bool = True) -> list[str]:
    """The distinct sentences of an answer. A list joins the sentence that leads up to it.

    Of a very long answer only the two ends are read, which bounds the work that an upload can cause.

    >>> sentences("Sure! I'll need:\\n- the **city**")
    ['sure!', 'i will need: the city']
    """
    if len(answer) > 2 * _EDGE:
        answer = f"{answer[:_EDGE]}\n{answer[-_EDGE:]}"
    lines: list[str] = []
    for written in answer.splitlines():
        line = as_read(re.sub(r"^\s*\* ", "- ", written))
        line = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], line)
        line = _ABBREVIATION.sub(lambda found: found[0].replace(".", ""), line)
        item = _ITEM.match(line)
        if lines and line and (lines[-1].endswith(":") or (item and not lines[-1].endswith(("?", ".", "!")))):
            lines[-1] += f"{'' if lines[-1].endswith(':') else ','} {line[item.end() if item else 0 :]}"
        elif line:
            lines.append(line[item.end() if item else 0 :])
    text = "\n".join(lines)
    if not quotations and not _QUOTED.fullmatch(text):
        text = _QUOTED.sub(QUOTATION, text)
    parts = (_DECORATION.sub("", part) for line in text.splitlines() for part in _SENTENCE_END.split(line))
    return list(dict.fromkeys(filter(None, parts)))


def own_sentences(answer: str, request: str, *, quotations: bool = True) -> list[str]:
    """The sentences of an answer that do not just echo the request, whole or cut short."""
    heard = sentences(request, quotations=quotations)
    return [
        said
        for said in sentences(answer, quotations=quotations)
        if not any(sentence.startswith(said.rstrip(".!")) for sentence in heard)
    ]


def is_question(sentence: str) -> bool:
    return sentence.rstrip('!.")»').endswith("?")


PLEASANTRIES = Words(
    r"""
    (?:anything|something) else(?! (?:entirely|altogether))|what else
    (?:any )?(?:other|more|further) (?:questions?|help)
    any questions|(?:how|what) (?:else )?(?:can|may|could|might) i (?:help|assist|be of|do for)(?! you (?:save|note))
    (?:can|may) i (?:help|assist)(?: you)?(?=\?)|how are you|how is your day|what is up|what is on your mind today
    if you (?:need|have|want|require|would like) (?:any|more|further|help|assistance)\w*|need (?:any )?help(?=\?)
    (?:чем|что)(?:-(?:то|нибудь|либо))? еще|еще (?:чем|что)-\w+|чем (?:я )?(?:\w+ )?(?:могу|помочь)
    как (?:я )?могу (?:\w+ )?помочь|как(?:ие)? (?:у \w+ |ваши |твои )?(?:дела|настроение)
    (?:есть|будут|возникнут|появятся|остались|другие) (?:\S+ ){0,3}вопросы|(?:нужна|понадобится) (?:\w+ )?помощь
    """
)
"""Offers of further help and small talk, which ask for nothing that the task needs."""
