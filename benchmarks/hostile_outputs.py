"""Outputs built to make a parser slow or to overflow its stack: a beginning, a piece to repeat, and an end."""

CALL = '{"name": "%s", "arguments": {"%s": '

SHAPES = {
    "open braces": ("", "{", ""),
    "nested objects, never closed": ("", '{"a":', ""),
    "nested arrays of objects": ("", '[{"a":', ""),
    "a fault at the bottom of deep nesting": ('{"a":' * 60 + "[", "1,", "]" + "}" * 60),
    "braces and quotes": ("", '{"', ""),
    "escaped quotes": ('{"', '\\"{\\"', ""),
    "small broken objects": ("", '{"a"}', ""),
    "small whole objects": ("", '{"a":1}', ""),
    "bare arguments": ("<tool_call>", '{"city":"x"}', ""),
    "whole calls": ("", '{"name":"calc","args":{"expression":"9**99"}}', ""),
    "cut-off calls": ("", '{"name": "get_time", "arguments": {\n\n', ""),
    "deep arguments": (CALL % ("save_note", "text"), "[", ""),
    "huge digits": (CALL % ("set_timer", "seconds"), "9", "}}"),
    "huge expression": ("TOOL calculator | expression=", "(9**9", ""),
    "lone surrogates": ("TOOL save_note | text=", "\ud800", ""),
    "combining marks": ("TOOL save_note | text=a", "\u0301\u0316", ""),
    "combining marks in prose": ("a", "\u0301\u0316", ""),
    "tool_call tags": ("", "<tool_call>", ""),
    "function tags": ("", "<function=a>", ""),
    "parameter tags": ("", "<function=a><parameter=b>", ""),
    "parameters without an end": ("<function=a>", "<parameter=b><function=a></parameter>", ""),
    "one long tag": ("<function=", "a", ""),
    "angle brackets": ("<function=a><parameter=b>", "<", ""),
    "think tags": ("", "<think>", ""),
    "closing think tags": ("", "a</think>", ""),
    "end tokens": ("", "</s> ", "x"),
    "pipes": ("TOOL a ", "| ", ""),
    "pipes and keys": ("TOOL a ", "|a=", ""),
    "one long key": ("TOOL a |", "a", ""),
    "broken TOOL lines": ("", "TOOL a |\n", ""),
    "blank lines": ("TOOL get_time {", "\n", "x"),
    "spaces": ('get_time = TOOL {"', " ", "x"),
    "tool names": ("", "get_time(", ""),
    "tool names on lines": ("", "get_time()\n\n", ""),
    "fences": ("TOOL a\n", "``` ", ""),
    "words": ("= { < get_time ", "a_b ", ""),
}


def hostile(shape: str, size: int) -> str:
    start, piece, end = SHAPES[shape]
    return start + piece * ((size - len(start) - len(end)) // len(piece)) + end
