"""Tool modes: a suite with a native protocol ranks its prompted and its native rows apart."""

from typing import Literal

from submissions.store.records import Row
from tooluse1.core.suite import Suite

Mode = Literal["prompted", "native"]

MODES: dict[Mode, str] = {
    "prompted": "The tools and the call format are written out in the prompt, the same for every model.",
    "native": "The tools go to the model's own chat template or server, as in a deployment.",
}


def of_row(row: Row) -> Mode:
    return "native" if row.tool_mode == "native" else "prompted"


def offered(suite: Suite) -> list[Mode | None]:
    """The modes that have rankings of their own, the default first. None stands for one ranking of all rows."""
    if not suite.native_protocol:
        return [None]
    return ["native", "prompted"] if suite.native_by_default else ["prompted", "native"]


def view(suite: Suite, mode: Mode | None) -> Suite:
    """The suite as runs in `mode` play it, or else in its default mode."""
    return suite.in_mode((mode or offered(suite)[0]) == "native")
