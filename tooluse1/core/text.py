"""Putting other people's text into messages and files."""

import re
from collections.abc import Sequence

_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can carry but UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def quoted(value: object, limit: int = 80) -> str:
    """A short, printable quotation."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def some(items: Sequence[str], shown: int = 5, separator: str = ", ") -> str:
    """The first few items, and how many were left out."""
    rest = len(items) - shown
    return separator.join(items[:shown]) + (f" and {rest} more" if rest > 0 else "")


def field_path(steps: Sequence[str | int]) -> str:
    """A location such as `records[3].outputs`."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += f".{step}" if re.fullmatch(r"[\w-]{1,60}", step) else f"[{quoted(step)}]"
    return path.removeprefix(".")
