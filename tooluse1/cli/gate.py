"""The flags that make a command a gate for CI."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooluse1.core.text import note

if TYPE_CHECKING:
    from tooluse1.results.gate import GateCheck

FailUnderFlag = Annotated[
    list[str] | None,
    typer.Option(
        help="Exit 1 under this score: 0.9, tool:NAME=0.9, or tool=0.9 for every tool. May be repeated.",
        metavar="[PART=]RATE",
        show_default=False,
    ),
]
JunitFlag = Annotated[Path | None, typer.Option(help="Write JUnit XML here.", metavar="FILE", show_default=False)]


def report_failures(checks: Iterable["GateCheck"]) -> bool:
    """Say which checks failed, and return whether any did."""
    failed = dict.fromkeys(check.message for check in checks if not check.passed)
    for message in failed:
        note(message)
    return bool(failed)
