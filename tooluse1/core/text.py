"""Putting other people's text into messages and files."""

import re
import sys
from collections.abc import Sequence

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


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


def printable(text: str) -> str:
    """Control characters are spelled out, so that a file cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """For a line that quotes a file, which must not be able to start a line of its own."""
    return text.replace("\n", "\\n")


def note(text: str) -> None:
    """Print a notice on stderr."""
    print(printable(text), file=sys.stderr, flush=True)
