"""YAML read so that no value changes silently, and the line on which each value stands.

A bare word is a number, a boolean or null only where JSON would agree. So `no`, `007`, `12:30` and `2026-01-05` stay
text. Values are built from the parser's events, because PyYAML's own builder recurses without a limit.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from tooluse1.core.text import quoted
from tooluse1.suites.cases.limits import MAX_DEPTH, MAX_VALUES
from tooluse1.suites.cases.mistakes import Steps

NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,300})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_HASH_WORD = re.compile(r" (#[^\s#]{1,40})")
_MERGE = "\ud800<<"
"""Stands for a bare `<<`. No YAML text can hold it, so a quoted "<<" stays an ordinary key."""
_TEXT_FIELDS = ("id", "user", "system", "tags")
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end is still to come."""

    start: Any
    step: str | int | None = None
    """The index or key of the value that comes next. None while a mapping waits for a key."""


def _events(text: str) -> Iterator[tuple[Any, list[_Open]]]:
    """Each event that starts or ends a key or a value, with the containers around it."""
    around: list[_Open] = []
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            around.pop()
        elif not isinstance(event, yaml.NodeEvent):
            continue
        elif around and around[-1].step is None:
            if not isinstance(event, yaml.ScalarEvent):
                raise _error(event, "a key must be plain text. Quote text that starts with { or [")
            yield event, around
            around[-1].step = _key(event)
            continue
        yield event, around
        if isinstance(event, yaml.CollectionStartEvent):
            if len(around) > MAX_DEPTH:
                raise _error(event, f"this is nested more than {MAX_DEPTH} levels deep. Flatten it")
            around.append(_Open(event, 0 if isinstance(event, yaml.SequenceStartEvent) else None))
        elif around:
            step = around[-1].step
            around[-1].step = step + 1 if isinstance(step, int) else None


def _key(event: Any) -> str:
    return _MERGE if event.value == "<<" and not event.style else str(event.value)


def load(text: str) -> Any:
    """The one document in `text`. Raises `yaml.YAMLError`."""
    documents: list[Any] = []
    building: list[tuple[Any, Any]] = []
    anchors: dict[str, Any] = {}
    merged = 0
    for event, around in _events(text):
        if getattr(event, "tag", None) and event.tag not in _STANDARD_TAGS:
            raise _error(event, f"the tag {quoted(event.tag)} is not supported. Quote text that starts with !")
        if isinstance(event, yaml.CollectionStartEvent):
            building.append((event, [] if isinstance(event, yaml.SequenceStartEvent) else {}))
            continue
        if around and around[-1].step is None:
            if _key(event) in building[-1][1]:
                raise _error(event, f"the key {quoted(event.value)} appears twice. Keep one")
            continue
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event, around, text)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _error(event, f"the alias *{event.anchor} names nothing that ends before it. Quote it if text")
            value = anchors[event.anchor]
        else:
            event, value = building.pop()
            if isinstance(value, dict) and _MERGE in value:
                value = _merge(event, value)
                if (merged := merged + len(value)) > MAX_VALUES:
                    raise _error(event, f"the aliases expand to more than {MAX_VALUES:,} values. Use fewer")
        if event.anchor:
            anchors[event.anchor] = value
        if not around:
            if documents and value is not None:
                raise _error(event, "a second document starts here. Keep one in each file")
            documents.append(value)
        elif isinstance(step := around[-1].step, int):
            building[-1][1].append(value)
        else:
            building[-1][1][step] = value
    return documents[0] if documents else None


def _scalar(event: Any, around: list[_Open], text: str) -> Any:
    word = event.value
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return word
    if cut := _HASH_WORD.match(text, event.end_mark.index):
        raise _error(event, f"YAML drops {quoted(cut[1])} as a comment. Quote the value, or put a space after the #")
    if not word and around and around[-1].start.flow_style:
        raise _error(event, f"{quoted(around[-1].step)} has no value. Inside braces, quote text that has a comma")
    if word in _WORDS:
        value = _WORDS[word]
    elif NUMBER.fullmatch(word):
        value = json.loads(word)
        if str(value) != word and any(opened.step == "$contains" for opened in around[-2:]):
            raise _error(event, f"{word} would be looked for as {value}. Quote it")
    else:
        return word
    # An id such as 1.10 is kept as it was written.
    in_case = len(around) > 2 and around[0].step == "cases" and around[2].step in _TEXT_FIELDS
    return word if value is not None and (in_case or (len(around) == 1 and around[0].step == "name")) else value


def _merge(event: Any, own: dict[str, Any]) -> dict[str, Any]:
    given = own.pop(_MERGE)
    merged: dict[str, Any] = {}
    for other in reversed(given) if isinstance(given, list) else [given]:
        if not isinstance(other, dict):
            raise _error(event, "<< merges only mappings. Give it an alias of one")
        merged |= other
    return merged | own


def _error(event: Any, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def lines_of(text: str, places: Collection[Steps]) -> dict[Steps, int]:
    """The line of each place in YAML or JSON, or of the nearest value around it that the text has."""
    wanted = {place[:length] for place in places for length in range(len(place) + 1)}
    found: dict[Steps, int] = {}
    with suppress(yaml.YAMLError):
        for event, around in _events(text):
            steps = tuple(event.value if opened.step is None else opened.step for opened in around)
            if steps in wanted:
                found.setdefault(steps, event.start_mark.line + 1)
                if len(found) == len(wanted):
                    break
    return {
        place: next((found[place[:n]] for n in range(len(place), -1, -1) if place[:n] in found), 1) for place in places
    }
