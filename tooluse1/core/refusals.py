"""A request that a server refuses for its content every time, while it answers others, fails its case in any suite.

It is recorded as a null output whose finish reason is `refused:` and a cause.
"""

from collections.abc import Iterable
from dataclasses import replace

from tooluse1.core.episodes import Verdict

REASON = "server_refused"
"""The key that every suite's `reasons` has for it."""
CAUSES = {
    "filter": "its content filter stopped the request",
    "parser": "it could not parse the model's call",
    "output_limit": "the output reached the token limit",
    "other": "it named no cause that is known here",
}
MAX_SHARE = 0.05
"""Above this share of a run's requests, the set-up is at fault and the run stops."""

_PREFIX = "refused:"


def finish_reason(cause: str) -> str:
    return _PREFIX + cause


def cause_of(finish_reason: str | None) -> str | None:
    """A key of `CAUSES`, or None for any other finish reason."""
    if not finish_reason or not finish_reason.startswith(_PREFIX):
        return None
    cause = finish_reason.removeprefix(_PREFIX)
    return cause if cause in CAUSES else "other"


def first_cause(outputs: Iterable[str | None], finish_reasons: Iterable[str | None]) -> str | None:
    """The cause for which one of a record's turns was refused, if one was."""
    for output, reason in zip(outputs, finish_reasons, strict=False):
        if output is None and (cause := cause_of(reason)):
            return cause
    return None


def refused(verdict: Verdict, cause: str) -> Verdict:
    """A suite's verdict on a missing output, with the true reason. Its details stay, for the suite's metrics."""
    return replace(verdict, passed=False, reason=REASON, explanation=f"the server refused: {CAUSES[cause]}")
