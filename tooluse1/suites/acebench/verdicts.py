"""The reason codes, and the sentences that go with them."""

from typing import Any, NamedTuple

from tooluse1.core.episodes import Verdict
from tooluse1.core.suite import Reason

REASONS = {
    "correct": Reason(".", "Correct", True),
    "official_only": Reason("o", "Passes only the official rule", True),
    "strict_only": Reason("s", "Passes only the strict rule", False),
    "format_error": Reason("f", "Not a list of calls", False),
    "wrong_call_count": Reason("c", "Too many or too few calls", False),
    "wrong_function": Reason("n", "Wrong function", False),
    "missing_argument": Reason("m", "Missing argument", False),
    "unexpected_argument": Reason("u", "Unexpected argument", False),
    "wrong_type": Reason("t", "Wrong type", False),
    "wrong_value": Reason("v", "Wrong value", False),
    "problem_not_reported": Reason("p", "Problem not reported in the set phrase", False),
    "wrong_diagnosis": Reason("d", "Problem reported without the right details", False),
    "nothing_executed": Reason("e", "No call was executed", False),
    "wrong_end_state": Reason("w", "Wrong end state", False),
    "no_simulator": Reason("z", "Not played: no user simulator", False),
    "context_overflow": Reason("x", "Prompt outgrew the context", False),
}
STRICT_PASSES = frozenset({"correct", "strict_only"})
WRONG_CALLS = frozenset(
    {"wrong_call_count", "wrong_function", "missing_argument", "unexpected_argument", "wrong_type", "wrong_value"}
)


class Finding(NamedTuple):
    reason: str
    sentence: str

    def verdict(self, **details: Any) -> Verdict:
        details["strict"] = self.reason in STRICT_PASSES
        return Verdict(REASONS[self.reason].passed, self.reason, self.sentence, details)


OVERFLOW = Finding("context_overflow", "the prompt outgrew the model's context")


def clip(text: str, length: int = 120) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def show(value: Any) -> str:
    """A value for a sentence: short, and free of control characters."""
    return clip(repr(value))
