"""Recognise text that tries to be a call and is not one: cut off, broken, or in a syntax that no protocol defines."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tooluse1.extraction import Span
from tooluse1.tools import Toolbox

_BLANK = r"[^\S\r\n]"
_LINE_START = rf"(?<![^\r\n]){_BLANK}*+"
_SNAKE_CASE = r"[a-z]{1,32}+(?:_[a-z]{1,32}+){1,8}+"
_NAME_KEY = r"(?:name|function|tool|tool_name|function_name|action)"

_MARKUP = (
    r"</?(?:\w{1,16}:)?(?:tool[_-]?(?:calls?|use|code|name)|function[_-]?calls?|(?:start|end)_function_call|arg_key)\b",
    r"<(?:function|parameter|invoke|tool)(?:\s*+=|\s++name\s*+=)|</(?:function|parameter|invoke)>",
    r"<[|｜](?:tool[_▁]?(?:call|sep)|python_(?:tag|start)|action_start|start_action|function_call)",
    r"\[(?:tool_calls?|tool_request)\]|```tool_(?:code|call)|✿function✿|\bto=functions\.|\bfunctools\[",
    r"<(?:tool(?:_c?a?l?)|function)\Z",
)
_BROKEN_OBJECTS = (
    r"""["'“”](?:arguments|tool_calls|function_call)\\?["'“”]\s*+:""",
    rf"""\{{\s*+["']?{_NAME_KEY}["']?\s*+:\s*+["']?[\w.\-]{{1,64}}+["']?\s*+,?\s*+["']?(?:arguments|parameters|args)\b""",
    rf"""\{{\s*+"{_NAME_KEY}"\s*+:\s*+(?:"(?-i:[a-z]{{0,32}}+_[a-z_]{{0,64}}+)"?[\s,]*+(?:"\w*+)?)?\Z""",
)
_ECHOED_TOOL_LIST = r"Arguments: \w{1,64} \((?:optional )?(?:string|number),"

# A payload takes the rest of its line, and each further line that is indented, punctuated or a `key: value` pair.
_PAYLOAD = re.compile(
    r"""(?:[^\n]*+(?:(?<=[a-z]>)\n(?=[^\n]{0,200}+\s*+</)|\n(?=[ \t{}\[\])"'<|]|[\w ]{1,24}+[:=])))*+[^\n]*+"""
)
_TRAILING_PROSE = re.compile(r"[})\]>] ++([^\W\d][^{}()\[\]<>=|\"]*+)\Z")
_OBJECT_HEAD = re.compile(r"""(?:[{\[]\s*+)++(?:["'“]?\w++["'”]?\s*+:[^{}\n]*+\s*+)*+\Z""")
_LOOK_BACK = 200
_WRAPPER = re.compile(r"</?tool_call>")
_CALL_PUNCTUATION = re.compile(r"[<{\[(=|_✿]|:.", re.DOTALL)


def find(text: str, data: Iterable[Span], tools: Toolbox) -> list[Span]:
    """The extent of each attempt. `data` is the valid JSON in the text, whose strings may say anything."""
    if "TOOL" not in text and not _CALL_PUNCTUATION.search(text):
        return []
    text = _blank_out(text, data)
    pattern = _pattern(tuple((tool.name, *tool.aliases) for tool in tools.values()))
    spans: list[Span] = []
    end = 0
    while sign := pattern.search(text, end):
        head = _OBJECT_HEAD.search(text, max(sign.start() - _LOOK_BACK, end), sign.start())
        payload = _PAYLOAD.match(text, sign.end())
        end = payload.end() if payload else sign.end()
        prose = _TRAILING_PROSE.search(text, sign.start(), end)
        spans.append(((head or sign).start(), prose.start(1) if prose else end))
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
def _pattern(names: tuple[tuple[str, ...], ...]) -> re.Pattern[str]:
    """Aliases are everyday words ("time", "search"), so they count only in shapes that prose never takes."""
    tool = rf"(?:(?:functions|tools|default_api|api)\.)?(?:{_any_of(own for own, *_ in names)})\b"
    toolish = rf"(?:{tool}|(?:{_any_of(alias for _, *aliases in names for alias in aliases)}|{_SNAKE_CASE})\b)"
    keyword = r"\w{1,64}+\s*+=(?!=)"
    line_starts = (
        rf"(?-i:TOOL(?:_CALL)?)\b(?:[\s:]{{0,8}}+{toolish}(?<!\s)|[^\r\n|=]{{0,80}}+[|=])",
        rf"[\[`>]{{0,3}}{tool}(?:\(|\[|\s*+[:|]?\s*+(?:\{{|{keyword})|{_BLANK}*+\|{_BLANK}*+\w++:)",
        rf"\[{toolish}\(\s*+{keyword}",
        rf"(?:action|call|function|tool[ _]call){_BLANK}*+:{_BLANK}*+{tool}",
        rf"(?:- )?{_NAME_KEY}:{_BLANK}*+{toolish}\s*+(?:arguments|parameters|args|action input|input):",
    )
    anywhere = (
        *_MARKUP,
        *_BROKEN_OBJECTS,
        _ECHOED_TOOL_LIST,
        rf"<{tool}[\s/>]",
        rf"""\{{\s*+["'“]?{tool}["'”]?\s*+:""",
        rf"""[{{,]\s*+\\?["'“]?{_NAME_KEY}\\?["'”]?\s*+:\s*+\\?["'“]?{tool}""",
        rf"""(?<![\w.])(?<!def ){tool}(?:\(\s*+(?:["'{{\d]|\w{{1,64}}+\s*+[=:])|\{{|\[args\])""",
        rf"\A\s*+(?:```\w*+\s*+)?{toolish}\(\s*+{keyword}",
    )
    return re.compile("|".join([f"{_LINE_START}(?:{'|'.join(line_starts)})", *anywhere]), re.IGNORECASE)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words)) or "(?!)"
