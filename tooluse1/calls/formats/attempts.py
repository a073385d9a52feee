"""Recognise text that tries to be a call and is not one: cut off, broken, or in a syntax that no protocol defines."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tooluse1.calls.formats.spans import Span
from tooluse1.calls.tool import Toolbox

_BLANK = r"[^\S\r\n]"
_LINE_START = rf"(?<![^\r\n]){_BLANK}*+"
_SNAKE_CASE = r"[a-z]{1,32}+(?:_[a-z]{1,32}+){1,8}+"
_NAME_KEY = r"(?:name|function|tool|tool_name|function_name|action)"
_QUOTE = r"""\\?["'“”]?"""
_KEYWORD = r"\w{1,64}+\s*+=(?!=)"

# A payload takes the rest of its line, and each further line that is indented, punctuated or a `key: value` pair.
_LINE = r"(?:[^\n<]++|<parameter=[^<]*+|<)*+"
_PAYLOAD = re.compile(
    rf"""{_LINE}(?:(?:\n(?=[ \t{{}}\[\])"'<|]|[\w ]{{1,24}}+[:=])|(?<=>)\n(?=[^\n]{{0,200}}+\n?</)){_LINE})*+"""
)
_TRAILING_PROSE = re.compile(r"[})\]>] ++([^\W\d][^{}()\[\]<>=|\"]*+)\Z")
_OBJECT_HEAD = re.compile(r"""(?:[{\[]\s*+){1,4}+(?:["'“]?\w++["'”]?\s*+:[^{}\n]*+\s*+)*+\Z""")
_LOOK_BACK = 200
_CODE_MARKS = (*":(={[<|_✿", "TOOL")
_WRAPPER = re.compile(r"</?tool_call>")
_TOOL_LINE = re.compile(rf"{_LINE_START}TOOL[\s:]{{1,8}}+(\w++)")
_BROKEN_TOOL_LINE = re.compile(
    rf"{_LINE_START}TOOL(?:_CALL)?\b"
    rf"(?:[\s:]{{0,8}}+(?:{_SNAKE_CASE}|\w++(?:\(| \{{))|[^\r\n|=]{{0,80}}+[|=]|:{_BLANK}*+[a-z]++\Z)"
)


class _Sign(NamedTuple):
    """Patterns for lower-case text, tried only when it holds one of the needles: most prose holds none."""

    needles: tuple[str, ...]
    patterns: tuple[str, ...]


def find(text: str, data: Iterable[Span], tools: Toolbox) -> list[Span]:
    """The extent of each attempt. `data` is the valid JSON in the text, whose strings may say anything."""
    if not any(map(text.__contains__, _CODE_MARKS)):
        return []
    text = _blank_out(text, data)
    lower = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    matches: list[re.Match[str]] = []
    if "TOOL" in text:
        matches += _BROKEN_TOOL_LINE.finditer(text)
        matches += (line for line in _TOOL_LINE.finditer(text) if line[1] in tools)  # TOOL calculator 2+2
    for needles, patterns in _signs(tuple([(tool.name, tool.aliases) for tool in tools.values()])):
        for needle in needles:
            if needle in lower:
                for pattern in patterns:
                    matches += _compiled(pattern).finditer(lower)
                break
    if not matches:
        return []

    spans: list[Span] = []
    end = 0
    for start, sign_end in sorted(match.span() for match in matches):
        if start >= end:
            head = _OBJECT_HEAD.search(text, max(start - _LOOK_BACK, end), start)
            payload = _PAYLOAD.match(text, max(start, text.rfind("\n", start, sign_end) + 1))
            end = max(sign_end, payload.end() if payload else 0)
            prose = _TRAILING_PROSE.search(text, start, end)
            spans.append((head.start() if head else start, prose.start(1) if prose else end))
    return spans


def only_wrappers(text: str, data: Iterable[Span], tools: Toolbox) -> bool:
    """Whether nothing but `tool_call` tags stands around `data`: no tool is named and nothing else is attempted."""
    rest = _WRAPPER.sub(" ", _blank_out(text, data))
    return not find(rest, (), tools) and not any(name in rest for name in tools)


def _blank_out(text: str, spans: Iterable[Span]) -> str:
    """Empty each JSON value down to its brackets, keeping every position."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position : start + 1], " " * (end - start - 2)]
        position = end - 1
    return "".join(pieces) + text[position:]


@lru_cache(maxsize=16)
def _signs(names: tuple[tuple[str, tuple[str, ...]], ...]) -> list[_Sign]:
    """Aliases are everyday words ("time", "search"), so they count only in shapes that prose never takes."""
    own = tuple(name.lower() for name, _ in names)
    aliases = [alias.lower() for _, others in names for alias in others]
    tool = rf"(?:(?:functions|tools|default_api|api)\.)?(?:{_any_of(own)})\b"
    toolish = rf"(?:{tool}|(?:{_any_of(aliases)}|{_SNAKE_CASE})\b)"

    tags = (
        r"/?(?:\w{1,16}:|[|｜]\w{1,16}[|｜])?"
        r"(?:tool[_-]?(?:calls?|use|code|name)|function[_-]?calls?|start_function_call|arg_key|use_tool)\b",
        rf"(?:tool|function|name)>\s*+{tool}",
        r"(?:function|parameter|invoke|tool)(?:\s*+=|\s++name\s*+=)|/(?:function|parameter|invoke)>",
        r"[|｜](?:tool[_▁]?(?:call|sep)|python_(?:tag|start)|action_start|start_action|function_call)",
        r"(?:tool(?:_c?a?l?)|function)\Z",
        rf"{tool}[\s/>]",
    )
    objects = (
        rf"{_NAME_KEY}{_QUOTE}\s*+:\s*+{_QUOTE}[\w.\-]{{1,64}}+{_QUOTE}"
        rf"\s*+,?\s*+{_QUOTE}(?:arguments|parameters|args)\b",
        rf"""{_NAME_KEY}"\s*+:\s*+(?:"(?:[a-z]{{0,32}}+_\w{{0,64}}+"?[\s,]*+(?:"\w*+)?|{_beginnings(own)}))?\Z""",
        rf"{tool}{_QUOTE}\s*+:",
    )
    lines_naming_a_tool = (
        # After a colon a spaced equals sign is prose, as in "Translate: thanks = gracias".
        rf"(?:[\[`>]{{0,3}}|call ){tool}"
        rf"(?:[(\[]|\s*+\|?\s*+(?:\{{|{_KEYWORD})|\s*+:\s*+(?:\{{|\w{{1,64}}+=)|{_BLANK}*+\|{_BLANK}*+\w++:)",
        rf"(?:- )?(?:{_NAME_KEY}|call|tool[ _]call){_BLANK}*+:{_BLANK}*+{tool}{_BLANK}*+(?:[\r\n(\[{{]|\Z)",
    )
    markers = ("[tool_call", "[tool_request]", "```tool_c", "✿function✿", "to=functions.", "functools[")
    argument_keys = ("arguments:", "parameters:", "args:", "input:")
    return [
        _sign(("[", "```", "✿", "="), _any_of(markers)),
        _sign(("<",), f"<(?:{'|'.join(tags)})"),
        _sign(("{",), rf"\{{\s*+{_QUOTE}(?:{'|'.join(objects)})"),
        _sign(
            ("_", "arguments"),
            r"""["'“](?:arguments|tool_calls|function_call)\\?["'”]\s*+[:=]\s*+(?:\W|null|none|\Z)""",
        ),
        _sign(
            tuple({"_" if "_" in name else name for name in own}),
            f"{_LINE_START}(?:{'|'.join(lines_naming_a_tool)})",
            rf"[{{,]\s*+{_QUOTE}{_NAME_KEY}{_QUOTE}\s*+:\s*+{_QUOTE}{tool}",
            rf"""(?<![\w.])(?<!def ){tool}(?:\(\s*+(?:["'{{\d]|\w{{1,64}}+\s*+[=:])|\{{|\[args\])""",
        ),
        # A call in Python's syntax to a tool that is not on offer, as the whole reply or as a list.
        _sign(("=",), rf"(?:\A\s*+(?:```\w*+\s*+)?|{_LINE_START}\[){toolish}\(\s*+{_KEYWORD}"),
        _sign(
            argument_keys,
            rf"{_LINE_START}(?:- )?{_NAME_KEY}:{_BLANK}*+{toolish}\s*+(?:action )?(?:{_any_of(argument_keys)})",
        ),
        # The prompt's own list of tools, echoed.
        _sign(("arguments: ",), r"arguments: \w{1,64}+ \((?:optional )?(?:string|number),"),
    ]


def _sign(needles: tuple[str, ...], *patterns: str) -> _Sign:
    return _Sign(needles, patterns)


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first need: compiling them all takes longer than grading a file."""
    return re.compile(pattern)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words)) or "(?!)"


def _beginnings(names: Iterable[str]) -> str:
    """What is left of a tool's name when the output is cut off in the middle of it."""
    return _any_of(sorted({name[:length] for name in names for length in range(3, len(name))}))
