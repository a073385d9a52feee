"""Numbers, dates and untrusted text as they are shown."""

import re
from datetime import UTC, datetime

# Control characters, lone surrogates (UTF-8 cannot hold them) and the marks that reorder the text around them.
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
    """A difference of two rates, with its sign. One that rounds to nothing has none."""
    if difference is None:
        return "–"
    size = percent(abs(difference))
    return size if size == "0.0" else ("+" if difference > 0 else "−") + size


def chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
