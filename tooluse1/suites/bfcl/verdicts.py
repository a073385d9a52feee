"""The reason codes."""

from typing import Any

from tooluse1.core.episodes import Verdict
from tooluse1.core.suite import Reason

REASONS = {
    "correct": Reason(".", "Correct", True),
    "official_only": Reason("o", "Passes only the official rule", True),
    "format_error": Reason("f", "Not a list of calls", False),
    "no_call": Reason("e", "No call where one was needed", False),
    "spurious_call": Reason("s", "A call where none fits", False),
    "wrong_call_count": Reason("c", "Too many or too few calls", False),
    "wrong_function": Reason("n", "Wrong function", False),
    "missing_argument": Reason("m", "Missing argument", False),
    "unexpected_argument": Reason("u", "Unexpected argument", False),
    "wrong_type": Reason("t", "Wrong type", False),
    "wrong_value": Reason("v", "Wrong value", False),
    "wrong_state": Reason("w", "Wrong state after a turn", False),
    "missing_result": Reason("r", "A needed result was never obtained", False),
    "step_limit": Reason("l", "Too many steps in one turn", False),
    "too_costly": Reason("h", "Asks for too much computation", False),
    "context_overflow": Reason("x", "No output: the prompt outgrew the context", False),
}
NO_OUTPUT = "there is no output: the prompt outgrew the context, or the harness that ran it failed"


def verdict(reason: str, sentence: str, **details: Any) -> Verdict:
    return Verdict(REASONS[reason].passed, reason, sentence, details)
