"""`TOOL name | key=value` on a line of its own."""

import re

from tooluse1.calls.call import Call
from tooluse1.calls.formats.spans import PARAMETER_NAME, TOOL_NAME, Found

_BLANK = r"[^\S\r\n]"
_LINE = re.compile(rf"[\r\n]{_BLANK}*+TOOL{_BLANK}++({TOOL_NAME}){_BLANK}*+(\|[^\r\n]*+)?(?![^\r\n])")
_KEY = re.compile(rf"\|\s*+({PARAMETER_NAME})\s*+=")


def find(text: str) -> list[Found]:
    first = text.find("TOOL")
    if first < 0:
        return []
    found: list[Found] = []
    for line in _LINE.finditer(f"\n{text}", text.rfind("\n", 0, first) + 1):
        name, rest = line.groups("")
        before_first_key, *pairs = _KEY.split(rest)
        heading = not rest and (name.isupper() or name.endswith("."))  # "TOOL LIST"
        if not before_first_key and not heading:
            arguments = dict(zip(pairs[::2], map(str.strip, pairs[1::2]), strict=True))
            found.append((Call(name, arguments), (line.start(), line.end() - 1)))
    return found
