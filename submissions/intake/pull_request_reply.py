"""The comment that closes a pull request. It is posted as the operator, so users' text goes in code spans."""

import os
import re
from collections.abc import Mapping

from submissions.store.records import Row
from tooluse1.core.errors import InputError
from tooluse1.core.secrets import mask
from tooluse1.report.formatting import percent, printable, shorten

_CLOSING = "This pull request is closed without merging, as they all are: the board keeps its own copy of a file."
_AGAIN = "Once that is put right, run `tooluse1 submit` again."


def compose(outcomes: Mapping[str, Row | InputError], author: str) -> str:
    """The reply, given each file's row or the reason why it was refused."""
    parts = [
        _accepted(outcome, author) if isinstance(outcome, Row) else _refused(path, outcome)
        for path, outcome in outcomes.items()
    ]
    return "\n\n".join([*parts, _CLOSING])


def too_many(limit: int) -> str:
    """The reply to a pull request with more than `limit` files."""
    return f"**Not published.** A pull request takes {limit} files at most. Send them in parts.\n\n{_CLOSING}"


def _accepted(row: Row, author: str) -> str:
    # A row of the author's own may come from a try at this pull request that was cut short.
    heading = "Published" if row.submitter == author and not row.withdrawn else "Already held"
    place = f"It is ranked in the {row.division} division, as {row.trust}."
    if row.withdrawn:
        place = f"It was withdrawn: {_code(row.withdrawn)}"
    elif row.trust == "disputed":
        place = "It is listed as disputed."
    elif row.division is None:
        place = f"It is listed without a rank: {_code(row.unranked_reason or '')}"
    host = os.environ.get("SPACE_HOST", "").split(",")[0].strip()
    name = f"[{row.id}](https://{host}/?tab=audit&id={row.id})" if host else row.id
    return (
        f"**{heading}.** {_code(row.model)} scores **{percent(row.score)}%** on {row.suite} (95% interval "
        f"{percent(row.score_low)} to {percent(row.score_high)}; {row.passed} of {row.total} passed). "
        f"The submission is {name}. {place}"
    )


def _refused(path: str, error: InputError) -> str:
    exposed = "This pull request is public, so revoke that credential now. " if error.code == "credential" else ""
    return f"**Not published:** {_code(mask(path))}\n\nThe reason: {_code(mask(error.message))}\n\n{exposed}{_AGAIN}"


def _code(text: str) -> str:
    """A code span on one line, with more backticks around it than any run inside."""
    line = " ".join(printable(shorten(text, 1500)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"
