"""When two argument values are equal."""

import unicodedata
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

TextFunction = Callable[[str], str]
Canonicalizer = TextFunction | str | Sequence[TextFunction | str] | None
"""A string function, or steps applied left to right. None is the default; no steps compare raw strings."""

STEPS: dict[str, TextFunction] = {
    "nfc": partial(unicodedata.normalize, "NFC"),
    "nfkc": partial(unicodedata.normalize, "NFKC"),
    "lower": str.casefold,
    "strip": str.strip,
    "collapse_whitespace": lambda text: " ".join(text.split()),
    "strip_punctuation": lambda text: "".join(c for c in text if not unicodedata.category(c).startswith("P")),
}

_MAX_DEPTH = 64


def _default(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def resolve(canonicalizer: Canonicalizer) -> TextFunction:
    if canonicalizer is None:
        return _default
    if callable(canonicalizer):
        return canonicalizer
    steps = []
    for step in [canonicalizer] if isinstance(canonicalizer, str) else canonicalizer:
        if not callable(step) and step not in STEPS:
            raise ValueError(f"unknown canonicalizer step {step!r}; choose from {', '.join(STEPS)}")
        steps.append(step if callable(step) else STEPS[step])
    return lambda text: reduce(lambda value, step: step(value), steps, text)


class _Opaque:
    """Lets a value that cannot be hashed be a key, compared by its own `==`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, _Opaque) and bool(self.value == other.value)
        except RecursionError:
            return False


def key_of(value: Any, canonical: TextFunction | None, depth: int = 0) -> Hashable:
    """A key that equal values share, so that calls pair by hashing. Nothing inside a mapping is canonicalised."""
    if isinstance(value, str):
        return canonical(value) if canonical else value
    if value is None or isinstance(value, int | float):
        return value if value == value else object()  # NaN equals nothing
    if depth < _MAX_DEPTH:
        if isinstance(value, list | tuple):
            return tuple(key_of(item, canonical, depth + 1) for item in value)
        if isinstance(value, Mapping):
            return Mapping, frozenset((name, key_of(item, None, depth + 1)) for name, item in value.items())
        if isinstance(value, Hashable):
            return value
    return _Opaque(value)
