"""Printing. Results go to stdout and everything else to stderr; other people's text is never markup."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any

import typer

from tooluse1.core.errors import InputError, ToolUseError
from tooluse1.core.text import one_line, printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value on stdout and nothing else.")]


def say(text: str = "") -> None:
    print(printable(text))


def say_line(text: str) -> None:
    say(one_line(text))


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
