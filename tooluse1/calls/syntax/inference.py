"""Reads a syntax's marks off text in which known calls have been written."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import json_values
from tooluse1.calls.syntax.marks import MAX_WRAPPERS, TAG

ANSWER, THOUGHT = "ProbeAnswer", "ProbeThought"
IDS = tuple(f"ProbeId{index:02d}" for index in range(8))
CALLS = (
    Call("probe_first", {"probe_a": "ValueA", "probe_b": "ValueB"}),
    Call("probe_second", {"probe_c": "ValueC", "probe_d": "ValueD"}),
)
TYPED_CALL = Call("probe_first", {"probe_a": "ValueA", "probe_n": 7654321})

_WORD = re.compile(rf"{TAG.pattern}|<?(?:(?!{TAG.pattern})[^<\s])+|<")
_VARYING = re.compile("|".join([*IDS, *(call.name for call in CALLS)]))

Words = list[str]


@dataclass(frozen=True, slots=True)
class Samples:
    """Turns as one model's repo writes them, each from the end of the user's message."""

    calls: str
    """`CALLS`, or the first of them where a turn holds only one."""
    typed: str
    """`TYPED_CALL`."""
    prompt: str = ""
    answer: str = ANSWER
    thought: str = ""
    """`THOUGHT`, then a call."""


def words(text: str) -> Words:
    """Split at whitespace and around tags, so that no mark is cut in half."""
    return _WORD.findall(text)


def candidates(samples: Samples) -> Iterator[dict[str, Any]]:
    """The fields of each syntax that these samples could be in. Only a round trip shows which one is right."""
    text = samples.calls
    calls = [call for call in CALLS if call.name in text]
    if found := _json_calls(text):
        spans, keys = found
        yield keys | _frame(samples, spans)
        return
    try:
        starts = [text.rindex(call.name, 0, text.index(next(iter(call.arguments)))) for call in calls]
        ends = [text.index(value) + len(value) for call in calls for value in list(call.arguments.values())[-1:]]
        name_key, key_value, value_key = _between(text[starts[0] :], calls[0])
    except ValueError:
        return
    if name_key.strip() == "(":
        end = text.index(")", ends[-1]) + 1
        listed = text[: starts[0]].endswith("[")
        fields = {"shape": "python", **_frame(samples, [(starts[0] - listed, end + listed)])}
        yield from (fields, fields | {"escapes": False})
    elif "{" in name_key:
        middle, quote = words(name_key.rpartition("{")[0]), key_value.partition(":")[2].strip()
        spans = [(start, text.index("}", end) + 1) for start, end in zip(starts, ends, strict=True)]
        shape = {"shape": "name_json"} if quote == '"' else {"shape": "gemma", "quote": quote}
        yield shape | {"name_close": "".join(middle[-1:]), "header": len(middle) > 1} | _frame(samples, spans)
    else:
        key_open = _common_suffix(words(name_key), words(value_key))
        value_close = words(value_key)[: -len(key_open) or None]
        last = "".join(value_close[-1:])
        spans = [(start, text.find(last, end) + len(last)) for start, end in zip(starts, ends, strict=True)]
        typed = words(samples.typed.rpartition("probe_n")[2].partition("7654321")[0])
        fields = _frame(samples, spans) | {
            "shape": "tagged",
            "name_close": " ".join(words(name_key)[: -len(key_open) or None]),
            "key_open": " ".join(key_open),
            "key_close": " ".join(words(key_value)),
            "typed_key_close": "" if typed == words(key_value) else " ".join(typed),
            "value_close": " ".join(value_close),
            "padded": key_value.endswith("\n"),
        }
        yield from (fields, fields | {"cdata": True})


def call_end(samples: Samples) -> str | None:
    """The tag that ends a turn of calls, if an answer ends otherwise. The model must be stopped there."""
    *earlier, last = words(samples.calls)
    is_own = TAG.fullmatch(last) and last not in earlier and last not in words(samples.answer)
    return last if is_own and (last not in words(samples.prompt)) else None


def _between(text: str, call: Call) -> tuple[str, str, str]:
    """What stands between the name and a key, a key and its value, and a value and the next key."""
    (key, value), (next_key, _) = call.arguments.items()
    found = re.match("(.*?)".join([call.name, key, value, next_key]), text, re.DOTALL)
    if found is None:
        raise ValueError
    return found[1], found[2], found[3]


def _json_calls(text: str) -> tuple[list[tuple[int, int]], dict[str, Any]] | None:
    """Where the JSON values that hold both a name and its arguments lie, and their keys."""
    first = CALLS[0]
    values = [value for value in json_values.find(text) if any(f'"{c.name}"' in json.dumps(value.data) for c in CALLS)]
    if not values:
        return None
    data = values[0].data[0] if isinstance(values[0].data, list) else values[0].data
    keys = {"shape": "json"}
    for key, value in data.items():
        if value == first.name:
            keys["name_key"] = key
        elif key != first.name and first.arguments in (value, isinstance(value, str) and json_values.decode(value)):
            keys["arguments_key"] = key
    return [value.span for value in values], keys


def _frame(samples: Samples, spans: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The marks around the calls, which lie at `spans`."""
    text, prompt = samples.calls, words(samples.prompt)
    answer_head, _, answer_tail = map(words, samples.answer.partition(ANSWER))
    if samples.answer.startswith(samples.prompt):  # The prompt may end in the middle of a word.
        answer_head = prompt + words(samples.answer.removeprefix(samples.prompt).partition(ANSWER)[0])
    before, after = words(text[: spans[0][0]]), words(text[spans[-1][1] :])
    given = max(len(_common_prefix(before, known)) for known in (prompt, answer_head))
    own = before[given:]
    if len(spans) > 1:
        between = words(text[spans[0][1] : spans[1][0]])
        opening = _common_suffix(own or before, between)
        closing = _common_prefix(between[: len(between) - len(opening)], after)
    else:
        opening, closing = own[-1:] if own and TAG.fullmatch(own[-1]) else own, after[:1]
    opening = list(takewhile(lambda word: not _VARYING.search(word), opening[::-1]))[::-1]
    opening = list(dropwhile(answer_head.__contains__, opening)) or opening
    closing = list(takewhile(lambda word: word not in answer_tail, closing))
    section = own[: len(own) - len(opening)]
    answer_open = answer_head[len(_common_prefix(answer_head, prompt)) :]
    thought = _thought_marks(samples, answer_head, words(text[spans[0][1] :]) + answer_tail)
    tags = [word for word in (*section, *after, *answer_open, *answer_tail) if TAG.fullmatch(word)]
    return thought | {
        "open": " ".join(opening),
        "close": " ".join(closing),
        "start": next((word for word in section if TAG.fullmatch(word) and _is_only_for_calls(word, samples)), ""),
        "prefilled": bool(opening) and not own,
        "answer_open": "" if "think" in "".join(answer_open) else " ".join(answer_open),
        "wrappers": [tag for tag in dict.fromkeys(tags) if "think" not in tag][:MAX_WRAPPERS],
    }


def _is_only_for_calls(word: str, samples: Samples) -> bool:
    return "think" not in word.lower() and word not in samples.answer + samples.prompt


def _thought_marks(samples: Samples, answer_head: Words, endings: Words) -> dict[str, str]:
    head, found, tail = map(words, samples.thought.partition(THOUGHT))
    if not found or not tail or not TAG.fullmatch(tail[0]) or "think" in tail[0]:
        return {}
    # A prompt may open the thought. The opening is asked for only where the closing mark ends other things too.
    opening = head[len(_common_prefix(head, answer_head)) :] if tail[0] in endings else []
    return {"thought_open": " ".join(opening), "thought_close": tail[0]} if opening or tail[0] not in endings else {}


def _common_prefix(one: Words, other: Words) -> Words:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def _common_suffix(one: Words, other: Words) -> Words:
    return _common_prefix(one[::-1], other[::-1])[::-1]
