"""Parses an output by a model's call syntax. It never raises, and time is linear in the output's length."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tooluse1.calls.call import Call
from tooluse1.calls.formats import json_values, thinking
from tooluse1.calls.formats.extraction import Extraction, extract_unparsed
from tooluse1.calls.syntax.marks import TAG, Marks, pattern, source
from tooluse1.calls.syntax.reader import BrokenCallError, Reader
from tooluse1.calls.syntax.shapes import READERS, Attempt, json_attempt
from tooluse1.calls.tool import Toolbox, toolbox
from tooluse1.core.suite import NATIVE

_PROBE = "\0"


@dataclass(slots=True)
class _Scan:
    attempts: list[Attempt] = field(default_factory=list)
    broken: bool = False
    outside: list[str] = field(default_factory=list)
    """The text before each opening mark, and after the last call."""


class CallSyntax(Marks):
    """How one model writes its calls. `syntax_for` finds it, and a results file holds it as `settings.call_syntax`.

    >>> syntax = CallSyntax(shape="name_json", open="[TOOL_CALLS]", name_close="[ARGS]")
    >>> syntax.parse('[TOOL_CALLS]get_weather[ARGS]{"city": "Oslo"}').calls
    [Call(name='get_weather', arguments={'city': 'Oslo'})]
    """

    def parse(self, text: str, tools: Toolbox | Iterable[Any] = ()) -> Extraction:
        """The calls in a raw output, up to the first broken one, which makes the output `malformed`.

        Args:
            text: What the model wrote, special tokens included.
            tools: The tools that it was offered, whose schemas give tagged values their types.
        """
        offered = toolbox(tools)
        if not (self.answer_open and pattern(self.answer_open).match(text.lstrip())):
            text = self.open + text if self.prefilled else self._without_thought(text)
        scan = self._scan_answer(text, offered)
        # What stands between two calls is syntax, such as the next call's id.
        head, tail = scan.outside[0], scan.outside[-1] if len(scan.outside) > 1 else ""
        if self.start and (started := pattern(self.start).search(head)):
            head, scan.broken = head[: started.start()], scan.broken or not scan.attempts
        prose = " ".join(filter(None, (self._unwrapped(head), self._unwrapped(tail))))
        if not scan.attempts and not scan.broken:
            return extract_unparsed(prose, offered)
        calls = [Call(name, arguments) for name, arguments in scan.attempts if arguments is not None]
        malformed = scan.broken or len(calls) < len(scan.attempts)
        return Extraction(calls, malformed, prose, [], NATIVE if calls else None, scan.attempts)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def _without_thought(self, text: str) -> str:
        """Drop a leading thought in marks of this model's own, which `thinking` does not know."""
        if not self.thought_close or not pattern(self.thought_open).match(text.lstrip()):
            return text
        closed = pattern(self.thought_close).search(text)
        return text[closed.end() :] if closed else "" if self.thought_open else text

    def _scan_answer(self, text: str, tools: Toolbox) -> _Scan:
        """A call inside a thought is no call, but a thinking tag inside a call's string is only text."""
        answer = thinking.strip(text)
        if answer != text and self.open and (first := pattern(self.open).search(text)):
            head = thinking.strip(text[: first.start()] + _PROBE)
            if head.endswith(_PROBE):
                scan = self._scan(head.removesuffix(_PROBE) + text[first.start() :], tools)
                rest = _PROBE + "".join(scan.outside[1:]) + _PROBE
                if not scan.broken and thinking.strip(rest) == rest:
                    scan.outside[-1] = thinking.strip(scan.outside[-1])
                    return scan
        return self._scan(answer, tools)

    def _scan(self, text: str, tools: Toolbox) -> _Scan:
        if not self.open:
            return self._scan_bare(text)
        scan, reader = _Scan(), Reader(text, self.quote)
        # The first tag alone begins an attempt, so that `<tool_call>` before anything else is a broken call.
        opener = pattern(tag[0] if (tag := TAG.match(self.open)) else self.open)
        while found := opener.search(text, reader.position):
            scan.outside.append(text[reader.position : found.start()])
            reader.position = found.start()
            try:
                reader.expect(self.open)
                attempts = list(READERS[self.shape](reader, self, tools))
                # A closing mark that is also a stop token never reaches the text.
                for word in self.close.split():
                    if not reader.finished:
                        reader.expect(word)
            except BrokenCallError:
                scan.broken = True
                scan.outside.append("")
                return scan
            scan.attempts += attempts
            scan.broken |= not attempts
        scan.outside.append(text[reader.position :])
        return scan

    def _scan_bare(self, text: str) -> _Scan:
        """With no opening mark, a call is any JSON object that has both of a call's keys."""
        scan, position = _Scan(), 0
        for data, (start, end), fragment in json_values.find(text):
            items = data if isinstance(data, list) else [data]
            try:
                attempts = [json_attempt(item, self) for item in items]
            except BrokenCallError:
                continue
            if not fragment and all(arguments is not None for _, arguments in attempts):
                scan.attempts += attempts
                scan.outside.append(text[position:start].replace("<|python_tag|>", ""))
                position = end
        scan.outside.append(text[position:])
        return scan

    def _unwrapped(self, text: str) -> str:
        text = text.strip()
        if self.answer_open and (opened := pattern(self.answer_open).match(text)):
            text = text[opened.end() :]
        return _any_of(tuple(self.wrappers)).sub(" ", text).strip()


@lru_cache(maxsize=32)
def _any_of(marks: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, map(source, marks))) or "(?!)")
