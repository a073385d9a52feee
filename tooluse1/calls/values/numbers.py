"""Numbers as English and Russian writers spell them."""

import math
import re

from tooluse1.calls.values.free_text import fold

MAX_LENGTH = 500
MINUS_SIGNS = "−–‒"

_END = r"(?![0-9])"
# A comma before exactly three digits groups thousands (1,250); any other is a decimal comma (2,5 and 0,125).
_COMMA_GROUPS = rf"[1-9][0-9]{{0,2}}(?:,[0-9]{{3}}{_END})+(?:\.[0-9]+)?"
_DOT_GROUPS = rf"[1-9][0-9]{{0,2}}(?:(?:\.[0-9]{{3}})+,[0-9]+|(?:\.[0-9]{{3}}){{2,}}{_END})"
_SPACE_GROUPS = rf"[1-9][0-9]{{0,2}}(?:[ '_][0-9]{{3}}{_END})+"
_EXPONENT = r"(?:e[+-]?[0-9]+)?"

NUMBER = re.compile(
    rf"(?P<commas>{_COMMA_GROUPS})|(?P<dots>{_DOT_GROUPS})"
    rf"|(?:(?:{_SPACE_GROUPS}|[0-9]+)(?:[.,][0-9]+|\.)?|\.[0-9]+){_EXPONENT}"
)
NUMBER_WITHOUT_COMMAS = re.compile(rf"(?:(?:{_SPACE_GROUPS}|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}")


def value_of(match: re.Match[str]) -> int | float:
    """The value of a match of either pattern."""
    digits = match[0]
    if not digits.isdigit():
        if match.lastgroup:
            digits = digits.replace("," if match.lastgroup == "commas" else ".", "")
        digits = re.sub("[ '_]", "", digits).replace(",", ".")
    return int(digits) if digits.isdigit() else float(digits)


def number(value: object) -> float | None:
    """A finite number, or a string that is one and nothing more. `true` is not 1, and "5 minutes" is not 5."""
    if isinstance(value, str) and len(value) <= MAX_LENGTH:
        text = fold(value)
        sign = text[0] if text.startswith(("+", "-", *MINUS_SIGNS)) else ""
        match = NUMBER.fullmatch(text, len(sign))
        value = match and value_of(match) * (1 if sign in "+" else -1)
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    try:
        return float(value) if math.isfinite(value) else None
    except OverflowError:
        return None
