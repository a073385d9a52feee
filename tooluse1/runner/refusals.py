"""Stopping a run in which the server refuses too many requests for them to be the model's failures."""

from collections import Counter
from collections.abc import Mapping

from tooluse1.core import refusals
from tooluse1.core.errors import UnavailableError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.core.text import some
from tooluse1.results.grading import describe
from tooluse1.runner.state import Turns


def excess(replies: Mapping[Unit, Turns], unfinished: int, suite: Suite) -> UnavailableError | None:
    """The error, once refusals pass their limit even if the `unfinished` episodes are as long as the longest so far."""
    turns = [played["model"] for played in replies.values()]
    refused = [
        (unit, cause)
        for unit, played in replies.items()
        for reply in played["model"]
        if (cause := refusals.cause_of(reply.finish_reason))
    ]
    causes = Counter(cause for _, cause in refused)
    answered = sum(map(len, turns))
    if causes.total() <= refusals.MAX_SHARE * (answered + unfinished * max(map(len, turns), default=0)):
        return None
    cases = some([describe(unit, suite) for unit, _ in refused], 3)
    return UnavailableError(
        "request_refused",
        f"The server refused {causes.total()} of {answered} requests ({cases}): "
        f"{refusals.CAUSES[causes.most_common(1)[0][0]]}. Above {refusals.MAX_SHARE:.0%} of a run, that points to the "
        "set-up, so none of them is scored. Check the server's filter, its tool-call parser and the token limit.",
    )


def withdraw(replies: Mapping[Unit, Turns]) -> set[Unit]:
    """Remove each refusal with whatever followed it, so that a resumed run asks again. Returns their units."""
    units = set()
    for unit, turns in replies.items():
        for index, reply in enumerate(turns["model"]):
            if refusals.cause_of(reply.finish_reason):
                del turns["model"][index:]
                units.add(unit)
    return units
