"""Numbers, dates and untrusted text as they are shown."""

import re
from datetime import UTC, datetime

# Control characters, what UTF-8 or XML cannot hold, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out, as `\\u001b`, each character that a page or a spreadsheet would hide, obey or choke on."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{100 * rate:.1f}"


def day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d")


def minute(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def points(difference: float | None) -> str:
    """A difference of rates, signed, in percentage points."""
    if difference is None:
        return "–"
    shown = percent(abs(difference))
    return shown if shown == "0.0" else ("+" if difference > 0 else "−") + shown


def count(number: float | None) -> str:
    return "–" if number is None else f"{number:,.0f}"


def size(parameters: float | None) -> str:
    """As model names write it: 135M, 1.7B, 70B."""
    if parameters is None:
        return "–"
    for unit, scale in (("T", 1e12), ("B", 1e9), ("M", 1e6), ("K", 1e3)):
        if (value := parameters / scale) >= 0.9995:
            return f"{value:.1f}{unit}" if value < 9.95 else f"{value:.0f}{unit}"
    return f"{parameters:.0f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, scale in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * scale:
            return f"{seconds / scale:.0f} {unit}"
    return f"{seconds:.0f} s"
