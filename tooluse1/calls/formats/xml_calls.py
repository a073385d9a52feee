"""`<function=name><parameter=key>value</parameter></function>`, with or without `tool_call` tags around it."""

import re

from tooluse1.calls.call import Call
from tooluse1.calls.formats.spans import PARAMETER_NAME, TOOL_NAME, Found

_OPEN = re.compile(rf"<function=({TOOL_NAME})>")
# A value may hold any markup except another parameter, which means that this one was never closed.
_PARAMETER = re.compile(rf"\s*+<parameter=({PARAMETER_NAME})>((?:[^<]++|<(?!/parameter>|parameter=))*+)</parameter>")
_CLOSE = re.compile(r"\s*+</function>")


def find(text: str) -> list[Found]:
    found: list[Found] = []
    resume = text.find("<function=")
    while resume >= 0 and (opener := _OPEN.search(text, resume)):
        arguments = {}
        resume = opener.end()
        while parameter := _PARAMETER.match(text, resume):
            arguments[parameter[1]] = parameter[2].strip()
            resume = parameter.end()
        if closer := _CLOSE.match(text, resume):
            resume = closer.end()
            found.append((Call(opener[1], arguments), (opener.start(), resume)))
    return found
