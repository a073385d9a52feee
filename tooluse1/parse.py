"""Find the tool calls in a model's raw output. Broken syntax is never repaired, and time is linear in the length."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tooluse1.extraction import Call, Found, Span, attempts, json_calls, json_values, plain_calls, thinking, xml_calls
from tooluse1.tools import TOOLS, Toolbox

__all__ = ["Call", "Extraction", "extract"]

_WRAPPING = re.compile(r"</?tool_calls?>|\[TOOL_CALLS\]|<\|\w{1,32}\|>|```\w{0,16}\s{1,200}```")


@dataclass(slots=True)
class Extraction:
    calls: list[Call]
    """In order, repeats included, with names as written."""
    malformed: bool
    """The output tries to make a call, and yields none."""
    prose: str
    """What is left without the thinking and without call payloads, whole or broken."""
    syntax: str | None = None
    """The protocol that the calls are written in. A bare argument object is `json`."""
    json_attempts: list[tuple[str, dict[str, Any] | None]] = field(default_factory=list)
    """Name and arguments of each JSON call object, in order, with None for arguments that are null or unusable."""


def extract(text: str, tools: Toolbox = TOOLS, *, bare_arguments: bool = True) -> Extraction:
    """Try XML blocks, JSON objects, `TOOL` lines and bare argument objects; the first that yields a call wins.

    `tools` identifies bare arguments and tells a broken call from prose. A call to any other tool is still a call.

    >>> extract("TOOL get_weather | city=Berlin").calls
    [Call(name='get_weather', arguments={'city': 'Berlin'})]
    """
    text = thinking.strip(text)
    if found := xml_calls.find(text):
        return _calls(text, found, "xml")
    values = json_values.find(text)
    objects = json_calls.read(values, tools)
    if objects.calls:
        prose = _without(text, [*(span for _, span in objects.calls), *objects.broken])
        return Extraction([call for call, _ in objects.calls], False, prose, "json", objects.attempts)
    if found := plain_calls.find(text):
        return _calls(text, found, "plain")

    # An attempt that names its tool comes before bare arguments: its inner object is a fragment, not a call.
    broken = objects.broken + attempts.find(text, [value.span for value in values if not value.fragment], tools)
    if bare_arguments and values and (found := json_calls.bare(values, tools)):
        spans = (span for _, span in found)
        if not broken or (not objects.broken and attempts.only_wrappers(text, spans, tools)):
            return _calls(text, found, "json")
    if broken:
        return Extraction([], True, _without(text, broken), json_attempts=objects.attempts)
    return Extraction([], False, text.strip())


def _calls(text: str, found: list[Found], syntax: str) -> Extraction:
    return Extraction([call for call, _ in found], False, _without(text, (span for _, span in found)), syntax)


def _without(text: str, spans: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    kept.append(text[position:])
    prose = " ".join(kept)
    if "<" in prose or "[" in prose or "`" in prose:
        prose = _WRAPPING.sub(" ", _WRAPPING.sub(" ", prose))  # Twice: taking tags away can leave a fence empty.
    return prose.strip()
