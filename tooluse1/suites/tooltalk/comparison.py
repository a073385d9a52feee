"""Whether a predicted call matches a ground-truth call, by upstream's rule for its tool."""

from typing import Any, NamedTuple

from tooluse1.suites.tooltalk.data import Step
from tooluse1.suites.tooltalk.world import parse_time

MAX_TEXT_CHARACTERS = 10_000
"""Far more than the 512 tokens that the encoder can read."""

_THRESHOLDS = {
    "CreateEvent": {"name": 0.9, "description": 0.9, "location": 0.9},
    "ModifyEvent": {"new_name": 0.9, "new_description": 0.9, "new_location": 0.9},
    "SendEmail": {"subject": 0.9, "body": 0.8},
    "SendMessage": {"message": 0.8},
    "AddReminder": {"task": 0.9},
}
TEXT_TOOLS = frozenset(_THRESHOLDS)
_LISTED_RECORDS = {
    "FindAlarms": ("alarms", "alarm_id"),
    "QueryCalendar": ("events", "event_id"),
    "SearchInbox": ("emails", "email_id"),
    "SearchMessages": ("messages", "message_id"),
    "GetReminders": ("reminders", "reminder_id"),
}
_REPLY_IGNORED = {*_THRESHOLDS, "AddAlarm"}


class TextPair(NamedTuple):
    argument: str
    predicted: str
    expected: str
    threshold: float


def texts_to_compare(predicted: Step, gold: Step) -> list[TextPair] | None:
    """The differing texts that must be similar for a match, or None if anything else already rules it out."""
    if predicted.tool != gold.tool or predicted.exception != gold.exception:
        return None
    given, wanted = predicted.arguments or {}, gold.arguments or {}
    if gold.tool in _LISTED_RECORDS:
        field, key = _LISTED_RECORDS[gold.tool]
        covered = {record[key] for record in predicted.response[field]} >= {r[key] for r in gold.response[field]}
        return [] if covered and given["session_token"] == wanted["session_token"] else None
    if gold.tool not in _REPLY_IGNORED and predicted.response != gold.response:
        return None
    thresholds = _THRESHOLDS.get(gold.tool, {})
    texts = []
    for name, expected in wanted.items():
        actual = given.get(name)
        if actual == expected:
            continue
        if name in thresholds and isinstance(actual, str) and len(actual) <= MAX_TEXT_CHARACTERS:
            texts.append(TextPair(name, actual, expected, thresholds[name]))
        elif not _tolerated(gold.tool, name, actual, expected):
            return None
    return texts


def _tolerated(tool: str, name: str, actual: Any, expected: Any) -> bool:
    """The call has run without an error, so its addresses and its date are well formed."""
    match tool, name:
        case "SendMessage", "receiver":
            return True  # upstream compares the prediction's receiver with itself
        case "SendEmail", "to":
            return set(actual) == set(expected)
        case "AddReminder", "due_date":
            return actual is not None and parse_time(actual, name).date() == parse_time(expected, name).date()
    return False


def same_receiver(predicted: Step, gold: Step) -> bool:
    return (predicted.arguments or {}).get("receiver") == (gold.arguments or {}).get("receiver")
