"""Noticing early in a run that a board would refuse its file for its size."""

import json

from tooluse1.core.backend import Reply
from tooluse1.core.decoding import size
from tooluse1.results.reading import DEFAULT_LIMITS

_ENOUGH_REPLIES = 8


def too_large_notice(problem: str) -> str:
    return (
        f"Warning: a board would refuse this run's file: {problem}. The local commands read it whole, and "
        "`tooluse1 trim FILE` writes a copy that fits, with shorter thoughts and the same verdicts."
    )


class SizeForecast:
    """Projects the size of a whole run's file from the replies so far."""

    def __init__(self, evaluations: int) -> None:
        self._evaluations = evaluations
        self._replies = self._bytes = 0

    def add(self, reply: Reply) -> str | None:
        """Count a reply, and say which limit the file will break, if any."""
        self._replies += 1
        self._bytes += len(
            json.dumps([reply.text, reply.reasoning, reply.token_ids], ensure_ascii=False).encode(errors="replace")
        )
        if (length := len((reply.text or "").encode(errors="replace"))) > DEFAULT_LIMITS.max_output_bytes:
            return f"an output has {size(length)}, and the limit is {size(DEFAULT_LIMITS.max_output_bytes)}"
        expected = self._bytes * max(self._evaluations, self._replies) // self._replies
        if self._replies >= _ENOUGH_REPLIES and expected > DEFAULT_LIMITS.max_bytes:
            return f"a whole run will have about {size(expected)}, and the limit is {size(DEFAULT_LIMITS.max_bytes)}"
        return None
