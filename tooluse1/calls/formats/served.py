"""How a results file records the calls that a server parsed: as a last line of JSON after the reply's text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

_OPENING = '{"tool_calls":'


def join(text: str, tool_calls: Sequence[Mapping[str, Any]]) -> str:
    """One recorded output from a reply's text and its `tool_calls`, which are kept as they came.

    >>> split(join("One moment.", [{"function": {"name": "f", "arguments": "{}"}}]))
    ('One moment.', [{'function': {'name': 'f', 'arguments': '{}'}}])
    """
    if not tool_calls:
        return text
    return text + ("\n" if text else "") + json.dumps({"tool_calls": list(tool_calls)}, ensure_ascii=False)


def split(output: str) -> tuple[str, list[Any]]:
    """The text and the `tool_calls` of a recorded output."""
    text, _, line = output.rpartition("\n")
    if line.startswith(_OPENING):
        try:
            entries = json.loads(line)["tool_calls"]
        except (ValueError, RecursionError):
            return output, []
        if isinstance(entries, list):
            return text, entries
    return output, []
