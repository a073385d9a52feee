"""Find the tool calls in a model's raw output. Broken syntax is never repaired, and time is linear in the length."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import attempts, json_calls, json_values, plain_calls, thinking, xml_calls
from tooluse1.calls.formats.spans import Found, Span
from tooluse1.calls.tool import Toolbox

_TAGS = re.compile(r"</?tool_calls?>|\[TOOL_CALLS\]|<\|\w{1,32}\|>")
_EMPTY_FENCE = re.compile(r"```\w{0,16}\s{1,200}```")
_NO_OBJECTS = json_calls.Objects()


@dataclass(slots=True)
class Extraction:
    calls: list[Call]
    """In order, repeats included, with names as written."""
    malformed: bool
    """The output tries to make a call, and yields none."""
    _text: str = field(repr=False)
    _payloads: list[Span] = field(repr=False)
    syntax: str | None = None
    """The protocol that the calls are written in. A bare argument object is `json`."""
    json_attempts: Sequence[tuple[str, dict[str, Any] | None]] = ()
    """Name and arguments of each JSON call object, in order, with None for arguments that are null or unusable."""

    @property
    def prose(self) -> str:
        """What is left without the thinking and without call payloads, whole or broken."""
        return _without(self._text, self._payloads) if self._payloads else self._text.strip()


def extract(text: str, tools: Toolbox, *, bare_arguments: bool = True) -> Extraction:
    """Try XML blocks, JSON objects, `TOOL` lines and bare argument objects; the first that yields a call wins.

    `tools` identifies bare arguments and tells a broken call from prose. A call to any other tool is still a call.
    """
    text = thinking.strip(text)
    if found := xml_calls.find(text):
        return _calls(text, found, "xml")
    values = json_values.find(text)
    objects = json_calls.read(values, tools) if values else _NO_OBJECTS
    if objects.calls:
        calls, spans = zip(*objects.calls, strict=True)
        return Extraction(list(calls), False, text, [*spans, *objects.broken], "json", objects.attempts)
    if found := plain_calls.find(text):
        return _calls(text, found, "plain")

    # An attempt that names its tool comes before bare arguments: its inner object is a fragment, not a call.
    broken = objects.broken + attempts.find(text, [value.span for value in values if not value.fragment], tools)
    if bare_arguments and values and (found := json_calls.bare(values, tools)):
        data = (span for _, span in found)
        if not broken or (not objects.broken and attempts.only_wrappers(text, data, tools)):
            return _calls(text, found, "json")
    return Extraction([], bool(broken), text, broken, None, list(objects.attempts))


def extract_unparsed(text: str, tools: Toolbox) -> Extraction:
    """A native output in which its own parser found no call. A call in another syntax reaches no application."""
    left = extract(text, tools, bare_arguments=False)
    return Extraction([], left.malformed or bool(left.calls), left.prose, [])


def _calls(text: str, found: list[Found], syntax: str) -> Extraction:
    calls, spans = zip(*found, strict=True)
    return Extraction(list(calls), False, text, list(spans), syntax)


def _without(text: str, spans: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    kept.append(text[position:])
    prose = " ".join(kept)
    if "<" in prose or "[" in prose:
        prose = _TAGS.sub(" ", prose)
    if "```" in prose:
        prose = _EMPTY_FENCE.sub(" ", prose)
    return prose.strip()
