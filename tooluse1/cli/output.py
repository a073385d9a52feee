"""Printing. Results go to stdout and everything else to stderr; other people's text is never markup."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any

import typer

from tooluse1.core.errors import InputError, ToolUseError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value on stdout and nothing else.")]

_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters are spelled out, so that a file cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def say_line(text: str) -> None:
    """For a line that quotes a file, which must not be able to start a line of its own."""
    say(text.replace("\n", "\\n"))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], sections: Iterable[Iterable[Sequence[str]]]) -> None:
    """The first column is text and the others are figures. A heading may have several lines.

    Laid out by hand, because importing and running rich would be an eighth of the time that `grade` takes.
    """
    stacked = zip_longest(*(reversed(heading.split("\n")) for heading in headings), fillvalue="")
    head = list(stacked)[::-1]
    body = [[[printable(cell) for cell in row] for row in section] for section in sections]
    widths = [max(map(len, column)) for column in zip(*head, *chain(*body), strict=True)]

    def lines(rows: Iterable[Sequence[str]]) -> str:
        cells = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
        return "\n".join("   ".join(row).rstrip() for row in cells)

    say(lines([*head, ["-" * width for width in widths]]))
    say("\n\n".join(map(lines, body)))


def exit_status(error: ToolUseError) -> int:
    return 2 if isinstance(error, InputError) else 1
